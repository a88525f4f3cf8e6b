"""The SQLite journal: events under gapless sequence numbers, with their evidence."""

import secrets
import time
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from edge_service.alerts.alert import Event
from edge_service.alerts.database import open_database

JOURNAL_FORMAT = 1
_SCHEMA = """
CREATE TABLE log (epoch TEXT NOT NULL, head INTEGER NOT NULL, last_alert_id INTEGER NOT NULL);
CREATE TABLE events (sequence INTEGER PRIMARY KEY, watch_s REAL NOT NULL, event TEXT NOT NULL);
CREATE TABLE evidence (sequence INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE standing (alert_id INTEGER PRIMARY KEY, event TEXT NOT NULL)
"""
_PRUNE_BATCH, _MOST_BATCHES = 50, 40  # pruning holds up new events, so each round is short


class Retention(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    max_megabytes: float = Field(1000, ge=0.1)
    """The oldest events are dropped when the journal outgrows this."""
    max_days: float = Field(180, gt=0)
    """Or after this many days of watch. Running time counts, so a wrong date deletes nothing."""


class Journal:
    """Not thread-safe. `path` None keeps it in memory."""

    def __init__(self, path: Path | None) -> None:
        self.durable = path is not None
        self._database = open_database(path, _SCHEMA, JOURNAL_FORMAT)
        with self._database as database:
            if not database.execute("SELECT 1 FROM log").fetchone():
                database.execute("INSERT INTO log VALUES (?, 0, 0)", (secrets.token_hex(8),))
        log = self._database.execute("SELECT epoch, head, last_alert_id FROM log").fetchone()
        self.epoch: str = log[0]
        self.head: int = log[1]
        self.last_alert_id: int = log[2]
        last = self._database.execute("SELECT watch_s FROM events ORDER BY sequence DESC LIMIT 1")
        self._watch_began = time.monotonic() - (last.fetchone() or (0,))[0]

    def append(self, entries: Iterable[tuple[Event, bytes | None]]) -> list[Event]:
        """Number and store events with their JPEGs: all or none, and on disk when this returns."""
        stored = []
        with self._database as database:
            for sequence, (event, jpeg) in enumerate(entries, self.head + 1):
                numbers = {"epoch": self.epoch, "sequence": sequence, "durable": self.durable}
                if jpeg:
                    numbers["evidence_sequence"] = sequence
                    database.execute("INSERT INTO evidence VALUES (?, ?)", (sequence, jpeg))
                stored.append(event.model_copy(update=numbers))
                self._insert(stored[-1])
            head = self.head + len(stored)
            last_alert_id = max([self.last_alert_id, *(event.alert.id for event in stored)])
            database.execute("UPDATE log SET head = ?, last_alert_id = ?", (head, last_alert_id))
        self.head, self.last_alert_id = head, last_alert_id
        return stored

    def _insert(self, event: Event) -> None:
        text, watch_s = event.model_dump_json(), time.monotonic() - self._watch_began
        self._database.execute(
            "INSERT INTO events VALUES (?, ?, ?)", (event.sequence, watch_s, text)
        )
        if event.alert.state == "normal":
            self._database.execute("DELETE FROM standing WHERE alert_id = ?", (event.alert.id,))
        else:
            self._database.execute("REPLACE INTO standing VALUES (?, ?)", (event.alert.id, text))

    def read(self, after: int, limit: int) -> list[Event]:
        query = "SELECT event FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?"
        rows = self._database.execute(query, (after, limit))
        return [Event.model_validate_json(text) for (text,) in rows]

    def standing(self) -> list[Event]:
        rows = self._database.execute("SELECT event FROM standing")
        return [Event.model_validate_json(text) for (text,) in rows]

    def evidence(self, sequence: int) -> bytes | None:
        row = self._database.execute("SELECT jpeg FROM evidence WHERE sequence = ?", (sequence,))
        jpeg: bytes | None = (row.fetchone() or (None,))[0]
        return jpeg

    def prune(self, retention: Retention) -> None:
        """Drop the oldest events, but never the newest, and no standing alert's state."""
        expired = time.monotonic() - self._watch_began - retention.max_days * 86_400
        oldest = "SELECT sequence, watch_s FROM events WHERE sequence < ? ORDER BY sequence LIMIT ?"
        for _ in range(_MOST_BATCHES):
            full = self._bytes_used() > retention.max_megabytes * 1e6
            rows = self._database.execute(oldest, (self.head, _PRUNE_BATCH)).fetchall()
            doomed = [sequence for sequence, watch_s in rows if full or watch_s < expired]
            if not doomed:
                return
            with self._database as database:
                database.execute("DELETE FROM events WHERE sequence <= ?", (doomed[-1],))
                database.execute("DELETE FROM evidence WHERE sequence <= ?", (doomed[-1],))

    def _bytes_used(self) -> int:
        query = """SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(self._database.execute(query).fetchone()[0])

    def close(self) -> None:
        self._database.close()
