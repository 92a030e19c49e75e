from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from faceau_gui.analysis.pretrained import Pretrained
from faceau_gui.facs.spans import State
from faceau_gui.learning.encoders.recipe import GRID, LAYER_CHANNELS
from faceau_gui.practice.script import expressions, write_script
from faceau_gui.study.project import Study, scheme_entry
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.explore import basis_faces
from faceau_gui.tools.explore.basis_activity import BasisActivity
from faceau_gui.tools.explore.basis_images import BasisSettings, fit_basis_images
from faceau_gui.tools.explore.basis_pictures import basis_table, summary_tile
from faceau_gui.tools.explore.basis_sample import REST, CodedFaces
from tests.cli.test_commands import run

UPPER_FACE, EYES, MOUTH = np.s_[4:28, 8:48], np.s_[14:28, 8:48], np.s_[35:55, 15:41]


def snapshot_of(path):
    with Study(path, writable=False) as study:
        return Snapshot.of(study)


def share_on(region, fit):
    """Of the three best bases, the least share of its energy that one has in the region."""
    return min(np.square(b.image[region]).sum() / np.square(b.image).sum() for b in fit.bases[:3])


@pytest.mark.slow
def test_on_real_clips_lips_part_at_the_mouth_and_eyes_close_at_the_eyes(
    shared_data, tmp_path, monkeypatch
):
    # Bases use only the cached faces, so the encoder's time is saved.
    blank = np.zeros((1, GRID, GRID, sum(LAYER_CHANNELS.values())), np.float32)
    monkeypatch.setattr(Pretrained, "encoder", SimpleNamespace(batch=1, encode=lambda _: blank))
    project = tmp_path / "real.faceau"
    for labels in sorted((shared_data / "model-labels").glob("*.csv")):
        (video,) = (shared_data / "videos").glob(f"{labels.stem}.*")
        assert run(f"add '{project}' '{video}'") == run(f"import '{project}' '{labels}'") == 0
    snapshot = snapshot_of(project)
    for seed in range(2):
        for au, region in ((25, MOUTH), (43, EYES)):
            assert share_on(region, fit_basis_images(snapshot, au, BasisSettings(seed=seed))) > 0.8


@pytest.mark.parametrize(("au", "region"), [(1, UPPER_FACE), (25, MOUTH), (45, EYES)])
def test_drawn_aus_are_found_where_they_are_drawn(practice, au, region):
    fit = fit_basis_images(snapshot_of(practice), au)
    assert share_on(region, fit) > 0.7
    strengths = [abs(basis.separation) for basis in fit.bases]
    assert strengths == sorted(strengths, reverse=True)
    assert fit.bases[0].separation > 1
    assert fit.share_in_reach() > 0.8


def test_without_landmarks_faces_are_aligned_by_their_looks(practice, monkeypatch):
    monkeypatch.setattr(basis_faces, "read_landmarks", lambda block: None)
    assert share_on(MOUTH, fit_basis_images(snapshot_of(practice), 25)) > 0.7


def labels_of(snapshot, fit):
    labels = {item.track.uuid: item.labels([fit.au])[:, 0] for item in snapshot.tracks}
    return np.array([labels[track][frame] for track, frame in fit.places])


def recoded(snapshot, change, aus):
    """`change` turns a track's spans into others. `aus` join the scheme."""
    tracks = [replace(item, spans=change(item.spans)) for item in snapshot.tracks]
    return replace(snapshot, tracks=tracks, scheme=[*snapshot.scheme, *map(scheme_entry, aus)])


def test_unknown_is_not_absent_and_other_lanes_are_no_aus(practice):
    def with_task(spans):
        return [*spans, *(replace(s, au=1000) for s in spans if s.au == 25)]

    snapshot = recoded(snapshot_of(practice), with_task, [1000])
    fit = fit_basis_images(snapshot, 25)
    labels = labels_of(snapshot, fit)
    assert fit.counts == {"absent": (labels < 0).sum(), "present": (labels > 0).sum()}
    assert fit.subjects == 3
    assert fit.cautions() == ["Too few codes for AU25 to trust this: 4 events, where 5 are needed."]
    assert fit_basis_images(snapshot, 1000) is None
    assert fit_basis_images(replace(snapshot, tracks=snapshot.tracks[3:]), 25) is None


