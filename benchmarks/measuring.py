"""Taking measurements in turns, and saying how they came out."""

import asyncio
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import grpc

from benchmarks.rig.clips import encode, voyage_frames
from benchmarks.rig.rtsp import FFMPEG

ROUNDS = 3
CAMERA_H264 = ("-c:v", "libx264", "-preset", "veryfast", "-b:v", "6M")


@dataclass(frozen=True)
class Result:
    work: str
    unit: str
    """One that ends in /s is better when higher."""
    ours: list[float]
    peer: str = ""
    theirs: list[float] | None = None

    @property
    def lead(self) -> float | None:
        """Over 1 when bergwatch is ahead."""
        if not self.theirs:
            return None
        ratio = statistics.median(self.ours) / statistics.median(self.theirs)
        return ratio if self.unit.endswith("/s") else 1 / ratio

    def __str__(self) -> str:
        def spread(values: list[float]) -> str:
            middle, low, high = (
                f"{v:,.0f}" if v >= 100 else f"{v:.3g}"
                for v in (statistics.median(values), min(values), max(values))
            )
            return f"{middle} ({low}-{high})" if len(values) > 1 else middle

        against = f"{self.peer}: {spread(self.theirs)} | {self.lead:.2f}x" if self.theirs else "| "
        return f"| {self.work} | {self.unit} | {spread(self.ours)} | {against} |"


def in_turns(contenders: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Interleaved, so that a machine that warms up or gets busy is unfair to none."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(ROUNDS)]
    return {name: [each[name] for each in rounds] for name in contenders}


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float


def cost_of(*command: object) -> Cost:
    """Of a command and its children."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(
        [*map(str, command)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    return Cost(sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - start)


def calls_a_second(
    address: str, method: str, request: bytes, clients: int, seconds: float = 3
) -> float:
    """Each client sends the same bytes again as soon as it is answered."""

    async def load() -> float:
        async with grpc.aio.insecure_channel(address) as channel:
            call: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
            await call(request)
            start, count = time.perf_counter(), 0

            async def client() -> None:
                nonlocal count
                while time.perf_counter() - start < seconds:
                    await call(request)
                    count += 1

            await asyncio.gather(*(client() for _ in range(clients)))
            return count / (time.perf_counter() - start)

    return asyncio.run(load())


def median_latency_ms(address: str, method: str, request: bytes) -> float:
    with grpc.insecure_channel(address) as channel:
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
        times = []
        for _ in range(40):
            start = time.perf_counter()
            call(request)
            times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def camera_clip(
    folder: Path, height: int, seconds: int, codec: tuple[str, ...] = CAMERA_H264
) -> Path:
    """The simulated voyage at 25 frames a second, as a camera would encode it."""
    stem = f"{height}p-{codec[1]}"
    once, clip = folder / f"{stem}.mp4", folder / f"{stem}-{seconds}s.mp4"
    if not once.exists():
        encode(once, voyage_frames([(12, 14)], 25), 25, ("-vf", f"scale=-2:{height}", *codec))
    subprocess.run(
        [*FFMPEG, "-stream_loop", str(seconds // 2 - 1), "-i", once, "-c", "copy", clip], check=True
    )
    return clip
