from itertools import groupby, product

import numpy as np
import pytest
from scipy.stats import binomtest

from faceau_gui.facs.dependencies import Dependencies, difference_intervals, wilson
from faceau_gui.facs.patterns import combinations, paired_onsets
from faceau_gui.facs.segments import Segments


def track(*lanes):
    return np.array([["0.1".index(cell) - 1 for cell in lane] for lane in lanes], np.int8).T


def videos(*tracks):
    return Segments.of(range(1, tracks[0].shape[1] + 1), [(labels, False) for labels in tracks])


def events_of(labels, column, stills):
    for present, run in groupby(range(len(labels)), lambda frame: labels[frame, column] > 0):
        frames = list(run)
        if present:
            yield from ([frame] for frame in frames) if stills else [frames]


@pytest.mark.parametrize("seed", range(5))
def test_the_matrix_equals_a_direct_count_with_labels_missing(seed):
    random = np.random.default_rng(seed)

    def lane():
        return np.repeat(random.integers(-1, 2, 60), random.integers(1, 7, 60))[:60]

    tracks = [(np.int8([lane() for _ in range(4)]).T, stills) for stills in (False, True, False)]
    counts = Dependencies.count(Segments.of([1, 2, 6, 12], tracks))
    frames = np.vstack([labels for labels, _ in tracks])
    for i, j in product(range(4), repeat=2):
        known = [row for row in frames if row[i] and row[j]]
        given = [row[j] > 0 for row in known if row[i] > 0]
        assert counts.probabilities[i, j] == pytest.approx(np.mean(given))
        assert counts.base_rates[i, j] == pytest.approx(np.mean([row[j] > 0 for row in known]))
        events = [labels[e, j] for labels, stills in tracks for e in events_of(labels, i, stills)]
        assert counts.events[i, j] == sum(event.any() for event in events)
        assert counts.events_with[i, j] == sum((event > 0).any() for event in events)


def test_an_empty_cell_is_not_zero_and_an_au_without_absences_is_named():
    counts = Dependencies.count(videos(track("1100", "00..", "..11")))
    assert counts.probabilities[0, 1] == 0
    assert np.isnan(counts.probabilities[0, 2])
    assert np.isnan(counts.intervals[:, 0, 2]).all()
    assert counts.never_absent == [3]


def test_more_frames_of_the_same_events_do_not_narrow_the_interval():
    labels = track("1010101010", "1010100000")
    short, long = (Dependencies.count(videos(labels.repeat(n, 0))) for n in (1, 50))
    expected = binomtest(3, 5).proportion_ci(method="wilson")
    assert short.intervals[:, 0, 1] == pytest.approx(expected, abs=1e-4)
    assert long.intervals[:, 0, 1] == pytest.approx(expected, abs=1e-4)


def test_one_long_event_among_short_ones_counts_about_once():
    counts = Dependencies.count(videos(track("1" * 97 + "010101")))
    assert counts.events[0, 0] == 4
    assert counts.effective_events[0, 0] == pytest.approx(100**2 / (97**2 + 3))


def test_intervals_cover_the_truth_where_counting_frames_would_not():
    random, by_event, by_frame = np.random.default_rng(0), [], []
    for _ in range(400):
        rows = np.c_[np.tile([1, -1], 30), np.where(random.random(60) < 0.7, 1, -1)]
        lengths = random.lognormal(3.4, 0.8, 60).astype(int) + 1
        counts = Dependencies.count(videos(np.int8(rows).repeat(lengths, 0)))
        naive = wilson(counts.probabilities, counts.given_present)
        for hits, ends in ((by_event, counts.intervals), (by_frame, naive)):
            hits.append(ends[0, 0, 1] <= 0.7 <= ends[1, 0, 1])
    assert 0.92 < np.mean(by_event) < 0.99
    assert np.mean(by_frame) < 0.3


def test_the_interval_of_a_difference_joins_the_two_groups_intervals():
    def stills(shown, total):
        labels = track("1" * total, "1" * shown + "0" * (total - shown))
        return Dependencies.count(Segments.of([1, 2], [(labels, True)]))

    ours, theirs = (binomtest(*n).proportion_ci(method="wilson") for n in ((56, 70), (48, 80)))
    low = 0.2 - np.hypot(0.8 - ours.low, theirs.high - 0.6)
    high = 0.2 + np.hypot(ours.high - 0.8, 0.6 - theirs.low)
    found = difference_intervals(stills(56, 70), stills(48, 80))[:, 0, 1]
    assert found == pytest.approx([low, high], abs=1e-4)


def test_combinations_leave_out_frames_with_an_unknown_au():
    found = combinations(videos(track("1101111100", "110...0100", "..........")), 5)
    assert [(c.aus, c.frames, len(c.runs.heads)) for c in found] == [((1, 2), 3, 2), ((1,), 1, 1)]


@pytest.mark.parametrize(
    ("lanes", "lags"),
    [
        (("0111100", "0001110"), [0.2]),
        (("0111110", "0010100"), [0.1]),  # only the first overlap
        ((".111100", "0001110"), []),  # the onset was not seen
        (("1111100", "0001110"), []),
        (("0110000", "0000110"), []),
        (("0" + "1" * 14, "0" * 13 + "11"), []),  # too far apart
    ],
)
def test_onsets_are_paired_only_where_both_were_seen(lanes, lags):
    pairs = paired_onsets(videos(track(*lanes)), np.array([10.0]))
    expected = {(0, 1): lags, (1, 0): [-lag for lag in lags]} if lags else {}
    assert {pair: onsets.lags.tolist() for pair, onsets in pairs.items()} == expected
