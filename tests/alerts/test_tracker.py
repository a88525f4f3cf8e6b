from hypothesis import given
from hypothesis import strategies as st

from edge_service.alerts.board import Board
from edge_service.alerts.timing import Timing
from edge_service.alerts.tracker import Tracker
from edge_service.lookout.look import Berg, Look
from edge_service.lookout.view import View

SEA = Look({})


def berg(x=0.5, width=0.125, **more):
    return Berg(0.9, (x - width / 2, 0.3, x + width / 2, 0.5), x, width, **more)


def ice(*labels, bergs=(), swept=False):
    labels = (*labels, "any_ice", *["iceberg"] * bool(bergs))
    return Look({}, labels, labels, bergs, swept)


class Bridge:
    def __init__(self, standing=()):
        self.tracker, self.board = Tracker(View(), Timing(), standing), Board(1e9, standing)
        self.now = 0.0

    def watch(self, seconds, *looks, fps=5, trusted=True):
        """The changes while these looks take turns."""
        changes = []
        for frame in range(round(seconds * fps)):
            self.now += 1 / fps
            endings = self.tracker.see(looks[frame % len(looks)], self.now, trusted=trusted)
            changes += self.board.report("bow", self.tracker.situations, self.now, endings=endings)
        self.alerts = [alert for _, alert in changes]
        return [(change, alert.kind) for change, alert in changes]


@given(fps=st.sampled_from([1, 2, 5, 25]))
def test_one_berg_under_three_labels_is_one_alert_at_any_frame_rate(fps):
    bridge = Bridge()
    assert bridge.watch(60, ice("brash_ice", bergs=(berg(),)), fps=fps) == [("raised", "iceberg")]
    assert bridge.watch(4, SEA, fps=fps) == []
    assert bridge.watch(2, SEA, fps=fps) == [("cleared", "iceberg")]


@given(st.lists(st.integers(1, 8), min_size=1, max_size=30))
def test_lone_frames_never_raise(gaps):
    looks = [look for gap in gaps for look in (ice(bergs=(berg(),)), *[SEA] * gap)]
    assert Bridge().watch(len(looks) / 5, *looks) == []


def test_a_faint_trace_holds_an_alert_but_does_not_raise_one():
    bridge, faint = Bridge(), Look({}, bergs=(berg(firm=False),))
    assert bridge.watch(20, faint) == []
    bridge.watch(2, ice(bergs=(berg(),)))
    assert bridge.watch(60, faint, SEA, SEA) == []


def test_a_berg_that_only_the_sweep_sees_is_raised_after_its_own_wait():
    looks = (ice(bergs=(berg(width=0.02, by_sweep=True),), swept=True), *[SEA] * 4)
    bridge = Bridge()
    assert bridge.watch(3, *looks) == []
    assert bridge.watch(30, *looks) == [("raised", "iceberg")]


def test_a_second_berg_and_a_growing_berg_sound_after_an_acknowledgement():
    bridge = Bridge()
    bridge.watch(10, ice(bergs=(berg(0.2),)))
    bridge.board.acknowledge(None)
    assert bridge.watch(10, ice(bergs=(berg(0.2), berg(0.8)))) == [("raised", "iceberg")]
    assert bridge.alerts[0].side == "right"
    assert bridge.watch(10, ice(bergs=(berg(0.2, 0.3), berg(0.8)))) == [("escalated", "iceberg")]
    assert (bridge.alerts[0].id, bridge.alerts[0].sounding) == (1, True)


def test_a_berg_that_leaves_at_an_edge_is_lost_from_view():
    bridge = Bridge()
    bridge.watch(2, ice(bergs=(berg(at_edge=True),)))
    bridge.watch(6, SEA)
    assert bridge.alerts[0].message.endswith("lost from view")


def test_a_faulty_camera_clears_nothing():
    for look in (ice(bergs=(berg(),)), ice()):
        bridge = Bridge()
        assert bridge.watch(3, look)
        assert bridge.watch(600, SEA, trusted=False) == []


def test_only_the_first_ice_after_open_water_sounds():
    bridge, priorities = Bridge(), []
    for seconds, look in (
        (20, ice("brash_ice")),
        (20, ice("ice_floe")),
        (30, SEA),
        (20, ice()),
        (400, SEA),
        (5, ice()),
    ):
        bridge.watch(seconds, look)
        priorities += [(a.kind, a.priority) for a in bridge.alerts if a.state == "active"]
        bridge.board.acknowledge(None)
    assert priorities == [
        ("any_ice", "warning"),
        ("ice_floe", "caution"),
        ("any_ice", "caution"),
        ("any_ice", "warning"),
    ]


def test_ice_that_turns_out_to_be_a_berg_leaves_one_alert():
    bridge = Bridge()
    bridge.watch(3, ice())
    bridge.watch(3, ice(bergs=(berg(),)))
    assert [alert.kind for alert in bridge.board.standing] == ["iceberg"]


def test_after_a_restart_the_same_berg_is_the_same_alert():
    before = Bridge()
    before.watch(3, ice(bergs=(berg(),)))
    before.board.acknowledge(None)
    after = Bridge(before.board.standing)
    assert after.watch(20, ice(bergs=(berg(),))) == []
    assert after.watch(6, SEA) == [("cleared", "iceberg")]
