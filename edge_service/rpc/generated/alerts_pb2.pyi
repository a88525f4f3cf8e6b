import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Priority(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PRIORITY_UNSPECIFIED: _ClassVar[Priority]
    PRIORITY_CAUTION: _ClassVar[Priority]
    PRIORITY_WARNING: _ClassVar[Priority]
    PRIORITY_ALARM: _ClassVar[Priority]

class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATE_UNSPECIFIED: _ClassVar[State]
    STATE_ACTIVE: _ClassVar[State]
    STATE_SILENCED: _ClassVar[State]
    STATE_ACKNOWLEDGED: _ClassVar[State]
    STATE_RECTIFIED: _ClassVar[State]
    STATE_NORMAL: _ClassVar[State]

class Change(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHANGE_UNSPECIFIED: _ClassVar[Change]
    CHANGE_RAISED: _ClassVar[Change]
    CHANGE_UPDATED: _ClassVar[Change]
    CHANGE_ESCALATED: _ClassVar[Change]
    CHANGE_SILENCED: _ClassVar[Change]
    CHANGE_RESOUNDED: _ClassVar[Change]
    CHANGE_ACKNOWLEDGED: _ClassVar[Change]
    CHANGE_CLEARED: _ClassVar[Change]
PRIORITY_UNSPECIFIED: Priority
PRIORITY_CAUTION: Priority
PRIORITY_WARNING: Priority
PRIORITY_ALARM: Priority
STATE_UNSPECIFIED: State
STATE_ACTIVE: State
STATE_SILENCED: State
STATE_ACKNOWLEDGED: State
STATE_RECTIFIED: State
STATE_NORMAL: State
CHANGE_UNSPECIFIED: Change
CHANGE_RAISED: Change
CHANGE_UPDATED: Change
CHANGE_ESCALATED: Change
CHANGE_SILENCED: Change
CHANGE_RESOUNDED: Change
CHANGE_ACKNOWLEDGED: Change
CHANGE_CLEARED: Change

class Position(_message.Message):
    __slots__ = ("latitude", "longitude")
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    latitude: float
    longitude: float
    def __init__(self, latitude: _Optional[float] = ..., longitude: _Optional[float] = ...) -> None: ...

class Alert(_message.Message):
    __slots__ = ("id", "kind", "priority", "state", "message", "camera", "cause", "playback", "labels", "scores", "region", "side", "bearing_deg", "true_bearing_deg", "range_nm", "position")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    PLAYBACK_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    BEARING_DEG_FIELD_NUMBER: _ClassVar[int]
    TRUE_BEARING_DEG_FIELD_NUMBER: _ClassVar[int]
    RANGE_NM_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    id: int
    kind: str
    priority: Priority
    state: State
    message: str
    camera: str
    cause: str
    playback: bool
    labels: _containers.RepeatedScalarFieldContainer[str]
    scores: _containers.ScalarMap[str, float]
    region: _containers.RepeatedScalarFieldContainer[float]
    side: str
    bearing_deg: float
    true_bearing_deg: float
    range_nm: float
    position: Position
    def __init__(self, id: _Optional[int] = ..., kind: _Optional[str] = ..., priority: _Optional[_Union[Priority, str]] = ..., state: _Optional[_Union[State, str]] = ..., message: _Optional[str] = ..., camera: _Optional[str] = ..., cause: _Optional[str] = ..., playback: bool = ..., labels: _Optional[_Iterable[str]] = ..., scores: _Optional[_Mapping[str, float]] = ..., region: _Optional[_Iterable[float]] = ..., side: _Optional[str] = ..., bearing_deg: _Optional[float] = ..., true_bearing_deg: _Optional[float] = ..., range_nm: _Optional[float] = ..., position: _Optional[_Union[Position, _Mapping]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("epoch", "sequence", "event_time", "change", "alert", "actor", "model", "evidence_sequence", "durable")
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    EVENT_TIME_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    DURABLE_FIELD_NUMBER: _ClassVar[int]
    epoch: str
    sequence: int
    event_time: _timestamp_pb2.Timestamp
    change: Change
    alert: Alert
    actor: str
    model: str
    evidence_sequence: int
    durable: bool
    def __init__(self, epoch: _Optional[str] = ..., sequence: _Optional[int] = ..., event_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., change: _Optional[_Union[Change, str]] = ..., alert: _Optional[_Union[Alert, _Mapping]] = ..., actor: _Optional[str] = ..., model: _Optional[str] = ..., evidence_sequence: _Optional[int] = ..., durable: bool = ...) -> None: ...

class Cursor(_message.Message):
    __slots__ = ("epoch", "sequence")
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    epoch: str
    sequence: int
    def __init__(self, epoch: _Optional[str] = ..., sequence: _Optional[int] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("reason", "cursor", "standing")
    class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        REASON_UNSPECIFIED: _ClassVar[Snapshot.Reason]
        REASON_START: _ClassVar[Snapshot.Reason]
        REASON_EVENTS_DROPPED: _ClassVar[Snapshot.Reason]
        REASON_LOG_REPLACED: _ClassVar[Snapshot.Reason]
    REASON_UNSPECIFIED: Snapshot.Reason
    REASON_START: Snapshot.Reason
    REASON_EVENTS_DROPPED: Snapshot.Reason
    REASON_LOG_REPLACED: Snapshot.Reason
    REASON_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    reason: Snapshot.Reason
    cursor: Cursor
    standing: _containers.RepeatedCompositeFieldContainer[Event]
    def __init__(self, reason: _Optional[_Union[Snapshot.Reason, str]] = ..., cursor: _Optional[_Union[Cursor, _Mapping]] = ..., standing: _Optional[_Iterable[_Union[Event, _Mapping]]] = ...) -> None: ...

class CameraStatus(_message.Message):
    __slots__ = ("name", "watching", "fault", "reduced_visibility", "playback", "frames_scored", "frame_age_s", "width", "height", "sweeping", "scores")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    WATCHING_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    REDUCED_VISIBILITY_FIELD_NUMBER: _ClassVar[int]
    PLAYBACK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_SCORED_FIELD_NUMBER: _ClassVar[int]
    FRAME_AGE_S_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    SWEEPING_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    name: str
    watching: bool
    fault: str
    reduced_visibility: str
    playback: bool
    frames_scored: int
    frame_age_s: float
    width: int
    height: int
    sweeping: bool
    scores: _containers.ScalarMap[str, float]
    def __init__(self, name: _Optional[str] = ..., watching: bool = ..., fault: _Optional[str] = ..., reduced_visibility: _Optional[str] = ..., playback: bool = ..., frames_scored: _Optional[int] = ..., frame_age_s: _Optional[float] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., sweeping: bool = ..., scores: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = ("send_time", "cameras", "durable", "epoch")
    SEND_TIME_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    DURABLE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    send_time: _timestamp_pb2.Timestamp
    cameras: _containers.RepeatedCompositeFieldContainer[CameraStatus]
    durable: bool
    epoch: str
    def __init__(self, send_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cameras: _Optional[_Iterable[_Union[CameraStatus, _Mapping]]] = ..., durable: bool = ..., epoch: _Optional[str] = ...) -> None: ...