def test_a_twin_is_named_and_a_codes_number_does_not_place_its_bases(practice):
    def with_twin(spans):
        return [*spans, *(replace(s, au=7) for s in spans if s.au == 25)]

    fit = fit_basis_images(recoded(snapshot_of(practice), with_twin, [7]), 7)
    assert share_on(MOUTH, fit) > 0.7
    assert "The codes cannot tell AU7 and AU25 apart, so they show together." in fit.cautions()
    assert summary_tile(fit).title == "AU7+25 ?"


def test_a_map_that_shows_another_action_is_never_given_as_sound(practice):
    def renamed(spans):
        return [replace(s, au=24) if s.au == 45 else s for s in spans if s.au != 24]

    fit = fit_basis_images(recoded(snapshot_of(practice), renamed, [24]), 24)
    assert share_on(UPPER_FACE, fit) > 0.7
    assert "The map of AU24 lies largely away from the mouth" in fit.cautions()[0]
    assert summary_tile(fit).title == "AU24 ?"
    header, rows = basis_table([fit, replace(fit, region="eyes")])
    assert (header[-1], rows[0][-1], rows[-1][-1]) == ("doubtful", 1, 0)


def test_hidden_faces_are_left_out_unless_the_au_has_no_others(practice):
    whole = snapshot_of(practice)
    events = [s for t in whole.tracks for s in t.spans if s.au == 45 and s.state is State.PRESENT]

    def hiding(hidden):
        return recoded(
            whole, lambda own: own + [replace(s, au=72) for s in own if s in hidden], [72]
        )

    snapshot = hiding(events[:1])
    fit = fit_basis_images(snapshot, 45)
    assert (labels_of(snapshot, replace(fit, au=72)) <= 0).all()
    assert fit.weights[28:].any()
    fit = fit_basis_images(hiding(events), 45)
    assert not fit.weights[28:].any()
    assert "AU45 needs faces coded 72, so the hidden part is left out." in fit.cautions()


@pytest.mark.slow
def test_combinations_are_read_from_fully_coded_frames(practice):
    snapshot = snapshot_of(practice)
    coded = CodedFaces(snapshot)
    names, classes = coded.classify(None)
    assert names[REST] == "none"
    labels = {item.track.uuid: item.labels(snapshot.aus) for item in snapshot.tracks}
    for kind, name in enumerate(names[1:], 1):
        for track, frame in coded.read(coded.spread(np.flatnonzero(classes == kind), 5)).places:
            assert name == "+".join(map(str, np.compress(labels[track][frame] > 0, snapshot.aus)))
    assert list(fit_basis_images(snapshot, None).counts) == names


def test_activation_follows_the_au_on_a_person_outside_the_fit(practice):
    snapshot = snapshot_of(practice)
    fit = fit_basis_images(snapshot, 25)
    activity = BasisActivity(fit, snapshot, snapshot.tracks[3].track.uuid)
    levels = np.array([shown[25] for shown in expressions(write_script(3, 400), 400)])
    assert roc_auc_score(levels > 0, activity.curves()[:, fit.bases[0].column]) > 0.75


def test_a_rebuilt_face_is_nearer_to_the_real_one_than_rest_is(practice):
    snapshot = snapshot_of(practice)
    fit = fit_basis_images(snapshot, 25)
    track, frame = fit.places[fit.strongest_first(fit.bases[0])[0]]
    activity = BasisActivity(fit, snapshot, track)
    (face, rebuilt), (_, resting) = activity.rebuild(frame), activity.rebuild(0)
    # Only AU25's part is rebuilt, and this mouth smiles too.
    assert np.linalg.norm((face - rebuilt)[MOUTH]) < 0.95 * np.linalg.norm((face - resting)[MOUTH])
