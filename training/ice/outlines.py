"""Segment Anything outlines what stands in each photo: whole icebergs and ships, to paste."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
import torch

from edge_service.models.pixels import Picture, resize
from training.ice.data import Photo
from training.ice.pretrained import load_teacher, standardised
from training.run import DEVICE, fast_precision, progress

_SAM = "facebook/sam-vit-base"
_SIDE, _PATCH = 448, 16  # its usual 1024 costs ten times as much, and the photos are smaller
_PROMPTS = [(x, y) for x in (0.2, 0.4, 0.6, 0.8) for y in (0.35, 0.5, 0.65)]
_LEAST_CONFIDENCE, _MOST_A_PHOTO = 0.8, 3
_MASK_SIDE = 128


def outline_objects(photos: Sequence[Photo]) -> np.ndarray:
    """For each photo, a few square masks that stretch over the whole of it. Some may be empty."""
    model = _small_sam()
    outlines = np.zeros((len(photos), _MOST_A_PHOTO, _MASK_SIDE, _MASK_SIDE), bool)
    for masks, photo in zip(outlines, progress(photos, "outlining"), strict=True):
        for mask, found in zip(masks, _objects(*_candidates(model, photo)), strict=False):
            mask[:] = found
    return outlines


def _small_sam() -> Any:
    model, cells = load_teacher("SamModel", _SAM), _SIDE // _PATCH
    encoder = model.vision_encoder
    places = torch.nn.functional.interpolate(
        encoder.pos_embed.permute(0, 3, 1, 2), (cells, cells), mode="bicubic"
    )
    encoder.pos_embed = torch.nn.Parameter(places.permute(0, 2, 3, 1))
    encoder.patch_embed.image_size = (_SIDE, _SIDE)
    model.prompt_encoder.image_embedding_size = (cells, cells)
    model.prompt_encoder.input_image_size = _SIDE
    model.config.prompt_encoder_config.image_embedding_size = cells
    return model


def _candidates(model: Any, photo: Photo) -> tuple[np.ndarray, np.ndarray]:
    """Masks around each prompt, and the model's confidence in each."""
    box = photo.record.berg_box
    prompts = [((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)] if box else _PROMPTS
    points = _SIDE * torch.tensor(prompts, device=DEVICE).view(1, -1, 1, 2)
    square: Picture = resize(photo.picture, (_SIDE, _SIDE))
    with torch.no_grad(), fast_precision():
        found = model(pixel_values=standardised([square]), input_points=points)
    masks = torch.nn.functional.interpolate(
        found.pred_masks[0].float(), _MASK_SIDE, mode="bilinear"
    )
    return (masks.flatten(0, 1) > 0).cpu().numpy(), found.iou_scores.flatten().float().cpu().numpy()


def _objects(masks: np.ndarray, confidences: np.ndarray) -> Iterator[np.ndarray]:
    """Largest first, without overlaps. What reaches the top, or two other edges, is background."""
    taken = np.zeros(masks.shape[1:], bool)
    for found in sorted(masks[confidences > _LEAST_CONFIDENCE], key=lambda mask: -mask.sum()):
        mask = cv2.morphologyEx(found.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
        edges = sum(edge.any() for edge in (mask[-2:], mask[:, :2], mask[:, -2:]))
        if mask.any() and not mask[:2].any() and edges < 2 and taken[mask].mean() < 0.3:
            taken |= mask
            yield mask
