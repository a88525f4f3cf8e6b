import copy
from itertools import chain

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from training.ice.model import IceNet
from training.ice.prune import INNER_WIDTHS, prune


def test_channels_that_repeat_others_are_pruned_at_no_cost():
    torch.manual_seed(0)
    net = IceNet("bridge").eval()
    for block in net.blocks().values():
        weight = block.conv1.weight.data
        weight[:] = torch.cat([weight[: len(weight) // 4] * gain for gain in (1, 2, 0.5, 1.5)])
    pictures = np.random.default_rng(0).integers(0, 256, (24, 144, 256, 3), np.uint8)
    thin = copy.deepcopy(net)
    prune(thin, pictures[:20])

    widths = [block.conv2.in_channels for block in thin.blocks().values()]
    assert widths == list(chain(*INNER_WIDTHS))
    reloaded = IceNet("bridge")
    reloaded.load(thin.state_dict())
    unseen = torch.from_numpy(pictures[20:])
    with torch.no_grad():
        before, after = net.features(unseen), reloaded.eval().features(unseen)
    assert (after - before).norm() < 0.02 * before.norm()
