from datetime import UTC, datetime, timedelta

import pytest

from edge_service.alerts.sightings import Sighting, SightingRules, caution, nearest_first
from edge_service.geodesy import Position, range_and_bearing

NOW = datetime(2026, 5, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("origin", "target", "expected"),
    [
        ((60, 179.9), (60, -179.9), (6, 89.9)),
        ((89.95, 0), (89.95, 180), (6, 0)),
        ((1, 0), (0, 0), (60, 180)),
    ],
)
def test_range_and_bearing_across_the_antimeridian_and_the_pole(origin, target, expected):
    assert range_and_bearing(Position(*origin), Position(*target)) == pytest.approx(
        expected, abs=0.1
    )


def cautions(miles, hours, standing=()):
    time = NOW - timedelta(hours=hours)
    seen = Sighting(position=Position(60 + miles / 60, -50), acquire_time=time, decision="iceberg")
    return caution(nearest_first([seen], Position(60, -50), NOW, SightingRules()), standing)


def test_the_range_grows_with_age_until_the_sighting_expires():
    assert not cautions(15, hours=1)
    assert cautions(15, hours=12)[0].message == "Satellite: iceberg 15.0 NM at 000°T, seen 12 h ago"
    assert not cautions(1, hours=73)


def test_a_standing_caution_neither_flaps_nor_chatters():
    standing = cautions(9.9, 0)
    assert not cautions(10.2, 0)
    assert cautions(10.2, 0, standing) == standing
    assert not cautions(11.5, 0, standing)
