"""Sightings as a GeoJSON file, small enough to email to a ship."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from edge_service.alerts.sightings import Sighting
from edge_service.errors import InputError, LimitError
from edge_service.formats.chip_fields import parse_time
from edge_service.formats.tables import replacing, write_geojson
from edge_service.geodesy import Position

SIGHTINGS_FORMAT = 1
_MAX_BYTES = 100_000_000


class _Point(BaseModel):
    type: Literal["Point"]
    coordinates: Annotated[list[float], Field(min_length=2, max_length=3)]


class _Properties(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    time: Annotated[datetime, BeforeValidator(lambda text: parse_time(str(text)))] | None = None
    decision: Literal["iceberg", "review", "ship"] | None = None
    p_iceberg: float | None = Field(None, ge=0, le=1)
    error: str | None = None


class _Feature(BaseModel):
    geometry: _Point | None
    properties: _Properties


class _Collection(BaseModel):
    bergwatch_format: Literal[1] = 1
    features: list[_Feature]


def write_sightings(path: Path, sightings: Iterable[Sighting]) -> None:
    rows = (
        {"id": s.chip_id, "time": s.acquire_time.isoformat(), "decision": s.decision}
        | {"p_iceberg": s.p_iceberg and round(s.p_iceberg, 3), **vars(s.position)}
        for s in sightings
    )
    with replacing(path) as file:
        write_geojson(file, rows, bergwatch_format=SIGHTINGS_FORMAT)


def read_sightings(path: Path) -> list[Sighting]:
    """Also reads `classify-sar`'s GeoJSON, leaving out its ships and failures."""
    if path.stat().st_size > _MAX_BYTES:
        raise LimitError(f"{path} is over {_MAX_BYTES // 10**6} MB")
    try:
        features = _Collection.model_validate_json(path.read_text("utf-8-sig")).features
        return [
            s for number, feature in enumerate(features, 1) if (s := _sighting(feature, number))
        ]
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))} {first['msg']}") from None
    except (InputError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from None


def _sighting(feature: _Feature, number: int) -> Sighting | None:
    about = feature.properties
    if about.decision == "ship" or about.error:
        return None
    if not (feature.geometry and about.time and about.decision):
        raise InputError(f"feature {number} needs a point, a `time` and a `decision`")
    longitude, latitude = feature.geometry.coordinates[:2]
    return Sighting(
        chip_id=(about.id or "")[:200],
        position=Position(latitude, longitude),
        acquire_time=about.time,
        decision=about.decision,
        p_iceberg=about.p_iceberg,
    )
