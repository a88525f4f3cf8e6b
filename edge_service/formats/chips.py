"""SAR chips from any mix of supported files and folders."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from edge_service.errors import InputError
from edge_service.formats.chip_arrays import read_array_chips
from edge_service.formats.chip_json import read_json_chips
from edge_service.formats.chip_tiff import partner_file, read_tiff_chips
from edge_service.formats.folders import find_files
from edge_service.models.chip import BadChip, Chip

_READERS = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json_chips),
    **dict.fromkeys((".npy", ".npz"), read_array_chips),
    **dict.fromkeys((".tif", ".tiff"), read_tiff_chips),
}


def read_chips(paths: Iterable[Path]) -> Iterator[Chip | BadChip]:
    """A file that cannot be read, or read to its end, adds a BadChip under its own name."""
    paired = set()
    for path in find_files(paths, _READERS):
        if path in paired:
            continue
        try:
            reader = _READERS.get(path.suffix.lower())
            if reader is None:
                raise InputError(f"not a chip file; these are read: {', '.join(_READERS)}")
            if reader is read_tiff_chips:
                paired.add(partner_file(path))
            chip = None
            for chip in reader(path):
                yield chip
            if chip is None:
                raise InputError("the file holds no chips")
        except InputError as error:
            yield BadChip(str(path), str(error))
        except OSError as error:
            yield BadChip(str(path), f"cannot read the file: {error.strerror}")
