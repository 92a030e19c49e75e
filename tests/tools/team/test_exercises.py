"""A trainee's exercise: unaided, apart from the study, and marked against the master."""

import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, Span, State
from faceau_gui.store.records import Coder
from faceau_gui.study.coders import choose_coder, must_ask_who
from faceau_gui.study.project import Study
from faceau_gui.tools.team import exercise_scores
from faceau_gui.tools.team.assignments import assigned
from faceau_gui.tools.team.exercises import write_exercise
from faceau_gui.tools.team.merging import merge
from tests.lab_studies import code
from tests.studies import lane_of, new_study

MASTER = {
    6: "00BBB000000000000000000000000000000000000.",
    12: "00CCCC0000DDDDDDDDDDDDDDDDDDDD00000000000.",
    4: "000000000000000000000000000000000BB0XX000.",
}


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=42) as study:
        for au, text in MASTER.items():
            code(study, "Lead", text, au=au)
        code(study, "Lead", ".11", au=25)
        yield study


@pytest.fixture
def exercise(study):
    write_exercise(study, study.tracks[0], "Kim", path := study.path.with_name("kim.faceau"))
    with Study(path) as exercise:
        yield exercise


def events(study, **stretches):
    for name, parts in stretches.items():
        for part in parts:
            lane_of(study, int(name[2:])).mark(part, State.PRESENT)


def test_it_shows_nothing_of_the_master_and_takes_no_part_in_the_study(study, exercise):
    (kim,) = exercise.all(Coder)
    assert kim.blind and not exercise.all(Span) and not must_ask_who(exercise)
    assert [entry.au for entry in exercise.scheme] == [4, 6, 12]
    assert list(assigned(exercise, kim.uuid).values()) == [[(0, 40)]]
    with pytest.raises(FaceauError, match="Code the clip first"):
        exercise_scores.hand_in(exercise)
    with pytest.raises(FaceauError, match="one trainee"):
        choose_coder(exercise, "Someone who is not blind")
    events(exercise, au12=[(2, 5)])
    for target, source in ((study, exercise), (exercise, study)):
        with pytest.raises(FaceauError, match=r"kim\.faceau: this is a trainee's exercise"):
            merge(target, source.path)
    assert [coder.name for coder in study.all(Coder)] == ["Lead"]


def test_the_result_and_the_differences_equal_a_hand_worked_case(exercise):
    events(exercise, au12=[(1, 6), (10, 13), (39, 39)], au4=[(33, 34), (36, 37), (41, 41)])
    code(exercise, "Kim", "." * 33 + "EE.11...1", au=4)
    result = exercise_scores.hand_in(exercise)
    # 12 for 6+12, the long smile, the frown, and a smile that is not there.
    assert result.ratio == pytest.approx((2 / 3 + 1 + 1 + 0) / 4) and not result.passes
    assert str(result).startswith("Agreement 0.66, which is below the pass mark of 0.70. 2 of 4")
    assert [(d.au, d.stretch, d.kind) for d in exercise_scores.differences_of(exercise)] == [
        (6, (2, 4), "Missed"),
        (12, (10, 29), "Onset or offset"),
        (4, (33, 34), "Intensity"),
        (12, (39, 39), "Not in the master"),
    ]
    events(exercise, au6=[(2, 4)])
    assert (
        exercise_scores.hand_in(exercise) == result
        and exercise_scores.score_now(exercise).ratio == 0.75
    )


def test_an_au_at_another_moment_earns_nothing_and_a_mask_is_compared_too(study):
    code(study, "Lead", "00BBB00000BB" + "0" * 29, au=6), code(study, "Lead", "11", au=72)
    write_exercise(study, study.tracks[0], "Kim", path := study.path.with_name("kim.faceau"))
    with Study(path) as exercise:
        events(exercise, au6=[(2, 4), (25, 26)], au12=[(2, 5), (10, 29)], au4=[(33, 34)])
        events(exercise, au72=[(0, 1)])
        assert exercise_scores.hand_in(exercise).ratio == pytest.approx((1 + 0.5 + 1) / 3)
        assert [d.kind for d in exercise_scores.differences_of(exercise)] == [
            "Missed",
            "Not in the master",
        ]


def test_coding_everything_everywhere_does_not_pass(exercise):
    events(exercise, au4=[(0, 41)], au6=[(0, 41)], au12=[(0, 41)])
    assert exercise_scores.hand_in(exercise).ratio == pytest.approx((0.8 + 0.5 + 0.5) / 3)


@pytest.mark.parametrize("origin", [Origin.BLIND, Origin.ACCEPTED])
def test_the_master_itself_passes_unless_it_was_coded_with_help(exercise, origin):
    for au, text in MASTER.items():
        code(exercise, "Kim", text, au=au, origin=origin)
    result = exercise_scores.hand_in(exercise)
    assert (result.ratio, result.passes) == (1, origin is Origin.BLIND)
    assert exercise_scores.differences_of(exercise) == []


def test_events_with_no_absences_are_no_master(tmp_path):
    with new_study(tmp_path, "a.mp4") as study:
        code(study, "Lead", "..11......")
        with pytest.raises(FaceauError, match="mark it reviewed"):
            write_exercise(study, study.tracks[0], "Kim", tmp_path / "kim.faceau")
