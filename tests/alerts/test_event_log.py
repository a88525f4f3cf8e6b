import asyncio
import sqlite3
import time

import pytest

from edge_service.alerts.alert import Alert, Cursor
from edge_service.alerts.event_log import EventLog
from edge_service.alerts.journal import Retention
from edge_service.alerts.subscription import Subscriptions
from edge_service.errors import BergwatchError, NotFoundError

JPEG = b"\xff\xd8" + bytes(20_000)


def alert(id, state="active"):
    return Alert(id=id, kind="iceberg", priority="warning", message="Iceberg", state=state)


def first_items(log, after, count):
    async def take():
        items = Subscriptions(log).follow(after, 60)
        return [await anext(items) for _ in range(count)]

    return [item for item in asyncio.run(take()) if item]


def test_a_reopened_journal_goes_on_where_it_was(tmp_path):
    log = EventLog(tmp_path / "journal.db", Retention())
    raised = log.append("raised", alert(7), model="ice-1", jpeg=JPEG)
    log.close()
    log = EventLog(tmp_path / "journal.db", Retention())
    assert (log.tip.standing, log.last_alert_id) == ({7: raised}, 7)
    ended = log.append("acknowledged", alert(7, "normal"), actor="mate")
    assert (ended.epoch, ended.sequence, ended.model) == (raised.epoch, 2, "ice-1")
    assert (log.evidence(ended.evidence_sequence), log.tip.standing) == (JPEG, {})


def test_retention_drops_the_oldest_and_tells_a_late_subscriber(tmp_path):
    log = EventLog(tmp_path / "journal.db", Retention(max_megabytes=1))
    log.append("raised", alert(1), jpeg=JPEG)
    for _ in range(300):
        log.append("updated", alert(2), jpeg=JPEG)
    log.maintain()
    with pytest.raises(NotFoundError):
        log.evidence(1)
    notice, events = first_items(log, Cursor(sequence=0), 3)
    assert (notice.reason, [event.alert.id for event in notice.standing]) == ("events_dropped", [1])
    assert [event.sequence for event in events] == list(range(notice.cursor.sequence + 1, 302))


def test_age_is_running_time_so_a_wrong_date_deletes_nothing(tmp_path, monkeypatch):
    log = EventLog(tmp_path / "journal.db", Retention(max_days=1))
    for _ in range(3):
        log.append("raised", alert(1))
    monkeypatch.setattr(time, "time", lambda: 4e9)
    log.maintain()
    assert len(log.read(0, 10)) == 3
    later = time.monotonic() + 2 * 86_400
    monkeypatch.setattr(time, "monotonic", lambda: later)
    log.maintain()
    assert [event.sequence for event in log.read(0, 10)] == [3]


@pytest.mark.parametrize("cursor", [Cursor(epoch="other"), Cursor(sequence=99)])
def test_a_cursor_from_another_log_is_told_so(cursor):
    log = EventLog(None, Retention())
    event = log.append("raised", alert(1))
    (notice,) = first_items(log, cursor, 1)
    assert (notice.reason, notice.standing) == ("log_replaced", (event,))


def test_a_damaged_journal_is_kept_aside_and_nothing_since_is_lost(tmp_path):
    (tmp_path / "journal.db").write_bytes(b"rubbish" * 1000)
    log = EventLog(tmp_path / "journal.db", Retention())
    event = log.append("raised", alert(1), jpeg=JPEG)
    assert (log.fault, event.durable) == ("the file is damaged", False)
    log.maintain()
    (saved,) = log.read(0, 10)
    assert (log.fault, saved.durable, saved.alert, log.evidence(1)) == ("", True, event.alert, JPEG)
    assert (tmp_path / "damaged-1-journal.db").read_bytes() == b"rubbish" * 1000


def test_a_journal_from_a_later_release_is_left_untouched(tmp_path):
    sqlite3.connect(tmp_path / "journal.db").execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(BergwatchError, match="format 2"):
        EventLog(tmp_path / "journal.db", Retention())
