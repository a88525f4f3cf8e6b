"""Records to protobuf messages and back. Their fields have the same names on both sides."""

import re
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import UTC
from functools import cache
from typing import Any, TypeVar

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from pydantic import BaseModel

MessageT = TypeVar("MessageT", bound=Message)
RecordT = TypeVar("RecordT", bound=BaseModel)
_Convert = Callable[[Any], Any]


def to_message(kind: type[MessageT], record: object) -> MessageT:
    return kind(**_fields_out(kind.DESCRIPTOR, record))  # type: ignore[arg-type]


def from_message(kind: type[RecordT], message: Message) -> RecordT:
    return kind.model_validate(_fields_in(message))


def _fields_out(descriptor: Descriptor, record: object) -> dict[str, Any]:
    assert isinstance(record, BaseModel) or is_dataclass(record)
    values = vars(record)
    return {
        name: convert(values[name]) if convert and values[name] is not None else values[name]
        for name, convert, _, _ in _plan(descriptor)
    }


def _fields_in(message: Message) -> dict[str, Any]:
    fields = {}
    for name, _, convert, optional in _plan(message.DESCRIPTOR):
        if not optional or message.HasField(name):
            value = getattr(message, name)
            fields[name] = convert(value) if convert else value
    return fields


@cache
def _plan(descriptor: Descriptor) -> list[tuple[str, _Convert | None, _Convert | None, bool]]:
    return [(field.name, *_converters(field), field.has_presence) for field in descriptor.fields]


def _converters(field: FieldDescriptor) -> tuple[_Convert | None, _Convert | None]:
    """Outward and inward. None means that the value passes as it is."""
    inner, repeated = field.message_type, field.is_repeated
    if field.enum_type:  # STATE_ACTIVE is "active"
        names = {v.number: re.sub(r"^[A-Z]+_", "", v.name).lower() for v in field.enum_type.values}
        return {name: number for number, name in names.items()}.__getitem__, names.get
    if inner is None:
        return None, tuple if repeated else None
    if inner.GetOptions().map_entry:
        return None, lambda entries: dict(sorted(entries.items()))
    if inner.full_name == "google.protobuf.Timestamp":
        return None, lambda stamp: stamp.ToDatetime(UTC)
    if repeated:
        return (
            lambda records: [_fields_out(inner, record) for record in records],
            lambda messages: [_fields_in(message) for message in messages],
        )
    return lambda record: _fields_out(inner, record), _fields_in
