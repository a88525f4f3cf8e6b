"""Hides the ship's own structure from the model."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from edge_service.models.pixels import Box, Picture

_WHOLE: Box = (0, 0, 1, 1)


class Mask:
    def __init__(self, polygons: Sequence[Sequence[tuple[float, float]]]) -> None:
        self._polygons = [np.array(polygon) for polygon in polygons]

    def covered(self, shape: tuple[int, ...], within: Box = _WHOLE) -> NDArray[np.uint8]:
        """1 where a picture of this shape, showing `within` of the frame, is hidden."""
        hidden = np.zeros(shape[:2], np.uint8)
        scale = np.array(shape[1::-1]) / np.subtract(within[2:], within[:2])
        for polygon in self._polygons:  # one at a time, or overlaps would cancel
            cv2.fillPoly(hidden, [((polygon - within[:2]) * scale).round().astype(np.int32)], (1,))
        return hidden

    def hide(self, picture: Picture, within: Box = _WHOLE) -> Picture:
        """Paint the hidden part in the mean colour of the rest."""
        if not self._polygons:
            return picture
        hidden = self.covered(picture.shape, within)
        painted = picture.copy()
        painted[hidden == 1] = cv2.mean(picture, 1 - hidden)[:3]
        return painted

    def touches(self, box: Box) -> bool:
        return bool(self._polygons) and bool(self.covered((16, 16), box).any())
