"""Written by protos/generate.py."""
