"""Serves the bridge page. It does no work while no page is open."""

import asyncio
import json
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, Literal

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from pydantic_core import to_json

from edge_service.access import Access
from edge_service.addresses import split_address, with_port
from edge_service.bridge.metrics import Metrics
from edge_service.bridge.web_guard import Guard
from edge_service.errors import BergwatchError
from edge_service.formats.photos import encode_evidence
from edge_service.lookout.look import distinct
from edge_service.models.labels import ANY_ICE
from edge_service.watch.core import Watch
from edge_service.watch.feedback import next_still

DEFAULT_PORT = 8470
_FILES = Path(__file__).with_name("page")
_PULSE_S = 1.0
_HISTORY, _PLOTTED = 20, 50
_LIVE_WIDTH = 1280


class _Command(BaseModel):
    command: Literal["acknowledge", "silence", "right", "wrong", "missed"]
    alert_id: int | None = None
    sequence: int = 0
    camera: str = ""
    label: str = ANY_ICE


class _Evidence(BaseModel):
    sequence: int = Field(ge=0, lt=2**63)


class Page:
    def __init__(self, watch: Watch, access: Access) -> None:
        self._watch, self._access, self._guard = watch, access, Guard(access)
        self._metrics = Metrics(watch)
        app = web.Application(client_max_size=4096)
        self._guard.protect(app)
        app.add_routes(
            [
                web.get("/", self._index),
                web.static("/page", _FILES),
                web.get("/metrics", self._serve_metrics),
                web.get("/api/state", self._state_stream, allow_head=False),
                web.get("/api/picture", self._picture),
                web.get("/api/evidence", self._evidence),
                web.post("/api/command", self._command),
            ]
        )
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.2
        )

    async def start(self) -> str:
        """Returns the page's URL."""
        settings, tls = self._watch.settings, self._guard.tls()
        asked = settings.page.listen
        self._access.require_safe(asked or settings.listen)
        await self._runner.setup()
        for address in (
            [asked] if asked else [with_port(settings.listen, p) for p in (DEFAULT_PORT, 0)]
        ):
            with suppress(OSError):
                await web.TCPSite(self._runner, *split_address(address), ssl_context=tls).start()
                bound = with_port(address, self._runner.addresses[0][1])
                return f"{'https' if tls else 'http'}://{bound}/"
        raise BergwatchError(f"cannot serve the page on {asked}: is the port in use?")

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(_FILES / "index.html")

    async def _serve_metrics(self, request: web.Request) -> web.Response:
        self._guard.caller(request)
        return web.Response(
            body=self._metrics.render(), headers={"Content-Type": CONTENT_TYPE_LATEST}
        )

    async def _state_stream(self, request: web.Request) -> web.StreamResponse:
        """The whole state, as a line of JSON, at each event and every second."""
        caller = self._guard.caller(request)
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        cursor = None
        async with aclosing(self._watch.subscribe(f"page {caller.name}", None, _PULSE_S)) as items:
            with suppress(ConnectionError, TimeoutError):
                async for _ in items:
                    status = self._watch.status()
                    state: dict[str, Any] = {
                        "status": status,
                        "may_change": self._guard.caller(request).role == "officer",
                        "scales": {
                            n: p.settings.bearing_scale() for n, p in self._watch.posts.items()
                        },
                        "sightings": self._watch.nearby[:_PLOTTED],
                    }
                    if status.cursor != cursor:
                        cursor, after = status.cursor, status.cursor.sequence - _HISTORY
                        state["history"] = await asyncio.to_thread(
                            self._watch.log.read, after, _HISTORY
                        )
                    await response.prepare(request)
                    async with asyncio.timeout(10):
                        await response.write(to_json(state) + b"\n")
        return response

    async def _picture(self, request: web.Request) -> web.Response:
        self._guard.caller(request)
        still = await next_still(self._watch.post(request.query.get("camera", "")))
        jpeg = await asyncio.to_thread(encode_evidence, still.picture, _LIVE_WIDTH)
        regions = json.dumps([berg.region for berg in distinct(still.bergs)])
        return web.Response(body=jpeg, content_type="image/jpeg", headers={"X-Regions": regions})

    async def _evidence(self, request: web.Request) -> web.Response:
        self._guard.caller(request)
        jpeg = await self._watch.evidence(_Evidence.model_validate(dict(request.query)).sequence)
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def _command(self, request: web.Request) -> web.Response:
        actor, watch = self._guard.caller(request).actor("bridge page"), self._watch
        order, text = _Command.model_validate_json(await request.read()), ""
        match order.command:
            case "acknowledge":
                await watch.acknowledge(order.alert_id, actor)
            case "silence":
                await watch.silence(order.alert_id, actor)
            case "missed":
                await watch.mark_missed(order.camera, order.label, actor)
            case verdict:
                text = await watch.mark_alert(order.sequence, right=verdict == "right", actor=actor)
        return web.Response(text=text)
