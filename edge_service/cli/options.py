"""Options that several subcommands take."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from edge_service.client import Client

Server = Annotated[str, Option(metavar="HOST:PORT", envvar="BERGWATCH_SERVER", help="The daemon.")]
Servers = Annotated[
    list[str] | None,
    Option(
        "--server",
        metavar="HOST:PORT",
        help="Classify on this daemon, not in process. Repeat it to share the work.",
    ),
]
Credentials = Annotated[
    Path | None,
    Option(envvar="BERGWATCH_CREDENTIALS", help="A client's folder from make-credentials."),
]
After = Option(min=0, max=2**63 - 1, help="Start after this sequence number.")
Json = Annotated[bool, Option("--json", help="Write JSON Lines.")]
Config = Annotated[Path | None, Option(help="A TOML settings file.")]
ModelFile = Annotated[Path | None, Option("--model", help="Use this model, not the shipped one.")]
Cameras = Annotated[
    list[str] | None,
    Option(
        "--camera",
        metavar="SRC",
        help="A device index or path, an RTSP or HTTP URL, or a video file. Repeat for more.",
    ),
]


def connect(server: str | list[str], credentials: Path | None) -> "Client":
    from edge_service.client import Client

    listed = [server] if isinstance(server, str) else server
    return Client([part.strip() for text in listed for part in text.split(",")], credentials)


def camera_settings(sources: list[str] | None) -> list[dict[str, str]]:
    """A file on the command line starts from here, not from the settings file's folder."""
    return [
        {"name": f"camera{n}", "source": os.path.abspath(src) if os.path.isfile(src) else src}
        for n, src in enumerate(sources or (), 1)
    ]


def hide_passwords(sources: list[str] | None) -> None:
    """Take camera URLs out of the process list."""
    if any("://" in source for source in sources or ()):
        from setproctitle import setproctitle

        setproctitle(" ".join(["bergwatch", *sys.argv[1:2]]))
