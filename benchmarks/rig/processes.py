"""Starts and measures child processes."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

T = TypeVar("T")


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(check: Callable[[], T | None], timeout_s: float = 40, every_s: float = 0.05) -> T:
    """The first true value that `check` gives."""
    deadline = time.monotonic() + timeout_s
    while not (value := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing within {timeout_s} s")
        time.sleep(every_s)
    return value


def family_total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    """Summed over a process and its children."""
    parent, total = psutil.Process(pid), 0.0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


def cpu_seconds(pid: int) -> float:
    return family_total(pid, lambda process: sum(process.cpu_times()[:4]))


def resident_mb(pid: int) -> float:
    """Shared pages count once for each process, so this errs high."""
    return family_total(pid, lambda process: process.memory_info().rss / 1e6)
