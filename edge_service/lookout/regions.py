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
    count, owners, stats, _ = cv2.connectedComponentsWithStats(present, connectivity=8)
    cell = np.subtract(within[2:], within[:2]) * CELL_PIXELS / size
    regions = []
    for index in range(1, count):
        mine = owners == index
        alone = float(odds[mine].sum() / odds.size)
        columns = (chance * mine).max(0)
        left, top, wide, high = stats[index, :4]
        start = within[:2] + cell * (left, top)
        end = np.minimum(start + cell * (wide, high), within[2:])
        middle = columns @ (np.arange(len(columns)) + 0.5) / columns.sum()
        regions.append(
            Region(
                score if odds[mine].max() == odds.max() else min(score, alone / (1 + alone)),
                (float(start[0]), float(start[1]), float(end[0]), float(end[1])),
                float(within[0] + cell[0] * middle),
                float(cell[0] * columns.sum() / columns.max()),
            )
        )
    return sorted(regions, key=lambda region: -region.score)
