"""Sums of one code over a track's stretches, from which a row's figures follow."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.formulas import Outcome
from faceau_gui.facs.labels import ABSENT, UNKNOWN, Mask
from faceau_gui.facs.spans import Stretch
from faceau_gui.tools.results.counted_frames import Counted, Frames

Numbers = NDArray[np.float64]
Piece = tuple[int, int, int]
"""The number of a row, a first frame and a last one."""


class Pieces:
    """A track's stretches, each with the number of its row. Those of one row are in order."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        rows, firsts, lasts = np.array(pieces, np.intp).reshape(-1, 3).T
        earlier = np.where(np.diff(rows, prepend=-1) == 0, np.roll(lasts, 1), -1)
        order = firsts.argsort(kind="stable")
        self.rows, self.firsts, self.lasts = rows[order], firsts[order], lasts[order]
        self.earlier = earlier[order]  # the last frame of the row's stretch before this one
        self._ends = np.column_stack([self.firsts, self.lasts + 1]).ravel()

    def cuts(self, *series: NDArray[Any]) -> Frames:
        """Every edge of a stretch or of the track, and where any of these changes its value."""
        cut = np.ones(len(series[0]) + 1, bool)
        cut[1:-1] = reduce(np.logical_or, (values[1:] != values[:-1] for values in series))
        cut[self._ends] = True
        return np.flatnonzero(cut)

    def total(self, values: NDArray[Any], cuts: Frames, how: np.ufunc = np.add) -> Numbers:
        """For each stretch, of `values` with an entry for each run between two `cuts`."""
        padded = np.zeros((*values.shape[:-1], len(cuts)))
        padded[..., :-1] = values
        return how.reduceat(padded, cuts.searchsorted(self._ends), axis=-1)[..., ::2]


@dataclass(frozen=True)
class Tally:
    """Each has a number for every row. Times are in seconds, or in pictures for stills."""

    coded: Numbers
    scorable: Numbers
    present: Numbers
    left_out: Numbers  # of a definition: not counted, though some of its AUs are known
    unopposed: Numbers  # present, on a track that has unknown frames and no absent one
    events: Numbers
    event_time: Numbers  # more than `present` where a left and a right event overlap
    graded_frames: Numbers
    ungraded_frames: Numbers
    valued_frames: Numbers
    value_sum: Numbers
    level_sum: Numbers
    strongest: Numbers
    latency_sum: Numbers
    latencies: Numbers

    @classmethod
    def of_nothing(cls, rows: int) -> "Tally":
        return cls(*np.zeros((len(fields(cls)), rows)))

    def add_frames(self, pieces: Pieces, counted: Counted, edges: Numbers) -> None:
        """By runs of like frames, which are far fewer."""
        series: tuple[NDArray[Any], ...] = (
            counted.outcome.values,
            counted.outcome.level,
            counted.valued,
        )
        cuts = pieces.cuts(*series)
        values, level, valued = (each[cuts[:-1]] for each in series)
        outcome, frames, seconds = Outcome(values, level), np.diff(cuts), np.diff(edges[cuts])
        unopposed = not (values == ABSENT).any() and pieces.total(values == UNKNOWN, cuts).any()
        sums, amounts = zip(
            (self.coded, seconds * (values != UNKNOWN)),
            (self.scorable, seconds * outcome.scorable),
            (self.present, seconds * outcome.present),
            (self.unopposed, seconds * (outcome.present & unopposed)),
            (self.graded_frames, frames * (level > 0)),
            (self.ungraded_frames, frames * (outcome.present & (level == 0))),
            (self.valued_frames, frames * valued),
            (self.value_sum, frames * level * valued),
            (self.level_sum, frames * level),
            strict=True,
        )
        for own, totals in zip(sums, pieces.total(np.array(amounts), cuts), strict=True):
            np.add.at(own, pieces.rows, totals)
        np.maximum.at(self.strongest, pieces.rows, pieces.total(level, cuts, np.maximum))

    def add_left_out(self, pieces: Pieces, left_out: Mask, edges: Numbers) -> None:
        cuts = pieces.cuts(left_out)
        seconds = np.diff(edges[cuts]) * left_out[cuts[:-1]]
        np.add.at(self.left_out, pieces.rows, pieces.total(seconds, cuts))

    def add_events(self, pieces: Pieces, events: Sequence[Stretch], edges: Numbers) -> None:
        """Sorted events that do not overlap. One that reaches two stretches of a row is one."""
        firsts, lasts = np.array(events).T
        begun = firsts.searchsorted(pieces.lasts, "right")
        over = lasts.searchsorted(pieces.firsts)
        counted = firsts.searchsorted(pieces.earlier, "right")
        np.add.at(self.events, pieces.rows, begun - np.maximum(over, counted))
        onsets, offsets = edges[firsts], edges[lasts + 1]
        elapsed = np.cumulative_sum(offsets - onsets, include_initial=True)
        early = np.maximum(0, edges[pieces.firsts] - onsets.take(over, mode="clip"))
        late = np.maximum(0, offsets[begun - 1] - edges[pieces.lasts + 1])
        inside = elapsed[begun] - elapsed[over] - early - late
        np.add.at(self.event_time, pieces.rows, inside * (begun > over))

    def add_latencies(self, trials: Pieces, onsets: Sequence[int], edges: Numbers) -> None:
        """To the first coded onset, so that one hidden frame before it does not lose a trial."""
        starts = np.array([*sorted(onsets), len(edges) - 1])
        first = starts[starts.searchsorted(trials.firsts)]
        found = first <= trials.lasts
        np.add.at(self.latency_sum, trials.rows, (edges[first] - edges[trials.firsts]) * found)
        np.add.at(self.latencies, trials.rows, found)
