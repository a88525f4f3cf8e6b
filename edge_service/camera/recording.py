"""A video file's frames on the video's own clock, as fast as they decode."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge_service.errors import InputError
from edge_service.models.pixels import Picture

_MISSING_S = 2.0


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.is_file():
            raise InputError(f"{path}: no such video file")
        # More threads finish sooner but burn more CPU in all.
        threads = [cv2.CAP_PROP_N_THREADS, 1]
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, threads)
        self._rate = self._capture.get(cv2.CAP_PROP_FPS) or 25.0
        self.duration_s = max(0.0, self._capture.get(cv2.CAP_PROP_FRAME_COUNT) / self._rate)

    def expected_frames(self, fps: float) -> int:
        return round(self.duration_s * min(fps, self._rate))

    def frames(self, fps: float) -> Iterator[tuple[float, Picture]]:
        """At most `fps` a second, each with its time. A picture is good until the next."""
        picture, due, now = None, 0.0, -1 / self._rate
        try:
            while self._capture.grab():
                stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                now = stamp if stamp > now else now + 1 / self._rate  # raw streams have no stamps
                if now < due - 0.25 / self._rate:
                    continue
                due = max(due + 1 / fps, now)
                ok, picture = self._capture.retrieve(picture)
                if ok:
                    yield now, np.asarray(picture)
        finally:
            self._capture.release()
        if picture is None:
            raise InputError(f"{self._path} is not a video that can be read")
        if now < 0.9 * self.duration_s - _MISSING_S:
            raise InputError(f"{self._path} is damaged after {now:.0f} of {self.duration_s:.0f} s")
