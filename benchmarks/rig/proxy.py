"""A TCP link that can be slow, and can go black without closing anything."""

import asyncio
import threading
import time
from contextlib import closing, suppress
from typing import Self

from benchmarks.rig.processes import free_port, is_listening, wait_for
from edge_service.addresses import split_address


class BadLink:
    def __init__(self, target: str, delay_s: float) -> None:
        """`delay_s` is added each way."""
        self._target, self._delay_s = split_address(target), delay_s
        self._port, self._closed = free_port(), False
        self.address = f"127.0.0.1:{self._port}"
        self.black = False
        """A connection that has met it stays dead, as it would after the link's NAT forgot it."""
        threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True).start()
        wait_for(lambda: is_listening(self._port))

    async def _serve(self) -> None:
        with closing(await asyncio.start_server(self._join, "127.0.0.1", self._port)):
            while not self._closed:
                await asyncio.sleep(0.1)

    async def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError), closing(writer):
            far_reader, far_writer = await asyncio.open_connection(*self._target)
            with closing(far_writer):
                await asyncio.gather(
                    self._carry(reader, far_writer), self._carry(far_reader, writer)
                )

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        dead, loop = False, asyncio.get_running_loop()
        while data := await reader.read(65536):
            dead = dead or self.black
            if not dead:
                loop.call_at(time.monotonic() + self._delay_s, writer.write, data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
