import datetime

from . import alerts_pb2 as _alerts_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Decision(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DECISION_UNSPECIFIED: _ClassVar[Decision]
    DECISION_SHIP: _ClassVar[Decision]
    DECISION_ICEBERG: _ClassVar[Decision]
    DECISION_REVIEW: _ClassVar[Decision]
DECISION_UNSPECIFIED: Decision
DECISION_SHIP: Decision
DECISION_ICEBERG: Decision
DECISION_REVIEW: Decision

class RawPicture(_message.Message):
    __slots__ = ("pixels", "width", "height", "order")
    class Order(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ORDER_UNSPECIFIED: _ClassVar[RawPicture.Order]
        ORDER_BGR: _ClassVar[RawPicture.Order]
        ORDER_RGB: _ClassVar[RawPicture.Order]
    ORDER_UNSPECIFIED: RawPicture.Order
    ORDER_BGR: RawPicture.Order
    ORDER_RGB: RawPicture.Order
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    pixels: bytes
    width: int
    height: int
    order: RawPicture.Order
    def __init__(self, pixels: _Optional[bytes] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., order: _Optional[_Union[RawPicture.Order, str]] = ...) -> None: ...

class ClassifyPhotoRequest(_message.Message):
    __slots__ = ("encoded", "raw", "whole_frame_only")
    ENCODED_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FRAME_ONLY_FIELD_NUMBER: _ClassVar[int]
    encoded: bytes
    raw: RawPicture
    whole_frame_only: bool
    def __init__(self, encoded: _Optional[bytes] = ..., raw: _Optional[_Union[RawPicture, _Mapping]] = ..., whole_frame_only: bool = ...) -> None: ...

class Iceberg(_message.Message):
    __slots__ = ("score", "region", "by_sweep")
    SCORE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    BY_SWEEP_FIELD_NUMBER: _ClassVar[int]
    score: float
    region: _containers.RepeatedScalarFieldContainer[float]
    by_sweep: bool
    def __init__(self, score: _Optional[float] = ..., region: _Optional[_Iterable[float]] = ..., by_sweep: bool = ...) -> None: ...

class ClassifyPhotoResponse(_message.Message):
    __slots__ = ("scores", "detected", "not_assessed", "icebergs", "model")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    SCORES_FIELD_NUMBER: _ClassVar[int]
    DETECTED_FIELD_NUMBER: _ClassVar[int]
    NOT_ASSESSED_FIELD_NUMBER: _ClassVar[int]
    ICEBERGS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.ScalarMap[str, float]
    detected: _containers.RepeatedScalarFieldContainer[str]
    not_assessed: _containers.RepeatedScalarFieldContainer[str]
    icebergs: _containers.RepeatedCompositeFieldContainer[Iceberg]
    model: str
    def __init__(self, scores: _Optional[_Mapping[str, float]] = ..., detected: _Optional[_Iterable[str]] = ..., not_assessed: _Optional[_Iterable[str]] = ..., icebergs: _Optional[_Iterable[_Union[Iceberg, _Mapping]]] = ..., model: _Optional[str] = ...) -> None: ...

class Chip(_message.Message):
    __slots__ = ("id", "bands", "height", "width", "polarisations", "scale", "pixel_spacing_m", "incidence_angle_deg", "position", "acquire_time")
    class Scale(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SCALE_UNSPECIFIED: _ClassVar[Chip.Scale]
        SCALE_DB: _ClassVar[Chip.Scale]
        SCALE_LINEAR: _ClassVar[Chip.Scale]
    SCALE_UNSPECIFIED: Chip.Scale
    SCALE_DB: Chip.Scale
    SCALE_LINEAR: Chip.Scale
    ID_FIELD_NUMBER: _ClassVar[int]
    BANDS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    POLARISATIONS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    PIXEL_SPACING_M_FIELD_NUMBER: _ClassVar[int]
    INCIDENCE_ANGLE_DEG_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ACQUIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    bands: bytes
    height: int
    width: int
    polarisations: _containers.RepeatedScalarFieldContainer[str]
    scale: Chip.Scale
    pixel_spacing_m: float
    incidence_angle_deg: float
    position: _alerts_pb2.Position
    acquire_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., bands: _Optional[bytes] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., polarisations: _Optional[_Iterable[str]] = ..., scale: _Optional[_Union[Chip.Scale, str]] = ..., pixel_spacing_m: _Optional[float] = ..., incidence_angle_deg: _Optional[float] = ..., position: _Optional[_Union[_alerts_pb2.Position, _Mapping]] = ..., acquire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ChipResult(_message.Message):
    __slots__ = ("id", "p_iceberg", "decision", "cause", "error")
    ID_FIELD_NUMBER: _ClassVar[int]
    P_ICEBERG_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    id: str
    p_iceberg: float
    decision: Decision
    cause: str
    error: str
    def __init__(self, id: _Optional[str] = ..., p_iceberg: _Optional[float] = ..., decision: _Optional[_Union[Decision, str]] = ..., cause: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class ClassifyChipsRequest(_message.Message):
    __slots__ = ("chips",)
    CHIPS_FIELD_NUMBER: _ClassVar[int]
    chips: _containers.RepeatedCompositeFieldContainer[Chip]
    def __init__(self, chips: _Optional[_Iterable[_Union[Chip, _Mapping]]] = ...) -> None: ...

class ClassifyChipsResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[ChipResult]
    def __init__(self, results: _Optional[_Iterable[_Union[ChipResult, _Mapping]]] = ...) -> None: ...

class StreamChipsRequest(_message.Message):
    __slots__ = ("chips",)
    CHIPS_FIELD_NUMBER: _ClassVar[int]
    chips: _containers.RepeatedCompositeFieldContainer[Chip]
    def __init__(self, chips: _Optional[_Iterable[_Union[Chip, _Mapping]]] = ...) -> None: ...

class StreamChipsResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[ChipResult]
    def __init__(self, results: _Optional[_Iterable[_Union[ChipResult, _Mapping]]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Model(_message.Message):
    __slots__ = ("id", "kind", "card_json")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    CARD_JSON_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: str
    card_json: str
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[str] = ..., card_json: _Optional[str] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("models",)
    MODELS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[Model]
    def __init__(self, models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ...) -> None: ...
