"""An ONNX Runtime model in MLServer, written as its guide to custom runtimes shows."""

from typing import Any

import cv2
import numpy as np
import onnxruntime
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse
from plain_loop import tensor  # type: ignore[import-not-found]


class OnnxModel(MLModel):  # type: ignore[misc]
    async def load(self) -> bool:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.settings.parameters.extra["threads"]
        self._session = onnxruntime.InferenceSession(self.settings.parameters.uri, options)
        self._input = self._session.get_inputs()[0].name
        return True

    async def predict(self, payload: Any) -> Any:
        given = payload.inputs[0]
        if given.datatype == "BYTES":
            batch = tensor(cv2.imdecode(np.frombuffer(given.data[0], np.uint8), cv2.IMREAD_COLOR))
        else:
            batch = NumpyCodec.decode_input(given)
        output = self._session.run(None, {self._input: batch})[0]
        return InferenceResponse(
            model_name=self.name, outputs=[NumpyCodec.encode_output("output", output)]
        )
