"""The transport-free core: it keeps the watch, and answers whoever asks."""
