"""What the watch says about itself."""

from datetime import datetime

from edge_service.alerts.alert import Cursor, Event, Record
from edge_service.navigation.own_ship import Fix


class CameraStatus(Record):
    name: str
    watching: bool
    """Frames are being scored and nothing is wrong: only then does silence mean no ice."""
    fault: str = ""
    reduced_visibility: str = ""
    playback: bool = False
    frames_scored: int = 0
    frame_age_s: float | None = None
    width: int = 0
    height: int = 0
    sweeping: bool = False
    scores: dict[str, float] = {}


class Heartbeat(Record):
    send_time: datetime
    epoch: str
    cameras: tuple[CameraStatus, ...] = ()
    durable: bool = True


class Status(Record):
    version: str
    cameras: tuple[CameraStatus, ...] = ()
    standing: tuple[Event, ...] = ()
    cursor: Cursor
    durable: bool = True
    receivers: tuple[str, ...] = ()
    """Who is being sent alerts at present."""
    ice_model: str = ""
    sar_model: str = ""
    not_assessed: tuple[str, ...] = ()
    own_ship: Fix = Fix()
