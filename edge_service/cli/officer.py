"""`alerts`, `status`, `ack` and `silence`: the watch from a terminal."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from edge_service.cli import options
from edge_service.cli.output import camera_line, note, say, say_event, say_json
from edge_service.limits import DEFAULT_ADDRESS

if TYPE_CHECKING:
    from edge_service.client import Event

AlertId = Annotated[
    int | None, Argument(min=1, max=2**63 - 1, help="An alert's number; by default, all of them.")
]
Officer = Annotated[str, Option(envvar=["USER", "LOGNAME"], help="Your name, for the journal.")]
_GAPS = {
    "events_dropped": "retention has dropped events that were not received",
    "log_replaced": "the daemon's journal was replaced; these are the alerts now standing",
}


def alerts(
    server: options.Server = DEFAULT_ADDRESS,
    after: Annotated[int | None, options.After] = None,
    as_json: options.Json = False,
    credentials: options.Credentials = None,
) -> None:
    """Follow the alerts: first those now standing, then each change."""
    from edge_service.client import Event, Heartbeat, Snapshot

    health = None
    with options.connect(server, credentials) as client:
        for item in client.follow(after):
            if isinstance(item, Event):
                say_event(item, as_json=as_json)
            elif isinstance(item, Snapshot):
                if item.reason in _GAPS:
                    note(_GAPS[item.reason], "yellow")
                for event in item.standing:
                    say_event(event, as_json=as_json)
            elif isinstance(item, Heartbeat):
                now = (
                    "; ".join(map(camera_line, item.cameras)) or "a ground station, with no camera"
                )
                if now != health:
                    note(f"connected: {now}")
                health = now
            else:
                health = None
                note(f"NO WATCH: {item.reason} Trying again.", "red")


def status(
    server: options.Server = DEFAULT_ADDRESS,
    as_json: options.Json = False,
    credentials: options.Credentials = None,
) -> None:
    """Show the cameras' health, the standing alerts and the models."""
    with options.connect(server, credentials) as client:
        now = client.status()
    if as_json:
        say_json(now.model_dump(mode="json") | {"standing": [e.flat() for e in now.standing]})
        return
    say(f"bergwatch {now.version} at {server}, with models {now.ice_model} and {now.sar_model}")
    for camera in now.cameras:
        frames = f"; {camera.frames_scored} frames scored, {camera.width}x{camera.height}"
        say(camera_line(camera) + frames * camera.watching, "red" if camera.fault else None)
    if not now.cameras:
        say("A ground station: no camera, so no ice watch.")
    elif now.receivers:
        say(f"Receiving alerts: {', '.join(now.receivers)}")
    else:
        say("NO ONE IS RECEIVING ALERTS: open the bridge page, or connect a client.", "red")
    if now.own_ship.position:
        say(f"Own ship: {now.own_ship.position}")
    say(f"Not assessed: {', '.join(now.not_assessed) or 'none'}")
    say(f"Journal: {now.cursor.sequence} events" + ("" if now.durable else ", NOT being saved"))
    say(f"Standing alerts: {len(now.standing)}")
    for event in now.standing:
        say_event(event, as_json=False)


def ack(
    alert_id: AlertId = None,
    server: options.Server = DEFAULT_ADDRESS,
    officer: Officer = "",
    as_json: options.Json = False,
    credentials: options.Credentials = None,
) -> None:
    """Acknowledge an alert, or all of them."""
    with options.connect(server, credentials) as client:
        _say_changes(client.acknowledge(alert_id or "all", officer), as_json=as_json)


def silence(
    alert_id: AlertId = None,
    server: options.Server = DEFAULT_ADDRESS,
    officer: Officer = "",
    as_json: options.Json = False,
    credentials: options.Credentials = None,
) -> None:
    """Stop the sound for 30 seconds."""
    with options.connect(server, credentials) as client:
        _say_changes(client.silence(alert_id or "all", officer), as_json=as_json)


def _say_changes(events: list["Event"], *, as_json: bool) -> None:
    for event in events:
        say_event(event, as_json=as_json)
    if not events:
        note("no alert needed it")
