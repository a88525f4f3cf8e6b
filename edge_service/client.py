"""The typed Python client.

with Client("127.0.0.1:50051") as client:
    for item in client.follow():
        print(item)
"""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from edge_service.alerts.alert import Alert, Cursor, Event, Snapshot
from edge_service.alerts.sightings import Sighting
from edge_service.errors import BergwatchError, InputError
from edge_service.geodesy import Position
from edge_service.limits import DEFAULT_ADDRESS, LINK_DEAD_AFTER_S
from edge_service.models.card import IceCard, SarCard
from edge_service.models.chip import (
    BadChip,
    Chip,
    Verdict,
    central_window,
    in_batches,
    require_shape,
)
from edge_service.pipelining import started_ahead
from edge_service.rpc.channel import open_channel
from edge_service.rpc.chip_messages import answer_from_result, chip_fields
from edge_service.rpc.generated import alerts_pb2, classify_pb2, watch_pb2
from edge_service.rpc.messages import from_message, to_message
from edge_service.watch.photo_result import PhotoResult
from edge_service.watch.records import SavedFrame
from edge_service.watch.status import Heartbeat, Status

__all__ = [
    "Alert",
    "BadChip",
    "Chip",
    "Client",
    "Cursor",
    "Event",
    "Heartbeat",
    "LinkLost",
    "PhotoResult",
    "Position",
    "ServerError",
    "Sighting",
    "Snapshot",
    "Status",
    "Verdict",
]

