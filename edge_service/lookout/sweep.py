"""Cuts the horizon into model-sized tiles at the frame's own resolution."""

import math

import numpy as np

from edge_service.lookout.horizon import Horizon
from edge_service.models.pixels import Box

SWEEP_WIDTH = 1920
"""Wider frames are swept at this width, which bounds the work."""
MIN_SWEEP_WIDTH = 768
"""In a narrower frame there is too little that the whole-frame look misses."""
_OVERLAP_PIXELS = 48  # the smallest iceberg sought lies whole within some tile


def tile_boxes(shape: tuple[int, ...], horizon: Horizon, size: tuple[int, int]) -> list[Box]:
    height, width = shape[:2]
    swept = min(width, SWEEP_WIDTH)
    across, down = size[0] / swept, min(1.0, size[1] * width / swept / height)
    count = math.ceil((swept - _OVERLAP_PIXELS) / (size[0] - _OVERLAP_PIXELS))
    boxes = []
    for left in np.linspace(0, 1 - across, count).tolist():
        top = min(max(horizon.at(left + across / 2) - down / 2, 0), 1 - down)
        boxes.append((left, top, left + across, top + down))
    return boxes
