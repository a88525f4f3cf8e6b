"""Situations, the alerts that they raise, and the events that record each change."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from edge_service.geodesy import Position

Priority = Literal["caution", "warning", "alarm"]
State = Literal["active", "silenced", "acknowledged", "rectified", "normal"]
Change = Literal[
    "raised", "updated", "escalated", "silenced", "resounded", "acknowledged", "cleared"
]

PRIORITIES: tuple[Priority, ...] = ("caution", "warning", "alarm")
CAMERA_FAULT = "camera_fault"
REDUCED_VISIBILITY = "reduced_visibility"
JOURNAL_FAULT = "journal_fault"
SIGHTING = "sighting"
TEST = "test"
LOST_FROM_VIEW = "lost_from_view"
SUPERSEDED = "superseded"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Situation(Record):
    """Something that is so at present, as its source reports it."""

    key: str = ""
    """The same for as long as it is the same situation."""
    kind: str
    priority: Priority
    message: str
    camera: str = ""
    cause: str = ""
    playback: bool = False
    labels: tuple[str, ...] = ()
    scores: dict[str, float] = {}
    region: tuple[float, ...] = ()
    side: str = ""
    bearing_deg: float | None = None
    true_bearing_deg: float | None = None
    range_nm: float | None = None
    insistence: int = 0
    """Going up makes an acknowledged alert sound again."""


class Alert(Situation):
    id: int
    source: str = ""
    state: State
    position: Position | None = None
    """Own ship's, when the situation was last described."""

    @property
    def situation(self) -> Situation:
        return Situation(**{name: getattr(self, name) for name in Situation.model_fields})

    @property
    def summary(self) -> str:
        """The message with its camera, for outputs that have only a line of text."""
        origin = ", ".join(filter(None, (self.camera, "playback" * self.playback)))
        return f"{self.message} [{origin}]" if origin else self.message

    @property
    def sounding(self) -> bool:
        return self.state == "active" and self.priority != "caution"

    @property
    def urgency(self) -> tuple[bool, bool, int, int]:
        """Sort on this, descending, for worst first."""
        return self.state != "rectified", self.sounding, PRIORITIES.index(self.priority), self.id


class Event(Record):
    epoch: str
    sequence: int
    event_time: datetime
    change: Change
    alert: Alert
    actor: str = ""
    model: str = ""
    evidence_sequence: int = 0
    """The event whose picture shows this alert; 0 if there is none."""
    durable: bool = True

    def ended(self) -> "Event":
        """Stands in for the last event of an alert whose ending was missed."""
        alert = self.alert.model_copy(update={"state": "normal"})
        return self.model_copy(update={"change": "cleared", "alert": alert})

    def flat(self) -> dict[str, Any]:
        """One level of keys, for JSON Lines and CSV."""
        fields = self.model_dump(mode="json")
        alert: dict[str, Any] = fields.pop("alert")
        for internal in ("key", "source", "insistence"):
            del alert[internal]
        return {"sequence": self.sequence, "alert_id": alert.pop("id")} | alert | fields


class Cursor(Record):
    epoch: str = ""
    """Empty means the log's present epoch."""
    sequence: int = 0


class Snapshot(Record):
    """Where a stream starts, or starts again after something that it cannot bridge."""

    reason: Literal["start", "events_dropped", "log_replaced"]
    cursor: Cursor
    standing: tuple[Event, ...] = ()
    """The latest event, up to `cursor`, of each alert now standing."""
