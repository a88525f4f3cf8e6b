import numpy as np
import torch
from onnx import numpy_helper
from torch import nn

from export.graph import quantise, trace
from export.rounding import round_with_care


class Tiny(nn.Sequential):
    def forward(self, pictures):
        return (super().forward(pictures).mean((2, 3)),)


def weights_of(model, name="0.weight"):
    return next(numpy_helper.to_array(t) for t in model.graph.initializer if t.name == name)


def test_careful_rounding_errs_less_than_plain_and_survives_quantising():
    torch.manual_seed(0)
    smooth = nn.functional.interpolate(torch.rand(16, 4, 4, 4), 24, mode="bilinear").numpy()
    graph = trace(Tiny(nn.Conv2d(4, 16, 3, padding=1), nn.ReLU()), smooth, "in", ["out"])
    careful = round_with_care(graph, smooth)

    def stored(model):
        whole = quantise(model, smooth)
        scale = weights_of(whole, "0.weight_scale").reshape(-1, 1, 1, 1)
        return weights_of(whole, "0.weight_quantized") * scale

    def error(weights):
        difference = torch.tensor(weights - weights_of(graph))
        return nn.functional.conv2d(torch.from_numpy(smooth), difference).square().mean()

    np.testing.assert_allclose(stored(careful), weights_of(careful), atol=1e-6)
    assert error(stored(careful)) < error(stored(graph)) / 2
