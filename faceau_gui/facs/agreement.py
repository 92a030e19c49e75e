"""How far two coders agree. Each figure is a number, or the reason why there is none."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Stretch

Mask = NDArray[np.bool_]
Counts = NDArray[np.int64]
Figure = float | str

LEVELS = len(INTENSITIES) + 1  # 0 is absent
NO_FRAMES = "no frame was coded by both"
_SLACK = 1e-6  # seconds, so that rounding cannot shut out a frame on the window's edge


@dataclass
class Tally:
    """One AU's counts, summed over tracks. Rows are the first coder's, columns the second's."""

    presence: Counts = field(default_factory=lambda: np.zeros((2, 2), np.int64))
    intensity: Counts = field(default_factory=lambda: np.zeros((LEVELS, LEVELS), np.int64))
    forgiven: int = 0
    events: Counts = field(default_factory=lambda: np.zeros(2, np.int64))
    matched: int = 0
    onsets: list[float] = field(default_factory=list)
    offsets: list[float] = field(default_factory=list)

    def add(
        self,
        present: Mask,
        levels: NDArray[np.int8],
        counted: Mask,
        times: NDArray[np.float64] | None,
        tolerance: float,
    ) -> None:
        """`present` and `levels` are coders × frames, and a level below 0 is ungraded.

        Stills have no `times`, and so no window and no edges.
        """
        present = present & counted
        self.presence += _crossed(present[:, counted], 2)
        self.intensity += _crossed(levels[:, counted & (levels >= 0).all(0)], LEVELS)
        if times is None:
            self.events += present.sum(1)
            self.matched += int(present.all(0).sum())
            return
        self.forgiven += int(forgiven(present[:, counted], times[counted], tolerance).sum())
        first, second = map(runs, present)
        self.events += (len(first), len(second))
        seen = np.r_[counted, False]  # also answers for the frame before the first
        for a, b in matched_events(first, second):
            self.matched += 1
            # Where coding starts or stops, the event's own edge was not seen.
            if seen[a[0] - 1] and seen[b[0] - 1]:
                self.onsets.append(float(times[b[0]] - times[a[0]]))
            if seen[a[1] + 1] and seen[b[1] + 1]:
                self.offsets.append(float(times[b[1]] - times[a[1]]))


def forgiven(present: Mask, times: NDArray[np.float64], tolerance: float) -> Mask:
    """Of the frames on which two coders differ, those on which each one's value is near the other.

    There are only two values, so that is where both coders have both within the window.
    """
    differ = present[0] != present[1]
    low = np.searchsorted(times, times[differ] - tolerance - _SLACK)
    high = np.searchsorted(times, times[differ] + tolerance + _SLACK, "right")
    totals = np.pad(present.cumsum(1), ((0, 0), (1, 0)))
    near = totals[:, high] - totals[:, low]
    differ[differ] = ((near > 0) & (near < high - low)).all(0)
    return differ


def kappa(presence: Counts, forgiven: int = 0) -> Figure:
    """Cohen's kappa. Forgiven frames count as agreed; chance comes from the untouched rates."""
    total = int(presence.sum())
    if not total:
        return NO_FRAMES
    if total in presence.diagonal():
        state = "absent" if presence[0, 0] else "present"
        return f"both coded every frame {state}, so chance agreement is 1"
    chance = (presence.sum(1) / total) @ (presence.sum(0) / total)
    return float(((presence.trace() + forgiven) / total - chance) / (1 - chance))


def f1(presence: Counts) -> Figure:
    both, either = int(presence[1, 1]), int(presence.sum() - presence[0, 0])
    if not either:
        return "neither coded it present" if presence.any() else NO_FRAMES
    return 2 * both / (both + either)


def icc(table: Counts) -> Figure:
    """ICC(3,1), consistency, from the counts of each pair of evenly spaced scores.

    For two raters, (MS_rows − MS_error) / (MS_rows + MS_error) is 2 cov / (var₁ + var₂).
    """
    if table.sum() < 2:
        return "fewer than two frames were graded by both"
    if np.count_nonzero(table) == 1:
        return "neither coder's intensity varies"
    scores = np.indices(table.shape).reshape(2, -1)
    spread = np.cov(scores, fweights=table.ravel())
    return float(2 * spread[0, 1] / spread.trace())


def intensity_icc(table: Counts) -> Figure:
    """With absent as 0. Absences alone would say nothing of intensity."""
    if not (table[1:].any() and table[:, 1:].any()):
        return "one coder or both gave no intensities here"
    return icc(table)


def matched_events(
    first: Sequence[Stretch], second: Sequence[Stretch]
) -> list[tuple[Stretch, Stretch]]:
    """Pairs of events that overlap, the longest overlap first, with no event used twice."""
    starts, ends = [b[0] for b in second], [b[1] for b in second]
    pairs = [
        (a, b) for a in first for b in second[bisect_left(ends, a[0]) : bisect_right(starts, a[1])]
    ]
    pairs.sort(key=lambda pair: max(pair[0][0], pair[1][0]) - min(pair[0][1], pair[1][1]))
    matched: dict[Stretch, Stretch] = {}
    used = set()
    for a, b in pairs:
        if a not in matched and b not in used:
            matched[a] = b
            used.add(b)
    return sorted(matched.items())


def agreement_ratios(present: Mask, *, stills: bool) -> NDArray[np.float64]:
    """For each facial event, 2 × AUs that both scored ÷ all AUs scored.

    `present` is coders × frames × AUs. An event lasts as long as either coder has any AU present.
    """
    active = np.asarray(present.any((0, 2)))
    starts = np.flatnonzero(active).tolist() if stills else [first for first, _ in runs(active)]
    if not starts:
        return np.zeros(0)
    scored = np.logical_or.reduceat(present, starts, axis=1)
    return 2 * scored.all(0).sum(1) / scored.sum((0, 2))


def _crossed(values: Mask | NDArray[np.int8], size: int) -> Counts:
    pairs = values[0].astype(np.int64) * size + values[1]
    return np.bincount(pairs, minlength=size * size).reshape(size, size)
