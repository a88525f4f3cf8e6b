"""The watch's recurring duties: timers, camera faults, sightings, retention and the ice log."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from edge_service.alerts.alert import CAMERA_FAULT, SIGHTING, TEST, Situation
from edge_service.alerts.sightings import caution, nearest_first
from edge_service.errors import RefusedError
from edge_service.watch.camera_alerts import CameraAlerts
from edge_service.watch.core import Watch
from edge_service.watch.feedback import write_ice_log
from edge_service.watch.post import Post

_TICK_S = 0.25
_SETTLE_S = 10.0
_HUNG_S = 20.0
_CAMERAS = "cameras"
_TEST_SITUATION = Situation(
    key=TEST, kind=TEST, priority="warning", message="TEST ONLY: checking the alert outputs"
)

logger = logging.getLogger(__name__)


class Rounds:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._camera_alerts = CameraAlerts()
        self._thread = ThreadPoolExecutor(1, "rounds")  # never queued behind callers' work
        self._started_at = self._ticked_at = time.monotonic()
        self._unheard = False
        self._inherited_faults = {
            alert.camera: alert.cause
            for alert in watch.desk.standing(_CAMERAS)
            if alert.kind == CAMERA_FAULT and alert.state != "rectified"
        }

    @property
    def making_progress(self) -> bool:
        """False if a restart is the remedy. A lost camera is no such case; a hung model is."""
        since = [self._ticked_at, *(post.scoring_since for post in self._watch.posts.values())]
        return all(time.monotonic() - start < _HUNG_S for start in since if start is not None)

    async def run(self) -> None:
        await asyncio.to_thread(self._end_alerts_of_removed_cameras)
        loop = asyncio.get_running_loop()
        await asyncio.gather(
            _every(_TICK_S, lambda: loop.run_in_executor(self._thread, self._tick)),
            _every(2, lambda: asyncio.to_thread(self._check_sightings)),
            _every(_SETTLE_S, self._check_receivers, first_after_s=_SETTLE_S),
            _every(30, lambda: asyncio.to_thread(self._watch.log.maintain), first_after_s=1),
            _every(3600, self._write_ice_log, first_after_s=_SETTLE_S),
        )

    def _end_alerts_of_removed_cameras(self) -> None:
        watched = {Post.source_of(name) for name in self._watch.posts}
        for event in self._watch.log.tip.standing.values():
            alert = event.alert
            if alert.source == Post.source_of(alert.camera) and alert.source not in watched:
                keys = [a.key for a in self._watch.desk.standing(alert.source)]
                self._watch.desk.report(
                    alert.source, [], endings=dict.fromkeys(keys, "camera_removed")
                )

    def _tick(self) -> None:
        desk, posts = self._watch.desk, self._watch.posts
        cameras = [post.status() for post in posts.values()]
        # After a restart, a fault stands until its camera has had time to show otherwise.
        if time.monotonic() - self._started_at < _SETTLE_S:
            was = self._inherited_faults
            cameras = [
                c.model_copy(update={"fault": c.fault or was.get(c.name, "")}) for c in cameras
            ]
        situations = self._camera_alerts.situations(cameras)
        desk.report(
            _CAMERAS,
            situations,
            pictures={name: post.fault_picture for name, post in posts.items()},
        )
        testing = time.monotonic() < self._watch.testing_until
        desk.report(TEST, [_TEST_SITUATION] * testing)
        desk.tick()
        self._ticked_at = time.monotonic()

    def _check_sightings(self) -> None:
        standing = [alert.situation for alert in self._watch.desk.standing(SIGHTING)]
        position, rules = self._watch.fix().position, self._watch.settings.sightings
        known = self._watch.records.sightings.values()
        self._watch.nearby = (
            nearest_first(known, position, datetime.now(UTC), rules) if position else []
        )
        if position:
            self._watch.desk.report(SIGHTING, caution(self._watch.nearby, standing))
        elif standing:  # losing the fix does not move the ice, but the range is now unknown
            message = "Satellite: ice was in range when own position was lost"
            lost = Situation(key=SIGHTING, kind=SIGHTING, priority="caution", message=message)
            self._watch.desk.report(SIGHTING, [lost] * self._watch.has_sightings())

    async def _check_receivers(self) -> None:
        unheard = bool(self._watch.posts) and not self._watch.receivers
        if unheard and not self._unheard:
            logger.warning("no one is receiving alerts: open the bridge page, or connect a client")
        elif self._unheard and not unheard:
            logger.info("alerts are being received")
        self._unheard = unheard

    async def _write_ice_log(self) -> None:
        for post in self._watch.posts.values():
            try:
                await write_ice_log(post, self._watch.records, self._watch.fix().position)
            except RefusedError as error:
                logger.error("the ice log was not written: %s", error)


async def _every(
    period_s: float, duty: Callable[[], Awaitable[None]], first_after_s: float = 0
) -> None:
    await asyncio.sleep(first_after_s)
    while True:
        await asyncio.gather(duty(), asyncio.sleep(period_s))
