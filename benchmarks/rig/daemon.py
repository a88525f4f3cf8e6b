"""A real `bergwatch serve`, and a client that records what it says."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from benchmarks.rig.processes import wait_for
from edge_service.client import Client, Event, Snapshot

BERGWATCH = (sys.executable, "-m", "edge_service")


class Daemon:
    def __init__(
        self,
        folder: Path,
        *arguments: object,
        settings: str = "",
        listen: str = "127.0.0.1:0",
        program: Sequence[object] = BERGWATCH,
        **popen: Any,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.config, self._log = folder / "settings.toml", folder / "daemon.log"
        self.config.write_text(settings)
        self.state_dir, self.address, self.page = folder / "state", listen, ""
        self._program, self._arguments = [*map(str, program)], [*map(str, arguments)]
        self._popen = popen
        self.start()

    def start(self) -> None:
        """After the first time, on the same address."""
        places = ["--config", str(self.config), "--state-dir", str(self.state_dir)]
        command = [*self._program, "serve", *places, "--listen", self.address, *self._arguments]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._popen)
        ready = wait_for(self._ready, every_s=0.01)
        self.address, self.page = ready["listen"], ready["page"]

    def _ready(self) -> dict[str, str] | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"the daemon exited: {self.log}")
        lines = (line for line in self.log.splitlines() if '"listen"' in line)
        return next(map(json.loads, lines), None)

    @property
    def log(self) -> str:
        return self._log.read_text()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Listener:
    """Follows the alerts on a thread, noting when each item came by the wall clock."""

    def __init__(
        self, address: str, after: int | None = None, credentials: Path | None = None
    ) -> None:
        self.client = Client(address, credentials)
        self.items: list[tuple[float, object]] = []
        threading.Thread(target=self._follow, args=(after,), daemon=True).start()

    def _follow(self, after: int | None) -> None:
        for item in self.client.follow(after):
            self.items.append((time.time(), item))

    @property
    def events(self) -> list[Event]:
        groups = (i.standing if isinstance(i, Snapshot) else [i] for _, i in list(self.items))
        return [event for group in groups for event in group if isinstance(event, Event)]

    def wait_for(self, after: int = 0, timeout_s: float = 40, **fields: object) -> Event:
        """The first event past a sequence number whose flat fields match."""

        def found() -> Event | None:
            later = (event for event in self.events if event.sequence > after)
            return next((event for event in later if fields.items() <= event.flat().items()), None)

        try:
            return wait_for(found, timeout_s)
        except TimeoutError:
            seen = [(event.change, event.alert.message) for event in self.events]
            raise TimeoutError(f"no event with {fields} among {seen}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
