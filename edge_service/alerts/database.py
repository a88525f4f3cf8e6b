"""Opens our SQLite files the one way: versioned, and synced to survive a power cut."""

import sqlite3
from pathlib import Path

from edge_service.errors import BergwatchError


def open_database(path: Path | None, schema: str, version: int) -> sqlite3.Connection:
    """None opens one in memory. Callers serialise their use of the connection."""
    database = sqlite3.connect(path or ":memory:", timeout=1, check_same_thread=False)
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > version:
            raise BergwatchError(f"{path} has format {found}, from a later bergwatch: upgrade")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")  # in WAL mode, NORMAL can lose commits
        database.execute("PRAGMA journal_size_limit = 4000000")
        if not found:
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    except (sqlite3.Error, BergwatchError):
        database.close()
        raise
    return database


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or isinstance(error, ValueError)


def set_aside(path: Path) -> None:
    """Keep a damaged file, for salvage, under the first free name."""
    number = 1 + sum(1 for _ in path.parent.glob(f"damaged-*-{path.name}"))
    for part in path.parent.glob(f"{path.name}*"):
        part.rename(part.with_name(f"damaged-{number}-{part.name}"))
