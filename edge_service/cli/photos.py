"""`classify`: photos and folders of photos."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from edge_service.cli import options
from edge_service.cli.output import note, say, say_json, with_progress
from edge_service.errors import InputError

if TYPE_CHECKING:
    from edge_service.client import Client
    from edge_service.watch.photo_result import PhotoResult

Classify = Callable[[Path], "PhotoResult"]


def classify(
    paths: Annotated[list[Path], Argument(help="Photos, or folders of them.")],
    servers: options.Servers = None,
    as_json: options.Json = False,
    sweep: Annotated[bool, Option(help="Sweep large photos' horizons for small icebergs.")] = True,
    heatmap: Annotated[
        Path | None, Option(metavar="DIR", help="Write pictures of where the ice is.")
    ] = None,
    model: options.ModelFile = None,
    credentials: options.Credentials = None,
) -> None:
    """Score photos for ice. Exits with 1 if any could not be read."""
    from concurrent.futures import ThreadPoolExecutor

    from edge_service.formats.folders import find_files
    from edge_service.formats.photos import PHOTO_SUFFIXES
    from edge_service.pipelining import started_ahead, usable_cores

    if servers and (heatmap or model):
        raise InputError("--heatmap and --model work in process: leave out --server")
    files, failed, not_assessed = find_files(paths, PHOTO_SUFFIXES), False, ""
    with ExitStack() as stack:
        if servers:
            one = _on_server(
                stack.enter_context(options.connect(servers, credentials)), sweep=sweep
            )
        else:
            one = _in_process(model, _heatmap_files(files, heatmap), sweep=sweep)
        pool = stack.enter_context(ThreadPoolExecutor(usable_cores()))
        jobs = started_ahead(lambda file: pool.submit(one, file), files, 2 * usable_cores())
        for file, job in with_progress(jobs, "photos", len(files)):
            try:
                result = job.result()
            except InputError as error:
                failed = True
                note(f"error: {file}: {error}", "red")
                if as_json:
                    say_json({"file": str(file), "error": str(error)})
                continue
            if as_json:
                say_json({"file": str(file)} | result.model_dump(mode="json"))
                continue
            found = ", ".join(f"{label} {result.scores[label]:.2f}" for label in result.detected)
            say(f"{file}: {found or 'no ice detected'}", "yellow" if found else None)
            not_assessed = ", ".join(result.not_assessed)
    if not_assessed:
        note(f"not assessed by this model: {not_assessed}")
    raise Exit(int(failed))


def _heatmap_files(files: list[Path], folder: Path | None) -> dict[Path, Path]:
    """Photos from different folders can share a name, so repeats are numbered."""
    from collections import Counter

    if folder is None:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    seen, names = Counter[str](), {}
    for file in files:
        seen[file.stem] += 1
        number = f".{seen[file.stem]}" if seen[file.stem] > 1 else ""
        names[file] = folder / f"{file.stem}.heatmap{number}.jpg"
    return names


def _in_process(model: Path | None, heatmaps: dict[Path, Path], *, sweep: bool) -> Classify:
    import cv2

    from edge_service.formats.photos import decode_photo, encode_jpeg, read_photo_bytes
    from edge_service.lookout.lookout import Lookout
    from edge_service.lookout.overlay import heatmap
    from edge_service.lookout.view import View
    from edge_service.models.ice import IceModel
    from edge_service.models.session import load_model
    from edge_service.watch.photo_result import PhotoResult

    cv2.setNumThreads(1)
    ice = load_model(IceModel, model)
    lookout = Lookout(ice, View(sweep=sweep))

    def one(file: Path) -> PhotoResult:
        picture = decode_photo(read_photo_bytes(file), lookout.needed_width)
        look = lookout.look(picture)
        if file in heatmaps:
            heatmaps[file].write_bytes(encode_jpeg(heatmap(picture, look, ice.card.input_size)))
        return PhotoResult.of(look, ice.id)

    return one


def _on_server(client: "Client", *, sweep: bool) -> Classify:
    from edge_service.client import ServerError
    from edge_service.formats.photos import read_photo_bytes

    def one(file: Path) -> "PhotoResult":
        try:
            return client.classify_photo(read_photo_bytes(file), sweep=sweep)
        except ServerError as error:
            if error.code.name in ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"):
                raise InputError(str(error)) from None
            raise

    return one
