"""Each command on a small input and on one ten times larger, start-up included."""

import json
import shutil
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np

from benchmarks.measuring import CAMERA_H264, Result, camera_clip, cost_of, in_turns
from benchmarks.rig.clips import synthetic_chips
from benchmarks.rig.daemon import BERGWATCH, Daemon
from benchmarks.rig.processes import cpu_seconds, wait_for
from edge_service.alerts.alert import Alert, Event
from edge_service.alerts.journal import Journal
from edge_service.camera.simulation import Voyage
from edge_service.client import Client
from edge_service.formats.photos import encode_jpeg
from edge_service.models.pixels import resize

_H265 = ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none", "-b:v", "4M")


def _pair(work: str, unit: str, counts: tuple[int, int], figures: list[float]) -> Iterator[Result]:
    for count, figure in zip(counts, figures, strict=True):
        yield Result(work.format(f"{count:,}"), unit, [figure])


def commands(folder: Path, *, peers: bool) -> Iterator[Result]:
    yield Result("`--help`", "s", in_turns({"": lambda: cost_of(*BERGWATCH, "--help").wall_s})[""])
    frame = Voyage().frame(13)
    for size in ((128, 128), (1920, 1080), (6000, 4000)):
        jpeg, seconds = encode_jpeg(resize(frame, size), 90), []
        for count in (10, 100):
            (photos := folder / f"photos-{size[0]}-{count}").mkdir(exist_ok=True)
            for n in range(count):
                (photos / f"{n}.jpg").write_bytes(jpeg)
            seconds.append(cost_of(*BERGWATCH, "classify", photos).wall_s)
        yield from _pair(f"`classify`, {{}} photos of {size[0]}x{size[1]}", "s", (10, 100), seconds)
    for name, height, codec in (
        ("720p", 720, CAMERA_H264),
        ("4K", 2160, CAMERA_H264),
        ("1080p H.265", 1080, _H265),
    ):
        seconds = [
            cost_of(*BERGWATCH, "replay", camera_clip(folder, height, s, codec)).wall_s
            for s in (2, 20)
        ]
        yield from _pair(f"`replay`, {{}} s of {name}", "s", (2, 20), seconds)


def chip_files(folder: Path, *, peers: bool) -> Iterator[Result]:
    import rasterio

    bands = synthetic_chips(8)[0]
    records = [
        json.dumps({"id": "a", "band_1": hh, "band_2": hv, "inc_angle": 38.1})
        for hh, hv in bands.reshape(8, 2, -1).astype(float).round(6).tolist()
    ]
    place = {"crs": "EPSG:32622", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 55e5)}
    with rasterio.open(
        folder / "chip.tif", "w", "GTiff", 75, 75, 2, dtype="float32", **place
    ) as tiff:
        tiff.write(bands[0])
    for kind, small in (("json", 8424), ("npy", 8424), ("npz", 8424), ("tif", 842)):
        seconds = []
        for count in (small, 10 * small):
            (chips := folder / "chips").mkdir()
            path = chips / f"chips.{kind}"
            if kind == "json":
                with path.open("w") as file:
                    file.writelines(records[n % 8] + "\n" for n in range(count))
            elif kind == "tif":
                for n in range(count):
                    shutil.copy(folder / "chip.tif", chips / f"{n}.tif")
            else:
                (np.save if kind == "npy" else np.savez)(
                    path, np.tile(bands, (count // 8, 1, 1, 1))
                )
            seconds.append(cost_of(*BERGWATCH, "classify-sar", chips, "--json").wall_s)
            shutil.rmtree(chips)
        yield from _pair(
            f"`classify-sar`, {{}} chips in .{kind}", "s", (small, 10 * small), seconds
        )


def journal(folder: Path, *, peers: bool) -> Iterator[Result]:
    alert = Alert(id=1, kind="iceberg", priority="warning", state="normal", message="Iceberg ahead")
    event = Event(epoch="", sequence=0, event_time=datetime.now(UTC), change="cleared", alert=alert)
    (state := folder / "journal/state").mkdir(parents=True)
    for count in (100_000, 1_000_000):
        stored = Journal(state / "journal.db")
        while stored.head < count:
            stored.append([(event, None)] * 10_000)
        stored.close()
        with Daemon(folder / "journal") as daemon, Client(daemon.address) as client:
            for work, after, read in (
                ("history", 0, client.history),
                ("resume", count // 2, client.follow),
            ):
                start = time.perf_counter()
                events = sum(1 for _ in islice(read(after), 20_000))
                rate = events / (time.perf_counter() - start)
                yield Result(f"{work} in a journal of {count:,} events", "events/s", [rate])
    shutil.rmtree(folder / "journal")


def page(folder: Path, *, peers: bool) -> Iterator[Result]:
    """The requests that an open page makes: the state stream, and each picture as it is scored."""
    with (
        Daemon(folder / "page", "--camera", camera_clip(folder, 1080, 30)) as daemon,
        Client(daemon.address) as client,
    ):
        wait_for(lambda: client.status().cameras[0].frames_scored > 5)
        for is_open in (False, True):
            stream, picture = (
                Request(f"{daemon.page}api/{what}", headers={"X-Bergwatch": "1"})
                for what in ("state", "picture")
            )
            if is_open:
                threading.Thread(
                    target=list, args=(islice(urlopen(stream), 8),), daemon=True
                ).start()
            before, end = cpu_seconds(daemon.process.pid), time.monotonic() + 8
            while time.monotonic() < end:
                urlopen(picture).read() if is_open else time.sleep(0.1)
            share = 100 * (cpu_seconds(daemon.process.pid) - before) / 8
            yield Result(
                f"one 1080p camera, page {'open' if is_open else 'closed'}", "% of a core", [share]
            )
