"""What the `bridge` recipe shows the network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import cv2
import numpy as np

from edge_service.models.labels import LABELS
from edge_service.models.pixels import INPUT_SIZE, Box, Picture, crop, resize
from training.ice import composites
from training.ice.data import BERG, ICE, Floats, Photo
from training.ice.distortions import Rng, compress, random_weather, recolour
from training.ice.heavy_seas import roughen
from training.ice.lessons import Lessons
from training.ice.model import STRIDE
from training.ice.samples import HEIGHT, MAP_SHAPE, WIDTH, Sample, maybe_mirror, turn
from training.ice.views import VIEWS_PER_PHOTO

_COMPOSITE_SHARE, _CLOSE_UP_SHARE = 0.32, 0.12

T = TypeVar("T")


class BridgeSampler:
    """Crops and composites, with resolution, colour and weather drawn alike for ice and no ice."""

    def __init__(self, photos: Sequence[Photo], lessons: Lessons) -> None:
        self._photos, self._views, self._materials = photos, lessons.views, lessons.materials
        self._bergs = [photo for photo in photos if photo.has_berg]

        # One camera's hundred photos teach less than a hundred cameras' one each.
        sizes = Counter(photo.record.group for photo in photos)
        weights = np.array([sizes[photo.record.group] ** -0.45 for photo in photos])
        weights *= [2.5 if photo.has_berg and photo.full_size else 1 for photo in photos]
        kinds = np.array([0 if p.has_berg else 1 if p.ice_free else 2 for p in photos])
        for kind, share in enumerate((0.34, 0.44, 0.22)):
            weights[kinds == kind] *= share / (weights[kinds == kind].sum() or 1)
        self._chances = weights / weights.sum()
        self._ice_free_weights = weights * (kinds == 1)

    def draw(self, rng: Rng) -> Sample:
        choice = rng.random() if self._materials.complete else 1
        if choice < _COMPOSITE_SHARE:
            return self._composite(rng)
        if choice < _COMPOSITE_SHARE + _CLOSE_UP_SHARE:
            return self._close_up(rng)
        return self._view(rng)

    def _view(self, rng: Rng) -> Sample:
        index = int(rng.choice(len(self._photos), p=self._chances))
        view = index * VIEWS_PER_PHOTO + (
            0 if rng.random() < 0.3 else rng.integers(VIEWS_PER_PHOTO)
        )
        photo = self._photos[index]
        picture = photo.picture
        if photo.full_size and rng.random() < 0.45:  # as the thumbnails were made
            side = int(rng.integers(110, 200))
            picture = compress(resize(picture, (side, side)), int(rng.integers(60, 95)))
        left, top, right, bottom = self._views.boxes[view]
        size = np.array([right - left, bottom - top] * 2)
        trimmed = (left, top, right, bottom) + size * rng.uniform(0, 0.08, 4) * (1, 1, -1, -1)
        picture = maybe_mirror(_frame(crop(picture, tuple(trimmed)), rng), rng)
        if rng.random() < 0.4:
            picture = turn(picture, rng.normal(0, 6))
        seen = _hide_bow(random_weather(recolour(picture, rng), rng), rng)
        sample = Sample(seen, self._views.targets[view], clear=picture)
        if self._views.embeddings is None:
            return sample
        return replace(sample, embedding=self._views.embeddings[view])

    def _close_up(self, rng: Rng) -> Sample:
        """Of an ice-free photo, and often with a heavy sea painted over it."""
        photo, span = self._ice_free(rng), np.exp(rng.uniform(np.log(0.1), 0))
        left, top = rng.uniform(0, 1 - span, 2)
        picture = resize(crop(photo.picture, (left, top, left + span, top + span)), INPUT_SIZE)
        if rng.random() < 0.15:  # clouds, upside down, are good surf
            picture = np.ascontiguousarray(picture[::-1])
        if rng.random() < 0.6:
            picture = roughen(picture, rng.uniform(-0.1, 0.6), rng)
        seen = random_weather(recolour(picture, rng), rng)
        return Sample(seen, photo.target, berg_map([]), clear=picture)

    def _composite(self, rng: Rng) -> Sample:
        """A tile of the horizon sweep, or a whole frame, with up to three things pasted in."""
        sea = _pick(self._materials.seas, rng)
        with_berg = rng.random() < 0.45
        span = rng.uniform(0.13, 0.4) if rng.random() < 0.65 else rng.uniform(0.4, 1.0)
        left = rng.uniform(0, 1 - span)
        if rng.random() < (0.2 if with_berg else 0.35):  # harbours and surf get swept too
            sea = composites.Sea(self._ice_free(rng).picture, sea.horizon)
        rise = min(1.0, span * rng.uniform(0.75, 1.1))
        top = float(
            np.clip(sea.horizon.at(left + span / 2) - rise * rng.uniform(0.3, 0.7), 0, 1 - rise)
        )
        picture = resize(crop(sea.picture, (left, top, left + span, top + rise)), INPUT_SIZE).copy()
        if rng.random() < 0.25:
            picture = roughen(picture, (sea.horizon.at(left + span / 2) - top) / rise, rng)

        boxes = []
        kinds = [False] * rng.binomial(*((1, 0.3) if with_berg else (2, 0.5)))
        for is_berg in kinds + [True] * (with_berg * (1 + (rng.random() < 0.15))):
            cutout, smallest = self._cutout(is_berg, sea, rng)
            width = round(np.exp(rng.uniform(np.log(smallest), np.log(140))))
            x = rng.uniform(0.05, 0.95)
            y = (sea.horizon.at(left + x * span) - top) / rise + abs(rng.normal(0, 0.12))
            box = composites.paste(picture, cutout, (x, float(np.clip(y, 0.25, 0.95))), width, rng)
            boxes += [box] * is_berg
        target = np.zeros(len(LABELS), np.float32)
        target[[BERG, ICE]] = with_berg
        seen = random_weather(recolour(picture, rng), rng, 0.4)
        return Sample(seen, target, berg_map(boxes), clear=picture)

    def _cutout(self, berg: bool, sea: composites.Sea, rng: Rng) -> tuple[composites.Cutout, int]:
        """Something to paste, and the least width at which it can still be made out."""
        if rng.random() < 0.25:
            photo = _pick(self._bergs, rng) if berg else self._ice_free(rng)
            return composites.oval_cutout(photo), 44
        if berg:
            return _pick(self._materials.bergs, rng), 22
        if rng.random() < 0.15:
            return composites.sea_patch(sea, _pick(self._materials.bergs, rng), rng), 22
        return _pick(self._materials.controls, rng), 22

    def _ice_free(self, rng: Rng) -> Photo:
        chances = self._ice_free_weights / self._ice_free_weights.sum()
        return self._photos[rng.choice(len(self._photos), p=chances)]


def berg_map(boxes: Sequence[Box]) -> Floats:
    """Each cell's share of an iceberg, so that the map's centroid is the iceberg's middle."""
    result = np.zeros(MAP_SHAPE, np.float32)
    for left, top, right, bottom in boxes:
        shares = []
        for low, high, cells in (
            (top * HEIGHT, bottom * HEIGHT, MAP_SHAPE[0]),
            (left * WIDTH, right * WIDTH, MAP_SHAPE[1]),
        ):
            middle, half = (low + high) / 2, max(high - low, STRIDE) / 2
            edges = np.clip(np.arange(cells + 1) * STRIDE, middle - half, middle + half)
            shares.append(np.diff(edges) / np.diff(edges).max())
        result = np.maximum(result, np.outer(*shares)).astype(np.float32)
    return result


