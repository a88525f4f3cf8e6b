"""The ResNet34 ice model."""
