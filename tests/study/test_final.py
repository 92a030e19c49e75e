from dataclasses import replace

import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import CELLS, Cells, label_matrix
from faceau_gui.facs.spans import Origin, State, by_au
from faceau_gui.study import final
from faceau_gui.study.coders import CONSENSUS
from tests.lab_studies import code, pair
from tests.studies import new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4") as study:
        yield study


def data(study, au=12, track=0):
    spans = final.final_spans(study, study.tracks[track])
    text = "".join(CELLS[value] or "." for value in Cells.of(by_au(spans)[au], 10).values)
    labels = [{".": 0, "X": 0, "0": -1}.get(cell, 1) for cell in text]
    assert label_matrix(spans, [au], 10)[:, 0].tolist() == labels
    return text


def test_a_sole_coder_is_primary_in_each_media(study):
    code(study, "Ann", "0011100...")
    code(study, "Bob", "1100000000", track=1)
    assert [data(study), data(study, track=1)] == ["0011100...", "1100000000"]
    assert "Ann (a.mp4) and Bob (b.mp4)" in final.whose_codes(study, study.tracks)


def test_two_coders_need_a_primary_which_a_media_can_overrule(study):
    for track in (0, 1):
        code(study, "Ann", "0011100...", track=track)
        code(study, "Bob", "0001110000", track=track)
    with pytest.raises(final.NoPrimaryCoder, match=r"a\.mp4 has codes by Ann and Bob.*primary"):
        data(study)
    ann, bob = pair(study)
    final.name_primaries(study, {None: ann})
    final.name_primaries(study, {study.media_of(study.tracks[1]): bob})
    assert [data(study), data(study, track=1)] == ["0011100...", "0001110000"]
    study.undo()
    assert data(study, track=1) == "0011100..."
    study.commit("Join", final.passing_primary(study, ann, bob))
    assert data(study) == "0001110000"
    with pytest.raises(FaceauError, match="always comes first"):
        final.name_primaries(study, {None: CONSENSUS})


def test_a_whole_consensus_needs_no_primary(study):
    for name, text in (("Ann", "11"), ("Bob", "01"), ("Consensus", "10")):
        code(study, name, text + "." * 8)
    assert data(study) == "10........"


def test_the_consensus_comes_first_and_an_event_stays_whole_with_its_details(study):
    lane = code(study, "Ann", "0BBCC00110")
    lane.save("Apex", [replace(s, apex=3) if s.first == 1 else s for s in lane.spans])
    code(study, "Consensus", "...11D.00.")
    assert data(study) == "0BBCCD0000"
    (event,) = [s for s in final.final_spans(study, study.tracks[0]) if s.state is State.PRESENT]
    assert (event.first, event.last, event.apex, event.origin) == (1, 5, 3, Origin.CONSENSUS)


def test_a_hidden_event_stays_hidden_beside_a_consensus(study):
    code(study, "Ann", "1111100000")
    code(study, "Ann", "..11......", au=72)
    code(study, "Consensus", "11........")
    assert data(study) == "11XX100000"


def test_only_the_final_visibility_codes_mask_and_a_consensus_overrules_them(study):
    code(study, "Ann", "0011110000")
    code(study, "Ann", "...11111..", au=72)
    code(study, "Bob", "1111111111", au=73)
    final.name_primaries(study, {None: pair(study)[0]})
    assert data(study) == "001XXXXX00"
    code(study, "Consensus", "...00.....", au=72)
    assert data(study) == "00111XXX00"
    code(study, "Consensus", ".......1..")
    assert data(study) == "00111XX100"


@pytest.mark.parametrize("whose", ["Ann", "Consensus"])
def test_a_consensus_absence_gives_way_to_a_mask_that_no_consensus_overrules(study, whose):
    code(study, "Ann", "0000000000", au=25), code(study, "Consensus", "0000000000", au=25)
    code(study, whose, ".11.......", au=73), code(study, whose, ".....11...", au=50)
    assert data(study, au=25) == "0XX00..000"
