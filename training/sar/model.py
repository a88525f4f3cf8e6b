"""The paper's CNN, the small shipped one, and its teacher. HH and HV in dB go in, a logit out."""

import torch
from torch import Tensor, nn
from torchvision.models import resnet34

from training.imagenet import TORCHVISION, imagenet_weights

WINDOW = 50
PAPER_WINDOW = 75


class PaperCnn(nn.Module):
    """Valid padding: the paper's text says "same", but only valid gives its 560,193 parameters."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, pool in ((3, 64, 3), (64, 128, 2), (128, 128, 2), (128, 64, 2)):
            layers += [nn.Conv2d(inputs, outputs, 3), nn.ReLU(), nn.MaxPool2d(pool, 2)]
            layers.append(nn.Dropout(0.2))
        layers.append(nn.Flatten())
        for inputs, outputs in ((256, 512), (512, 256)):
            layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(0.2)]
        self.layers = nn.Sequential(*layers, nn.Linear(256, 1))

    def forward(self, bands: Tensor) -> Tensor:
        missing = PAPER_WINDOW - bands.shape[-1]
        bands = nn.functional.pad(bands, (missing // 2, missing - missing // 2) * 2, "reflect")
        channels = torch.cat([bands, bands.mean(1, keepdim=True)], 1)
        logits: Tensor = self.layers(_channels_last((channels + 23) / 5))
        return logits[:, 0].float()


class SmallCnn(nn.Module):
    """A seventh of the paper's arithmetic, on decibels and on amplitude relative to the peak."""

    def __init__(self, *, relative: bool = True) -> None:
        """Without `relative`, amplitude is absolute: such nets err differently, in an ensemble."""
        super().__init__()
        self._relative = relative
        layers: list[nn.Module] = []
        inputs = 4
        for outputs, pool in (
            (16, True),
            (32, False),
            (32, True),
            (64, False),
            (64, True),
            (64, False),
        ):
            layers += [
                nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
                nn.BatchNorm2d(outputs),
            ]
            layers += [nn.ReLU(), *([nn.MaxPool2d(2)] * pool)]
            inputs = outputs
        self.layers = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * inputs, 1))

    def forward(self, bands: Tensor) -> Tensor:
        bands = bands[:, :, 1:-1, 1:-1]  # 48 pixels halve three times with nothing left over
        # Decibels show the faint surroundings; amplitude shows the bright target's shape.
        if self._relative:
            amplitude = torch.exp((bands - bands.amax((2, 3), keepdim=True)) * 0.115)
        else:
            amplitude = torch.exp(bands * 0.0575) / 2
        channels = torch.cat([(bands + 23) / 8, amplitude * 4], 1)
        return _pooled_logits(self.head, self.layers(_channels_last(channels)))


class ResNetTeacher(nn.Module):
    """The first blocks of an ImageNet ResNet34. Too slow to ship, but it errs differently."""

    def __init__(self) -> None:
        super().__init__()
        net = resnet34()
        net.load_state_dict(imagenet_weights(TORCHVISION), strict=False)
        stages = (stage[:2] for stage in (net.layer1, net.layer2, net.layer3))
        self.layers = nn.Sequential(net.conv1, net.bn1, net.relu, *stages)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(512, 1))

    def forward(self, bands: Tensor) -> Tensor:
        bands = bands[:, :, 5:-5, 5:-5]
        channels = torch.cat([bands + 20, bands[:, :1] - bands[:, 1:] - 6], 1) / 8
        return _pooled_logits(self.head, self.layers(_channels_last(channels)))


def _pooled_logits(head: nn.Module, features: Tensor) -> Tensor:
    logits: Tensor = head(torch.cat([features.amax((2, 3)), features.mean((2, 3))], 1))
    return logits[:, 0].float()


def _channels_last(batch: Tensor) -> Tensor:
    """Twice as fast to train on a CPU, and nothing that an exported graph needs."""
    if torch.compiler.is_exporting():
        return batch
    return batch.contiguous(memory_format=torch.channels_last)
