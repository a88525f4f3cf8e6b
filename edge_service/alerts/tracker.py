"""One camera's looks in, its ice situations out: one for each iceberg, one for other ice."""

import math
from collections.abc import Sequence

from edge_service.alerts.alert import SUPERSEDED, Alert, Priority, Situation
from edge_service.alerts.berg_tracks import BergTracks
from edge_service.alerts.persistence import Latch, Stopwatch
from edge_service.alerts.timing import Timing
from edge_service.lookout.look import Look
from edge_service.lookout.view import View
from edge_service.models.labels import ANY_ICE, ICE_CLASSES, ICEBERG

_SEA_ICE = tuple(label for label in ICE_CLASSES if label != ICEBERG)
_NAMING_S = 0.5  # ice waits this much longer than an iceberg, in case it is one
_SAME_ICE_S = 10.0
_KIND_RISE_S, _KIND_FALL_S = 5.0, 60.0


class Tracker:
    def __init__(self, view: View, timing: Timing, standing: Sequence[Alert] = ()) -> None:
        """`standing` are this camera's ice alerts from before a restart."""
        present = [alert for alert in standing if alert.state != "rectified"]
        self._timing = timing
        self._bergs = BergTracks(view, timing, [a for a in present if a.kind == ICEBERG])
        self._ice = {alert.kind: alert.situation for alert in present if alert.kind != ICEBERG}
        self._latches = {kind: Latch(_KIND_RISE_S, _KIND_FALL_S) for kind in _SEA_ICE}
        self._latches[ANY_ICE] = Latch(timing.raise_after_s + _NAMING_S, timing.clear_after_s)
        for kind in self._ice:
            self._latches[kind].on = True
        self._looks, self._sweeps = Stopwatch(), Stopwatch()
        self._ice_age_s = self._open_water_s = math.inf

    @property
    def situations(self) -> list[Situation]:
        return [*self._bergs.situations, *self._ice.values()]

    def see(self, look: Look, now: float, *, trusted: bool = True) -> dict[str, str]:
        """Returns why each ended situation ended. An untrusted look can raise but not clear."""
        seconds = self._looks.lap(now)
        sweep_seconds = self._sweeps.lap(now) if look.swept else None
        endings = self._bergs.see(look, seconds, sweep_seconds, trusted=trusted)
        self._ice_age_s += seconds
        berg_stands = bool(self._bergs.situations)
        if berg_stands and ANY_ICE in self._ice and self._ice_age_s < _SAME_ICE_S:
            del self._ice[ANY_ICE]
            endings[ANY_ICE] = SUPERSEDED
        # What only the sweep sees is a berg track's business, with its own persistence.
        unexplained = not berg_stands and not any(b.by_sweep and b.firm for b in look.bergs)
        for kind in (ANY_ICE, *_SEA_ICE):
            if berg_stands and kind not in self._ice:
                self._latches[kind].reset()
            elif unexplained or kind in self._ice:
                self._count(kind, look, seconds, trusted=trusted)
        self._open_water_s = 0.0 if self.situations else self._open_water_s + seconds
        return endings

    def _count(self, kind: str, look: Look, seconds: float, *, trusted: bool) -> None:
        latch, ice = self._latches[kind], self._ice.get(ANY_ICE)
        if kind != ANY_ICE and (ice is None or kind in ice.labels):
            latch.reset()  # no ice, or a kind that the first alert has already named
        else:
            latch.count(kind in look.detected, seconds, trace=kind in look.lingering or not trusted)
        if not latch.on:
            self._ice.pop(kind, None)
        elif kind not in self._ice:
            self._ice[kind] = self._describe(kind, look)

    def _describe(self, kind: str, look: Look) -> Situation:
        priority: Priority = "caution"
        message = f"{kind.replace('_', ' ').capitalize()} in view"
        if kind == ANY_ICE:
            self._ice_age_s = 0.0
            if self._open_water_s >= self._timing.open_water_after_s:
                priority = "warning"
            named = ", ".join(k.replace("_", " ") for k in _SEA_ICE if k in look.detected)
            message = f"Ice in view ({named})" if named else "Ice in view"
        return Situation(
            key=kind,
            kind=kind,
            priority=priority,
            message=message,
            labels=look.detected,
            scores=look.scores,
        )
