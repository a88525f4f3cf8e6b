"""Grad-CAM from the last residual block."""

import numpy as np
import torch

from edge_service.models.pixels import INPUT_SIZE, Picture, resize
from training.ice.model import IceNet


def grad_cam(net: IceNet, picture: Picture, label: int) -> np.ndarray:
    """One value a cell, scaled so that the strongest is 1."""
    device = next(net.eval().parameters()).device
    with torch.no_grad():
        features = net.features(torch.tensor(resize(picture, INPUT_SIZE)[None], device=device))
    features.requires_grad_()
    (gradient,) = torch.autograd.grad(net.classify(features)[0][0, label], features)
    cam = (gradient.mean((2, 3), keepdim=True) * features).sum(1)[0].relu().detach()
    return np.asarray((cam / cam.max().clamp(1e-9)).cpu().numpy())
