"""Follows each iceberg across one camera's frames, so that it is one alert."""

from collections.abc import Iterable
from itertools import count

from edge_service.alerts.alert import LOST_FROM_VIEW, Alert, Situation
from edge_service.alerts.persistence import Persistence
from edge_service.alerts.timing import Timing
from edge_service.lookout.look import Berg, Look, best_sight
from edge_service.lookout.view import View, side_of_picture
from edge_service.models.labels import ICEBERG

_GATE = 0.06  # of the frame's width: how far apart two sights of one iceberg may be
_MEMORY_S = 2.0  # a large iceberg's strongest part wanders, so its recent extent counts
_FURTHER_BERG_S = 2.0
_SETTLE_S, _SMOOTHING_S = 2.0, 1.5
_GROWTH, _STEADY = 1.5, 0.08
_MOVED, _REDESCRIBE_S = 0.05, 5.0


class _Growth:
    """Watches one kind of sight's width. The frame's and the sweep's are not comparable."""

    def __init__(self, berg: Berg, age_s: float) -> None:
        self._width, self._first_s, self._last_s = berg.width, age_s, age_s
        self._from_width, self._from_x = berg.width, berg.x

    def has_grown(self, berg: Berg, age_s: float) -> bool:
        """Markedly, on a steady bearing, since this was last true."""
        share, self._last_s = min(0.5, (age_s - self._last_s) / _SMOOTHING_S), age_s
        self._width += share * (berg.width - self._width)
        steady = abs(berg.x - self._from_x) <= _STEADY + self._width / 4
        settled = age_s - self._first_s >= _SETTLE_S
        grown = steady and settled and self._width >= _GROWTH * self._from_width
        if grown or not (steady and settled):
            self._from_width, self._from_x = max(self._from_width, self._width), berg.x
        return grown


class _Track:
    def __init__(self, berg: Berg, timing: Timing, *, first: bool) -> None:
        wait = 0 if first else _FURTHER_BERG_S
        self.by_frame = Persistence(timing.raise_after_s + wait)
        self.by_sweep = Persistence(timing.sweep_raise_after_s)
        self.berg, self.closing = berg, False
        self.sights = [(0.0, berg)]
        self.age_s = self.unseen_s = 0.0
        self.situation: Situation | None = None
        self.described = (0.0, berg.x)
        """The age and x at which `situation` was written."""
        self._growth: dict[bool, _Growth] = {}

    def covers(self, berg: Berg) -> bool:
        left = min(sight.region[0] for _, sight in self.sights)
        right = max(sight.region[2] for _, sight in self.sights)
        return berg.region[0] <= right + _GATE and berg.region[2] >= left - _GATE

    def see(self, bergs: list[Berg], seconds: float, sweep_seconds: float | None) -> None:
        self.age_s += seconds
        self.by_frame.count(any(b.firm and not b.by_sweep for b in bergs), seconds)
        if sweep_seconds is not None:
            self.by_sweep.count(any(b.firm and b.by_sweep for b in bergs), sweep_seconds)
        if not bergs:
            return
        self.berg = best_sight(bergs)
        growth = self._growth.setdefault(self.berg.by_sweep, _Growth(self.berg, self.age_s))
        self.closing = growth.has_grown(self.berg, self.age_s)
        if self.closing:  # or the other kind of sight would report the same growth again
            self._growth = {self.berg.by_sweep: growth}
        recent = [sight for sight in self.sights if self.age_s - sight[0] < _MEMORY_S]
        self.sights = recent + [(self.age_s, berg) for berg in bergs]


class BergTracks:
    def __init__(self, view: View, timing: Timing, standing: Iterable[Alert] = ()) -> None:
        self._view, self._timing = view, timing
        self._tracks: list[_Track] = []
        for alert in standing:
            left, top, right, bottom = alert.region
            berg = Berg(1.0, (left, top, right, bottom), (left + right) / 2, right - left)
            self._tracks.append(_Track(berg, timing, first=True))
            self._tracks[-1].situation = alert.situation

    @property
    def situations(self) -> list[Situation]:
        return [track.situation for track in self._tracks if track.situation]

    def see(
        self, look: Look, seconds: float, sweep_seconds: float | None, *, trusted: bool
    ) -> dict[str, str]:
        """Returns why each ended situation ended. An untrusted look can raise but not clear."""
        for berg in look.bergs:
            if berg.firm and not any(track.covers(berg) for track in self._tracks):
                self._tracks.append(_Track(berg, self._timing, first=not self.situations))
        endings = {}
        for track in list(self._tracks):
            bergs = [berg for berg in look.bergs if track.covers(berg)]
            track.see(bergs, seconds, sweep_seconds)
            track.unseen_s = 0.0 if bergs else track.unseen_s + seconds * trusted
            if track.situation is None:
                self._consider(track, look)
            elif track.unseen_s >= self._timing.clear_after_s:
                endings[track.situation.key] = LOST_FROM_VIEW if track.berg.at_edge else ""
                self._tracks.remove(track)
            elif bergs:
                self._follow(track, track.situation, look)
        return endings

    def _consider(self, track: _Track, look: Look) -> None:
        known = any(other.situation and other.covers(track.berg) for other in self._tracks)
        if known or (track.by_frame.idle and track.by_sweep.idle):
            self._tracks.remove(track)
        elif track.by_frame.met or track.by_sweep.met:
            # The lowest free key: a berg that returns revives its own unanswered alert.
            taken = {situation.key for situation in self.situations}
            key = next(key for n in count(1) if (key := f"{ICEBERG}-{n}") not in taken)
            self._describe(track, key, look, 0)

    def _follow(self, track: _Track, situation: Situation, look: Look) -> None:
        age_s, x = track.described
        if track.closing:
            self._describe(track, situation.key, look, situation.insistence + 1, closing=True)
        elif abs(track.berg.x - x) > _MOVED and track.age_s - age_s >= _REDESCRIBE_S:
            self._describe(track, situation.key, look, situation.insistence)

    def _describe(
        self, track: _Track, key: str, look: Look, insistence: int, *, closing: bool = False
    ) -> None:
        berg = track.berg
        bearing, side = self._view.bearing(berg.x), side_of_picture(berg.x)
        track.described = (track.age_s, berg.x)
        track.situation = Situation(
            key=key,
            kind=ICEBERG,
            priority="warning",
            message=f"Iceberg {_where(bearing, side)}{', growing on a steady bearing' * closing}",
            cause="closing" if closing else "",
            labels=look.detected,
            scores=look.scores | {ICEBERG: max(berg.score, look.scores.get(ICEBERG, 0))},
            region=tuple(round(edge, 3) for edge in berg.region),
            side=side,
            bearing_deg=bearing,
            insistence=insistence,
        )


def _where(bearing: float | None, side: str) -> str:
    if bearing is None:
        return (
            "in the middle of the picture" if side == "ahead" else f"on the {side} of the picture"
        )
    if abs(bearing) < 1:
        return "dead ahead"
    return f"{abs(bearing):.0f}° to {'starboard' if bearing > 0 else 'port'}"
