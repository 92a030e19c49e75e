from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from faceau_gui.learning.classifiers.folds import assign_folds
from faceau_gui.learning.classifiers.model import AUModel
from faceau_gui.learning.classifiers.selection import QuerySelector
from faceau_gui.learning.features.examples import draw_examples
from tests.simulated_faces import REGIONS, acting, f1, keeping, track_data

NONE = slice(0)


def stills(subjects, noise):
    return {str(n): track_data(acting(8, n, 1), n, noise, fps=None) for n in subjects}


@pytest.mark.parametrize("prior", ["centred", "paper", "off"])
def test_probabilities_are_calibrated_on_unseen_subjects(prior):
    unseen = stills(range(15, 90), noise=1.2)
    tracks = stills(range(15), noise=1.2) | {n: keeping(t, NONE) for n, t in unseen.items()}
    model = AUModel(REGIONS, prior=prior).fit(tracks)
    truth = np.vstack([track.labels > 0 for track in unseen.values()])
    found = np.vstack([model.predict_proba(name) for name in unseen])
    assert f1(np.vstack([model.predict(name) for name in unseen]), truth).min() > 0.6
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        inside = (low < found) & (found <= high)
        assert truth[inside].mean() == pytest.approx(found[inside].mean(), abs=0.12)
    assert (model.scorer_.mixture_ is None) == (prior == "off")
    betas = {"off": [0], "paper": [0.15, 0.5]}.get(prior, [0, 0.15, 0.5])
    assert model.scorer_.classifier_.beta in betas


def test_held_out_scores_do_not_remember_labels_that_mean_nothing():
    shuffled = {n: replace(t, labels=t.labels[::-1]) for n, t in stills(range(8), 30).items()}
    model = AUModel(REGIONS).fit(shuffled)
    truth = np.vstack([track.labels > 0 for track in shuffled.values()])
    held_out = np.vstack([model.held_out(name) for name in shuffled])
    seen = np.vstack([model.view(name).logits for name in shuffled])
    assert seen[truth].mean() - seen[~truth].mean() > 0.5
    assert held_out[truth].mean() - held_out[~truth].mean() < 0.3


@pytest.mark.parametrize(("resting", "known"), [(40, NONE), (20, NONE), (0, slice(100, 110))])
def test_a_subject_who_mostly_smiles_and_has_no_neutral_face_keeps_the_smile(resting, known):
    smiling = np.zeros((200, 3), bool)
    smiling[resting:, 1:] = True
    tracks = {str(n): track_data(acting(200, n), n, neutral=()) for n in range(4)}
    tracks["smiler"] = keeping(track_data(smiling, 9, neutral=()), known)
    suggested = AUModel(REGIONS).fit(tracks).predict("smiler")
    assert f1(suggested[:, 1:], smiling[:, 1:]).min() > 0.95


def test_the_papers_model_needs_both_kinds_of_label():
    track = track_data(acting(200, 0), 0)
    track.labels[:, 0] = 0
    track.labels[:, 1] = track.labels[:, 1].clip(0)
    found = AUModel(REGIONS, restrained=False).fit({"a": track}).predict_proba("a")
    assert np.isnan(found[:, :2]).all()
    assert f1(found[:, 2] > 0.5, track.labels[:, 2] > 0) > 0.95


@pytest.mark.parametrize("fps", [25.0, None])
def test_one_label_of_each_kind_is_enough(fps):
    active = acting(200, 0)
    track = track_data(active, 0, noise=0.3, fps=fps)
    model = AUModel(REGIONS).fit({"a": keeping(track, [1, active[:, 2].argmax()])})
    assert f1(model.predict("a")[:, 2], active[:, 2]) > 0.9


def test_constant_features_give_finite_probabilities_and_queries():
    track = track_data(acting(100, 1), 0, neutral=())
    track.features.regions[:] = 1
    model = AUModel(REGIONS).fit({"a": track})
    assert np.ptp(model.predict_proba("a")[:, model.columns_], axis=0) == pytest.approx(0, abs=1e-5)
    picks = QuerySelector(model).picks([np.ones((100, 3), bool)])
    assert sorted(pick.frame for pick in picks) == list(range(100))


def test_thinning_keeps_every_frame_of_a_rare_au_and_true_labels():
    active = acting(20000, 0)
    active[:, 0] = np.isin(np.arange(20000), [500, 501, 9000])
    track = track_data(active, 0)
    examples = draw_examples([track], np.arange(3), most=600)
    assert 300 < len(examples.frames) <= 620
    assert {500, 501, 9000} <= set(examples.frames)
    assert (examples.labels == track.labels[examples.frames]).all()


def test_folds_never_split_an_event_or_a_subject_of_stills():
    video = [track_data(acting(900, 0, 30), 0)]
    examples = draw_examples(video, np.arange(3))
    folds = assign_folds(video, examples)
    for present, firsts in zip(examples.labels.T > 0, examples.firsts.T, strict=True):
        assert len(set(zip(firsts[present], folds[present], strict=True))) == len(
            {*firsts[present]}
        )
        assert len(set(folds[present])) >= 3
    posed = list(stills(range(10), 1).values())
    examples = draw_examples(posed, np.arange(3))
    assert len(set(zip(examples.tracks, assign_folds(posed, examples), strict=True))) == 10


def test_queries_find_a_rare_au_with_no_labels():
    active = acting(1000, 0)
    active[:, 0] = np.arange(1000) // 20 == 31
    model = AUModel(REGIONS).fit({"a": keeping(track_data(active, 0, noise=0.2), NONE)})
    frames = [pick.frame for pick in islice(QuerySelector(model).picks([active | True]), 10)]
    assert active[frames].any(0).all()


def test_thinning_draws_the_edges_of_events_as_often_as_their_middles():
    active = np.tile((np.arange(40_000) // 20 % 2 == 0)[:, None], 3)
    examples = draw_examples([track_data(active, 0)], np.arange(3), most=1200)
    quarters = np.bincount(examples.frames % 20 // 5) / len(examples.frames)
    assert quarters == pytest.approx([0.25] * 4, abs=0.05)
