"""Trains the ice model. Each step has its own seed, so a resumed run is the same run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from edge_service.errors import InputError
from training.ice.bridge_loss import BridgeLoss, Mimics
from training.ice.bridge_samples import BridgeSampler
from training.ice.data import (
    Photo,
    export_obstacle,
    load_photos,
    split_validation,
)
from training.ice.lessons import taught, untaught
from training.ice.model import IceNet, Recipe
from training.ice.objective import layer_rates, set_schedule, true_negative_weighted_loss
from training.ice.prune import matching_loss, prune
from training.ice.samples import PaperSampler, Sample, stacked
from training.ice.torch_model import net_from_onnx, unfold_batch_norms
from training.imagenet import RESNET_STRIKES_BACK, TORCHVISION
from training.run import DEVICE, Run, console, fast_precision, load_checkpoint, progress, to_device

IMAGENET = {"bridge": RESNET_STRIKES_BACK, "paper": TORCHVISION}
PAPER_HEAD_PHASE = (20_000, 2e-2, 1e-3)
"""Table 2's steps, peak rate and weight decay."""
SHIPPED = "shipped"
_SAVE_EVERY = 100
_UNPRUNED = "unpruned.pt"


class IceSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    data: list[Path]
    recipe: Recipe = "bridge"
    init: str | None = None
    teacher: bool = True
    prune: bool = True
    step_scale: float = Field(1.0, gt=0)
    true_negative_weight: float = Field(1.0, gt=0, le=1)
    batch_size: int = Field(32, ge=2)
    validation_share: float = Field(0.15, gt=0, lt=1)
    seed: int = Field(0, ge=0)

    @property
    def fine_tunes(self) -> bool:
        """It starts from a finished ice model, not from ImageNet."""
        return self.init == SHIPPED or (self.init or "").lower().endswith(".onnx")

    def split(self) -> tuple[list[Photo], list[Photo]]:
        """The photos to fit, and the photos to validate on."""
        return split_validation(load_photos(self.data, "train"), self.validation_share, self.seed)


@dataclass(frozen=True)
class Phase:
    steps: int
    layers: list[tuple[nn.Module, float]]
    """What learns, each with its peak rate. The rest is frozen."""
    weight_decay: float
    warm_up: float
    prunes: bool = False
    """It starts by pruning the net, which then learns to match its unpruned self."""


def plan_phases(net: IceNet, settings: IceSettings) -> list[Phase]:
    def steps(full: int) -> int:
        return max(1, round(full * settings.step_scale))

    stem, stages = net.backbone[:2], list(net.backbone.children())[4:]
    if settings.recipe == "paper":
        layers = [stem, *(block for stage in stages for block in stage.children()), net.head]
        rates = layer_rates(1e-8, 5e-3, len(layers))
        head_steps, head_rate, decay = PAPER_HEAD_PHASE
        return [
            Phase(steps(head_steps), [(net.head, head_rate)], decay, 0.3),
            Phase(steps(6_000), list(zip(layers, rates, strict=True)), decay, 0.3),
        ]
    # The stem and first stage stay as ImageNet left them: a fifth less work for each step.
    layers = [*stages[1:], net.head]
    care = 0.05 if settings.fine_tunes else 1  # full rates would undo what the model knows
    rates = layer_rates(6e-4 * care, 2e-3 * care, len(layers))
    phases = [Phase(steps(4_100), list(zip(layers, rates, strict=True)), 0.05, 0.1)]
    if settings.prune and not settings.fine_tunes:
        phases.append(Phase(steps(1_200), [(layer, 5e-4) for layer in layers], 0, 0.05, True))
    return phases


