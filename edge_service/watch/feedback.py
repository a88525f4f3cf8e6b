"""The officer's verdicts on alerts and frames, and the hourly ice log."""

import asyncio
from datetime import UTC, datetime

from edge_service.alerts.alert import Event
from edge_service.alerts.event_log import EventLog
from edge_service.errors import InputError, RefusedError
from edge_service.formats.photos import encode_evidence
from edge_service.geodesy import Position
from edge_service.models.labels import ICEBERG, LABELS
from edge_service.watch.post import Post, Still
from edge_service.watch.records import Records, SavedFrame

_ICE_LOG_WIDTH = 640


async def next_still(post: Post) -> Still:
    try:
        async with asyncio.timeout(2 + 1 / post.settings.fps):
            return await asyncio.wrap_future(post.next_still())
    except TimeoutError:
        raise RefusedError(f"camera {post.settings.name} has no picture at present") from None


def mark_alert(log: EventLog, records: Records, sequence: int, *, right: bool, actor: str) -> str:
    """Keep the event's picture under its own label. Returns any draft danger message."""
    event = log.event(sequence)
    if event.alert.kind not in LABELS:
        raise RefusedError(f"event {sequence} is not about ice in a picture")
    jpeg = log.evidence(event.evidence_sequence)
    seen = log.event(event.evidence_sequence)
    frame = SavedFrame(
        camera=seen.alert.camera,
        frame_time=seen.event_time,
        position=seen.alert.position,
        scores=seen.alert.scores,
        playback=seen.alert.playback,
        label=seen.alert.kind,
        present=right,
        actor=actor,
        jpeg=jpeg,
    )
    records.save_frame("mark", frame, f"{seen.event_time.isoformat()} {seen.alert.id}")
    return danger_message(seen) if right and frame.label == ICEBERG else ""


def danger_message(event: Event) -> str:
    """What SOLAS V/31 and V/32 ask for: the kind of ice, its position, and the time in UTC."""
    alert, bearing = event.alert, event.alert.true_bearing_deg
    lines = [
        "DRAFT FOR THE MASTER. NOT SENT.",
        "FROM A RECORDING, NOT A LIVE CAMERA." * alert.playback,
        f"SECURITE ICE. ICEBERG SIGHTED AT {event.event_time:%H%M UTC %d %b %Y}.".upper(),
        f"OWN SHIP'S POSITION {alert.position or '(NOT KNOWN: FILL IN)'}.",
        ""
        if bearing is None
        else f"ICEBERG BEARING {round(bearing) % 360:03d} TRUE FROM OWN SHIP.",
        "RANGE NOT MEASURED.",
    ]
    return "\n".join(filter(None, lines))


async def mark_missed(
    post: Post, records: Records, position: Position | None, label: str, actor: str
) -> None:
    if label not in LABELS:
        raise InputError(f"the label is one of {', '.join(LABELS)}")
    still = await next_still(post)
    frame = _saved(post, still, position).model_copy(
        update={"label": label, "present": True, "actor": actor}
    )
    jpeg = await asyncio.to_thread(encode_evidence, still.picture)
    await asyncio.to_thread(records.save_frame, "mark", frame.model_copy(update={"jpeg": jpeg}))


async def write_ice_log(post: Post, records: Records, position: Position | None) -> None:
    """An hour with no picture is logged too, with the fault."""
    try:
        still = await next_still(post)
    except RefusedError:
        frame = _saved(post, None, position)
    else:
        jpeg = await asyncio.to_thread(encode_evidence, still.picture, _ICE_LOG_WIDTH)
        frame = _saved(post, still, position).model_copy(update={"jpeg": jpeg})
    await asyncio.to_thread(records.save_frame, "ice_log", frame)


def _saved(post: Post, still: Still | None, position: Position | None) -> SavedFrame:
    return SavedFrame(
        camera=post.settings.name,
        frame_time=datetime.now(UTC),
        position=position,
        scores=still.scores if still else {},
        fault=post.status().fault,
        playback=post.sentry.playback,
    )
