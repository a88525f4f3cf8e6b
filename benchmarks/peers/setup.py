"""Installs the peers in throw-away environments, and builds and starts what they serve."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import grpc
import numpy as np

from benchmarks.rig.processes import free_port, wait_for
from edge_service.rpc.generated import inference_pb2

HERE = Path(__file__).parent
_PACKAGES = {
    # Its workers fail to start under later uvloops.
    "mlserver": ("mlserver==1.7.1", "uvloop<0.22", "onnxruntime", "opencv-python-headless"),
    "openvino": ("openvino", "opencv-python-headless"),
    "bergwatch": (str(HERE.parent.parent),),
    "bergwatch-openvino": (
        str(HERE.parent.parent),
        "onnxruntime-openvino",
        f"--excludes={HERE / 'replaced-by-openvino.txt'}",
    ),
}


@cache
def environment(folder: Path, name: str) -> Path:
    """Returns the environment's folder. A kept one is brought up to date with the checkout."""
    uv, place = [sys.executable, "-m", "uv", "-q"], folder / name
    if not place.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, place], check=True)
    install = [*uv, "pip", "install", "--compile-bytecode", "--python", str(place)]
    subprocess.run([*install, "--reinstall-package", "bergwatch", *_PACKAGES[name]], check=True)
    return place


def build_models(folder: Path) -> None:
    """With random weights: the time that these take does not depend on their values."""
    if (folder / "paper-cnn.onnx").exists():
        return
    import onnx
    from torch import Tensor, nn
    from torchvision.models import resnet34

    from export.graph import quantise, trace
    from training.sar.model import PaperCnn

    class OneOutput(nn.Sequential):
        def forward(self, input: Tensor) -> tuple[Tensor]:
            return (self[0](input),)

    pictures = np.random.default_rng(0).standard_normal((8, 3, 224, 224), np.float32)
    resnet = trace(OneOutput(resnet34(num_classes=10)), pictures, "input", ["output"])
    onnx.save(resnet, folder / "resnet34.onnx")
    onnx.save(quantise(resnet, pictures), folder / "resnet34-int8.onnx")
    chips = pictures[:, :2, :75, :75].copy()
    onnx.save(trace(OneOutput(PaperCnn()), chips, "input", ["output"]), folder / "paper-cnn.onnx")


@contextmanager
def mlserver(folder: Path, models: dict[str, Path], workers: int) -> Iterator[tuple[str, int]]:
    """Yields its address and pid once it is ready. A model named `*-batched` batches adaptively."""
    port, cores = free_port(), os.cpu_count() or 1
    home = folder / f"repository-{port}"
    for name, path in models.items():
        batching = {"max_batch_size": 16, "max_batch_time": 0.002} if "batched" in name else {}
        parameters = {"uri": str(path), "extra": {"threads": 1 if workers else cores}}
        model = {
            "name": name,
            "implementation": "mlserver_runtime.OnnxModel",
            "parameters": parameters,
        }
        (home / name).mkdir(parents=True)
        (home / name / "model-settings.json").write_text(json.dumps(model | batching))
    settings = {
        "host": "127.0.0.1",
        "grpc_port": port,
        "http_port": free_port(),
        "metrics_endpoint": None,
        "debug": False,
        "parallel_workers": workers,
        "grpc_max_message_length": 2**26,
    }
    (home / "settings.json").write_text(json.dumps(settings))
    server = subprocess.Popen(
        [environment(folder, "mlserver") / "bin/mlserver", "start", home],
        cwd=home,
        env=os.environ | {"PYTHONPATH": str(HERE)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        wait_for(lambda: all(_is_ready(f"127.0.0.1:{port}", name) for name in models), 90, 0.02)
        yield f"127.0.0.1:{port}", server.pid
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _is_ready(address: str, model: str) -> bool:
    request = inference_pb2.ModelReadyRequest(name=model).SerializeToString()
    with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        ask: Any = channel.unary_unary("/inference.GRPCInferenceService/ModelReady")
        call = ask.future(request, 5)
        return (
            not call.exception()
            and inference_pb2.ModelReadyResponse.FromString(call.result()).ready
        )