def _pick(items: Sequence[T], rng: Rng) -> T:
    return items[int(rng.integers(len(items)))]


def _frame(picture: Picture, rng: Rng) -> Picture:
    """Fill the input; sometimes from further off, which makes even a thumbnail sharp."""
    if rng.random() < 0.75:
        return resize(picture, INPUT_SIZE)
    width = int(rng.integers(110, 220))
    height = min(HEIGHT, round(width * rng.uniform(0.55, 0.9)))
    left, top = int(rng.integers(WIDTH - width + 1)), int(rng.integers(HEIGHT - height + 1))
    margins = (top, HEIGHT - height - top, left, WIDTH - width - left)
    return np.asarray(
        cv2.copyMakeBorder(resize(picture, (width, height)), *margins, cv2.BORDER_REFLECT)
    )


def _hide_bow(picture: Picture, rng: Rng) -> Picture:
    """A flat wedge, as the mask paints over the ship's own bow."""
    if rng.random() < 0.1:
        middle, half = rng.uniform(0.2, 0.8) * WIDTH, rng.uniform(0.1, 0.5) * WIDTH
        tip = (middle, rng.uniform(0.6, 0.85) * HEIGHT)
        wedge = np.array([(middle - half, HEIGHT), tip, (middle + half, HEIGHT)], np.int32)
        picture = np.asarray(cv2.fillPoly(picture.copy(), [wedge], cv2.mean(picture)[:3]))
    return picture
