"""From a checkpoint to a verified ONNX file. Needs the `train` extra."""
