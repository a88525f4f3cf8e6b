"""Kaggle's JSON: a list of records, one record, or JSON Lines. Read one record at a time."""

import codecs
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pydantic_core import from_json

from edge_service.errors import InputError, LimitError
from edge_service.formats.chip_fields import chip_id, describe_chip, field_name
from edge_service.models.chip import BadChip, Chip

MAX_RECORD_BYTES = 64_000_000
_MAX_INNER_BRACES = 32
_READ_BYTES = 1 << 20
_BETWEEN_RECORDS = re.compile(rb"[\s,\[\]]*")


def read_json_chips(path: Path) -> Iterator[Chip | BadChip]:
    with path.open("rb") as file:
        for number, record in enumerate(_records(file), 1):
            values = {field_name(key): value for key, value in record.items()}
            unnamed = f"{path.stem}#{number}"
            try:
                bands = np.stack([_band(values, "band_1"), _band(values, "band_2")])
            except InputError as error:
                yield BadChip(chip_id(values, unnamed), str(error))
            except ValueError:
                yield BadChip(chip_id(values, unnamed), "the two bands differ in size")
            else:
                yield describe_chip(bands, values, unnamed)


def _band(values: dict[str, Any], name: str) -> np.ndarray:
    if name not in values:
        raise InputError(f"the record has no `{name}`")
    try:
        with np.errstate(over="ignore"):
            band = np.array(values[name], np.float32)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"`{name}` is not a list of numbers") from None
    if band.ndim == 2:
        return band
    side = math.isqrt(band.size)
    if band.ndim != 1 or side * side != band.size:
        raise InputError(f"`{name}` has {band.size} values, which do not make a square")
    return band.reshape(side, side)


def _records(file: BinaryIO) -> Iterator[dict[str, Any]]:
    """Cut at closing braces and let the JSON parser say which of them ends a record.

    Event-by-event parsers take several times as long over a record's 11,250 numbers, and
    give up on the whole file at the first NaN.
    """
    buffer = bytearray(file.read(_READ_BYTES).removeprefix(codecs.BOM_UTF8))
    number = open_lists = 0
    while True:
        gap = _BETWEEN_RECORDS.match(buffer)[0]  # type: ignore[index]
        open_lists += gap.count(b"[") - gap.count(b"]")
        del buffer[: len(gap)]
        if not buffer:
            buffer += file.read(_READ_BYTES)
            if buffer:
                continue
            if open_lists:
                raise InputError(f"the file is cut short after record {number}")
            return
        number += 1
        if not buffer.startswith(b"{"):
            raise InputError(f"record {number} is not a JSON object in UTF-8")
        yield _take_record(buffer, file, number)


def _take_record(buffer: bytearray, file: BinaryIO, number: int) -> dict[str, Any]:
    searched = 0
    for _ in range(_MAX_INNER_BRACES):
        while (end := buffer.find(b"}", searched)) < 0:
            if (searched := len(buffer)) > MAX_RECORD_BYTES:
                raise LimitError(f"record {number} is over {MAX_RECORD_BYTES // 1_000_000} MB")
            buffer += file.read(_READ_BYTES)
            if len(buffer) == searched:
                raise InputError(f"the file is cut short in record {number}")
        searched = end + 1
        try:
            record: dict[str, Any] = from_json(buffer[:searched])
        except ValueError as error:
            if "EOF while parsing" not in str(error):
                raise InputError(f"record {number} is not valid JSON: {error}") from None
        else:
            del buffer[:searched]
            return record
    raise InputError(f"record {number} holds other records: give a plain list of chips")
