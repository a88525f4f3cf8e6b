"""BAM-style alert sentences, and their IEC 61162-450 framing. No I/O."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import cycle

from pynmeagps import calc_checksum

from edge_service.alerts.alert import (
    CAMERA_FAULT,
    JOURNAL_FAULT,
    REDUCED_VISIBILITY,
    SIGHTING,
    TEST,
    Alert,
    Event,
)
from edge_service.models.labels import ANY_ICE, ICEBERG

_MOST_BODY = 76  # 82 characters, less "$", "*hh" and CR LF
_KINDS = {
    ICEBERG: (10001, "ICEBERG"),
    ANY_ICE: (10002, "ICE IN VIEW"),
    CAMERA_FAULT: (10004, "ICE CAMERA FAULT"),
    REDUCED_VISIBILITY: (10005, "ICE CAM POOR VIS"),
    JOURNAL_FAULT: (10006, "ICE LOG FAULT"),
    SIGHTING: (10007, "SATELLITE ICE"),
    TEST: (10008, "ICE WATCH TEST"),
}
_SEA_ICE_ID = 10003
_STATES = {"active": "V", "silenced": "S", "acknowledged": "A", "rectified": "U", "normal": "N"}


def alert_id(alert: Alert) -> int:
    return _KINDS[alert.kind][0] if alert.kind in _KINDS else _SEA_ICE_ID


def instance(alert: Alert) -> int:
    return (alert.id - 1) % 999_999 + 1


def legacy_id(alert: Alert) -> int:
    return (alert.id - 1) % 999 + 1


def _state(alert: Alert) -> str:
    return "A" if alert.priority == "caution" and alert.state == "active" else _STATES[alert.state]


def _clock(time: datetime) -> str:
    return f"{time:%H%M%S}.{time.microsecond // 10_000:02d}"


class Talker:
    """Builds sentences, and keeps the counters that run from one to the next."""

    def __init__(self, talker: str, mnemonic: str) -> None:
        self._talker, self._mnemonic = talker, mnemonic
        self._alf_ids, self._alc_ids, self._beats = (cycle(range(n)) for n in (10, 100, 10))
        self._lines, self._groups = cycle(range(1, 1000)), cycle(range(1, 100))

    def sentence(self, kind: str, *fields: object, text: str | None = None) -> str:
        body = ",".join([self._talker + kind, *map(str, fields)])
        if text is not None:
            body += "," + _escaped(text, _MOST_BODY - len(body) - 1)
        return f"${body}*{calc_checksum(body)}\r\n"

    def alf(self, event: Event, revision: int) -> list[str]:
        alert, message_id = event.alert, next(self._alf_ids)
        title = _KINDS[alert.kind][1] if alert.kind in _KINDS else alert.kind.replace("_", " ")
        title = f"REC {title}"[:16] if alert.playback else title
        state = (_clock(event.event_time), "B", alert.priority[0].upper(), _state(alert))
        which = (*self._entry(alert, revision), int(alert.priority == "alarm"))
        description = f"{alert.camera}: {alert.message}" if alert.camera else alert.message
        return [
            self.sentence("ALF", 2, 1, message_id, *state, *which, text=title),
            self.sentence("ALF", 2, 2, message_id, "", "", "", "", *which, text=description),
        ]

    def alc(self, standing: Iterable[tuple[Alert, int]]) -> list[str]:
        """The list of alerts with their revisions. An entry is never split."""
        room = _MOST_BODY - len("U1ALC,01,01,00,9")
        parts: list[list[str]] = [[]]
        for alert, revision in standing:
            entry = ",".join(map(str, self._entry(alert, revision)))
            if sum(len(other) + 1 for other in (*parts[-1], entry)) > room:
                parts.append([])
            parts[-1].append(entry)
        count, message_id = f"{len(parts):02d}", f"{next(self._alc_ids):02d}"
        return [
            self.sentence("ALC", count, f"{number:02d}", message_id, len(part), *part)
            for number, part in enumerate(parts, 1)
        ]

    def hbt(self, interval_s: int, *, normal: bool) -> str:
        return self.sentence("HBT", interval_s, "A" if normal else "V", next(self._beats))

    def arc(self, now: datetime, mnemonic: str, id: str, instance: str, command: str) -> str:
        return self.sentence("ARC", _clock(now), mnemonic, id, instance, command)

    def alr(self, event: Event | None) -> str:
        """None says that nothing is active."""
        if event is None:
            return self.sentence("ALR", "", "", "V", "V", "")
        alert, state = event.alert, _state(event.alert)
        condition, acknowledged = "V" if state in "UN" else "A", "A" if state in "AN" else "V"
        fields = (_clock(event.event_time), f"{legacy_id(alert):03d}", condition, acknowledged)
        return self.sentence("ALR", *fields, text="REC " * alert.playback + alert.message)

    def datagram(self, sentences: Sequence[str]) -> bytes:
        """IEC 61162-450: sentences that belong together, as one group."""
        lines, group = [], next(self._groups) if len(sentences) > 1 else 0
        for number, sentence in enumerate(sentences, 1):
            tags = f"g:{number}-{len(sentences)}-{group}," if group else ""
            tags += f"s:{self._talker}0001,n:{next(self._lines)}"
            lines.append(f"\\{tags}*{calc_checksum(tags)}\\{sentence}")
        return b"UdPbC\0" + "".join(lines).encode()

    def _entry(self, alert: Alert, revision: int) -> tuple[str, int, int, int]:
        return self._mnemonic, alert_id(alert), instance(alert), (revision - 1) % 99 + 1


def _escaped(text: str, room: int) -> str:
    plain = unicodedata.normalize("NFKD", text.replace("°", " DEG")).encode("ascii", "ignore")
    escaped = re.sub(
        r"[$*,!\\^~\x00-\x1f\x7f]", lambda m: f"^{ord(m[0]):02X}", plain.decode().upper()
    )
    return re.sub(r"\^.?$", "", escaped[:room])
