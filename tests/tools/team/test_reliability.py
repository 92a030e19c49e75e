"""Which stretches count as independent, and the intervals and breakdowns of the figures."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from faceau_gui.facs import agreement
from faceau_gui.facs.agreement import Tally
from faceau_gui.facs.spans import Origin, State
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.study import events, passes
from faceau_gui.tools.team.agreement_intervals import au_intervals, ratio_interval
from faceau_gui.tools.team.reliability import reliability
from faceau_gui.tools.team.reliability_text import reliability_sheet, summary
from tests.accepting import accept_one
from tests.lab_studies import code, pair
from tests.random_coders import noisy_subjects, random_lane
from tests.studies import clear, describe_track, new_study

SMILES = "00BB00DD000000CC0000"


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=20) as study:
        yield study


def accepting(study, name, text=SMILES, review=(0, 19), typed=Origin.BLIND):
    """The events that `text` leaves unknown are accepted, and then the rest is reviewed."""
    lane = code(study, name, text if "." in text else "." * 20)
    for first in (2, 6, 14):
        if lane.unknown((first, first)):
            accept_one(lane, Suggestion(12, first, first + 1, 0.9, first))
    passes.review(study, lane.track, lane.coder, [12], review, typed)
    return lane


def smile(study, **options):
    return reliability(study, pair(study), **options)["aus"]["AU12"]


def test_an_assisted_coder_counts_against_a_blind_one(study):
    code(study, "Ann", SMILES)
    accepting(study, "Bob", typed=Origin.ASSISTED)
    assert [smile(study)[key] for key in ("frames", "both", "kappa")] == [20, 6, 1]
    assert (
        "Where both coded, Ann's work is all blind; Bob's work is all with suggestions showing."
        in summary(reliability(study, pair(study)))
    )


@pytest.mark.parametrize("rejects", [False, True])
def test_two_assisted_coders_lose_their_absences_with_their_events(study, rejects):
    for name in ("Ann", "Bob"):
        lane = accepting(study, name)
        if rejects:
            lane.mark((10, 11), State.ABSENT, Origin.ASSISTED)
            clear(lane, (17, 17))
            lane.mark((17, 17), State.ABSENT, Origin.ASSISTED)
    found = smile(study)
    assert (found["frames"], found["frames_left_out"]) == (0, 20)
    assert "not independent" in found["undefined"]["kappa"]
    assert smile(study, assisted=True)["frames"] == 20


def test_events_typed_blind_do_not_count_without_their_absences(study):
    for name in ("Ann", "Bob"):
        accepting(study, name, SMILES.replace("0", "."), typed=Origin.ASSISTED)
    assert smile(study)["frames"] == 0


def test_a_stretch_coded_blind_counts_beside_one_that_was_not(study):
    for name in ("Ann", "Bob"):
        accepting(study, name, SMILES[:10] + "." * 10, (10, 19), Origin.ASSISTED)
    facts = reliability(study, pair(study))
    assert [facts[key] for key in ("frames", "frames_left_out", "stretches_left_out")] == [
        10,
        10,
        1,
    ]
    assert facts["worked"][0] == {"blind": 10, "imported": 0, "assisted": 10, "compared": 0}


@pytest.mark.parametrize(
    "edit",
    [
        lambda lane, event, origin: events.grade(lane, event, "E", origin),
        lambda lane, event, origin: events.grade_stretch(lane, (6, 6), "E", origin),
        lambda lane, event, origin: events.set_side(lane, event, "L", origin),
        lambda lane, event, origin: events.set_apex(lane, event, 7, origin),
        lambda lane, event, origin: events.resize(lane, event, (6, 6), origin),
        lambda lane, event, origin: events.split(lane, event, 7, origin),
        lambda lane, event, origin: events.delete(lane, event, origin),
        lambda lane, event, origin: events.clear(lane, (5, 8), origin),
        lambda lane, event, origin: lane.mark((6, 7), State.ABSENT, origin),
    ],
)
def test_any_change_with_the_other_coder_showing_takes_the_stretch_out(study, edit):
    code(study, "Ann", SMILES)
    lane = code(study, "Bob", SMILES)
    edit(lane, lane.events[1], Origin.COMPARED)
    assert smile(study)["frames"] == 0
    study.undo()
    edit(lane, lane.events[1], Origin.BLIND)
    assert smile(study)["frames"] >= 16 and not smile(study)["frames_left_out"]


def test_giving_an_event_the_grade_that_it_has_changes_nothing(study):
    lane = code(study, "Bob", SMILES)
    before = lane.spans
    events.grade(lane, lane.events[0], "B", Origin.COMPARED)
    events.grade_stretch(lane, (2, 3), "B", Origin.COMPARED)
    assert lane.spans == before


def test_each_subject_and_media_has_its_own_kappa(tmp_path):
    random = np.random.default_rng(0)
    lanes = np.array([random_lane(random, 200, 0.3, 8) for _ in range(6)]).reshape(2, 3, 200)
    with new_study(tmp_path, "a.mp4", "b.mp4", "c.mp4", frames=200) as study:
        for number, (media, subject) in enumerate(zip("abc", "ppq", strict=True)):
            describe_track(study, study.tracks[number], f"{media}.mp4", subject, "")
            for name, lane in zip(("Ann", "Bob"), lanes[:, number], strict=True):
                code(study, name, "".join(map(str, lane * 1)), track=number)
        facts = reliability(study, pair(study))
    groups = facts, facts["by_subject"]["p"], facts["by_subject"]["q"], facts["by_media"]["b.mp4"]
    assert [group["aus"]["AU12"]["kappa"] for group in groups] == pytest.approx(
        [cohen_kappa_score(*lanes[:, own].reshape(2, -1)) for own in ([0, 1, 2], [0, 1], 2, 1)]
    )
    low, high = facts["aus"]["AU12"]["intervals"]["kappa"]
    assert low < 0 < high and facts["aus"]["AU12"]["resampled"] == "events"


def test_a_few_events_without_an_error_are_not_certain(study):
    for name in ("Ann", "Bob"):
        code(study, name, "0110" * 5)
        code(study, name, SMILES, au=6)
    facts = reliability(study, pair(study))
    assert facts["aus"]["AU12"]["intervals"]["kappa"][0] < 0.6
    assert (facts["aus"]["AU6"]["intervals"], facts["aus"]["AU6"]["resampled"]) == ({}, None)


@pytest.mark.slow
@pytest.mark.parametrize(("subjects", "unit"), [(1, "events"), (8, "subjects")])
def test_intervals_cover_the_true_figure(subjects, unit):
    random, spread = np.random.default_rng(0), subjects > 1
    truth = agreement.figures(Tally.joined(noisy_subjects(random, 300, 4000, spread=spread)))
    covered = []
    for _ in range(80):
        found = au_intervals(noisy_subjects(random, subjects, 4000, spread=spread))
        covered.append([low <= truth[name] <= high for name, (low, high) in found[1].items()])
        assert found[0] == unit and np.ptp(found[1]["kappa"]) < 0.8
    assert np.shape(covered) == (80, 6) and np.mean(covered, 0).min() >= 0.88


@pytest.mark.slow
def test_intervals_cover_when_a_few_videos_hold_most_of_the_study():
    random, lengths = np.random.default_rng(0), (9000, 5000, 2500, 1200, 600, 600, 300, 300)
    truth = agreement.figures(Tally.joined(noisy_subjects(random, 600, 3000)))["kappa"]
    studies = ([noisy_subjects(random, 1, n)[0] for n in lengths] for _ in range(150))
    low, high = np.array([au_intervals(own)[1]["kappa"] for own in studies]).T
    assert np.mean((low <= truth) & (truth <= high)) > 0.93


def test_the_ratio_has_the_usual_interval_of_a_mean():
    ratios = np.random.default_rng(0).choice([0, 0.5, 1], 400)
    error = 1.96 * ratios.std() / 20
    unit, interval = ratio_interval([ratios.tolist()])
    assert unit == "events"
    assert interval == pytest.approx((ratios.mean() - error, ratios.mean() + error), abs=0.005)


@pytest.mark.parametrize(("tolerance", "title"), [(0, "Kappa"), (0.5, "Kappa ±0.5 s")])
def test_the_kappa_column_stays_when_no_au_has_one(study, tolerance, title):
    for name in ("Ann", "Bob"):
        code(study, name, "0" * 20)
    sheet = reliability_sheet(reliability(study, pair(study), tolerance))
    assert [sheet.header[1], sheet.rows[0][1]] == [title, "–"]
