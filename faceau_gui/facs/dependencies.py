"""How often one AU is present when another is, and how far those shares can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.segments import Segments, Whole

FEW_EVENTS = 5
_Z = 1.96  # a 95% interval

Shares = NDArray[np.float64]


@dataclass(frozen=True)
class Dependencies:
    """Counts behind P(AU j | AU i), in row i and column j.

    Each cell counts only frames on which both AUs are known. `events` are those of AU i with
    such a frame, and `events_with` those among them that show AU j. `effective_events` is
    (Σ length)² / Σ length² over these events: one long event among short ones counts about once.
    """

    aus: Sequence[int]
    both_known: Whole
    given_present: Whole
    both_present: Whole
    events: Whole
    events_with: Whole
    effective_events: Shares

    @classmethod
    def count(cls, segments: Segments) -> "Dependencies":
        labels, size = segments.labels, len(segments.aus)
        known, present = segments.frames(labels != 0), segments.frames(labels > 0)
        given, both, events, events_with, squares = np.zeros((5, size, size), np.int64)
        for row in range(size):
            runs = segments.events(row)
            lengths, shown = runs.total(known), runs.total(present)
            given[row], both[row], squares[row] = lengths.sum(0), shown.sum(0), (lengths**2).sum(0)
            events[row], events_with[row] = (lengths > 0).sum(0), (shown > 0).sum(0)
        both_known = (known.T.astype(np.float64) @ (labels != 0)).astype(np.int64)
        effective = given**2 / np.maximum(squares, 1)
        return cls(segments.aus, both_known, given, both, events, events_with, effective)

    @property
    def probabilities(self) -> Shares:
        """NaN where no frame counts: an empty cell is not zero."""
        return ratio(self.both_present, self.given_present)

    @property
    def base_rates(self) -> Shares:
        """P(AU j) on the frames where AU i is known too."""
        return ratio(self.given_present.T, self.both_known)

    @property
    def intervals(self) -> Shares:
        """Lower and upper ends. The frames of an event are taken for copies of each other."""
        return wilson(self.probabilities, self.effective_events)

    @property
    def never_absent(self) -> list[int]:
        known, present = self.both_known.diagonal(), self.both_present.diagonal()
        return list(compress(self.aus, (known == present) & (present > 0)))


def ratio(above: NDArray[np.number], below: NDArray[np.number]) -> Shares:
    """NaN where `below` is zero."""
    return above / np.where(below, below, np.nan)


def wilson(shares: Shares, trials: NDArray[np.number]) -> Shares:
    """Wilson's score interval, as lower and upper ends."""
    pull = ratio(np.array(_Z**2), trials)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return ((shares + pull / 2 + np.stack([-reach, reach])) / (1 + pull)).clip(0, 1)


def difference_intervals(first: Dependencies, second: Dependencies) -> Shares:
    """Newcombe's interval for the difference between two independent samples."""
    ours = first.intervals - first.probabilities
    theirs = (second.intervals - second.probabilities)[::-1]
    below, above = np.hypot(ours, theirs)
    return first.probabilities - second.probabilities + np.stack([-below, above])
