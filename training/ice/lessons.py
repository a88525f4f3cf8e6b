"""What the teachers say about the training photos: asked once, and kept in the run's folder."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch

from edge_service.models.pixels import crop
from training.ice import teacher
from training.ice.composites import Cutout, Materials, gather_materials, outlined_cutout
from training.ice.data import BERG, ICE, Photo, targets
from training.ice.outlines import outline_objects
from training.ice.views import VIEWS_PER_PHOTO, Views, choose_views
from training.run import Run

_MOST_OUTLINED_A_GROUP = 8
_LEAST_CONTROL_DETAIL = 10  # grey levels: a plainer patch could as well be an iceberg in haze
_BACKDROP = (120, 105, 90)


@dataclass(frozen=True)
class Lessons:
    views: Views
    materials: Materials


def untaught(photos: Sequence[Photo], seed: int) -> Lessons:
    return Lessons(choose_views(photos, np.random.default_rng(seed)), gather_materials(photos))


def taught(photos: Sequence[Photo], seed: int, run: Run) -> Lessons:
    """SigLIP labels the crops, and throws out the cut-outs that missed their iceberg."""
    plain, outlined = untaught(photos, seed), _outlined(photos, run)
    views, materials = plain.views, plain.materials
    bergs = [*materials.bergs, *(cutout for cutout in outlined if cutout.source.has_berg)]
    controls = [c for c in outlined if c.source.ice_free and _detail(c) >= _LEAST_CONTROL_DETAIL]
    controls += materials.controls

    crops = [crop(photos[i // VIEWS_PER_PHOTO].picture, box) for i, box in enumerate(views.boxes)]
    pictures = [*crops, *map(_alone, bergs)]
    embeddings = _remembered(run, "embeddings", lambda: teacher.embed(pictures))
    unsettled = np.full((len(bergs), views.targets.shape[1]), np.nan, np.float32)
    owners = [*(p for p in photos for _ in range(VIEWS_PER_PHOTO)), *(c.source for c in bergs)]
    soft = teacher.soften(embeddings, np.concatenate([views.targets, unsettled]), targets(owners))
    soft = np.where(soft > soft[:, [ICE]], soft[:, [ICE]], soft)  # no kind of ice without ice
    real = [berg for berg, p in zip(bergs, soft[len(crops) :, BERG], strict=True) if p > 0.65]
    return Lessons(
        replace(views, targets=soft[: len(crops)], embeddings=embeddings[: len(crops)]),
        replace(materials, bergs=real, controls=controls),
    )


def _outlined(photos: Sequence[Photo], run: Run) -> list[Cutout]:
    chosen, seen = [], Counter[str]()
    for photo in (photo for photo in photos if photo.has_berg or photo.ice_free):
        seen[photo.record.group] += 1
        if seen[photo.record.group] <= _MOST_OUTLINED_A_GROUP:
            chosen.append(photo)
    masks = _remembered(run, "outlines", lambda: outline_objects(chosen))
    return [
        cutout
        for photo, found in zip(chosen, masks, strict=True)
        for mask in found
        if (cutout := outlined_cutout(photo, mask))
    ]


def _remembered(run: Run, name: str, ask: Callable[[], np.ndarray]) -> np.ndarray:
    if saved := run.load(f"{name}.pt"):
        return np.asarray(saved[name])
    answer = ask()
    run.save({name: torch.from_numpy(answer)}, f"{name}.pt")
    return answer


def _detail(cutout: Cutout) -> float:
    return float(cutout.picture[cutout.silhouette > 0].std(0).mean())


def _alone(cutout: Cutout) -> np.ndarray:
    """On a plain ground, so that the teacher judges the cut-out and not its neighbours."""
    picture = np.where(cutout.silhouette[..., None] > 0, cutout.picture, _BACKDROP).astype(np.uint8)
    rows, columns = (side // 6 for side in picture.shape[:2])
    margins = (rows, rows, columns, columns)
    return np.asarray(cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT, value=_BACKDROP))
