import re

import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Span
from faceau_gui.media.index import MediaIndex
from faceau_gui.store.records import Assignment, Change, Conflict, MachineTrack, Media, Setting
from faceau_gui.study import events
from faceau_gui.study.coders import choose_coder, must_ask_who, require_coder
from faceau_gui.study.final import name_primaries, named_primary
from faceau_gui.study.media.adding import AddOptions, Source, add_sources
from faceau_gui.study.model_choices import Starter, choose_encoder, start_from
from faceau_gui.study.project import Study
from faceau_gui.tools.team import assignments
from faceau_gui.tools.team.handout import write_handout
from tests.lab_studies import code, read
from tests.studies import clear, contents, describe_track, new_study
from tests.tools.team.copies import NOTHING, name_subject

SECRETS = (
    "Margaret",
    "Formerly",
    "depressed",
    "sad-film",
    "my-remark",
    "Lead",
    "tool-out",
    "pilot",
)


@pytest.fixture
def lead(copies):
    lead = copies["lead"]
    name_subject(lead, "Formerly", "depressed")
    describe_track(lead, lead.tracks[0], "sad-film", "Margaret", "depressed")
    lane = code(lead, "Lead", "0011100000")
    events.set_comment(lane, lane.events[0], "my-remark")
    clear(code(lead, "Lead", "0000000110", au=6), (0, 9))
    lead.commit("Import", [Change(None, MachineTrack(lead.tracks[0].uuid, "x", "tool-out", {}))])
    start_from(lead, Starter.of("pilot", b"weights"))
    name_primaries(lead, {None: require_coder(lead, "Lead")})
    copies.assign("Bob", blind=True)
    return lead


def assert_holds_no_secret(path, lead):
    data = path.read_bytes()
    ours = [r.uuid for r in lead.all(Span) if r.coder != require_coder(lead, "Bob").uuid]
    secrets = (*SECRETS, require_coder(lead, "Lead").uuid, *ours)
    assert [secret for secret in secrets if secret.encode() in data] == []


def test_a_blind_handouts_bytes_hold_no_other_code_and_no_name(copies, lead):
    before = lead.path.read_bytes()
    bob = copies.hand_out("bob", "Bob")
    assert_holds_no_secret(bob.path, lead)
    assert not re.search(rb"present|absent", bob.path.read_bytes()) and not bob.all(Span)
    assert choose_coder(bob).name == "Bob" and not must_ask_who(bob) and bob.all(Assignment)
    assert bob.locate(bob.all(Media)[0]) == lead.locate(lead.all(Media)[0])
    assert lead.path.read_bytes() == before


def test_what_a_blind_handout_lacks_is_never_a_deletion(copies, lead):
    copies.assign("Cy")
    code(lead, "Bob", "11......00"), choose_coder(lead, "Lead")
    bob = copies.hand_out("bob", "Bob")
    assert not copies.merge("lead", "bob").changes
    code(bob, "Bob", "....CC..00")
    assert copies.merge("lead", "bob").notes == []
    assert (read(lead, "Lead"), read(lead, "Bob")) == ("0011100000", "....CC..00")
    subject = lead.subject_of(lead.tracks[0])
    assert (subject.name, subject.group, len(lead.all(Assignment))) == ("Margaret", "depressed", 2)
    assert named_primary(lead).name == "Lead" and not lead.all(Conflict)


def test_a_blind_handout_that_merges_the_project_gets_its_new_work_and_stays_blind(copies, lead):
    bob, folder = copies.hand_out("bob", "Bob"), lead.path.parent
    assignments.unassign(lead, require_coder(lead, "Bob"), lead.tracks)
    index = MediaIndex("video", "second", 96, 64, np.arange(10) / 25, {}, ())
    ((track, _),) = add_sources(lead, [Source(folder / "b.mp4", index, "Margaret", AddOptions())])
    assignments.assign(lead, "Bob", {track.uuid: [(2, 5)]})
    copies.merge("bob", "lead")
    assert [(a.track, a.first, a.last) for a in bob.all(Assignment)] == [(track.uuid, 2, 5)]
    assert_holds_no_secret(bob.path, lead)


def test_the_leads_change_to_a_blind_coders_codes_is_a_conflict_in_their_handout(copies, lead):
    code(copies.hand_out("bob", "Bob"), "Bob", "11........")
    copies.merge("lead", "bob")
    code(lead, "Bob", "CC........")
    copies.merge("bob", "lead")
    assert read(copies["bob"], "Bob") == "11........" and copies["bob"].all(Conflict)


def test_a_whole_handout_opens_as_its_coder_and_leaves_the_leads_settings_alone(copies, lead):
    copies.assign("Ann")
    ann = copies.hand_out("ann", "Ann")
    assert choose_coder(ann).name == "Ann" and not must_ask_who(ann)
    assert read(ann, "Lead") == "0011100000" and ann.all(Setting) == lead.all(Setting)
    name_primaries(ann, {None: require_coder(ann, "Ann")}), choose_encoder(ann, "paper")
    assert "names Ann as a primary coder" in copies.merge("lead", "ann").notes[0]
    assert named_primary(lead).name == "Lead" and lead.faces.cache.encoder != "paper"


def test_a_handout_gets_the_features_and_nothing_else_of_the_cache(copies, lead):
    (block,) = lead.faces.feature_blocks(lead.tracks[0].uuid)
    block.path.parent.mkdir(parents=True)
    block.path.write_bytes(b"features"), lead.faces.cache.suggestions.write_bytes(b"learnt")
    bob = copies.hand_out("bob", "Bob")
    assert bob.faces.is_analysed(bob.tracks[0]) and read(bob, "Bob") == NOTHING
    assert list(filter(None, contents(bob.faces.cache.folder).values())) == [b"features"]


def test_labels_are_shuffled_and_only_assigned_media_goes_along(tmp_path):
    names = [f"clip{number:02}.mp4" for number in range(20)]
    with new_study(tmp_path, *names) as lead:
        bob = assignments.assign(lead, "Bob", assignments.whole(lead, lead.tracks[1:]), blind=True)
        write_handout(lead, bob, tmp_path / "bob.faceau")
    with Study(tmp_path / "bob.faceau") as copy:
        files = [copy.locate(copy.media_of(track)).name for track in copy.shown_tracks]
        assert files != sorted(files) == names[1:]
        assert all(re.fullmatch(r"Video \d+", copy.label(track)) for track in copy.tracks)
        told = copy.labels.hide(f"{tmp_path / files[0]}: not found")
        assert told == f"{copy.label(copy.shown_tracks[0])}: not found"


@pytest.mark.parametrize(("name", "cause"), [("study.faceau", "exists"), ("b.mp4", "must end in")])
def test_a_handout_replaces_nothing(lead, name, cause):
    before = contents(lead.path.parent)
    with pytest.raises(FaceauError, match=cause):
        write_handout(lead, require_coder(lead, "Bob"), lead.path.with_name(name))
    assert contents(lead.path.parent) == before
