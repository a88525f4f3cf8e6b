import cv2
import numpy as np
import pytest

from edge_service.lookout.horizon import find_horizon
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.view import View
from edge_service.models.pixels import resize


@pytest.mark.parametrize(("left", "right"), [(0.4, 0.4), (0.25, 0.55), (0.7, 0.5)])
def test_the_horizon_is_found_as_it_rolls(left, right):
    scene = np.full((720, 1280, 3), 190, np.uint8)
    sea = np.array([(0, 720 * left), (1280, 720 * right), (1280, 720), (0, 720)], np.int32)
    cv2.fillPoly(scene, [sea], (110, 90, 70))
    found = find_horizon(scene + np.random.default_rng(0).integers(0, 40, scene.shape, np.uint8))
    assert (found.left, found.right) == pytest.approx((left, right), abs=0.025)


def test_with_no_horizon_the_configured_band_is_swept(ice_model):
    lookout = Lookout(ice_model, View(horizon_band=(0.2, 0.4)))
    assert lookout.horizon(np.full((144, 256, 3), 128, np.uint8)).at(0.5) == pytest.approx(0.3)


def test_open_sea_is_clear_and_unassessed_classes_have_no_score(ice_model, voyage):
    look = Lookout(ice_model).look(voyage.frame(1))
    assert (look.swept, look.detected, look.bergs) == (True, (), ())
    assert not set(look.scores) & set(ice_model.card.not_assessed)


@pytest.mark.parametrize("t", [7, 12, 15])
@pytest.mark.parametrize("mirror", [1, -1])
def test_the_bearing_is_within_three_degrees(ice_model, voyage, t, mirror):
    view = View(field_of_view_deg=60, mounting_deg=20)
    look = Lookout(ice_model, view).look(np.ascontiguousarray(voyage.frame(t)[:, ::mirror]))
    true = 20 + mirror * np.degrees(np.arctan(0.2 * 1.06 * np.tan(np.radians(30))))
    assert min(abs(view.bearing(berg.x) - true) for berg in look.bergs if berg.firm) < 3


def test_the_sweep_finds_what_the_whole_frame_cannot(ice_model, voyage):
    frame = resize(voyage.frame(1), (1920, 1080)).copy()
    far_berg = resize(voyage.frame(15)[160:340, 600:950], (44, 22))
    row = round(find_horizon(frame).at(0.3) * 1080)
    frame[row - 17 : row + 5, 560:604] = far_berg
    lookout = Lookout(ice_model)
    assert not lookout.look(frame, sweep=False).detected
    assert "iceberg" in lookout.look(frame).detected


def test_a_mask_hides_what_is_under_it(ice_model, voyage):
    view = View(mask=[[(0.4, 0.15), (0.8, 0.15), (0.8, 0.55), (0.4, 0.55)]])
    assert not Lookout(ice_model, view).look(voyage.frame(13)).detected


def test_a_camera_can_override_a_threshold(ice_model, voyage):
    view = View(thresholds={"iceberg": 1e-9})
    assert "iceberg" in Lookout(ice_model, view).look(voyage.frame(1)).detected


def test_no_field_of_view_gives_no_angle_and_the_scale_inverts_the_bearing():
    assert View().bearing(0.9) is None
    astern = View(field_of_view_deg=90, mounting_deg=170)
    assert [astern.bearing(x) % 360 for x, _ in astern.bearing_scale()] == [
        b % 360 for _, b in astern.bearing_scale()
    ]
