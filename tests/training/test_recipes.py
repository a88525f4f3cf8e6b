import math

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from benchmarks.rig.clips import synthetic_chips
from edge_service.models.chip import Chip
from training.ice.fit import IceSettings, plan_phases
from training.ice.model import IceNet
from training.ice.objective import layer_rates, one_cycle, true_negative_weighted_loss
from training.ice.teacher import soften
from training.metrics import Confusion, threshold_for_recall
from training.sar.calibration import OutOfFold
from training.sar.data import Labelled, labelled
from training.sar.learners import learn_small
from training.sar.model import PaperCnn, SmallCnn
from training.sar.semi_supervised import Problem, guess_labels


def test_only_true_negatives_are_weighted_and_unknown_labels_count_for_nothing():
    logits = torch.tensor([-1.0, 1.0, -1.0, 1.0, 9.0])
    targets = torch.tensor([0.0, 0.0, 1.0, 1.0, math.nan])
    right, wrong = math.log(1 + math.exp(-1)), math.log(1 + math.e)
    expected = (0.4 * right + wrong + wrong + right) / 4
    assert true_negative_weighted_loss(logits, targets, 0.4).item() == pytest.approx(expected)


def test_the_schedules_are_the_papers():
    assert layer_rates(1e-8, 1e-2, 4) == pytest.approx([1e-8, 1e-6, 1e-4, 1e-2])
    points = np.array([one_cycle(done) for done in (0, 0.15, 0.3, 0.65, 1)])
    assert points[:, 0] == pytest.approx([0.04, 0.52, 1, 0.5, 0])
    assert points[:, 1] == pytest.approx([0.95, 0.875, 0.8, 0.875, 0.95])
    net = IceNet("paper")
    head, whole = plan_phases(net, IceSettings(data=[], recipe="paper"))
    assert (head.steps, head.layers, head.weight_decay) == (20_000, [(net.head, 2e-2)], 1e-3)
    assert (whole.steps, whole.layers[0][1], whole.layers[-1][1]) == pytest.approx(
        (6_000, 1e-8, 5e-3)
    )
    assert sum(len(list(layer.parameters())) for layer, _ in whole.layers) == len(
        list(net.parameters())
    )


def test_table_3_and_the_threshold_rule():
    figures = Confusion.of(
        np.array([1, 1, 1, 0, 0, 0, 1], bool), np.array([1, 1, 0, 1, 0, 0, np.nan])
    ).table_3()
    assert [getattr(f, "value", f) for f in figures.values()] == pytest.approx([2 / 3] * 6)
    assert threshold_for_recall(np.arange(1, 101) / 100, 0.98) == pytest.approx(0.03)
    assert threshold_for_recall(np.full(9, 0.9), 0.98) == 0.5


def test_the_teacher_speaks_only_for_crops_of_a_known_positive():
    embeddings = np.array([[1], [-1], [0.9], [-0.9], [1]], np.float32)
    certain, whole = (
        np.array([[1, 0, np.nan, np.nan, np.nan]]).T,
        np.array([[1, 0, 1, 1, np.nan]]).T,
    )
    assert soften(embeddings, certain, whole).round().ravel() == pytest.approx(
        [1, 0, 1, 0, np.nan], nan_ok=True
    )


def test_the_papers_cnn_has_its_parameter_count_and_pads_small_chips():
    net = PaperCnn()
    assert sum(parameter.numel() for parameter in net.parameters()) == 560_193
    assert net(torch.zeros(2, 2, 75, 75)).shape == net(torch.zeros(2, 2, 50, 50)).shape == (2,)


def test_chips_of_one_angle_share_a_fold():
    bands, truth = synthetic_chips(80)
    chips = [
        Chip("", bands[n], incidence_angle_deg=30 + n % 20, is_iceberg=bool(truth[n]))
        for n in range(80)
    ]
    folds = labelled(chips, 50, 0).folds.reshape(4, 20)
    assert (folds == folds[0]).all()
    assert set(folds[0]) == set(range(5))


def test_a_folds_own_labels_never_move_its_decisions():
    rng = np.random.default_rng(0)
    truth, folds = rng.integers(0, 2, 500), np.arange(500) % 5
    logits = 4 * truth - 2 + 2 * rng.standard_normal(500)
    honest, flipped = (
        OutOfFold.of(logits, Labelled(None, t, folds)) for t in (truth, truth ^ (folds == 2))
    )
    assert np.array_equal(honest.p[folds == 2], flipped.p[folds == 2])
    assert np.array_equal(honest.called_ship[folds == 2], flipped.called_ship[folds == 2])


@pytest.mark.parametrize("method", ["pseudo-label", "co-train", "generative"])
def test_each_semi_supervised_method_labels_easy_chips_rightly(method):
    torch.manual_seed(0)
    bands, truth = synthetic_chips(80, side=50)
    guesses = guess_labels(
        Problem(bands[:40], truth[:40], bands[40:], SmallCnn, learn_small, 0.03), method
    )
    assert np.mean(guesses == truth[40:]) > 0.8
