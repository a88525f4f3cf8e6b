"""Model files: their card, their pre-processing and their ONNX Runtime sessions."""
