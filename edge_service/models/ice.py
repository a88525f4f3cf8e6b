"""The ice model: model-sized pictures to scores and activation maps."""

import numpy as np
from numpy.typing import NDArray

from edge_service.models.card import IceCard
from edge_service.models.session import Model, logit, synthetic_levels

CELL_PIXELS = 32


class IceModel(Model[IceCard]):
    kind = "ice"
    card_type = IceCard

    def run(self, pictures: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Scores (N, labels) and per-cell logits (N, labels, rows, columns)."""
        scores, maps = self._session.run(None, {"pictures": pictures})
        return scores, maps

    def self_check(self) -> list[float]:
        width, height = self.card.input_size
        scores, _ = self.run((255 * synthetic_levels((2, height, width, 3))).astype(np.uint8))
        return [float(value) for value in logit(scores).ravel()]
