"""One picture in, detections out."""
