from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_service.formats.chips import read_chips
from edge_service.models.chip import BadChip, Chip, central_window
from tests.support import DATA, needs_data


def linear(bands):
    return 10 ** (bands / 10)


def no_data(value):
    return lambda bands: np.where(np.arange(75) < 25, np.float32(value), bands)


def test_a_plain_ship_is_a_ship_in_any_declared_form(sar_model, ship):
    forms = [
        Chip("a", ship),
        Chip("a", central_window(ship, 50)),
        Chip("a", np.pad(ship, ((0, 0), (20, 20), (9, 9)))),
        Chip("a", ship[::-1], polarisations=("HV", "HH")),
        Chip("a", linear(ship), scale="linear"),
    ]
    answers = sar_model.classify(forms)
    assert {answer.decision for answer in answers} == {"ship"}
    assert np.ptp([answer.p_iceberg for answer in answers]) < 0.005


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (linear, "linear power"),
        (lambda bands: 4000 * linear(bands) ** 0.5, "counts"),
        (lambda bands: bands[::-1], "swapped"),
        (no_data(0), "no data"),
        (no_data(-9999), "no data"),
        (no_data(-3.4e38), "no data"),
        (lambda bands: bands + 11, "not open water"),
        (lambda bands: np.tile(bands[:, :25], (1, 3, 1)), "no target"),
        (lambda bands: np.stack([cv2.blur(band, (4, 4)) for band in bands]), "resampled"),
    ],
)
def test_wrong_input_goes_to_review_with_its_cause(sar_model, ship, spoil, words):
    (answer,) = sar_model.classify([Chip("a", spoil(ship))])
    assert (answer.decision, words in answer.cause) == ("review", True), answer


@pytest.mark.parametrize(
    "declared", [{"polarisations": ("VV", "VH")}, {"polarisations": ()}, {"pixel_spacing_m": 40}]
)
def test_another_product_is_never_a_ship(sar_model, ship, declared):
    (answer,) = sar_model.classify([Chip("a", ship, **declared)])
    assert answer.decision == "review"
    assert answer.cause


def test_a_bad_chip_fails_alone(sar_model, ship):
    chips = [Chip("nan", no_data(np.nan)(ship)), Chip("good", ship), Chip("small", ship[:, :20])]
    nan, good, small = sar_model.classify(chips)
    assert good == sar_model.classify([chips[1]])[0]
    assert "NaN" in nan.error
    assert "2 x 20 x 75" in small.error


@needs_data
def test_the_incidence_angle_changes_nothing(sar_model):
    bergs = [chip for chip in read_chips([DATA / "sar/chips_50.npz"]) if chip.is_iceberg][:100]
    scores = [
        [
            a.p_iceberg
            for a in sar_model.classify([replace(c, incidence_angle_deg=angle(c)) for c in bergs])
        ]
        for angle in (
            lambda c: c.incidence_angle_deg,
            lambda c: None,
            lambda c: c.incidence_angle_deg + 0.01,
        )
    ]
    assert scores[0] == scores[1] == scores[2]


@needs_data
def test_full_chips_score_as_their_crops_do(sar_model):
    full = list(read_chips([DATA / "sar/chips_75.npz"]))
    crops = {chip.id: chip for chip in read_chips([DATA / "sar/chips_50.npz"])}
    pairs = zip(
        sar_model.classify(full), sar_model.classify([crops[c.id] for c in full]), strict=True
    )
    assert np.mean([abs(a.p_iceberg - b.p_iceberg) for a, b in pairs]) < 0.03


@needs_data
def test_no_real_chip_of_another_product_gets_a_confident_answer(sar_model):
    chips = list(read_chips([DATA / "sar/opensarship", DATA / "sar/geotiff"]))
    as_power = [replace(c, scale="linear") for c in chips if isinstance(c, Chip)]
    assert len(chips) == 26
    assert all(
        isinstance(a, BadChip) or a.decision == "review"
        for a in sar_model.classify(chips + as_power)
    )
