"""Assignments, adjudication and reliability."""

from dataclasses import replace

import pytest

from faceau_gui.facs.spans import Origin, State
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.results.report.counts import working_seconds
from faceau_gui.tools.team import adjudication, assignments
from faceau_gui.tools.team.coder_progress import coding_progress, progress_sheet
from faceau_gui.tools.team.reliability import reliability
from tests.lab_studies import code, pair, read
from tests.studies import new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4") as study:
        yield study


def labels(study):
    return "".join(".10"[label] for label in Snapshot.of(study).tracks[0].labels([12])[:, 0])


def test_a_random_share_is_the_same_for_two_coders_and_grows_by_adding(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4", frames=2500) as study:

        def frames(name, share, seed=0):
            work = assignments.random_share(study, study.tracks, share, seed=seed)
            held = assignments.assigned(study, assignments.assign(study, name, work).uuid)
            return {(t, n) for t, parts in held.items() for a, b in parts for n in range(a, b + 1)}

        fifth = frames("Ann", 0.2)
        assert len(fifth) == 1000 and frames("Bob", 0.2) == fifth != frames("Cy", 0.2, seed=1)
        assert len(frames("Ann", 0.3)) == 1500


def test_progress_counts_assigned_frames_and_leads_to_what_is_left(study):
    first, second = study.tracks
    bob = assignments.assign(study, "Bob", {first.uuid: [(0, 3)], second.uuid: [(5, 9)]})
    code(study, "Bob", "01.....000")
    code(study, "Bob", "...1......", au=73)
    sheet = progress_sheet(coding_progress(study))
    column = sheet.header.index("AU12")
    assert [(row[2], row[column]) for row in sheet.rows] == [
        ("4", "75%"),
        ("5", "0%"),
        ("9", "33%"),
    ]
    assert assignments.next_to_code(study, bob.uuid, [12], (first.uuid, 2)) == (second, (5, 9))
    assert assignments.next_to_code(study, bob.uuid, [12], (second.uuid, 5)) == (first, (2, 2))


def test_codes_outside_the_assigned_work_do_not_raise_its_total(study):
    assignments.assign(study, "Bob", {study.tracks[1].uuid: [(5, 9)]})
    code(study, "Bob", "0110000000")
    sheet = progress_sheet(coding_progress(study))
    assert [row[sheet.header.index("AU12")] for row in sheet.rows[1:]] == ["0%", "0%"]


def test_adjudication_keeps_both_originals_and_training_follows_it(study):
    ann, bob = "0BB0011C0.", "00CC000C01"
    code(study, "Ann", ann)
    code(study, "Bob", bob)
    edges, later = adjudication.disagreements(study, pair(study))
    assert (edges.stretch, edges.frames, later.stretch) == ((1, 3), 2, (5, 7))
    assert labels(study) == "0.1.0..101"
    adjudication.decide(study, edges, pair(study)[1])
    assert adjudication.disagreements(study, pair(study)) == [later]
    assert labels(study) == "00110..101"
    adjudication.adopt_agreed(study, pair(study))
    assert read(study, "Consensus") == "00CC0...0."
    adjudication.decide(study, later, State.ABSENT)
    assert labels(study) == "0011000001"
    assert (read(study, "Ann"), read(study, "Bob")) == (ann, bob)


def test_agreed_events_reach_the_consensus_as_the_events_that_they_are(study):
    places = [(0, 1, ""), (2, 3, ""), (5, 8, "L"), (6, 9, "R")]
    for name, details in (("Ann", ("B", 3, "C", 6)), ("Bob", ("B", 3, "D", 7))):
        lane = code(study, name, "." * 10)
        like = lane.span((0, 0), State.PRESENT, Origin.BLIND)
        spans = [
            replace(like, first=a, last=b, side=side, uuid=name + str(a)) for a, b, side in places
        ]
        spans[1] = replace(spans[1], intensity=details[0], apex=details[1])
        spans[2] = replace(spans[2], intensity=details[2], apex=details[3])
        lane.save("Code", spans)
    assert adjudication.adopt_agreed(study, pair(study)) == 9
    agreed = study.lane(study.tracks[0].uuid, CONSENSUS.uuid, 12)
    assert [(span.first, span.last, span.side) for span in agreed] == places
    assert [(span.intensity, span.apex) for span in agreed[1:3]] == [("B", 3), ("", None)]


def test_codes_typed_as_the_consensus_settle_a_disagreement(study):
    code(study, "Ann", "0BB0")
    code(study, "Bob", "0CC0")
    assert adjudication.disagreements(study, pair(study)) == []
    (item,) = adjudication.disagreements(study, pair(study), details=True)
    assert item.kind == "intensity or side"
    assert code(study, "consensus", ".CB.").spans[0].origin is Origin.CONSENSUS
    assert adjudication.disagreements(study, pair(study), details=True) == []


def test_only_frames_that_both_could_score_count(study):
    code(study, "Ann", "0110X.0001", origin=Origin.IMPORTED)
    code(study, "Bob", "0100010.00")
    code(study, "Bob", ".........1", au=72)
    facts = reliability(study, pair(study))["aus"]
    counts = [facts["AU12"][key] for key in ("frames", "both", "only_a", "only_b", "neither")]
    assert counts == [6, 1, 1, 0, 4]
    assert facts["AU12"]["kappa"] == pytest.approx(4 / 7)
    assert facts["AU6"]["kappa"] is None
    assert facts["AU6"]["undefined"]["kappa"] == "no frame was coded by both"


def test_stills_get_no_tolerance(tmp_path):
    with new_study(tmp_path, "faces", frames=4, kind="stills") as study:
        code(study, "Ann", "0100")
        code(study, "Bob", "0010")
        facts = reliability(study, pair(study), 5)
        assert (facts["aus"]["AU12"]["kappa"], facts["events"]) == (pytest.approx(-1 / 3), 2)


def test_breaks_are_not_time_spent():
    clock = ["09:00:00", "09:00:40", "11:00:00", "11:02:00"]
    assert working_seconds(f"2026-01-05T{time}+00:00" for time in clock) == 160
