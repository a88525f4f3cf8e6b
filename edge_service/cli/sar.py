"""`classify-sar`: the ground station's command."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from edge_service.cli import options
from edge_service.cli.output import note, say, with_progress
from edge_service.errors import InputError

if TYPE_CHECKING:
    from edge_service.formats.review_sheet import ReviewSheet
    from edge_service.formats.verdicts import Format
    from edge_service.models.chip import BadChip, Chip, Verdict

    Chips = Iterable[Chip | BadChip]
    Answers = Iterator[Verdict | BadChip]

_BY_SUFFIX: dict[str, "Format"] = {
    ".csv": "csv",
    ".geojson": "geojson",
    ".json": "jsonl",
    ".jsonl": "jsonl",
}


def classify_sar(
    paths: Annotated[list[Path], Argument(help="JSON, .npy, .npz or TIFF files, or folders.")],
    servers: options.Servers = None,
    as_json: options.Json = False,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Write a .csv, .jsonl or .geojson file.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "csv", "kaggle", "geojson"] | None,
        Option(help="By default a table, or what the file's name says."),
    ] = None,
    review_sheet: Annotated[
        Path | None, Option(help="Write a picture of the chips that need review.")
    ] = None,
    bands: Annotated[
        str | None, Option(metavar="HH,HV", help="The bands' polarisations, in the files' order.")
    ] = None,
    scale: Annotated[
        Literal["db", "linear"] | None, Option(case_sensitive=False, help="The values' unit.")
    ] = None,
    pixel_spacing: Annotated[
        float | None, Option(min=0.01, help="In metres, where the file does not say.")
    ] = None,
    time: Annotated[
        str | None,
        Option(help="When the chips were taken (ISO 8601), where the file does not say."),
    ] = None,
    model: options.ModelFile = None,
    credentials: options.Credentials = None,
) -> None:
    """Tell ships from icebergs in SAR chips. Exits with 1 if any could not be read."""
    from edge_service.formats.chips import read_chips
    from edge_service.formats.review_sheet import ReviewSheet
    from edge_service.formats.tables import replacing
    from edge_service.formats.verdicts import write_verdicts

    format = (
        format
        or (output and _BY_SUFFIX.get(output.suffix.lower()))
        or ("jsonl" if as_json else None)
    )
    if output and not format:
        raise InputError(f"name the output {', '.join(_BY_SUFFIX)}, or give --format")
    if output and any(output.resolve() == path.resolve() for path in paths):
        raise InputError(f"{output} is also an input")
    if servers and model:
        raise InputError("--model works in process: leave out --server")
    sheet, tally = ReviewSheet(review_sheet) if review_sheet else None, Counter[str]()
    chips, again = tee(_declared(read_chips(paths), bands, scale, pixel_spacing, time))
    with ExitStack() as stack:
        if servers:
            answers = stack.enter_context(options.connect(servers, credentials)).classify_chips(
                chips
            )
        else:
            answers = _in_process(chips, model)
        answers = with_progress(_tallied(again, answers, tally, sheet), "chips")
        if format:
            file = stack.enter_context(replacing(output)) if output else sys.stdout
            write_verdicts(file, answers, format)
        else:
            _say_table(answers)
        if set(tally) == {"failed"}:
            raise Exit(1)  # leaves any earlier output file as it was
    if sheet:
        sheet.write()
    note(", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    raise Exit(int("failed" in tally))


def _declared(
    chips: "Chips", bands: str | None, scale: str | None, spacing: float | None, time: str | None
) -> "Chips":
    """Apply what the options say. They cannot overrule a file that says VV/VH."""
    from edge_service.formats.chip_fields import parse_time
    from edge_service.models.chip import HH_HV, Chip

    named = tuple(re.split(r"[,/ ]+", bands.strip().upper())) if bands else ()
    if bands and (
        len(set(named)) != 2 or len(named) != 2 or not set(named) <= {*HH_HV, "VV", "VH"}
    ):
        raise InputError("--bands is two of HH, HV, VV and VH, such as HH,HV")
    when = parse_time(time) if time else None

    def declare(chip: Chip) -> Chip:
        given: dict[str, Any] = {
            "polarisations": named if set(chip.polarisations) <= set(HH_HV) else None,
            "scale": scale,
            "pixel_spacing_m": chip.pixel_spacing_m or spacing,
            "time": chip.time or when,
        }
        return replace(chip, **{name: value for name, value in given.items() if value})

    if not (bands or scale or spacing or time):
        return chips
    return (declare(chip) if isinstance(chip, Chip) else chip for chip in chips)


def _in_process(chips: "Chips", model: Path | None) -> "Answers":
    from concurrent.futures import ThreadPoolExecutor

    import cv2

    from edge_service.models.chip import in_batches
    from edge_service.models.sar import SarModel
    from edge_service.models.session import load_model
    from edge_service.pipelining import started_ahead, usable_cores

    cv2.setNumThreads(1)
    sar, cores = load_model(SarModel, model), usable_cores()
    with ThreadPoolExecutor(cores) as pool:
        jobs = started_ahead(
            lambda batch: pool.submit(sar.classify, batch), in_batches(chips), cores + 1
        )
        for _, job in jobs:
            yield from job.result()


def _tallied(
    chips: "Chips", answers: "Answers", tally: Counter[str], sheet: "ReviewSheet | None"
) -> "Answers":
    from edge_service.models.chip import BadChip, Chip

    for answer, chip in zip(answers, chips, strict=True):
        if isinstance(answer, BadChip):
            tally["failed"] += 1
            note(f"error: {answer.id}: {answer.error}", "red")
        else:
            tally[answer.decision] += 1
            if sheet and answer.decision == "review" and isinstance(chip, Chip):
                sheet.add(chip, answer)
        yield answer


def _say_table(answers: "Answers") -> None:
    from edge_service.models.chip import Verdict

    for number, verdict in enumerate(a for a in answers if isinstance(a, Verdict)):
        if not number:
            say(f"{'id':24} {'p_iceberg':>9}  decision")
        p = "-" if verdict.p_iceberg is None else f"{verdict.p_iceberg:.3f}"
        say(f"{verdict.id:24} {p:>9}  {verdict.decision:8} {verdict.cause}".rstrip())
