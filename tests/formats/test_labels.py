import pytest

from edge_service.errors import InputError
from edge_service.formats.labels import read_labels, write_labels

CLEAN = """file,split,group,any_ice,iceberg,berg_box
img/a.jpg,train,one,1,1,0.1 0.2 0.5 0.6
img/b.jpg,test,two,0,0,
img/c.jpg,train,three,1,,
"""


def read(folder, text):
    (folder / "labels.csv").write_text(text, encoding="utf-8", newline="")
    return read_labels(folder)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.", "0,"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "Ice photos 2026,,\n\n" + CLEAN.replace("img/b", ",,,,\n\nimg/b"),
        CLEAN.replace("file,split,group,any_ice", "File,SPLIT,Group,Any Ice").replace(
            "train", "Train"
        ),
        CLEAN.replace(",1,1,", ",TRUE,1.0,").replace(",0,0,", ",no,FALSE,"),
        CLEAN.replace("img/", "img\\"),
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


def test_an_empty_cell_is_unknown_and_no_ice_settles_every_class(tmp_path):
    _, ice_free, unknown = photos = read(tmp_path, CLEAN)
    assert unknown.labels == {"any_ice": True}
    assert ice_free.labels["pancake_ice"] is False
    write_labels(tmp_path, photos)
    assert read_labels(tmp_path) == photos


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace(",1,1,", ",1,maybe,"), "line 2: `iceberg` is 'maybe'"),
        (CLEAN.replace(",0,0,", ",0,1,"), "line 3: `any_ice` is 0"),
        (CLEAN + "img/a.jpg,train,one,0,0,\n", "listed twice"),
        ("a.jpg,1\n", "no header row"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)
