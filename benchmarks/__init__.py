"""Measurements of speed and endurance."""
