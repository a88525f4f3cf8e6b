import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_service.formats import chip_json
from edge_service.formats.chips import read_chips
from edge_service.models.chip import BadChip, Chip
from tests.support import kaggle_record

BANDS = np.arange(18, dtype=np.float32).reshape(2, 3, 3)
RECORDS = [kaggle_record("a", BANDS, inc_angle="na"), kaggle_record("b", BANDS, inc_angle=38.1)]


def read(path, data):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_chips([path]))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS).replace("band_", "BAND_").replace("38.1", '"38,1"'),
    ],
)
def test_kaggle_json_in_each_form(tmp_path, text):
    a, b = read(tmp_path / "chips.json", text)
    assert (a.id, a.incidence_angle_deg, b.id, b.incidence_angle_deg) == ("a", None, "b", 38.1)
    assert np.array_equal(b.bands, BANDS)


@given(
    ids=st.lists(st.text('{}[]",\\ é', min_size=1, max_size=8), min_size=1),
    size=st.integers(4, 300),
)
def test_any_id_survives_any_cut_between_reads(tmp_path, monkeypatch, ids, size):
    monkeypatch.setattr(chip_json, "_READ_BYTES", size)
    text = json.dumps([kaggle_record(id, BANDS) for id in ids], ensure_ascii=False)
    assert [chip.id for chip in read(tmp_path / "chips.json", text)] == ids


def test_a_file_cut_anywhere_says_so(tmp_path):
    text = json.dumps(RECORDS)
    for end in range(len(text)):
        assert isinstance(read(tmp_path / "chips.json", text[:end])[-1], BadChip)


def test_a_bad_record_fails_alone(tmp_path):
    bad = [
        {"id": "x"},
        RECORDS[0] | {"band_1": [1, 2]},
        RECORDS[0] | {"latitude": 95, "longitude": 0},
    ]
    chips = read(tmp_path / "chips.json", json.dumps([*bad, RECORDS[1]]))
    assert [type(chip) for chip in chips] == [BadChip, BadChip, BadChip, Chip]


@pytest.mark.parametrize("suffix", [".json", ".npy", ".npz", ".tif"])
@given(edits=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_never_escapes_as_an_exception(tmp_path, suffix, edits):
    path = tmp_path / f"chips{suffix}"
    path.unlink(missing_ok=True)
    {
        ".json": lambda: path.write_text(json.dumps(RECORDS)),
        ".npy": lambda: np.save(path, BANDS),
        ".npz": lambda: np.savez_compressed(path, bands=BANDS, ids=["a"]),
        ".tif": lambda: write_tiff(path, BANDS),
    }[suffix]()
    data = bytearray(path.read_bytes())
    for place, value in edits:
        data[int(place * len(data))] = value
    assert read(path, bytes(data))


def test_arrays_with_bands_first_or_last(tmp_path):
    np.save(tmp_path / "last.npy", BANDS.transpose(1, 2, 0))
    np.savez(
        tmp_path / "many.npz", bands=[BANDS], ids=["q"], lat=[70], lon=[-50], time=["2026-05-01"]
    )
    last, many = read_chips([tmp_path])
    assert np.array_equal(last.bands, BANDS)
    assert (many.id, many.position.longitude, many.time.isoformat()) == (
        "q",
        -50,
        "2026-05-01T00:00:00+00:00",
    )


def write_tiff(path, bands, names=None):
    rasterio = pytest.importorskip("rasterio")
    place = {"crs": "EPSG:32622", "transform": rasterio.Affine(40, 0, 499_940, 0, -40, 5_538_690)}
    with rasterio.open(path, "w", "GTiff", 3, 3, len(bands), dtype="float32", **place) as file:
        file.write(bands)
        file.descriptions = names or file.descriptions


def test_a_geotiff_and_a_pair_of_files_say_what_and_where_they_are(tmp_path):
    write_tiff(tmp_path / "one.tif", BANDS, ("Sigma0_HH_db", "Sigma0_HV_db"))
    write_tiff(tmp_path / "two_HH.tif", BANDS[:1])
    write_tiff(tmp_path / "two_HV.tif", BANDS[1:])
    one, two = read_chips([tmp_path])
    assert (one.id, two.id, one.polarisations) == ("one", "two", ("HH", "HV"))
    assert vars(replace(one, id="", bands=None)) == vars(replace(two, id="", bands=None))
    assert np.array_equal(two.bands, BANDS)
    assert (one.position.latitude, one.position.longitude) == pytest.approx((50, -51), abs=1e-4)
    assert one.pixel_spacing_m == pytest.approx(40, abs=0.2)
