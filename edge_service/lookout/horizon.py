"""Finds the horizon: the longest straight, near-level edge across the picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_service.models.pixels import INPUT_SIZE, Picture, resize

_STRIPS = 16
_MAX_RISE_ROWS = 72  # across the 144-row thumbnail: a roll of 16 degrees in a 16:9 frame
_FULL_EDGE = 6.0  # grey levels a row; a sharper edge counts no more, so that length wins
_MIN_SUPPORT = 0.3


@dataclass(frozen=True)
class Horizon:
    """Heights at the picture's left and right edges, as fractions from its top."""

    left: float
    right: float
    support: float = 0.0
    """0 to 1: how much of the picture's width shows this edge."""

    def at(self, x: float) -> float:
        return self.left + (self.right - self.left) * x


def find_horizon(picture: Picture, band: tuple[float, float] = (0.0, 1.0)) -> Horizon | None:
    """The horizon whose middle lies within `band`, or None if no line stands out."""
    rows = INPUT_SIZE[1]
    strips = cv2.resize(resize(picture, INPUT_SIZE), (_STRIPS, rows), interpolation=cv2.INTER_AREA)
    levels = strips.astype(np.float32)
    levels *= 40 / max(float(levels.std()), 8.0)  # the same edge counts the same in fog
    slope = cv2.Sobel(cv2.GaussianBlur(levels, (1, 5), 1.0), cv2.CV_32F, 0, 1, ksize=1) / 2
    margin = _MAX_RISE_ROWS // 2
    edges = np.pad(np.tanh(slope / _FULL_EDGE), ((margin, margin), (0, 0), (0, 0)))

    rises = np.arange(-_MAX_RISE_ROWS, _MAX_RISE_ROWS + 1, 2)
    offsets = np.rint(np.outer(rises, (np.arange(_STRIPS) + 0.5) / _STRIPS - 0.5)).astype(int)
    windows = np.lib.stride_tricks.sliding_window_view(edges.transpose(1, 2, 0), rows, axis=2)
    # Signed sums: waves have edges too, but theirs alternate and cancel.
    along = windows[np.arange(_STRIPS), :, offsets + margin].mean(axis=1)
    support = np.abs(along).max(axis=1)
    first = min(max(int(band[0] * rows), 3), rows - 4)
    last = max(min(int(band[1] * rows), rows - 3), first + 1)
    ranked = support[:, first:last] * (1 - 0.1 * np.abs(rises) / _MAX_RISE_ROWS)[:, None]
    rise, row = np.unravel_index(ranked.argmax(), ranked.shape)
    best = float(support[rise, row + first])
    if best < _MIN_SUPPORT:
        return None
    middle, half = (row + first + 0.5) / rows, rises[rise] / 2 / rows
    return Horizon(float(middle - half), float(middle + half), best)
