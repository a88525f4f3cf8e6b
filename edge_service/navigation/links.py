"""UDP, TCP and serial links for NMEA. They reconnect for ever, and never make a writer wait."""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import Callable
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from serial_asyncio_fast import create_serial_connection

_RETRY_S = 2.0
_LONGEST_LINE = 4096
_MOST_UNSENT = 65_536

logger = logging.getLogger(__name__)


class Link(asyncio.Protocol, asyncio.DatagramProtocol):
    """TCP and serial links carry both ways; a UDP link either listens or sends."""

    def __init__(self, url: str, *, listens: bool, interface: str = "") -> None:
        self.url, self._listens, self._interface = url, listens, interface or "0.0.0.0"
        self.readers: list[Callable[[bytes, str], None]] = []
        """Each is given whole lines, and for UDP the sender's address."""
        self.up, self.down = asyncio.Event(), asyncio.Event()
        self._parts = urlsplit(url)
        self._transport: Any = None
        self._partial = b""

    async def run(self) -> None:
        reported = False
        while True:
            try:
                self.down.clear()
                async with asyncio.timeout(10):
                    self._transport = await self._open()
                with closing(self._transport):
                    self._partial, reported = b"", False
                    self.up.set()
                    await self.down.wait()
                problem = "the link was closed"
            except (OSError, ValueError) as error:
                problem = str(error) or "no answer"
            self.up.clear()
            if not reported:
                logger.warning("NMEA link %s: %s; trying again", self.url, problem)
            reported = True
            await asyncio.sleep(_RETRY_S)

    def send(self, data: bytes) -> None:
        if not self.up.is_set() or self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > _MOST_UNSENT:
            self._transport.abort()  # a new connection is sent the present state, not the backlog
        elif self._parts.scheme == "udp":
            self._transport.sendto(data, self._destination)
        else:
            self._transport.write(data)

    async def _open(self) -> Any:
        loop, parts = asyncio.get_running_loop(), self._parts
        if parts.scheme == "serial":
            return (
                await create_serial_connection(
                    loop, lambda: self, parts.path, int(parts.query or 4800)
                )
            )[0]
        if parts.scheme == "tcp":
            transport, _ = await loop.create_connection(
                lambda: self, parts.hostname or "", parts.port or 0
            )
            _notice_dead_peer(transport.get_extra_info("socket"))
            return transport
        found = await loop.getaddrinfo(parts.hostname, parts.port, family=socket.AF_INET)
        self._destination = found[0][4]
        return (await loop.create_datagram_endpoint(lambda: self, sock=self._udp_socket()))[0]

    def _udp_socket(self) -> socket.socket:
        host, interface = str(self._destination[0]), socket.inet_aton(self._interface)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
            if self._listens:
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a plotter listens too
                udp.bind(self._destination)
                if ipaddress.ip_address(host).is_multicast:
                    group = socket.inet_aton(host) + interface
                    udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
            else:
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                udp.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface)
            return udp.dup()

    def data_received(self, data: bytes) -> None:
        lines, _, rest = (self._partial + data).replace(b"\r", b"\n").rpartition(b"\n")
        self._partial = rest[-_LONGEST_LINE:]
        self.datagram_received(lines, ("", 0))

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        for reader in self.readers:
            reader(data, addr[0])

    def error_received(self, exc: Exception) -> None:
        logger.warning("NMEA link %s: %s", self.url, exc)

    def connection_lost(self, exc: Exception | None) -> None:
        self.down.set()


def _notice_dead_peer(tcp: Any) -> None:
    """A multiplexer that loses power closes nothing; without probes we would wait for ever."""
    tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT"):
        if hasattr(socket, name):
            tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), 5)
