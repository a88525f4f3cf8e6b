"""A training run's folder: its settings, and a checkpoint that survives being interrupted."""

import pickle
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import BaseModel, ValidationError
from rich.console import Console
from rich.progress import track

from edge_service.errors import InputError

CHECKPOINT_FORMAT = 1
CHECKPOINT_FILE = "checkpoint.pt"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
console = Console(stderr=True, markup=False, highlight=False)

T = TypeVar("T")


class Run:
    def __init__(self, folder: Path, kind: str, settings: BaseModel) -> None:
        self.folder = folder
        self._header = {
            "format": CHECKPOINT_FORMAT,
            "kind": kind,
            "settings": settings.model_dump(mode="json"),
        }
        saved, text = folder / "settings.json", settings.model_dump_json(indent=2) + "\n"
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.glob("*.pt")) and saved.exists() and not _holds(saved, settings):
            raise InputError(
                f"{folder} holds a run with other settings (see {saved.name}): "
                "repeat them to resume it, or choose another --out"
            )
        saved.write_text(text)

    def load(self, name: str = CHECKPOINT_FILE) -> dict[str, Any] | None:
        path = self.folder / name
        return load_checkpoint(path) if path.exists() else None

    def save(self, state: dict[str, Any], name: str = CHECKPOINT_FILE) -> None:
        partial = self.folder / f"{name}.partial"
        torch.save(self._header | state, partial)
        partial.replace(self.folder / name)


def _holds(file: Path, settings: BaseModel) -> bool:
    """A setting that is newer than the file counts at its default."""
    try:
        return settings.model_validate_json(file.read_bytes()) == settings
    except ValidationError:
        return False


def load_checkpoint(path: Path) -> dict[str, Any]:
    """Load a checkpoint, or the one in a run's folder."""
    path = path / CHECKPOINT_FILE if path.is_dir() else path
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError:
        raise InputError(f"{path}: no such checkpoint") from None
    except (OSError, RuntimeError, EOFError, KeyError, IndexError, pickle.UnpicklingError):
        raise InputError(f"{path} is damaged, or is not a checkpoint") from None
    if not isinstance(state, dict) or state.get("format") != CHECKPOINT_FORMAT:
        raise InputError(f"{path} is not a bergwatch checkpoint of format {CHECKPOINT_FORMAT}")
    return state


def to_device(net: torch.nn.Module) -> None:
    net.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def fast_precision() -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if DEVICE.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def progress(items: Sequence[T], description: str) -> Iterable[T]:
    return track(
        items, description, console=console, transient=True, disable=not console.is_terminal
    )
