import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from edge_service.errors import InputError, LimitError
from edge_service.formats.photos import decode_photo, encode_jpeg

PICTURE = np.dstack([np.tile(np.linspace(0, 255, 96, dtype=np.uint8), (48, 1))] * 3)


@pytest.mark.parametrize(
    "stored",
    [
        PICTURE[..., 0],
        cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA),
        PICTURE.astype(np.uint16) * 257,
        PICTURE.astype(np.uint16) * 16,
    ],
    ids=["grey", "alpha", "16-bit", "12-bit"],
)
def test_other_depths_and_channels_give_the_same_picture(stored):
    decoded = decode_photo(cv2.imencode(".png", stored)[1].tobytes())
    assert np.abs(decoded.astype(int) - PICTURE).max() <= 1


@pytest.mark.parametrize(("needed", "shape"), [(None, (48, 96, 3)), (40, (24, 48, 3))])
def test_exif_rotation_is_applied_at_full_and_reduced_size(needed, shape):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PICTURE)).save(file, "JPEG", exif=exif)
    decoded = decode_photo(file.getvalue(), needed)
    assert decoded.shape == shape
    assert decoded[:, 0].mean() < 20 < 235 < decoded[:, -1].mean()


def test_a_photo_cut_short_is_refused_not_padded_with_grey(voyage):
    whole = encode_jpeg(voyage.frame(15))
    for data in (b"", b"not a photo", whole[: len(whole) // 2]):
        with pytest.raises(InputError):
            decode_photo(data)


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_a_huge_photo_is_refused_from_its_header(side):
    data = bytearray(cv2.imencode(".png", PICTURE)[1].tobytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(LimitError, match="64 megapixels"):
        decode_photo(bytes(data))
