"""One connection to a camera, held by a child process that can always be killed."""

import json
import mmap
import os
import selectors
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_service.camera.source import Source
from edge_service.models.pixels import Picture

_MAX_FRAME_BYTES = 8192 * 4320 * 3  # sparse: only the pages in use take memory
_RAM_DISK = Path("/dev/shm")


class CameraLostError(Exception):
    """The text is the fault's cause."""


@dataclass(frozen=True)
class Frame:
    picture: Picture
    """In shared memory: good until the next frame is asked for."""
    time: float
    lag_s: float


class Capture:
    def __init__(self, source: Source, decode_threads: int) -> None:
        with tempfile.TemporaryFile(dir=_RAM_DISK if _RAM_DISK.is_dir() else None) as file:
            file.truncate(_MAX_FRAME_BYTES)
            self._shared = mmap.mmap(file.fileno(), 0)
            self._child = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("capture_process.py")],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[file.fileno()],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C and SIGHUP are the daemon's to handle
            )
            order = {"kind": source.kind, "address": source.address, "threads": decode_threads}
            self._send(json.dumps(order | {"descriptor": file.fileno()}).encode() + b"\n")
        self._asked = False

    def next_frame(self, timeout_s: float) -> Frame | None:
        """The first frame to arrive from now on, or None if it has not come yet."""
        assert self._child.stdout
        if not self._asked:
            self._send(b".")
            self._asked = True
        with selectors.PollSelector() as selector:
            selector.register(self._child.stdout, selectors.EVENT_READ)
            if not selector.select(timeout_s):
                return None
        self._asked = False
        message = json.loads(self._child.stdout.readline() or '{"fault": "unreachable"}')
        if "fault" in message:
            raise CameraLostError(message["fault"])
        picture: Picture = np.ndarray(message["shape"], np.uint8, self._shared)
        return Frame(picture, message["time"], message["lag_s"])

    def close(self) -> None:
        self._child.kill()
        with self._child:  # closes the pipes and waits
            pass

    def _send(self, data: bytes) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):  # its last message says why it has gone
            self._child.stdin.write(data)
