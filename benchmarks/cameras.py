"""The camera pipeline: on a recording, and live."""

import platform
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import Result, camera_clip, cost_of, in_turns
from benchmarks.peers.setup import HERE, environment
from benchmarks.rig.daemon import BERGWATCH, Daemon
from benchmarks.rig.processes import cpu_seconds, resident_mb, wait_for
from benchmarks.rig.rtsp import RtspCamera
from edge_service.client import Client

_LOOP = HERE / "plain_loop.py"
_LIVE_S = 6


def recorded(folder: Path, *, peers: bool) -> Iterator[Result]:
    short, long = (camera_clip(folder, 1080, seconds) for seconds in (2, 12))

    def ms_a_frame(before: list[object], after: list[object]) -> float:
        """The difference between two lengths of clip, which leaves start-up out."""
        cpu_s = [cost_of(*before, clip, *after).cpu_s for clip in (short, long)]
        return 1000 * (cpu_s[1] - cpu_s[0]) / (10 * 25)

    every_frame: list[object] = ["--fps", 25, "--no-sweep"]
    contenders = {"ours": partial(ms_a_frame, [*BERGWATCH, "replay"], every_frame)}
    if peers:
        openvino = environment(folder, "openvino") / "bin/python"
        contenders |= {
            "plain loop, ONNX Runtime fp32": partial(
                ms_a_frame, [sys.executable, _LOOP, "onnxruntime"], [folder / "resnet34.onnx"]
            ),
            "plain loop, OpenVINO int8": partial(
                ms_a_frame, [openvino, _LOOP, "openvino"], [folder / "resnet34-int8.onnx"]
            ),
        }
    if peers and platform.machine() == "x86_64":  # the only one that this build is made for
        settings = folder / "openvino.toml"
        settings.write_text('[models]\nprovider = "openvino"\n')
        program = environment(folder, "bergwatch-openvino") / "bin/bergwatch"
        contenders["bergwatch on the OpenVINO provider"] = partial(
            ms_a_frame, [program, "replay", "--config", settings], every_frame
        )
    figures = in_turns(contenders)
    ours = figures.pop("ours")
    for peer in figures or [""]:
        yield Result(
            "CPU for each 1080p H.264 frame, sweep off", "ms", ours, peer, figures.get(peer)
        )


def _share_of_a_core(pid: int) -> float:
    before = cpu_seconds(pid)
    time.sleep(_LIVE_S)
    return 100 * (cpu_seconds(pid) - before) / _LIVE_S


def _watched(folder: Path, url: str, count: int) -> tuple[float, float, float]:
    """Percent of a core, megabytes, and the slowest camera's frames a second."""
    with (
        Daemon(folder / "live", *["--camera", url] * count) as daemon,
        Client(daemon.address) as client,
    ):

        def frames() -> list[int]:
            return [camera.frames_scored for camera in client.status().cameras]

        wait_for(lambda: min(frames()) > 10, 90, 0.5)
        before, start, cpu = frames(), time.monotonic(), _share_of_a_core(daemon.process.pid)
        scored = min(after - was for after, was in zip(frames(), before, strict=True))
        return cpu, resident_mb(daemon.process.pid), scored / (time.monotonic() - start)


def live(folder: Path, *, peers: bool) -> Iterator[Result]:
    with RtspCamera(folder) as camera:
        camera.publish(camera_clip(folder, 1080, 12))
        time.sleep(1)
        runs = []

        def decoding() -> float:
            with subprocess.Popen([sys.executable, _LOOP, "decode", camera.url]) as loop:
                time.sleep(4)
                share = _share_of_a_core(loop.pid)
                loop.kill()
            return share

        def watching() -> float:
            runs.append(_watched(folder, camera.url, 1))
            return runs[-1][0]

        figures = in_turns({"ours": watching, "decode": decoding})
        work = "daemon at defaults, one 1080p25 RTSP camera"
        yield Result(work, "% of a core", figures["ours"], "only decoding it", figures["decode"])
        yield Result(work, "MB", [run[1] for run in runs])
        for count in (4, 6, 8):
            cpu, _, fps = _watched(folder, camera.url, count)
            yield Result(f"{count} such cameras", "% of a core", [cpu])
            yield Result(f"{count} such cameras: the slowest, of 5", "frames/s", [fps])
