"""The commissioning checks. Each failure comes with its remedy."""

import asyncio
import os
import re
import shutil
import ssl
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from cryptography import x509

from edge_service.access import Access
from edge_service.camera.capture import CameraLostError, Capture
from edge_service.config import CameraSettings, NmeaInput, Settings
from edge_service.credential_files import CERTIFICATE_FILE, KEY_FILE, read_credential
from edge_service.daemon import load_models
from edge_service.errors import BergwatchError
from edge_service.formats.photos import encode_jpeg
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.overlay import commissioning_view
from edge_service.models.ice import IceModel
from edge_service.navigation.links import Link
from edge_service.navigation.nmea import find_sentences, navigation_values
from edge_service.pipelining import usable_cores
from edge_service.watch.camera_alerts import FAULTS
from edge_service.watch.sentry import Sentry

_WATCH_S, _LISTEN_S, _FIRST_FRAME_S = 7.0, 4.0, 15.0
_REMEDIES = {
    "unreachable": "check the cable, the address, the stream's path and the password",
    "mute": "check the stream's path, and set the camera's key frame interval to 2 s or less",
    "lagging": "lower the camera's resolution or frame rate, or raise decode_threads",
    "ended": "give a longer video, or set loop = true",
    "dark": "uncover the lens, or try again by day",
    "glare": "shade the lens, or turn on the camera's automatic exposure",
    "covered": "clean, uncover or focus the lens",
}


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    remedy: str = ""
    """Empty if all is well."""


def examine(settings: Settings, snapshots: Path) -> Iterator[Finding]:
    yield Finding("settings", f"valid, with {len(settings.cameras)} camera(s)")
    yield _disk(settings)
    yield _access(settings)
    try:
        models = load_models(settings.models)
    except BergwatchError as error:
        yield Finding("models", str(error), "copy the file again, or remove it from [models]")
    else:
        yield Finding("models", f"{models.ice.id} and {models.sar.id} are right on this CPU")
        yield _speed(settings, models.ice)
        for camera in settings.cameras:
            yield _camera(camera, settings, models.ice, snapshots)
    for source in settings.nmea.inputs:
        yield asyncio.run(_nmea(source))


def _disk(settings: Settings) -> Finding:
    folder = settings.state_dir.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Finding(
            "disk", f"cannot write to {nearest}", "run as its owner, or change state_dir"
        )
    used = sum(file.stat().st_size for file in folder.glob("journal.db*"))
    room_mb = (shutil.disk_usage(nearest).free + used) / 1e6
    enough = room_mb > settings.journal.max_megabytes * 1.2
    remedy = "" if enough else "free some space, or lower journal.max_megabytes"
    return Finding("disk", f"{room_mb:,.0f} MB for the journal in {folder}", remedy)


def _access(settings: Settings) -> Finding:
    remedy, folder = "make new ones with `bergwatch make-credentials`", settings.access.credentials
    try:
        access = Access(settings.access)
        for address in filter(None, (settings.listen, settings.page.listen)):
            access.require_safe(address)
        if folder is None:
            return Finding(
                "credentials",
                "none, by choice" if settings.access.insecure else "none needed on loopback",
            )
        certificate = x509.load_pem_x509_certificate(read_credential(folder, CERTIFICATE_FILE))
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
            folder / CERTIFICATE_FILE, folder / KEY_FILE
        )
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (BergwatchError, OSError, ValueError, x509.ExtensionNotFound) as error:
        return Finding("credentials", str(error), remedy)
    expiry = certificate.not_valid_after_utc
    text = f"for {', '.join(str(name.value) for name in names)}, until {expiry:%Y-%m-%d}"
    return Finding("credentials", text, remedy * (expiry < datetime.now(UTC) + timedelta(days=90)))


def _speed(settings: Settings, model: IceModel) -> Finding:
    lookout = Lookout(model)
    frame = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)

    def seconds(*, sweep: bool) -> float:
        start = time.perf_counter()
        lookout.look(frame, sweep=sweep)
        return time.perf_counter() - start

    frame_s = float(np.median([seconds(sweep=False) for _ in range(9)]))
    sweep_s = float(np.median([seconds(sweep=True) for _ in range(3)])) - frame_s
    loads = [camera.fps * frame_s + sweep_s * camera.sweep for camera in settings.cameras]
    text = (
        f"one core scores {max(0, 1 - sweep_s) / frame_s:.0f} 1080p frames a second, sweeping; "
        f"these cameras need {sum(loads):.2f} of {usable_cores()} cores, plus decoding"
    )
    holds = sum(loads) < 0.6 * usable_cores() and max(loads, default=0) < 0.9
    return Finding("speed", text, "" if holds else "lower each camera's fps, or use fewer cameras")


def _camera(
    camera: CameraSettings, settings: Settings, model: IceModel, snapshots: Path
) -> Finding:
    subject, lookout = f"camera {camera.name}", Lookout(model, camera)
    sentry = Sentry(camera.name, lookout, settings.alerts, playback=False)
    picture, fault, frames, end = None, "", 0, time.monotonic() + _FIRST_FRAME_S
    try:
        with closing(Capture(camera.parsed_source(), camera.decode_threads)) as capture:
            while time.monotonic() < end:
                if (frame := capture.next_frame(_WATCH_S if frames else _FIRST_FRAME_S)) is None:
                    raise CameraLostError("stalled" if frames else "mute")
                end = end if frames else time.monotonic() + _WATCH_S
                picture, frames = frame.picture.copy(), frames + 1
                sentry.see(picture, time.monotonic())
                fault = "lagging" if frame.lag_s > 1 else sentry.fault
    except CameraLostError as cause:
        fault = str(cause)
    notes = [FAULTS[fault]] if fault else []
    if picture is not None:
        snapshots.mkdir(parents=True, exist_ok=True)
        path = snapshots / (re.sub(r"[^\w-]", "_", camera.name) + ".snapshot.jpg")
        path.write_bytes(encode_jpeg(commissioning_view(picture, lookout)))
        notes.append(f"{picture.shape[1]}x{picture.shape[0]}; check the mask and horizon in {path}")
        notes += ["no bearings without field_of_view_deg"] * (camera.field_of_view_deg is None)
        notes += ["no horizon sweep"] * (not lookout.can_sweep(picture))
    return Finding(subject, "; ".join(notes), fault and _REMEDIES.get(fault, "restart the camera"))


async def _nmea(source: NmeaInput) -> Finding:
    subject, heard = f"NMEA {source.source}", 0
    values: dict[str, Any] = {}

    def read(data: bytes, _: str) -> None:
        nonlocal heard
        for sentence in find_sentences(data):
            heard += 1
            values.update(navigation_values(sentence))

    link = Link(source.source, listens=True, interface=str(source.interface or ""))
    link.readers.append(read)
    running = asyncio.create_task(link.run())
    await asyncio.sleep(_LISTEN_S)
    running.cancel()
    if not link.up.is_set():
        return Finding(subject, "cannot be opened", "check the address, or the port's permissions")
    position, heading = values.get("position"), values.get("heading_deg")
    if source.acknowledge_from and not values:
        return Finding(subject, "open for commands")
    if not heard:
        return Finding(subject, "no valid sentence", "check the wiring, the port and the baud rate")
    text = (
        f"position {position or 'absent'}, true heading {'absent' if heading is None else heading}"
    )
    usable = position or heading is not None
    return Finding(subject, text, "" if usable else "send RMC or GGA with a fix, and HDT or THS")
