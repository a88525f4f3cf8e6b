"""What the three commands share: fast help, and errors as one line with an exit code."""

import os
import sys
from importlib.util import find_spec

import typer

from edge_service.errors import BergwatchError


def new_app(text: str = "") -> typer.Typer:
    return typer.Typer(
        help=text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # importing rich would double the time to --help
        pretty_exceptions_enable=False,  # it prints local variables, which may be passwords
    )


def run(app: typer.Typer) -> None:
    # Native libraries would say again, and less clearly, what our own errors say.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        app()
    except BergwatchError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )


def run_with_torch(app: typer.Typer) -> None:
    if not all(map(find_spec, ("torch", "torchvision", "onnx", "sklearn"))):
        sys.exit("error: this needs the train extra: in the checkout, pip install '.[train]'")
    run(app)
