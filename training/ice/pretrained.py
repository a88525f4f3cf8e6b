"""What the teachers share. They need the `teacher` extra, and are never on the ship."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from edge_service.errors import InputError
from edge_service.models.pixels import Picture
from training.ice.model import imagenet_levels
from training.run import DEVICE


def load_teacher(architecture: str, name: str) -> Any:
    """`architecture` is a class of transformers; `name`, a model on Hugging Face."""
    try:
        import transformers
    except ImportError:
        raise InputError("install bergwatch's `teacher` extra, or pass --no-teacher") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, architecture).from_pretrained(name).to(DEVICE).eval()


def standardised(pictures: Sequence[Picture]) -> Tensor:
    """(N, RGB, H, W), in ImageNet's levels."""
    return imagenet_levels(torch.from_numpy(np.stack(pictures)).to(DEVICE)).flip(1)
