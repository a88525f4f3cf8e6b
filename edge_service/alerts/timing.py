"""How long things must last before the bridge hears of them."""

from pydantic import BaseModel, ConfigDict, Field


class Timing(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    raise_after_s: float = Field(0.7, ge=0, le=60)
    """How long the whole frame must show an iceberg before it is reported."""
    sweep_raise_after_s: float = Field(2.5, ge=0, le=60)
    """The same for the horizon sweep. It outlasts a breaking crest."""
    clear_after_s: float = Field(5, gt=0, le=3600)
    """How long a healthy camera must show no trace of the ice before its alert clears."""
    open_water_after_s: float = Field(300, ge=0)
    """After this long without ice, the next ice of any kind is a warning again."""
    escalate_after_s: float = Field(60, gt=0, le=300)
    """An unacknowledged warning becomes an alarm after this long."""
