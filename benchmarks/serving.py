"""Photos and chips over gRPC, and start-up, beside MLServer."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measuring import Result, calls_a_second, camera_clip, in_turns, median_latency_ms
from benchmarks.peers.setup import environment, mlserver
from benchmarks.rig.clips import synthetic_chips
from benchmarks.rig.daemon import BERGWATCH, Daemon
from benchmarks.rig.processes import resident_mb, wait_for
from edge_service.camera.simulation import Voyage
from edge_service.client import Chip, Client
from edge_service.formats.photos import encode_jpeg
from edge_service.models.ice import IceModel
from edge_service.models.pixels import resize
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model
from edge_service.rpc.chip_messages import chip_fields
from edge_service.rpc.generated import classify_pb2, inference_pb2

_OURS = "/bergwatch.v1.ClassifyService/"
_INFER = "/inference.GRPCInferenceService/ModelInfer"
_Measure = Callable[[str, str, bytes], float]


def _tensor(model: str, data: np.ndarray | bytes) -> bytes:
    request = inference_pb2.ModelInferRequest(model_name=model)
    if isinstance(data, bytes):
        request.inputs.add(
            name="input", datatype="BYTES", shape=[1], contents={"bytes_contents": [data]}
        )
    else:
        request.inputs.add(name="input", datatype="FP32", shape=data.shape)
        request.raw_input_contents.append(data.tobytes())
    return request.SerializeToString()


def _chips(bands: np.ndarray) -> tuple[str, bytes]:
    request = classify_pb2.ClassifyChipsRequest(
        chips=[chip_fields(Chip("a", chip)) for chip in bands]
    )
    return _OURS + "ClassifyChips", request.SerializeToString()


def _rate(clients: int, items: int) -> _Measure:
    return lambda address, method, request: (
        items * calls_a_second(address, method, request, clients)
    )


def calls(folder: Path, *, peers: bool) -> Iterator[Result]:
    jpeg = encode_jpeg(resize(Voyage().frame(13), (1920, 1080)), 90)
    request = classify_pb2.ClassifyPhotoRequest(encoded=jpeg, whole_frame_only=True)
    photo = _OURS + "ClassifyPhoto", request.SerializeToString()
    full, window = synthetic_chips(64)[0], synthetic_chips(64, side=50)[0]
    resnet, paper, same = "ResNet34 fp32", "the paper's CNN", "our ONNX file"
    lines: list[tuple[str, str, _Measure, tuple[str, bytes], str, bytes]] = [
        (
            "1080p JPEG, whole frame: median latency",
            "ms",
            median_latency_ms,
            photo,
            resnet,
            _tensor("resnet", jpeg),
        ),
        (
            "1080p JPEG, whole frame: 8 clients",
            "photos/s",
            _rate(8, 1),
            photo,
            resnet,
            _tensor("resnet", jpeg),
        ),
        (
            "SAR 75x75, batches of 64",
            "chips/s",
            _rate(4, 64),
            _chips(full),
            paper,
            _tensor("paper", full),
        ),
        (
            "SAR 50x50, batches of 64",
            "chips/s",
            _rate(4, 64),
            _chips(window),
            same,
            _tensor("sar", window),
        ),
        (
            "the same by KServe v2",
            "chips/s",
            _rate(4, 64),
            (_INFER, _tensor("sar", window)),
            same,
            _tensor("sar", window),
        ),
        (
            "SAR, single chips from 16 clients",
            "chips/s",
            _rate(16, 1),
            _chips(window[:1]),
            f"{same}, batching",
            _tensor("sar-batched", window[:1]),
        ),
    ]
    sar = load_model(SarModel).path
    models = {
        "resnet": folder / "resnet34.onnx",
        "paper": folder / "paper-cnn.onnx",
        "sar": sar,
        "sar-batched": sar,
    }
    with ExitStack() as stack:
        daemon = stack.enter_context(Daemon(folder / "station"))
        servers = {
            f"{workers} workers": stack.enter_context(mlserver(folder, models, workers))[0]
            for workers in ((0, os.cpu_count() or 1) if peers else ())
        }
        for work, unit, measure, ours, model, theirs in lines:
            contenders = {
                name: partial(measure, at, _INFER, theirs) for name, at in servers.items()
            }
            figures = in_turns({"ours": partial(measure, daemon.address, *ours)} | contenders)
            pick = min if unit == "ms" else max
            best = pick(servers, key=lambda name: statistics.median(figures[name]), default="")
            yield Result(
                work, unit, figures["ours"], f"MLServer, {model}, {best}", figures.get(best)
            )


def start_up(folder: Path, *, peers: bool) -> Iterator[Result]:
    clip, memory = camera_clip(folder, 1080, 12), dict[str, list[float]](ours=[], theirs=[])

    # Installed as the peer is: a checkout may have no compiled bytecode.
    program = [environment(folder, "bergwatch") / "bin/bergwatch"] if peers else BERGWATCH

    def ours() -> float:
        start = time.perf_counter()
        with (
            Daemon(folder / "start", "--camera", clip, program=program) as daemon,
            Client(daemon.address) as client,
        ):
            wait_for(lambda: client.status().cameras[0].frames_scored, every_s=0.02)
            took = time.perf_counter() - start
            time.sleep(2)
            memory["ours"].append(resident_mb(daemon.process.pid))
        return took

    def theirs() -> float:
        environment(folder, "mlserver")  # installing it is no part of its start
        start = time.perf_counter()
        with mlserver(folder, models, workers=1) as (_, pid):
            memory["theirs"].append(resident_mb(pid))
            return time.perf_counter() - start

    models = {"ice": load_model(IceModel).path, "sar": load_model(SarModel).path}
    figures = in_turns({"ours": ours} | ({"theirs": theirs} if peers else {}))
    peer = "MLServer at its defaults, our models, no camera"
    yield Result("start to first scored frame", "s", figures["ours"], peer, figures.get("theirs"))
    yield Result("memory with one 1080p camera", "MB", memory["ours"], peer, memory["theirs"])
    if peers:
        files = (environment(folder, name).rglob("*") for name in ("bergwatch", "mlserver"))
        sizes = [[sum(file.lstat().st_size for file in each) / 1e6] for each in files]
        yield Result("installed size", "MB", sizes[0], "MLServer, without models", sizes[1])
