"""What is kept beside the journal, outside its retention: sightings, marks and the ice log."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

from edge_service.alerts.alert import Record
from edge_service.alerts.database import is_damage, open_database, set_aside
from edge_service.alerts.sightings import Sighting
from edge_service.errors import RefusedError
from edge_service.geodesy import Position

RECORDS_FORMAT = 1
MAX_SIGHTINGS = 200_000
_MAX_ICE_LOG_ENTRIES = 20_000
_SCHEMA = """
CREATE TABLE sightings (identity TEXT PRIMARY KEY, sighting TEXT NOT NULL);
CREATE TABLE frames (id INTEGER PRIMARY KEY AUTOINCREMENT, purpose TEXT NOT NULL,
                     subject TEXT UNIQUE, frame TEXT NOT NULL, jpeg BLOB NOT NULL);
CREATE INDEX frames_by_purpose ON frames (purpose, id)
"""

Purpose = Literal["mark", "ice_log"]
logger = logging.getLogger(__name__)


class SavedFrame(Record):
    """A frame that an officer marked, or an hourly entry of the ice log."""

    id: int = 0
    camera: str
    frame_time: datetime
    position: Position | None = None
    scores: dict[str, float] = {}
    fault: str = ""
    playback: bool = False
    label: str = ""
    """The one label that a mark settles."""
    present: bool = False
    actor: str = ""
    jpeg: bytes = b""


class Records:
    """Its methods wait for the disk. If that fails, the caller is told, and the watch goes on."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._database: sqlite3.Connection | None = None
        self.sightings: dict[str, Sighting] = {}
        """By identity. Replaced whole, so that readers need no lock."""
        try:
            with self._transaction() as database:
                rows = database.execute("SELECT identity, sighting FROM sightings")
                self.sightings = {key: Sighting.model_validate_json(text) for key, text in rows}
        except RefusedError as error:
            logger.error("%s", error)

    def add_sightings(self, sightings: Iterable[Sighting]) -> int:
        """Returns how many were new. `iceberg` outranks `review`, so merging has no order."""
        with self._transaction() as database:
            merged = dict(self.sightings)
            before = len(merged)
            for sighting in sightings:
                known = merged.get(key := sighting.identity)
                if known is None or _rank(sighting) > _rank(known):
                    merged[key] = sighting
                    row = (key, sighting.model_dump_json())
                    database.execute("REPLACE INTO sightings VALUES (?, ?)", row)
            added = len(merged) - before
            for key in sorted(merged)[:-MAX_SIGHTINGS] if len(merged) > MAX_SIGHTINGS else ():
                del merged[key]  # identities sort oldest first
                database.execute("DELETE FROM sightings WHERE identity = ?", (key,))
            database.commit()
            self.sightings = merged
        return added

    def page_of_sightings(self, after: str, limit: int) -> list[Sighting]:
        query = "SELECT sighting FROM sightings WHERE identity > ? ORDER BY identity LIMIT ?"
        with self._transaction() as database:
            rows = database.execute(query, (after, limit))
            return [Sighting.model_validate_json(text) for (text,) in rows]

    def save_frame(self, purpose: Purpose, frame: SavedFrame, subject: str | None = None) -> None:
        """A second frame with the same `subject` replaces the first: an officer can think again."""
        row = (purpose, subject, frame.model_dump_json(exclude={"id", "jpeg"}), frame.jpeg)
        with self._transaction() as database:
            database.execute("REPLACE INTO frames VALUES (NULL, ?, ?, ?, ?)", row)
            database.execute(
                """DELETE FROM frames WHERE id IN (SELECT id FROM frames WHERE purpose = 'ice_log'
                   ORDER BY id DESC LIMIT -1 OFFSET ?)""",
                (_MAX_ICE_LOG_ENTRIES,),
            )

    def frames(self, purpose: Purpose, after: int, limit: int) -> list[SavedFrame]:
        query = (
            "SELECT id, frame, jpeg FROM frames WHERE purpose = ? AND id > ? ORDER BY id LIMIT ?"
        )
        with self._transaction() as database:
            return [
                SavedFrame.model_validate_json(text).model_copy(update={"id": id, "jpeg": jpeg})
                for id, text, jpeg in database.execute(query, (purpose, after, limit))
            ]

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._database = self._database or open_database(
                    self._path, _SCHEMA, RECORDS_FORMAT
                )
                with self._database:
                    yield self._database
            except sqlite3.Error as error:
                self._close()
                if is_damage(error):
                    set_aside(self._path)
                raise RefusedError(f"{self._path.name} cannot be used: {error}") from None


def _rank(sighting: Sighting) -> tuple[bool, float]:
    return sighting.decision == "iceberg", sighting.p_iceberg or 0
