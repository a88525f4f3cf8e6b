import os
import socket
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import NMEAReader

from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import free_port, wait_for
from edge_service.alerts.alert import Alert, Event
from edge_service.bridge.nmea_sentences import Talker
from edge_service.client import Chip, Client, Position
from tests.navigation.test_nmea import RMC, framed
from tests.support import bergwatch, camera_table

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


def event(**fields):
    fields = {
        "id": 1,
        "kind": "iceberg",
        "priority": "warning",
        "state": "active",
        "message": "Iceberg ahead",
    } | fields
    return Event(epoch="", sequence=1, event_time=NOON, change="raised", alert=Alert(**fields))


def test_the_reference_vectors():
    talker = Talker("U1", "XYZ")
    title, description = talker.alf(event(message="Check visually and by radar"), 1)
    assert title == framed("U1ALF,2,1,0,120000.00,B,W,V,XYZ,10001,1,1,0,ICEBERG").decode()
    built = [
        description,
        *talker.alc([(event().alert, 1)]),
        *talker.alc([]),
        talker.arc(NOON + timedelta(seconds=5), "XYZ", "10001", "1", "O"),
        talker.hbt(30, normal=True),
        talker.alr(event()),
    ]
    assert [sentence.strip() for sentence in built] == [
        "$U1ALF,2,2,0,,,,,XYZ,10001,1,1,0,CHECK VISUALLY AND BY RADAR*3B",
        "$U1ALC,01,01,00,1,XYZ,10001,1,1*70",
        "$U1ALC,01,01,01,0*1B",
        "$U1ARC,120005.00,XYZ,10001,1,O*25",
        "$U1HBT,30,A,0*64",
        "$U1ALR,120000.00,001,A,V,ICEBERG AHEAD*28",
    ]
    assert talker.datagram([title]) == b"UdPbC\0\\s:U10001,n:1*65\\" + title.encode()


@given(st.text(), st.integers(1, 10**7), st.integers(1, 300))
def test_any_text_stays_one_field_of_a_sentence_that_fits(text, id, revision):
    talker, raised = Talker("U1", "XYZ"), event(message=text, camera=text[:9], id=id, playback=True)
    for sentence in talker.alf(raised, revision):
        parsed = NMEAReader.parse(sentence.encode())
        assert (len(sentence) <= 82, sentence.count(","), 1 <= int(parsed.revisionctr) <= 99) == (
            True,
            13,
            True,
        )
    assert len(talker.alr(raised)) <= 82


def test_a_long_list_is_split_between_entries():
    sentences = Talker("U1", "XYZ").alc((event(id=n).alert, 1) for n in range(1, 21))
    fields = [sentence.split("*")[0].split(",") for sentence in sentences]
    assert all(
        len(s) <= 82 and len(f) == 5 + 4 * int(f[4]) for s, f in zip(sentences, fields, strict=True)
    )
    assert sum(int(f[4]) for f in fields) == 20


@pytest.fixture
def display():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(30)
        yield udp


