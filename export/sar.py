"""Exports a SAR checkpoint. The shipped net has seen every chip, so each fold's net is exported
the same way, and the thresholds and figures come from those on the chips that they did not see.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from scipy.special import expit
from torch import Tensor, nn

from edge_service.models.card import Envelope, Precision, SarCard
from edge_service.models.chip import Bands
from edge_service.models.providers import open_session
from edge_service.models.sar import SarModel
from edge_service.models.screening import doubts, measure
from edge_service.models.session import logit
from export.graph import quantise, require_auc_kept, trace, write_model
from training.metrics import Rate, auc, log_losses
from training.run import progress
from training.sar.calibration import ICEBERG_FROM, OutOfFold, ship_threshold, temperature
from training.sar.fit import FINAL, SarSettings
from training.sar.learners import predict_logits

_CALIBRATION_CHIPS = 512
_TAIL = 0.002  # of the training chips may lie past each limit, before its margin
_SPACING_BASIS = (
    "Not stated with the Statoil/C-CORE chips. Their incidence angles, nearly all 30 to 46 "
    "degrees, are those of Sentinel-1's IW mode, whose usual product has 10 m pixels."
)


class _Served(nn.Module):
    def __init__(self, net: nn.Module, divisor: float) -> None:
        super().__init__()
        self.net, self._divisor = net, divisor

    def forward(self, bands: Tensor) -> tuple[Tensor]:
        return ((self.net(bands) / self._divisor).sigmoid(),)


def export_sar(
    checkpoint: dict[str, Any], path: Path, precision: Precision, recall: float, data_note: str
) -> str:
    """`recall` is the share of icebergs that must not be called ships. Returns a summary."""
    settings = SarSettings.model_validate(checkpoint["settings"])
    chips, net = settings.load(), settings.new_net()

    def graph(name: str, divisor: float) -> onnx.ModelProto:
        net.load_state_dict(checkpoint["models"][name])
        fitted = chips.bands[chips.folds.astype(str) != name]
        examples = np.random.default_rng(0).permutation(fitted)[:_CALIBRATION_CHIPS]
        traced = trace(_Served(net, divisor), examples, "bands", ["p_iceberg"])
        return quantise(traced, examples) if precision == "int8" else traced

    logits, unquantised = np.zeros(len(chips)), np.zeros(len(chips))
    for fold in progress(np.unique(chips.folds).tolist(), "validating"):
        here = chips.folds == fold
        session = open_session(graph(str(fold), 1).SerializeToString())
        logits[here] = logit(session.run(None, {"bands": chips.bands[here]})[0])
        unquantised[here] = predict_logits(net, chips.bands[here])
    iceberg = chips.truth == 1
    before, after = (auc(z[iceberg], z[~iceberg]) for z in (unquantised, logits))
    require_auc_kept("iceberg", before, after)

    result, divisor = OutOfFold.of(logits, chips, recall), temperature(logits, chips.truth)
    envelope = _envelope(chips.bands)
    unusual = Rate.of(np.array([bool(cause) for cause, _ in doubts(chips.bands, envelope)]))
    metrics = {
        "log_loss": log_losses(result.p, chips.truth).mean(),
        "auc": after,
        "fp32_auc": before,
    }
    card = SarCard(
        precision=precision,
        recipe=settings.recipe,
        training_data=f"{len(chips)} chips, {iceberg.sum()} of them icebergs. {data_note}".strip(),
        metrics=metrics | {name: rate.value for name, rate in result.rates.items()},
        expected_logits=[],
        window=chips.bands.shape[-1],
        pixel_spacing_m=10,
        pixel_spacing_basis=_SPACING_BASIS,
        ship_below=ship_threshold(expit(logits / divisor), chips.truth, recall),
        iceberg_from=ICEBERG_FROM,
        target_recall=recall,
        envelope=envelope,
    )
    final = graph(FINAL, divisor)
    expected = SarModel(open_session(final.SerializeToString()), card).self_check()
    write_model(final, card.model_copy(update={"expected_logits": expected}), path)
    return (
        f"{result.describe(chips.folds)}\nunusual, so reviewed whatever their score {unusual}\n"
        f"ship below {card.ship_below:.3f}, iceberg from {card.iceberg_from}"
    )


def _envelope(bands: Bands) -> Envelope:
    traits = measure(bands)

    def span(values: np.ndarray, margin: float) -> tuple[float, float]:
        low, high = np.quantile(values, (_TAIL, 1 - _TAIL))
        return float(low - margin), float(high + margin)

    return Envelope(
        hh_clutter=span(traits.hh_clutter, 1),
        hv_clutter=span(traits.hv_clutter, 0.5),
        speckle=span(traits.speckle, 0.15),
        least_hh_lead=min(0.0, span(traits.hh_lead, 0)[0]),
        most_patchiness=span(traits.patchiness, 0)[1],
        least_contrast=span(traits.contrast, 0.5)[0],
    )
