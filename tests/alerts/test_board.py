import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_service.alerts.alert import Situation
from edge_service.alerts.board import Board
from edge_service.errors import NotFoundError, RefusedError
from edge_service.navigation.own_ship import Fix

BERG = Situation(key="berg", kind="iceberg", priority="warning", message="Iceberg", bearing_deg=-20)
FLOE = Situation(key="floe", kind="ice_floe", priority="caution", message="Floe")

TRANSITIONS = {
    ("normal", "arises"): "active",
    ("rectified", "arises"): "active",
    ("active", "ends"): "rectified",
    ("silenced", "ends"): "rectified",
    ("acknowledged", "ends"): "normal",
    ("active", "acknowledge"): "acknowledged",
    ("silenced", "acknowledge"): "acknowledged",
    ("rectified", "acknowledge"): "normal",
    ("active", "silence"): "silenced",
    ("silenced", "30 s"): "active",
}


@given(st.lists(st.sampled_from(["arises", "ends", "acknowledge", "silence", "30 s"]), max_size=40))
def test_any_history_follows_the_transition_table_with_one_event_for_each_change(steps):
    board, now, state = Board(escalate_after_s=1e9), 0, "normal"
    for step in steps:
        now += 30 * (step == "30 s")
        if step in ("arises", "ends"):
            changes = board.report("bow", [BERG] * (step == "arises"), now)
        elif step == "acknowledge":
            changes = board.acknowledge(None)
        else:
            changes = board.silence(None, now) if step == "silence" else board.tick(now)
        expected = TRANSITIONS.get((state, step))
        assert [alert.state for _, alert in changes] == ([expected] if expected else [])
        state = expected or state
        assert [alert.state for alert in board.standing] == ([] if state == "normal" else [state])


def test_an_unanswered_warning_becomes_an_alarm_even_if_it_was_silenced():
    board = Board(60)
    board.report("bow", [BERG, FLOE], 0)
    board.silence(None, 45)
    assert board.tick(74) == []
    assert [(change, alert.priority) for change, alert in board.tick(75)] == [
        ("resounded", "warning"),
        ("escalated", "alarm"),
    ]


def test_insistence_sounds_again_but_a_new_description_does_not():
    board = Board(60)
    board.report("bow", [BERG], 0)
    board.acknowledge(1)
    ((_, moved),) = board.report("bow", [BERG.model_copy(update={"bearing_deg": -10})], 1)
    ((_, grown),) = board.report("bow", [BERG.model_copy(update={"insistence": 1})], 2)
    assert (moved.sounding, grown.sounding, grown.id) == (False, True, 1)


def test_a_caution_is_quiet_and_takes_no_answer():
    board = Board(60)
    ((_, raised),) = board.report("bow", [FLOE], 0)
    assert not raised.sounding
    with pytest.raises(RefusedError):
        board.acknowledge(raised.id)
    assert board.report("bow", [], 1)[0][1].state == "normal"
    with pytest.raises(NotFoundError):
        board.acknowledge(raised.id)


@pytest.mark.parametrize(("fix", "true"), [(Fix(heading_deg=5), 345), (Fix(course_deg=5), None)])
def test_a_true_bearing_needs_a_heading(fix, true):
    assert Board(60).report("bow", [BERG], 0, fix=fix)[0][1].true_bearing_deg == true
