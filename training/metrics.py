"""The figures that the reports and model cards give."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: np.ndarray) -> "Rate":
        return cls(int(np.sum(outcomes)), int(np.size(outcomes)))

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total else math.nan

    def __str__(self) -> str:
        """With its counts and 95% Wilson interval."""
        if not self.total:
            return "no examples"
        low, high = binomtest(self.hits, self.total).proportion_ci(method="wilson")
        return f"{self.value:.3f} ({self.hits}/{self.total}; {low:.2f}-{high:.2f})"


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    tn: int
    fn: int

    @classmethod
    def of(cls, predicted: np.ndarray, targets: np.ndarray) -> "Confusion":
        """NaN targets are unknown, and count nowhere."""
        yes, no = targets == 1, targets == 0
        cells = (predicted & yes, predicted & no, ~predicted & no, ~predicted & yes)
        return cls(*(int(cell.sum()) for cell in cells))

    def table_3(self) -> dict[str, Rate | float]:
        """The six metrics of Arctic Vision's Table 3."""
        recall, specificity = Rate(self.tp, self.tp + self.fn), Rate(self.tn, self.tn + self.fp)
        return {
            "accuracy": Rate(self.tp + self.tn, recall.total + specificity.total),
            "balanced accuracy": (recall.value + specificity.value) / 2,
            "geometric mean": math.sqrt(recall.value * specificity.value),
            "precision": Rate(self.tp, self.tp + self.fp),
            "recall": recall,
            "F1": self.f1,
        }

    @property
    def f1(self) -> float:
        return Rate(2 * self.tp, 2 * self.tp + self.fp + self.fn).value


def auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    if not len(positives) or not len(negatives):
        return math.nan
    truth = np.arange(len(positives) + len(negatives)) < len(positives)
    return float(roc_auc_score(truth, np.concatenate([positives, negatives])))


def threshold_for_recall(positives: np.ndarray, recall: float) -> float:
    """The highest threshold, 0.5 at most, that at least `recall` of the positives reach."""
    if not len(positives):
        return 0.5
    allowed_misses = math.floor((1 - recall) * len(positives) + 1e-9)
    return float(np.clip(np.sort(positives)[allowed_misses], 1e-4, 0.5))


def log_losses(p: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.asarray(-np.log(np.clip(np.where(truth == 1, p, 1 - p), 1e-7, 1)))


def with_error(values: np.ndarray) -> str:
    """The mean and its standard error."""
    return f"{values.mean():.3f} ± {values.std(ddof=1) / math.sqrt(len(values)):.3f}"
