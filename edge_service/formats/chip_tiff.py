"""TIFF and GeoTIFF chips: two bands in a file, or two files that differ in name by HH and HV."""

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from edge_service.errors import InputError, LimitError
from edge_service.formats.chip_fields import parse_time
from edge_service.geodesy import METRES_PER_NM, Position, range_and_bearing
from edge_service.models.chip import MAX_CHIP_SIDE, Chip

_POLARISATION = re.compile(r"(?<![a-z])(hh|hv|vv|vh)(?![a-z])", re.IGNORECASE)
_OTHER_BAND = {"HH": "HV", "HV": "HH", "VV": "VH", "VH": "VV"}


def partner_file(path: Path) -> Path | None:
    """The file that holds this one's other band, if the name says that there is one."""
    named = _POLARISATION.findall(path.stem)
    if len(named) != 1:
        return None
    other = _OTHER_BAND[named[0].upper()]
    partner = path.with_stem(
        _POLARISATION.sub(other.lower() if named[0].islower() else other, path.stem)
    )
    return partner if partner.exists() else None


def read_tiff_chips(path: Path) -> Iterator[Chip]:
    try:
        import rasterio
    except ImportError:
        raise InputError("reading TIFF chips needs bergwatch's `geotiff` extra") from None
    paths = sorted(filter(None, (path, partner_file(path))))
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        try:
            files = [stack.enter_context(rasterio.open(p, driver="GTiff")) for p in paths]
            chip = _chip(files, paths)
        except InputError:
            raise
        except Exception:  # GDAL's and PROJ's errors share no public base class
            raise InputError("not a readable TIFF") from None
    yield chip


def _chip(files: list[Any], paths: list[Path]) -> Chip:
    first = files[0]
    if (count := sum(file.count for file in files)) != 2:
        raise InputError(f"{count} band(s): give two in a file, or two files named HH and HV")
    if max(first.shape) > MAX_CHIP_SIDE:
        raise LimitError(f"over {MAX_CHIP_SIDE} pixels a side: cut the scene into chips first")
    if (files[-1].shape, files[-1].transform) != (first.shape, first.transform):
        raise InputError("the two files do not cover the same ground")
    if any("complex" in kind for file in files for kind in file.dtypes):
        raise InputError("the bands are complex: give calibrated backscatter")
    bands = [
        file.read(i + 1, masked=True).astype(np.float32).filled(np.nan) * scale + offset
        for file in files
        for i, (scale, offset) in enumerate(zip(file.scales, file.offsets, strict=True))
    ]
    described = " ".join(text or "" for file in files for text in file.descriptions)
    named = " ".join(path.stem for path in paths)
    polarisations = _POLARISATION.findall(described) or _POLARISATION.findall(named)
    position, spacing = _georeference(first)
    time = first.tags().get("ACQUISITION_START_TIME")
    return Chip(
        _POLARISATION.sub("", paths[0].stem).strip("_-. ") if paths[1:] else paths[0].stem,
        np.stack(bands),
        tuple(name.upper() for name in polarisations),
        "linear" if (first.units[0] or "").lower() in ("linear", "power", "intensity") else "db",
        pixel_spacing_m=spacing,
        position=position,
        time=parse_time(time) if time else None,
    )


def _georeference(file: Any) -> tuple[Position | None, float | None]:
    """The middle's position, and the ground distance to the next row."""
    from rasterio import transform, warp

    control_points, control_crs = file.gcps
    if not (file.crs or (control_points and control_crs)):
        return None, None
    row, column = file.height / 2, file.width / 2
    mapping = file.transform if file.crs else control_points
    x, y = transform.xy(mapping, [row, row + 1], [column, column], offset="ul")
    longitudes, latitudes = warp.transform(file.crs or control_crs, "EPSG:4326", x, y)
    middle, below = (
        Position(latitude, (longitude + 180) % 360 - 180)
        for latitude, longitude in zip(latitudes, longitudes, strict=True)
    )
    return middle, range_and_bearing(middle, below)[0] * METRES_PER_NM
