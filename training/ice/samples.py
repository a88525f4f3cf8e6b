"""What each recipe shows the network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import cv2
import numpy as np

from edge_service.models.labels import LABELS
from edge_service.models.pixels import INPUT_SIZE, Box, Picture, crop, resize
from training.ice import composites
from training.ice.data import BERG, ICE, Floats, Photo, targets
from training.ice.distortions import Rng, compress, random_weather, recolour
from training.ice.heavy_seas import roughen
from training.ice.model import STRIDE
from training.ice.teacher import EMBEDDING_SIZE
from training.ice.views import VIEWS_PER_PHOTO, Views

WIDTH, HEIGHT = INPUT_SIZE
MAP_SHAPE = (-(-HEIGHT // STRIDE), -(-WIDTH // STRIDE))
_COMPOSITE_SHARE = 0.34

T = TypeVar("T")


def _unknown(*shape: int) -> Floats:
    return np.full(shape, np.nan, np.float32)


@dataclass(frozen=True)
class Sample:
    """NaN marks what is not known."""

    picture: Picture
    target: Floats
    berg_map: Floats = field(default_factory=lambda: _unknown(*MAP_SHAPE))
    embedding: Floats = field(default_factory=lambda: _unknown(EMBEDDING_SIZE))


def _turn(picture: Picture, degrees: float, zoom: float = 1.0) -> Picture:
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    turned = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(turned)


def _maybe_mirror(picture: Picture, rng: Rng) -> Picture:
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
        picture = _maybe_mirror(resize(photo.picture, INPUT_SIZE), rng)
        picture = _turn(picture, rng.uniform(-10, 10), rng.uniform(1, 1.1))
        hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV_FULL))
        hue = hue + np.uint8(int(rng.integers(-8, 9)) % 256)
        saturation = cv2.convertScaleAbs(saturation, alpha=rng.uniform(0.8, 1.2))
        tinted = cv2.cvtColor(cv2.merge([hue, saturation, value]), cv2.COLOR_HSV2BGR_FULL)
        contrast, brightness = rng.uniform(0.8, 1.2), rng.uniform(-25, 25)
        levelled = (tinted.astype(np.float32) - 128) * contrast + 128 + brightness
        return Sample(levelled.clip(0, 255).astype(np.uint8), photo.target)


class BridgeSampler:
    """Crops and composites, with resolution, colour and weather drawn alike for ice and no ice."""

    def __init__(self, photos: Sequence[Photo], views: Views) -> None:
        self._photos, self._views = photos, views
        self._materials = composites.gather_materials(photos)
        self._bergs = [photo for photo in photos if photo.has_berg]
        self._ice_free = [photo for photo in photos if photo.ice_free]

        # One camera's hundred photos teach less than a hundred cameras' one each.
        sizes = Counter(photo.record.group for photo in photos)
        weights = np.array([sizes[photo.record.group] ** -0.35 for photo in photos])
        weights *= [2.5 if photo.has_berg and photo.full_size else 1 for photo in photos]
        kinds = np.array([0 if p.has_berg else 1 if p.ice_free else 2 for p in photos])
        for kind, share in enumerate((0.34, 0.48, 0.18)):
            weights[kinds == kind] *= share / (weights[kinds == kind].sum() or 1)
        self._chances = weights / weights.sum()

    def draw(self, rng: Rng) -> Sample:
        if self._materials.complete and rng.random() < _COMPOSITE_SHARE:
            return self._composite(rng)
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
        picture = _maybe_mirror(_frame(crop(picture, tuple(trimmed)), rng), rng)
        if rng.random() < 0.4:
            picture = _turn(picture, rng.normal(0, 6))
        picture = _hide_bow(random_weather(recolour(picture, rng), rng), rng)
        if self._views.embeddings is None:
            return Sample(picture, self._views.targets[view])
        return Sample(picture, self._views.targets[view], embedding=self._views.embeddings[view])

    def draw_in_heavy_seas(self, rng: Rng) -> Sample:
        """As `draw`, with close-ups of ice-free photos, and rough water under composites."""
        choice = rng.random()
        if choice > 0.45 or not self._materials.complete:
            return self.draw(rng)
        if choice > 0.22:
            return self._composite(rng, rough=rng.random() < 0.6)
        photo, span = _pick(self._ice_free, rng), np.exp(rng.uniform(np.log(0.1), 0))
        left, top = rng.uniform(0, 1 - span, 2)
        picture = resize(crop(photo.picture, (left, top, left + span, top + span)), INPUT_SIZE)
        if rng.random() < 0.15:  # clouds, upside down, are good surf
            picture = np.ascontiguousarray(picture[::-1])
        if rng.random() < 0.7:
            picture = roughen(picture, rng.uniform(-0.1, 0.6), rng)
        return Sample(random_weather(recolour(picture, rng), rng), photo.target, berg_map([]))

    def _composite(self, rng: Rng, *, rough: bool = False) -> Sample:
        """A tile of the horizon sweep, or a whole frame, with up to two things pasted in."""
        sea = _pick(self._materials.seas, rng)
        with_berg = rng.random() < 0.45
        span = rng.uniform(0.13, 0.4) if rng.random() < 0.65 else rng.uniform(0.4, 1.0)
        left = rng.uniform(0, 1 - span)
        if not with_berg and rng.random() < 0.35:  # harbours and surf get swept too
            sea = composites.Sea(_pick(self._ice_free, rng).picture, sea.horizon)
        rise = min(1.0, span * rng.uniform(0.75, 1.1))
        top = float(
            np.clip(sea.horizon.at(left + span / 2) - rise * rng.uniform(0.3, 0.7), 0, 1 - rise)
        )
        picture = resize(crop(sea.picture, (left, top, left + span, top + rise)), INPUT_SIZE).copy()
        if rough:
            picture = roughen(picture, (sea.horizon.at(left + span / 2) - top) / rise, rng)

        boxes = []
        kinds = [False] * (rng.random() < (0.2 if with_berg else 0.6))
        for is_berg in kinds + [True] * (with_berg * (1 + (rng.random() < 0.15))):
            cutout, smallest = self._cutout(is_berg, sea, rng)
            width = round(np.exp(rng.uniform(np.log(smallest), np.log(130))))
            x = rng.uniform(0.05, 0.95)
            y = (sea.horizon.at(left + x * span) - top) / rise + abs(rng.normal(0, 0.12))
            box = composites.paste(picture, cutout, (x, float(np.clip(y, 0.25, 0.95))), width, rng)
            boxes += [box] * is_berg
        target = np.zeros(len(LABELS), np.float32)
        target[[BERG, ICE]] = with_berg
        return Sample(random_weather(recolour(picture, rng), rng, 0.4), target, berg_map(boxes))

    def _cutout(self, berg: bool, sea: composites.Sea, rng: Rng) -> tuple[composites.Cutout, int]:
        """Something to paste, and the least width at which it can still be made out."""
        if rng.random() < 0.35:
            return composites.oval_cutout(_pick(self._bergs if berg else self._ice_free, rng)), 44
        if berg:
            return _pick(self._materials.bergs, rng), 24
        if rng.random() < 0.2:
            return composites.sea_patch(sea, _pick(self._materials.bergs, rng), rng), 24
        return _pick(self._materials.controls, rng), 24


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
