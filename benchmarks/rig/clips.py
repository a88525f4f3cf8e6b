"""Video clips and chips made on the spot."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.rig.rtsp import FFMPEG
from edge_service.camera.simulation import Voyage
from edge_service.models.chip import Bands
from edge_service.models.pixels import Picture

H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-crf", "21")


def encode(path: Path, frames: Iterable[Picture], fps: float, codec: Iterable[str] = H264) -> Path:
    """With a key frame each second and no B-frames, as a camera sends it."""
    remaining = iter(frames)
    first = next(remaining)
    size = f"{first.shape[1]}x{first.shape[0]}"
    raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", size, "-r", str(fps), "-i", "-"]
    out = [*codec, "-g", str(round(fps)), "-bf", "0", "-pix_fmt", "yuv420p", str(path)]
    with subprocess.Popen([*FFMPEG, *raw, *out], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        ffmpeg.stdin.write(first.tobytes())
        for frame in remaining:
            ffmpeg.stdin.write(frame.tobytes())
    return path


def voyage_frames(spans: Iterable[tuple[float, float]], fps: float) -> Iterable[Picture]:
    """Parts of the demo's voyage, each from one time to another. Before 4 s it is open sea."""
    voyage = Voyage()
    return (
        voyage.frame(t) for start, end in spans for t in np.arange(start, end, 1 / fps).tolist()
    )


def synthetic_chips(count: int, seed: int = 0, side: int = 75) -> tuple[Bands, np.ndarray]:
    """Speckled sea with a target: long and bright for a ship, round and dull for an iceberg."""
    rng = np.random.default_rng(seed)
    is_iceberg = np.arange(count) % 2
    y, x = np.indices((side, side), np.float32) - side // 2
    speckle = 2 * rng.standard_normal((count, 2, side + 1, side), np.float32)
    sea = 0.75 * (speckle[:, :, 1:] + speckle[:, :, :-1]) + np.array([-21, -26])[:, None, None]
    shapes = np.stack([np.exp(-(x**2) / 60 - y**2 / 5), np.exp(-(x**2 + y**2) / 8)])
    heights = np.array([[30, 24], [17, 4]])[is_iceberg][..., None, None]
    return (sea + heights * shapes[is_iceberg][:, None]).astype(np.float32), is_iceberg
