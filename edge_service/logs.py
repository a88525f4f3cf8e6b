"""The daemon's log: plain lines in a terminal, JSON Lines elsewhere, and no repeats."""

import json
import logging
import sys
import time
from datetime import UTC, datetime

_QUIET_S = 600.0
_REMEMBERED = 256


class _NoRepeats(logging.Filter):
    """Lets the same warning or error through once in ten minutes."""

    def __init__(self) -> None:
        super().__init__()
        self._said_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        message, now = record.getMessage(), time.monotonic()
        if now - self._said_at.get(message, -_QUIET_S) < _QUIET_S:
            return False
        self._said_at = dict([*self._said_at.items(), (message, now)][-_REMEMBERED:])
        return True


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line | getattr(record, "fields", {}))


def start_logging() -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler.setFormatter(plain if sys.stderr.isatty() else _JsonLines())
    handler.addFilter(_NoRepeats())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
