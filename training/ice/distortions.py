"""Bad seeing conditions: graded ones for measuring, and random ones for training."""

from collections.abc import Callable

import cv2
import numpy as np

from edge_service.formats.photos import decode_photo, encode_jpeg
from edge_service.models.pixels import Picture, resize_to_width

Rng = np.random.Generator
GRADED_WIDTH = 320


def _pixels(values: np.ndarray) -> Picture:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


def blur(picture: Picture, sigma: float, _: Rng) -> Picture:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma))


def noise(picture: Picture, sigma: float, rng: Rng) -> Picture:
    return _pixels(picture + sigma * rng.standard_normal(picture.shape, np.float32))


def darken(picture: Picture, gain: float, _: Rng) -> Picture:
    return np.asarray(cv2.convertScaleAbs(picture, alpha=gain))


def fog(picture: Picture, density: float, _: Rng) -> Picture:
    return np.asarray(cv2.convertScaleAbs(picture, alpha=1 - density, beta=205 * density))


def wet_glass(picture: Picture, shift: float, rng: Rng) -> Picture:
    """Water on the window bends the view. Kept out of training, to measure the unforeseen."""
    height, width = picture.shape[:2]
    coarse = rng.standard_normal((height // 12 + 1, width // 12 + 1, 2), np.float32)
    bend = shift * cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    rows, columns = np.indices((height, width), np.float32)
    x, y = columns + bend[..., 0], rows + bend[..., 1]
    return np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))


GRADED: dict[str, tuple[Callable[[Picture, float, Rng], Picture], tuple[float, float, float]]] = {
    "blur": (blur, (1.5, 2.5, 4)),
    "noise": (noise, (12, 24, 35)),
    "dark": (darken, (0.6, 0.4, 0.2)),
    "fog": (fog, (0.3, 0.5, 0.7)),
    "wet glass": (wet_glass, (1, 2, 3)),
}
TRAINED_FOR = ("blur", "noise", "dark", "fog")


def distort(picture: Picture, name: str, level: int, rng: Rng) -> Picture:
    """One of GRADED, at level 1, 2 or 3."""
    apply, strengths = GRADED[name]
    return apply(resize_to_width(picture, GRADED_WIDTH), strengths[level - 1], rng)


def compress(picture: Picture, quality: int) -> Picture:
    return decode_photo(encode_jpeg(picture, quality))


def recolour(picture: Picture, rng: Rng) -> Picture:
    """Another camera's white balance, gamma and saturation; sometimes no colour at all."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    table = _pixels(255 * levels * np.exp(rng.normal(0, 0.05, 3) + rng.normal(0, 0.08)))
    picture = np.asarray(cv2.LUT(picture, table[None]))
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    colour = 0.0 if rng.random() < 0.12 else rng.uniform(0.5, 1.4)
    return np.asarray(cv2.addWeighted(picture, colour, grey, 1 - colour, 0))


def _precipitation(picture: Picture, rng: Rng) -> Picture:
    height, width = picture.shape[:2]
    layer = picture.copy()
    fall = rng.normal(0, 0.3), 1.0
    length = rng.choice([0, 1, 6, 14])  # snow, sleet, rain
    for x, y in rng.random((rng.integers(30, 200), 2)) * (width, height):
        end = (int(x + fall[0] * length), int(y + fall[1] * length))
        cv2.line(layer, (int(x), int(y)), end, (235, 235, 235), 1, cv2.LINE_AA)
    share = rng.uniform(0.3, 0.8)
    return np.asarray(cv2.addWeighted(layer, share, picture, 1 - share, 0))


def _glare(picture: Picture, rng: Rng) -> Picture:
    rows, columns = (np.linspace(0, 1, n, dtype=np.float32) for n in picture.shape[:2])
    across = np.exp(-(((columns - rng.random()) / rng.uniform(0.05, 0.35)) ** 2))
    down = np.exp(-(((rows - rng.uniform(0, 0.6)) / rng.uniform(0.1, 0.6)) ** 2))
    return _pixels(picture + (rng.uniform(60, 220) * np.outer(down, across))[..., None])


def _sharpen(picture: Picture, rng: Rng) -> Picture:
    amount = rng.uniform(0.5, 1.8)
    return np.asarray(cv2.addWeighted(picture, 1 + amount, blur(picture, 1, rng), -amount, 0))


def random_weather(picture: Picture, rng: Rng, severity: float = 1.0) -> Picture:
    """What a bridge camera might do to a model-sized picture, in the order that it happens."""
    steps: tuple[tuple[float, Callable[[Picture], Picture]], ...] = (
        (0.08, lambda p: _precipitation(p, rng)),
        (0.18, lambda p: fog(p, rng.uniform(0.2, 0.8), rng)),
        (0.08, lambda p: _glare(p, rng)),
        (0.24, lambda p: blur(p, rng.uniform(0.6, 4.0 * severity), rng)),
        (0.16, lambda p: darken(p, rng.uniform(0.15, 0.7), rng)),
        (0.15, lambda p: _sharpen(p, rng)),
        # Sensor noise is limited by the picture's own contrast, so something is left to see.
        (0.28, lambda p: noise(p, rng.uniform(2, max(3, min(36, 2 * p.std()) * severity)), rng)),
        (0.25, lambda p: compress(p, int(rng.integers(25, 90)))),
    )
    for chance, step in steps:
        if rng.random() < chance:
            picture = step(picture)
    return picture
