"""The life cycle of bridge alert management. Pure logic: the caller passes the clock in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from edge_service.alerts.alert import (
    LOST_FROM_VIEW,
    PRIORITIES,
    SUPERSEDED,
    Alert,
    Change,
    Situation,
)
from edge_service.errors import NotFoundError, RefusedError
from edge_service.navigation.own_ship import Fix

SILENCE_S = 30.0
Changes = list[tuple[Change, Alert]]


@dataclass
class _Entry:
    alert: Alert
    described: Situation | None
    unanswered_since: float
    silenced_at: float


class Board:
    """A caution is `active` until it is `normal`: it makes no sound and takes no answer."""

    def __init__(
        self,
        escalate_after_s: float,
        standing: Iterable[Alert] = (),
        now: float = 0,
        last_id: int = 0,
    ) -> None:
        self._escalate_after_s = escalate_after_s
        self._entries = {alert.id: _Entry(alert, None, now, now) for alert in standing}
        self._last_id = max([last_id, *self._entries])

    @property
    def standing(self) -> list[Alert]:
        return [entry.alert for entry in self._entries.values()]

    def report(
        self,
        source: str,
        situations: Iterable[Situation],
        now: float,
        *,
        endings: Mapping[str, str] | None = None,
        fix: Fix | None = None,
    ) -> Changes:
        """Take everything that `source` sees now. `endings` says why a situation has gone."""
        absent = {e.alert.key: e for e in self._entries.values() if e.alert.source == source}
        changes: Changes = []
        for situation in situations:
            entry = absent.pop(situation.key, None)
            if entry is None or entry.described != situation:
                changes += self._describe(entry, source, situation, now, fix or Fix())
        for key, entry in absent.items():
            if entry.alert.state != "rectified":
                changes += self._end(entry, (endings or {}).get(key, ""))
        return changes

    def acknowledge(self, alert_id: int | None) -> Changes:
        """None means every alert that awaits it. Acknowledging twice does nothing."""
        changes: Changes = []
        for entry in self._answerable(alert_id):
            if entry.alert.state != "acknowledged":
                state = "normal" if entry.alert.state == "rectified" else "acknowledged"
                changes += self._change(entry, "acknowledged", state=state)
        return changes

    def silence(self, alert_id: int | None, now: float) -> Changes:
        changes: Changes = []
        for entry in self._answerable(alert_id):
            if entry.alert.state == "active":
                entry.silenced_at = now
                changes += self._change(entry, "silenced", state="silenced")
        return changes

    def tick(self, now: float) -> Changes:
        changes: Changes = []
        for entry in self._entries.values():
            if entry.alert.state == "silenced" and now - entry.silenced_at >= SILENCE_S:
                changes += self._change(entry, "resounded", state="active")
            overdue = now - entry.unanswered_since >= self._escalate_after_s
            if overdue and entry.alert.state == "active" and entry.alert.priority == "warning":
                changes += self._change(entry, "escalated", priority="alarm")
        return changes

    def _describe(
        self, entry: _Entry | None, source: str, situation: Situation, now: float, fix: Fix
    ) -> Changes:
        fields = dict(situation) | {"position": fix.position}
        if situation.bearing_deg is not None and fix.heading_deg is not None:
            fields["true_bearing_deg"] = round(fix.heading_deg + situation.bearing_deg, 1) % 360
        if entry is None:
            self._last_id += 1
            alert = Alert(id=self._last_id, source=source, state="active", **fields)
            self._entries[alert.id] = _Entry(alert, situation, now, now)
            return [("raised", alert)]

        was, restored = entry.alert, entry.described is None
        entry.described = situation
        worse = PRIORITIES.index(situation.priority) > PRIORITIES.index(was.priority)
        if was.state == "rectified":  # unanswered, so it may not sink to a caution
            entry.unanswered_since = now
            priority = max(situation.priority, "warning", key=PRIORITIES.index)
            return self._change(
                entry, "raised", **fields | {"state": "active", "priority": priority}
            )
        fields["priority"] = situation.priority if worse else was.priority
        if worse or situation.insistence > was.insistence:
            entry.unanswered_since = now
            return self._change(entry, "escalated", **fields, state="active")
        if restored and situation.message == was.message:
            return []
        return self._change(entry, "updated", **fields)

    def _end(self, entry: _Entry, cause: str) -> Changes:
        alert, entry.described = entry.alert, None
        answered = alert.priority == "caution" or alert.state == "acknowledged"
        note = {LOST_FROM_VIEW: "lost from view", SUPERSEDED: "now reported as an iceberg"}
        return self._change(
            entry,
            "cleared",
            state="normal" if answered or cause == SUPERSEDED else "rectified",
            cause=cause or alert.cause,
            message=f"{alert.message}: {note[cause]}" if cause in note else alert.message,
        )

    def _answerable(self, alert_id: int | None) -> list[_Entry]:
        if alert_id is None:
            return [entry for entry in self._entries.values() if entry.alert.priority != "caution"]
        if alert_id not in self._entries:
            raise NotFoundError(f"no alert {alert_id} is standing")
        if self._entries[alert_id].alert.priority == "caution":
            raise RefusedError(f"alert {alert_id} is a caution: it clears by itself")
        return [self._entries[alert_id]]

    def _change(self, entry: _Entry, change: Change, **fields: Any) -> Changes:
        entry.alert = entry.alert.model_copy(update=fields)
        if entry.alert.state == "normal":
            del self._entries[entry.alert.id]
        return [(change, entry.alert)]
