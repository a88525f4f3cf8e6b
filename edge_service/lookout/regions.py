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
    regions = []
    for index in range(1, count):
        mine = chance * (owners == index)
        alone = float(odds[mine > 0].sum() / odds.size)
        left, x, right, width = _span(mine.max(0), within[0], within[2], size[0])
        top, _, bottom, _ = _span(mine.max(1), within[1], within[3], size[1])
        own_score = score if mine.max() == chance.max() else min(score, alone / (1 + alone))
        regions.append(Region(own_score, (left, top, right, bottom), x, width))
    return sorted(regions, key=lambda region: -region.score)


def _span(
    profile: np.ndarray, start: float, end: float, pixels: int
) -> tuple[float, float, float, float]:
    """Low edge, middle, high edge and length. Partly covered cells place an edge within a cell."""
    shares, cell = profile.tolist(), (end - start) * CELL_PIXELS / pixels
    middle = start + cell * sum(share * (n + 0.5) for n, share in enumerate(shares)) / sum(shares)
    length = cell * sum(shares) / max(shares)
    return max(start, middle - length / 2), middle, min(end, middle + length / 2), length
