"""Through a real H.264 encoder, which is what makes frozen and calm hard to tell apart."""

import cv2
import numpy as np
import pytest

from benchmarks.rig.clips import encode
from edge_service.alerts.timing import Timing
from edge_service.camera.recording import Recording
from edge_service.lookout.lookout import Lookout
from edge_service.models.pixels import resize
from edge_service.watch.replay import replay
from tests.support import needs

pytestmark = needs("ffmpeg")
RNG = np.random.default_rng(0)


def noisy(picture, sigma=3):
    return (
        (picture + sigma * RNG.standard_normal(picture.shape[:2], np.float32)[..., None])
        .clip(0, 255)
        .astype(np.uint8)
    )


def with_clock(picture, t):
    return cv2.putText(
        picture.copy(), f"2026-05-01 12:00:{t:05.2f}", (10, 24), 0, 0.7, (255,) * 3, 2
    )


@pytest.fixture
def events(ice_model, voyage, tmp_path):
    def run(picture_at, seconds):
        def sea(t):
            return resize(voyage.frame(t), (640, 360))

        frames = (picture_at(sea, t) for t in np.arange(0, seconds, 0.2).tolist())
        clip = encode(tmp_path / "clip.mp4", frames, 5, ("-c:v", "libx264", "-preset", "veryfast"))
        steps = replay(Recording(clip), "bow", Lookout(ice_model), Timing(), 5)
        return [
            (now, e.change, e.alert.kind, e.alert.cause) for now, events in steps for e in events
        ]

    return run


@pytest.mark.parametrize(
    ("cause", "picture_at"),
    [
        ("frozen", lambda sea, t: sea(0)),
        ("frozen", lambda sea, t: with_clock(sea(0), t)),
        ("dark", lambda sea, t: noisy(sea(-t) * 0.04)),
        ("dark", lambda sea, t: with_clock(noisy(sea(-t) * 0.04), t)),
        ("glare", lambda sea, t: noisy(sea(-t) * 9.0)),
        ("covered", lambda sea, t: noisy(sea(-t) * 0 + 110)),
        ("covered", lambda sea, t: with_clock(noisy(sea(-t) * 0 + 110), t)),
        ("covered", lambda sea, t: noisy(cv2.blur(cv2.blur(sea(-t), (91, 91)), (91, 91)))),
    ],
)
def test_a_useless_picture_is_a_fault_within_ten_seconds_and_clears_by_itself(
    events, cause, picture_at
):
    seen = events(lambda sea, t: picture_at(sea, t) if t < 10 else sea(-t), 15)
    raised, cleared = (event for event in seen if event[2] == "camera_fault")
    assert (raised[0] < 10, raised[1], raised[3], cleared[1]) == (True, "raised", cause, "cleared")


def test_a_still_scene_from_a_live_sensor_is_not_frozen(events):
    assert events(lambda sea, t: noisy(sea(0), 4), 12) == []


def test_fog_that_comes_and_goes_is_one_caution_and_scoring_goes_on(events):
    def foggy(sea, t):
        density = 0.5 if t % 10 > 7 else 0.8
        return noisy(sea(15 + t / 50 if t > 18 else -t) * (1 - density) + 205 * density)

    assert [event[1:3] for event in events(foggy, 22)] == [
        ("raised", "reduced_visibility"),
        ("raised", "iceberg"),
    ]


def test_covering_the_lens_does_not_clear_the_iceberg(events):
    seen = events(lambda sea, t: sea(14 + t / 3) if t < 3 else noisy(sea(0) * 0), 15)
    assert [event[1:3] for event in seen] == [("raised", "iceberg"), ("raised", "camera_fault")]
