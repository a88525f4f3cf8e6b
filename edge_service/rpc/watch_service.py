"""bergwatch.v1.WatchService."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from pydantic import ValidationError

from edge_service.access import Caller
from edge_service.alerts.alert import Cursor, Event, Snapshot
from edge_service.alerts.sightings import Sighting
from edge_service.config import describe_problems
from edge_service.errors import InputError, LimitError
from edge_service.limits import MAX_PAGE
from edge_service.models.labels import ANY_ICE
from edge_service.rpc.generated import alerts_pb2
from edge_service.rpc.generated import watch_pb2 as pb
from edge_service.rpc.messages import from_message, to_message
from edge_service.watch.core import Watch
from edge_service.watch.records import MAX_SIGHTINGS, Purpose

_FRAMES_A_PAGE = 20
_PURPOSES: dict[int, Purpose] = {
    pb.ListFramesRequest.PURPOSE_MARK: "mark",
    pb.ListFramesRequest.PURPOSE_ICE_LOG: "ice_log",
}


class WatchService:
    descriptor = pb.DESCRIPTOR.services_by_name["WatchService"]

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._latest: tuple[Event | None, pb.StreamAlertsResponse] = None, pb.StreamAlertsResponse()

    async def stream_alerts(
        self, request: pb.StreamAlertsRequest, caller: Caller
    ) -> AsyncGenerator[pb.StreamAlertsResponse]:
        after = from_message(Cursor, request.after) if request.HasField("after") else None
        if after and after.sequence < 0:
            raise InputError("a sequence number is 0 or more")
        async with aclosing(self._watch.subscribe(f"grpc {caller.name}", after)) as items:
            async for item in items:
                if isinstance(item, list):
                    for event in item:
                        yield self._event_response(event)
                elif isinstance(item, Snapshot):
                    yield pb.StreamAlertsResponse(snapshot=to_message(alerts_pb2.Snapshot, item))
                else:
                    yield pb.StreamAlertsResponse(heartbeat=to_message(alerts_pb2.Heartbeat, item))

    def _event_response(self, event: Event) -> pb.StreamAlertsResponse:
        """Every live subscriber wants the same event, so it is converted once."""
        if self._latest[0] is not event:
            self._latest = event, pb.StreamAlertsResponse(event=to_message(alerts_pb2.Event, event))
        return self._latest[1]

    async def get_status(self, _request: pb.GetStatusRequest, _: Caller) -> pb.GetStatusResponse:
        return to_message(pb.GetStatusResponse, self._watch.status())

    async def acknowledge_alert(
        self, request: pb.AcknowledgeAlertRequest, caller: Caller
    ) -> pb.AcknowledgeAlertResponse:
        events = await self._watch.acknowledge(_target(request), caller.actor(request.officer))
        return pb.AcknowledgeAlertResponse(events=_messages(events))

    async def silence_alert(
        self, request: pb.SilenceAlertRequest, caller: Caller
    ) -> pb.SilenceAlertResponse:
        events = await self._watch.silence(_target(request), caller.actor(request.officer))
        return pb.SilenceAlertResponse(events=_messages(events))

    async def raise_test_alert(
        self, _request: pb.RaiseTestAlertRequest, caller: Caller
    ) -> pb.RaiseTestAlertResponse:
        self._watch.raise_test_alert(caller.actor())
        return pb.RaiseTestAlertResponse(receivers=self._watch.status().receivers)

    async def list_events(self, request: pb.ListEventsRequest, _: Caller) -> pb.ListEventsResponse:
        size, after = (
            _page_size(request, MAX_PAGE),
            _number(request.page_token, request.after_sequence),
        )

        def page() -> pb.ListEventsResponse:
            events = self._watch.log.read(after, size)
            token = str(events[-1].sequence) if len(events) == size else ""
            return pb.ListEventsResponse(events=_messages(events), next_page_token=token)

        return await asyncio.to_thread(page)

    async def get_evidence(
        self, request: pb.GetEvidenceRequest, _: Caller
    ) -> pb.GetEvidenceResponse:
        return pb.GetEvidenceResponse(jpeg=await self._watch.evidence(request.sequence))

    async def mark_alert(
        self, request: pb.MarkAlertRequest, caller: Caller
    ) -> pb.MarkAlertResponse:
        actor = caller.actor(request.officer)
        if not request.HasField("right"):
            raise InputError("say whether the alert was right")
        draft = await self._watch.mark_alert(request.sequence, right=request.right, actor=actor)
        return pb.MarkAlertResponse(danger_message=draft)

    async def mark_missed_ice(
        self, request: pb.MarkMissedIceRequest, caller: Caller
    ) -> pb.MarkMissedIceResponse:
        actor = caller.actor(request.officer)
        await self._watch.mark_missed(request.camera, request.label or ANY_ICE, actor)
        return pb.MarkMissedIceResponse()

    async def list_frames(self, request: pb.ListFramesRequest, _: Caller) -> pb.ListFramesResponse:
        if request.purpose not in _PURPOSES:
            raise InputError("say which frames to list")
        size, after = _page_size(request, _FRAMES_A_PAGE), _number(request.page_token, 0)
        purpose = _PURPOSES[request.purpose]
        frames = await asyncio.to_thread(self._watch.records.frames, purpose, after, size)
        return pb.ListFramesResponse(
            frames=[to_message(pb.SavedFrame, frame) for frame in frames],
            next_page_token=str(frames[-1].id) if len(frames) == size else "",
        )

    async def list_sightings(
        self, request: pb.ListSightingsRequest, _: Caller
    ) -> pb.ListSightingsResponse:
        size = _page_size(request, MAX_PAGE)
        page = await self._watch.current_sightings(request.page_token, size)
        return pb.ListSightingsResponse(
            sightings=[to_message(pb.Sighting, sighting) for sighting in page],
            next_page_token=page[-1].identity if len(page) == size else "",
        )

    async def import_sightings(
        self, request: pb.ImportSightingsRequest, caller: Caller
    ) -> pb.ImportSightingsResponse:
        caller.actor()
        if len(request.sightings) > MAX_SIGHTINGS:
            raise LimitError(f"import {MAX_SIGHTINGS} sightings at most")
        try:
            parse = (from_message(Sighting, message) for message in request.sightings)
            sightings = await asyncio.to_thread(list, parse)
        except ValidationError as error:
            raise InputError(f"a sighting's {describe_problems(error)}") from None
        return pb.ImportSightingsResponse(added_count=await self._watch.add_sightings(sightings))


def _messages(events: list[Event]) -> list[alerts_pb2.Event]:
    return [to_message(alerts_pb2.Event, event) for event in events]


def _target(request: pb.AcknowledgeAlertRequest | pb.SilenceAlertRequest) -> int | None:
    if not request.all and not request.HasField("alert_id"):
        raise InputError("name an alert, or all of them")
    return None if request.all else request.alert_id


def _page_size(request: Any, most: int) -> int:
    if request.page_size < 0:
        raise InputError("page_size is 0 or more")
    return min(int(request.page_size) or most, most)


def _number(token: str, first: int) -> int:
    if token and not (token.isdecimal() and len(token) < 19):
        raise InputError("the page token is not one of ours")
    return int(token) if token else first
