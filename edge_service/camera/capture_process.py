"""The child process that holds one camera open. Run as a script; it imports nothing of ours.

OpenCV calls can hang for ever and print URLs, passwords and all. A process can be killed and
its stderr discarded. The first line on stdin says what to open; each further byte asks for the
next frame, which goes to shared memory, announced by a line of JSON on stdout.
"""

import json
import mmap
import os
import sys
import threading
import time
from typing import Any, NoReturn

import cv2
import numpy as np

_CLOCK_DRIFT = 0.005  # a camera's clock may run this much slower than ours without lagging


def _say(**message: Any) -> None:
    os.write(1, json.dumps(message).encode() + b"\n")


def _fail(cause: str) -> NoReturn:
    _say(fault=cause)
    os._exit(0)


def _listen(wanted: threading.Event) -> None:
    while sys.stdin.buffer.read(1):
        wanted.set()
    os._exit(0)  # the daemon has gone


def _open(kind: str, address: str, threads: int) -> cv2.VideoCapture:
    if kind == "device":
        return cv2.VideoCapture(int(address)) if address.isdecimal() else cv2.VideoCapture(address)
    return cv2.VideoCapture(address, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    kind, wanted = order["kind"], threading.Event()
    threading.Thread(target=_listen, args=(wanted,), daemon=True).start()
    shared = np.frombuffer(mmap.mmap(order["descriptor"], 0), np.uint8)
    cv2.setNumThreads(1)
    capture = _open(kind, order["address"], order["threads"])
    if not capture.isOpened():
        _fail("unreachable")

    # Only these stamp frames with real time; FFmpeg makes up a rate for MJPEG over HTTP.
    timed = kind in ("rtsp", "file")
    frame: np.ndarray | None = None
    least_delay = previous = None
    while capture.grab():  # every frame is decoded, so that the next is always the newest
        now = time.monotonic()
        delay = now - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if least_delay is None or previous is None:
            least_delay = delay
        elif kind == "file":
            time.sleep(max(0.0, least_delay - delay))
        else:
            least_delay = min(delay, least_delay + _CLOCK_DRIFT * (now - previous))
        previous = now
        if not wanted.is_set():
            continue
        ok, frame = capture.retrieve(frame)
        if not ok or frame is None:
            continue
        if frame.size > shared.size:
            _fail("too_large")
        if not np.may_share_memory(frame, shared):  # the first frame, or a new resolution
            shared[: frame.size] = frame.ravel()
            frame = shared[: frame.size].reshape(frame.shape)
        wanted.clear()
        lag_s = max(0.0, delay - least_delay) if timed else 0.0
        _say(shape=frame.shape, time=time.monotonic() - lag_s, lag_s=lag_s)
    _fail("ended" if kind == "file" and previous else "unreachable")


if __name__ == "__main__":
    main()
