"""From a torch module to ONNX bytes: traced, checked against torch, quantised and sealed."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from edge_service.errors import ModelError
from edge_service.models.card import CARD_KEY, CHECKSUM_KEY, Card
from edge_service.models.providers import open_session
from edge_service.models.session import BLANK_CHECKSUM, seal

MAX_AUC_LOSS = 0.005
CHECKED_BATCHES = (1, 2, 7)
_TOLERANCE = 2e-3


def trace(
    module: nn.Module, examples: np.ndarray, input_name: str, output_names: list[str]
) -> onnx.ModelProto:
    """An fp32 graph with a free batch size that agrees with torch. Give 7 or more examples."""
    module = module.cpu().eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _fold_batch_norms(module),
            (torch.from_numpy(examples[:2]),),  # traced from one, the batch size would be fixed
            input_names=[input_name],
            output_names=output_names,
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    parts: list[Any] = [model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input]
    for part in parts:
        del part.metadata_props[:]  # stack traces, with the exporting machine's paths
    session = open_session(model.SerializeToString())
    for size in CHECKED_BATCHES:
        with torch.no_grad():
            expected = module(torch.from_numpy(examples[:size]))
        outputs = session.run(None, {input_name: examples[:size]})
        for ours, theirs in zip(outputs, expected, strict=True):
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, _TOLERANCE, _TOLERANCE):
                raise ModelError(f"the ONNX graph disagrees with torch at batch size {size}")
    return model


def _fold_batch_norms(module: nn.Module) -> nn.Module:
    """Folded here, each convolution keeps its name in the file, which `--init` relies on."""
    module = copy.deepcopy(module)
    for parent in list(module.modules()):
        children = list(parent.named_children())
        for (name, conv), (next_name, norm) in pairwise(children):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, name, nn.utils.fuse_conv_bn_eval(conv, norm))
                setattr(parent, next_name, nn.Identity())
    return module


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterator[dict[str, np.ndarray]]) -> None:
        self._batches = batches

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def quantise(model: onnx.ModelProto, examples: np.ndarray) -> onnx.ModelProto:
    """Static int8 from the first convolution to the last that feeds a ReLU.

    Normalisation and the head stay in float: they cost little, and scores stay continuous.
    """
    nodes = list(model.graph.node)
    first = next(i for i, node in enumerate(nodes) if node.op_type == "Conv")
    heads = ("ReduceMax", "ReduceMean", "ReduceLogSumExp", "Gemm")
    head = next(i for i, node in enumerate(nodes) if i > first and node.op_type in heads)
    last = max(i for i, node in enumerate(nodes[:head]) if node.op_type == "Relu")
    name = model.graph.input[0].name
    batches = ({name: examples[i : i + 8]} for i in range(0, len(examples), 8))
    logging.disable(logging.WARNING)  # advice to run shape inference, which export has done
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "int8.onnx"
            quantization.quantize_static(
                copy.deepcopy(model),
                path,
                _Calibration(batches),
                nodes_to_quantize=[node.name for node in nodes[first : last + 1]],
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                # 7-bit weights: without VNNI, x86 sums 8-bit products in 16 bits and saturates.
                reduce_range=True,
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def require_auc_kept(what: str, before: float, after: float) -> None:
    if before - after > MAX_AUC_LOSS:
        raise ModelError(
            f"int8 lowers the validation AUC of {what} from {before:.4f} to {after:.4f}, "
            f"more than {MAX_AUC_LOSS}; nothing was written (--fp32 avoids this)"
        )


def write_model(model: onnx.ModelProto, card: Card, path: Path) -> None:
    """One file, replaced in one step, so that a running daemon never reads half of it."""
    properties = {CARD_KEY: card.model_dump_json(), CHECKSUM_KEY: BLANK_CHECKSUM}
    onnx.helper.set_model_props(model, properties)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(seal(model.SerializeToString()))
    partial.replace(path)
