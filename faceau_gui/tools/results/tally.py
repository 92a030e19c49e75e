"""Sums of one code over a track's stretches, from which a row's figures follow."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import ABSENT, UNKNOWN
from faceau_gui.facs.spans import Stretch
from faceau_gui.tools.results.counted_frames import Counted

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

    def total(self, values: NDArray[Any], how: np.ufunc = np.add) -> Numbers:
        return how.reduceat(np.append(values, 0.0), self._ends)[::2]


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

    def add_frames(self, pieces: Pieces, counted: Counted, durations: Numbers) -> None:
        outcome, valued = counted
        for totals, values in (
            (self.coded, durations * (outcome.values != UNKNOWN)),
            (self.scorable, durations * outcome.scorable),
            (self.present, durations * outcome.present),
            (self.graded_frames, outcome.level > 0),
            (self.ungraded_frames, outcome.present & (outcome.level == 0)),
            (self.valued_frames, valued),
            (self.value_sum, outcome.level * valued),
            (self.level_sum, outcome.level),
        ):
            np.add.at(totals, pieces.rows, pieces.total(values))
        if not (outcome.values == ABSENT).any() and pieces.total(outcome.values == UNKNOWN).any():
            np.add.at(self.unopposed, pieces.rows, pieces.total(durations * outcome.present))
        np.maximum.at(self.strongest, pieces.rows, pieces.total(outcome.level, np.maximum))

    def add_events(self, pieces: Pieces, events: Sequence[Stretch], edges: Numbers) -> None:
        """Sorted events that do not overlap. One that reaches two stretches of a row is one."""
        firsts, lasts = np.array(events).T
        begun = firsts.searchsorted(pieces.lasts, "right")
        over = lasts.searchsorted(pieces.firsts)
        counted = firsts.searchsorted(pieces.earlier, "right")
        np.add.at(self.events, pieces.rows, begun - np.maximum(over, counted))
        onsets, offsets = edges[firsts], edges[lasts + 1]
        elapsed = np.r_[0, np.cumsum(offsets - onsets)]
        early = (edges[pieces.firsts] - onsets.take(over, mode="clip")).clip(0)
        late = (offsets[begun - 1] - edges[pieces.lasts + 1]).clip(0)
        inside = elapsed[begun] - elapsed[over] - early - late
        np.add.at(self.event_time, pieces.rows, inside * (begun > over))

    def add_latencies(self, trials: Pieces, onsets: Sequence[int], edges: Numbers) -> None:
        """To the first coded onset, so that one hidden frame before it does not lose a trial."""
        starts = np.array([*sorted(onsets), len(edges) - 1])
        first = starts[starts.searchsorted(trials.firsts)]
        found = first <= trials.lasts
        np.add.at(self.latency_sum, trials.rows, (edges[first] - edges[trials.firsts]) * found)
        np.add.at(self.latencies, trials.rows, found)
