import os
import resource
import shutil
import signal
import socket

from benchmarks import endurance
from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import wait_for
from edge_service.client import Client, Snapshot
from tests.support import assert_fails_in_one_line, bergwatch, camera_table, json_lines, needs


def test_a_busy_port_a_busy_state_folder_and_a_missing_model_each_get_one_line(station, tmp_path):
    anywhere = ("serve", "--listen", "127.0.0.1:0", "--state-dir")
    assert_fails_in_one_line(
        bergwatch("serve", "--listen", station.address, "--state-dir", tmp_path), "port is in use"
    )
    assert_fails_in_one_line(bergwatch(*anywhere, station.state_dir), "another bergwatch")
    (tmp_path / "s.toml").write_text('[models]\nice = "gone.onnx"')
    assert_fails_in_one_line(
        bergwatch(*anywhere, tmp_path, "--config", tmp_path / "s.toml"), "gone.onnx: no such file"
    )
    assert "ground station" in station.log


def test_an_alert_is_answered_by_name_and_stands_through_a_kill(tmp_path, berg_clip):
    with Daemon(tmp_path, settings=camera_table(berg_clip, loop=True)) as daemon:
        server = ("--server", daemon.address, "--json")
        assert "NO ONE IS RECEIVING" in bergwatch("status", *server[:2]).stdout
        with Listener(daemon.address) as seen:
            berg = seen.wait_for(kind="iceberg")
            assert seen.client.evidence(berg.evidence_sequence).startswith(b"\xff\xd8")
            assert berg.model == seen.client.status().ice_model
        assert json_lines(bergwatch("silence", *server))[0]["state"] == "silenced"
        (answer,) = json_lines(bergwatch("ack", berg.alert.id, "--officer", "second mate", *server))
        assert answer["actor"] == "second mate (127.0.0.1)"
        assert_fails_in_one_line(bergwatch("ack", 99, *server), "no alert 99")

        daemon.kill()
        daemon.start()
        with Client(daemon.address) as client:
            wait_for(lambda: client.status().cameras[0].frames_scored > 5)
            assert [e.alert.id for e in client.status().standing] == [berg.alert.id]
        changes = [event["change"] for event in json_lines(bergwatch("history", *server))]
        assert changes.count("raised") == 1
        assert changes.index("silenced") < changes.index("acknowledged")


def test_sighup_takes_new_thresholds_and_keeps_the_old_model_if_the_new_is_bad(
    tmp_path, sea_clip, ice_model
):
    model = shutil.copy(ice_model.path, tmp_path / "ice.onnx")
    settings = '[models]\nice = "ice.onnx"\n' + camera_table(sea_clip, loop=True)
    with Daemon(tmp_path, settings=settings) as daemon, Listener(daemon.address) as seen:
        model.write_bytes(b"half a download")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "reload failed" in daemon.log and seen.client.status().cameras[0].watching)
        assert seen.client.status().ice_model == ice_model.id
        shutil.copy(ice_model.path, model)
        daemon.config.write_text(settings + "thresholds = { iceberg = 1e-9 }")
        daemon.process.send_signal(signal.SIGHUP)
        assert seen.wait_for(kind="iceberg").sequence == 1


def test_a_full_disk_is_a_fault_and_alerts_go_on(tmp_path, berg_clip):
    with (
        Daemon(tmp_path, settings=camera_table(berg_clip, loop=True)) as daemon,
        Listener(daemon.address) as seen,
    ):
        before = seen.wait_for(kind="iceberg")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (8192, -1))
        (answer,) = seen.client.acknowledge("all")
        assert (answer.durable, answer.epoch != before.epoch) == (False, True)
        seen.wait_for(kind="journal_fault", priority="warning")
        assert "log_replaced" in [
            item.reason for _, item in seen.items if isinstance(item, Snapshot)
        ]


def test_systemd_hears_ready_then_the_watchdog_then_stopping(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0bergwatch-test-{os.getpid()}")
        systemd.settimeout(20)
        with Daemon(
            tmp_path, env=os.environ | {"NOTIFY_SOCKET": f"@bergwatch-test-{os.getpid()}"}
        ) as daemon:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            daemon.process.terminate()
            assert (daemon.process.wait(3), systemd.recv(99)) == (0, b"STOPPING=1")


@needs("ffmpeg")
def test_kills_lose_nothing_that_a_client_saw(tmp_path):
    figures = endurance.kills(tmp_path, 3)
    assert figures["gapless"]
    assert figures["same_as_journal"]


@needs("ffmpeg", "mediamtx")
def test_camera_drops_leak_nothing(tmp_path):
    figures = endurance.drops(tmp_path, 4)
    assert figures["last"]["descriptors"] <= figures["early"]["descriptors"] + 1
    assert figures["last"]["memory_mb"] < 300


@needs("ffmpeg")
def test_a_short_soak_leaks_no_descriptors(tmp_path):
    figures = endurance.soak(tmp_path, 8)
    assert figures["events"] > 3
    assert figures["last"]["descriptors"] <= figures["early"]["descriptors"] + 2


@needs("ffmpeg", "mediamtx")
def test_a_crowd_with_one_who_never_reads_is_served_during_a_flood(tmp_path):
    assert endurance.crowd(tmp_path, 50, 5)["deliveries"] >= 49


@needs("ffmpeg")
def test_a_black_link_is_noticed_and_nothing_is_lost(tmp_path):
    figures = endurance.black_link(tmp_path)
    assert figures["noticed_after_s"] < 30
    assert figures["events_while_black"] > 0
    assert figures["gapless"]
