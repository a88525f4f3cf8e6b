"""The paper's loss (Eq. 1-2) and schedules (Table 2, Eq. 4). Both recipes use them."""

import math

import torch
from torch import Tensor
from torch.nn import functional

BETA1_MIN, BETA1_MAX, BETA2 = 0.8, 0.95, 0.99


def true_negative_weighted_loss(logits: Tensor, targets: Tensor, weight: float = 1.0) -> Tensor:
    """Mean cross-entropy over the known (not NaN) targets, true negatives counting `weight`."""
    known = ~targets.isnan()
    losses = functional.binary_cross_entropy_with_logits(
        logits.float(), targets.nan_to_num(), reduction="none"
    )
    true_negative = (targets == 0) & (logits <= 0)
    return (losses * torch.where(true_negative, weight, 1.0) * known).sum() / known.sum().clamp(1)


def layer_rates(first: float, last: float, layers: int) -> list[float]:
    """Eq. 4: a geometric series from the first layer's rate to the last's."""
    return [first * (last / first) ** (i / (layers - 1)) for i in range(layers)]


def one_cycle(done: float, warm_up: float = 0.3) -> tuple[float, float]:
    """The share of the peak rate, and Adam's beta1, with `done` (0 to 1) of a phase behind."""
    if done < warm_up:
        height, floor = (1 - math.cos(math.pi * done / warm_up)) / 2, 1 / 25
    else:
        height, floor = (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2, 0.0
    return floor + (1 - floor) * height, BETA1_MAX - (BETA1_MAX - BETA1_MIN) * height


def set_schedule(optimiser: torch.optim.Optimizer, done: float, warm_up: float = 0.3) -> None:
    """Each parameter group carries its own `peak_lr`."""
    share, beta1 = one_cycle(done, warm_up)
    for group in optimiser.param_groups:
        group["lr"], group["betas"] = group["peak_lr"] * share, (beta1, BETA2)
