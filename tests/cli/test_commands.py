import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.rig.clips import encode, voyage_frames
from benchmarks.rig.processes import free_port
from edge_service.formats.photos import encode_jpeg
from tests.support import (
    assert_fails_in_one_line,
    bergwatch,
    camera_table,
    json_lines,
    kaggle_record,
    needs,
)


@pytest.fixture(params=["in process", "on a server"])
def where(request, station):
    return () if request.param == "in process" else ("--server", station.address)


def test_help_imports_nothing_heavy_and_training_names_its_extra():
    script = "import sys, edge_service.cli; print({'numpy', 'grpc', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
    script = "import sys; sys.modules['torch'] = None; from training.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert_fails_in_one_line(done, "'.[train]'")


def test_classify_a_folder_with_one_bad_photo(tmp_path, voyage, where):
    for name, data in (
        ("a.JPG", encode_jpeg(voyage.frame(15))),
        ("b.jpg", b""),
        ("c.jpg", encode_jpeg(voyage.frame(1))),
    ):
        (tmp_path / name).write_bytes(data)
    done = bergwatch("classify", tmp_path, "--json", *where)
    berg, bad, sea = json_lines(done)
    assert (done.returncode, bad["error"], sea["detected"]) == (1, "the photo is empty", [])
    assert {"iceberg", "any_ice"} <= set(berg["detected"])


def test_heatmaps_of_photos_with_the_same_name_are_both_kept(tmp_path, voyage):
    for name in ("a.jpg", "a.jpeg"):
        (tmp_path / name).write_bytes(encode_jpeg(voyage.frame(15)))
    assert bergwatch("classify", tmp_path, "--heatmap", tmp_path / "maps").returncode == 0
    assert len(list((tmp_path / "maps").iterdir())) == 2


def test_classify_sar_writes_each_format(tmp_path, ship, where):
    place = {"latitude": 70, "longitude": -50, "time": "2026-05-01T09:30Z"}
    records = [
        kaggle_record("=1+1", ship, **place),
        kaggle_record("swapped", ship[::-1]),
        kaggle_record("nan", ship * np.nan),
    ]
    (chips := tmp_path / "chips.json").write_text(json.dumps(records))
    done = bergwatch(
        "classify-sar", chips, "--json", "--review-sheet", tmp_path / "review.png", *where
    )
    assert [row.get("decision") for row in json_lines(done)] == ["ship", "review", None]
    assert (done.returncode, (tmp_path / "review.png").exists()) == (1, True)

    bergwatch("classify-sar", chips, "-o", tmp_path / "out.geojson", *where)
    first, second, _ = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert (first["geometry"]["coordinates"], second["geometry"]) == ([-50, 70], None)
    bergwatch("classify-sar", chips, "-o", tmp_path / "out.csv", "--format", "kaggle", *where)
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert (header, [row[0] for row in rows]) == (["id", "is_iceberg"], ["'=1+1", "swapped", "nan"])
    assert all(0 <= float(row[1]) <= 1 for row in rows)


def test_options_say_what_the_bands_are(tmp_path, ship):
    np.save(tmp_path / "chip.npy", 10 ** (ship[::-1] / 10))
    declared = ("--scale", "linear", "--bands", "hv,hh")
    for options, decision in (
        ((), "review"),
        (declared, "ship"),
        ((*declared, "--pixel-spacing", 40), "review"),
    ):
        assert (
            json_lines(bergwatch("classify-sar", tmp_path, "--json", *options))[0]["decision"]
            == decision
        )


def test_a_failed_job_leaves_the_earlier_output(tmp_path):
    (tmp_path / "out.csv").write_text("yesterday's work")
    assert_fails_in_one_line(
        bergwatch("classify-sar", tmp_path / "typo.json", "-o", tmp_path / "out.csv"),
        "No such file",
    )
    assert (tmp_path / "out.csv").read_text() == "yesterday's work"


def test_no_daemon_is_one_line():
    assert_fails_in_one_line(
        bergwatch("status", "--server", f"127.0.0.1:{free_port()}"), "cannot reach"
    )


@needs("ffmpeg")
def test_replay_keeps_the_videos_clock(tmp_path):
    clip = encode(tmp_path / "clip.mp4", voyage_frames([(0, 2), (14, 16), (-7, 0)], 10), 10)
    raised, cleared = json_lines(bergwatch("replay", clip, "--json"))
    assert (raised["sequence"], raised["kind"], raised["state"]) == (1, "iceberg", "active")
    assert (raised["video_time_s"], cleared["video_time_s"]) == pytest.approx((2.8, 8.8), abs=0.3)
    clip.write_bytes(b"not a video")
    assert_fails_in_one_line(bergwatch("replay", clip), "not a video")


@needs("ffmpeg")
def test_an_iceberg_that_draws_near_on_a_steady_bearing_sounds_again(tmp_path):
    clip = encode(tmp_path / "clip.mp4", voyage_frames([(5, 16)], 5), 5)
    raised, grown, *_ = json_lines(bergwatch("replay", clip, "--json"))
    assert (grown["alert_id"], grown["cause"]) == (raised["alert_id"], "closing")


def test_doctor_names_each_failure_and_its_remedy(tmp_path, sea_clip):
    settings = 'state_dir = "state"\njournal.max_megabytes = 1\n' + camera_table(
        sea_clip, field_of_view_deg=60
    )
    (tmp_path / "s.toml").write_text(
        settings + camera_table(f"rtsp://127.0.0.1:{free_port()}/x", "aft")
    )
    done = bergwatch("doctor", "--config", tmp_path / "s.toml", "--snapshots", tmp_path)
    assert done.returncode == 1
    assert "ok    camera bow: 1280x720" in done.stdout
    assert "FAIL  camera aft: cannot be reached or opened\n      To mend it" in done.stdout
    assert (tmp_path / "bow.snapshot.jpg").exists()


def test_the_demo_raises_one_iceberg_alert_and_clears_it():
    done = bergwatch("demo")
    assert done.returncode == 0, done.stderr
    assert "SIMULATED" in done.stdout
    assert "alert 1   WARNING active       Iceberg" in done.stdout
    assert "cleared: Iceberg" in done.stdout
    assert "alert 2" not in done.stdout
