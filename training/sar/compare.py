"""Compares the semi-supervised methods with supervised training, by hiding labels."""

from pathlib import Path
from typing import get_args

import numpy as np
import torch
from sklearn.model_selection import train_test_split

from training.metrics import log_losses, with_error
from training.run import Run, console
from training.sar.fit import SarSettings
from training.sar.learners import predict
from training.sar.semi_supervised import Method

_LABELLED_SHARE = 1604 / (1604 + 8424)


def compare_methods(settings: SarSettings, folder: Path) -> str:
    """A Markdown table. Only real labels, of folds that no method saw, are scored."""
    chips, run = settings.load(), Run(folder, "sar-comparison", settings)
    done = (run.load("comparison.pt") or {}).get("predictions", {})
    lines = ["| method | log-loss | change from none | accuracy |", "|---|---|---|---|"]
    baseline = None
    for method in get_args(Method):
        variant, p = settings.model_copy(update={"semi_supervised": method}), np.zeros(len(chips))
        for fold in np.unique(chips.folds):
            key, held_out = f"{method}, fold {fold}", chips.folds == fold
            if key not in done:
                console.print(key)
                rest = np.flatnonzero(~held_out)
                shown, hidden = train_test_split(
                    rest,
                    train_size=_LABELLED_SHARE,
                    stratify=chips.truth[rest],
                    random_state=settings.seed,
                )
                net = variant.fit(chips[shown], chips.bands[hidden], str(fold))
                done[key] = torch.from_numpy(predict(net, chips.bands[held_out]))
                run.save({"predictions": done}, "comparison.pt")
            p[held_out] = done[key].numpy()
        losses = log_losses(p, chips.truth)
        change = "" if baseline is None else with_error(losses - baseline)
        baseline = losses if baseline is None else baseline
        accuracy = with_error((p > 0.5) == chips.truth)
        lines.append(f"| {method} | {with_error(losses)} | {change} | {accuracy} |")
    return "\n".join(lines)
