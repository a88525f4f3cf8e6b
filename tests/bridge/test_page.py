import csv
import shutil
import signal
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.rig.daemon import Daemon
from benchmarks.rig.processes import wait_for
from edge_service.client import Client
from edge_service.formats.labels import read_labels
from tests.support import bergwatch, camera_table, needs

NAME = "=<img src=x onerror=alert(1)>"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=20_000)


@pytest.fixture
def daemon(tmp_path, berg_clip):
    with Daemon(
        tmp_path, settings=camera_table(berg_clip, NAME, loop=True, field_of_view_deg=60)
    ) as daemon:
        yield daemon


@pytest.fixture
def page(daemon):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, problems = browser.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: daemon.page in r.url or problems.append(r.url))
        page.goto(daemon.page)
        yield page
        browser.close()
    assert not problems


@needs("chromium")
def test_an_officers_watch_from_alert_to_training_data(daemon, page, tmp_path):
    expect(page.locator("#alerts .sounding").first).to_contain_text("to starboard")
    expect(page.locator("figure.live .marks div").first).to_be_visible()
    expect(page.locator("figcaption")).to_contain_text(f"{NAME}Watching · PLAYBACK")
    page.keyboard.press("s")
    expect(page.locator("#alerts")).to_contain_text("silenced")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#history")).to_contain_text("bridge page (127.0.0.1)")

    page.locator("#alerts button").click()
    page.get_by_role("button", name="Wrong").click()
    expect(page.locator("dialog pre")).to_have_text("Kept as wrong.")
    page.get_by_role("button", name="Right").click()
    expect(page.locator("dialog pre")).to_contain_text("NOT SENT")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Missed other ice").click()
    expect(page.locator("#toast")).to_contain_text("kept")

    bergwatch("export-frames", tmp_path / "frames", "--server", daemon.address)
    marked, missed = read_labels(tmp_path / "frames")
    assert (marked.labels, missed.labels) == ({"iceberg": True, "any_ice": True}, {"any_ice": True})
    assert marked.group == missed.group

    with Client(daemon.address) as client:
        wait_for(lambda: list(client.saved_frames("ice_log")))
    bergwatch("export-history", tmp_path / "log", "--server", daemon.address)
    for table in ("events.csv", "ice-log.csv"):
        row = next(csv.DictReader((tmp_path / "log" / table).read_text().splitlines()))
        assert (row["camera"], (tmp_path / "log" / row["picture"]).is_file()) == (f"'{NAME}", True)


@needs("chromium")
def test_night_is_dim_red_and_a_hung_daemon_is_unmistakable(daemon, page):
    expect(page.locator("figure.live")).to_be_visible()
    page.keyboard.press("n")
    blue, green, red = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR).T
    assert (blue.max() < 30, green.max() < 60, red.mean() < 70) == (True, True, True)

    daemon.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#lost")).to_be_visible(timeout=5000)
    expect(page.get_by_text("NO LIVE PICTURE")).to_be_visible(timeout=100)
    daemon.process.send_signal(signal.SIGCONT)
    expect(page.locator("#lost")).to_be_hidden()


@pytest.mark.parametrize(
    ("path", "headers", "body"),
    [
        ("api/command", {"Origin": "http://other.example"}, b'{"command": "acknowledge"}'),
        ("api/picture", {}, None),
        ("api/state", {"Host": "rebound.example", "X-Bergwatch": "1"}, None),
    ],
)
def test_other_sites_are_refused(daemon, path, headers, body):
    with pytest.raises(HTTPError) as caught:
        urlopen(Request(daemon.page + path, body, headers))
    assert caught.value.code == 403
