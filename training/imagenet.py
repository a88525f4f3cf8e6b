"""ImageNet weights for ResNet34."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from edge_service.errors import InputError

TORCHVISION = "timm/resnet34.tv_in1k"
RESNET_STRIKES_BACK = "timm/resnet34.a1_in1k"


def imagenet_weights(source: str) -> dict[str, Tensor]:
    """From a Hugging Face model's name, or a .safetensors file; without the classifier."""
    try:
        path = source if Path(source).exists() else hf_hub_download(source, "model.safetensors")
        return {
            name: value for name, value in load_file(path).items() if not name.startswith("fc.")
        }
    except (EntryNotFoundError, HfHubHTTPError, SafetensorError, ValueError):
        raise InputError(f"{source} is not a .safetensors file, and cannot be downloaded") from None
