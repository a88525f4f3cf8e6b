"""Own ship's position and heading."""
