"""A definition's share is right however its AUs were left uncoded."""

import numpy as np
import pandas as pd
import pytest

from faceau_gui.study.design.definitions import define
from faceau_gui.tools.results.summary import summarise
from faceau_gui.tools.results.time_course import CourseOptions, time_course
from tests.result_studies import add_trials, audited_study, draw, timed_study

# Ten frames with one smile, of which half has AU6: `6+12` holds for a fifth of the time.
SMILE, CHEEK, UNCODED, REST = "0001111000", "0000110000", "." * 10, "0" * 10
IN_SMILE = "...0110..."


@pytest.fixture
def study(tmp_path):
    with timed_study(tmp_path, {f"p{n}.mp4": range(60) for n in (1, 2, 3)}, (6, 12, 25)) as study:
        yield study


def figure(study, meaning, by="study", column="share"):
    define(study, "It", meaning)
    table = pd.DataFrame(summarise(study, by).columns)
    return table[table["code"] == "It"][column].fillna(-1).tolist()


@pytest.mark.parametrize(
    "cheek",
    [
        CHEEK * 3 + UNCODED * 3,
        (CHEEK + UNCODED) * 3,
        CHEEK * 3 + "X" * 30,
        IN_SMILE * 6,
        IN_SMILE * 2 + UNCODED + IN_SMILE * 3,
        IN_SMILE * 5 + UNCODED,
    ],
)
@pytest.mark.parametrize(("meaning", "share"), [("6+12", 0.2), ("not (6+12)", 0.8)])
def test_an_au_that_is_partly_coded_leaves_the_share_as_it_is(study, cheek, meaning, share):
    draw(study, 12, SMILE * 6)
    draw(study, 6, cheek)
    assert figure(study, meaning) == pytest.approx([share])


def test_alternatives_and_their_rate_are_not_raised(study):
    draw(study, 12, SMILE * 6)
    draw(study, 6, CHEEK * 3 + UNCODED * 3)
    assert figure(study, "6 or 12") == pytest.approx([0.4])
    assert figure(study, "6 or 12", column="per_minute") == pytest.approx([6])
    assert "It leaves out 50% of the time" in summarise(study).warnings[0]


def test_speech_does_not_count_as_absence(study):
    draw(study, 12, SMILE * 6)
    draw(study, 25, CHEEK * 3 + UNCODED * 3)
    draw(study, 50, "0" * 30 + "1" * 30)
    assert figure(study, "12+25") == pytest.approx([0.2])


def test_subjects_who_still_lack_an_au_have_no_share_even_if_they_never_smile(study):
    for track, smiles in enumerate([SMILE, SMILE, REST]):
        draw(study, 12, smiles * 6, track)
    draw(study, 6, IN_SMILE * 6)
    assert figure(study, "6+12", "subject") == pytest.approx([0.2, -1, -1])
    draw(study, 6, IN_SMILE * 6, track=1)
    assert figure(study, "6+12", "subject") == pytest.approx([0.2, 0.2, 0])


def test_a_condition_that_lacks_an_au_has_no_share(study):
    add_trials(study, ("1", "joke", 0, 29), ("2", "news", 30, 44), ("3", "news", 45, 59))
    draw(study, 12, SMILE * 3 + REST * 2 + "0000010000")
    draw(study, 6, CHEEK * 3 + UNCODED * 3)
    assert figure(study, "6+12", "condition") == pytest.approx([0.2, -1])


def test_an_event_with_no_grade_takes_its_part_of_the_rest_with_it(study):
    draw(study, 12, ("000BDDB000" + SMILE) * 3)
    draw(study, 12, SMILE * 6, track=1)
    draw(study, 6, REST * 6)
    assert figure(study, "12C", "subject") == pytest.approx([0.2, -1, -1])
    assert figure(study, "sum(6, 12)", column="mean_score") == pytest.approx([1.2])
    assert figure(study, "sum(6, 12)") == pytest.approx([0.4])


def test_the_time_course_takes_only_the_trials_that_have_every_au(study):
    add_trials(study, *((str(n), "joke", 10 * n, 10 * n + 9) for n in range(6)))
    draw(study, 12, (SMILE + REST) * 3)
    draw(study, 6, CHEEK + REST + UNCODED * 4)
    define(study, "It", "6+12")
    (curve,) = time_course(study, ["It"], options=CourseOptions(step=2)).courses["It"].curves
    assert curve.mean.tolist() == [0, 0, 0.5, 0, 0]


def test_clips_that_lack_an_au_or_a_grade_give_no_estimate(tmp_path):
    study, model = audited_study(tmp_path)
    with study:
        define(study, "Both", "6+12")
        define(study, "Strong", "12C")
        table = pd.DataFrame(summarise(study, "study", model=lambda *_: (model, [])).columns)
    found = dict(zip(table["code"], table["share_estimate"], strict=True))
    assert found["AU12"] == pytest.approx(0.4)
    assert np.isnan([found["Both"], found["Strong"]]).all()


def test_a_condition_with_no_smile_does_not_stand_for_an_au_that_is_coded_nowhere(study):
    add_trials(study, ("1", "joke", 0, 29), ("2", "news", 30, 59))
    draw(study, 12, SMILE * 3 + REST * 3)
    assert figure(study, "6+12") == [-1]
