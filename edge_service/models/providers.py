"""Opens ONNX Runtime sessions on the chosen execution provider, or fails: never a fallback."""

from pathlib import Path

import onnxruntime

from edge_service.errors import ModelError


def open_session(model: Path | bytes, provider: str = "cpu") -> onnxruntime.InferenceSession:
    """One thread a run: callers run side by side, and no pool spins between frames."""
    available = {
        name.removesuffix("ExecutionProvider").lower(): name
        for name in onnxruntime.get_available_providers()
    }
    if provider not in available:
        raise ModelError(f"this ONNX Runtime has no {provider} execution provider")
    options, extra = onnxruntime.SessionOptions(), {}
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    if provider == "openvino":
        extra = {"device_type": "CPU", "precision": "FP32", "num_of_threads": "1"}
        # OpenVINO fuses the int8 graph itself.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    name = available[provider]
    session = onnxruntime.InferenceSession(model, options, [(name, extra)], enable_fallback=0)
    if session.get_providers()[0] != name:
        raise ModelError(f"the {provider} execution provider did not start")
    return session
