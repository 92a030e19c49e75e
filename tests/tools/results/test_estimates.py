from dataclasses import replace

import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Origin, State
from faceau_gui.store.records import Audit, Change, Trial
from faceau_gui.study.design.definitions import define
from faceau_gui.study.design.trials import keep_to_trials
from faceau_gui.tools.accuracy.audit import clips_in_turn, draw_audit, release_audit
from faceau_gui.tools.results.estimates import row_estimates
from faceau_gui.tools.results.estimates.comparison import compare
from tests.simulated_audits import (
    EVENTS,
    MODELS,
    code_truly,
    estimated,
    footage,
    model_of,
    places_of,
    sampled,
    taught_after_the_draw,
)
from tests.studies import lane_of, new_study

FRAMES = 10_000


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4", frames=FRAMES) as study:
        yield study


@pytest.fixture
def truth(study):
    """10% of the first video, and 40% of the second."""
    frames = np.arange(FRAMES) % 70
    return {track.uuid: frames < n for track, n in zip(study.tracks, (7, 28), strict=True)}


def audit(study, truth, count, seed=0, coded=None, **options):
    places = places_of(draw_audit(study, count, 2.0, seed))
    code_truly(study, truth, places[:coded], **options)
    return places


def share(truth):
    return np.mean(list(truth.values()))


@pytest.mark.parametrize("kind", EVENTS)
def test_intervals_hold_the_truth_whatever_the_model(kind):
    random, held = np.random.default_rng(0), []
    for model in MODELS * 60:
        truth, suggested = footage(random, 10_000, *EVENTS[kind], model)
        interval, _ = sampled(random, truth, suggested, 30, 20)
        held.append(interval.low <= truth.mean() <= interval.high)
    assert np.mean(held) >= 0.93


def test_a_model_that_is_right_or_wrong_by_a_rule_gives_the_truth(study, truth):
    audit(study, truth, 40)
    (alone,), (right,) = estimated(study, model_of({})), estimated(study, model_of(truth))
    assert right.interval.value == pytest.approx(share(truth))
    assert alone.interval.low < share(truth) < alone.interval.high
    assert right.interval.margin < 0.6 * alone.interval.margin


def test_an_audit_that_shows_no_event_does_not_rule_one_out(study, truth):
    nothing = {track: lane & False for track, lane in truth.items()}
    audit(study, nothing, 30)
    value, low, high = estimated(study, model_of(nothing))[0].interval
    assert (value, low) == (0, 0) and high == pytest.approx(3 / 30 * (1 - 30 / 400))


def test_a_small_released_or_unrecorded_audit_is_refused(study, truth):
    audit(study, truth, 9)
    with pytest.raises(FaceauError, match="only 9 clips"):
        estimated(study, model_of(truth))
    audit(study, truth, 20, coded=0)
    with pytest.raises(FaceauError, match="code the 20 clips"):
        estimated(study, model_of(truth))
    release_audit(study)
    with pytest.raises(FaceauError, match="has no audit"):
        estimated(study, model_of(truth))
    study.commit("Old", [Change(None, Audit(study.tracks[0].uuid, 0, 9))])
    with pytest.raises(FaceauError, match="does not record"):
        estimated(study, model_of(truth))


def test_an_unfinished_audit_counts_only_in_its_drawn_order(study, truth):
    places = audit(study, truth, 60, coded=20)
    assert [(c.track, c.first, c.last) for c in clips_in_turn(study)] == places
    code_truly(study, truth, places[50:])
    (found,) = estimated(study, model_of(truth))
    assert len(found.clips) == 20 and not found.total.open
    code_truly(study, truth, places[21:39])
    (found,) = estimated(study, model_of(truth))
    assert len(found.clips) == 38 and found.open_share == pytest.approx(1 / 39)


def test_clips_that_were_coded_with_help_need_a_second_coder(study, truth):
    places = audit(study, truth, 30, origin=Origin.ASSISTED)
    with pytest.raises(FaceauError, match="code the 30 clips"):
        estimated(study, model_of(truth))
    first = study.spans(places[0][0])[0].coder
    code_truly(study, truth, places, coder="Bob")
    study.commit("Primary", [study.setting_change("primary coder", first)])
    assert len(estimated(study, model_of(truth))[0].clips) == 30


