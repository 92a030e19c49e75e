"""Summaries against cases that are worked by hand."""

import numpy as np
import pandas as pd
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Coder
from faceau_gui.study.design.definitions import define
from faceau_gui.study.design.scheme import other_lane, set_scheme
from faceau_gui.study.design.trials import keep_to_trials
from faceau_gui.tools.accuracy.audit import draw_audit
from faceau_gui.tools.results.summary import MEASURES, summarise
from tests.result_studies import add_trials, draw, timed_study
from tests.simulated_audits import code_truly, model_of, places_of

NINE = list(MEASURES)[:9]
_ = None


def figures(study, by, code="AU12", columns=NINE):
    table = pd.DataFrame(summarise(study, by).columns)
    rows = table.loc[table["code"] == code, columns].to_numpy().tolist()
    return [[None if np.isnan(x) else pytest.approx(x) for x in row] for row in rows]


@pytest.fixture
def study(tmp_path):
    """20 frames, of which 0–9 last 0.1 s and 10–19 last 0.5 s."""
    with timed_study(tmp_path, {"p1.mp4": np.r_[np.arange(10) / 10, 1 + np.arange(10) / 2]}) as s:
        yield s


def test_unknown_and_unscorable_frames_edges_and_a_variable_rate(study):
    draw(study, 12, "00BB0..0CC" + "E10XX000..")
    add_trials(
        study,
        ("1", "joke", 0, 9),
        ("2", "joke", 10, 14),
        ("3", "news", 15, 17),
        ("4", "news", 18, 19),
        ("5", "news", 13, 14),
    )
    assert figures(study, "trial") == [
        [0.8, 0.4, 0.5, 2, 150, 0.2, 2.5, 3, 0.2],
        [1.5, 1.0, 2 / 3, 1, 40, 1.0, 5, 5, _],  # under way, so it has no onset here
        [0, _, _, _, _, _, _, _, _],  # unscorable
        [1.5, 0, 0, 0, 0, _, _, _, _],
        [_] * 9,
    ]
    # The event across two trials is one.
    joke = [2.3, 1.4, 1.4 / 2.3, 2, 120 / 2.3, 0.7, 3, 5, 0.2]
    assert figures(study, "condition") == [joke, [1.5, 0, 0, 0, 0, _, _, _, _]]
    for by in ("study", "subject", "media"):
        assert figures(study, by) == [[3.8, 1.4, 1.4 / 3.8, 2, 120 / 3.8, 0.7, 3, 5, _]]
    assert figures(study, "study", "AU6") == [[_] * 9]


def test_overlapping_trials_count_each_frame_and_event_once(study):
    draw(study, 12, "0001111100" + "0" * 10)
    add_trials(study, ("1", "a", 0, 4), ("2", "a", 2, 5), ("3", "a", 7, 8))
    assert figures(study, "condition") == [[0.8, 0.4, 0.5, 1, 75, 0.4, _, _, (0.3 + 0.1) / 2]]
    keep_to_trials(study, True)
    assert figures(study, "subject") == [[0.8, 0.4, 0.5, 1, 75, 0.4, _, _, _]]


def test_latency_runs_to_the_first_coded_onset_whatever_comes_before_it(study):
    draw(study, 12, "0.0110X110" + "0110110000")
    add_trials(study, *((str(n), "a", n, 19) for n in (0, 2, 5, 7, 11, 12, 16)))
    latencies = [[0.3], [0.1], [0.2], [0], [0], [1], [_]]
    assert figures(study, "trial", columns=["latency"]) == latencies


def test_an_onset_on_the_videos_first_frame_has_a_latency_of_0(study):
    draw(study, 12, "11")
    add_trials(study, ("1", "a", 0, 9))
    assert figures(study, "trial", columns=["latency"]) == [[0]]


def test_left_and_right_are_two_events_whose_time_counts_once(study):
    draw(study, 12, "0BBB...000", side="L")
    draw(study, 12, "..DDDDD...", side="R")
    define(study, "left", "L12")
    assert figures(study, "study") == [[1, 0.6, 0.6, 2, 120, 0.4, 22 / 6, 4, _]]
    assert figures(study, "study", "left") == [[1, 0.3, 0.3, 1, 60, 0.3, 2, 2, _]]


def test_definitions_scores_and_other_lanes(study):
    task = other_lane(study.scheme, "Own talk")
    set_scheme(study, [*study.scheme, task], [])
    draw(study, 6, "0AC1..00BB")
    draw(study, 12, "0BBB0B00BB")
    draw(study, task.au, "0000000011")
    define(study, "Duchenne")
    define(study, "quiet", 'duchenne without "own talk"')
    define(study, "total", "sum(6, 12)")
    assert figures(study, "study", "Duchenne") == [
        [0.8, 0.5, 5 / 8, 2, 120 / 0.8, 0.25, 7 / 4, 2, _]
    ]
    assert figures(study, "study", "quiet", ["seconds_present"]) == [[0.3]]
    assert figures(study, "study", "Own talk", ["share"]) == [[0.2]]
    wanted = ["share", "mean_intensity", "max_intensity", "mean_score"]
    assert figures(study, "study", "total", wanted) == [[5 / 8, 4, 5, 16 / 7]]
    assert any("no value on 1 frame" in text for text in summarise(study).warnings)