def test_a_central_alert_manager_over_udp(tmp_path, display):
    port = free_port(socket.SOCK_DGRAM)
    settings = f"""
[[nmea.inputs]]
source = "udp://127.0.0.1:{port}"
acknowledge_from = ["CA"]
acknowledge_hosts = ["127.0.0.1"]
[[nmea.outputs]]
to = "udp://127.0.0.1:{display.getsockname()[1]}"
iec_61162_450 = true
"""

    def expect(part):
        return wait_for(lambda: part in (data := display.recv(2000)) and data, every_s=0)

    with (
        Daemon(tmp_path, settings=settings) as daemon,
        socket.socket(type=socket.SOCK_DGRAM) as stranger,
    ):
        assert expect(b"U1HBT,30,A").startswith(b"UdPbC\0\\s:U10001")
        assert "nmea udp" in bergwatch("test-alert", "--server", daemon.address).stdout
        expect(b"B,W,V,XYZ,10008,1,1,0,ICE WATCH TEST")
        stranger.bind(("127.0.0.2", 0))
        for sender, body in (
            (stranger, "CAACN,,XYZ,10008,1,A"),
            (display, "GPACN,,XYZ,10008,1,A"),
            (display, "CAACN,,XYZ,10008,1,O"),
            (display, "CAACN,,XYZ,0,0,A"),
        ):
            sender.sendto(framed(f"{body},C"), ("127.0.0.1", port))
            assert body[7:].encode() in expect(b"U1ARC")
        display.sendto(
            framed("CAACN,,XYZ,10008,1,A") + framed("CAACN,,,0,0,S,C"), ("127.0.0.1", port)
        )
        expect(b"B,W,S,XYZ,10008,1,2,0")
        display.sendto(framed("CAACN,,XYZ,10008,1,A,C"), ("127.0.0.1", port))
        expect(b"B,W,A,XYZ,10008,1,3,0")
        with Client(daemon.address) as client:
            assert list(client.history())[2].actor == "nmea CA 127.0.0.1"


def test_legacy_sentences_on_one_serial_port_both_ways(tmp_path):
    ours, theirs = os.openpty()
    url = f"serial://{os.ttyname(theirs)}?38400"
    settings = f"""
nmea.inputs = [{{source = "{url}", acknowledge_from = ["II"]}}]
nmea.outputs = [{{to = "{url}", sentences = "alr"}}]
"""
    with (
        Daemon(tmp_path, settings=settings) as daemon,
        Client(daemon.address) as client,
        open(ours, "r+b", 0) as wire,
    ):
        assert wire.readline() == framed("U1ALR,,,V,V,")
        client.raise_test_alert()
        assert b",001,A,V,TEST ONLY" in wire.readline()
        wire.write(framed("IIACK,001"))
        assert b",001,A,A,TEST ONLY" in wire.readline()


def test_navigation_over_tcp_places_alerts_and_sightings_from_a_ground_station(tmp_path, berg_clip):
    from benchmarks.rig.clips import synthetic_chips

    ship, berg = synthetic_chips(2)[0]
    seen_at = datetime.now(UTC) - timedelta(hours=3)
    chips = [
        Chip(str(n), bands, position=Position(-60.4, -45.25 + n), time=seen_at)
        for n, bands in enumerate((berg, ship))
    ]
    with Daemon(tmp_path / "shore") as shore, Client(shore.address) as client:
        list(client.classify_chips(chips * 2))
        assert (
            "wrote 1 sightings"
            in bergwatch(
                "sightings", "export", tmp_path / "s.geojson", "--server", shore.address
            ).stderr
        )

    with socket.create_server(("127.0.0.1", 0)) as multiplexer:
        settings = (
            f'nmea.inputs = [{{source = "tcp://127.0.0.1:{multiplexer.getsockname()[1]}"}}]\n'
        )
        settings += "alerts.raise_after_s = 3\n" + camera_table(
            berg_clip, loop=True, field_of_view_deg=60
        )
        with (
            Daemon(tmp_path / "ship", settings=settings) as daemon,
            Listener(daemon.address) as seen,
            multiplexer.accept()[0] as wire,
        ):

            def sailing_until(kind):
                wire.sendall(framed(RMC) + framed("HEHDT,358.0,T"))
                return next((e.alert for e in seen.events if e.alert.kind == kind), None)

            alert = wait_for(lambda: sailing_until("iceberg"))
            assert alert.position == Position(-60.5, -45.25)
            assert alert.true_bearing_deg == pytest.approx(5, abs=3)
            for new in (1, 0):
                assert (
                    f"{new} of them new"
                    in bergwatch(
                        "sightings", "import", tmp_path / "s.geojson", "--server", daemon.address
                    ).stderr
                )
            assert (
                "6.0 NM at 000°T, seen 3 h ago"
                in wait_for(lambda: sailing_until("sighting")).message
            )
