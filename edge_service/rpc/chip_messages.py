"""Chips and their answers on the wire. Written out by field: thousands pass each second."""

from collections.abc import Iterable
from datetime import UTC
from typing import Any

import numpy as np

from edge_service.errors import InputError
from edge_service.geodesy import Position
from edge_service.models.chip import BadChip, Chip, Decision, Verdict
from edge_service.rpc.generated import classify_pb2 as pb

_DECISIONS: dict[int, Decision] = {
    pb.DECISION_SHIP: "ship",
    pb.DECISION_ICEBERG: "iceberg",
    pb.DECISION_REVIEW: "review",
}
_DECISION_NUMBERS = {name: number for number, name in _DECISIONS.items()}


def chip_fields(chip: Chip) -> dict[str, Any]:
    return {
        "id": chip.id.encode(errors="replace"),
        "bands": chip.bands.astype("<f4", copy=False).tobytes(),
        "height": chip.bands.shape[-2],
        "width": chip.bands.shape[-1],
        "polarisations": chip.polarisations,
        "scale": pb.Chip.SCALE_LINEAR if chip.scale == "linear" else pb.Chip.SCALE_DB,
        "pixel_spacing_m": chip.pixel_spacing_m,
        "incidence_angle_deg": chip.incidence_angle_deg,
        "position": chip.position and vars(chip.position),
        "acquire_time": chip.time,
    }


def chip_from_message(message: pb.Chip) -> Chip | BadChip:
    data, height, width, has = message.bands, message.height, message.width, message.HasField
    try:
        if min(height, width) < 1 or len(data) != 8 * height * width:
            raise InputError(f"{len(data)} bytes are not 2 x {height} x {width} float32 values")
        where = message.position if has("position") else None
        return Chip(
            message.id,
            np.ndarray((2, height, width), "<f4", data),
            tuple(map(str.upper, message.polarisations)),
            "linear" if message.scale == pb.Chip.SCALE_LINEAR else "db",
            message.pixel_spacing_m if has("pixel_spacing_m") else None,
            position=None if where is None else Position(where.latitude, where.longitude),
            time=message.acquire_time.ToDatetime(UTC) if has("acquire_time") else None,
        )
    except (InputError, ValueError, OverflowError) as error:
        return BadChip(message.id, str(error))


def result_fields(answers: Iterable[Verdict | BadChip]) -> list[dict[str, Any]]:
    return [
        {"id": a.id, "error": a.error}
        if isinstance(a, BadChip)
        else {
            "id": a.id,
            "p_iceberg": a.p_iceberg,
            "decision": _DECISION_NUMBERS[a.decision],
            "cause": a.cause,
        }
        for a in answers
    ]


def answer_from_result(chip: Chip, result: pb.ChipResult) -> Verdict | BadChip:
    if result.error:
        return BadChip(chip.id, result.error)
    p = result.p_iceberg if result.HasField("p_iceberg") else None
    return Verdict.about(chip, p, _DECISIONS[result.decision], result.cause)
