"""Classifies photos and chips for callers, on worker threads, behind the cameras."""

import asyncio
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from edge_service.errors import LimitError
from edge_service.limits import MAX_BATCH, MAX_QUEUED_BYTES, MAX_QUEUED_CALLS
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.view import View
from edge_service.models.chip import BadChip, Chip, Verdict
from edge_service.models.ice import IceModel
from edge_service.models.pixels import Picture
from edge_service.models.sar import SarModel
from edge_service.pipelining import usable_cores
from edge_service.watch.photo_result import PhotoResult

_JOINED_CHIPS, _WORTH_ANOTHER_CORE = 64, 16

Answers = list[Verdict | BadChip]


@dataclass(frozen=True)
class Models:
    ice: IceModel
    sar: SarModel
    spread_ice: IceModel | None = None
    """The ice model again, on several threads, for a photo that has the machine to itself."""


def require_batch_within_limit(count: int) -> None:
    if count > MAX_BATCH:
        raise LimitError(f"a batch holds {MAX_BATCH} items at most: send several")


def _yield_to_cameras() -> None:
    if sys.platform == "linux":  # where a thread has its own priority
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


class Classifier:
    """Use from the event loop. A call that is cancelled while it queues is never run."""

    def __init__(self, models: Models, *, beside_cameras: bool) -> None:
        self.use(models)
        self._cores = usable_cores()
        self._workers = ThreadPoolExecutor(
            self._cores, "classify", _yield_to_cameras if beside_cameras else None
        )
        self._waiting: deque[tuple[Sequence[Chip | BadChip], asyncio.Future[Answers]]] = deque()
        self._calls = self._bytes = self._chip_runs = 0
        self.photos_done = self.chips_done = 0

    def use(self, models: Models) -> None:
        self._lookouts = {
            (sweep, alone): Lookout(model, View(sweep=sweep))
            for sweep in (True, False)
            for alone, model in ((False, models.ice), (True, models.spread_ice or models.ice))
        }
        self.models = models

    async def photo(
        self, decode: Callable[[int], Picture], size: int, *, sweep: bool
    ) -> PhotoResult:
        """`decode` is given the width that is needed; `size` is the bytes that it holds."""
        lookout = self._lookouts[sweep, not self._calls]
        with self._place_in_queue(size):
            look = await asyncio.get_running_loop().run_in_executor(
                self._workers, lambda: lookout.look(decode(lookout.needed_width))
            )
        self.photos_done += 1
        return PhotoResult.of(look, lookout.model.id)

    async def chips(self, chips: Sequence[Chip | BadChip]) -> Answers:
        with self._place_in_queue(sum(c.bands.nbytes for c in chips if isinstance(c, Chip))):
            future: asyncio.Future[Answers] = asyncio.get_running_loop().create_future()
            self._waiting.append((chips, future))
            # Once this turn of the loop is over: calls that arrived together run together.
            future.get_loop().call_soon(self._dispatch)
            answers = await future
        self.chips_done += len(answers)
        return answers

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)

    def _dispatch(self) -> None:
        """Small calls that queue behind a run share the next; when idle, a call never waits."""
        while self._waiting and self._chip_runs < self._cores:
            queued = sum(len(chips) for chips, _ in self._waiting)
            if self._chip_runs and queued < _WORTH_ANOTHER_CORE:
                return
            calls, joined = [], list[Chip | BadChip]()
            while self._waiting and len(joined) < _JOINED_CHIPS:
                chips, future = self._waiting.popleft()
                if not future.cancelled():
                    calls.append((len(chips), future))
                    joined += chips
            self._chip_runs += 1
            loop = asyncio.get_running_loop()
            run = loop.run_in_executor(self._workers, self.models.sar.classify, joined)
            run.add_done_callback(lambda run, calls=calls: self._share_out(run, calls))  # type: ignore[misc]

    def _share_out(
        self, run: asyncio.Future[Answers], calls: list[tuple[int, asyncio.Future[Answers]]]
    ) -> None:
        self._chip_runs -= 1
        start = 0
        for count, future in calls:
            if run.cancelled() or future.cancelled():
                future.cancel()
            elif error := run.exception():
                future.set_exception(error)
            else:
                future.set_result(run.result()[start : start + count])
            start += count
        if not run.cancelled():
            self._dispatch()

    @contextmanager
    def _place_in_queue(self, size: int) -> Iterator[None]:
        if self._calls >= MAX_QUEUED_CALLS or self._bytes + size > MAX_QUEUED_BYTES:
            raise LimitError("too much work is queued: try again shortly")
        self._calls, self._bytes = self._calls + 1, self._bytes + size
        try:
            yield
        finally:
            self._calls, self._bytes = self._calls - 1, self._bytes - size
