"""Satellite sightings, and the cautions that they raise as own ship comes near."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from edge_service.alerts.alert import SIGHTING, Record, Situation
from edge_service.geodesy import Position, range_and_bearing
from edge_service.models.chip import Verdict

_LEAVING = 1.1  # a caution stands a little further out than it is raised, or it would flap


def identity_at(time: datetime) -> str:
    """How the identities of sightings at this time begin. They sort by time."""
    return time.astimezone(UTC).isoformat(timespec="seconds")


class Sighting(Record):
    chip_id: str = Field("", max_length=200)
    position: Position
    acquire_time: AwareDatetime
    decision: Literal["iceberg", "review"]
    p_iceberg: float | None = Field(None, ge=0, le=1)

    @property
    def identity(self) -> str:
        """The same place, to 10 m, in the same second is the same sighting, whatever its id."""
        where = f"{self.position.latitude:.4f} {self.position.longitude:.4f}"
        return f"{identity_at(self.acquire_time)} {where}"

    @classmethod
    def of(cls, verdict: Verdict) -> "Sighting | None":
        if verdict.decision == "ship" or not verdict.position or not verdict.time:
            return None
        return cls(
            chip_id=verdict.id[:200],
            position=verdict.position,
            acquire_time=verdict.time,
            decision=verdict.decision,
            p_iceberg=verdict.p_iceberg,
        )


class SightingRules(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    range_nm: float = Field(10, gt=0)
    """A fresh sighting within this range of own ship raises a caution."""
    drift_kn: float = Field(0.5, ge=0)
    """The range grows at this speed with the sighting's age."""
    expire_after_h: float = Field(72, gt=0, le=100_000)
    """Older sightings are neither reported nor exported."""

    def is_current(self, sighting: Sighting, now: datetime) -> bool:
        return now - sighting.acquire_time < timedelta(hours=self.expire_after_h)


class NearbySighting(Record):
    sighting: Sighting
    range_nm: float
    true_bearing_deg: float
    age_h: float
    reach_nm: float
    """How near it must be to raise a caution."""


def nearest_first(
    sightings: Iterable[Sighting], ship: Position, now: datetime, rules: SightingRules
) -> list[NearbySighting]:
    """Current sightings out to twice their reach."""
    nearby = []
    for sighting in sightings:
        age_h = max(0.0, (now - sighting.acquire_time).total_seconds() / 3600)
        reach_nm = rules.range_nm + rules.drift_kn * age_h
        if abs(sighting.position.latitude - ship.latitude) * 59 > 2 * reach_nm:
            continue
        range_nm, bearing = range_and_bearing(ship, sighting.position)
        if range_nm <= 2 * reach_nm and rules.is_current(sighting, now):
            nearby.append(
                NearbySighting(
                    sighting=sighting,
                    range_nm=range_nm,
                    true_bearing_deg=bearing,
                    age_h=age_h,
                    reach_nm=reach_nm,
                )
            )
    return sorted(nearby, key=lambda near: near.range_nm)


def caution(nearby: list[NearbySighting], standing: Collection[Situation]) -> list[Situation]:
    """One caution for a whole field of sightings, about the nearest.

    It is reworded only when the range, bearing, age or count has changed enough to matter.
    """
    within = [n for n in nearby if n.range_nm <= n.reach_nm * (_LEAVING if standing else 1)]
    if not within:
        return []
    nearest = within[0]
    what = "iceberg" if nearest.sighting.decision == "iceberg" else "possible iceberg"
    others = f"; {len(within) - 1} more in range" if within[1:] else ""
    age = f"seen {nearest.age_h:.0f} h ago{others}"
    for was in standing:
        turned = abs((nearest.true_bearing_deg - (was.true_bearing_deg or 0) + 180) % 360 - 180)
        moved = abs(nearest.range_nm - (was.range_nm or 0))
        if was.message.endswith(age) and moved < max(0.2, 0.05 * nearest.range_nm) and turned < 10:
            return [was]
    place = f"{nearest.range_nm:.1f} NM at {round(nearest.true_bearing_deg) % 360:03d}°T"
    situation = Situation(
        key=SIGHTING,
        kind=SIGHTING,
        priority="caution",
        message=f"Satellite: {what} {place}, {age}",
        range_nm=round(nearest.range_nm, 2),
        true_bearing_deg=round(nearest.true_bearing_deg, 1) % 360,
    )
    return [situation]
