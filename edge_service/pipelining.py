"""Keeps several jobs in flight while handing their results over in order."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Job = TypeVar("Job")
Ticket = TypeVar("Ticket")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def started_ahead(
    start: Callable[[Job], Ticket], jobs: Iterable[Job], depth: int
) -> Iterator[tuple[Job, Ticket]]:
    """Unlike Executor.map, this reads only `depth` jobs ahead, so memory stays flat."""
    in_flight: deque[tuple[Job, Ticket]] = deque()
    for job in jobs:
        in_flight.append((job, start(job)))
        if len(in_flight) >= depth:
            yield in_flight.popleft()
    yield from in_flight
