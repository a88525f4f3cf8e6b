"""Detections to tracks to the alert life cycle, and the event log."""
