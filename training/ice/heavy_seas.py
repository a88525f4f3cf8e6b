"""Painted swell, whitecaps and spray: few photos show the white things that are not ice."""

import cv2
import numpy as np

from edge_service.models.pixels import Picture
from training.ice.distortions import Rng


def _texture(rng: Rng, shape: tuple[int, ...], size: float, stretch: float) -> np.ndarray:
    """Noise of spread 1, from features `size` pixels high down to single pixels."""
    total = np.zeros(shape[:2], np.float32)
    while size >= 1:
        coarse = (int(shape[0] / size) + 2, int(shape[1] / size / stretch) + 2)
        noise = rng.standard_normal(coarse, np.float32)
        total += size**0.75 * cv2.resize(noise, shape[1::-1], interpolation=cv2.INTER_CUBIC)
        size /= 2
    return np.asarray(total / total.std())


def roughen(picture: Picture, horizon: float, rng: Rng) -> Picture:
    """A cold, rough sea below `horizon`, a fraction from the top."""
    height, width = picture.shape[:2]
    rows, columns = np.indices((height, width), np.float32)
    grey = picture.mean(2, keepdims=True, dtype=np.float32)
    tint = np.array([rng.uniform(1, 1.2), rng.uniform(0.98, 1.1), rng.uniform(0.85, 1)], np.float32)
    colour = rng.uniform(0, 0.7)
    scene = colour * picture.astype(np.float32) + (1 - colour) * grey * tint
    white = rng.uniform(np.percentile(grey, 90), 290) * tint ** rng.uniform(0, 0.6)
    below = np.clip((rows - horizon * height) / 6, 0, 1)

    size, stretch = np.exp(rng.uniform(np.log(5), np.log(60))), rng.uniform(1.5, 5)
    waves = _texture(rng, scene.shape, size, stretch)
    scene *= 1 + (rng.uniform(0, 0.16) * below * np.roll(waves, -int(size / 3), 0))[..., None]
    # Soft and lacy: with hard edges it would teach that floes are not ice.
    lace = 0.5 * _texture(rng, scene.shape, max(2, size / 5), 2.5)
    foam = np.clip((waves + lace - rng.uniform(0, 1.5)) * rng.uniform(0.2, 0.55), 0, 0.85) * below
    if rng.random() < 0.4:  # a breaking crest, or spray over the bow
        x, y = rng.random() * width, (horizon + rng.uniform(-0.05, 0.5)) * height
        reach = np.exp(rng.uniform(np.log(14), np.log(120)))
        plume = np.exp(
            -(((columns - x) / reach) ** 2) - ((rows - y) / reach * rng.uniform(1, 4)) ** 2
        )
        ragged = 1 + 0.4 * _texture(rng, scene.shape, reach / 3, 1.2)
        foam = np.maximum(foam, np.clip(1.1 * plume * (ragged + 0.3 * lace) - 0.1, 0, 0.95))
    scene += (white - scene) * foam[..., None]

    swell = rng.uniform(0, 7) * _texture(rng, (1, width), rng.uniform(120, 300), 1)
    heaved = rows + cv2.blur(swell, (41, 1)) + rng.normal(0, 0.08) * (columns - width / 2)
    levels = scene.clip(0, 255).astype(np.uint8)
    source = columns, heaved.astype(np.float32)
    return np.asarray(cv2.remap(levels, *source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
