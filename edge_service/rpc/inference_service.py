"""The KServe Open Inference Protocol v2, over the same classifier as our own service."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from edge_service.access import Caller
from edge_service.errors import InputError, NotFoundError
from edge_service.formats.photos import decode_photo
from edge_service.models.chip import BadChip, Chip
from edge_service.rpc.generated import inference_pb2 as pb
from edge_service.watch.classifier import require_batch_within_limit
from edge_service.watch.core import Watch

_VERSION = "1"
_Output = tuple[str, tuple[int, ...], bytes]
"""A datatype, a shape, and the raw contents."""


class InferenceService:
    descriptor = pb.DESCRIPTOR.services_by_name["GRPCInferenceService"]

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    async def server_live(self, _request: object, _: Caller) -> pb.ServerLiveResponse:
        return pb.ServerLiveResponse(live=True)

    async def server_ready(self, _request: object, _: Caller) -> pb.ServerReadyResponse:
        return pb.ServerReadyResponse(ready=True)

    async def model_ready(self, request: pb.ModelReadyRequest, _: Caller) -> pb.ModelReadyResponse:
        return pb.ModelReadyResponse(ready=_exists(request.name, request.version))

    async def server_metadata(self, _request: object, _: Caller) -> pb.ServerMetadataResponse:
        return pb.ServerMetadataResponse(name="bergwatch", version=self._watch.status().version)

    async def model_metadata(
        self, request: pb.ModelMetadataRequest, _: Caller
    ) -> pb.ModelMetadataResponse:
        _require_model(request.name, request.version)
        if request.name == "sar":
            inputs = [("bands", "FP32", [-1, 2, -1, -1])]
            outputs = [
                ("p_iceberg", "FP32", [-1]),
                ("decision", "BYTES", [-1]),
                ("cause", "BYTES", [-1]),
            ]
        else:
            count = len(self._watch.classifier.models.ice.card.thresholds)
            inputs = [("photos", "BYTES", [-1])]
            outputs = [
                ("labels", "BYTES", [count]),
                ("scores", "FP32", [-1, count]),
                ("detected", "BOOL", [-1, count]),
                ("error", "BYTES", [-1]),
            ]
        tensor = pb.ModelMetadataResponse.TensorMetadata
        return pb.ModelMetadataResponse(
            name=request.name,
            versions=[_VERSION],
            platform="onnx_onnxv1",
            inputs=[tensor(name=n, datatype=t, shape=s) for n, t, s in inputs],
            outputs=[tensor(name=n, datatype=t, shape=s) for n, t, s in outputs],
        )

    async def model_infer(self, request: pb.ModelInferRequest, _: Caller) -> pb.ModelInferResponse:
        _require_model(request.model_name, request.model_version)
        if (
            len(request.inputs) != 1
            or not request.inputs[0].shape
            or min(request.inputs[0].shape) < 1
        ):
            raise InputError("send one input tensor that is not empty: see the model's metadata")
        require_batch_within_limit(request.inputs[0].shape[0])
        outputs = await (self._sar if request.model_name == "sar" else self._ice)(request)
        response = pb.ModelInferResponse(
            model_name=request.model_name, model_version=_VERSION, id=request.id
        )
        for name in [output.name for output in request.outputs] or outputs:
            if name not in outputs:
                raise InputError(f"the outputs are {', '.join(outputs)}")
            datatype, shape, contents = outputs[name]
            response.outputs.add(name=name, datatype=datatype, shape=shape)
            response.raw_output_contents.append(contents)
        return response

    async def _sar(self, request: pb.ModelInferRequest) -> dict[str, _Output]:
        tensor, raw = request.inputs[0], request.raw_input_contents
        data = raw[0] if raw else np.array(tensor.contents.fp32_contents, "<f4").tobytes()
        if (
            tensor.datatype != "FP32"
            or len(tensor.shape) != 4
            or len(data) != 4 * math.prod(tensor.shape)
        ):
            raise InputError("`bands` is FP32, chips x 2 x height x width: HH and HV, in dB")
        bands = np.frombuffer(data, "<f4").reshape(tensor.shape)
        answers = await self._watch.classifier.chips([Chip("", chip) for chip in bands])
        rows = [
            (None, "error", a.error)
            if isinstance(a, BadChip)
            else (a.p_iceberg, a.decision, a.cause)
            for a in answers
        ]
        p, decisions, causes = zip(*rows, strict=True)
        return {
            "p_iceberg": ("FP32", (len(p),), np.array(p, "<f4").tobytes()),
            "decision": _text(decisions),
            "cause": _text(causes),
        }

    async def _ice(self, request: pb.ModelInferRequest) -> dict[str, _Output]:
        tensor, raw = request.inputs[0], request.raw_input_contents
        count = math.prod(tensor.shape)
        require_batch_within_limit(count)
        photos = _elements(raw[0], count) if raw else list(tensor.contents.bytes_contents)
        if tensor.datatype != "BYTES" or len(photos) != count:
            raise InputError("`photos` is BYTES, with one encoded photo in each element")
        labels = list(self._watch.classifier.models.ice.card.thresholds)
        scores = np.full((count, len(labels)), np.nan, "<f4")
        detected, errors = np.zeros(scores.shape, bool), [""] * count
        for i, photo in enumerate(photos):
            try:
                result = await self._watch.classifier.photo(
                    partial(decode_photo, photo), len(photo), sweep=True
                )
            except InputError as error:
                if count == 1:
                    raise
                errors[i] = str(error)
            else:
                scores[i] = [result.scores.get(label, np.nan) for label in labels]
                detected[i] = [label in result.detected for label in labels]
        return {
            "labels": _text(labels),
            "scores": ("FP32", scores.shape, scores.tobytes()),
            "detected": ("BOOL", scores.shape, detected.tobytes()),
            "error": _text(errors),
        }


def _exists(name: str, version: str) -> bool:
    return name in ("ice", "sar") and version in ("", _VERSION)


def _require_model(name: str, version: str) -> None:
    if not _exists(name, version):
        raise NotFoundError(f"the models are `ice` and `sar`, version {_VERSION}")


def _text(texts: Iterable[str]) -> _Output:
    """Each BYTES element is its length in four little-endian bytes, then itself."""
    parts = [text.encode() for text in texts]
    return "BYTES", (len(parts),), b"".join(len(p).to_bytes(4, "little") + p for p in parts)


def _elements(data: bytes, count: int) -> list[bytes]:
    elements, end = [], 0
    for _ in range(count):
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
        elements.append(data[start:end])
    if end != len(data):
        raise InputError("the BYTES elements' lengths do not match the shape and the data")
    return elements
