"""The loop that anyone would write: plain_loop.py decode|onnxruntime|openvino VIDEO [MODEL]."""

import sys
from collections.abc import Callable

import cv2
import numpy as np

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])  # type: ignore[arg-type]


def tensor(picture: np.ndarray) -> np.ndarray:
    rgb = cv2.cvtColor(cv2.resize(picture, (224, 224)), cv2.COLOR_BGR2RGB)
    return np.asarray(((rgb.astype(np.float32) / 255 - MEAN) / STD).transpose(2, 0, 1)[None])


def load(runtime: str, path: str) -> Callable[[np.ndarray], object]:
    """On one thread, which costs either runtime the least CPU."""
    if runtime == "openvino":
        import openvino

        model = openvino.Core().compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1})
        return lambda batch: model(batch)
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: session.run(None, {"input": batch})


if __name__ == "__main__":
    cv2.setNumThreads(1)
    video = cv2.VideoCapture(sys.argv[2], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    if sys.argv[1] == "decode":
        while video.grab():
            pass
    else:
        infer = load(sys.argv[1], sys.argv[3])
        while (read := video.read())[0]:
            infer(tensor(read[1]))
