"""Temperature and decision thresholds, from out-of-fold logits."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from training.metrics import Rate, log_losses, threshold_for_recall, with_error
from training.sar.data import Labelled

ICEBERG_FROM = 0.8


def temperature(logits: np.ndarray, truth: np.ndarray) -> float:
    def loss(divisor: float) -> float:
        return float(log_losses(expit(logits / divisor), truth).mean())

    return float(minimize_scalar(loss, bounds=(0.5, 4), method="bounded").x)


def ship_threshold(p: np.ndarray, truth: np.ndarray, recall: float) -> float:
    """Chosen so that a new iceberg, not just these, is kept with probability `recall`."""
    icebergs = p[truth == 1]
    return threshold_for_recall(icebergs, min(1, recall * (1 + 1 / len(icebergs))))


@dataclass(frozen=True)
class OutOfFold:
    """Each fold is scored with the temperature and threshold of the other folds."""

    p: np.ndarray
    called_ship: np.ndarray
    truth: np.ndarray

    @classmethod
    def of(cls, logits: np.ndarray, chips: Labelled, recall: float = 0.98) -> "OutOfFold":
        p, called_ship = np.zeros(len(chips)), np.zeros(len(chips), bool)
        for fold in np.unique(chips.folds):
            here = chips.folds == fold
            scaled = expit(logits / temperature(logits[~here], chips.truth[~here]))
            p[here] = scaled[here]
            called_ship[here] = p[here] < ship_threshold(scaled[~here], chips.truth[~here], recall)
        return cls(p, called_ship, chips.truth)

    @property
    def rates(self) -> dict[str, Rate]:
        iceberg = self.truth == 1
        return {
            "accuracy": Rate.of((self.p > 0.5) == iceberg),
            "icebergs_called_ship": Rate.of(self.called_ship[iceberg]),
            "ships_called_ship": Rate.of(self.called_ship[~iceberg]),
            "ships_called_iceberg": Rate.of(self.p[~iceberg] >= ICEBERG_FROM),
            "review_share": Rate.of(~self.called_ship & (self.p < ICEBERG_FROM)),
        }

    def describe(self, folds: np.ndarray) -> str:
        losses = log_losses(self.p, self.truth)
        by_fold = ", ".join(f"{k}: {losses[folds == k].mean():.3f}" for k in np.unique(folds))
        lines = [
            f"out of fold, on {len(losses)} chips",
            f"log-loss {with_error(losses)} (fold {by_fold})",
        ]
        return "\n".join(
            lines + [f"{name.replace('_', ' ')} {rate}" for name, rate in self.rates.items()]
        )
