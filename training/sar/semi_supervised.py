"""The paper's three ways to use unlabelled chips. Each returns labels for some of them.

The final network then learns from the real labels and these, so that every method gives a
model that can be exported, and the methods differ in nothing else.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from torch import nn

from edge_service.models.chip import Bands
from training.sar.learners import Learn, predict

Method = Literal["none", "pseudo-label", "co-train", "generative"]
CONFIDENT = 0.95
_FURTHER = 0.15  # of a full training, for each round after the first
_COMPONENTS, _EM_ROUNDS = 12, 30


@dataclass(frozen=True)
class Problem:
    bands: Bands
    truth: np.ndarray
    unlabelled: Bands
    new_net: Callable[[], nn.Module]
    learn: Learn
    scale: float

    def with_guesses(self, guesses: np.ndarray) -> tuple[Bands, np.ndarray]:
        """`guesses` has 1, 0 or NaN for each unlabelled chip."""
        known = ~np.isnan(guesses)
        bands = np.concatenate([self.bands, self.unlabelled[known]])
        return bands, np.concatenate([self.truth, guesses[known]])


def guess_labels(problem: Problem, method: Method) -> np.ndarray:
    if method == "generative":
        return _confident(_mixture_posterior(problem))
    if method == "co-train":
        return _teach_each_other(problem, [[0, 0], [1, 1]])
    if method == "pseudo-label":
        return _teach_each_other(problem, [[0, 1]])
    return np.full(len(problem.unlabelled), np.nan)


def _confident(p: np.ndarray) -> np.ndarray:
    return np.where(p > CONFIDENT, 1, np.where(p < 1 - CONFIDENT, 0, np.nan))


def _teach_each_other(problem: Problem, views: list[list[int]]) -> np.ndarray:
    """Each view's net labels chips for the next, until none has a confident chip left.

    With the two views HH and HV this is co-training; with one view, pseudo-labelling.
    """
    nets = [problem.new_net() for _ in views]
    taught = np.full((len(views), len(problem.unlabelled)), np.nan)
    share, found = 1.0, True
    while found:
        for net, view, guesses in zip(nets, views, taught, strict=True):
            bands, targets = problem.with_guesses(guesses)
            problem.learn(net, bands[:, view], targets, problem.scale * share)
        share, found = _FURTHER, False
        for net, view, pupil in zip(nets, views, np.roll(np.arange(len(views)), 1), strict=True):
            if (left := np.isnan(taught[pupil])).any():
                taught[pupil, left] = _confident(predict(net, problem.unlabelled[left][:, view]))
                found |= not np.isnan(taught[pupil, left]).all()
    highest, lowest = np.fmax.reduce(taught), np.fmin.reduce(taught)
    return np.where(highest == lowest, highest, np.nan)


def _mixture_posterior(problem: Problem) -> np.ndarray:
    """One Gaussian for each class, fitted by EM to labelled and unlabelled chips together.

    The paper names no model. This one sees each band's ranked levels, which ignore position.
    """
    bands = np.concatenate([problem.bands, problem.unlabelled])
    ranked = np.sort(bands.reshape(len(bands), 2, -1))[..., ::-1]
    ranks = np.unique(np.geomspace(1, ranked.shape[2] // 2, 24).astype(int)) - 1
    levels = ranked[..., ranks].reshape(len(bands), -1)
    points = PCA(_COMPONENTS, whiten=True, random_state=0).fit_transform(levels)
    count = len(problem.truth)
    shares = np.zeros((len(points), 2))
    shares[:count] = np.stack([1 - problem.truth, problem.truth], 1)
    for _ in range(_EM_ROUNDS):
        joint = [
            np.log(weights.sum())
            + multivariate_normal.logpdf(
                points,
                np.average(points, 0, weights),
                np.cov(points.T, aweights=weights) + 0.05 * np.eye(_COMPONENTS),
            )
            for weights in shares.T
        ]
        shares[count:] = softmax(np.stack(joint, 1), 1)[count:]
    return shares[count:, 1]
