"""Exports an ice checkpoint, with thresholds chosen on validation pictures from the final graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from torch import Tensor, nn

from edge_service.errors import InputError
from edge_service.lookout.lookout import Lookout
from edge_service.models.card import IceCard, LabelCard, Precision
from edge_service.models.ice import IceModel
from edge_service.models.labels import ANY_ICE, ICEBERG, LABELS
from edge_service.models.pixels import INPUT_SIZE, resize
from edge_service.models.session import open_session
from export.graph import quantise, require_auc_kept, trace, write_model
from training.ice import composites
from training.ice.conditions import as_taken, graded, thumbnail, under
from training.ice.data import BERG, Floats, Photo, assessed_labels, load_photos, targets
from training.ice.distortions import TRAINED_FOR
from training.ice.fit import IceSettings
from training.ice.model import IceNet
from training.ice.samples import BridgeSampler
from training.ice.torch_model import open_card
from training.ice.views import choose_views
from training.metrics import Rate, auc, threshold_for_recall
from training.run import console, progress

_CALIBRATION_PICTURES = 256
_SWEEP_FALSE_ALARMS = 0.03  # of ice-free frames, all tiles together
_SWEEP_FRAMES = 300


class _Served(nn.Module):
    def __init__(self, net: IceNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        logits, maps = self.net(pictures)
        return logits.sigmoid(), maps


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
    validation = [photo for photo in photos if photo.record.group in held_out]
    fitted = [photo for photo in photos if photo.record.group not in held_out]
    assessed = assessed_labels(photos)
    if ANY_ICE not in assessed or not validation:
        raise InputError("too few photos of ice to assess: 30 from 10 groups are the least")

    net = IceNet(settings.recipe)
    net.load_state_dict(checkpoint["model"])
    rng = np.random.default_rng(settings.seed)
    sampler = BridgeSampler(fitted, choose_views(fitted, rng))
    examples = np.stack([sampler.draw(rng).picture for _ in range(_CALIBRATION_PICTURES)])
    graph = trace(_Served(net), examples, "pictures", ["scores", "activation_maps"])

    pictures, truth = _validation_pictures(validation, settings)
    scores = unquantised = _scores(graph, pictures)
    if precision == "int8":
        graph = quantise(graph, examples)
        scores = _scores(graph, pictures)

    labels, metrics = [], {}
    for i, name in enumerate(LABELS):
        yes, no = truth[:, i] == 1, truth[:, i] == 0
        target = recalls[name != ICEBERG]
        threshold = threshold_for_recall(scores[yes, i], target)
        labels.append(
            LabelCard(
                name=name,
                assessed=name in assessed,
                threshold=threshold,
                target_recall=target,
                validation_recall=Rate.of(scores[yes, i] >= threshold).value if yes.any() else None,
                training_positives=int((targets(photos)[:, i] == 1).sum()),
            )
        )
        if name in assessed and yes.any() and no.any():
            metrics[f"{name}_auc"] = auc(scores[yes, i], scores[no, i])
            metrics[f"{name}_fp32_auc"] = auc(unquantised[yes, i], unquantised[no, i])
    # Sea-ice classes have too few validation photos to show a change of 0.005 one by one.
    kinds = [name for name in assessed if name not in (ICEBERG, ANY_ICE)]
    for what, names in ((ICEBERG, [ICEBERG]), (ANY_ICE, [ANY_ICE]), ("the sea-ice classes", kinds)):
        if pairs := [
            (metrics[f"{n}_fp32_auc"], metrics[f"{n}_auc"]) for n in names if f"{n}_auc" in metrics
        ]:
            require_auc_kept(what, *np.mean(pairs, 0))

    card = IceCard(
        precision=precision,
        recipe=settings.recipe,
        training_data=f"{len(fitted)} photos, {len(validation)} held out. {data_note}".strip(),
        metrics=metrics,
        expected_logits=[],
        input_size=INPUT_SIZE,
        labels=labels,
        sweep_threshold=0.5,
    )
    model = IceModel(open_session(graph.SerializeToString()), card)
    sweeps = settings.recipe == "bridge" and ICEBERG in assessed
    sweep_threshold = _sweep_threshold(Lookout(model), validation, rng) if sweeps else None
    card = card.model_copy(
        update={"sweep_threshold": sweep_threshold, "expected_logits": model.self_check()}
    )
    write_model(graph, card, path)
    lines = [
        f"{label.name:13} threshold {label.threshold:.3f}, validation recall "
        + ("unknown" if label.validation_recall is None else f"{label.validation_recall:.3f}")
        for label in labels
        if label.assessed
    ]
    lines.append(
        f"sweep         threshold {sweep_threshold:.3f}" if sweep_threshold else "no sweep"
    )
    return "\n".join([*lines, f"not assessed: {', '.join(card.not_assessed) or 'none'}"])


def _validation_pictures(
    photos: Sequence[Photo], settings: IceSettings
) -> tuple[np.ndarray, Floats]:
    """Each photo as taken, as a thumbnail and distorted; and icebergs a fifth of a frame wide."""
    conditions = [as_taken, thumbnail, *(graded(name, 2) for name in TRAINED_FOR)]
    pictures = [resize(p, INPUT_SIZE) for condition in conditions for p in under(condition, photos)]
    truth = list(np.tile(targets(photos), (len(conditions), 1)))
    materials, rng = composites.gather_materials(photos), np.random.default_rng(settings.seed)
    if materials.complete and settings.recipe == "bridge":
        for berg in materials.bergs:
            sea = materials.seas[rng.integers(len(materials.seas))]
            pictures.append(resize(composites.composite_frame(sea, berg, 384, rng)[0], INPUT_SIZE))
            truth.append(np.where(np.arange(len(LABELS)) == BERG, 1, np.nan))
    return np.stack(pictures), np.array(truth, np.float32)


def _scores(graph: onnx.ModelProto, pictures: np.ndarray) -> Floats:
    model = IceModel(open_session(graph.SerializeToString()), open_card())
    starts = range(0, len(pictures), 8)
    return np.concatenate(
        [model.run(pictures[i : i + 8])[0] for i in progress(starts, "validating")]
    )


def _sweep_threshold(
    lookout: Lookout, photos: Sequence[Photo], rng: np.random.Generator
) -> float | None:
    """Set by false alarms, on ice-free 1080p frames: as they are, and with controls pasted in."""
    materials = composites.gather_materials(photos)
    if not materials.complete:
        console.print("no open sea among the validation photos: this model will not sweep")
        return None
    ice_free = [photo for photo in photos if photo.ice_free][:_SWEEP_FRAMES]
    highest = [lookout.look(resize(p.picture, (1920, 1080))).sweep_score for p in ice_free]
    for _ in progress(ice_free, "calibrating the sweep"):
        sea = materials.seas[rng.integers(len(materials.seas))]
        control = materials.controls[rng.integers(len(materials.controls))]
        if rng.random() < 0.5:
            control = composites.sea_patch(sea, control, rng)
        frame, _x = composites.composite_frame(sea, control, int(rng.integers(32, 128)), rng)
        highest.append(lookout.look(frame).sweep_score)
    return float(np.clip(np.quantile(highest, 1 - _SWEEP_FALSE_ALARMS), 0.5, 0.9999))
