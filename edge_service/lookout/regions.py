"""Reads separate icebergs off an activation map."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_service.models.ice import CELL_PIXELS
from edge_service.models.pixels import Box

_EDGE_OF_REGION = 0.12  # of the strongest cell's probability


@dataclass(frozen=True)
class Region:
    """Positions and widths are fractions of the frame."""

    score: float
    box: Box
    x: float
    width: float


def find_regions(
    logits: NDArray[np.float32], score: float, size: tuple[int, int], within: Box
) -> list[Region]:
    """Regions of a picture of `size` that shows `within` of the frame, strongest first.

    The strongest has the picture's own `score`; each other, the score that it would give alone.
    """
    odds = np.exp(np.clip(logits, -30, 30))
    chance = odds / (1 + odds)
    present = (chance >= _EDGE_OF_REGION * chance.max()).astype(np.uint8)
    count, owners = cv2.connectedComponents(present, connectivity=8)
    cell = np.subtract(within[2:], within[:2]) * CELL_PIXELS / size
    regions = []
    for index in range(1, count):
        mine = owners == index
        alone = float(odds[mine].sum() / odds.size)
        middle, extent = np.transpose([_span((chance * mine).max(axis)) for axis in (0, 1)]) * cell
        middle += within[:2]
        start = np.maximum(middle - extent / 2, within[:2]).tolist()
        end = np.minimum(middle + extent / 2, within[2:]).tolist()
        regions.append(
            Region(
                score if odds[mine].max() == odds.max() else min(score, alone / (1 + alone)),
                (start[0], start[1], end[0], end[1]),
                float(middle[0]),
                float(extent[0]),
            )
        )
    return sorted(regions, key=lambda region: -region.score)


def _span(profile: np.ndarray) -> tuple[float, float]:
    """The middle and the length, in cells. Partly covered cells place an edge within a cell."""
    total = profile.sum()
    return profile @ (np.arange(len(profile)) + 0.5) / total, total / profile.max()
