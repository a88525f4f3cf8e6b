from functools import reduce
from operator import xor

import pynmea2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_service.navigation.nmea import find_sentences, navigation_values
from edge_service.navigation.own_ship import Fix, OwnShip
from tests.support import DATA, needs_data

RMC = "GPRMC,120000,A,6030.000,S,04515.000,W,8.5,271.0,010526,,,A"


def framed(body):
    return f"${body}*{reduce(xor, body.encode(), 0):02X}\r\n".encode()


def fix_after(*bodies, at=0):
    ship = OwnShip()
    for sentence in find_sentences(b"".join(map(framed, bodies))):
        ship.update(navigation_values(sentence), 0)
    return ship.fix(at)


def test_values_go_stale_and_course_is_not_heading():
    fix = fix_after(RMC)
    assert (str(fix.position), fix.course_deg, fix.heading_deg) == ("60-30.0S 045-15.0W", 271, None)
    assert fix_after(RMC, "HEHDT,4.0,T", at=1).heading_deg == 4
    assert fix_after(RMC, "HEHDT,4.0,T", at=3) == fix
    assert fix_after(RMC, at=11) == Fix()


@pytest.mark.parametrize(
    "bad", [RMC.replace(",A,", ",V,"), RMC[:-1] + "E", RMC.replace("6030", "6075")]
)
def test_an_invalid_fix_withdraws_the_last_good_one(bad):
    assert fix_after(RMC, bad).position is None


def test_framing_is_skipped_and_checksums_are_required():
    assert len(find_sentences(b"UdPbC\0\\s:GP0001,n:1*00\\" + framed(RMC))) == 1
    assert not find_sentences(framed(RMC).replace(b"6030", b"6031") + b"$HEHDT,4.0,T\r\n")


FIELD = st.sampled_from(
    ["", "A", "T", "N", "W", "1", "nan", "-1", "9999.9", "1e9", "360.0", "4530.5"]
)


@given(
    st.sampled_from(["RMC", "GGA", "GLL", "GNS", "VTG", "HDT", "THS"]),
    st.lists(FIELD, min_size=1, max_size=14),
    st.binary(),
)
def test_any_fields_give_sane_values(kind, fields, noise):
    *_, sentence = find_sentences(noise + b"\n" + framed(",".join([f"GP{kind}", *fields])))
    fix = Fix(**navigation_values(sentence))
    assert all(0 <= (angle or 0) < 360 for angle in (fix.heading_deg, fix.course_deg))
    assert (fix.speed_kn or 0) >= 0


@needs_data
def test_every_real_log_agrees_with_an_independent_parser():
    positions = headings = 0
    for log in (DATA / "nmea").iterdir():
        for line in log.read_bytes().splitlines():
            values = next((navigation_values(s) for s in find_sentences(line)), {})
            if line[3:6] in (b"RMC", b"GGA", b"GLL") and values:
                theirs = pynmea2.parse(line.decode())
                ours = values["position"] and tuple(vars(values["position"]).values())
                assert ours == (
                    pytest.approx((theirs.latitude, theirs.longitude)) if theirs.is_valid else None
                )
                positions += bool(ours)
            elif line[3:6] == b"HDT":
                theirs = pynmea2.parse(line.decode()).heading
                assert values["heading_deg"] == (None if theirs is None else float(theirs))
                headings += theirs is not None
    assert positions > 10_000
    assert headings >= 12
