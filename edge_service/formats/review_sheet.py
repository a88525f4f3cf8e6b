"""A contact sheet of the chips that need an analyst's eye, most doubtful first."""

import heapq
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge_service.errors import InputError
from edge_service.models.chip import Bands, Chip, Verdict, central_window

_MOST, _COLUMNS, _SIDE, _CAPTION, _GAP = 200, 5, 150, 62, 10


class ReviewSheet:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".png", ".jpg", ".jpeg") or not path.parent.is_dir():
            raise InputError(f"cannot write {path}: give a .png in a folder that exists")
        self._path, self.count = path, 0
        self._kept: list[tuple[float, int, Verdict, Bands]] = []

    def add(self, chip: Chip, verdict: Verdict) -> None:
        """Chips with a cause come first, then those nearest to even odds."""
        self.count += 1
        p = verdict.p_iceberg
        doubt = 1.0 if verdict.cause or p is None else 0.5 - abs(p - 0.5)
        bands = central_window(chip.bands, min(75, *chip.bands.shape[1:])).copy()
        heapq.heappush(self._kept, (doubt, -self.count, verdict, bands))
        if len(self._kept) > _MOST:
            heapq.heappop(self._kept)

    def write(self) -> None:
        width, height = 2 * _SIDE + _GAP, _SIDE + _CAPTION
        rows = -(-len(self._kept) // _COLUMNS)
        sheet = Image.new("L", (_COLUMNS * width + _GAP, rows * height + 40), 255)
        draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
        title = f"{len(self._kept)} of {self.count} chips for review, most doubtful first."
        draw.text((_GAP, 12), f"{title} Band 1 is on the left, band 2 on the right.", 0, font)
        for place, (_, _, verdict, bands) in enumerate(sorted(self._kept, reverse=True)):
            x, y = _GAP + place % _COLUMNS * width, 40 + place // _COLUMNS * height
            for offset, band in zip((0, _SIDE), bands, strict=True):
                sheet.paste(_shade(band), (x + offset, y))
            score = (
                "not scored" if verdict.p_iceberg is None else f"p(iceberg) {verdict.p_iceberg:.2f}"
            )
            lines = [
                f"{' '.join(verdict.id.split())[:28]}   {score}",
                *textwrap.wrap(verdict.cause, 48)[:2],
            ]
            draw.text((x, y + _SIDE + 3), "\n".join(lines), 0, font)
        sheet.save(self._path)


def _shade(band: Bands) -> Image.Image:
    levels = np.nan_to_num(band.astype(np.float64), posinf=0, neginf=0)
    if levels.min() >= 0:  # linear power or counts
        levels = np.log10(levels + 1e-6)
    low, high = np.percentile(levels, 5), levels.max()
    grey = (255 * np.clip((levels - low) / max(high - low, 1e-6), 0, 1)).astype(np.uint8)
    return Image.fromarray(grey).resize((_SIDE - 2, _SIDE), Image.Resampling.NEAREST)
