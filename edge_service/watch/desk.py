"""Where every alert changes: one at a time, and into the log before anyone hears of it."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping

from edge_service.alerts.alert import JOURNAL_FAULT, Alert, Event, Situation
from edge_service.alerts.board import Board, Changes
from edge_service.alerts.event_log import EventLog
from edge_service.alerts.timing import Timing
from edge_service.formats.photos import encode_evidence
from edge_service.models.pixels import Picture
from edge_service.navigation.own_ship import OwnShip

Pictures = Mapping[str, Picture | None]
"""Evidence, by camera."""

logger = logging.getLogger(__name__)


class Desk:
    """Its methods wait for the disk: keep them off the event loop."""

    def __init__(
        self,
        log: EventLog,
        timing: Timing,
        own_ship: OwnShip,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._log, self._own_ship, self._clock = log, own_ship, clock
        self._lock = threading.Lock()
        standing = [event.alert for event in log.tip.standing.values()]
        self._board = Board(timing.escalate_after_s, standing, clock(), log.last_alert_id)

    def standing(self, source: str) -> list[Alert]:
        return [e.alert for e in self._log.tip.standing.values() if e.alert.source == source]

    def report(
        self,
        source: str,
        situations: Iterable[Situation],
        *,
        endings: Mapping[str, str] | None = None,
        seen_at: float | None = None,
        pictures: Pictures | None = None,
        model: str = "",
    ) -> list[Event]:
        with self._lock:
            now = self._clock()
            fix = self._own_ship.fix(now if seen_at is None else seen_at)
            changes = self._board.report(source, situations, now, endings=endings, fix=fix)
            return self._record(changes, pictures=pictures, model=model)

    def acknowledge(self, alert_id: int | None, actor: str) -> list[Event]:
        with self._lock:
            return self._record(self._board.acknowledge(alert_id), actor=actor)

    def silence(self, alert_id: int | None, actor: str) -> list[Event]:
        with self._lock:
            return self._record(self._board.silence(alert_id, self._clock()), actor=actor)

    def tick(self) -> list[Event]:
        fault = Situation(
            key=JOURNAL_FAULT,
            kind=JOURNAL_FAULT,
            priority="warning",
            message=f"Alerts go on, but are not being saved: {self._log.fault}",
        )
        events = self.report("journal", [fault] if self._log.fault else [])
        with self._lock:
            return events + self._record(self._board.tick(self._clock()))

    def _record(
        self,
        changes: Changes,
        *,
        actor: str = "",
        pictures: Pictures | None = None,
        model: str = "",
    ) -> list[Event]:
        events = []
        for change, alert in changes:
            picture = (pictures or {}).get(alert.camera)
            # A cleared alert keeps the last picture in which there was something to see.
            jpeg = encode_evidence(picture) if picture is not None and change != "cleared" else None
            events.append(self._log.append(change, alert, actor=actor, model=model, jpeg=jpeg))
            logger.info("alert %d %s: %s", alert.id, change, alert.summary)
        return events