@pytest.mark.parametrize("before", [True, False])
def test_a_video_that_is_coded_is_taken_as_it_is(study, truth, before):
    first = study.tracks[0].uuid
    if before:
        code_truly(study, truth, [(first, 0, FRAMES - 1)], Origin.ASSISTED)
    places, free = audit(study, truth, 40), np.full(FRAMES, not before)
    for _, start, last in (place for place in places if place[0] == first):
        free[start : last + 1] = False
    code_truly(study, truth, [(first, *run) for run in runs(free)], Origin.ASSISTED)
    coded, other = estimated(study, model_of({}), "media")
    assert coded.interval == pytest.approx([truth[first].mean()] * 3)
    (whole,) = estimated(study, model_of({}))
    assert whole.interval.value == pytest.approx((coded.interval.value + other.interval.value) / 2)
    assert whole.interval.margin == pytest.approx(other.interval.margin / 2)


def test_events_that_are_coded_after_the_draw_are_not_counted_twice(study, truth):
    places, before = audit(study, truth, 40), estimated(study, model_of({}))[0].interval
    found = {track: lane.copy() for track, lane in truth.items()}
    for track, first, last in places:
        found[track][first : last + 1] = False
    events = [(track, *run) for track, lane in found.items() for run in runs(lane)[::2]]
    code_truly(study, truth, events, Origin.ACCEPTED)
    assert estimated(study, model_of({}))[0].interval.value == pytest.approx(before.value)


def test_a_model_that_learns_events_by_heart_does_not_raise_the_estimate(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=40_000) as study:
        found = [taught_after_the_draw(study, seed, 150) for seed in range(6)]
    # With the study's own model, the estimates are a third too high.
    assert np.mean([interval.value / truth for truth, interval in found]) < 1.15
    assert all(interval.low <= truth <= interval.high for truth, interval in found)


def test_events_with_no_rest_are_refused_with_the_cause(study, truth):
    places = places_of(draw_audit(study, 30, 2.0, 0))
    code_truly(study, truth, places[-4:])
    with pytest.raises(FaceauError, match=r"fewer than 10 .* code the 26 clips .*--rest absent"):
        estimated(study, model_of(truth))


def test_footage_that_was_added_later_needs_a_draw_of_its_own(study, truth):
    media = study.media_of(study.tracks[1])
    study.alter("Remove", media, removed=True)
    audit(study, truth, 40)
    study.alter("Add", replace(media, removed=True), removed=False)
    old, new = estimated(study, model_of(truth), "media")
    assert old.interval and new.why_not == row_estimates.OUT_OF_REACH
    audit(study, truth, 60, seed=1)
    (whole,) = estimated(study, model_of({}))
    # Two thirds of the clips are now of the first video, and must not pull the share its way.
    assert whole.interval.value == pytest.approx(share(truth), abs=0.03)
    assert estimated(study, model_of(truth))[0].interval.value == pytest.approx(share(truth))


def test_unscorable_time_is_left_out_and_definitions_are_estimated(study, truth):
    first = study.tracks[0]
    places = places_of(draw_audit(study, 40, 2.0, 0))
    code_truly(study, truth, [place for place in places if place[0] == first.uuid])
    lane_of(study, 12, 1).mark((0, FRAMES - 1), State.UNSCORABLE)
    define(study, "Serious", "not 12")
    (found,) = estimated(study, model_of(truth), code="Serious")
    assert found.interval.value == pytest.approx(1 - truth[first.uuid].mean())
    assert estimated(study, model_of(truth), "media")[1].why_not == row_estimates.UNSCORABLE


def test_conditions_are_compared_and_more_clips_give_the_precision(study, truth):
    trials = [
        Trial(track.media, str(first), condition, first, first + 349)
        for track, condition in zip(study.tracks, ("calm", "funny"), strict=True)
        for first in range(0, 9800, 490)
    ]
    study.commit("Trials", [Change(None, trial) for trial in trials])
    keep_to_trials(study, True)
    assert all(last % 490 < 350 for _, _, last in audit(study, truth, 40))
    (line,) = compare(study, model_of({}), precision=0.05).differences
    assert line.of == "funny − calm" and line.low < 0.3 < line.high and line.more_clips > 0
    audit(study, truth, line.more_clips, seed=1)
    (line,) = compare(study, model_of({}), precision=0.05).differences
    assert (line.high - line.low) / 2 == pytest.approx(0.05, rel=0.25)
