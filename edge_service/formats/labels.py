"""The labels CSV of a photo data set, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from edge_service.errors import InputError
from edge_service.models.labels import ANY_ICE, ICE_CLASSES, LABELS
from edge_service.models.pixels import Box

LABELS_FILE = "labels.csv"
_COLUMNS = ("file", "split", "group", "view", *LABELS, "berg_box")
_YES, _NO = r"1([.,]0+)?(e\+0+)?|true|yes|y", r"0([.,]0+)?(e\+0+)?|false|no|n"
_UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?")


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    split: str
    group: str
    labels: Mapping[str, bool]
    """A label that is absent is unknown."""
    view: str = ""
    berg_box: Box | None = None


def read_labels(source: Path) -> list[LabelledPhoto]:
    """Read a labels CSV, or the one in a data set's folder."""
    path = source / LABELS_FILE if source.is_dir() else source
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8: save it as 'CSV UTF-8'") from None
    photos: dict[Path, LabelledPhoto] = {}
    for line, row in _rows(text, path):
        try:
            photo = _photo(row, path.parent)
            if photos.setdefault(photo.path, photo) != photo:
                raise InputError(f"{row['file']} is listed twice, with different values")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not photos:
        raise InputError(f"{path} lists no photos")
    return list(photos.values())


def write_labels(folder: Path, photos: Iterable[LabelledPhoto]) -> None:
    with (folder / LABELS_FILE).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for photo in photos:
            cells = [int(photo.labels[name]) if name in photo.labels else "" for name in LABELS]
            box = " ".join(f"{edge:.3f}" for edge in photo.berg_box or ())
            name = photo.path.relative_to(folder).as_posix()
            writer.writerow([name, photo.split, photo.group, photo.view, *cells, box])


def _rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows under the first line that, with some separator, reads as our header."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            names = (_column_names(cells) for cells in reader)
            header = next((n for n in names if "file" in n and set(n) & set(LABELS)), None)
            if header is None:
                continue
            if twice := [name for name in _COLUMNS if header.count(name) > 1]:
                raise InputError(f"{path} has two `{twice[0]}` columns")
            for cells in reader:
                if not any(map(str.strip, cells)) or _column_names(cells) == header:
                    continue
                if any(map(str.strip, cells[len(header) :])):
                    raise InputError(f"{path}, line {reader.line_num}: more cells than columns")
                yield reader.line_num, dict(zip(header, map(str.strip, cells), strict=False))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        return
    raise InputError(f"{path} has no header row with `file` and a label such as `iceberg`")


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _photo(row: dict[str, str], folder: Path) -> LabelledPhoto:
    name = row.get("file", "").replace("\\", "/")
    if not name:
        raise InputError("the `file` cell is empty")
    split = row.get("split", "").lower() or "train"
    if split not in ("train", "test"):
        raise InputError(f"`split` is {row['split']!r}; write train or test")
    labels = {}
    for label in LABELS:
        cell = row.get(label, "").lower()
        if cell in _UNKNOWN:
            continue
        if not re.fullmatch(f"{_YES}|{_NO}", cell):
            raise InputError(f"`{label}` is {row[label]!r}; write 1, 0, or nothing if unknown")
        labels[label] = bool(re.fullmatch(_YES, cell))
    if any(labels.get(label) for label in ICE_CLASSES):
        if labels.get(ANY_ICE) is False:
            raise InputError("`any_ice` is 0 but an ice class is 1")
        labels[ANY_ICE] = True
    elif labels.get(ANY_ICE) is False:
        labels = dict.fromkeys(LABELS, False)
    group = (row.get("group") or name).casefold()
    view = row.get("view", "").lower()
    return LabelledPhoto(folder / name, split, group, labels, view, _box(row.get("berg_box", "")))


def _box(cell: str) -> Box | None:
    if cell.lower() in _UNKNOWN:
        return None
    problem = InputError(f"`berg_box` is {cell!r}; write four fractions, `x0 y0 x1 y1`")
    try:
        left, top, right, bottom = (float(part.replace(",", ".")) for part in cell.split())
    except ValueError:
        raise problem from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise problem
    return left, top, right, bottom
