"""bergwatch.v1.ClassifyService."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from typing import Any

from edge_service.access import Caller
from edge_service.errors import InputError
from edge_service.formats.photos import decode_photo, picture_from_raw
from edge_service.models.pixels import Picture
from edge_service.rpc.chip_messages import chip_from_message, result_fields
from edge_service.rpc.generated import classify_pb2 as pb
from edge_service.rpc.messages import to_message
from edge_service.watch.classifier import require_batch_within_limit
from edge_service.watch.core import Watch


class ClassifyService:
    descriptor = pb.DESCRIPTOR.services_by_name["ClassifyService"]

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    async def classify_photo(
        self, request: pb.ClassifyPhotoRequest, _: Caller
    ) -> pb.ClassifyPhotoResponse:
        raw, is_raw = request.raw, request.HasField("raw")
        data = raw.pixels if is_raw else request.encoded
        if is_raw and raw.order not in (raw.ORDER_BGR, raw.ORDER_RGB):
            raise InputError("say whether the raw picture's order is BGR or RGB")

        def decode(needed_width: int) -> Picture:
            if is_raw:
                return picture_from_raw(data, raw.width, raw.height, rgb=raw.order == raw.ORDER_RGB)
            return decode_photo(data, needed_width=needed_width)

        result = await self._watch.classifier.photo(
            decode, len(data), sweep=not request.whole_frame_only
        )
        return to_message(pb.ClassifyPhotoResponse, result)

    async def classify_chips(
        self, request: pb.ClassifyChipsRequest, caller: Caller
    ) -> pb.ClassifyChipsResponse:
        return pb.ClassifyChipsResponse(results=await self._results(request.chips, caller))

    async def stream_chips(
        self, requests: AsyncIterator[pb.StreamChipsRequest], caller: Caller
    ) -> AsyncGenerator[pb.StreamChipsResponse]:
        with self._watch.stream():
            async for request in requests:
                yield pb.StreamChipsResponse(results=await self._results(request.chips, caller))

    async def list_models(self, _request: pb.ListModelsRequest, _: Caller) -> pb.ListModelsResponse:
        models = self._watch.classifier.models
        return pb.ListModelsResponse(
            models=[
                pb.Model(id=model.id, kind=model.kind, card_json=model.card.model_dump_json())
                for model in (models.ice, models.sar)
            ]
        )

    async def _results(self, messages: Sequence[pb.Chip], caller: Caller) -> list[dict[str, Any]]:
        require_batch_within_limit(len(messages))
        chips = [chip_from_message(message) for message in messages]
        return result_fields(await self._watch.classify_chips(chips, keep=caller.role == "officer"))
