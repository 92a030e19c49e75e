"""Which AUs are seen together, and which of two starts first."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from faceau_gui.facs.dependencies import Shares
from faceau_gui.facs.labels import Mask
from faceau_gui.facs.segments import Runs, Segments, Whole

LONGEST_LAG = 1.0  # seconds; a blink late in a smile says nothing about how smiles begin


@dataclass(frozen=True)
class Combination:
    """Exactly these AUs are present on `runs`."""

    aus: tuple[int, ...]
    frames: int
    runs: Runs


def fully_coded(segments: Segments) -> Mask:
    """Where every AU that occurs at all is known. Elsewhere a combination could be another."""
    labels = segments.labels
    return np.logical_and(labels[:, (labels > 0).any(0)].all(1), labels.any(1))


def combinations(segments: Segments, most: int) -> list[Combination]:
    """Those with at least one AU, by their number of frames."""
    present = segments.labels > 0
    counted = fully_coded(segments) & present.any(1)
    kinds = np.full(len(present), -1)
    patterns, kinds[counted] = np.unique(present[counted], axis=0, return_inverse=True)
    frames = np.bincount(kinds[counted], segments.lengths[counted]).astype(np.int64)
    return [
        Combination(
            tuple(compress(segments.aus, patterns[kind])),
            int(frames[kind]),
            segments.runs(kinds == kind),
        )
        for kind in np.argsort(-frames, kind="stable")[:most]
    ]


@dataclass(frozen=True)
class Onsets:
    """Pairs of overlapping events of two AUs. `lags` is how many seconds later the second starts.

    `runs` goes from the earlier onset to the end of the overlap.
    """

    lags: Shares
    runs: Runs


def paired_onsets(segments: Segments, rates: Shares) -> dict[tuple[int, int], Onsets]:
    """For each ordered pair of columns. `rates` is each track's frames per second.

    An onset counts only where the frame before it is coded absent, and an event is paired only
    with the first event of the other AU that it overlaps.
    """
    labels, size = segments.labels, len(segments.aus)
    heads = [segments.events(column).heads for column in range(size)]
    seen = segments.joined[:, None] & (np.roll(labels, 1, 0) < 0)
    found = {}
    for one, other in np.transpose(np.triu_indices(size, 1)).tolist():
        overlaps = segments.runs((labels[:, one] > 0) & (labels[:, other] > 0))
        ours, theirs = (_latest(heads[column], overlaps.heads) for column in (one, other))
        lags = (segments.firsts[theirs] - segments.firsts[ours]) / rates[segments.tracks[ours]]
        keep = (np.diff(ours, prepend=-1) > 0) & (np.diff(theirs, prepend=-1) > 0)
        keep &= seen[ours, one] & seen[theirs, other] & (abs(lags) <= LONGEST_LAG)
        if keep.any():
            runs = Runs(np.minimum(ours, theirs)[keep], overlaps.tails[keep])
            found[one, other], found[other, one] = (
                Onsets(lags[keep], runs),
                Onsets(-lags[keep], runs),
            )
    return found


def _latest(heads: Whole, places: Whole) -> Whole:
    return heads[np.searchsorted(heads, places, "right") - 1]
