"""The long trials: kills, camera drops, a soak, a crowd and a black link. All on loopback.

    python benchmarks/endurance.py [TRIAL...]

Needs ffmpeg and mediamtx. Every trial is bounded; the tests run short forms of them.
"""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import grpc
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.rig.clips import encode, synthetic_chips, voyage_frames
from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import family_total, resident_mb, wait_for
from benchmarks.rig.proxy import BadLink
from benchmarks.rig.rtsp import RtspCamera
from edge_service.client import Chip, Client, LinkLost, ServerError
from edge_service.rpc.generated import watch_pb2

Figures = dict[str, Any]
_STREAM = "/bergwatch.v1.WatchService/StreamAlerts"
# An iceberg that comes and goes every two seconds, with timings to match, makes many events.
_RESTLESS = """
[alerts]
raise_after_s = 0
clear_after_s = 0.2
[[cameras]]
name = "restless"
source = {source!r}
loop = true
"""


def restless_settings(folder: Path) -> str:
    clip = encode(folder / "restless.mp4", voyage_frames([(15, 16), (0, 1)] * 10, 5), 5)
    return _RESTLESS.format(source=str(clip))


def kills(folder: Path, count: int = 50) -> Figures:
    """kill -9 at random moments, under a client that resumes by itself."""
    moments = random.Random(0)
    with (
        Daemon(folder, settings=restless_settings(folder)) as daemon,
        Listener(daemon.address, 0) as seen,
    ):
        for _ in range(count):
            heard = len(seen.events)
            wait_for(lambda heard=heard: len(seen.events) > heard)  # type: ignore[misc]
            for _ in range(moments.randrange(60)):
                with suppress(ServerError):
                    seen.client.acknowledge("all")
                time.sleep(0.02)
            daemon.kill()
            daemon.start()
        with Client(daemon.address) as client:
            seen.wait_for(after=client.status().cursor.sequence)
            events = seen.events
            journal = list(client.history())
    return {
        "kills": count,
        "events_seen": len(events),
        "same_as_journal": events == journal[: len(events)],
    } | _order(events)


def _order(events: list[Any]) -> Figures:
    return {"gapless": [event.sequence for event in events] == list(range(1, len(events) + 1))}


def _footprint(daemon: Daemon) -> Figures:
    pid = daemon.process.pid
    return {
        "threads": family_total(pid, lambda process: process.num_threads()),
        "descriptors": family_total(pid, lambda process: process.num_fds()),
        "memory_mb": round(resident_mb(pid)),
    }


def _wait_for_frames(client: Client, count: int) -> None:
    target = client.status().cameras[0].frames_scored + count
    wait_for(lambda: client.status().cameras[0].frames_scored >= target)


