"""Fixed crops of each photo, with what the labels settle about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_service.models.pixels import Box
from training.ice.data import BERG, ICE, Floats, Photo

VIEWS_PER_PHOTO = 7


@dataclass(frozen=True)
class Views:
    """Photo i owns rows i * VIEWS_PER_PHOTO onward; the first is the whole photo."""

    boxes: list[Box]
    targets: Floats
    embeddings: Floats | None = None


def choose_views(photos: Sequence[Photo], rng: np.random.Generator) -> Views:
    boxes: list[Box] = []
    targets = []
    for photo in photos:
        boxes.append((0.0, 0.0, 1.0, 1.0))
        targets.append(photo.target)
        for _ in range(VIEWS_PER_PHOTO - 1):
            width = rng.uniform(0.3 if photo.full_size else 0.55, 1.0)
            height = min(1.0, width * rng.uniform(0.55, 1.2))
            left, top = rng.uniform(0, 1 - width), rng.uniform(0, 1 - height)
            boxes.append((left, top, left + width, top + height))
            targets.append(_settled(photo, boxes[-1]))
    return Views(boxes, np.stack(targets))


def _settled(photo: Photo, box: Box) -> Floats:
    """What a photo lacks, so does its crop; what it has, only a crop that keeps enough of it."""
    target = photo.target
    if _area(box) < 0.65:
        target[target == 1] = np.nan
    if photo.has_berg and (berg := photo.record.berg_box):
        shared = _area((*np.maximum(box[:2], berg[:2]), *np.minimum(box[2:], berg[2:])))
        if shared > 0.6 * _area(berg):
            target[[BERG, ICE]] = 1
        elif shared < 0.3 * _area(berg):
            target[BERG] = np.nan
    return target


def _area(box: Sequence[float]) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])
