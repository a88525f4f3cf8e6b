"""NMEA 0183 sentences in: framing, checksums, and what they say about own ship."""

import re
from dataclasses import dataclass
from typing import Any

from pynmeagps import calc_checksum

from edge_service.errors import InputError
from edge_service.geodesy import Position

# Searched for, not matched, which skips tag blocks, 61162-450 headers and loggers' prefixes.
_SENTENCE = re.compile(rb"\$([A-Z][A-Z0-9][A-Z]{3},[ -#%-)+-~]{0,200})\*([0-9A-Fa-f]{2})")
_NUMBER = re.compile(r"\d{1,5}(\.\d*)?")
_NO_FIX = frozenset("NEMSV")  # none, dead reckoning, manual, simulator, invalid


@dataclass(frozen=True)
class Sentence:
    talker: str
    kind: str
    fields: tuple[str, ...]

    def __getitem__(self, index: int) -> str:
        """Older talkers leave out the last fields."""
        return self.fields[index] if index < len(self.fields) else ""


def find_sentences(data: bytes) -> list[Sentence]:
    """Those with a right checksum."""
    sentences = []
    for body, checksum in _SENTENCE.findall(data):
        if calc_checksum(text := body.decode()) == checksum.decode().upper():
            sentences.append(Sentence(text[:2], text[2:5], tuple(text[6:].split(","))))
    return sentences


def navigation_values(sentence: Sentence) -> dict[str, Any]:
    """The fields of Fix that this sentence speaks of; None where it says there is no good value.

    Magnetic headings are left alone: near the poles a compass is not to be trusted.
    """
    s = sentence
    match s.kind:
        case "RMC":
            valid = s[1] == "A" and s[11] not in _NO_FIX
            values = {
                "position": _position(s, 2),
                "speed_kn": _number(s[6]),
                "course_deg": _angle(s[7]),
            }
        case "GGA":
            valid, values = s[5] in ("1", "2", "3", "4", "5"), {"position": _position(s, 1)}
        case "GLL":
            valid, values = s[5] == "A" and s[6] not in _NO_FIX, {"position": _position(s, 0)}
        case "GNS":
            valid, values = bool(set(s[5]) - _NO_FIX), {"position": _position(s, 1)}
        case "VTG":
            valid = s[1] == "T" and s[8] not in _NO_FIX
            values = {"course_deg": _angle(s[0]), "speed_kn": _number(s[4])}
        case "HDT":
            valid, values = s[1] == "T", {"heading_deg": _angle(s[0])}
        case "THS":
            valid, values = s[1] == "A", {"heading_deg": _angle(s[0])}
        case _:
            return {}
    return values if valid else dict.fromkeys(values)


def _number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def _angle(text: str) -> float | None:
    degrees = _number(text)
    return None if degrees is None or degrees > 360 else degrees % 360


def _position(sentence: Sentence, first: int) -> Position | None:
    parts = []
    for at, sides in ((first, ("N", "S")), (first + 2, ("E", "W"))):
        number, side = _number(sentence[at]), sentence[at + 1]
        if number is None or side not in sides or number % 100 >= 60:
            return None
        parts.append((number // 100 + number % 100 / 60) * (1 if side == sides[0] else -1))
    try:
        return Position(*parts)
    except InputError:
        return None
