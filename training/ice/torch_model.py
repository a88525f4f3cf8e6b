"""Lets a checkpoint stand in for a model file, and a model file for a checkpoint."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from edge_service.errors import InputError
from edge_service.models.card import IceCard, LabelCard
from edge_service.models.ice import IceModel
from edge_service.models.labels import LABELS
from edge_service.models.pixels import INPUT_SIZE
from edge_service.models.session import load_model
from training.ice.model import IceNet
from training.run import DEVICE, load_checkpoint


def open_card() -> IceCard:
    """For a model with no thresholds yet: every label counts, at the paper's 0.5."""
    labels = [
        LabelCard(
            name=name,
            assessed=True,
            threshold=0.5,
            target_recall=0,
            validation_recall=None,
            training_positives=0,
        )
        for name in LABELS
    ]
    return IceCard(
        precision="fp32",
        recipe="",
        training_data="",
        metrics={},
        expected_logits=[],
        input_size=INPUT_SIZE,
        labels=labels,
        sweep_threshold=None,
    )


class TorchSession:
    """Answers as an ONNX Runtime session of the exported graph would."""

    def __init__(self, net: IceNet) -> None:
        self._net = net.to(DEVICE).eval()

    def run(self, _outputs: None, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        with torch.no_grad():
            logits, maps = self._net(torch.tensor(inputs["pictures"], device=DEVICE))
        return [logits.sigmoid().cpu().numpy(), maps.cpu().numpy()]


def open_ice_model(path: Path | None) -> tuple[IceModel, IceNet]:
    """A checkpoint, an ONNX file or the shipped model: to score with, and to take gradients of."""
    if path is None or path.suffix.lower() == ".onnx":
        return load_model(IceModel, path), net_from_onnx(path)
    checkpoint = load_checkpoint(path)
    if checkpoint["kind"] != "ice":
        raise InputError(f"{path} is not an ice checkpoint")
    net = IceNet(checkpoint["settings"]["recipe"])
    net.load(checkpoint["model"])
    return IceModel(TorchSession(net), open_card(), path.name), net


def net_from_onnx(path: Path | None) -> IceNet:
    """The file's own weights, with each BatchNorm carrying its convolution's folded bias."""
    model = load_model(IceModel, path)
    graph = onnx.load(model.path).graph
    arrays = {t.name.removeprefix("net."): onnx.numpy_helper.to_array(t) for t in graph.initializer}
    for name in [name.removesuffix("_quantized") for name in arrays if name.endswith("_quantized")]:
        whole = arrays[f"{name}_quantized"]
        scale = arrays.get(f"{name}_scale", arrays.get(f"{name}_quantized_scale"))
        arrays[name] = whole * np.reshape(scale, (-1,) + (1,) * (whole.ndim - 1))  # type: ignore[arg-type]

    net = IceNet("paper" if model.card.recipe == "paper" else "bridge")
    net.shape_for(arrays)
    state = net.state_dict()
    arrays["backbone.conv1.weight"] = arrays["backbone.conv1.weight"][:, :3]  # export pads it
    for name in state.keys() & arrays.keys():
        state[name].copy_(torch.tensor(arrays[name]))
    for conv_name, norm in _convolutions_and_norms(net):
        assert norm.running_var is not None
        norm.running_var.fill_(1 - norm.eps)
        norm.bias.data.copy_(torch.tensor(arrays[f"{conv_name}.bias"]))
    return net.eval()


def unfold_batch_norms(net: IceNet, pictures: np.ndarray) -> None:
    """Give a net from `net_from_onnx` real statistics, without changing what it computes.

    Otherwise the first training step would normalise each layer and undo the weights' scale.
    """

    def adopt(norm: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        assert isinstance(norm, nn.BatchNorm2d)
        assert norm.running_mean is not None
        assert norm.running_var is not None
        variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_((variance + norm.eps).sqrt())
        norm.bias.add_(mean)

    hooks = [norm.register_forward_pre_hook(adopt) for _, norm in _convolutions_and_norms(net)]
    with torch.no_grad():
        net.eval()(torch.from_numpy(pictures))
    for hook in hooks:
        hook.remove()


def _convolutions_and_norms(net: IceNet) -> list[tuple[str, nn.BatchNorm2d]]:
    modules = list(net.named_modules())
    return [
        (name, norm)
        for (name, conv), (_, norm) in pairwise(modules)
        if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
    ]
