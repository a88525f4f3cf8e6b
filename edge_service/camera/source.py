"""What a camera's SRC means. A URL can hold a password anywhere, so it is never shown."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from edge_service.errors import InputError

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_URL = re.compile(r"(\w+)://(?:(.*)@)?([^@]*)", re.DOTALL)
_ALREADY_ENCODED = re.compile(r"([\w.~!$&'()*+,;=:-]|%[0-9A-Fa-f]{2})*", re.ASCII)


@dataclass(frozen=True)
class Source:
    kind: Literal["device", "rtsp", "http", "file"]
    address: str = field(repr=False)


def parse_source(text: str, folder: Path = Path()) -> Source:
    """A device index or path, an RTSP or HTTP URL, or a video file relative to `folder`."""
    text = text.strip()
    if text.isdecimal() or text.startswith("/dev/"):
        return Source("device", text)
    if url := _URL.fullmatch(text):
        scheme, login, rest = url[1].lower(), url[2], url[3]
        if scheme not in _SCHEMES:
            raise InputError(f"a camera's URL starts with one of {', '.join(_SCHEMES)}")
        if login and not _ALREADY_ENCODED.fullmatch(login):
            login = quote(login, safe=":")
        address = f"{scheme}://{login}@{rest}" if login else f"{scheme}://{rest}"
        return Source("rtsp" if scheme.startswith("rtsp") else "http", address)
    path = folder / Path(text).expanduser()
    if not path.is_file():
        shown = "a camera's source" if "@" in text or "?" in text else path
        raise InputError(f"{shown} is not a video file, a device, or an RTSP or HTTP URL")
    return Source("file", str(path.resolve()))