def drops(folder: Path, count: int = 100) -> Figures:
    """The camera's stream is cut and comes back."""
    clip = encode(folder / "sea.mp4", voyage_frames([(0, 3)], 10), 10)
    with (
        RtspCamera(folder) as camera,
        Daemon(folder, "--camera", camera.url) as daemon,
        Client(daemon.address) as client,
    ):
        footprints = []
        for _ in range(count + 1):
            camera.publish(clip)
            _wait_for_frames(client, 3)
            footprints.append(_footprint(daemon))
        return {
            "drops": count,
            "early": footprints[count // 10 + 1],
            "last": footprints[-1],
            "log_bytes": len(daemon.log),
        }


@contextmanager
def _flood(address: str, pause_s: float = 0) -> Iterator[None]:
    """SAR chips from another process, as fast as the daemon takes them."""
    with subprocess.Popen(
        [sys.executable, __file__, "--flood", address, str(pause_s)], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        try:
            process.stdout.readline()
            yield
        finally:
            process.kill()


def _send_chips(address: str, pause_s: float) -> None:
    chips = [Chip(str(n), bands) for n, bands in enumerate(synthetic_chips(512)[0])]
    with Client(address) as client:
        end = time.monotonic() + 3600
        print(len(list(client.classify_chips(chips))), flush=True)
        while time.monotonic() < end:
            list(client.classify_chips(chips))
            time.sleep(pause_s)


def soak(folder: Path, seconds: float = 1200) -> Figures:
    """A busy camera, 512 chips a second, and subscribers that come and go."""
    with Daemon(folder, settings=restless_settings(folder)) as daemon, _flood(daemon.address, 1):
        footprints, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            with Listener(daemon.address) as listener:
                time.sleep(min(5, seconds / 10))
                listener.client.acknowledge("all")
                footprints.append(_footprint(daemon))
                events = listener.client.status().cursor.sequence
        tenth = max(1, len(footprints) // 10)

        def typical(part: list[Figures]) -> Figures:
            return {name: float(np.median([each[name] for each in part])) for name in part[0]}

        early, last = typical(footprints[tenth : 2 * tenth]), typical(footprints[-tenth:])
        return {"seconds": seconds, "events": events, "early": early, "last": last}


def crowd(folder: Path, subscribers: int = 200, seconds: float = 60) -> Figures:
    """Many subscribers, one of which never reads, beside a flood of SAR calls."""
    delays: list[float] = []
    stop = threading.Event()

    async def subscribe(address: str, *, reads: bool) -> None:
        async with grpc.aio.insecure_channel(
            address, [("grpc.use_local_subchannel_pool", 1)]
        ) as channel:
            follow: Any = channel.unary_stream(
                _STREAM, None, watch_pb2.StreamAlertsResponse.FromString
            )
            call = follow(b"")
            await asyncio.sleep(0 if reads else seconds + 120)
            async for response in call:
                if response.HasField("event"):
                    delays.append(time.time() - response.event.event_time.ToNanoseconds() / 1e9)

    async def subscribe_all(address: str) -> None:
        tasks = [asyncio.create_task(subscribe(address, reads=n > 0)) for n in range(subscribers)]
        await asyncio.to_thread(stop.wait)
        for task in tasks:
            task.cancel()

    clip = encode(folder / "restless.mp4", voyage_frames([(15, 16), (0, 1)] * 2, 10), 10)
    with RtspCamera(folder) as camera:
        camera.publish(clip)
        with (
            Daemon(folder, settings=_RESTLESS.format(source=camera.url)) as daemon,
            Client(daemon.address) as client,
        ):
            thread = threading.Thread(target=asyncio.run, args=(subscribe_all(daemon.address),))
            thread.start()
            try:
                wait_for(lambda: len(client.status().receivers) == subscribers)
                _wait_for_frames(client, 5)
                with _flood(daemon.address):
                    delays.clear()
                    before = client.status().cameras[0].frames_scored
                    time.sleep(seconds)
                    frames = client.status().cameras[0].frames_scored - before
            finally:
                stop.set()
                thread.join()
            wait_for(lambda: not client.status().receivers)
    return {
        "subscribers": subscribers,
        "deliveries": len(delays),
        "share_of_frame_rate": round(frames / (5 * seconds), 3),
        "delivery_p99_ms": round(1000 * float(np.quantile(delays, 0.99)), 1),
    }


def black_link(folder: Path) -> Figures:
    """600 ms of round trip; then nothing passes; then the link is back."""
    with (
        Daemon(folder, settings=restless_settings(folder)) as daemon,
        BadLink(daemon.address, 0.3) as link,
        Listener(link.address, 0) as seen,
        Client(daemon.address) as direct,
    ):
        seen.wait_for(after=1)
        link.black, cut_at = True, time.time()
        lost_at = wait_for(lambda: [at for at, item in seen.items if isinstance(item, LinkLost)])[0]
        link.black, missed = False, direct.status().cursor.sequence - len(seen.events)
        seen.wait_for(after=direct.status().cursor.sequence, timeout_s=60)
        return {
            "noticed_after_s": round(lost_at - cut_at, 1),
            "events_while_black": missed,
        } | _order(seen.events)


TRIALS: dict[str, Callable[[Path], Figures]] = {
    trial.__name__: trial for trial in (kills, drops, soak, crowd, black_link)
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--flood"]:
        _send_chips(sys.argv[2], float(sys.argv[3]))
    else:
        for name in sys.argv[1:] or TRIALS:
            with tempfile.TemporaryDirectory() as scratch:
                print(json.dumps({"trial": name} | TRIALS[name](Path(scratch))), flush=True)
