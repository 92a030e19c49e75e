import pytest

from faceau_gui.facs.spans import Origin, Span, State, in_order
from faceau_gui.facs.versions import within

EVENTS = [("", 0, 4), ("L", 5, 40), ("R", 6, 8), ("R", 10, 12), ("R", 30, 45), ("", 50, 60)]
LANE = in_order(
    Span("t", "c", 12, a, b, State.PRESENT, Origin.BLIND, side) for side, a, b in EVENTS
)


@pytest.mark.parametrize(
    ("stretch", "firsts"),
    [((20, 22), [5]), ((4, 6), [0, 5, 6]), ((41, 50), [30, 50]), ((46, 49), []), ((61, 70), [])],
)
def test_a_long_left_event_is_found_behind_short_right_ones(stretch, firsts):
    assert [span.first for span in within(LANE, [stretch])] == firsts
