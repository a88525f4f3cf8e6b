"""NumPy chips: a .npy of bands, or a .npz with `bands` and one value a chip in other arrays."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge_service.errors import InputError, LimitError
from edge_service.formats.chip_fields import FIELDS, describe_chip, field_name
from edge_service.models.chip import BadChip, Chip

MAX_NPZ_BYTES = 8_000_000_000


def read_array_chips(path: Path) -> Iterator[Chip | BadChip]:
    try:
        arrays = _arrays(path)
    except (OSError, LimitError):
        raise
    except Exception:  # NumPy passes on whatever zipfile, zlib or Python's own parser raised
        raise InputError("the file is damaged, or holds Python objects, not plain arrays") from None
    if "bands" not in arrays:
        raise InputError("the file has no array called `bands`")
    stack = _bands_first(arrays.pop("bands"))
    columns = {name: np.atleast_1d(column) for name, column in arrays.items()}
    for name, column in columns.items():
        if column.shape != (len(stack),):
            raise InputError(f"`{name}` has shape {column.shape}, for {len(stack)} chips")
        if column.dtype.kind in "SM":
            columns[name] = column.astype(str)
    for i, bands in enumerate(stack):
        values = {name: column[i].item() for name, column in columns.items()}
        unnamed = path.stem if len(stack) == 1 else f"{path.stem}#{i + 1}"
        yield describe_chip(np.asarray(bands, np.float32), values, unnamed)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    loaded = np.load(path, mmap_mode="r")
    if isinstance(loaded, np.ndarray):
        return {"bands": loaded}
    with loaded:
        if sum(member.file_size for member in loaded.zip.infolist()) > MAX_NPZ_BYTES:
            raise LimitError(f"the file unpacks to over {MAX_NPZ_BYTES // 10**9} GB: use .npy")
        if loaded.files == ["arr_0"]:
            return {"bands": loaded["arr_0"]}
        names = {field_name(key): key for key in loaded.files}
        return {name: loaded[key] for name, key in names.items() if name in (*FIELDS, "bands")}


def _bands_first(array: np.ndarray) -> np.ndarray:
    stack = array[None] if array.ndim == 3 else array
    if array.dtype.kind not in "fiu":
        raise InputError(f"the bands are {array.dtype}, not real numbers")
    if stack.ndim == 4 and stack.shape[1] == 2:
        return stack
    if stack.ndim == 4 and stack.shape[3] == 2:
        return stack.transpose(0, 3, 1, 2)
    raise InputError(f"the bands have shape {array.shape}, not chips x 2 x height x width")
