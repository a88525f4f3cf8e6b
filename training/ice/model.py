"""ResNet34 with the paper's head, or with the shipped recipe's activation-map head."""

import math
from collections.abc import Mapping, Sized
from typing import Literal

import torch
from torch import Tensor, nn
from torchvision.models import resnet34
from torchvision.models.resnet import BasicBlock, conv3x3

from edge_service.models.labels import LABELS
from training.imagenet import imagenet_weights

Recipe = Literal["bridge", "paper"]
FEATURES = 512
STRIDE = 32
_IMAGENET_MEAN_BGR, _IMAGENET_STD_BGR = (0.406, 0.456, 0.485), (0.225, 0.224, 0.229)


class PaperHead(nn.Sequential):
    """fastai's head. The paper's Figure 4 is not in our copy, so this is an assumption."""

    def __init__(self) -> None:
        super().__init__(
            nn.BatchNorm1d(2 * FEATURES),
            nn.Dropout(0.25),
            nn.Linear(2 * FEATURES, 512),
            nn.ReLU(),
            nn.BatchNorm1d(512),
            nn.Dropout(0.5),
            nn.Linear(512, len(LABELS)),
        )


def pool_features(features: Tensor) -> Tensor:
    return torch.cat([features.amax((2, 3)), features.mean((2, 3))], 1)


def imagenet_levels(pictures: Tensor) -> Tensor:
    pixels = pictures.float()
    mean, std = pixels.new_tensor(_IMAGENET_MEAN_BGR), pixels.new_tensor(_IMAGENET_STD_BGR)
    return ((pixels / 255 - mean) / std).permute(0, 3, 1, 2)


def set_inner_width(block: BasicBlock, width: int) -> None:
    """The weights between the block's two convolutions are new, and must be loaded."""
    block.conv1 = conv3x3(block.conv1.in_channels, width, block.stride)
    block.bn1 = nn.BatchNorm2d(width)
    block.conv2 = conv3x3(width, block.conv2.out_channels)


class IceNet(nn.Module):
    """uint8 BGR pictures (N, H, W, 3) to logits (N, labels) and logit maps (N, labels, h, w)."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.backbone = nn.Sequential()
        for name, layer in list(resnet34().named_children())[:-2]:
            self.backbone.add_module(name, layer)
        self.head = PaperHead() if recipe == "paper" else nn.Conv2d(FEATURES, len(LABELS), 1)

    def blocks(self) -> dict[str, BasicBlock]:
        return {name: part for name, part in self.named_modules() if isinstance(part, BasicBlock)}

    def shape_for(self, weights: Mapping[str, Sized]) -> None:
        """Take on the inner widths of saved weights, pruned or not."""
        for name, block in self.blocks().items():
            set_inner_width(block, len(weights[f"{name}.conv1.weight"]))

    def load(self, state: Mapping[str, Tensor]) -> None:
        self.shape_for(state)
        self.load_state_dict(state)

    def normalise(self, pictures: Tensor) -> Tensor:
        if self.recipe == "paper":
            return imagenet_levels(pictures)
        pixels = pictures.float()
        # Fog and darkness scale and shift a picture's levels; its own mean and spread undo both.
        rows = pixels[:, ::4].flatten(1)
        mean = rows.mean(1, keepdim=True)
        gain = ((rows - mean).square().mean(1) + 16).rsqrt()
        levelled = (pixels - mean.view(-1, 1, 1, 1)) * gain.view(-1, 1, 1, 1)
        return levelled.clamp(-5, 5).permute(0, 3, 1, 2)

    def features(self, pictures: Tensor) -> Tensor:
        return self.last_stages(pictures)[1]

    def last_stages(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        third = self.backbone[:-1](self.normalise(pictures))
        return third, self.backbone[-1](third)

    def classify(self, features: Tensor) -> tuple[Tensor, Tensor]:
        if self.recipe == "paper":
            logits = self.head(pool_features(features))
            if self.training:
                return logits, logits[..., None, None]
            cells = features.permute(0, 2, 3, 1)
            each = self.head(torch.cat([cells, cells], 3).flatten(0, 2))
            return logits, each.view(-1, *cells.shape[1:3], len(LABELS)).permute(0, 3, 1, 2)
        maps = self.head(features).float()
        # A soft maximum: one cell of iceberg is enough, where an average would drown it.
        return maps.flatten(2).logsumexp(2) - math.log(maps.shape[2] * maps.shape[3]), maps

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        return self.classify(self.features(pictures))

    def load_imagenet(self, source: str) -> None:
        weights = imagenet_weights(source)
        weights["conv1.weight"] = weights["conv1.weight"].flip(1)  # RGB to BGR
        self.backbone.load_state_dict(weights)
