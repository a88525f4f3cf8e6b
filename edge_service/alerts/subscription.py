"""Follows the event log. Each subscriber holds only a cursor, so a slow one costs nothing."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from edge_service.alerts.alert import Cursor, Event, Snapshot
from edge_service.alerts.event_log import EventLog

_PAGE = 500


class Subscriptions:
    """Create and use on the event loop; the log may be appended to from any thread."""

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._appended = asyncio.Event()
        loop = asyncio.get_running_loop()
        log.on_append = lambda: loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        appended, self._appended = self._appended, asyncio.Event()
        appended.set()

    async def follow(
        self, after: Cursor | None, pulse_s: float
    ) -> AsyncGenerator[Snapshot | list[Event] | None]:
        """Every event after the cursor, once and in order; None when a heartbeat is due."""
        tip = self._log.tip
        cursor = after and Cursor(epoch=after.epoch or tip.cursor.epoch, sequence=after.sequence)
        next_pulse = 0.0
        while True:
            tip, appended = self._log.tip, self._appended
            standing = tuple(sorted(tip.standing.values(), key=lambda event: event.sequence))
            behind = tip.cursor.sequence - cursor.sequence if cursor else 0
            if cursor is None or cursor.epoch != tip.cursor.epoch or behind < 0:
                reason = "log_replaced" if cursor else "start"
                cursor = tip.cursor
                yield Snapshot(reason=reason, cursor=cursor, standing=standing)
            elif time.monotonic() >= next_pulse:
                next_pulse = time.monotonic() + pulse_s
                yield None
            elif not behind:
                with suppress(TimeoutError):
                    async with asyncio.timeout(next_pulse - time.monotonic()):
                        await appended.wait()
            else:
                events = list(tip.recent[-behind:])
                if behind > len(events):
                    events = await asyncio.to_thread(self._log.read, cursor.sequence, _PAGE)
                if not events or events[0].epoch != cursor.epoch:
                    continue  # the journal failed during the read
                if (first := events[0].sequence) > cursor.sequence + 1:
                    yield Snapshot(
                        reason="events_dropped",
                        cursor=Cursor(epoch=cursor.epoch, sequence=first - 1),
                        standing=tuple(event for event in standing if event.sequence < first),
                    )
                cursor = Cursor(epoch=cursor.epoch, sequence=events[-1].sequence)
                yield events
