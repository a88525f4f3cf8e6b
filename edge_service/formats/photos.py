"""Photos: bytes to an upright 8-bit BGR picture, and back."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from edge_service.errors import InputError, LimitError
from edge_service.models.pixels import Picture, resize_to_width

MAX_PIXELS = 64_000_000
MAX_FILE_BYTES = 400_000_000
PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_REDUCED = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
_TOO_LARGE = f"the photo has more than {MAX_PIXELS // 1_000_000} megapixels"

# MAX_PIXELS is the limit; Pillow's own warning would only say so a second time.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def decode_photo(data: bytes, needed_width: int | None = None) -> Picture:
    """Decode a photo. A JPEG is decoded at reduced size if `needed_width` pixels are enough."""
    if not data:
        raise InputError("the photo is empty")
    try:
        header = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise LimitError(_TOO_LARGE) from None
    except (OSError, ValueError):
        raise InputError("not a readable JPEG, PNG, BMP, TIFF or WebP photo") from None
    if header.width * header.height > MAX_PIXELS:
        raise LimitError(_TOO_LARGE)

    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    if needed_width and header.format in ("JPEG", "MPO"):
        turned = header.getexif().get(0x0112, 1) in (5, 6, 7, 8)
        width = header.height if turned else header.width
        flags = next((f for by, f in _REDUCED.items() if width // by >= needed_width), flags)
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if picture is None:
        raise InputError("the photo is damaged or cut short")
    if picture.dtype == np.uint16:
        # Cameras store 10 to 14 bits in 16: scale by the bits in use, or they would be black.
        bits = max(8, int(picture.max()).bit_length())
        picture = cv2.convertScaleAbs(picture, alpha=255 / (2**bits - 1))
    if picture.dtype != np.uint8:
        raise InputError(f"the photo has {picture.dtype} pixels; 8 or 16 bits are supported")
    return np.asarray(picture)


def read_photo_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"the file is larger than {MAX_FILE_BYTES // 1_000_000} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None


def picture_from_raw(data: bytes, width: int, height: int, *, rgb: bool) -> Picture:
    if width * height > MAX_PIXELS:
        raise LimitError(_TOO_LARGE)
    if min(width, height) < 1 or len(data) != width * height * 3:
        raise InputError(f"{len(data)} bytes are not {width} x {height} pixels of 3 bytes")
    picture = np.frombuffer(data, np.uint8).reshape(height, width, 3)
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)) if rgb else picture


def encode_jpeg(picture: Picture, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def encode_evidence(picture: Picture, most_width: int = 1920) -> bytes:
    """A JPEG to keep or to show, by default wide enough for what the sweep saw."""
    return encode_jpeg(resize_to_width(picture, min(most_width, picture.shape[1])), 80)
