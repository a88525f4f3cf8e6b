"""Turns the files and folders that a user names into files."""

from collections.abc import Collection, Iterable
from pathlib import Path

from edge_service.errors import InputError


def find_files(paths: Iterable[Path], suffixes: Collection[str]) -> list[Path]:
    """Named files as they are, and each folder's files of these kinds, hidden ones left out."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in suffixes and not file.name.startswith(".") and file.is_file()
        ]
        if not found:
            raise InputError(f"{path} holds no {', '.join(sorted(suffixes))} files")
        files += found
    return files
