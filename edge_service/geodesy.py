"""Great-circle range and bearing, right across the antimeridian and over the pole."""

from dataclasses import dataclass
from math import atan2, cos, degrees, hypot, radians, sin

from edge_service.errors import InputError

METRES_PER_NM = 1852
_EARTH_RADIUS_NM = 3440.065


@dataclass(frozen=True)
class Position:
    latitude: float
    longitude: float

    def __post_init__(self) -> None:
        if not (-90 <= self.latitude <= 90 and -180 <= self.longitude <= 180):
            raise InputError(f"{self.latitude}, {self.longitude} is not a latitude and longitude")

    def __str__(self) -> str:
        """Degrees and minutes, as on a chart."""
        parts = []
        for value, digits, sides in ((self.latitude, 2, "NS"), (self.longitude, 3, "EW")):
            whole, tenths = divmod(round(abs(value) * 600), 600)
            parts.append(f"{whole:0{digits}d}-{tenths / 10:04.1f}{sides[value < 0]}")
        return " ".join(parts)


def range_and_bearing(origin: Position, target: Position) -> tuple[float, float]:
    """Nautical miles, and degrees true, from origin to target."""
    here, there = radians(origin.latitude), radians(target.latitude)
    apart = radians(target.longitude - origin.longitude)
    east = cos(there) * sin(apart)
    north = cos(here) * sin(there) - sin(here) * cos(there) * cos(apart)
    up = sin(here) * sin(there) + cos(here) * cos(there) * cos(apart)
    return _EARTH_RADIUS_NM * atan2(hypot(east, north), up), degrees(atan2(east, north)) % 360
