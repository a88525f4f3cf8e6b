"""The one path from picture to detections: `serve`, `replay`, `classify` and `evaluate` use it."""

import numpy as np

from edge_service.lookout.horizon import Horizon, find_horizon
from edge_service.lookout.look import Berg, Look
from edge_service.lookout.mask import Mask
from edge_service.lookout.regions import find_regions
from edge_service.lookout.sweep import MIN_SWEEP_WIDTH, SWEEP_WIDTH, tile_boxes
from edge_service.lookout.view import SWEEP, View
from edge_service.models.ice import IceModel
from edge_service.models.labels import ANY_ICE, ICEBERG, LABELS
from edge_service.models.pixels import Box, Picture, crop, resize

_BERG = LABELS.index(ICEBERG)
_HYSTERESIS = 3  # an alert stands until the odds fall this many times below the threshold's
_EDGE = 0.06


def _holding(threshold: float) -> float:
    return threshold / (threshold + _HYSTERESIS * (1 - threshold))


class Lookout:
    def __init__(self, model: IceModel, view: View | None = None) -> None:
        self.model, self.view = model, view or View()
        self.mask = Mask(self.view.mask)
        overrides = self.view.thresholds
        self._thresholds = {k: overrides.get(k, v) for k, v in model.card.thresholds.items()}
        self._holding = {label: _holding(value) for label, value in self._thresholds.items()}
        sweeps = self.view.sweep and model.card.sweep_threshold and ICEBERG in self._thresholds
        self._sweep_threshold = overrides.get(SWEEP, model.card.sweep_threshold) if sweeps else None

    @property
    def needed_width(self) -> int:
        """Pixels beyond this width are of no use."""
        return SWEEP_WIDTH if self._sweep_threshold else self.model.card.input_size[0] * 3 // 2

    def can_sweep(self, picture: Picture) -> bool:
        return self._sweep_threshold is not None and picture.shape[1] >= MIN_SWEEP_WIDTH

    def shrink(self, picture: Picture) -> Picture:
        return self.mask.hide(resize(picture, self.model.card.input_size))

    def look(self, picture: Picture, *, sweep: bool = True, small: Picture | None = None) -> Look:
        """`small` is `shrink(picture)`, for a caller that already has it."""
        small = self.shrink(picture) if small is None else small
        (row,), (maps,) = self.model.run(small[None])
        scores = {k: v for k, v in zip(LABELS, row.tolist(), strict=True) if k in self._thresholds}
        bergs = []
        if ICEBERG in scores:
            bergs = self._bergs(maps[_BERG], scores[ICEBERG], (0, 0, 1, 1), by_sweep=False)
        swept = sweep and self.can_sweep(picture)
        far, sweep_score = self._sweep(picture, small) if swept else ([], 0.0)
        if any(berg.firm for berg in far):
            for label in scores.keys() & {ICEBERG, ANY_ICE}:
                scores[label] = max(scores[label], sweep_score)
        detected, lingering = _over(scores, self._thresholds), _over(scores, self._holding)
        return Look(scores, detected, lingering, (*bergs, *far), swept, sweep_score, maps)

    def horizon(self, small: Picture) -> Horizon:
        middle = sum(self.view.horizon_band) / 2
        return find_horizon(small, self.view.horizon_band) or Horizon(middle, middle)

    def _sweep(self, picture: Picture, small: Picture) -> tuple[list[Berg], float]:
        size = self.model.card.input_size
        bergs: list[Berg] = []
        highest = 0.0
        for box in tile_boxes(picture.shape, self.horizon(small), size):
            tile = self.mask.hide(resize(crop(picture, box), size), box)
            scores, maps = self.model.run(np.ascontiguousarray(tile)[None])
            score = float(scores[0, _BERG])
            highest = max(highest, score)
            bergs += self._bergs(maps[0, _BERG], score, box, by_sweep=True)
        return _without_repeats(bergs), highest

    def _bergs(
        self, logits: np.ndarray, score: float, within: Box, *, by_sweep: bool
    ) -> list[Berg]:
        threshold = (by_sweep and self._sweep_threshold) or self._thresholds[ICEBERG]
        if score < _holding(threshold):
            return []
        return [
            Berg(r.score, r.box, r.x, r.width, r.score >= threshold, by_sweep, self._at_edge(r.box))
            for r in find_regions(logits, score, self.model.card.input_size, within)
            if r.score >= _holding(threshold)
        ]

    def _at_edge(self, box: Box) -> bool:
        return box[0] < _EDGE or max(box[2:]) > 1 - _EDGE or self.mask.touches(box)


def _over(scores: dict[str, float], thresholds: dict[str, float]) -> tuple[str, ...]:
    """An iceberg is ice whatever `any_ice` says; the sea-ice classes count only with it."""
    over = {label for label, score in scores.items() if score >= thresholds[label]}
    if ANY_ICE not in over:
        over = {ICEBERG, ANY_ICE} if ICEBERG in over else set()
    return tuple(label for label in scores if label in over)


def _without_repeats(bergs: list[Berg]) -> list[Berg]:
    """Neighbouring tiles overlap: keep the stronger sight of the same iceberg."""
    kept: list[Berg] = []
    for berg in sorted(bergs, key=lambda berg: -berg.score):
        if not any(other.region[0] <= berg.x <= other.region[2] for other in kept):
            kept.append(berg)
    return kept
