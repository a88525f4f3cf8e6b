"""How one camera looks at the sea: its lens, its mounting, its mask and its thresholds."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from edge_service.models.card import Probability
from edge_service.models.labels import LABELS

Fraction = Annotated[float, Field(ge=0, le=1)]
Polygon = Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3)]
Side = Literal["left", "ahead", "right"]
SWEEP = "sweep"


class View(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    field_of_view_deg: float | None = Field(None, gt=1, lt=170)
    """The lens's horizontal field of view. Without it, alerts carry no bearing."""
    mounting_deg: float = Field(0, ge=-180, le=360)
    """Where the camera points, clockwise from the bow."""
    mask: list[Polygon] = []
    """Polygons of `[x, y]` fractions that hide the ship's own bow and cranes."""
    sweep: bool = True
    """Score the horizon at full resolution about once a second."""
    horizon_band: tuple[Fraction, Fraction] = (0.1, 0.8)
    """Top and bottom of where the horizon may be; its middle is swept if none is found."""
    thresholds: dict[str, Probability] = {}
    """Overrides of the model's thresholds, by label, or for `sweep`."""

    @field_validator("thresholds")
    @classmethod
    def _known_labels(cls, thresholds: dict[str, float]) -> dict[str, float]:
        if unknown := set(thresholds) - {*LABELS, SWEEP}:
            raise ValueError(f"{min(unknown)!r} is not one of {', '.join(LABELS)} or {SWEEP}")
        return thresholds

    @field_validator("horizon_band")
    @classmethod
    def _top_first(cls, band: tuple[float, float]) -> tuple[float, float]:
        if band[0] >= band[1]:
            raise ValueError("give the top first, then the bottom")
        return band

    def bearing(self, x: float) -> float | None:
        """Degrees from the bow, positive to starboard, of a column of a rectilinear picture."""
        if self.field_of_view_deg is None:
            return None
        off_axis = math.atan((2 * x - 1) * math.tan(math.radians(self.field_of_view_deg / 2)))
        return round((self.mounting_deg + math.degrees(off_axis) + 180) % 360 - 180, 1)

    def bearing_scale(self) -> list[tuple[float, int]]:
        """The column and bearing of each tenth degree in view."""
        if self.field_of_view_deg is None:
            return []
        half = self.field_of_view_deg / 2
        marks = []
        for bearing in range(-170, 181, 10):
            off_axis = (bearing - self.mounting_deg + 180) % 360 - 180
            if abs(off_axis) < half:
                x = math.tan(math.radians(off_axis)) / math.tan(math.radians(half))
                marks.append(((x + 1) / 2, bearing))
        return marks


def side_of_picture(x: float) -> Side:
    return "left" if x < 1 / 3 else "right" if x > 2 / 3 else "ahead"
