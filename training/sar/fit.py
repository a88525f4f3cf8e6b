"""Trains the SAR model: once without each fold, for honest figures, then on every chip."""

from pathlib import Path
from typing import Literal

import numpy as np
import torch
from matplotlib.figure import Figure
from pydantic import BaseModel, ConfigDict, Field
from scipy.special import expit
from sklearn.calibration import calibration_curve
from torch import nn

from edge_service.errors import InputError
from edge_service.formats.tables import replacing
from edge_service.formats.verdicts import write_submission
from edge_service.models.chip import Bands
from training.run import Run, console
from training.sar.calibration import OutOfFold, temperature
from training.sar.data import Labelled, labelled, load_chips, windows
from training.sar.learners import learn_distilled, learn_paper, learn_small, predict_logits
from training.sar.model import PAPER_WINDOW, WINDOW, PaperCnn, SmallCnn
from training.sar.semi_supervised import Method, Problem, guess_labels

FINAL = "all"


class SarSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    data: list[Path]
    recipe: Literal["shipped", "small", "paper"] = "shipped"
    semi_supervised: Method = "none"
    unlabelled: Path | None = None
    step_scale: float = Field(1.0, gt=0)
    seed: int = Field(0, ge=0)

    def new_net(self) -> nn.Module:
        return PaperCnn() if self.recipe == "paper" else SmallCnn()

    def load(self) -> Labelled:
        """The paper's CNN takes whole chips if they all are, and pads smaller ones."""
        chips = load_chips(self.data, WINDOW)
        whole = all(min(chip.bands.shape[1:]) >= PAPER_WINDOW for chip in chips)
        return labelled(
            chips, PAPER_WINDOW if self.recipe == "paper" and whole else WINDOW, self.seed
        )

    def fit(self, chips: Labelled, unlabelled: Bands, name: str) -> nn.Module:
        torch.manual_seed(int(np.random.default_rng([self.seed, *name.encode()]).integers(2**31)))
        learn = learn_paper if self.recipe == "paper" else learn_small
        net = self.new_net()
        problem = Problem(
            chips.bands, chips.truth, unlabelled, self.new_net, learn, self.step_scale
        )
        finish = learn_distilled if self.recipe == "shipped" else learn
        finish(
            net, *problem.with_guesses(guess_labels(problem, self.semi_supervised)), self.step_scale
        )
        return net


def train_sar(settings: SarSettings, folder: Path) -> str:
    """Returns the out-of-fold figures. An interrupted run keeps each network that it finished."""
    if settings.semi_supervised != "none" and not settings.unlabelled:
        raise InputError("--semi-supervised needs --unlabelled")
    chips = settings.load()
    side = chips.bands.shape[-1]
    extra = load_chips([settings.unlabelled], side) if settings.unlabelled else []
    unlabelled = windows(extra, side) if extra else chips.bands[:0]
    run = Run(folder, "sar", settings)
    states = (run.load() or {}).get("models", {})
    names = [*map(str, np.unique(chips.folds)), FINAL]
    logits, net = np.zeros(len(chips), np.float32), settings.new_net()
    for name in names:
        held_out = chips.folds.astype(str) == name
        if name not in states:
            console.print(
                "training on every chip" if name == FINAL else f"training without fold {name}"
            )
            states[name] = settings.fit(chips[~held_out], unlabelled, name).state_dict()
            run.save({"models": states, "step": len(states), "steps": len(names)})
        net.load_state_dict(states[name])
        if held_out.any():
            logits[held_out] = predict_logits(net, chips.bands[held_out])
    if extra:
        p = expit(predict_logits(net, unlabelled) / temperature(logits, chips.truth))
        with replacing(folder / "submission.csv") as file:
            write_submission(file, zip((chip.id for chip in extra), p.tolist(), strict=True))
    result = OutOfFold.of(logits, chips)
    _plot_reliability(result, folder / "reliability.png")
    return result.describe(chips.folds)


def _plot_reliability(result: OutOfFold, path: Path) -> None:
    observed, predicted = calibration_curve(result.truth, result.p, n_bins=10)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], result.p))
    counts = counts[counts > 0]
    figure = Figure(figsize=(4.6, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", label="perfectly calibrated")
    errors = np.sqrt(observed * (1 - observed) / counts)
    axes.errorbar(predicted, observed, errors, marker="o", label="out of fold, ± standard error")
    for x, y, count in zip(predicted, observed, counts, strict=True):
        axes.annotate(f"{count}", (x, y), xytext=(6, -10), textcoords="offset points", fontsize=8)
    axes.set(
        xlabel="p_iceberg",
        ylabel="share that are icebergs",
        title="Reliability (chips in each bin)",
    )
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)
