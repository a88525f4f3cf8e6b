import pytest

from edge_service.camera.source import parse_source
from edge_service.config import load_settings
from edge_service.errors import InputError


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("rtsp://a.b:p@s#s%w/d@127.0.0.1/x", "rtsp://a.b:p%40s%23s%25w%2Fd@127.0.0.1/x"),
        ("RTSP://a:p%40ss@127.0.0.1/x", "rtsp://a:p%40ss@127.0.0.1/x"),
        ("0", "0"),
    ],
)
def test_a_password_may_be_typed_as_it_is_or_encoded(typed, address):
    assert parse_source(typed).address == parse_source(address).address == address
    assert "127" not in repr(parse_source(typed))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[cameras]]\nname = "a"\nsource = "rtps://a:secret@127.0.0.1"', "starts with one of"),
        ('[[cameras]]\nname = "a"\nsorce = "rtsp://a:secret@127.0.0.1"', "sorce: no such setting"),
        ('[[cameras]]\nname = "a"\nsource = "a:secret@127.0.0.1"', "not a video file"),
        ("source = rtsp://a:secret@127.0.0.1", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_settings_is_named_without_the_password(tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=words) as caught:
        load_settings(tmp_path / "s.toml")
    assert "secret" not in str(caught.value)
