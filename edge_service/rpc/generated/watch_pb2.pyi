import datetime

from . import alerts_pb2 as _alerts_pb2
from . import classify_pb2 as _classify_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StreamAlertsRequest(_message.Message):
    __slots__ = ("after",)
    AFTER_FIELD_NUMBER: _ClassVar[int]
    after: _alerts_pb2.Cursor
    def __init__(self, after: _Optional[_Union[_alerts_pb2.Cursor, _Mapping]] = ...) -> None: ...

class StreamAlertsResponse(_message.Message):
    __slots__ = ("event", "snapshot", "heartbeat")
    EVENT_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    event: _alerts_pb2.Event
    snapshot: _alerts_pb2.Snapshot
    heartbeat: _alerts_pb2.Heartbeat
    def __init__(self, event: _Optional[_Union[_alerts_pb2.Event, _Mapping]] = ..., snapshot: _Optional[_Union[_alerts_pb2.Snapshot, _Mapping]] = ..., heartbeat: _Optional[_Union[_alerts_pb2.Heartbeat, _Mapping]] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Fix(_message.Message):
    __slots__ = ("position", "heading_deg", "course_deg", "speed_kn")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    HEADING_DEG_FIELD_NUMBER: _ClassVar[int]
    COURSE_DEG_FIELD_NUMBER: _ClassVar[int]
    SPEED_KN_FIELD_NUMBER: _ClassVar[int]
    position: _alerts_pb2.Position
    heading_deg: float
    course_deg: float
    speed_kn: float
    def __init__(self, position: _Optional[_Union[_alerts_pb2.Position, _Mapping]] = ..., heading_deg: _Optional[float] = ..., course_deg: _Optional[float] = ..., speed_kn: _Optional[float] = ...) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("version", "cameras", "standing", "cursor", "durable", "receivers", "ice_model", "sar_model", "not_assessed", "own_ship")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    DURABLE_FIELD_NUMBER: _ClassVar[int]
    RECEIVERS_FIELD_NUMBER: _ClassVar[int]
    ICE_MODEL_FIELD_NUMBER: _ClassVar[int]
    SAR_MODEL_FIELD_NUMBER: _ClassVar[int]
    NOT_ASSESSED_FIELD_NUMBER: _ClassVar[int]
    OWN_SHIP_FIELD_NUMBER: _ClassVar[int]
    version: str
    cameras: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.CameraStatus]
    standing: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Event]
    cursor: _alerts_pb2.Cursor
    durable: bool
    receivers: _containers.RepeatedScalarFieldContainer[str]
    ice_model: str
    sar_model: str
    not_assessed: _containers.RepeatedScalarFieldContainer[str]
    own_ship: Fix
    def __init__(self, version: _Optional[str] = ..., cameras: _Optional[_Iterable[_Union[_alerts_pb2.CameraStatus, _Mapping]]] = ..., standing: _Optional[_Iterable[_Union[_alerts_pb2.Event, _Mapping]]] = ..., cursor: _Optional[_Union[_alerts_pb2.Cursor, _Mapping]] = ..., durable: bool = ..., receivers: _Optional[_Iterable[str]] = ..., ice_model: _Optional[str] = ..., sar_model: _Optional[str] = ..., not_assessed: _Optional[_Iterable[str]] = ..., own_ship: _Optional[_Union[Fix, _Mapping]] = ...) -> None: ...

class AcknowledgeAlertRequest(_message.Message):
    __slots__ = ("alert_id", "all", "officer")
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    OFFICER_FIELD_NUMBER: _ClassVar[int]
    alert_id: int
    all: bool
    officer: str
    def __init__(self, alert_id: _Optional[int] = ..., all: bool = ..., officer: _Optional[str] = ...) -> None: ...

class AcknowledgeAlertResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Event]
    def __init__(self, events: _Optional[_Iterable[_Union[_alerts_pb2.Event, _Mapping]]] = ...) -> None: ...

class SilenceAlertRequest(_message.Message):
    __slots__ = ("alert_id", "all", "officer")
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    OFFICER_FIELD_NUMBER: _ClassVar[int]
    alert_id: int
    all: bool
    officer: str
    def __init__(self, alert_id: _Optional[int] = ..., all: bool = ..., officer: _Optional[str] = ...) -> None: ...

class SilenceAlertResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Event]
    def __init__(self, events: _Optional[_Iterable[_Union[_alerts_pb2.Event, _Mapping]]] = ...) -> None: ...

class RaiseTestAlertRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RaiseTestAlertResponse(_message.Message):
    __slots__ = ("receivers",)
    RECEIVERS_FIELD_NUMBER: _ClassVar[int]
    receivers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, receivers: _Optional[_Iterable[str]] = ...) -> None: ...

class ListEventsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "after_sequence")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    after_sequence: int
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., after_sequence: _Optional[int] = ...) -> None: ...

class ListEventsResponse(_message.Message):
    __slots__ = ("events", "next_page_token")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_alerts_pb2.Event]
    next_page_token: str
    def __init__(self, events: _Optional[_Iterable[_Union[_alerts_pb2.Event, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetEvidenceRequest(_message.Message):
    __slots__ = ("sequence",)
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    def __init__(self, sequence: _Optional[int] = ...) -> None: ...

class GetEvidenceResponse(_message.Message):
    __slots__ = ("jpeg",)
    JPEG_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    def __init__(self, jpeg: _Optional[bytes] = ...) -> None: ...

class MarkAlertRequest(_message.Message):
    __slots__ = ("sequence", "right", "officer")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    OFFICER_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    right: bool
    officer: str
    def __init__(self, sequence: _Optional[int] = ..., right: bool = ..., officer: _Optional[str] = ...) -> None: ...

class MarkAlertResponse(_message.Message):
    __slots__ = ("danger_message",)
    DANGER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    danger_message: str
    def __init__(self, danger_message: _Optional[str] = ...) -> None: ...

class MarkMissedIceRequest(_message.Message):
    __slots__ = ("camera", "label", "officer")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    OFFICER_FIELD_NUMBER: _ClassVar[int]
    camera: str
    label: str
    officer: str
    def __init__(self, camera: _Optional[str] = ..., label: _Optional[str] = ..., officer: _Optional[str] = ...) -> None: ...

class MarkMissedIceResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SavedFrame(_message.Message):
    __slots__ = ("id", "camera", "frame_time", "position", "scores", "fault", "playback", "label", "present", "actor", "jpeg")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    FRAME_TIME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    PLAYBACK_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    PRESENT_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    id: int
    camera: str
    frame_time: _timestamp_pb2.Timestamp
    position: _alerts_pb2.Position
    scores: _containers.ScalarMap[str, float]
    fault: str
    playback: bool
    label: str
    present: bool
    actor: str
    jpeg: bytes
    def __init__(self, id: _Optional[int] = ..., camera: _Optional[str] = ..., frame_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., position: _Optional[_Union[_alerts_pb2.Position, _Mapping]] = ..., scores: _Optional[_Mapping[str, float]] = ..., fault: _Optional[str] = ..., playback: bool = ..., label: _Optional[str] = ..., present: bool = ..., actor: _Optional[str] = ..., jpeg: _Optional[bytes] = ...) -> None: ...

class ListFramesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "purpose")
    class Purpose(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PURPOSE_UNSPECIFIED: _ClassVar[ListFramesRequest.Purpose]
        PURPOSE_MARK: _ClassVar[ListFramesRequest.Purpose]
        PURPOSE_ICE_LOG: _ClassVar[ListFramesRequest.Purpose]
    PURPOSE_UNSPECIFIED: ListFramesRequest.Purpose
    PURPOSE_MARK: ListFramesRequest.Purpose
    PURPOSE_ICE_LOG: ListFramesRequest.Purpose
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    purpose: ListFramesRequest.Purpose
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., purpose: _Optional[_Union[ListFramesRequest.Purpose, str]] = ...) -> None: ...

class ListFramesResponse(_message.Message):
    __slots__ = ("frames", "next_page_token")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[SavedFrame]
    next_page_token: str
    def __init__(self, frames: _Optional[_Iterable[_Union[SavedFrame, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("chip_id", "position", "acquire_time", "decision", "p_iceberg")
    CHIP_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ACQUIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    P_ICEBERG_FIELD_NUMBER: _ClassVar[int]
    chip_id: str
    position: _alerts_pb2.Position
    acquire_time: _timestamp_pb2.Timestamp
    decision: _classify_pb2.Decision
    p_iceberg: float
    def __init__(self, chip_id: _Optional[str] = ..., position: _Optional[_Union[_alerts_pb2.Position, _Mapping]] = ..., acquire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., decision: _Optional[_Union[_classify_pb2.Decision, str]] = ..., p_iceberg: _Optional[float] = ...) -> None: ...

class ListSightingsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListSightingsResponse(_message.Message):
    __slots__ = ("sightings", "next_page_token")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    next_page_token: str
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ImportSightingsRequest(_message.Message):
    __slots__ = ("sightings",)
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ...) -> None: ...

class ImportSightingsResponse(_message.Message):
    __slots__ = ("added_count",)
    ADDED_COUNT_FIELD_NUMBER: _ClassVar[int]
    added_count: int
    def __init__(self, added_count: _Optional[int] = ...) -> None: ...
