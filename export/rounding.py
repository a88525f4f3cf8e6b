"""Rounds weights to the int8 grid so that their errors cancel (GPTQ: Frantar et al., 2022)."""

import copy

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional

from edge_service.models.providers import open_session

_LEVELS = 64  # either side of zero, as `quantise` has them
_MOST_INPUTS = 1152  # wider filters average their errors out, and are slow to treat
_DAMPING = 0.01


def round_with_care(model: onnx.ModelProto, examples: np.ndarray) -> onnx.ModelProto:
    """A float graph whose narrow convolutions `quantise` will find already rounded."""
    model = copy.deepcopy(model)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    convolutions = [
        (node, stored[node.input[1]])
        for node in model.graph.node
        if node.op_type == "Conv" and np.prod(stored[node.input[1]].dims[1:]) <= _MOST_INPUTS
    ]
    probe, inputs = copy.deepcopy(model), [node.input[0] for node, _ in convolutions]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(inputs))
    seen = open_session(probe.SerializeToString()).run(
        inputs, {model.graph.input[0].name: examples}
    )
    for (_, tensor), features in zip(convolutions, seen, strict=True):
        weights = torch.tensor(numpy_helper.to_array(tensor))
        patches = (
            functional.unfold(one, weights.shape[2:], padding=weights.shape[2] // 2, stride=2)
            for one in torch.from_numpy(features)
        )
        moments = torch.stack([(patch @ patch.T) for patch in patches]).sum(0)
        rounded = _round(weights.flatten(1).double(), moments.double()).view_as(weights)
        tensor.CopyFrom(numpy_helper.from_array(rounded.float().numpy(), tensor.name))
    return model


def _round(weights: Tensor, moments: Tensor) -> Tensor:
    """One input at a time; the inputs that remain make up for its error."""
    peaks, peak_at = weights.abs().max(1)
    steps = (peaks / _LEVELS).clamp_min(1e-30)
    damped = moments + (_DAMPING * moments.diag().mean() + 1e-9) * torch.eye(len(moments))
    shares = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True)
    result = weights.clone()
    for i in range(len(moments)):
        nearest = (result[:, i] / steps).round().clamp(-_LEVELS, _LEVELS) * steps
        nearest = torch.where(peak_at == i, weights[:, i], nearest)  # the peak sets the grid
        result[:, i:] -= torch.outer(result[:, i] - nearest, shares[i, i:] / shares[i, i])
    return result
