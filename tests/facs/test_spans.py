"""The span algebra against a model that knows only frames."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faceau_gui.facs.spans import Origin, Span, State, compact_grades, erase, gaps, joined, overlay

FRAMES = 16
stretches = st.lists(st.integers(0, FRAMES - 1), min_size=2, max_size=2).map(sorted).map(tuple)


def span(first, last, state=State.PRESENT, origin=Origin.BLIND, **details):
    return Span("track", "coder", 12, first, last, state, origin, **details)


@st.composite
def spans(draw):
    (first, last), state = draw(stretches), draw(st.sampled_from([State.PRESENT, *State]))
    if state is not State.PRESENT:
        return span(first, last, state)
    grades = draw(st.text("-AC", min_size=last - first + 1, max_size=last - first + 1))
    side = draw(st.sampled_from(["", "L", "R"]))
    return span(first, last, side=side, intensity=compact_grades(grades))


def per_frame(lane):
    codes = [
        ((frame, code.side), (code.state, grade))
        for code in lane
        for frame, grade in zip(range(code.first, code.last + 1), code.grades, strict=True)
    ]
    assert len(dict(codes)) == len(codes)
    return dict(codes)


def frames_of(parts):
    return [frame for first, last in parts for frame in range(first, last + 1)]


@given(stretches, st.lists(stretches).map(sorted))
def test_gaps_are_the_frames_not_taken(stretch, taken):
    free = gaps(stretch, taken)
    assert frames_of(free) == sorted(set(frames_of([stretch])) - set(frames_of(taken)))
    assert all(first <= last for first, last in free)


@given(st.lists(spans() | st.lists(stretches, max_size=3), min_size=4, max_size=12), st.booleans())
def test_overlay_and_erase_do_to_each_frame_what_was_asked(steps, join):
    lane, model = [], {}
    for step in steps:
        if isinstance(step, Span):
            lane = overlay(lane, [step], join=join)
            hit, spared = range(step.first, step.last + 1), {"L": "R", "R": "L"}.get(step.side)
            model = {k: v for k, v in model.items() if k[0] not in hit or k[1] == spared}
            model |= per_frame([step])
        else:
            parts = gaps((0, FRAMES - 1), sorted(step))
            lane = erase(lane, parts)
            model = {k: v for k, v in model.items() if k[0] not in frames_of(parts)}
        assert per_frame(lane) == model
        assert len({code.uuid for code in lane}) == len(lane)
        assert lane == sorted(lane, key=lambda code: code.first)


def test_a_split_event_keeps_its_identity_and_its_apex_where_they_belong():
    event = span(0, 4, intensity="ABCDD", apex=3)
    left, right = erase([event], [(2, 2)])
    assert (left.uuid, left.intensity, left.apex) == (event.uuid, "AB", None)
    assert (right.first, right.intensity, right.apex) == (3, "D", 3)


def test_a_new_span_joins_its_neighbour_but_split_events_stay_apart():
    first, second = span(0, 1), span(2, 3)
    lane = overlay([first, second], [span(4, 5, origin=Origin.ACCEPTED)])
    assert [(s.uuid, s.first, s.last, s.origin) for s in lane] == [
        (first.uuid, 0, 1, Origin.BLIND),
        (second.uuid, 2, 5, Origin.ACCEPTED),
    ]


def test_added_frames_take_the_nearest_intensity():
    assert span(2, 3, intensity="AC").resized(0, 5).intensity == "AAACCC"
    assert joined(span(0, 1, intensity="B"), span(3, 4)).intensity == "BBB--"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
def test_identities_differ_between_runs_and_forks_whatever_a_script_has_seeded():
    program = (
        "import os, random; random.seed(0); from faceau_gui.facs.spans import new_uuid;"
        " random.seed(0); os.fork(); os.write(1, new_uuid().encode() + b' ')"
    )
    runs = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(2))
    assert len({identity for run in runs for identity in run.split()}) == 4
