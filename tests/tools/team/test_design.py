"""Trials, definitions, companions and the scheme, in merges and in blind handouts."""

from dataclasses import replace

import pytest

from faceau_gui.facs.codes import NO_REGION
from faceau_gui.store.records import (
    AUDIT_DRAW,
    Change,
    Companion,
    Definition,
    Media,
    SchemeEntry,
    Setting,
    Track,
    Trial,
)
from faceau_gui.study.coders import choose_coder, require_coder
from faceau_gui.study.design import definitions, trials
from faceau_gui.study.design.scheme import other_lane, other_lanes, set_scheme
from faceau_gui.tools.team import assignments
from faceau_gui.tools.team.coder_progress import coding_progress, progress_sheet
from faceau_gui.tools.team.reliability import reliability
from tests.lab_studies import code, pair, read
from tests.tools.team.copies import SHEET, add, define, read_sheet, show_beside


def trial(study, name):
    return next(each for each in study.all(Trial) if each.name == name)


def sheet(study):
    return sorted((t.name, t.condition, t.first, t.last) for t in study.all(Trial))


def exchange(copies, other="ann"):
    notes = copies.merge("lead", other).notes
    copies.merge(other, "lead"), copies.merge("lead", other)
    assert not copies.merge(other, "lead").changes and not copies.merge("lead", other).changes
    return notes


@pytest.fixture
def both(copies):
    return copies["lead"], copies.copy("ann", "Ann")


def test_one_sheet_that_two_copies_read_is_one_set_of_trials_whatever_follows(copies, both):
    lead, ann = both
    read_sheet(lead), read_sheet(ann)
    ann.alter("Edit", trial(ann, "t3"), name="last", first=8)
    assert exchange(copies) == []
    lead.alter("Edit", trial(lead, "t1"), condition="rose")
    ann.alter("Edit", trial(ann, "t1"), name="first", last=1)
    trials.delete_trial(ann, trial(ann, "t2"))
    assert exchange(copies) == []
    assert sheet(lead) == sheet(ann) == [("first", "rose", 0, 1), ("last", "odour", 8, 9)]
    ann.undo(), ann.undo()
    exchange(copies)
    assert len(sheet(lead)) == 3 and sheet(lead) == sheet(ann)


def test_trials_that_differ_stay_ours_and_drawn_ones_that_only_share_a_number_are_two(copies, both):
    lead, ann = both
    read_sheet(lead, [SHEET[0], ("2", "", 4, 5)])
    read_sheet(ann, [("t1", "odour", 1, 3), ("2", "", 8, 9)])
    assert exchange(copies) == ["The copies differ on 1 trial, and ours stands: t1 of a.mp4"]
    assert sheet(lead) == sheet(ann) == [("2", "", 4, 5), ("2", "", 8, 9), SHEET[0]]


@pytest.mark.parametrize("editor", ["lead", "ann"])
def test_a_trial_that_one_copy_changed_outlasts_its_deletion_in_another(copies, editor):
    read_sheet(copies["lead"]), copies.copy("ann", "Ann")
    for name, study in copies.items():
        before = trial(study, "t1")
        study.commit("Edit", [Change(before, replace(before, last=3) if name == editor else None)])
    exchange(copies)
    assert sheet(copies["lead"]) == sheet(copies["ann"]) == [("t1", "odour", 0, 3), *SHEET[1:]]


def test_definitions_of_one_name_are_one_and_follow_a_renumbered_code(copies, both):
    lead, ann = both
    define(lead, 101, "Yawn"), define(ann, 101, "Cry"), code(ann, "Ann", "11", au=101)
    for study, smile in zip(both, ("6+12", "12"), strict=True):
        definitions.define(study, "PSPI"), definitions.define(study, "Smile", smile)
    definitions.define(ann, "Distress", "4+Cry")
    assert "Smile (there 12)" in exchange(copies)[-1]
    assert [len(study.all(Definition)) for study in both] == [3, 3]
    assert definitions.formulas(ann)["Smile"].text == "6+12"
    assert list(definitions.formulas(lead)["Distress"].aus) == [4, 102]
    definitions.remove_definition(lead, "PSPI"), definitions.define(ann, "Smile", "12+25")
    exchange(copies)
    for study in both:
        assert list(named := definitions.formulas(study)) == ["Distress", "Smile"]
        assert named["Smile"].text == "12+25"


def test_a_companion_comes_once_with_its_media_and_a_turn_carries_over(copies, both):
    lead, ann = both
    show_beside(lead, "side.mp4"), show_beside(ann, "side.mp4"), show_beside(ann, "film.mp4")
    ann.alter("Turn", ann.all(Media)[0], turn=180)
    ann.alter("Shift", ann.all(Companion)[0], offset=-2.0)
    exchange(copies)
    assert [c.offset for c in lead.all(Companion)] == [-2, 1.5]
    assert [m.turn for m in lead.all(Media)] == [180, 0, 0] and len(lead.all(Track)) == 1


