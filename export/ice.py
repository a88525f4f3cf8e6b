"""Exports an ice checkpoint, with thresholds chosen from the graph that will run at sea."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from edge_service.errors import InputError
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.view import SWEEP
from edge_service.models.card import IceCard, Precision
from edge_service.models.ice import IceModel
from edge_service.models.labels import ICEBERG
from edge_service.models.providers import open_session
from export.graph import quantise, trace, write_model
from export.ice_thresholds import Validation
from export.rounding import round_with_care
from training.ice.bridge_samples import BridgeSampler
from training.ice.data import assessed_labels, export_obstacle, load_photos
from training.ice.fit import IceSettings
from training.ice.lessons import untaught
from training.ice.model import IceNet
from training.ice.torch_model import open_card

_CALIBRATION_PICTURES, _ROUNDING_PICTURES = 256, 64


class _Served(nn.Module):
    """With a fourth, empty input channel: ONNX Runtime's fast int8 kernel needs a multiple of 4."""

    def __init__(self, net: IceNet) -> None:
        super().__init__()
        self.net = net
        stem = net.backbone[0]
        stem.weight = nn.Parameter(_fourth_channel(stem.get_parameter("weight")))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        features = self.net.backbone(_fourth_channel(self.net.normalise(pictures)))
        logits, maps = self.net.classify(features)
        return logits.sigmoid(), maps


def _fourth_channel(batch: Tensor) -> Tensor:
    """As a product, because ONNX Runtime's Pad costs more than the fast kernel saves."""
    return (batch.permute(0, 2, 3, 1) @ torch.eye(3, 4)).permute(0, 3, 1, 2).contiguous()


def export_ice(
    checkpoint: dict[str, Any],
    path: Path,
    precision: Precision,
    recalls: tuple[float, float],
    data_note: str,
) -> str:
    """`recalls` are the targets for iceberg and for the other labels. Returns a summary."""
    settings = IceSettings.model_validate(checkpoint["settings"])
    photos = load_photos(settings.data, "train")
    held_out = set(checkpoint["validation_groups"])
    unseen = [photo for photo in photos if photo.record.group in held_out]
    fitted = [photo for photo in photos if photo.record.group not in held_out]
    assessed = assessed_labels(photos)
    if obstacle := export_obstacle(photos, unseen):
        raise InputError(f"too few photos to choose thresholds: {obstacle}")

    net = IceNet(settings.recipe)
    net.load(checkpoint["model"])
    rng = np.random.default_rng(settings.seed)
    sampler = BridgeSampler(fitted, untaught(fitted, settings.seed))
    examples = np.stack([sampler.draw(rng).picture for _ in range(_CALIBRATION_PICTURES)])
    graph = trace(_Served(net), examples, "pictures", ["scores", "activation_maps"])

    validation = Validation(unseen, settings.seed)
    model = _model(graph)
    scores = unquantised = validation.scores(model)
    if precision == "int8":
        graph = quantise(round_with_care(graph, examples[:_ROUNDING_PICTURES]), examples)
        model = _model(graph)
        scores = validation.scores(model)
    metrics = validation.compare_aucs(unquantised, scores, assessed)

    sweeps = settings.recipe == "bridge" and ICEBERG in assessed
    card = IceCard(
        precision=precision,
        recipe=settings.recipe,
        training_data=f"{len(fitted)} photos, and {len(unseen)} held out. {data_note}".strip(),
        metrics=metrics,
        expected_logits=model.self_check(),
        input_size=model.card.input_size,
        labels=validation.label_cards(scores, recalls, photos),
        sweep_threshold=validation.sweep_threshold(Lookout(model)) if sweeps else None,
    )
    write_model(graph, card, path)
    return _summary(card)


def _model(graph: onnx.ModelProto) -> IceModel:
    card = open_card().model_copy(update={"sweep_threshold": 0.5})
    return IceModel(open_session(graph.SerializeToString()), card)


def _summary(card: IceCard) -> str:
    lines = [
        f"{label.name:13} threshold {label.threshold:.3f}, validation recall "
        + ("unknown" if label.validation_recall is None else f"{label.validation_recall:.3f}")
        for label in card.labels
        if label.assessed
    ]
    sweep = f"threshold {card.sweep_threshold:.3f}" if card.sweep_threshold else "none"
    lines += [f"{SWEEP:13} {sweep}", f"not assessed: {', '.join(card.not_assessed) or 'none'}"]
    return "\n".join(lines)
