"""Alerts as Signal K notifications, sent as deltas over a WebSocket."""

import asyncio
import logging
import re
from contextlib import aclosing
from typing import Any

import aiohttp

from edge_service.alerts.alert import Alert, Snapshot
from edge_service.config import SignalKSettings
from edge_service.watch.core import Watch

_STATES = {"caution": "alert", "warning": "warn", "alarm": "alarm"}
_RETRY_S = 3.0

logger = logging.getLogger(__name__)


def notification_path(alert: Alert) -> str:
    """The server keeps a path mute once it is acknowledged there, so escalation takes a new one."""
    kind = re.sub(r"[^a-z0-9]", "-", alert.kind)
    return f"notifications.navigation.ice.{kind}.{alert.id}-{alert.priority}-{alert.insistence}"


class SignalKOutput:
    def __init__(self, settings: SignalKSettings, watch: Watch) -> None:
        self._settings, self._watch = settings, watch
        self._raised: dict[int, Alert] = {}
        """What the server was last told, kept across reconnections so that it can be cleared."""

    async def run(self) -> None:
        url, token = (self._settings.url or "").rstrip("/"), self._settings.token
        headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
        timeout, reported = aiohttp.ClientTimeout(connect=10, sock_read=10), False
        async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
            while True:
                try:
                    stream = f"{url}/signalk/v1/stream?subscribe=none"
                    async with session.ws_connect(stream, heartbeat=10) as socket:
                        reported = False
                        await self._serve(socket, url)
                    problem = "the connection was closed"
                except (aiohttp.ClientError, OSError) as error:
                    problem = str(getattr(error, "status", "") or error or "no answer")
                if not reported:
                    logger.warning("Signal K at %s: %s; trying again", url, problem)
                reported = True
                await asyncio.sleep(_RETRY_S)

    async def _serve(self, socket: aiohttp.ClientWebSocketResponse, url: str) -> None:
        async def until_closed() -> None:
            async for _ in socket:  # reading is what answers pings and notices a close
                pass

        tasks = [asyncio.create_task(job) for job in (until_closed(), self._follow(socket, url))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await done.pop()
        finally:
            for task in tasks:
                task.cancel()

    async def _follow(self, socket: aiohttp.ClientWebSocketResponse, url: str) -> None:
        async with aclosing(self._watch.subscribe(f"signal-k {url}", internal=True)) as items:
            async for item in items:
                if isinstance(item, Snapshot):
                    standing = {event.alert.id: event.alert for event in item.standing}
                    for id in {*self._raised, *standing}:
                        await self._tell(socket, id, standing.get(id))
                elif isinstance(item, list):
                    for event in item:
                        await self._tell(socket, event.alert.id, event.alert)

    async def _tell(
        self, socket: aiohttp.ClientWebSocketResponse, id: int, alert: Alert | None
    ) -> None:
        was = self._raised.get(id)
        if alert and alert.state in ("rectified", "normal"):
            was, alert = was or alert, None
        if was and (alert is None or notification_path(was) != notification_path(alert)):
            await socket.send_json(_delta(was, "normal", []))
            self._raised.pop(id, None)
        if alert:
            self._raised[id] = alert
            methods = ["visual", "sound"] if alert.sounding else ["visual"]
            await socket.send_json(_delta(alert, _STATES[alert.priority], methods))


def _delta(alert: Alert, state: str, methods: list[str]) -> dict[str, Any]:
    value = {"state": state, "method": methods, "message": alert.summary}
    update = {
        "source": {"label": "bergwatch"},
        "values": [{"path": notification_path(alert), "value": value}],
    }
    return {"context": "vessels.self", "updates": [update]}
