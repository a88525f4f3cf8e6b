"""How results look in a terminal. Results go to stdout; notes and progress, to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import typer

if TYPE_CHECKING:
    from edge_service.alerts.alert import Event
    from edge_service.watch.status import CameraStatus

T = TypeVar("T")
_COLOURS = {"alarm": "red", "warning": "bright_yellow", "caution": "yellow"}


def say(line: str, colour: str | None = None, *, err: bool = False) -> None:
    """Names and ids are other people's text: control characters in them must do nothing."""
    if not line.isprintable():
        line = "".join(c if c.isprintable() else "?" for c in line)
    typer.secho(line, fg=colour, file=sys.stderr if err else sys.stdout)


def note(line: str, colour: str | None = None) -> None:
    say(line, colour, err=True)


def say_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def say_event(event: "Event", *, as_json: bool, video_s: float | None = None) -> None:
    if as_json:
        say_json(event.flat() | ({} if video_s is None else {"video_time_s": round(video_s, 2)}))
        return
    alert = event.alert
    when = f"{event.event_time:%d %b %H:%M:%SZ}" if video_s is None else f"{video_s:7.1f} s"
    ended = alert.state in ("rectified", "normal")
    what = f"{'cleared: ' * ended}{alert.summary}{f' by {event.actor}' * bool(event.actor)}"
    line = f"{when}  alert {alert.id:<3} {alert.priority.upper():7} {alert.state:12} {what}"
    say(line, None if ended else _COLOURS[alert.priority])


def camera_line(camera: "CameraStatus") -> str:
    state = (
        f"FAULT ({camera.fault})"
        if camera.fault
        else "watching"
        if camera.watching
        else "connecting"
    )
    details = [
        "PLAYBACK of a video file" * camera.playback,
        f"reduced visibility ({camera.reduced_visibility})" * bool(camera.reduced_visibility),
        "no horizon sweep" * (camera.watching and not camera.sweeping),
    ]
    return ", ".join(filter(None, (f"{camera.name}: {state}", *details)))


def with_progress(items: Iterable[T], what: str, total: float | None = None) -> Iterator[T]:
    """Shows a bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    shared = sys.stdout.isatty()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=shared
    ) as bar:
        yield from bar.track(items, total, description=what)
