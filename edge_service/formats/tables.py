"""CSV that is safe to open in a spreadsheet, GeoJSON points, and files that appear whole."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from edge_service.errors import InputError

Row = Mapping[str, Any]


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A failed or interrupted write leaves the file that was there."""
    partial = path.with_name(f".{path.name}.partial")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"cannot write {path}: give a file in a folder that exists")
    try:
        with partial.open("w", newline="", encoding="utf-8", errors="replace") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return json.dumps(value) if isinstance(value, dict | list) else value


def write_geojson(file: TextIO, rows: Iterable[Row], **members: Any) -> None:
    """A point for each row's `latitude` and `longitude`; a row without them has no geometry."""
    file.write(json.dumps({"type": "FeatureCollection", **members})[:-1] + ', "features": [')
    for number, row in enumerate(rows):
        properties = dict(row)
        place = [properties.pop("longitude", None), properties.pop("latitude", None)]
        point = None if None in place else {"type": "Point", "coordinates": place}
        feature = {"type": "Feature", "geometry": point, "properties": properties}
        file.write("," * bool(number) + "\n" + json.dumps(feature, separators=(",", ":")))
    file.write("\n]}\n")
