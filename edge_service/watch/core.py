"""The watch as its adapters see it: classify, subscribe, acknowledge, status."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from edge_service.alerts.alert import Cursor, Event, Snapshot
from edge_service.alerts.event_log import EventLog
from edge_service.alerts.sightings import NearbySighting, Sighting, identity_at
from edge_service.alerts.subscription import Subscriptions
from edge_service.config import Settings
from edge_service.errors import LimitError, NotFoundError
from edge_service.limits import HEARTBEAT_S, MAX_STREAMS
from edge_service.lookout.lookout import Lookout
from edge_service.models.chip import BadChip, Chip, Verdict
from edge_service.navigation.own_ship import Fix, OwnShip
from edge_service.watch import feedback
from edge_service.watch.classifier import Answers, Classifier, Models
from edge_service.watch.desk import Desk
from edge_service.watch.post import Post
from edge_service.watch.records import Records
from edge_service.watch.sentry import Sentry
from edge_service.watch.status import Heartbeat, Status

_TEST_ALERT_S = 15.0
_VERSION = version("bergwatch")

logger = logging.getLogger(__name__)


class Watch:
    """Create and use on the event loop. Nothing here blocks it."""

    def __init__(self, settings: Settings, models: Models, log: EventLog, records: Records) -> None:
        self.settings, self.log, self.records = settings, log, records
        self.own_ship = OwnShip()
        self.desk = Desk(log, settings.alerts, self.own_ship)
        self.classifier = Classifier(models, beside_cameras=bool(settings.cameras))
        self.receivers: Counter[str] = Counter()
        self.testing_until = 0.0
        self.nearby: list[NearbySighting] = []
        """Sightings out to twice their reach, nearest first."""
        self._subscriptions = Subscriptions(log)
        self._streams = 0
        self.posts: dict[str, Post] = {}
        for camera in settings.cameras:
            sentry = Sentry(
                camera.name,
                Lookout(models.ice, camera),
                settings.alerts,
                playback=camera.parsed_source().kind == "file",
                standing=self.desk.standing(Post.source_of(camera.name)),
            )
            self.posts[camera.name] = Post(camera, sentry, self.desk)

    def start(self) -> None:
        for post in self.posts.values():
            post.start()

    def close(self) -> None:
        self.classifier.close()
        for post in self.posts.values():
            post.stop()
        for post in self.posts.values():
            post.join(0.5)

    def swap(self, settings: Settings, models: Models) -> None:
        """New models and thresholds, from the next frame on."""
        self.classifier.use(models)
        thresholds = {camera.name: camera.thresholds for camera in settings.cameras}
        for name, post in self.posts.items():
            view = post.sentry.lookout.view
            view = view.model_copy(update={"thresholds": thresholds.get(name, view.thresholds)})
            post.sentry.lookout = Lookout(models.ice, view)

    def post(self, camera: str) -> Post:
        """With one camera, its name may be left out."""
        if not camera and len(self.posts) == 1:
            return next(iter(self.posts.values()))
        if camera not in self.posts:
            raise NotFoundError(f"no such camera; there are: {', '.join(self.posts) or 'none'}")
        return self.posts[camera]

    def fix(self) -> Fix:
        return self.own_ship.fix(time.monotonic())

    def status(self) -> Status:
        tip, models = self.log.tip, self.classifier.models
        return Status(
            version=_VERSION,
            cameras=tuple(post.status() for post in self.posts.values()),
            standing=tuple(
                sorted(tip.standing.values(), key=lambda e: e.alert.urgency, reverse=True)
            ),
            cursor=tip.cursor,
            durable=not self.log.fault,
            receivers=tuple(sorted(self.receivers.elements())),
            ice_model=models.ice.id,
            sar_model=models.sar.id,
            not_assessed=tuple(models.ice.card.not_assessed),
            own_ship=self.fix(),
        )

    async def subscribe(
        self,
        receiver: str,
        after: Cursor | None = None,
        heartbeat_s: float = HEARTBEAT_S,
        *,
        internal: bool = False,
    ) -> AsyncGenerator[Snapshot | list[Event] | Heartbeat]:
        """Close it when done (`aclosing`), or `receiver` goes on counting as one who is told.

        The daemon's own outputs are `internal`: callers cannot crowd them out.
        """
        self.receivers[receiver] += 1
        try:
            with nullcontext() if internal else self.stream():
                async with aclosing(self._subscriptions.follow(after, heartbeat_s)) as items:
                    async for item in items:
                        yield item or self._heartbeat()
        finally:
            self.receivers -= Counter([receiver])

    @contextmanager
    def stream(self) -> Iterator[None]:
        """Holds one of the places for long-lived streams."""
        if self._streams >= MAX_STREAMS:
            raise LimitError(f"{MAX_STREAMS} streams are open already")
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    def _heartbeat(self) -> Heartbeat:
        cameras = tuple(post.status() for post in self.posts.values())
        return Heartbeat(
            send_time=datetime.now(UTC),
            epoch=self.log.tip.cursor.epoch,
            cameras=cameras,
            durable=not self.log.fault,
        )

    async def acknowledge(self, alert_id: int | None, actor: str) -> list[Event]:
        return await asyncio.to_thread(self.desk.acknowledge, alert_id, actor)

    async def silence(self, alert_id: int | None, actor: str) -> list[Event]:
        return await asyncio.to_thread(self.desk.silence, alert_id, actor)

    async def evidence(self, sequence: int) -> bytes:
        return await asyncio.to_thread(self.log.evidence, sequence)

    def raise_test_alert(self, actor: str) -> None:
        logger.info("%s asked for a test alert", actor)
        self.testing_until = time.monotonic() + _TEST_ALERT_S

    async def mark_alert(self, sequence: int, *, right: bool, actor: str) -> str:
        return await asyncio.to_thread(
            feedback.mark_alert, self.log, self.records, sequence, right=right, actor=actor
        )

    async def mark_missed(self, camera: str, label: str, actor: str) -> None:
        await feedback.mark_missed(
            self.post(camera), self.records, self.fix().position, label, actor
        )

    async def classify_chips(self, chips: Sequence[Chip | BadChip], *, keep: bool) -> Answers:
        """With `keep`, placed and timed chips that are not ships are kept as sightings."""
        answers = await self.classifier.chips(chips)
        sightings = [
            s for a in answers if keep and isinstance(a, Verdict) and (s := Sighting.of(a))
        ]
        if sightings:
            await self.add_sightings(sightings)
        return answers

    async def add_sightings(self, sightings: Sequence[Sighting]) -> int:
        return await asyncio.to_thread(self.records.add_sightings, sightings)

    async def current_sightings(self, after: str, limit: int) -> list[Sighting]:
        """Those whose identities sort after `after`."""
        return await asyncio.to_thread(
            self.records.page_of_sightings, max(after, self._expired()), limit
        )

    def has_sightings(self) -> bool:
        return bool(self.records.page_of_sightings(self._expired(), 1))

    def _expired(self) -> str:
        age = timedelta(hours=self.settings.sightings.expire_after_h)
        return identity_at(datetime.now(UTC) - age)
