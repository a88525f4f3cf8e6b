"""Thins the inside of each residual block. The depth, and the widths between blocks, stay."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.resnet import BasicBlock

from training.ice.model import IceNet, set_inner_width
from training.ice.samples import Sample, stacked
from training.run import fast_precision

INNER_WIDTHS = (
    (64, 64, 64),
    (128, 96, 96, 96),
    (256, 160, 96, 96, 96, 96),
    (384, 320, 320),
)
"""For each stage's blocks: thinnest where the features suffer least, late in the third stage.
Multiples of 16 fill ONNX Runtime's int8 kernels."""


@torch.no_grad()
def prune(net: IceNet, pictures: np.ndarray) -> None:
    """In place, changing what the net computes on `pictures` as little as it can."""
    features = net.eval().backbone[:4](net.normalise(torch.from_numpy(pictures)))
    for block, width in zip(net.blocks().values(), chain(*INNER_WIDTHS), strict=True):
        inner = block.bn1(block.conv1(features)).relu()
        features = block(features)
        _thin(block, inner, width)


def matching_loss(net: IceNet, batch: Sequence[Sample], unpruned: IceNet) -> Tensor:
    """How far the pruned net's last two stages, and its scores, are from its unpruned self's."""
    pictures = stacked(batch, "picture")
    with fast_precision():
        guesses = net.last_stages(pictures)
        with torch.no_grad():
            answers = unpruned.last_stages(pictures)
    loss = functional.binary_cross_entropy_with_logits(
        net.classify(guesses[1].float())[0],
        unpruned.classify(answers[1].float())[0].sigmoid().detach(),
    )
    for guess, answer in zip(guesses, answers, strict=True):
        loss = loss + functional.mse_loss(guess.float(), answer.float()) / answer.float().var()
    return loss


def _thin(block: BasicBlock, inner: Tensor, width: int) -> None:
    """Drop the channel that the others best stand in for, and hand them its weights; repeat."""
    cells = inner.transpose(0, 1).flatten(1)
    moments = (cells @ cells.T / cells.shape[1]).double()
    precision = torch.linalg.inv(moments + 1e-4 * moments.diag().mean() * torch.eye(len(moments)))
    weights = block.conv2.weight.transpose(0, 1).clone()
    gain = (block.bn2.weight.square() / (block.bn2.running_var + block.bn2.eps)).view(-1, 1, 1)
    kept = torch.ones(len(moments), dtype=torch.bool)
    for _ in range(len(kept) - width):
        harm = (weights.square() * gain).sum((1, 2, 3)) / precision.diag()
        dropped = int(harm.masked_fill(~kept, torch.inf).argmin())
        shares = precision[dropped] / precision[dropped, dropped]
        weights -= shares.float().view(-1, 1, 1, 1) * weights[dropped]
        precision -= torch.outer(shares, precision[dropped])
        kept[dropped] = False
    state = {
        name: value[kept] if name.startswith(("conv1", "bn1")) and value.ndim else value
        for name, value in block.state_dict().items()
    }
    set_inner_width(block, int(kept.sum()))
    block.load_state_dict(state | {"conv2.weight": weights[kept].transpose(0, 1)})
    block.eval()
