"""Renders the demo's voyage: open sea, an iceberg that draws near and passes, open sea."""

from pathlib import Path

import cv2
import numpy as np

from edge_service.models.pixels import Picture

FIELD_OF_VIEW_DEG, DURATION_S, FPS = 60, 30, 8
WIDTH, HEIGHT = 1280, 720
_HORIZON = 300
_APPEARS_S, _PASSES_S = 4, 21
_HAZE = np.array((214, 205, 194), np.float32)


def _clouds(rng: np.random.Generator, shape: tuple[int, int], sizes: tuple[int, ...]) -> np.ndarray:
    """Noise with features of these sizes in pixels, the larger the stronger; spread 1."""
    total = np.zeros(shape, np.float32)
    for size in sizes:
        coarse = rng.standard_normal((shape[0] // size + 2, shape[1] // size + 2), np.float32)
        total += size**0.6 * cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray(total / total.std())


def _iceberg(rng: np.random.Generator, width: int = 900, height: int = 380) -> np.ndarray:
    """BGRA: a weathered ridge of ice, lit from the left, standing on the bottom edge."""
    peaks = (0, 0.22, 0.42, 0.5, 0.93, 0.97, 0.72, 0.48, 0.44, 0.66, 0.62, 0.3, 0)
    places = (0, 0.03, 0.1, 0.2, 0.3, 0.36, 0.47, 0.56, 0.66, 0.76, 0.86, 0.95, 1)
    skyline = np.interp(np.linspace(0, 1, width), places, peaks)
    skyline += 0.012 * _clouds(rng, (1, width), (6, 20, 50))[0]
    rows, columns = np.indices((height, width), np.float32)
    above_sea = 1 - rows / height
    alpha = np.clip((skyline - above_sea) * height / 1.5, 0, 1)

    # Flat facets, each turned its own way to the light, with ragged edges.
    seeds = rng.random((46, 2)) * (width, height)
    x = columns + 9 * _clouds(rng, (height, width), (8, 30)) + 0.25 * rows
    distances = np.stack([(x - sx - 40) ** 2 + (0.45 * (rows - sy)) ** 2 for sx, sy in seeds])
    facets = cv2.GaussianBlur(rng.uniform(0.3, 1, len(seeds))[distances.argmin(0)], (0, 0), 1.6)
    gullies = cv2.resize(_clouds(rng, (height // 5, width), (3, 8, 22)), (width, height))
    light = facets + 0.05 * gullies + 0.035 * _clouds(rng, (height, width), (3, 10, 40))
    light += 0.5 * np.exp((above_sea - skyline).clip(max=0) * 14) - 0.55 * np.exp(-above_sea * 16)
    shade, sunlit = np.array((208, 178, 132)), np.array((253, 251, 247))
    colour = shade + (sunlit - shade) * light.clip(-0.4, 1)[..., None]
    return np.dstack([colour, alpha]).astype(np.float32)


class Voyage:
    def __init__(self) -> None:
        rng = np.random.default_rng(1912)
        down = np.linspace(0, 1, _HORIZON, dtype=np.float32)[:, None, None]
        sky = np.array((190, 150, 118)) * (1 - down) + _HAZE * down
        cloud = cv2.resize(_clouds(rng, (_HORIZON, WIDTH // 4), (6, 16, 50)), (WIDTH, _HORIZON))
        cover = np.clip(0.25 * cloud[..., None] + 0.2, 0, 0.8) * (1 - down**3)
        self._sky = (sky + (222 - sky) * cover).astype(np.uint8)

        rows, columns = np.indices((HEIGHT - _HORIZON, WIDTH), np.float32)
        self._distance = 42_000 / (rows + 22)
        self._across = (columns - WIDTH / 2) * self._distance / 260
        self._waves = _clouds(rng, (1024, 1024), (2, 4, 9, 24))
        haze = np.exp(-rows / 45)[..., None] * 0.3
        self._water = (np.array((104, 80, 54)) * (1 - haze) + _HAZE * haze).astype(np.uint8)
        self._contrast = 5 + 12 * (1 - np.exp(-rows / 60))
        self._berg = _iceberg(rng)

    def frame(self, t: float) -> Picture:
        x, y = (self._across + 512 + 3 * t) % 2048, (self._distance * 2 + 22 * t) % 2048
        waves = cv2.remap(self._waves, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        glints = cv2.cvtColor(waves * self._contrast, cv2.COLOR_GRAY2BGR)
        picture = np.vstack([self._sky, cv2.add(self._water, glints, dtype=cv2.CV_8U)])
        if _APPEARS_S < t < _PASSES_S + 2:
            self._draw_berg(picture, t)
        roll = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 1.2 * np.sin(t * 0.8), 1.06)
        return np.asarray(cv2.warpAffine(picture, roll, (WIDTH, HEIGHT)))

    def _draw_berg(self, picture: np.ndarray, t: float) -> None:
        progress = (t - _APPEARS_S) / (_PASSES_S - _APPEARS_S)
        width = round(70 * 9**progress)
        sprite = cv2.resize(self._berg, (width, round(width * 0.42)), interpolation=cv2.INTER_AREA)
        height = len(sprite)
        mirrored = cv2.blur(sprite[::-3], (5, 3))
        mirrored[..., 3] = mirrored[..., 3] * np.linspace(0.3, 0, len(mirrored))[:, None]
        sprite = np.vstack([sprite, mirrored])
        # It holds its bearing until the ship turns away, to port.
        left = round(WIDTH * (0.6 + 9 * max(0.0, progress - 0.72) ** 2) - width / 2)
        top = max(0, _HORIZON + width // 14 - height)
        place = picture[top : top + len(sprite), left : left + width]
        sprite = sprite[: place.shape[0], : place.shape[1]]
        alpha = sprite[..., 3:] * min(1.0, t - _APPEARS_S)
        place[:] = place * (1 - alpha) + sprite[..., :3] * alpha


def write_voyage(path: Path) -> None:
    voyage = Voyage()
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, (WIDTH, HEIGHT))
    for index in range(DURATION_S * FPS):
        video.write(voyage.frame(index / FPS))
    video.release()
