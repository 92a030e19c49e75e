"""The labels of many tracks, with each stretch of equal frames held once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Labels, Mask

Whole = NDArray[np.int64]


@dataclass(frozen=True)
class Runs:
    """Runs of segments: the first and the last segment of each."""

    heads: Whole
    tails: Whole

    def total(self, values: Whole) -> Whole:
        """For each run, the sum of `values`, which has a row for every segment."""
        sums = values.cumsum(0)
        return sums[self.tails] - sums[self.heads] + values[self.heads]


@dataclass(frozen=True)
class Segments:
    """`labels` is segments × AUs. The other arrays have an entry for each segment.

    `joined` is true where a segment follows the one before it in time: never at the start of a
    track, and never among stills.
    """

    aus: Sequence[int]
    labels: Labels
    tracks: Whole
    firsts: Whole
    lengths: Whole
    joined: Mask

    @classmethod
    def of(cls, aus: Sequence[int], tracks: Iterable[tuple[Labels, bool]]) -> "Segments":
        """Each track is its frames × AUs, and whether its frames are unrelated stills."""
        none = np.zeros(0, np.int64)
        parts = [(np.zeros((0, len(aus)), np.int8), none, none, none, none > 0)]
        for number, (labels, stills) in enumerate(tracks):
            firsts = np.flatnonzero(np.r_[True, (labels[1:] != labels[:-1]).any(1) | stills])
            lengths, joined = np.diff(firsts, append=len(labels)), (firsts > 0) & (not stills)
            parts.append((labels[firsts], np.full(len(firsts), number), firsts, lengths, joined))
        return cls(aus, *map(np.concatenate, zip(*parts, strict=True)))

    def runs(self, mask: Mask) -> Runs:
        continued = mask & np.roll(mask, 1) & self.joined
        return Runs(
            np.flatnonzero(mask & ~continued), np.flatnonzero(mask & ~np.roll(continued, -1))
        )

    def events(self, column: int) -> Runs:
        return self.runs(self.labels[:, column] > 0)

    def frames(self, mask: Mask) -> Whole:
        """`mask`, segments × anything, as numbers of frames."""
        return mask * self.lengths[:, None]