_METHODS = {
    method.input_type: method
    for module in (classify_pb2, watch_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
_BATCHES_IN_FLIGHT = 6
_HOPELESS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.UNIMPLEMENTED,
)


class ServerError(BergwatchError):
    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class LinkLost:
    """Until the next heartbeat, silence says nothing about ice."""

    reason: str


class Client:
    """Thread-safe. Several addresses, or a name with several, share the classifying."""

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        credentials: Path | str | None = None,
        timeout_s: float = 120,
    ) -> None:
        self._addresses = [address] if isinstance(address, str) else list(address)
        self._credentials = Path(credentials) if credentials else None
        self._timeout_s = timeout_s
        self._channel = open_channel(self._addresses, self._credentials)
        self._closed = threading.Event()
        self._sar_window = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Also ends any `follow`."""
        self._closed.set()
        self._channel.close()

    def follow(
        self, after: Cursor | int | None = None
    ) -> Iterator[Event | Snapshot | Heartbeat | LinkLost]:
        """Every event, once and in order, reconnecting and resuming for ever.

        With no `after`, a snapshot of the standing alerts comes first.
        """
        cursor = Cursor(sequence=after) if isinstance(after, int) else after
        linked, retry_s = True, 0.0
        while not self._closed.wait(retry_s):
            try:
                for item in self._stream(cursor):
                    linked, retry_s = True, 0.0
                    if isinstance(item, Event):
                        cursor = Cursor(epoch=item.epoch, sequence=item.sequence)
                    elif isinstance(item, Snapshot):
                        cursor = item.cursor
                    elif cursor and not cursor.epoch:
                        cursor = Cursor(epoch=item.epoch, sequence=cursor.sequence)
                    yield item
            except ServerError as error:
                if error.code in _HOPELESS:
                    raise
                if linked and not self._closed.is_set():
                    yield LinkLost(str(error))
            linked, retry_s = False, min(2 * retry_s + 0.1, 2)

    def _stream(self, cursor: Cursor | None) -> Iterator[Event | Snapshot | Heartbeat]:
        after = to_message(alerts_pb2.Cursor, cursor) if cursor else None
        request = watch_pb2.StreamAlertsRequest(after=after)
        kinds: dict[str, Any] = {"event": Event, "snapshot": Snapshot, "heartbeat": Heartbeat}
        waiting_since: float | None = time.monotonic()

        def cut_off_if_silent(call: Any) -> None:
            while not call.done() and not self._closed.wait(0.5):
                if (since := waiting_since) and time.monotonic() - since > LINK_DEAD_AFTER_S:
                    break
            call.cancel()

        with open_channel(self._addresses, self._credentials) as channel, self._errors():
            call = _method(channel.unary_stream, request)(request)
            threading.Thread(target=cut_off_if_silent, args=(call,), daemon=True).start()
            for response in call:
                waiting_since = None  # a slow reader is not a dead link
                if kind := response.WhichOneof("item"):
                    yield from_message(kinds[kind], getattr(response, kind))
                waiting_since = time.monotonic()

    def status(self) -> Status:
        return from_message(Status, self._call(watch_pb2.GetStatusRequest()))

    def model_cards(self) -> tuple[IceCard, SarCard]:
        ice, sar = self._call(classify_pb2.ListModelsRequest()).models
        return IceCard.model_validate_json(ice.card_json), SarCard.model_validate_json(
            sar.card_json
        )

    def acknowledge(self, alert_id: int | Literal["all"], officer: str = "") -> list[Event]:
        return self._answer(watch_pb2.AcknowledgeAlertRequest, alert_id, officer)

    def silence(self, alert_id: int | Literal["all"], officer: str = "") -> list[Event]:
        return self._answer(watch_pb2.SilenceAlertRequest, alert_id, officer)

    def _answer(self, kind: Any, alert_id: int | Literal["all"], officer: str) -> list[Event]:
        target = {"all": True} if alert_id == "all" else {"alert_id": alert_id}
        return [from_message(Event, e) for e in self._call(kind(officer=officer, **target)).events]

    def raise_test_alert(self) -> list[str]:
        """Returns who is being sent alerts."""
        return list(self._call(watch_pb2.RaiseTestAlertRequest()).receivers)

    def history(self, after: int = 0) -> Iterator[Event]:
        for page in self._pages(watch_pb2.ListEventsRequest(after_sequence=after)):
            yield from (from_message(Event, event) for event in page.events)

    def evidence(self, evidence_sequence: int) -> bytes:
        return bytes(self._call(watch_pb2.GetEvidenceRequest(sequence=evidence_sequence)).jpeg)

    def mark_alert(self, sequence: int, *, right: bool, officer: str = "") -> str:
        """Returns the draft danger message for an iceberg marked right; otherwise ''."""
        request = watch_pb2.MarkAlertRequest(sequence=sequence, right=right, officer=officer)
        return str(self._call(request).danger_message)

    def mark_missed_ice(self, camera: str = "", label: str = "", officer: str = "") -> None:
        self._call(watch_pb2.MarkMissedIceRequest(camera=camera, label=label, officer=officer))

    def saved_frames(self, purpose: Literal["mark", "ice_log"]) -> Iterator[SavedFrame]:
        for page in self._pages(watch_pb2.ListFramesRequest(purpose=f"PURPOSE_{purpose.upper()}")):
            yield from (from_message(SavedFrame, frame) for frame in page.frames)

    def sightings(self) -> Iterator[Sighting]:
        for page in self._pages(watch_pb2.ListSightingsRequest()):
            yield from (from_message(Sighting, sighting) for sighting in page.sightings)

    def import_sightings(self, sightings: Iterable[Sighting]) -> int:
        """Returns how many were new."""
        messages = [to_message(watch_pb2.Sighting, sighting) for sighting in sightings]
        return int(self._call(watch_pb2.ImportSightingsRequest(sightings=messages)).added_count)

    def classify_photo(self, photo: Any, *, sweep: bool = True) -> PhotoResult:
        """`photo` is an encoded file's bytes, or a uint8 array of height x width x BGR."""
        request = classify_pb2.ClassifyPhotoRequest(whole_frame_only=not sweep)
        if isinstance(photo, bytes):
            request.encoded = photo
        else:
            request.raw.height, request.raw.width = photo.shape[:2]
            request.raw.pixels, request.raw.order = photo.tobytes(), request.raw.ORDER_BGR
        return from_message(PhotoResult, self._call(request))

    def classify_chips(self, chips: Iterable[Chip | BadChip]) -> Iterator[Verdict | BadChip]:
        """One answer for each chip, in order, however many there are and whichever daemon dies."""
        self._sar_window = self._sar_window or self.model_cards()[1].window

        def send(batch: list[Chip | BadChip]) -> Any:
            fields = [chip_fields(chip) for chip in batch if isinstance(chip, Chip)]
            request = classify_pb2.ClassifyChipsRequest(chips=fields)
            return _method(self._channel.unary_unary, request).future(request, self._timeout_s)

        with self._errors():
            batches = in_batches(map(self._cut_to_window, chips))
            for batch, call in started_ahead(send, batches, _BATCHES_IN_FLIGHT):
                results = iter(call.result().results)
                for chip in batch:
                    yield (
                        answer_from_result(chip, next(results)) if isinstance(chip, Chip) else chip
                    )

    def _cut_to_window(self, chip: Chip | BadChip) -> Chip | BadChip:
        """Only the window is scored, so only the window travels."""
        if isinstance(chip, BadChip) or chip.bands.shape == (2, self._sar_window, self._sar_window):
            return chip
        try:
            require_shape(chip.bands, self._sar_window)
        except InputError as error:
            return BadChip(chip.id, str(error))
        return replace(chip, bands=central_window(chip.bands, self._sar_window))

    def _pages(self, request: Any) -> Iterator[Any]:
        while True:
            yield (page := self._call(request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _call(self, request: Message) -> Any:
        with self._errors():
            return _method(self._channel.unary_unary, request)(request, self._timeout_s)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, where = error.code(), ", ".join(self._addresses)
            plain = {
                grpc.StatusCode.UNAVAILABLE: f"cannot reach bergwatch at {where}: "
                "is it running, and are the credentials its own?",
                grpc.StatusCode.CANCELLED: f"{where} has stopped answering",
            }
            raise ServerError(code, plain.get(code) or error.details() or code.name) from None


def _method(shape: Any, request: Message) -> Any:
    """The RPC that takes this request: each has a request type of its own."""
    method = _METHODS[request.DESCRIPTOR]
    path = f"/{method.containing_service.full_name}/{method.name}"
    return shape(
        path, type(request).SerializeToString, GetMessageClass(method.output_type).FromString
    )
