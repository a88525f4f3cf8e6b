"""The one resize that training, the RPCs and the cameras all use."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Picture: TypeAlias = NDArray[np.uint8]
"""Height x width x 3, in OpenCV's BGR order."""

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture."""

INPUT_SIZE = (256, 144)


def resize(picture: Picture, size: tuple[int, int]) -> Picture:
    """Scale the whole picture to (width, height), without cropping and without aliasing.

    A bilinear step of at most 2x reads every pixel, so repeated halving is as clean as
    INTER_AREA at a fraction of its cost.
    """
    while (now := (picture.shape[1], picture.shape[0])) != size:
        step = (max(size[0], (now[0] + 1) // 2), max(size[1], (now[1] + 1) // 2))
        picture = np.asarray(cv2.resize(picture, step, interpolation=cv2.INTER_LINEAR))
    return picture


def resize_to_width(picture: Picture, width: int) -> Picture:
    return resize(picture, (width, max(1, round(picture.shape[0] * width / picture.shape[1]))))


def crop(picture: Picture, box: Box) -> Picture:
    height, width = picture.shape[:2]
    left, top = min(int(box[0] * width), width - 1), min(int(box[1] * height), height - 1)
    right, bottom = round(box[2] * width), round(box[3] * height)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]
