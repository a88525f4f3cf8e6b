"""Trains the ice model. Each step has its own seed, so a resumed run is the same run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from edge_service.errors import InputError
from edge_service.models.pixels import crop
from training.ice import teacher
from training.ice.data import (
    BERG,
    ICE,
    Photo,
    export_obstacle,
    load_photos,
    split_validation,
    targets,
)
from training.ice.model import FEATURES, IceNet, Recipe
from training.ice.objective import layer_rates, set_schedule, true_negative_weighted_loss
from training.ice.samples import BridgeSampler, PaperSampler, Sample
from training.ice.torch_model import net_from_onnx, unfold_batch_norms
from training.ice.views import VIEWS_PER_PHOTO, Views, choose_views
from training.imagenet import RESNET_STRIKES_BACK, TORCHVISION
from training.run import DEVICE, Run, console, fast_precision, progress

IMAGENET = {"bridge": RESNET_STRIKES_BACK, "paper": TORCHVISION}
PAPER_HEAD_PHASE = (20_000, 2e-2, 1e-3)
"""Table 2's steps, peak rate and weight decay."""
SHIPPED = "shipped"
_SAVE_EVERY = 100


class IceSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    data: list[Path]
    recipe: Recipe = "bridge"
    init: str | None = None
    teacher: bool = True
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
    heavy_seas: bool = False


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
    care = 0.1 if settings.fine_tunes else 1  # full rates would undo what the model knows
    main, gentle = (
        list(zip(layers, layer_rates(r, r / 0.3, 4), strict=True))
        for r in (3e-4 * care, 1e-4 * care)
    )
    return [
        Phase(steps(3_200), main, 0.05, 0.1),
        Phase(steps(900), gentle, 0.05, 0.1, heavy_seas=True),
    ]


def train_ice(settings: IceSettings, folder: Path) -> None:
    fitting, validation = settings.split()
    run = Run(folder, "ice", settings)
    console.print(f"{len(fitting)} photos to fit, {len(validation)} held out, on {DEVICE}")
    console.print("with the teacher" if settings.teacher else "with no teacher")
    if obstacle := export_obstacle([*fitting, *validation], validation):
        console.print(f"this run cannot be exported, so add more data folders: {obstacle}")
    torch.manual_seed(settings.seed)
    net = IceNet(settings.recipe)
    to_teacher = nn.Linear(FEATURES, teacher.EMBEDDING_SIZE).to(DEVICE)
    sampler = (
        PaperSampler(fitting)
        if settings.recipe == "paper"
        else BridgeSampler(fitting, _views(fitting, settings, run))
    )
    if saved := run.load():
        net.load_state_dict(saved["model"])
        to_teacher.load_state_dict(saved["to_teacher"])
        console.print(f"resuming after step {saved['step']}")
    elif settings.init and settings.fine_tunes:
        net = net_from_onnx(None if settings.init == SHIPPED else Path(settings.init))
        if net.recipe != settings.recipe:
            raise InputError(f"{settings.init} was made with --recipe {net.recipe}")
        rng = np.random.default_rng(settings.seed)
        unfold_batch_norms(net, np.stack([sampler.draw(rng).picture for _ in range(64)]))
    else:
        net.load_imagenet(settings.init or IMAGENET[settings.recipe])
    net.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    phases = plan_phases(net, settings)
    done, start, total = saved["step"] if saved else 0, 0, sum(phase.steps for phase in phases)
    for phase in phases:
        optimiser = _optimiser(net, to_teacher, phase)
        if saved and start < done < start + phase.steps:
            optimiser.load_state_dict(saved["optimiser"])
        losses, draw = [], sampler.draw
        if phase.heavy_seas and isinstance(sampler, BridgeSampler):
            draw = sampler.draw_in_heavy_seas
        for step in progress(range(max(start, done), start + phase.steps), "training"):
            rng = np.random.default_rng([settings.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            set_schedule(optimiser, (step - start) / phase.steps, phase.warm_up)
            batch = [draw(rng) for _ in range(settings.batch_size)]
            loss = _loss(net.train(), to_teacher, batch, settings)
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if (step + 1) % _SAVE_EVERY == 0 or step + 1 == start + phase.steps:
                parts = {"model": net, "to_teacher": to_teacher, "optimiser": optimiser}
                run.save(
                    {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
                    | {"step": step + 1, "steps": total}
                    | {"validation_groups": sorted({p.record.group for p in validation})}
                )
                console.print(f"step {step + 1}/{total}: loss {np.mean(losses):.3f}")
                losses.clear()
        start += phase.steps


def _views(photos: Sequence[Photo], settings: IceSettings, run: Run) -> Views:
    views = choose_views(photos, np.random.default_rng(settings.seed))
    if not settings.teacher:
        return views
    if saved := run.load("teacher.pt"):
        embeddings = saved["embeddings"].numpy()
    else:
        owners = (photos[i // VIEWS_PER_PHOTO] for i in range(len(views.boxes)))
        crops = [crop(photo.picture, box) for photo, box in zip(owners, views.boxes, strict=True)]
        embeddings = teacher.embed(crops)
        run.save({"embeddings": torch.from_numpy(embeddings)}, "teacher.pt")
    whole = targets(photos).repeat(VIEWS_PER_PHOTO, 0)
    soft = teacher.soften(embeddings, views.targets, whole)
    return replace(views, targets=soft, embeddings=embeddings)


def _optimiser(net: IceNet, to_teacher: nn.Module, phase: Phase) -> torch.optim.Optimizer:
    net.requires_grad_(False)
    groups = [
        {"params": list(layer.requires_grad_().parameters()), "peak_lr": rate}
        for layer, rate in [*phase.layers, (to_teacher, 2e-3)]
    ]
    return torch.optim.AdamW(groups, weight_decay=phase.weight_decay, fused=True)


def _loss(net: IceNet, to_teacher: nn.Module, batch: list[Sample], settings: IceSettings) -> Tensor:
    def stacked(name: str) -> Tensor:
        return torch.from_numpy(np.stack([getattr(sample, name) for sample in batch])).to(DEVICE)

    with fast_precision():
        features = net.features(stacked("picture"))
    features = features.float()
    logits, maps = net.classify(features)
    target, weight = stacked("target"), settings.true_negative_weight
    loss = true_negative_weighted_loss(logits, target, weight)
    if settings.recipe == "paper":
        return loss
    # Alerts rest on these two labels, so they count for more than their tenth each.
    loss = loss + true_negative_weighted_loss(
        logits[:, [BERG, ICE]], target[:, [BERG, ICE]], weight
    )
    loss = loss + 2 * true_negative_weighted_loss(maps[:, BERG], stacked("berg_map"))
    embedding = stacked("embedding")
    taught = ~embedding[:, 0].isnan()
    if taught.any():
        guess = to_teacher(features[taught].mean((2, 3)))
        loss = loss + 1.5 * (1 - nn.functional.cosine_similarity(guess, embedding[taught])).mean()
    return loss
