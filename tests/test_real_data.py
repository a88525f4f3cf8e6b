"""The shipped models on real photographs, clips and chips."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from benchmarks.rig.clips import encode
from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import wait_for
from benchmarks.rig.rtsp import RtspCamera
from edge_service.camera.capture import Capture
from edge_service.camera.source import parse_source
from edge_service.formats.chips import read_chips
from edge_service.formats.labels import read_labels
from edge_service.formats.photos import decode_photo
from edge_service.lookout.lookout import Lookout
from edge_service.models.pixels import crop, resize
from tests.support import DATA, bergwatch, json_lines, needs, needs_data

pytestmark = needs_data


def photos(label, present):
    listed = (
        p for p in read_labels(DATA / "ice") if p.split == "test" and p.labels.get(label) is present
    )
    return [(photo, decode_photo(photo.path.read_bytes())) for photo in listed]


def pan(picture, seconds):
    for frame in range(seconds * 25):
        shift = 0.1 * frame / (seconds * 25)
        moved = cv2.warpAffine(
            picture,
            np.float32([[1, 0, -shift * picture.shape[1]], [0, 1, 0]]),
            picture.shape[1::-1],
        )
        yield resize(crop(moved, (0, 0, 0.9, 1)), (1280, 720))


def test_iceberg_recall_and_false_alarms_on_the_test_photos(ice_model):
    lookout = Lookout(ice_model)
    found = ["iceberg" in lookout.look(picture).detected for _, picture in photos("iceberg", True)]
    flagged = [bool(lookout.look(picture).detected) for _, picture in photos("any_ice", False)]
    assert np.mean(found) >= 0.97
    assert np.mean(flagged) <= 0.05


@needs("ffmpeg", "mediamtx")
def test_sea_iceberg_sea_over_rtsp_while_chips_are_classified(tmp_path):
    sea = next(
        picture for photo, picture in photos("any_ice", False) if "sun-ocean" in str(photo.path)
    )
    berg = next(picture for photo, picture in photos("iceberg", True) if photo.berg_box)
    clip = encode(
        tmp_path / "pan.mp4", (f for p, s in ((sea, 9), (berg, 5), (sea, 9)) for f in pan(p, s)), 25
    )
    kaggle = sorted((DATA / "sar/kaggle_json").glob("train_*.json"))
    with (
        RtspCamera(tmp_path) as camera,
        Daemon(tmp_path, "--camera", camera.url) as daemon,
        Listener(daemon.address) as seen,
    ):
        camera.publish(clip)
        wait_for(lambda: seen.client.status().cameras[0].watching)
        # A second viewer of the same stream notes when the iceberg's first frame arrives.
        with closing(Capture(parse_source(camera.url), 1)) as viewer:
            looks = [resize(p, (32, 18)).astype(int) for p in (berg, sea)]
            shows_berg = False
            while not shows_berg:
                small = resize(viewer.next_frame(20).picture, (32, 18))
                shows_berg = np.abs(small - looks[0]).mean() < np.abs(small - looks[1]).mean()
            arrived = time.time()
        raised = seen.wait_for(kind="iceberg")
        assert next(at for at, item in seen.items if item == raised) - arrived < 1.5

        answers = json_lines(
            bergwatch("classify-sar", *kaggle, "--server", daemon.address, "--json")
        )
        assert answers == json_lines(bergwatch("classify-sar", *kaggle, "--json"))
        for answer, chip in zip(answers, read_chips(kaggle), strict=True):
            assert answer["decision"] in ("iceberg" if chip.is_iceberg else "ship", "review")
        seen.wait_for(alert_id=raised.alert.id, change="cleared")
        assert {event.alert.id for event in seen.events if event.alert.labels} == {raised.alert.id}


@pytest.mark.parametrize("clip", sorted((DATA / "video").glob("*")), ids=lambda path: path.stem)
def test_an_ice_free_clip_raises_no_ice_alert_and_no_fault(clip):
    done = bergwatch("replay", clip, "--json")
    assert done.returncode == 0
    assert {event["kind"] for event in json_lines(done)} <= {"reduced_visibility"}
