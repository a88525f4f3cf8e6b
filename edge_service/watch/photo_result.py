"""The answer about one photo, the same in process and over gRPC."""

from edge_service.alerts.alert import Record
from edge_service.lookout.look import Look, distinct
from edge_service.models.labels import LABELS


class Iceberg(Record):
    score: float
    region: tuple[float, ...]
    by_sweep: bool


class PhotoResult(Record):
    scores: dict[str, float]
    detected: tuple[str, ...]
    not_assessed: tuple[str, ...]
    icebergs: tuple[Iceberg, ...]
    model: str

    @classmethod
    def of(cls, look: Look, model: str) -> "PhotoResult":
        icebergs = (
            Iceberg(score=b.score, region=tuple(round(x, 3) for x in b.region), by_sweep=b.by_sweep)
            for b in distinct(look.bergs)
        )
        return cls(
            scores=look.scores,
            detected=look.detected,
            not_assessed=tuple(label for label in LABELS if label not in look.scores),
            icebergs=tuple(icebergs),
            model=model,
        )
