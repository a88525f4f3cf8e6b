"""One camera's pipeline, from picture to situations, on whatever clock the caller keeps."""

import math
from collections.abc import Sequence

from edge_service.alerts.alert import Alert, Situation
from edge_service.alerts.persistence import Latch, Stopwatch
from edge_service.alerts.timing import Timing
from edge_service.alerts.tracker import Tracker
from edge_service.camera.picture_health import PictureHealth, Sight
from edge_service.lookout.look import Berg, Look
from edge_service.lookout.lookout import Lookout
from edge_service.models.pixels import Picture

_SWEEP_EVERY_S = 0.95
_HEALTH_EVERY_S = 0.17


class Sentry:
    def __init__(
        self,
        name: str,
        lookout: Lookout,
        timing: Timing,
        *,
        playback: bool,
        standing: Sequence[Alert] = (),
    ) -> None:
        self.name, self.playback = name, playback
        self.lookout = lookout
        """May be replaced from another thread, between frames or during one."""
        self.look = Look({})
        self.bergs: tuple[Berg, ...] = ()
        """In the latest frame and the latest sweep."""
        self.reduced_visibility = ""
        self._tracker = Tracker(lookout.view, timing, standing)
        self._health, self._health_clock = PictureHealth(), Stopwatch()
        self._sight, self._blind_cause = Sight("", "", repeated=False), ""
        self._blind, self._frozen, self._reduced = Latch(4, 3), Latch(6, 2), Latch(5, 60)
        self._swept_at = self._judged_at = -math.inf

    @property
    def fault(self) -> str:
        return self._blind_cause if self._blind.on else "frozen" if self._frozen.on else ""

    @property
    def situations(self) -> list[Situation]:
        about = {"camera": self.name, "playback": self.playback}
        return [situation.model_copy(update=about) for situation in self._tracker.situations]

    def see(self, picture: Picture, now: float, *, late: bool = False) -> dict[str, str]:
        """Score a frame. Returns why each situation that has just ended did so."""
        lookout = self.lookout
        small = lookout.shrink(picture)
        if now - self._judged_at >= _HEALTH_EVERY_S:
            self._judged_at = now
            sight = self._health.judge(picture, small, lookout.mask.covered(small.shape))
            self._judge(sight, self._health_clock.lap(now))
        self.look = lookout.look(picture, sweep=now - self._swept_at >= _SWEEP_EVERY_S, small=small)
        if self.look.swept:
            self._swept_at, self.bergs = now, self.look.bergs
        else:
            self.bergs = (*self.look.bergs, *(berg for berg in self.bergs if berg.by_sweep))
        trusted = not (late or self.fault or self._sight.blind)
        return self._tracker.see(self.look, now, trusted=trusted)

    def _judge(self, sight: Sight, seconds: float) -> None:
        self._sight = sight
        if not self._blind.on:  # keep the first cause, or dusk would flap between two
            self._blind_cause = sight.blind
        self._blind.count(bool(sight.blind), seconds)
        self._frozen.count(sight.repeated and not sight.blind, seconds)
        reduced = self._reduced.count(bool(sight.reduced), seconds)
        self.reduced_visibility = (self.reduced_visibility or sight.reduced) if reduced else ""
