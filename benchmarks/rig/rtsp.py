"""A real RTSP camera on loopback: ffmpeg publishing to mediamtx."""

import json
import subprocess
from pathlib import Path
from typing import Self

from benchmarks.rig.processes import free_port, is_listening, wait_for

FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")


class RtspCamera:
    def __init__(self, folder: Path, password: str = "") -> None:
        self.port = free_port()
        self._open_url = f"rtsp://127.0.0.1:{self.port}/bridge"
        self.url = (
            self._open_url.replace("//", f"//watch:{password}@") if password else self._open_url
        )
        reader = {"user": "watch", "pass": password} if password else {"user": "any"}
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "writeQueueSize": 8192,
            "paths": {"bridge": {}},
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                reader | {"permissions": [{"action": "read"}]},
            ],
        }
        config = folder / f"mediamtx-{self.port}.yml"
        config.write_text(json.dumps(settings))
        self.server = subprocess.Popen(["mediamtx", config], cwd=folder, stdout=subprocess.DEVNULL)
        self.publisher: subprocess.Popen[bytes] | None = None
        wait_for(lambda: is_listening(self.port))

    def publish(self, clip: Path, speed: float = 1) -> None:
        """Plays the clip again and again."""
        self.drop()
        play = ["-readrate", str(speed), "-stream_loop", "-1", "-i", str(clip), "-c", "copy"]
        send = ["-f", "rtsp", "-rtsp_transport", "tcp", self._open_url]
        self.publisher = subprocess.Popen([*FFMPEG, *play, *send])

    def drop(self) -> None:
        if self.publisher:
            self.publisher.kill()
            self.publisher.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drop()
        self.server.kill()
        self.server.wait()
