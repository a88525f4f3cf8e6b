"""A SAR chip, and the answer about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from edge_service.errors import InputError, LimitError
from edge_service.geodesy import Position

Bands = NDArray[np.float32]
Scale = Literal["db", "linear"]
Decision = Literal["ship", "iceberg", "review"]

HH_HV = ("HH", "HV")
MAX_CHIP_SIDE = 1024
_BATCH_CHIPS, _BATCH_BYTES = 64, 4_000_000


@dataclass(frozen=True, eq=False)
class Chip:
    id: str
    bands: Bands
    """2 x height x width, centred on the target."""
    polarisations: tuple[str, ...] = HH_HV
    """Empty when the file does not say."""
    scale: Scale = "db"
    pixel_spacing_m: float | None = None
    incidence_angle_deg: float | None = None
    """Carried along but never shown to the model: in the training data it leaks the label."""
    position: Position | None = None
    time: datetime | None = None
    is_iceberg: bool | None = None
    fold: int | None = None


@dataclass(frozen=True)
class BadChip:
    """Stands in for a chip that could not be read or used, so that it fails alone."""

    id: str
    error: str


@dataclass(frozen=True)
class Verdict:
    id: str
    p_iceberg: float | None
    """None when the chip is not something that the model can score."""
    decision: Decision
    cause: str = ""
    """Why the chip needs review whatever its score."""
    incidence_angle_deg: float | None = None
    position: Position | None = None
    time: datetime | None = None

    @classmethod
    def about(cls, chip: Chip, p: float | None, decision: Decision, cause: str) -> "Verdict":
        return cls(chip.id, p, decision, cause, chip.incidence_angle_deg, chip.position, chip.time)


def require_shape(bands: Bands, least_side: int) -> None:
    shape = bands.shape
    if len(shape) != 3 or shape[0] != 2 or min(shape[1:]) < least_side:
        raise InputError(
            f"the chip is {' x '.join(map(str, shape))}: "
            f"it needs 2 bands of at least {least_side} x {least_side} pixels"
        )
    if max(shape) > MAX_CHIP_SIDE:
        raise LimitError(f"the chip is over {MAX_CHIP_SIDE} pixels a side")


def central_window(bands: Bands, side: int) -> Bands:
    top, left = (bands.shape[-2] - side) // 2, (bands.shape[-1] - side) // 2
    return bands[..., top : top + side, left : left + side]


def in_batches(chips: Iterable[Chip | BadChip]) -> Iterator[list[Chip | BadChip]]:
    """Batches that are worth a call, and small enough for one."""
    batch: list[Chip | BadChip] = []
    size = 0
    for chip in chips:
        batch.append(chip)
        size += chip.bands.nbytes if isinstance(chip, Chip) else 0
        if len(batch) == _BATCH_CHIPS or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
