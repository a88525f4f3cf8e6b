"""Own ship's position and motion. A value that is stale or invalid is absent, never reused."""

from dataclasses import dataclass
from typing import Any

from edge_service.geodesy import Position

# A ship turns degrees in seconds, but moves little against the range of an iceberg.
_FRESH_S = {"position": 10.0, "heading_deg": 2.0, "course_deg": 10.0, "speed_kn": 10.0}


@dataclass(frozen=True)
class Fix:
    position: Position | None = None
    heading_deg: float | None = None
    """True heading. Course over ground never stands in for it."""
    course_deg: float | None = None
    speed_kn: float | None = None


class OwnShip:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[float, Any]] = {}

    def update(self, values: dict[str, Any], now: float) -> None:
        """`values` are fields of Fix; None withdraws one."""
        self._latest = self._latest | {name: (now, value) for name, value in values.items()}

    def fix(self, at: float) -> Fix:
        latest = self._latest.items()
        return Fix(**{k: value for k, (when, value) in latest if abs(at - when) <= _FRESH_S[k]})
