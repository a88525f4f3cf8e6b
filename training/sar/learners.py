"""How one network learns from one set of chips, by each recipe."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from sklearn.model_selection import train_test_split
from torch import Tensor, nn
from torch.nn import functional

from edge_service.models.chip import Bands
from training.metrics import log_losses
from training.run import DEVICE, fast_precision, progress, to_device
from training.sar.model import ResNetTeacher, SmallCnn

Learn = Callable[[nn.Module, Bands, np.ndarray, float], None]
"""Trains a net in place on bands and targets, for a share of the recipe's full length."""

SMALL_STEPS, PAPER_EPOCHS = 1400, 50
_BATCH, _SHIFT, _PATIENCE = 32, 4, 8


def predict_logits(net: nn.Module, bands: Bands) -> np.ndarray:
    net.to(DEVICE).eval()
    with torch.no_grad():
        parts = [net(part.to(DEVICE)).cpu() for part in torch.from_numpy(bands).split(64)]
    return np.asarray(torch.cat(parts).numpy())


def predict(net: nn.Module, bands: Bands) -> np.ndarray:
    return np.asarray(torch.from_numpy(predict_logits(net, bands)).sigmoid().numpy())


def _flipped(batch: Tensor) -> Tensor:
    """Never rotated: range and azimuth look different, and ships' sidelobes follow them."""
    for axis in (2, 3):
        batch = torch.where(torch.rand_like(batch[:, :1, :1, :1]) < 0.5, batch.flip(axis), batch)
    return batch


def _jittered(batch: Tensor) -> Tensor:
    """Shifted, and with other gains: a scene's own levels give its label away in training."""
    side, padded = batch.shape[-1], functional.pad(batch, (_SHIFT,) * 4, "reflect")
    corners = torch.randint(2 * _SHIFT + 1, (len(batch), 2)).tolist()
    batch = torch.stack(
        [c[:, y : y + side, x : x + side] for c, (y, x) in zip(padded, corners, strict=True)]
    )
    gains = 2.0 * torch.randn(len(batch), 1, 1, 1) + 0.7 * torch.randn(len(batch), 2, 1, 1)
    return batch + gains + 0.3 * torch.randn_like(batch)  # the dither hides rounding to whole dB


def _step(net: nn.Module, optimiser: torch.optim.Optimizer, batch: Tensor, targets: Tensor) -> None:
    with fast_precision():
        logits = net.train()(batch.to(DEVICE))
    functional.binary_cross_entropy_with_logits(logits, targets.to(DEVICE)).backward()
    optimiser.step()
    optimiser.zero_grad()


def _prepared(net: nn.Module, bands: Bands, targets: np.ndarray) -> tuple[Tensor, Tensor]:
    to_device(net)
    return torch.from_numpy(bands), torch.from_numpy(targets).float()


def learn_distilled(net: nn.Module, bands: Bands, targets: np.ndarray, scale: float) -> None:
    """Three nets learn from the labels; `net` starts as the first, and learns their average.

    Each teacher is shown another flip, so the pupil learns that average too, at no cost at sea.
    """
    first, second, resnet = SmallCnn(), SmallCnn(relative=False), ResNetTeacher()
    learn_small(first, bands, targets, scale)
    learn_small(second, bands, targets, scale)
    learn_small(resnet, bands, targets, 0.36 * scale, peak_rate=6e-4)

    def opinion(batch: Tensor) -> Tensor:
        with torch.no_grad(), fast_precision():
            batch = batch.to(DEVICE)
            small = (first.eval()(batch.flip(2)) + second.eval()(batch.flip(3))) / 2
            return torch.sigmoid((small + resnet.eval()(_flipped(batch))) / 2)

    net.load_state_dict(first.state_dict())
    learn_small(net, bands, targets, 1.5 * scale, teacher=opinion)


def learn_small(
    net: nn.Module,
    bands: Bands,
    targets: np.ndarray,
    scale: float,
    *,
    peak_rate: float = 4e-3,
    teacher: Callable[[Tensor], Tensor] | None = None,
) -> None:
    """A fixed length, so that no epoch is picked on any data."""
    x, y = _prepared(net, bands, targets)
    steps = max(10, round(SMALL_STEPS * scale))
    optimiser = torch.optim.AdamW(
        net.parameters(), weight_decay=0.05 if teacher else 0.3, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak_rate, steps, pct_start=0.15)
    for _ in progress(range(steps), "training"):
        chosen = torch.randint(len(x), (_BATCH,))
        batch = _jittered(_flipped(x[chosen]))
        _step(net, optimiser, batch, teacher(batch) if teacher else y[chosen])
        schedule.step()


def learn_paper(net: nn.Module, bands: Bands, targets: np.ndarray, scale: float) -> None:
    """Flips, Adam, and early stopping on a part of the training chips, never on the scored fold."""
    x, y = _prepared(net, bands, targets)
    held_out = max(2, len(x) // 8)
    fit, stop = train_test_split(
        np.arange(len(x)), test_size=held_out, stratify=targets, random_state=0
    )
    optimiser = torch.optim.Adam(net.parameters(), 1e-3, fused=True)
    best = (np.inf, 0, copy.deepcopy(net.state_dict()))
    for epoch in progress(range(max(1, round(PAPER_EPOCHS * scale))), "training"):
        for chosen in torch.from_numpy(fit)[torch.randperm(len(fit))].split(_BATCH):
            _step(net, optimiser, _flipped(x[chosen]), y[chosen])
        loss = log_losses(predict(net, bands[stop]), targets[stop]).mean()
        if loss < best[0]:
            best = (loss, epoch, copy.deepcopy(net.state_dict()))
        elif epoch - best[1] >= _PATIENCE:
            break
    net.load_state_dict(best[2])
