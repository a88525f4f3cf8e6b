"""Opens ONNX Runtime sessions on the chosen execution provider, or fails: never a fallback."""

from pathlib import Path

import onnxruntime

from edge_service.errors import ModelError


def open_session(
    model: Path | bytes, provider: str = "cpu", threads: int = 1
) -> onnxruntime.InferenceSession:
    """One thread a run takes the least CPU, and callers can run side by side."""
    available = {
        name.removesuffix("ExecutionProvider").lower(): name
        for name in onnxruntime.get_available_providers()
    }
    if provider not in available:
        raise ModelError(f"this ONNX Runtime has no {provider} execution provider")
    options, extra = onnxruntime.SessionOptions(), {}
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between runs
    options.log_severity_level = 4
    if provider == "openvino":
        extra = {"device_type": "CPU", "precision": "FP32", "num_of_threads": str(threads)}
        # OpenVINO fuses the int8 graph itself.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    name = available[provider]
    session = onnxruntime.InferenceSession(model, options, [(name, extra)], enable_fallback=0)
    if session.get_providers()[0] != name:
        raise ModelError(f"the {provider} execution provider did not start")
    return session
