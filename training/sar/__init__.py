"""The SAR ship/iceberg CNN."""
