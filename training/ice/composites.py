"""Composites: icebergs cut out of photos and pasted small on the horizon of ice-free seas.

White ships, surf, cloud and plain sea are cut and pasted in just the same way, as controls,
so that a seam says nothing about ice.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_service.lookout.horizon import Horizon, find_horizon
from edge_service.models.pixels import Box, Picture, crop, resize, resize_to_width
from training.ice.data import Floats, Photo

_CUT_WIDTH = 128  # every source is cut at thumbnail size, so sharpness is no cue either
_CLEAR_HORIZON = 0.7


@dataclass(frozen=True, eq=False)
class Cutout:
    picture: Picture
    silhouette: Floats
    source: Photo


@dataclass(frozen=True, eq=False)
class Sea:
    picture: Picture
    horizon: Horizon


@dataclass(frozen=True)
class Materials:
    bergs: list[Cutout]
    controls: list[Cutout]
    seas: list[Sea]

    @property
    def complete(self) -> bool:
        return bool(self.bergs and self.controls and self.seas)


def gather_materials(photos: Sequence[Photo]) -> Materials:
    ice_free = [photo for photo in photos if photo.ice_free]
    horizons = [
        (photo, find_horizon(photo.picture))
        for photo in ice_free
        if photo.record.view not in ("land", "overhead")
    ]
    return Materials(
        bergs=[cutout for p in photos if p.has_berg and (cutout := _cut_out(p))],
        controls=[cutout for p in ice_free if (cutout := _cut_out(p))],
        seas=[Sea(p.picture, h) for p, h in horizons if h and _is_open_sea(p.picture, h)],
    )


def _is_open_sea(picture: Picture, horizon: Horizon) -> bool:
    """Daylight, with a plain horizon and little standing on it."""
    middle = horizon.at(0.5)
    if horizon.support < _CLEAR_HORIZON or not 0.15 < middle < 0.85 or picture.mean() < 60:
        return False
    above = resize(crop(picture, (0, middle - 0.15, 1, middle)), (_CUT_WIDTH, 12))
    return bool(np.abs(np.diff(above.astype(np.float32), axis=1)).mean() < 2.5)


def oval_cutout(photo: Photo) -> Cutout:
    """The iceberg's box, or else the photo's middle, under an oval: this keeps whole ships."""
    box = photo.record.berg_box or (0.0, 0.15, 1.0, 0.85)
    picture = resize_to_width(crop(photo.picture, box), _CUT_WIDTH)
    y, x = (np.linspace(-1, 1, n) for n in picture.shape[:2])
    oval = np.clip((1.15 - np.hypot(y[:, None], x)) * 4, 0, 1)
    return Cutout(picture, oval.astype(np.float32), photo)


def _cut_out(photo: Photo) -> Cutout | None:
    """The photo's main bright object, by GrabCut, or None if nothing stands apart."""
    picture = photo.picture
    if box := photo.record.berg_box:
        dx, dy = 0.2 * (box[2] - box[0]), 0.4 * (box[3] - box[1])
        around = np.clip([box[0] - dx, box[1] - dy, box[2] + dx, box[3] + dy], 0, 1)
        picture = crop(picture, tuple(around))
    picture = resize_to_width(picture, _CUT_WIDTH)
    height = picture.shape[0]
    if height < 16:
        return None
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    bright = grey >= np.percentile(grey[height // 5 : -height // 5], 55)
    mask = np.where(bright, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    mask[: height // 7] = mask[-height // 8 :] = mask[:, :2] = mask[:, -2:] = cv2.GC_BGD
    if not (mask == cv2.GC_PR_FGD).any():
        return None
    cv2.setRNGSeed(0)
    no_rectangle, models = (0, 0, 0, 0), (np.zeros((1, 65)), np.zeros((1, 65)))
    cv2.grabCut(picture, mask, no_rectangle, *models, 2, cv2.GC_INIT_WITH_MASK)
    found = cv2.morphologyEx(mask & 1, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return _largest_object(picture, found, photo)


def outlined_cutout(photo: Photo, mask: np.ndarray) -> Cutout | None:
    """What a mask over the whole photo covers, if it is large enough to make out."""
    picture = resize_to_width(photo.picture, min(photo.picture.shape[1], 2 * _CUT_WIDTH))
    found = cv2.resize(mask.astype(np.float32), picture.shape[1::-1]) > 0.5
    return _largest_object(picture, found.view(np.uint8), photo)


def _largest_object(picture: Picture, found: np.ndarray, photo: Photo) -> Cutout | None:
    contours, _ = cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    outline = max(contours, key=cv2.contourArea)
    x, y, w, h = cv2.boundingRect(outline)
    silhouette = np.zeros(found.shape, np.float32)
    cv2.drawContours(silhouette, [outline], -1, (1,), cv2.FILLED)
    fill = silhouette.sum() / (w * h)
    # A full-width slab is sky or sea, not an object.
    if w < 28 or h < 8 or w > 7 * h or fill < 0.3 or (w > found.shape[1] - 8 and fill > 0.75):
        return None
    window = np.s_[max(0, y - h // 8) : y + h + h // 8, max(0, x - w // 12) : x + w + w // 12]
    return Cutout(picture[window], silhouette[window], photo)


def sea_patch(sea: Sea, outline: Cutout, rng: np.random.Generator) -> Cutout:
    """A control with another cutout's outline and nothing in it but sea."""
    left, top = rng.uniform(0, 0.7), min(0.85, max(0.0, sea.horizon.at(0.5)) + 0.05)
    water = crop(sea.picture, (left, top, left + 0.3, top + 0.15))
    height, width = outline.silhouette.shape
    return Cutout(resize(water, (width, height)), outline.silhouette, outline.source)


def paste(
    scene: Picture,
    cutout: Cutout,
    waterline: tuple[float, float],
    width: int,
    rng: np.random.Generator,
) -> Box:
    """Paste in place, `width` pixels wide, standing at `waterline` (x, y as fractions).

    Half the time only the silhouette is kept; otherwise the object's own surroundings fade in.
    """
    source_height, source_width = cutout.silhouette.shape
    scale = width / np.count_nonzero(cutout.silhouette.any(axis=0))
    # Thumbnails are squeezed square, and distant objects are low.
    aspect = min(source_height / source_width * rng.uniform(0.6, 1.0), 0.8)
    w = max(4, round(source_width * scale))
    h = max(4, round(w * aspect))
    patch = resize(cutout.picture, (w, h)).astype(np.float32)
    alpha = cv2.resize(cutout.silhouette, (w, h), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.5:
        fade = rng.uniform(0.05, 0.3)
        ramps = [np.clip((1 - np.abs(np.linspace(-1, 1, n))) / (2 * fade), 0, 1) for n in (h, w)]
        alpha = np.maximum(alpha, np.outer(*ramps))
    if rng.random() < 0.5:
        patch, alpha = patch[:, ::-1], alpha[:, ::-1]

    rows, columns = scene.shape[:2]
    left, top = round(waterline[0] * columns - w / 2), round(waterline[1] * rows - 0.9 * h)
    x0, y0, x1, y1 = max(left, 0), max(top, 0), min(left + w, columns), min(top + h, rows)
    if x1 > x0 and y1 > y0:
        inside = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
        weight = alpha[inside][..., None] * rng.uniform(0.8, 1.0)  # some haze
        scene[y0:y1, x0:x1] = patch[inside] * weight + scene[y0:y1, x0:x1] * (1 - weight)
    return x0 / columns, y0 / rows, x1 / columns, y1 / rows


def composite_frame(
    materials: Materials,
    cutout: Cutout,
    width: int,
    rng: np.random.Generator,
    *,
    only_sea: bool = False,
) -> tuple[Picture, float]:
    """A 1080p frame with one object on the horizon, and that object's x as a fraction."""
    sea = materials.seas[rng.integers(len(materials.seas))]
    cutout = sea_patch(sea, cutout, rng) if only_sea else cutout
    frame = resize(sea.picture, (1920, 1080)).copy()
    x = rng.uniform(0.08, 0.92)
    paste(frame, cutout, (x, sea.horizon.at(x) + rng.uniform(2, 14) / 1080), width, rng)
    return frame, x
