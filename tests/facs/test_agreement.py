import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

from faceau_gui.facs import agreement
from faceau_gui.facs.agreement import Tally


def tallied(present, times=None, tolerance=0.0, counted=None, levels=None):
    present, tally = np.array(present, bool), Tally()
    frames = present.shape[1]
    tally.add(
        present,
        np.array(-present.astype(int) if levels is None else levels, np.int8),
        np.ones(frames, bool) if counted is None else counted,
        np.arange(frames) / 25 if times is None else times,
        tolerance,
    )
    return tally


def bursts(random, frames=300):
    return (random.random((2, frames)) < 0.08).cumsum(1) % 2 == 1


@pytest.mark.parametrize("seed", range(5))
def test_kappa_and_f1_equal_scikit_learn(seed):
    present = bursts(np.random.default_rng(seed))
    table = tallied(present).presence
    assert agreement.kappa(table) == pytest.approx(cohen_kappa_score(*present))
    assert agreement.f1(table) == pytest.approx(f1_score(*present))


@pytest.mark.parametrize("seed", range(5))
def test_icc_equals_a_two_way_analysis_of_variance(seed):
    random = np.random.default_rng(seed)
    first = random.integers(0, 6, 200)
    scores = np.array([first, (first + random.integers(-1, 3, 200)).clip(0, 5)])
    centred = scores - scores.mean()
    between_frames = 2 * (centred.mean(0) ** 2).sum() / 199
    residuals = centred - centred.mean(0) - centred.mean(1, keepdims=True)
    error = (residuals**2).sum() / 199
    table = tallied(scores > 0, levels=scores).intensity
    expected = (between_frames - error) / (between_frames + error)
    assert agreement.intensity_icc(table) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_tolerance_follows_its_definition_at_a_variable_rate(seed):
    random = np.random.default_rng(seed)
    a, b = present = bursts(random)
    times, counted = random.uniform(0.02, 0.1, 300).cumsum(), random.random(300) < 0.9
    chance = a[counted].mean() * b[counted].mean() + (~a[counted]).mean() * (~b[counted]).mean()
    found = []
    for tolerance in (0, 0.1, 0.3, 1, 100):
        windows = {
            i: counted & (abs(times - times[i]) <= tolerance) for i in np.flatnonzero(counted)
        }
        agreed = np.mean([a[i] in b[near] and b[i] in a[near] for i, near in windows.items()])
        tally = tallied(present, times, tolerance, counted)
        found.append(agreement.kappa(tally.presence, tally.forgiven))
        assert found[-1] == pytest.approx((agreed - chance) / (1 - chance))
    assert found == sorted(found)


@pytest.mark.parametrize("shift", range(7))
def test_a_window_is_not_a_time_bin(shift):
    present = np.zeros((2, 100), bool)
    present[0, 20 + shift : 40 + shift] = present[1, 23 + shift : 44 + shift] = True
    tally = tallied(present, tolerance=3 / 25)
    assert tally.forgiven == 3 + 2  # of the four late frames, the first and last are too far
    assert tally.onsets + tally.offsets == pytest.approx([0.12, 0.16])


def test_an_edge_where_coding_stops_is_not_an_onset():
    tally = tallied([[1, 1, 0, 0, 1, 1], [1, 1, 1, 0, 0, 1]])
    assert (tally.matched, tally.onsets, tally.offsets) == (2, [pytest.approx(0.04)], [0.04])


def test_events_are_matched_once_by_longest_overlap():
    assert agreement.matched_events([(0, 20), (30, 31)], [(0, 3), (6, 25)]) == [((0, 20), (6, 25))]


def test_undefined_figures_give_the_reason():
    absent, ungraded = tallied([[0, 0], [0, 0]]), tallied([[1, 0, 0], [1, 0, 0]])
    assert "every frame absent" in agreement.kappa(absent.presence)
    assert agreement.f1(absent.presence) == "neither coded it present"
    assert agreement.kappa(Tally().presence) == agreement.NO_FRAMES
    assert "no intensities" in agreement.intensity_icc(ungraded.intensity)
    assert "varies" in agreement.icc(np.diag([0, 5]))


def test_the_agreement_ratio_is_per_event():
    present = np.zeros((2, 12, 3), bool)
    present[0, 1:4] = present[1, 2:5, :2] = True  # 1+2+4 against 1+2
    present[1, 8:10, 2] = True
    assert agreement.agreement_ratios(present, stills=False).tolist() == [0.8, 0]
    assert len(agreement.agreement_ratios(present, stills=True)) == 6
