"""Codes stay their coder's, whatever name was used in whichever copy."""

import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, State
from faceau_gui.store.records import Assignment, Coder, Conflict
from faceau_gui.study.coders import choose_coder, must_ask_who, rename_coder, require_coder
from faceau_gui.study.final import name_primaries, named_primary
from faceau_gui.tools.team.conflicts import settle
from faceau_gui.tools.team.joining import codes_to_keep, join_coders, keep_codes
from faceau_gui.tools.team.merge_steps.coder_matching import WhoCoded
from tests.lab_studies import code, pair, read
from tests.studies import clear, lane_of
from tests.tools.team.copies import NOTHING, Copies


def names(study):
    return sorted(coder.name for coder in study.all(Coder))


@pytest.fixture
def unnamed(tmp_path):
    with Copies(tmp_path, coder=None) as copies:
        code(copies["lead"], None, "11........")
        yield copies


@pytest.fixture
def forgetful(copies):
    """Bob got a plain copy, and coded in it as the lead."""
    code(copies["lead"], "Lead", "111.......")
    copies.assign("Bob", blind=True)
    lane = lane_of(copies.copy("bob"))
    lane.mark((0, 2), State.ABSENT), lane.mark((6, 7), State.PRESENT)
    return copies


def test_only_a_project_of_several_coders_asks_who_is_coding_at_a_new_place(copies, monkeypatch):
    assert not must_ask_who(copies.copy("alone"))
    copies.assign("Bob")
    assert not must_ask_who(copies["lead"]) and must_ask_who(copies.copy("bob"))
    choose_coder(copies["bob"], "Bob")
    assert not must_ask_who(copies["bob"])
    monkeypatch.setenv("USER", "someone else")
    copies.restore("lead", copies.back_up("lead"))
    assert must_ask_who(copies["lead"])


def test_codes_made_under_the_leads_name_are_conflicts_until_their_coder_is_named(forgetful):
    lead = forgetful["lead"]
    assert "--as NAME" in forgetful.merge("lead", "bob").notes[0]
    assert read(lead, "Lead") == "111......." and len(lead.all(Conflict)) == 2
    forgetful.merge("lead", "bob", "Bob")
    assert (read(lead, "Lead"), read(lead, "Bob")) == ("111.......", "000...11..")
    assert not lead.all(Conflict)
    spans = lead.spans(lead.tracks[0].uuid, require_coder(lead, "Bob").uuid)
    assert {span.origin for span in spans} == {Origin.COMPARED}


@pytest.mark.parametrize("merged_back", [False, True])
def test_naming_a_coder_who_then_chooses_that_name_leaves_one_coder(forgetful, merged_back):
    forgetful.merge("lead", "bob", "Bob")
    if merged_back:
        forgetful.merge("bob", "lead")
    choose_coder(forgetful["bob"], "Bob")
    lane_of(forgetful["bob"]).mark((9, 9), State.PRESENT)
    forgetful.merge("lead", "bob"), forgetful.merge("bob", "lead")
    for study in forgetful.values():
        assert (read(study, "Lead"), read(study, "Bob")) == ("111.......", "000...11.1")
        assert names(study) == ["Bob", "Lead"] and not study.all(Conflict)


def test_the_default_name_and_the_chosen_one_are_one_coder_after_as(tmp_path):
    with Copies(tmp_path, coder=None) as copies:
        lane_of(copies.copy("b")).mark((0, 1), State.PRESENT)
        copies.merge("lead", "b", "B")
        code(copies["b"], "B", "....11....")
        copies.merge("lead", "b")
        assert read(copies["lead"], "B") == "11..11...." and names(copies["lead"]) == [
            "B",
            "Coder 1",
        ]


def test_a_change_to_someones_codes_from_anothers_copy_is_a_conflict(copies):
    code(copies["lead"], "Lead", "111.......")
    copies.assign("Ann")
    code(copies.hand_out("ann", "Ann"), "Lead", "CCC.......")
    copies.merge("lead", "ann")
    assert read(copies["lead"], "Lead") == "111......." and copies["lead"].all(Conflict)


def test_the_leads_own_second_copy_changes_their_codes_freely(copies):
    code(copies["lead"], "Lead", "111.......")
    copies.assign("Ann")
    code(copies.copy("laptop", "Lead"), "Lead", "CCC.......")
    copies.merge("lead", "laptop")
    assert read(copies["lead"], "Lead") == "CCC......."


@pytest.mark.parametrize("through", ["lead", "ann"])
@pytest.mark.parametrize("theirs", [False, True])
def test_a_conflict_that_the_lead_settled_closes_in_every_copy(copies, theirs, through):
    lead = copies["lead"]
    code(lead, "Lead", "111.......")
    code(copies.copy("ann", "Lead"), "Lead", "CCC.......")
    code(lead, "Lead", "BBB.......")
    copies.merge("lead", "ann"), copies.merge("ann", "lead")
    assert copies.copy("cy", "Cy").all(Conflict)
    settle(lead, lead.all(Conflict), theirs=theirs)
    copies.merge("ann", "lead"), copies.merge("cy", through), copies.merge("lead", "cy")
    for study in copies.values():
        assert read(study, "Lead")[0] == "BC"[theirs] and not study.all(Conflict)


