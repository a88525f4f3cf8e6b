"""The ship's NMEA networks: navigation and commands in, alerts out."""

import asyncio
import time
from contextlib import aclosing
from datetime import UTC, datetime
from functools import partial

from edge_service.alerts.alert import Alert, Event, Snapshot
from edge_service.bridge.nmea_sentences import Talker, alert_id, instance, legacy_id
from edge_service.config import NmeaInput, NmeaOutput, NmeaSettings
from edge_service.errors import BergwatchError
from edge_service.navigation.links import Link
from edge_service.navigation.nmea import Sentence, find_sentences, navigation_values
from edge_service.watch.core import Watch
from edge_service.watch.status import Heartbeat

_REPEAT_S = 30
_WAITING_COMMANDS = 100
_SENTENCES_A_DATAGRAM = 10  # stays under 61162-450's 1,472 bytes


class _Output:
    def __init__(self, settings: NmeaOutput, link: Link, talker: Talker) -> None:
        self._settings, self._link, self._talker = settings, link, talker
        self._standing: dict[int, tuple[Event, int]] = {}
        """By alert id: the latest event, and its revision number."""

    async def run(self, watch: Watch) -> None:
        """Counts as a receiver of alerts only while its link is up."""
        while True:
            await self._link.up.wait()
            async with asyncio.TaskGroup() as group:
                following = group.create_task(self._follow(watch))
                await self._link.down.wait()
                following.cancel()
            await asyncio.sleep(0.1)

    async def _follow(self, watch: Watch) -> None:
        receiver = f"nmea {self._link.url}"
        async with aclosing(watch.subscribe(receiver, None, _REPEAT_S, internal=True)) as items:
            async for item in items:
                if isinstance(item, Heartbeat):
                    self._repeat(item)
                else:
                    for event in self._missed(item) if isinstance(item, Snapshot) else item:
                        self._announce(event)

    def _missed(self, snapshot: Snapshot) -> list[Event]:
        present = {event.alert.id for event in snapshot.standing}
        ended = [e.ended() for id, (e, _) in self._standing.items() if id not in present]
        return [*ended, *snapshot.standing]

    def _announce(self, event: Event) -> None:
        earlier, revision = self._standing.pop(event.alert.id, (None, 0))
        revision += earlier != event
        if event.alert.state != "normal":
            self._standing[event.alert.id] = event, revision
        self._send_state(event, revision)

    def _send_state(self, event: Event, revision: int) -> None:
        legacy = self._settings.sentences == "alr"
        self._send([self._talker.alr(event)] if legacy else self._talker.alf(event, revision))

    def _repeat(self, heartbeat: Heartbeat) -> None:
        if self._settings.sentences == "alr":
            standing: list[Event | None] = [event for event, _ in self._standing.values()]
            for event in standing or [None]:
                self._send([self._talker.alr(event)])
            return
        self._send(self._talker.alc((e.alert, revision) for e, revision in self._standing.values()))
        blind = bool(heartbeat.cameras) and all(camera.fault for camera in heartbeat.cameras)
        self._send([self._talker.hbt(_REPEAT_S, normal=not blind)])

    def say_again(self, alerts: list[Alert]) -> None:
        for alert in alerts:
            if alert.id in self._standing:
                self._send_state(*self._standing[alert.id])

    def refuse(self, command: Sentence) -> None:
        if self._settings.sentences == "alf":
            self._send([self._talker.arc(datetime.now(UTC), *command.fields[1:5])])

    def _send(self, sentences: list[str]) -> None:
        for start in range(0, len(sentences), _SENTENCES_A_DATAGRAM):
            part = sentences[start : start + _SENTENCES_A_DATAGRAM]
            framed = self._settings.iec_61162_450
            self._link.send(self._talker.datagram(part) if framed else "".join(part).encode())


class NmeaBridge:
    def __init__(self, settings: NmeaSettings, watch: Watch) -> None:
        self._settings, self._watch = settings, watch
        self._links: dict[tuple[str, bool], Link] = {}
        self._commands = asyncio.Queue[tuple[Sentence, str]](_WAITING_COMMANDS)
        for source in settings.inputs:
            link = self._link(source.source, source.interface, listens=True)
            link.readers.append(partial(self._read, source))
        self._outputs = [
            _Output(
                o,
                self._link(o.to, o.interface, listens=False),
                Talker(settings.talker, settings.mnemonic),
            )
            for o in settings.outputs
        ]

    async def run(self) -> None:
        await asyncio.gather(
            self._obey_commands(),
            *(link.run() for link in self._links.values()),
            *(output.run(self._watch) for output in self._outputs),
        )

    def _link(self, url: str, interface: object, *, listens: bool) -> Link:
        """One serial port or TCP connection may be both an input and an output."""
        key = url, listens and url.startswith("udp")
        return self._links.setdefault(
            key, Link(url, listens=listens, interface=str(interface or ""))
        )

    def _read(self, source: NmeaInput, data: bytes, sender: str) -> None:
        for sentence in find_sentences(data):
            if values := navigation_values(sentence):
                self._watch.own_ship.update(values, time.monotonic())
            elif sentence.kind in ("ACN", "ACK") and not self._commands.full():
                named = sentence.talker in source.acknowledge_from
                named &= not sender or sender in map(str, source.acknowledge_hosts)
                actor = f"nmea {sentence.talker} {sender or source.source}"
                self._commands.put_nowait((sentence, actor if named else ""))

    async def _obey_commands(self) -> None:
        while True:
            sentence, actor = await self._commands.get()
            standing = [event.alert for event in self._watch.log.tip.standing.values()]
            if sentence.kind == "ACN":
                await self._obey(sentence, actor, standing)
            elif actor:
                named = [a for a in standing if sentence[0].zfill(3) == f"{legacy_id(a):03d}"]
                await self._answer("A", named, actor)

    async def _obey(self, acn: Sentence, actor: str, standing: list[Alert]) -> None:
        """`actor` is empty for a sender who may ask for repeats but change nothing."""
        _, mnemonic, kind, which, command, flag = (acn[i] for i in range(6))
        if flag != "C" or not kind.isdecimal() or not (which or "0").isdecimal():
            return
        ours = mnemonic == self._settings.mnemonic or (not mnemonic and not int(kind))
        if not ours:
            return  # meant for other equipment on the same network
        named = [
            a
            for a in standing
            if int(kind) in (0, alert_id(a)) and int(which or 0) in (0, instance(a))
        ]
        if command == "Q":
            for output in self._outputs:
                output.say_again(named)
            return
        one_alert = bool(int(kind) and int(which or 0))
        if actor and command == "S" and not one_alert:
            await self._answer(command, named, actor)
        elif not (
            actor
            and one_alert
            and command in ("A", "S")
            and await self._answer(command, named, actor)
        ):
            for output in self._outputs:
                output.refuse(acn)

    async def _answer(self, command: str, alerts: list[Alert], actor: str) -> bool:
        """Whether any of the alerts took the command."""
        taken = False
        for alert in alerts:
            try:
                await (self._watch.acknowledge if command == "A" else self._watch.silence)(
                    alert.id, actor
                )
                taken = True
            except BergwatchError:  # a caution, or an alert that has just ended
                continue
        return taken
