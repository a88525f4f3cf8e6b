"""Getting records out of a daemon, and sightings into one."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from edge_service.cli import options
from edge_service.cli.output import note, say_event
from edge_service.command_line import new_app
from edge_service.errors import InputError, NotFoundError
from edge_service.limits import DEFAULT_ADDRESS

if TYPE_CHECKING:
    from edge_service.client import Client
    from edge_service.watch.records import SavedFrame

sightings = new_app("Carry satellite sightings from a ground station to a ship.")
After = Annotated[int, options.After]
NewFolder = Annotated[Path, Argument(help="A new or empty folder.")]

_ONE_ENCOUNTER = timedelta(hours=1)
_EVENT_COLUMNS = (
    *("sequence", "event_time", "alert_id", "change", "kind", "priority", "state", "camera"),
    *("message", "cause", "actor", "bearing_deg", "true_bearing_deg", "latitude", "longitude"),
    *("scores", "model", "playback", "epoch", "picture"),
)
_ICE_LOG_COLUMNS = ("frame_time", "camera", "latitude", "longitude", "fault", "playback", "picture")


def history(
    server: options.Server = DEFAULT_ADDRESS,
    after: After = 0,
    as_json: options.Json = False,
    credentials: options.Credentials = None,
) -> None:
    """List the journal's events, oldest first."""
    with options.connect(server, credentials) as client:
        for event in client.history(after):
            say_event(event, as_json=as_json)


def export_history(
    folder: NewFolder,
    server: options.Server = DEFAULT_ADDRESS,
    after: After = 0,
    credentials: options.Credentials = None,
) -> None:
    """Write the events and the hourly ice log as CSV, with their pictures."""
    from edge_service.formats.tables import replacing, write_csv
    from edge_service.models.labels import LABELS

    with options.connect(server, credentials) as client:
        client.status()
        _make_empty(folder)
        with replacing(folder / "events.csv") as file:
            write_csv(file, _EVENT_COLUMNS, _event_rows(client, after, folder))
        with replacing(folder / "ice-log.csv") as file:
            rows = (_ice_log_row(frame, folder) for frame in client.saved_frames("ice_log"))
            write_csv(file, (*_ICE_LOG_COLUMNS, *LABELS), rows)
    note(f"wrote events.csv, ice-log.csv and images/ in {folder}")


def _event_rows(client: "Client", after: int, folder: Path) -> Iterator[dict[str, Any]]:
    from edge_service.client import ServerError

    for event in client.history(after):
        row = event.flat()
        name = f"images/event-{event.evidence_sequence}.jpg"
        try:
            if event.evidence_sequence and not (folder / name).exists():
                (folder / name).write_bytes(client.evidence(event.evidence_sequence))
        except ServerError as error:
            if error.code.name != "NOT_FOUND":  # retention has dropped it
                raise
        kept = event.evidence_sequence and (folder / name).exists()
        yield row | (row["position"] or {}) | {"picture": name if kept else ""}


def _ice_log_row(frame: "SavedFrame", folder: Path) -> dict[str, Any]:
    name = f"images/ice-log-{frame.id}.jpg" if frame.jpeg else ""
    if name:
        (folder / name).write_bytes(frame.jpeg)
    row = frame.model_dump(mode="json", exclude={"jpeg"})
    return row | (row["position"] or {}) | frame.scores | {"picture": name}


def export_frames(
    folder: NewFolder,
    server: options.Server = DEFAULT_ADDRESS,
    credentials: options.Credentials = None,
) -> None:
    """Write the frames that officers marked, as a data set for bergwatch-train."""
    with options.connect(server, credentials) as client:
        if next(client.saved_frames("mark"), None) is None:
            raise NotFoundError("no frame has been marked yet")
        _make_empty(folder)
        note(f"wrote {_write_data_set(client.saved_frames('mark'), folder)} frames to {folder}")


def _write_data_set(frames: Iterable["SavedFrame"], folder: Path) -> int:
    """Frames within an hour of each other, from any camera, are one group."""
    from edge_service.formats.labels import LabelledPhoto, write_labels

    marks = []
    for frame in frames:
        path = folder / f"images/{frame.frame_time:%Y%m%dT%H%M%S}-{frame.id}.jpg"
        path.write_bytes(frame.jpeg)
        marks.append((frame.frame_time, path, frame.label, frame.present))
    photos, previous, group = [], None, ""
    for time, path, label, present in sorted(marks):
        if previous is None or time - previous > _ONE_ENCOUNTER:
            group = f"encounter-{time:%Y%m%d-%H%M}"
        previous = time
        photos.append(LabelledPhoto(path, "train", group, {label: present}, "deck"))
    write_labels(folder, photos)
    return len(photos)


def _make_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty")
    (folder / "images").mkdir(parents=True)


@sightings.command("export")
def export_sightings(
    file: Annotated[Path, Argument(help="The GeoJSON file to write.")],
    server: options.Server = DEFAULT_ADDRESS,
    credentials: options.Credentials = None,
) -> None:
    """Write the sightings that have not expired."""
    from edge_service.alerts.sightings_file import write_sightings

    with options.connect(server, credentials) as client:
        current = list(client.sightings())
    write_sightings(file, current)
    note(f"wrote {len(current)} sightings to {file}")


@sightings.command("import")
def import_sightings(
    files: Annotated[list[Path], Argument(help="GeoJSON files from `sightings export`.")],
    server: options.Server = DEFAULT_ADDRESS,
    credentials: options.Credentials = None,
) -> None:
    """Merge sightings into a daemon. Safe to repeat."""
    from edge_service.alerts.sightings_file import read_sightings

    read = [sighting for file in files for sighting in read_sightings(file)]
    with options.connect(server, credentials) as client:
        note(f"{len(read)} sightings read, {client.import_sightings(read)} of them new")
