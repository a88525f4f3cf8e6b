"""The `bridge` recipe's loss: labels, where the iceberg is, and what two teachers see."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge_service.models.pixels import INPUT_SIZE, resize
from training.ice.data import BERG, ICE
from training.ice.model import FEATURES, IceNet
from training.ice.objective import true_negative_weighted_loss
from training.ice.pretrained import load_teacher, standardised
from training.ice.samples import Sample, stacked
from training.ice.teacher import EMBEDDING_SIZE
from training.run import fast_precision

_DINO, _DINO_PATCH, _DINO_FEATURES = "facebook/dinov2-small", 14, 384
_GRID = (INPUT_SIZE[1] // 16, INPUT_SIZE[0] // 16)  # the third stage's, and so the teacher's


class Mimics(nn.Module):
    """Turn the net's features into guesses at the teachers'. They are not exported."""

    def __init__(self) -> None:
        super().__init__()
        self.whole = nn.Linear(FEATURES, EMBEDDING_SIZE)
        self.fine = nn.Conv2d(FEATURES // 2, _DINO_FEATURES, 1)
        self.coarse = nn.Conv2d(FEATURES, _DINO_FEATURES, 1)

    def patches(self, fine: Tensor, coarse: Tensor) -> Tensor:
        guess: Tensor = self.fine(fine)
        return guess + functional.interpolate(self.coarse(coarse), _GRID, mode="bilinear")


class BridgeLoss:
    def __init__(self, mimics: Mimics, true_negative_weight: float, *, taught: bool) -> None:
        self._mimics, self._weight = mimics, true_negative_weight
        self._dino = load_teacher("Dinov2Model", _DINO) if taught else None

    def __call__(self, net: IceNet, batch: Sequence[Sample]) -> Tensor:
        with fast_precision():
            fine, coarse = net.last_stages(stacked(batch, "picture"))
        fine, coarse, target = fine.float(), coarse.float(), stacked(batch, "target")
        logits, maps = net.classify(coarse)
        alerting = [BERG, ICE]  # alerts rest on these, so they count for more than a tenth each
        loss = (
            true_negative_weighted_loss(logits, target, self._weight)
            + true_negative_weighted_loss(logits[:, alerting], target[:, alerting], self._weight)
            + 2 * true_negative_weighted_loss(maps[:, BERG], stacked(batch, "berg_map"))
        )
        if self._dino is None:
            return loss
        embedding = stacked(batch, "embedding")
        known = ~embedding[:, 0].isnan()
        if known.any():
            guess = self._mimics.whole(coarse[known].mean((2, 3)))
            loss = loss + 1.5 * _unlikeness(guess, embedding[known])
        some = slice(max(2, 3 * len(batch) // 8))  # the teacher costs over half what the net does
        guess = self._mimics.patches(fine[some], coarse[some])
        return loss + 4 * _unlikeness(guess, self._patches(batch[some]))

    def _patches(self, batch: Sequence[Sample]) -> Tensor:
        """The teacher sees each picture before its weather, so the net learns to see through it."""
        assert self._dino is not None
        size = (_GRID[1] * _DINO_PATCH, _GRID[0] * _DINO_PATCH)
        with torch.no_grad(), fast_precision():
            seen = self._dino(standardised([resize(np.asarray(s.clear), size) for s in batch]))
        patches: Tensor = seen.last_hidden_state[:, 1:].float().unflatten(1, _GRID)
        return (patches - patches.mean((0, 1, 2))).permute(0, 3, 1, 2)


def _unlikeness(guess: Tensor, answer: Tensor) -> Tensor:
    return (1 - functional.cosine_similarity(guess, answer)).mean()
