"""Frame sources and picture health."""
