"""Writes the answers about chips, as they come."""

import json
from collections.abc import Iterable
from typing import Any, Literal, TextIO

from edge_service.formats.tables import write_csv, write_geojson
from edge_service.models.chip import BadChip, Verdict

Format = Literal["jsonl", "csv", "kaggle", "geojson"]
_COLUMNS = (
    "id",
    "p_iceberg",
    "decision",
    "cause",
    "error",
    "inc_angle",
    "latitude",
    "longitude",
    "time",
)
_NO_OPINION = 0.5


def write_verdicts(file: TextIO, answers: Iterable[Verdict | BadChip], format: Format) -> None:
    rows = map(_row, answers)
    if format == "csv":
        write_csv(file, _COLUMNS, rows)
    elif format == "geojson":
        write_geojson(file, rows)
    elif format == "kaggle":
        write_submission(file, ((row["id"], row.get("p_iceberg")) for row in rows))
    else:
        for row in rows:
            print(json.dumps(row), file=file, flush=True)


def write_submission(file: TextIO, scores: Iterable[tuple[str, float | None]]) -> None:
    """Kaggle needs a number for every id, even one that could not be scored."""
    rows = ({"id": id, "is_iceberg": _NO_OPINION if p is None else p} for id, p in scores)
    write_csv(file, ("id", "is_iceberg"), rows)


def _row(answer: Verdict | BadChip) -> dict[str, Any]:
    if isinstance(answer, BadChip):
        return {"id": answer.id, "error": answer.error}
    p = None if answer.p_iceberg is None else round(answer.p_iceberg, 6)
    given = {
        "cause": answer.cause or None,
        "inc_angle": answer.incidence_angle_deg,
        **(vars(answer.position) if answer.position else {}),
        "time": answer.time and answer.time.isoformat(),
    }
    known = {key: value for key, value in given.items() if value is not None}
    return {"id": answer.id, "p_iceberg": p, "decision": answer.decision} | known
