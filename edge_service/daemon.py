"""Wires the parts together, and runs them until told to stop."""

import asyncio
import ctypes
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path
from typing import Any

import cv2
from filelock import FileLock, Timeout

from edge_service.access import Access
from edge_service.alerts.event_log import EventLog
from edge_service.config import ModelSettings, Settings
from edge_service.errors import BergwatchError
from edge_service.models.ice import IceModel
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model
from edge_service.pipelining import usable_cores
from edge_service.rpc.server import RpcServer
from edge_service.watch.classifier import Models
from edge_service.watch.core import Watch
from edge_service.watch.records import Records
from edge_service.watch.rounds import Rounds

_EXIT_WITHIN_S = 2.5
_WATCHDOG_S = 2.0
_MOST_THREADS_A_PHOTO = 4

logger = logging.getLogger(__name__)


def load_models(settings: ModelSettings, *, spare_cores: bool = False) -> Models:
    threads = min(usable_cores(), _MOST_THREADS_A_PHOTO)
    spread = spare_cores and threads > 1 and settings.provider == "cpu"
    models = Models(
        load_model(IceModel, settings.ice, settings.provider),
        load_model(SarModel, settings.sar, settings.provider),
        load_model(IceModel, settings.ice, threads=threads) if spread else None,
    )
    if sys.platform == "linux":  # glibc would keep the spare copies of the weights for ever
        ctypes.CDLL(None).malloc_trim(0)
    return models


async def serve(read_settings: Callable[[], Settings]) -> None:
    """`read_settings` is called again on SIGHUP."""
    cv2.setNumThreads(1)  # cameras and callers already fill the cores
    stop, reload, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()
    for number, event in ((signal.SIGTERM, stop), (signal.SIGINT, stop), (signal.SIGHUP, reload)):
        loop.add_signal_handler(number, event.set)
    settings = read_settings()
    access = Access(settings.access)
    server = RpcServer(settings.listen, access)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(server.stop)
        stack.enter_context(_lock(settings.state_dir))
        models = load_models(settings.models, spare_cores=not settings.cameras)
        log = stack.enter_context(
            closing(EventLog(settings.state_dir / "journal.db", settings.journal))
        )
        records = stack.enter_context(closing(Records(settings.state_dir / "records.db")))
        watch = Watch(settings, models, log, records)
        stack.callback(watch.close)
        watch.start()
        await server.start(watch)
        stack.push_async_callback(server.stop)  # again, so that it stops before the journal does
        page_url = await _start_page(watch, access, stack)
        _say_ready(watch, server.address, page_url)

        rounds = Rounds(watch)
        duties = [
            rounds.run(),
            _reload_on(reload, read_settings, watch, access),
            _feed_watchdog(rounds),
        ]
        tasks = [asyncio.create_task(job) for job in (stop.wait(), *duties, *_outputs(watch))]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        _notify_systemd("STOPPING=1")
        # A thread that is stuck in native code cannot be stopped, only left behind.
        deadline = threading.Timer(_EXIT_WITHIN_S, os._exit, [0 if stop.is_set() else 1])
        deadline.daemon = True
        deadline.start()
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await done.pop()  # a duty that failed ends the daemon, for its supervisor to restart


def _lock(state_dir: Path) -> Any:
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(state_dir / "lock").acquire(timeout=0)
    except Timeout:
        raise BergwatchError(f"another bergwatch is using {state_dir}: pass --state-dir") from None
    except OSError as error:
        raise BergwatchError(f"cannot keep state in {state_dir}: {error.strerror}") from None


async def _start_page(watch: Watch, access: Access, stack: AsyncExitStack) -> str:
    wanted = watch.settings.page
    if not (wanted.enabled if wanted.enabled is not None else wanted.listen or watch.posts):
        return ""
    from edge_service.bridge.web import Page

    page = Page(watch, access)
    stack.push_async_callback(page.stop)
    return await page.start()


def _outputs(watch: Watch) -> list[Coroutine[Any, Any, None]]:
    """Imported only when configured, which keeps start-up short and memory low."""
    settings, outputs = watch.settings, []
    if settings.nmea.inputs or settings.nmea.outputs:
        from edge_service.bridge.nmea import NmeaBridge

        outputs.append(NmeaBridge(settings.nmea, watch).run())
    if settings.signal_k.url:
        from edge_service.bridge.signal_k import SignalKOutput

        outputs.append(SignalKOutput(settings.signal_k, watch).run())
    return outputs


def _say_ready(watch: Watch, address: str, page_url: str) -> None:
    names = [name + " (playback)" * post.sentry.playback for name, post in watch.posts.items()]
    role = (
        f"watching {', '.join(names)}" if names else "a ground station: no camera, so no ice watch"
    )
    page = f"; bridge page at {page_url}" if page_url else ""
    fields = {"listen": address, "page": page_url}
    logger.info("listening on %s, %s%s", address, role, page, extra={"fields": fields})
    if watch.settings.access.insecure and not watch.settings.access.credentials:
        logger.warning("insecure: anyone who can reach this machine can acknowledge alerts")
    _notify_systemd("READY=1")


async def _reload_on(
    signalled: asyncio.Event, read_settings: Callable[[], Settings], watch: Watch, access: Access
) -> None:
    while await signalled.wait():
        signalled.clear()
        try:
            access.reload()
            settings = read_settings()
            models = await asyncio.to_thread(
                load_models, settings.models, spare_cores=not watch.posts
            )
        except BergwatchError as error:
            logger.error("reload failed, so the old models and thresholds stay: %s", error)
        else:
            watch.swap(settings, models)
            logger.info(
                "reloaded %s, %s, thresholds and clients; other settings need a restart",
                models.ice.id,
                models.sar.id,
            )


async def _feed_watchdog(rounds: Rounds) -> None:
    while True:
        if rounds.making_progress:
            _notify_systemd("WATCHDOG=1")
        await asyncio.sleep(_WATCHDOG_S)


def _notify_systemd(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify, suppress(OSError):
            abstract = address.replace("@", "\0", 1) if address.startswith("@") else address
            notify.sendto(message.encode(), socket.MSG_DONTWAIT, abstract)
