"""The one log that every subscriber reads. When the disk fails, it goes on in memory."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from edge_service.alerts.alert import Alert, Change, Cursor, Event
from edge_service.alerts.database import is_damage, set_aside
from edge_service.alerts.journal import Journal, Retention
from edge_service.errors import NotFoundError

_RECENT = 256
_IN_MEMORY = Retention(max_megabytes=20)
_FAILURES = (sqlite3.Error, OSError, ValueError)

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tip:
    """The end of the log. Replaced whole, so that readers need no lock."""

    cursor: Cursor
    standing: dict[int, Event] = field(default_factory=dict)
    recent: tuple[Event, ...] = ()


class EventLog:
    tip: Tip

    def __init__(self, path: Path | None, retention: Retention) -> None:
        self._path, self._retention = path, retention
        self._lock = threading.RLock()
        self._damaged = False
        self.fault = ""
        """Why the log is not on disk, if it should be."""
        self.on_append: Callable[[], object] = lambda: None
        try:
            self._adopt(Journal(path))
        except _FAILURES as error:
            self._note_failure(error)
            self._adopt(Journal(None))

    @property
    def last_alert_id(self) -> int:
        return self._journal.last_alert_id

    def append(
        self,
        change: Change,
        alert: Alert,
        *,
        actor: str = "",
        model: str = "",
        jpeg: bytes | None = None,
    ) -> Event:
        def store() -> Event:
            earlier = self.tip.standing.get(alert.id)
            event = Event(
                epoch="",
                sequence=0,
                event_time=datetime.now(UTC),
                change=change,
                alert=alert,
                actor=actor,
                model=model or (earlier.model if earlier else ""),
                evidence_sequence=earlier.evidence_sequence if earlier else 0,
            )
            return self._journal.append([(event, jpeg)])[0]

        with self._lock:
            event = self._guarded(store)
            standing = self.tip.standing | {alert.id: event}
            if alert.state == "normal":
                del standing[alert.id]
            cursor = Cursor(epoch=event.epoch, sequence=event.sequence)
            self.tip = Tip(cursor, standing, (*self.tip.recent[1 - _RECENT :], event))
        self.on_append()
        return event

    def read(self, after: int, limit: int) -> list[Event]:
        return self._guarded(lambda: self._journal.read(after, limit))

    def event(self, sequence: int) -> Event:
        events = self.read(sequence - 1, 1) if 0 < sequence <= self.tip.cursor.sequence else []
        if not events or events[0].sequence != sequence:
            raise NotFoundError(f"event {sequence} is not in the journal")
        return events[0]

    def evidence(self, sequence: int) -> bytes:
        if jpeg := self._guarded(lambda: self._journal.evidence(sequence)):
            return jpeg
        raise NotFoundError("there is no such picture, or it is no longer kept")

    def maintain(self) -> None:
        """Apply retention, and move back to disk if that works again."""
        limits = self._retention if self._journal.durable else _IN_MEMORY
        self._guarded(lambda: self._journal.prune(limits))
        if self.fault and self._path:
            with self._lock:
                self._return_to_disk(self._path)

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    def _guarded(self, action: Callable[[], T]) -> T:
        with self._lock:
            try:
                return action()
            except _FAILURES as error:
                if not self._journal.durable:
                    raise
                self._note_failure(error)
                self._journal.close()
                memory = Journal(None)
                memory.append((_without_evidence(e), None) for e in self.tip.standing.values())
                self._adopt(memory)
                return action()

    def _return_to_disk(self, path: Path) -> None:
        """Copy what happened meanwhile onto the end of the journal on disk."""
        disk = None
        try:
            if self._damaged:
                set_aside(path)
            self._damaged, disk = False, Journal(path)
            kept = self._journal.read(0, self._journal.head)
            known = {event.alert.id for event in kept}
            events = [
                *(
                    e.ended()
                    for e in disk.standing()
                    if e.alert.id not in {*known, *self.tip.standing}
                ),
                *(event for event in self.tip.standing.values() if event.alert.id not in known),
                *kept,
            ]
            disk.append(
                (
                    _without_evidence(e),
                    None if e.durable else self._journal.evidence(e.evidence_sequence),
                )
                for e in events
            )
        except _FAILURES as error:
            self._damaged = is_damage(error)
            if disk:
                disk.close()
            return
        self.fault = ""
        self._journal.close()
        self._adopt(disk)
        logger.info("the journal is on disk again")

    def _note_failure(self, error: Exception) -> None:
        self._damaged = is_damage(error)
        self.fault = "the file is damaged" if self._damaged else str(error)
        logger.error("the journal has failed (%s); events are kept in memory only", self.fault)

    def _adopt(self, journal: Journal) -> None:
        standing = {event.alert.id: event for event in journal.standing()}
        self._journal = journal
        self.tip = Tip(Cursor(epoch=journal.epoch, sequence=journal.head), standing)
        self.on_append()


def _without_evidence(event: Event) -> Event:
    """For an event that moves to another journal, where its picture has another number."""
    return event.model_copy(update={"evidence_sequence": 0})