def test_lanes_and_notes_merge(copies, both):
    lead, ann = both
    for study, name, note in (
        (lead, "Task", "Not the dimple"),
        (ann, "Talk", "Look at the corner"),
    ):
        add(study, SchemeEntry(1234, name, NO_REGION))
        study.alter("Note", next(e for e in study.scheme if e.au == 12), notes=note)
    code(ann, "Ann", "11", au=1234)
    add(ann, other_lane(ann.scheme, "Gaze"))
    exchange(copies)
    for study in both:
        lanes = {lane.name: lane.au for lane in other_lanes(study)}
        assert list(lanes) == ["Gaze", "Talk", "Task"] and "11" in read(study, "Ann", lanes["Talk"])
        assert [e.notes for e in study.scheme if e.notes] == ["Not the dimple\nLook at the corner"]
    set_scheme(ann, [e for e in ann.scheme if e.name != "Gaze"], [])
    exchange(copies)
    assert [lane.name for lane in other_lanes(lead)] == ["Talk", "Task"]


def test_a_blind_handout_has_the_trials_frames_and_nothing_that_tells_a_condition(copies):
    lead = copies["lead"]
    read_sheet(lead, [("sniff-a", "odour", 0, 2), ("sniff-b", "control", 4, 5), SHEET[2]])
    trials.keep_to_trials(lead, True), definitions.define(lead, "Disgusted", "9")
    camera, film = show_beside(lead, "side.mp4"), show_beside(lead, "horror.mp4", stimulus=True)
    copies.assign("Bob", blind=True)
    bob, before = copies.hand_out("bob", "Bob"), [lead.all(k) for k in (Trial, Companion, Media)]
    assert trials.work_stretches(bob)[camera.media] == [(0, 2), (4, 5), (7, 9)]
    assert bob.all(Companion) == [camera]
    assert not copies.merge("lead", "bob").changes
    code(bob, "Bob", "11"), trials.delete_trial(bob, trial(bob, "Trial 1"))
    exchange(copies, "bob")
    assert [lead.all(kind) for kind in (Trial, Companion, Media)] == before
    assert lead.all(Definition) and len(bob.all(Trial)) == 3
    lead.alter("Edit", trial(lead, "sniff-b"), last=6, condition="placebo")
    trials.delete_trial(lead, trial(lead, "t3")), lead.alter("Hide", camera, stimulus=True)
    exchange(copies, "bob")
    assert [row[2:] for row in sheet(bob)] == [(0, 2), (4, 6)] and not bob.all(Companion)
    assert len(lead.all(Companion)) == 2 and trial(lead, "sniff-b").condition == "placebo"
    secrets = ["sniff", "odour", "control", "placebo", "dose", "strong", "Disgusted", "horror"]
    data = bob.path.read_bytes()
    assert [word for word in (*secrets, film.shown) if word.encode() in data] == []


def test_assignments_and_progress_keep_to_the_trials(copies):
    lead = copies["lead"]
    copies.assign("Ann"), read_sheet(lead), trials.keep_to_trials(lead, True)
    for seconds in (0, 0.08):
        (drawn,) = assignments.random_share(lead, lead.tracks, 1, seconds).values()
        assert assignments.united(drawn) == [(0, 2), (4, 5), (7, 9)]
    set_scheme(lead, [e for e in lead.scheme if e.au == 12] + [other_lane([], "Task")], [])
    code(lead, "Ann", "0000.....1"), code(lead, "Lead", "111.00.000")
    rows = progress_sheet(coding_progress(lead))
    assert rows.header[-2:] == ["AU12", "Task"]
    assert [row[2:4] for row in rows.rows] == [["–", "100%"], ["8", "50%"]]
    ann = require_coder(lead, "Ann").uuid
    assert assignments.next_to_code(lead, ann, [12], (lead.tracks[0].uuid, 4))[1] == (7, 8)


def test_a_lane_that_is_no_au_has_a_kappa_but_no_part_in_the_ratio(copies):
    lead = copies["lead"]
    add(lead, task := other_lane([], "Task"))
    for name, text in (("Ann", "1111111100"), ("Bob", "0000000011")):
        code(lead, name, "0110001100"), code(lead, name, text, au=task.au)
    choose_coder(lead, "Lead")
    facts = reliability(lead, pair(lead))
    assert (facts["agreement_ratio"], facts["events"]) == (1, 2)
    assert facts["aus"]["Task"]["kappa"] < 0


def test_what_an_audit_was_drawn_from_comes_along_and_other_settings_do_not(copies, both):
    lead, ann = both
    add(ann, draw := Setting(f"{AUDIT_DRAW}1", {})), trials.keep_to_trials(ann, True)
    copies.merge("lead", "ann")
    assert lead.all(Setting) == [draw]
