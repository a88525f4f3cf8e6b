"""Scores a set of photos, as they are and under each condition, through the ship's own path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_service.lookout.look import Look
from edge_service.lookout.lookout import Lookout
from edge_service.models.labels import LABELS
from edge_service.models.pixels import Picture, resize_to_width
from training.ice.data import Floats, Photo
from training.ice.distortions import Rng, distort

Condition = Callable[[Picture, Rng], Picture]


def as_taken(picture: Picture, _: Rng) -> Picture:
    return picture


def thumbnail(picture: Picture, _: Rng) -> Picture:
    return resize_to_width(picture, 128)


def further_off(picture: Picture, _: Rng) -> Picture:
    """Everything at two thirds of its size, with the edges drawn out to fill the frame."""
    rows, columns = (side // 4 for side in picture.shape[:2])
    return np.pad(picture, ((rows, rows), (columns, columns), (0, 0)), "edge")


def graded(name: str, level: int) -> Condition:
    return lambda picture, rng: distort(picture, name, level, rng)


def under(condition: Condition, photos: Sequence[Photo]) -> list[Picture]:
    rng = np.random.default_rng(0)
    return [condition(photo.picture, rng) for photo in photos]


@dataclass(frozen=True)
class Scored:
    """One row a picture, one column a label."""

    scores: Floats
    detected: np.ndarray

    @property
    def flagged(self) -> np.ndarray:
        return np.asarray(self.detected.any(1))

    @classmethod
    def of(cls, looks: Sequence[Look]) -> "Scored":
        scores = [[look.scores.get(label, np.nan) for label in LABELS] for look in looks]
        detected = [[label in look.detected for label in LABELS] for look in looks]
        return cls(np.array(scores, np.float32), np.array(detected))


def score(lookout: Lookout, photos: Sequence[Photo], condition: Condition = as_taken) -> Scored:
    return Scored.of([lookout.look(picture) for picture in under(condition, photos)])
