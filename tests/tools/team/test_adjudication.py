"""Adjudication with a tolerance, and under visibility codes."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from faceau_gui.facs.labels import ABSENT, CELLS, PRESENT, Cells, label_matrix
from faceau_gui.facs.notation import parse
from faceau_gui.facs.spans import Origin, State, by_au
from faceau_gui.study import final, passes
from faceau_gui.study.coders import choose_coder
from faceau_gui.tools.exchange.exporting import FINAL
from faceau_gui.tools.results.omissions import omissions
from faceau_gui.tools.team.adjudication import adopt_agreed, decide, disagreements, survey
from tests.lab_studies import code, pair, read
from tests.studies import new_study

TWO_FRAMES = 0.08
ANN = "00BBBB0000001111111000010000XXX0"
BOB = "0000CCC000001111000000000000XX00"


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=len(ANN)) as study:
        yield study


def listed(study, **options):
    found = disagreements(study, pair(study), **options)
    return [(item.au, *item.stretch, item.kind) for item in found]


def test_only_differences_beyond_the_tolerance_are_listed(study):
    code(study, "Ann", ANN)
    code(study, "Bob", BOB)
    assert len(listed(study)) == 4
    real = [(12, 12, 18, "edges"), (12, 23, 23, "presence")]
    assert listed(study, tolerance=TWO_FRAMES) == real
    assert listed(study, tolerance=5) == real[1:]
    grades = (12, 2, 6, "intensity or side")
    assert listed(study, tolerance=TWO_FRAMES, details=True) == [grades, *real]


@pytest.mark.parametrize(("primary", "text"), [(None, ANN), (1, BOB)])
def test_within_the_tolerance_the_primary_coders_version_stands(study, primary, text):
    code(study, "Ann", ANN)
    code(study, "Bob", BOB)
    final.name_primaries(study, {None: primary and pair(study)[primary]})
    assert survey(study, pair(study), TWO_FRAMES, details=False)[1] == 2
    adopt_agreed(study, pair(study), TWO_FRAMES)
    assert read(study, "Consensus") == f"{text[:12]}.......0000.{text[24:]}"


def test_the_ends_of_the_coded_stretch_are_edges_too(study):
    code(study, "Ann", "111111000000111111")
    code(study, "Bob", "011111000000110000")
    assert listed(study, tolerance=TWO_FRAMES) == [(12, 12, 17, "edges")]


def test_adding_agreed_frames_costs_the_final_data_no_detail(study):
    for name, details in (("Ann", ("L", "B", 2)), ("Bob", ("", "C", 1))):
        lane = code(study, name, "0111")
        event = replace(lane.events[0], side=details[0], intensity=details[1], apex=details[2])
        lane.save("Details", [lane.spans[0], event])
    final.name_primaries(study, {None: pair(study)[0]})
    adopt_agreed(study, pair(study))
    event = final.final_spans(study, lane.track)[1]
    assert (event.side, event.intensity, event.apex) == ("L", "B", 2)


@pytest.mark.parametrize(("choice", "then"), [(0, []), (1, [(12, 4, 6, "presence")])])
def test_a_disputed_mask_is_one_item_and_its_aus_wait_for_it(study, choice, then):
    for name, text, au in (("Ann", "..111111", 73), ("Bob", "....111", 12)):
        lane = code(study, name, text, au=au)
        passes.review(study, lane.track, lane.coder, [4, 6, 12], (0, 9))
    assert listed(study) == [(73, 2, 7, "presence")]
    adopt_agreed(study, pair(study))
    decide(study, disagreements(study, pair(study))[0], pair(study)[choice])
    assert listed(study) == then
    final.name_primaries(study, {None: pair(study)[0]})
    states = {span.state for span in final.final_spans(study, lane.track) if span.au == 4}
    assert (State.UNSCORABLE in states) == (choice == 0)


def test_a_coder_of_the_brows_does_not_dispute_a_hidden_mouth(study):
    code(study, "Ann", "..111111", au=72)
    code(study, "Bob", "00011000", au=4)
    assert listed(study) == []


@pytest.mark.parametrize("seed", range(6))
def test_any_two_codings_can_be_settled_into_whole_final_data(study, seed):
    rng, track, frames = np.random.default_rng(seed), study.tracks[0], len(ANN)
    aus = [4, 12, 25, 50, 72]

    def stretch():
        first = int(rng.integers(frames - 8))
        return first, first + int(rng.integers(8))

    def data():
        spans = final.final_spans(study, track)
        for lane in by_au(spans).values():
            for one, other in combinations(lane, 2):
                assert one.last < other.first or {one.side, other.side} == {"L", "R"}
        values = np.array([Cells.of(by_au(spans)[au], frames).values for au in aus]).T
        labels = np.select([values >= PRESENT, values == ABSENT], [1, -1])
        assert (labels == label_matrix(spans, aus, frames)).all()
        return labels

    for name in ("Ann", "Bob"):
        coder = choose_coder(study, name).uuid
        for score in rng.choice(["4", "12B", "L12C", "R12", "25", "50", "72"], 9):
            passes.enter_score(study, track, coder, parse(score), stretch(), Origin.BLIND)
        passes.review(study, track, coder, aus, (0, frames - 1))
    final.name_primaries(study, {None: pair(study)[1]})
    before = data()
    adopt_agreed(study, pair(study), TWO_FRAMES)
    assert (data() == before).all()
    while items := disagreements(study, pair(study), tolerance=TWO_FRAMES):
        decide(study, items[0], pair(study)[rng.integers(2)])
        assert items[0] not in disagreements(study, pair(study), tolerance=TWO_FRAMES)
        data()


def test_stills_get_no_tolerance(tmp_path):
    with new_study(tmp_path, "faces", frames=4, kind="stills") as study:
        code(study, "Ann", "0110")
        code(study, "Bob", "0100")
        assert listed(study, tolerance=5) == [(12, 2, 2, "presence")]


@pytest.mark.parametrize("masked_before", [False, True])
def test_a_mask_that_is_coded_after_adding_agreed_frames_counts(study, masked_before):
    track, rows = study.tracks[0], np.ones((len(ANN), 6), np.float32)
    rows[4:7] = np.nan
    study.faces.save_boxes(track.uuid, 0, "YuNet", rows)
    for name in ("Bob", "Ann"):
        hidden = code(study, name, "1" if masked_before else ".", au=73)
        code(study, name, ".000000110", origin=Origin.REVIEW)
    final.name_primaries(study, {None: pair(study)[0]})
    adopt_agreed(study, pair(study))
    assert "3 frames where no face" in omissions(study, [track], FINAL)[0]
    hidden.mark((4, 7), State.PRESENT)
    spans = by_au(final.final_spans(study, track))[12]
    assert "".join(CELLS[v] or "." for v in Cells.of(spans, 10).values) == ".000XXX110"
    assert label_matrix(study.spans(track.uuid), [12], 10)[3:8, 0].tolist() == [-1, 0, 0, 0, 1]
    assert not any("no face" in note for note in omissions(study, [track], FINAL))
