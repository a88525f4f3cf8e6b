"""The gRPC adapters over the watch."""
