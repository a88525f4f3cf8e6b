"""`demo`: the real daemon and the shipped model, on a simulated voyage."""

import json
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from edge_service.cli import options
from edge_service.cli.output import say, say_event
from edge_service.errors import BergwatchError

if TYPE_CHECKING:
    from edge_service.client import Client

_SETTINGS = """
listen = "127.0.0.1:0"
state_dir = "state"

[[cameras]]
name = "simulated voyage"
source = "voyage.avi"
field_of_view_deg = {field_of_view}
loop = true
"""
_NEXT_STEPS = (
    ("your camera", "serve --camera rtsp://HOST/PATH"),
    ("its alerts", "alerts"),
    ("your video", "replay VIDEO"),
    ("your photos", "classify FOLDER"),
)


def demo(
    repeat: Annotated[bool, Option("--repeat", help="Sail again and again, until Ctrl-C.")] = False,
) -> None:
    """Watch a simulated voyage: open sea, then an iceberg that draws near."""
    from edge_service.camera import simulation

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the daemon is stopped too
    say("Rendering a SIMULATED voyage. The model has never seen these pictures.")
    with tempfile.TemporaryDirectory() as folder:
        simulation.write_voyage(Path(folder, "voyage.avi"))
        config = Path(folder, "settings.toml")
        config.write_text(_SETTINGS.format(field_of_view=simulation.FIELD_OF_VIEW_DEG))
        command = [sys.executable, "-m", "edge_service", "serve", "--config", str(config)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
            try:
                ready = _wait_until_ready(daemon)
                say(f"The daemon is watching. The bridge page is at {ready['page']}")
                say(f"Open sea first; the voyage lasts {simulation.DURATION_S} seconds.")
                with options.connect(ready["listen"], None) as client:
                    _narrate(client, None if repeat else simulation.DURATION_S + 10)
            finally:
                daemon.terminate()
    say("")
    say("That was a simulation (--repeat keeps it and its page running). Now try:")
    program = Path(sys.argv[0]) if Path(sys.argv[0]).name == "bergwatch" else Path("bergwatch")
    program = program.relative_to(Path.cwd()) if program.is_relative_to(Path.cwd()) else program
    for what, arguments in _NEXT_STEPS:
        say(f"  {what + ':':13} {program} {arguments}")


def _wait_until_ready(daemon: "subprocess.Popen[str]") -> dict[str, str]:
    assert daemon.stderr
    line = ""
    for line in daemon.stderr:
        if line.startswith("{") and "listen" in (ready := json.loads(line)):
            threading.Thread(target=daemon.stderr.read, daemon=True).start()  # or the pipe fills
            return dict(ready)
    raise BergwatchError(f"the daemon did not start: {line.strip()}")


def _narrate(client: "Client", within_s: float | None) -> None:
    """Until the iceberg's alerts have all cleared; for ever if `within_s` is None."""
    from edge_service.client import Event, LinkLost, Snapshot

    start, present = time.monotonic(), set[int]()
    for item in client.follow():
        if isinstance(item, LinkLost):
            raise BergwatchError(item.reason)
        for event in item.standing if isinstance(item, Snapshot) else [item]:
            if not isinstance(event, Event):
                continue
            say_event(event, as_json=False)
            if event.alert.kind == "iceberg" and event.change == "raised":
                present.add(event.alert.id)
            elif event.alert.id in present and event.change == "cleared":
                present.remove(event.alert.id)
                if within_s and not present:
                    return
        if within_s and time.monotonic() - start > within_s:
            raise BergwatchError("the voyage ended without the iceberg being reported and cleared")