def train_ice(settings: IceSettings, folder: Path) -> None:
    fitting, validation = settings.split()
    run = Run(folder, "ice", settings)
    console.print(f"{len(fitting)} photos to fit, {len(validation)} held out, on {DEVICE}")
    console.print("with the teachers" if settings.teacher else "with no teacher")
    if obstacle := export_obstacle([*fitting, *validation], validation):
        console.print(f"this run cannot be exported, so add more data folders: {obstacle}")
    torch.manual_seed(settings.seed)
    net = IceNet(settings.recipe)
    mimics = Mimics().to(DEVICE)
    sampler, loss_of = _recipe(fitting, settings, run, mimics)
    rng = np.random.default_rng(settings.seed)
    examples = np.stack([sampler.draw(rng).picture for _ in range(4 * settings.batch_size)])
    if saved := run.load():
        net.load(saved["model"])
        mimics.load_state_dict(_with_every_mimic(saved, mimics)["mimics"])
        console.print(f"resuming after step {saved['step']}")
    elif settings.init and settings.fine_tunes:
        net = net_from_onnx(None if settings.init == SHIPPED else Path(settings.init))
        if net.recipe != settings.recipe:
            raise InputError(f"{settings.init} was made with --recipe {net.recipe}")
        unfold_batch_norms(net, examples)
    else:
        net.load_imagenet(settings.init or IMAGENET[settings.recipe])
    to_device(net)

    phases = plan_phases(net, settings)
    done, start, total = saved["step"] if saved else 0, 0, sum(phase.steps for phase in phases)
    for phase in phases:
        if phase.prunes:
            if done <= start:
                run.save({"model": net.state_dict()}, _UNPRUNED)
                prune(net.cpu(), examples)
                to_device(net)
            unpruned = IceNet(settings.recipe)
            unpruned.load(load_checkpoint(folder / _UNPRUNED)["model"])
            to_device(unpruned)
            loss_of = partial(matching_loss, unpruned=unpruned.eval())
        optimiser = _optimiser(net, mimics, phase)
        if saved and start < done < start + phase.steps:
            optimiser.load_state_dict(saved["optimiser"])
        losses = []
        for step in progress(range(max(start, done), start + phase.steps), "training"):
            rng = np.random.default_rng([settings.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            set_schedule(optimiser, (step - start) / phase.steps, phase.warm_up)
            batch = [sampler.draw(rng) for _ in range(settings.batch_size)]
            loss = loss_of(net.train(), batch)
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if (step + 1) % _SAVE_EVERY == 0 or step + 1 == start + phase.steps:
                parts = {"model": net, "mimics": mimics, "optimiser": optimiser}
                run.save(
                    {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
                    | {"step": step + 1, "steps": total}
                    | {"validation_groups": sorted({p.record.group for p in validation})}
                )
                console.print(f"step {step + 1}/{total}: loss {np.mean(losses):.3f}")
                losses.clear()
        start += phase.steps


def _with_every_mimic(saved: dict[str, Any], mimics: Mimics) -> dict[str, Any]:
    """Migrates, in place, a checkpoint of 0.1.0, which had only the first."""
    if "to_teacher" in saved:
        mimics.whole.load_state_dict(saved.pop("to_teacher"))
        saved["mimics"] = mimics.state_dict()
        group = saved["optimiser"]["param_groups"][-1]
        group["params"] = [group["params"][0] + n for n in range(len(saved["mimics"]))]
    return saved


def _recipe(
    photos: Sequence[Photo], settings: IceSettings, run: Run, mimics: Mimics
) -> tuple[PaperSampler | BridgeSampler, Callable[[IceNet, Sequence[Sample]], Tensor]]:
    weight, seed = settings.true_negative_weight, settings.seed
    if settings.recipe == "paper":
        return PaperSampler(photos), partial(_paper_loss, weight=weight)
    lessons = taught(photos, seed, run) if settings.teacher else untaught(photos, seed)
    return BridgeSampler(photos, lessons), BridgeLoss(mimics, weight, taught=settings.teacher)


def _optimiser(net: IceNet, mimics: nn.Module, phase: Phase) -> torch.optim.Optimizer:
    net.requires_grad_(False)
    groups = [
        {"params": list(layer.requires_grad_().parameters()), "peak_lr": rate}
        for layer, rate in [*phase.layers, (mimics, 2e-3)]
    ]
    return torch.optim.AdamW(groups, weight_decay=phase.weight_decay, fused=True)


def _paper_loss(net: IceNet, batch: Sequence[Sample], weight: float) -> Tensor:
    with fast_precision():
        features = net.features(stacked(batch, "picture"))
    logits, _ = net.classify(features.float())
    return true_negative_weighted_loss(logits, stacked(batch, "target"), weight)
