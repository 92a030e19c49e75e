from itertools import pairwise

import numpy as np
import pytest

from faceau_gui.practice.script import AUS, ScriptedEvent, expressions, write_script


def presence(events, frames):
    rows = list(expressions(events, frames))
    return {au: np.array([row[au] > 0 for row in rows], bool) for au in AUS}


def test_the_seed_decides_the_script():
    assert write_script(3, 400) == write_script(3, 400)
    assert write_script(3, 400) != write_script(4, 400)


@pytest.mark.parametrize(("frames", "fps"), [(0, 25), (12, 25), (400, 25), (300, 5), (900, 59.94)])
def test_scripts_are_well_formed(frames, fps):
    for seed in range(20):
        events = write_script(seed, frames, fps)
        for event in events:
            assert fps / 2 <= event.first <= event.apex <= event.last < frames
            shortest, longest = (3, 6) if event.au == 45 else (fps / 4, 4 * fps)
            assert shortest <= event.last - event.first + 1 <= longest
        for au in AUS:
            own = [event for event in events if event.au == au]
            assert all(later.first > earlier.last + 1 for earlier, later in pairwise(own))
        present = presence(events, frames)
        assert present[25][present[26]].all()


def test_a_long_script_resembles_spontaneous_video():
    events = write_script(0, 30_000)
    present = presence(events, 30_000)
    assert np.any(list(present.values()), axis=0).mean() == pytest.approx(0.5, abs=0.07)
    for au, given in [(25, 6), (12, 6), (1, 2), (4, 9)]:
        assert 0.55 < present[au][present[given]].mean() < 0.95
    assert {event.intensity for event in events if event.au == 12} == set("ABCDE")


def test_the_practice_scripts_show_every_au_three_times():
    shown = [event.au for seed in range(4) for event in write_script(seed, 400)]
    assert min(shown.count(au) for au in AUS) >= 3


def test_an_event_starts_at_a_trace_peaks_at_its_apex_and_ends_at_rest():
    levels = [row[12] for row in expressions([ScriptedEvent(12, 1, 3, 7, "B")], 9)]
    assert levels == pytest.approx([0, 0.28, 0.39, 0.5, 0.5, 0.5, 0.39, 0.28, 0])


def test_even_a_weak_blink_shuts_the_eyes():
    levels = [row[45] for row in expressions([ScriptedEvent(45, 0, 1, 2, "A")], 4)]
    assert levels == pytest.approx([0.28, 1, 0.28, 0])


def test_an_event_may_run_past_both_ends_of_the_clip():
    assert [row[4] for row in expressions([ScriptedEvent(4, -5, -1, 20, "E")], 2)] == [1, 1]


@pytest.mark.parametrize("fields", [(7, 0, 1, 2, "C"), (4, 0, 1, 2, "F"), (4, 0, 3, 2, "C")])
def test_an_event_that_cannot_be_drawn_is_refused(fields):
    with pytest.raises(ValueError, match="Cannot draw"):
        expressions([ScriptedEvent(*fields)], 5)