def test_a_named_coders_codes_are_masked_as_the_final_data_is(study):
    draw(study, 25, "0011110000")
    draw(study, 72, "0001100000")
    draw(study, 50, "0000011100")
    assert figures(study, "study", "AU25", NINE[:4]) == [[0.6, 0.2, 1 / 3, 2]]
    final, own = (pd.DataFrame(summarise(study, coder=name).columns) for name in (None, "Ann"))
    assert own.equals(final)


def test_one_unreviewed_video_among_reviewed_ones_is_warned_of(tmp_path):
    with timed_study(tmp_path, {"p1.mp4": range(4), "p2.mp4": range(4), "p3.mp4": range(4)}) as s:
        draw(s, 12, "0110")
        draw(s, 12, "1111", track=1)
        assert not summarise(s).warnings
        draw(s, 12, ".11.", track=2)
        assert "AU12 but no frame that is coded absent" in summarise(s).warnings[0]


def test_keys_and_factors_as_they_apply(study):
    add_trials(
        study,
        ("1", "a", 0, 4, {"mood": "low", "item": "x", "share": "1"}),
        ("2", "a", 5, 9, {"mood": "low", "item": "y", "share": "2"}),
    )
    keys = {
        "study": "",
        "subject": "subject group",
        "media": "subject group media",
        "group": "group condition mood",
        "condition": "subject group condition mood",
        "trial": "subject group media condition trial mood item trial_share",
    }
    for by, names in keys.items():
        assert list(summarise(study, by).columns) == [*names.split(), "code", *NINE]


def test_stills_have_shares_and_no_times(tmp_path):
    times = {"p1.mp4": np.arange(4) / 2, "p1_photos": range(5)}
    with timed_study(tmp_path, times, stills=["p1_photos"]) as study:
        draw(study, 12, "0100")
        draw(study, 12, "BD00.", track=1)
        assert figures(study, "media", columns=[*NINE, "pictures_scorable"]) == [
            [2, 0.5, 0.25, 1, 30, 0.5, _, _, _, _],
            [_, _, 0.5, 2, _, _, 3, 4, _, 4],
        ]
        assert figures(study, "subject", columns=["share"]) == [[0.25]]
        assert "p1_photos are left out" in summarise(study, "subject").warnings[0]


def test_a_blind_coder_gets_no_condition_group_or_name(study):
    draw(study, 12, "01")
    add_trials(study, ("1", "a", 0, 4))
    study.alter("Blind", study.get(Coder, study.project.coder), blind=True)
    for by in ("group", "subject", "media", "condition", "trial"):
        with pytest.raises(FaceauError, match="blind"):
            summarise(study, by)
    assert figures(study, "study", columns=["share"]) == [[0.5]]


@pytest.mark.parametrize("seed", range(3))
def test_random_studies_equal_a_count_frame_by_frame(tmp_path, seed):
    random = np.random.default_rng(seed)
    times = np.r_[0, random.uniform(0.02, 0.2, 59).cumsum()]
    durations = np.diff(times)[[*range(59), -1]]
    cells = random.choice(list("00011.X"), 20).repeat(3)
    ends = np.sort(random.integers(0, 60, (9, 2)))
    with timed_study(tmp_path, {"p1.mp4": times}) as study:
        draw(study, 12, cells)
        add_trials(study, *((str(n), "abc"[n % 3], *map(int, e)) for n, e in enumerate(ends)))
        found = figures(study, "condition", columns=["seconds_present", "events", "mean_duration"])
    event = np.cumsum(np.diff(cells == "1", prepend=False))
    for number, row in enumerate(found):
        inside = [any(a <= n <= b for a, b in ends[number::3]) for n in range(60)] & (cells == "1")
        seconds, events = durations[inside].sum(), len(set(event[inside]))
        assert row == [seconds, events, seconds / events if events else None]


def test_estimates_follow_the_coded_columns_and_need_an_audit(tmp_path):
    with timed_study(tmp_path, {"p1.mp4": np.arange(10_000) / 25}) as study:
        truth = {study.tracks[0].uuid: np.arange(10_000) % 50 < 10}
        with pytest.raises(FaceauError, match="has no audit"):
            summarise(study, model=lambda *_: pytest.fail("the model was trained for nothing"))
        code_truly(study, truth, places_of(draw_audit(study, 30, 3.0, 0)))
        table = pd.DataFrame(summarise(study, model=lambda *_: (model_of(truth), [])).columns)
    assert list(table) == ["group", "code", *NINE, "share_estimate", "share_low", "share_high"]
    six, twelve = table.iloc[:, -3:].to_numpy()
    assert np.isnan(six).all()
    assert twelve[1] < 0.2 < twelve[2] and twelve[0] == pytest.approx(0.2, abs=0.005)
