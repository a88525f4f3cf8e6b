"""A camera's own thread: it connects, reconnects for ever, and scores the newest frame."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue

from edge_service.camera.capture import CameraLostError, Capture, Frame
from edge_service.config import CameraSettings
from edge_service.lookout.look import Berg
from edge_service.models.pixels import Picture
from edge_service.watch.desk import Desk
from edge_service.watch.sentry import Sentry
from edge_service.watch.status import CameraStatus

_POLL_S = 0.2
_FAULT_AFTER_S = 3.0  # without a frame, once a connection has failed
_SILENT_AFTER_S = 6.0  # without a frame, from a connection that seems open
_GIVE_UP_FIRST_FRAME_S = 15.0  # some cameras send a key frame only every 10 s
_MOST_LAG_S = 3.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 5.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Still:
    """A frame, with what the model made of it."""

    picture: Picture
    bergs: tuple[Berg, ...]
    scores: dict[str, float]


class Post:
    def __init__(self, settings: CameraSettings, sentry: Sentry, desk: Desk) -> None:
        self.settings, self.sentry, self._desk = settings, sentry, desk
        self._source = settings.parsed_source()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name=settings.name, daemon=True)
        self._waiting: SimpleQueue[Future[Still]] = SimpleQueue()
        self._lost = ""
        self._scored_at = self._frame_time = time.monotonic()
        self._frames, self._shape, self._sweeping = 0, (0, 0), False
        self.scoring_since: float | None = None
        self.fault_picture: Picture | None = None
        """What a blind or frozen camera shows."""

    @staticmethod
    def source_of(name: str) -> str:
        """The name under which a camera reports its ice to the desk."""
        return f"ice:{name}"

    def start(self) -> None:
        self._scored_at = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()

    def join(self, timeout_s: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout_s)

    def next_still(self) -> Future[Still]:
        """Frames are copied only for someone who is waiting."""
        future: Future[Still] = Future()
        self._waiting.put(future)
        return future

    def status(self) -> CameraStatus:
        now, fault = time.monotonic(), self._fault()
        watching = self._frames > 0 and not fault and not self._lost
        return CameraStatus(
            name=self.settings.name,
            watching=watching,
            fault=fault,
            reduced_visibility=self.sentry.reduced_visibility,
            playback=self.sentry.playback,
            frames_scored=self._frames,
            frame_age_s=round(now - self._frame_time, 3) if self._frames else None,
            width=self._shape[1],
            height=self._shape[0],
            sweeping=self._sweeping,
            scores=self.sentry.look.scores if watching else {},
        )

    def _fault(self) -> str:
        now, since = time.monotonic(), self.scoring_since
        if since is not None and now - since > _SILENT_AFTER_S:
            return "model_stalled"
        idle_s = now - self._scored_at - 1 / self.settings.fps
        if self._lost in ("lagging", "ended") or (self._lost and idle_s > _FAULT_AFTER_S):
            return self._lost
        if idle_s > _SILENT_AFTER_S and since is None:
            return "stalled" if self._frames else "mute"
        return self.sentry.fault

    def _run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while not self._stop.is_set():
            frames_before = self._frames
            try:
                with closing(Capture(self._source, self.settings.decode_threads)) as capture:
                    self._follow(capture)
            except CameraLostError as cause:
                if str(cause) == "ended" and self.settings.loop:
                    continue
                if str(cause) == "ended":
                    self._lost = "ended"
                    self._idle(lambda: False)
                if self._frames > frames_before or not self._lost:
                    self._lost = str(cause)  # the first cause stands until frames come again
            except Exception:
                if self._lost != "internal":
                    logger.exception("camera %s failed", self.settings.name)
                self._lost = "internal"
            retry_s = (
                _FIRST_RETRY_S if self._frames > frames_before else min(2 * retry_s, _LAST_RETRY_S)
            )
            retry_at = time.monotonic() + retry_s
            self._idle(lambda: time.monotonic() >= retry_at)  # noqa: B023

    def _idle(self, until: Callable[[], bool]) -> None:
        while not until() and not self._stop.wait(_POLL_S):
            self._answer(None)

    def _follow(self, capture: Capture) -> None:
        asked_at = due = connected_at = time.monotonic()
        patience_s, silence = _GIVE_UP_FIRST_FRAME_S, "mute"
        while not self._stop.is_set():
            frame = capture.next_frame(_POLL_S)
            if frame is None:
                self._answer(None)
                if time.monotonic() - asked_at > patience_s:
                    raise CameraLostError(silence)
                continue
            if frame.lag_s > _MOST_LAG_S:
                raise CameraLostError("lagging")  # reconnecting drops the backlog
            # A link that is too slow starts each connection on time, so it must prove itself.
            proving = self._lost == "lagging" and (
                time.monotonic() - connected_at < _MOST_LAG_S or frame.lag_s > _MOST_LAG_S / 6
            )
            self._score(frame)
            self._lost = self._lost if proving else ""
            due = max(due + 1 / self.settings.fps, time.monotonic())
            self._stop.wait(due - time.monotonic())
            asked_at, patience_s, silence = time.monotonic(), _SILENT_AFTER_S, "stalled"

    def _score(self, frame: Frame) -> None:
        self.scoring_since = time.monotonic()
        try:
            lookout = self.sentry.lookout
            endings = self.sentry.see(frame.picture, self.scoring_since, late=bool(self._lost))
            if not self.sentry.fault:
                self.fault_picture = None
            elif self.fault_picture is None:
                self.fault_picture = frame.picture.copy()
            self._desk.report(
                self.source_of(self.settings.name),
                self.sentry.situations,
                endings=endings,
                seen_at=frame.time,
                pictures={self.settings.name: frame.picture},
                model=lookout.model.id,
            )
            self._scored_at, self._frame_time = time.monotonic(), frame.time
        finally:
            self.scoring_since = None
        self._frames += 1
        self._shape, self._sweeping = frame.picture.shape[:2], lookout.can_sweep(frame.picture)
        self._answer(frame)

    def _answer(self, frame: Frame | None) -> None:
        """Hand the frame to whoever waits; with no frame, forget those who have given up."""
        still = None
        for _ in range(self._waiting.qsize()):
            future = self._waiting.get()
            if frame is None and not future.cancelled():
                self._waiting.put(future)
            elif frame and future.set_running_or_notify_cancel():
                still = still or Still(
                    frame.picture.copy(), self.sentry.bergs, self.sentry.look.scores
                )
                future.set_result(still)
