"""Subjects, own codes and assignments that two copies have changed."""

import pytest

from faceau_gui.store.records import Assignment
from faceau_gui.tools.team import assignments
from faceau_gui.tools.team.merge_steps.track_matching import WhoIsShown
from tests.lab_studies import code, read
from tests.tools.team.copies import NOTHING, by_face, define, face_of, follow, name_subject


def subjects(study):
    return {face_of(study, track): study.subject_of(track).name for track in study.tracks}


@pytest.mark.parametrize("analysed", [True, False])
def test_a_copy_that_follows_and_names_another_face_brings_another_person(copies, analysed):
    lead = copies["lead"]
    name_subject(lead, "mother"), code(lead, "Lead", "11........")
    bob = copies.copy("bob", "Bob")
    follow(bob, "right", analysed=analysed), name_subject(bob, "infant")
    code(bob, "Bob", "....11....")
    copies.merge("lead", "bob"), copies.merge("bob", "lead")
    for study in (lead, bob):
        assert subjects(study) == {"left": "mother", "right": "infant"}
        assert by_face(study, "Lead") == {"left": "11........", "right": NOTHING}
        assert by_face(study, "Bob") == {"left": NOTHING, "right": "....11...."}
    assert sum(map(lead.faces.frames_with_face, lead.tracks)) == 10 + 10 * analysed


@pytest.mark.parametrize("order", [("ann", "bob"), ("bob", "ann")])
def test_two_copies_that_follow_different_unnamed_faces_are_two_people(copies, order):
    for name, face, text in (("ann", "left", "11........"), ("bob", "right", "....11....")):
        follow(copies.copy(name, name), face)
        code(copies[name], name, text)
    for name in order * 2:
        copies.merge("lead", name)
    assert by_face(copies["lead"], "ann") == {"left": "11........", "right": NOTHING}
    assert by_face(copies["lead"], "bob") == {"left": NOTHING, "right": "....11...."}


def test_choosing_the_face_that_was_followed_anyway_is_the_same_person(copies):
    code(copies["lead"], "Lead", "11........")
    follow(copies.copy("bob", "Bob"), "left", frame=5)
    copies.merge("lead", "bob")
    assert len(copies["lead"].tracks) == 1


@pytest.mark.parametrize("same", [True, False])
def test_where_the_faces_do_not_tell_the_merge_asks_once(copies, same):
    bob, lead = copies.copy("bob", "Bob"), copies["lead"]
    follow(lead, "left", 1, analysed=False), follow(bob, "right", 8, analysed=False)
    code(bob, "Bob", "11........")
    with pytest.raises(WhoIsShown, match="another face"):
        copies.merge("lead", "bob")
    copies.merge("lead", "bob", same_person=same)
    code(bob, "Bob", "111.......")
    copies.merge("lead", "bob")
    assert len(lead.tracks) == 2 - same


def test_a_blind_coder_who_follows_another_face_than_a_named_subjects_is_asked_about(copies):
    name_subject(copies["lead"], "mother"), copies.assign("Bob", blind=True)
    follow(copies.hand_out("bob", "Bob"), "right")
    with pytest.raises(WhoIsShown, match="mother"):
        copies.merge("lead", "bob")


def test_a_subject_who_was_named_in_a_copy_gets_the_name(copies):
    lead, stale = copies["lead"], copies.copy("stale")
    name_subject(copies.copy("bob"), "p01", "control")
    copies.merge("lead", "bob"), copies.merge("lead", "stale"), copies.merge("stale", "lead")
    for study in (lead, stale):
        subject = study.subject_of(study.tracks[0])
        assert (subject.name, subject.group) == ("p01", "control")


def test_two_own_codes_with_one_number_stay_two(copies):
    lead, bob = copies["lead"], copies.copy("bob", "Bob")
    define(lead, 101, "Yawn"), define(bob, 101, "Cry face")
    code(lead, "Lead", "11........", au=101), code(bob, "Bob", "....11....", au=101)
    assert copies.merge("lead", "bob").notes == ["Its code 101, Cry face, is 102 here"]
    copies.merge("bob", "lead")
    assert not copies.merge("lead", "bob").changes
    for study in (lead, bob):
        number = {entry.name: entry.au for entry in study.scheme}
        assert [read(study, who, number["Yawn"]) for who in ("Lead", "Bob")] == [
            "11........",
            NOTHING,
        ]
        assert read(study, "Bob", number["Cry face"]) == "....11...."


@pytest.mark.parametrize("by", ["undo", "restore"])
def test_an_assignment_that_is_brought_back_stays_back(copies, by):
    bob = copies.assign("Bob")
    copies.hand_out("bob", "Bob")
    backup = copies.back_up("lead")
    assignments.unassign(copies["lead"], bob, copies["lead"].tracks)
    copies.merge("bob", "lead")
    assert not copies["bob"].all(Assignment)
    copies["lead"].undo() if by == "undo" else copies.restore("lead", backup)
    copies.merge("lead", "bob"), copies.merge("bob", "lead")
    assert [len(study.all(Assignment)) for study in copies.values()] == [1, 1]
