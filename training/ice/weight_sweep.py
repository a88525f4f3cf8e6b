"""The paper's Figures 5 and 9: F1, and the false-positive share of errors, against the weight."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from edge_service.models.pixels import INPUT_SIZE, Picture, resize
from training.ice.data import load_photos, split_validation, targets
from training.ice.fit import IMAGENET, PAPER_HEAD_PHASE
from training.ice.model import IceNet, PaperHead, pool_features
from training.ice.objective import set_schedule, true_negative_weighted_loss
from training.ice.samples import PaperSampler
from training.metrics import Confusion, Rate
from training.run import DEVICE, fast_precision, progress

WEIGHTS, SEEDS = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0), (0, 1)
_DRAWS_A_PHOTO = 2
_NINE_CLASSES = slice(9)


def sweep_weights(data: Sequence[Path], folder: Path, step_scale: float) -> str:
    """Trains the head alone, and scores held-out groups of `train`. Returns a Markdown table."""
    fitting, validation = split_validation(load_photos(data, "train"), 0.3, seed=0)
    net, sampler, rng = IceNet("paper"), PaperSampler(fitting), np.random.default_rng(0)
    net.load_imagenet(IMAGENET["paper"])
    samples = [sampler.draw(rng) for _ in range(_DRAWS_A_PHOTO * len(fitting))]
    features = _features(net, [sample.picture for sample in samples])
    truth = torch.from_numpy(np.stack([sample.target for sample in samples]))
    held_out = _features(net, [resize(photo.picture, INPUT_SIZE) for photo in validation])

    results = []
    for weight, seed in progress(list(product(WEIGHTS, SEEDS)), "heads"):
        head = _train_head(features, truth, weight, seed, step_scale)
        with torch.no_grad():
            predicted = (head.eval()(held_out) > 0).numpy()
        counts = Confusion.of(predicted[:, _NINE_CLASSES], targets(validation)[:, _NINE_CLASSES])
        results.append((counts.f1, Rate(counts.fp, counts.fp + counts.fn).value))
    table = np.reshape(results, (len(WEIGHTS), len(SEEDS), 2))
    _plot(table, folder)
    lines = ["| weight | F1, each seed | false-positive share of errors |", "|---|---|---|"]
    for weight, runs in zip(WEIGHTS, table, strict=True):
        cells = (", ".join(f"{value:.2f}" for value in column) for column in runs.T)
        lines.append(f"| {weight} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _features(net: IceNet, pictures: list[Picture]) -> Tensor:
    net.to(DEVICE).eval()
    with torch.no_grad(), fast_precision():
        batches = progress(torch.from_numpy(np.stack(pictures)).split(32), "features")
        return torch.cat([pool_features(net.features(b.to(DEVICE))).float().cpu() for b in batches])


def _train_head(
    features: Tensor, truth: Tensor, weight: float, seed: int, scale: float
) -> PaperHead:
    torch.manual_seed(seed)
    head, (full_steps, peak, decay) = PaperHead(), PAPER_HEAD_PHASE
    steps = max(1, round(full_steps * scale))
    group = {"params": list(head.parameters()), "peak_lr": peak}
    optimiser = torch.optim.AdamW([group], weight_decay=decay, fused=True)
    for step in range(steps):
        set_schedule(optimiser, step / steps)
        chosen = torch.randint(len(features), (32,))
        true_negative_weighted_loss(head(features[chosen]), truth[chosen], weight).backward()
        optimiser.step()
        optimiser.zero_grad()
    return head


def _plot(table: np.ndarray, folder: Path) -> None:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for i, name in enumerate(("F1", "false-positive share of errors")):
        axes = figure.add_subplot(1, 2, i + 1)
        axes.plot(WEIGHTS, table[..., i].mean(1), label="mean")
        axes.plot(np.repeat(WEIGHTS, len(SEEDS)), table[..., i].ravel(), ".", label="each seed")
        axes.set(xlabel="true-negative weight", ylabel=name, ylim=(0, 1))
        axes.legend()
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "weight-sweep.png", dpi=110)
