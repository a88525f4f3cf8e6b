"""A chip's id, angle, position, time and label, from the named values that come with it."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from edge_service.errors import InputError
from edge_service.geodesy import Position
from edge_service.models.chip import BadChip, Bands, Chip

FIELDS = ("id", "inc_angle", "latitude", "longitude", "time", "is_iceberg", "fold")
_ALIASES = {
    "ids": "id",
    "lat": "latitude",
    "lon": "longitude",
    "band1": "band_1",
    "band2": "band_2",
}
_MISSING = ("", "na", "n/a", "nan", "nat", "none", "null")


def field_name(key: str) -> str:
    name = key.strip().lower().replace(" ", "_")
    return _ALIASES.get(name, name)


def chip_id(values: Mapping[str, Any], otherwise: str) -> str:
    return otherwise if values.get("id") in (None, "") else str(values["id"])


def describe_chip(bands: Bands, values: Mapping[str, Any], unnamed: str) -> Chip | BadChip:
    try:
        latitude, longitude = _number(values, "latitude"), _number(values, "longitude")
        if (latitude is None) != (longitude is None):
            raise InputError("give both `latitude` and `longitude`, or neither")
        label, fold = _number(values, "is_iceberg"), _number(values, "fold")
        if label not in (None, 0, 1):
            raise InputError(f"`is_iceberg` is {label:g}; write 1 or 0")
        return Chip(
            chip_id(values, unnamed),
            bands,
            incidence_angle_deg=_number(values, "inc_angle"),
            position=None
            if latitude is None or longitude is None
            else Position(latitude, longitude),
            time=None if _absent(values.get("time")) else parse_time(str(values["time"])),
            is_iceberg=None if label is None else bool(label),
            fold=None if fold is None else int(fold),
        )
    except InputError as error:
        return BadChip(chip_id(values, unnamed), str(error))


def parse_time(text: str) -> datetime:
    """ISO 8601; a time with no zone is UTC, as satellite products' times are."""
    try:
        time = datetime.fromisoformat(text.strip())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"the time {text[:40]!r} is not like 2026-05-01T09:30:00Z") from None


def _absent(value: Any) -> bool:
    return str(value).strip().lower() in _MISSING


def _number(values: Mapping[str, Any], name: str) -> float | None:
    value = values.get(name)
    if _absent(value):
        return None
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else values[name])
        int(number)  # refuses infinity
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"`{name}` is {str(value)[:40]!r}, which is not a number") from None
    return number
