"""The daemon against cameras that fail in the ways that real ones do."""

import signal
import socket
import threading
import time
from urllib.parse import quote
from urllib.request import urlopen

import psutil
import pytest

from benchmarks.rig.clips import encode, voyage_frames
from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import free_port, wait_for
from benchmarks.rig.rtsp import RtspCamera
from edge_service.client import Chip
from edge_service.models.pixels import resize
from tests.support import bergwatch, camera_table, needs

pytestmark = needs("ffmpeg", "mediamtx")


def test_a_mute_server_is_a_fault_and_cannot_hold_up_the_exit(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"rtsp://127.0.0.1:{mute.getsockname()[1]}/x"
        with Daemon(tmp_path, "--camera", url) as daemon, Listener(daemon.address) as seen:
            assert seen.wait_for(kind="camera_fault", timeout_s=10).alert.cause == "mute"
            children = psutil.Process(daemon.process.pid).children()
            daemon.process.terminate()
            assert daemon.process.wait(3) == 0
            assert not psutil.wait_procs(children, 3)[1]


def test_cameras_fail_alone_and_only_the_last_one_sounds(tmp_path, berg_clip, ship):
    with RtspCamera(tmp_path) as camera:
        camera.publish(berg_clip)
        settings = camera_table(camera.url) + camera_table(
            f"rtsp://127.0.0.1:{free_port()}/x", "aft"
        )
        with Daemon(tmp_path, settings=settings) as daemon, Listener(daemon.address) as seen:
            berg = seen.wait_for(kind="iceberg", camera="bow")
            seen.wait_for(
                kind="camera_fault", camera="aft", cause="unreachable", priority="caution"
            )
            assert next(seen.client.classify_chips([Chip("a", ship)])).decision == "ship"

            camera.server.send_signal(signal.SIGSTOP)
            fault = seen.wait_for(
                berg.sequence, 10, camera="bow", cause="stalled", priority="warning"
            )
            camera.server.send_signal(signal.SIGCONT)
            camera.publish(berg_clip)
            seen.wait_for(fault.sequence, alert_id=fault.alert.id, change="cleared")
            assert not [
                e for e in seen.events if e.alert.kind == "iceberg" and e.change == "cleared"
            ]


def test_a_stream_that_falls_behind_is_a_fault(tmp_path, sea_clip):
    with RtspCamera(tmp_path) as camera:
        camera.publish(sea_clip, speed=0.4)
        with Daemon(tmp_path, "--camera", camera.url) as daemon, Listener(daemon.address) as seen:
            assert seen.wait_for(kind="camera_fault", cause="lagging").alert.sounding


def test_the_resolution_may_change_mid_stream(tmp_path):
    small = encode(
        tmp_path / "a.ts", (resize(f, (640, 360)) for f in voyage_frames([(0, 3)], 5)), 5
    )
    codec = ("-c:v", "libx264", "-preset", "ultrafast", "-output_ts_offset", "3")
    large = encode(tmp_path / "b.ts", voyage_frames([(12, 16)], 5), 5, codec)
    (tmp_path / "both.ts").write_bytes(small.read_bytes() + large.read_bytes())
    with (
        Daemon(tmp_path, "--camera", tmp_path / "both.ts") as daemon,
        Listener(daemon.address) as seen,
    ):
        berg = seen.wait_for(kind="iceberg", playback=True)
        assert berg.alert.region[0] < 0.6 < berg.alert.region[2]
        assert seen.wait_for(kind="camera_fault").alert.cause == "ended"
        assert "PLAYBACK" in bergwatch("status", "--server", daemon.address).stdout


def test_a_password_appears_nowhere(tmp_path, berg_clip):
    with RtspCamera(tmp_path, "Xyzzy@#Plugh") as camera:
        camera.publish(berg_clip)
        wrong = camera.url.replace("Plugh", "%Plugh")
        with (
            Daemon(tmp_path / "d", "--camera", camera.url, "--camera", wrong) as daemon,
            Listener(daemon.address) as seen,
        ):
            seen.wait_for(kind="iceberg", camera="camera1")
            seen.wait_for(kind="camera_fault", camera="camera2")
            parent = psutil.Process(daemon.process.pid)
            everything = [
                daemon.log,
                str(
                    [
                        process.as_dict(["cmdline", "environ"])
                        for process in (parent, *parent.children())
                        if process.is_running()
                    ]
                ),
                str(seen.client.status()),
                urlopen(f"{daemon.page}metrics").read().decode(),
                *(file.read_text("latin-1") for file in daemon.state_dir.iterdir()),
            ]
    assert "bergwatch_camera_watching" in everything[3]
    assert not [text for text in everything if "Xyzzy" in text or quote("Plugh") in text]


@pytest.fixture
def slow_post(tmp_path, ice_model, sea_clip):
    """A camera's thread in this process, whose model takes as long as the test says."""
    from edge_service.alerts.event_log import EventLog
    from edge_service.config import CameraSettings, Settings
    from edge_service.lookout.lookout import Lookout
    from edge_service.navigation.own_ship import OwnShip
    from edge_service.watch.desk import Desk
    from edge_service.watch.post import Post
    from edge_service.watch.sentry import Sentry

    class SlowLookout(Lookout):
        delay_s, released = 1.0, threading.Event()

        def look(self, *arguments, **options):
            self.released.wait(self.delay_s)
            return super().look(*arguments, **options)

    defaults = Settings()
    with RtspCamera(tmp_path) as camera:
        camera.publish(sea_clip)
        sentry = Sentry("bow", SlowLookout(ice_model), defaults.alerts, playback=False)
        desk = Desk(EventLog(None, defaults.journal), defaults.alerts, OwnShip())
        post = Post(CameraSettings(name="bow", source=camera.url), sentry, desk)
        post.start()
        yield post
        SlowLookout.released.set()
        post.stop()
        post.join(5)


def test_a_slow_model_gets_fresh_frames_and_a_stalled_one_is_a_fault(slow_post):
    wait_for(lambda: slow_post.status().frames_scored >= 7)
    ages = [time.sleep(0.2) or slow_post.status().frame_age_s for _ in range(10)]
    assert min(ages) < 2.5  # reading in order, it would be over 6 s by now
    slow_post.sentry.lookout.delay_s = 60
    assert wait_for(lambda: slow_post.status().fault, 10) == "model_stalled"