def test_a_new_name_reaches_other_copies(copies):
    copies.assign("Ann")
    code(copies.hand_out("ann", "Ann"), "Ann", "11........")
    rename_coder(copies["lead"], require_coder(copies["lead"], "Ann"), "Anne")
    copies.merge("lead", "ann"), copies.merge("ann", "lead")
    assert [read(study, "Anne") for study in copies.values()] == ["11........"] * 2
    for name, cause in (("lead", "already a coder"), ("consensus", "adjudication")):
        with pytest.raises(FaceauError, match=cause):
            rename_coder(copies["lead"], require_coder(copies["lead"], "Anne"), name)


def test_joined_coders_keep_every_code_role_and_later_work(copies):
    lead = copies["lead"]
    code(lead, "Bob", "11..BB...."), code(lead, "Robert", "....CC..00")
    name_primaries(lead, {None: copies.assign("Bob")})
    bob = copies.hand_out("bob", "Bob")
    join_coders(lead, *pair(lead, "Bob", "Robert"))
    assert read(lead, "Robert") == "11..CC..00" and named_primary(lead).name == "Robert"
    settle(lead, lead.all(Conflict), theirs=True)
    clear(lane_of(bob), (0, 1)), lane_of(bob).mark((7, 7), State.PRESENT)
    copies.merge("lead", "bob"), copies.merge("bob", "lead")
    for study in copies.values():
        assert read(study, "Robert") == "....BB.100" and names(study) == ["Lead", "Robert"]
        assert [a.coder for a in study.all(Assignment)] == [require_coder(lead, "Robert").uuid]
        assert not study.all(Conflict)


def test_a_join_keeps_the_codes_over_which_a_conflict_is_open(copies):
    lead = copies["lead"]
    code(lead, "Lead", "111......."), copies.assign("Ann")
    code(copies.hand_out("ann", "Ann"), "Lead", NOTHING)
    copies.merge("lead", "ann")
    join_coders(lead, choose_coder(lead), choose_coder(lead, "Boss"))
    assert read(lead, "Boss") == "111......." and len(lead.all(Conflict)) == 1


def test_a_join_can_be_undone_or_restored(copies):
    lead = copies["lead"]
    code(lead, "Ann", "11........"), code(lead, "Bob", "....11....")
    backup = copies.back_up("lead")
    join_coders(lead, *pair(lead)), lead.undo()
    assert (read(lead, "Ann"), read(lead, "Bob")) == ("11........", "....11....")
    join_coders(lead, *pair(lead)), rename_coder(lead, require_coder(lead, "Bob"), "Ann")
    copies.restore("lead", backup)
    assert (read(copies["lead"], "Ann"), read(copies["lead"], "Bob")) == (
        "11........",
        "....11....",
    )


def test_a_name_given_after_coding_keeps_the_codes(unnamed):
    lead = unnamed["lead"]
    stale = unnamed.copy("stale")
    keep_codes(lead, choose_coder(lead), "Ann")
    unnamed.merge("lead", "stale"), unnamed.merge("stale", "lead")
    assert names(lead) == ["Ann"] and choose_coder(lead).name == "Ann"
    assert read(lead, "Ann") == read(stale, "Ann") == "11........"


@pytest.mark.parametrize("own", ["....11....", NOTHING])
def test_keeping_codes_in_a_copy_never_takes_the_leads(unnamed, own):
    bob, lead = unnamed.copy("bob"), unnamed["lead"]
    if own != NOTHING:
        lane_of(bob).mark((4, 5), State.PRESENT)
    assert codes_to_keep(bob, choose_coder(bob)) == 1
    keep_codes(bob, choose_coder(bob), "Bob")
    unnamed.merge("lead", "bob")
    assert (read(lead, "Coder 1"), read(lead, "Bob")) == ("11........", own)
    assert choose_coder(lead).name == "Coder 1" and not lead.all(Conflict)


def test_renaming_the_default_name_in_a_copy_does_not_rename_the_lead(unnamed):
    bob, lead = unnamed.copy("bob"), unnamed["lead"]
    rename_coder(bob, choose_coder(bob), "Bob")
    lane_of(bob).mark((4, 5), State.PRESENT)
    with pytest.raises(WhoCoded, match="renamed"):
        unnamed.merge("lead", "bob")
    unnamed.merge("lead", "bob", "Bob")
    assert (read(lead, "Coder 1"), read(lead, "Bob")) == ("11........", "....11....")
