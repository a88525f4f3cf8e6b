"""A training sample, and how the paper draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
import torch

from edge_service.models.pixels import INPUT_SIZE, Picture, resize
from training.ice.data import Floats, Photo, targets
from training.ice.distortions import Rng
from training.ice.model import STRIDE
from training.ice.teacher import EMBEDDING_SIZE
from training.run import DEVICE

WIDTH, HEIGHT = INPUT_SIZE
MAP_SHAPE = (-(-HEIGHT // STRIDE), -(-WIDTH // STRIDE))


def _unknown(*shape: int) -> Floats:
    return np.full(shape, np.nan, np.float32)


@dataclass(frozen=True)
class Sample:
    """NaN marks what is not known."""

    picture: Picture
    target: Floats
    berg_map: Floats = field(default_factory=lambda: _unknown(*MAP_SHAPE))
    embedding: Floats = field(default_factory=lambda: _unknown(EMBEDDING_SIZE))
    clear: Picture | None = None
    """The same view without its weather."""


def stacked(batch: Sequence[Sample], name: str) -> torch.Tensor:
    return torch.from_numpy(np.stack([getattr(sample, name) for sample in batch])).to(DEVICE)


def turn(picture: Picture, degrees: float, zoom: float = 1.0) -> Picture:
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    turned = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(turned)


def maybe_mirror(picture: Picture, rng: Rng) -> Picture:
    return np.asarray(cv2.flip(picture, 1)) if rng.random() < 0.5 else picture


class PaperSampler:
    """Rare classes oversampled; flips, rotation, zoom and colour, but no distortions."""

    def __init__(self, photos: Sequence[Photo]) -> None:
        self._photos = photos
        present = targets(photos) == 1
        counts = present.sum(0).clip(1)
        copies = np.where(present, counts.max() / counts, 1).max(1).clip(max=10)
        self.chances = copies / copies.sum()

    def draw(self, rng: Rng) -> Sample:
        photo = self._photos[rng.choice(len(self._photos), p=self.chances)]
        picture = maybe_mirror(resize(photo.picture, INPUT_SIZE), rng)
        picture = turn(picture, rng.uniform(-10, 10), rng.uniform(1, 1.1))
        hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV_FULL))
        hue = hue + np.uint8(int(rng.integers(-8, 9)) % 256)
        saturation = cv2.convertScaleAbs(saturation, alpha=rng.uniform(0.8, 1.2))
        tinted = cv2.cvtColor(cv2.merge([hue, saturation, value]), cv2.COLOR_HSV2BGR_FULL)
        contrast, brightness = rng.uniform(0.8, 1.2), rng.uniform(-25, 25)
        levelled = (tinted.astype(np.float32) - 128) * contrast + 128 + brightness
        return Sample(levelled.clip(0, 255).astype(np.uint8), photo.target)
