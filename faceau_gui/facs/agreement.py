"""How far two coders agree. Each figure is a number, or the reason why there is none."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import INTENSITIES, SIDES
from faceau_gui.facs.dependencies import ratio
from faceau_gui.facs.labels import PRESENT, Cells, Mask, runs
from faceau_gui.facs.spans import Stretch

Counts = NDArray[np.int64]
Values = NDArray[np.float64]
Figure = float | str

LEVELS = len(INTENSITIES) + 1  # 0 is absent
NO_FRAMES = "no frame was coded by both"
_SLACK = 1e-6  # seconds, so that rounding cannot shut out a frame on the window's edge
_SIDES = np.array(sorted(["", *SIDES]))

# A frame is absent, present, absent near an edge, or present near an edge. Near an edge, the
# coder has both values within the tolerance, so two such frames agree whatever they say.
DISAGREES = np.array([[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 0]])


@dataclass(frozen=True)
class Tally:
    """One AU's counts of frames, each pieces × the first coder's kinds × the second's.

    A piece is some whole events with the rest nearest to them, and is resampled as one.
    """

    kinds: Counts  # as in DISAGREES
    intensity: Counts
    sides: Counts  # of the frames that both coded present
    events: Counts  # the first coder's, the second's, and those that were matched
    onsets: Sequence[float] = ()
    offsets: Sequence[float] = ()

    @classmethod
    def of(
        cls,
        lanes: Sequence[Cells],
        counted: Mask,
        times: Values | None,
        tolerance: float,
        most_pieces: int = 1,
    ) -> "Tally":
        """Stills have no `times`, and so no window and no edges."""
        values = np.array([lane.values for lane in lanes])
        present = (values >= PRESENT) & counted
        # Indexing by a mask would lay the coders side by side, where numpy reduces slowly.
        kept, levels = present.compress(counted, 1), (values.compress(counted, 1) - PRESENT).clip(0)
        piece = _pieces(np.asarray(kept.any(0)), most_pieces, stills=times is None)
        near = 0 if times is None else near_an_edge(kept, times[counted], tolerance)
        sides = np.searchsorted(_SIDES, [lane.sides.compress(present.all(0)) for lane in lanes])
        graded = np.asarray(((levels > 0) == kept).all(0))

        def crossed(own: NDArray[np.integer], size: int, frames: Mask | slice) -> Counts:
            cells = (piece[frames] * size + own[0]) * size + own[1]
            room = (piece.max(initial=0) + 1) * size * size
            return np.bincount(cells, minlength=room).reshape(-1, size, size)

        tables = (
            crossed(kept.astype(np.int8) + 2 * near, len(DISAGREES), slice(None)),
            crossed(levels.compress(graded, 1), LEVELS, graded),
            crossed(sides, len(_SIDES), np.asarray(kept.all(0))),
        )
        if times is None:
            return cls(*tables, np.r_[present.sum(1), present.all(0).sum()])
        first, second = map(runs, present)
        pairs = matched_events(first, second)
        # Where coding starts or stops, the event's own edge was not seen.
        seen = np.r_[counted, False]  # also answers for the frame before the first
        onsets, offsets = (
            [
                float(times[b[edge]] - times[a[edge]])
                for a, b in pairs
                if seen[a[edge] + step] and seen[b[edge] + step]
            ]
            for edge, step in ((0, -1), (1, 1))
        )
        return cls(*tables, np.array([len(first), len(second), len(pairs)]), onsets, offsets)

    @classmethod
    def joined(cls, tallies: Sequence["Tally"], *, as_one: bool = False) -> "Tally":
        """With `as_one`, all their pieces become a single piece."""
        tallies = tallies or [cls.of([Cells.unknown(1)] * 2, np.zeros(1, bool), None, 0)]
        tables = map(
            np.concatenate, zip(*((t.kinds, t.intensity, t.sides) for t in tallies), strict=True)
        )
        kinds, intensity, sides = (t.sum(0, keepdims=True) if as_one else t for t in tables)
        return cls(
            kinds,
            intensity,
            sides,
            np.sum([tally.events for tally in tallies], 0),
            [shift for tally in tallies for shift in tally.onsets],
            [shift for tally in tallies for shift in tally.offsets],
        )


def near_an_edge(present: Mask, times: Values, tolerance: float) -> Mask:
    """Coders × frames on which that coder has both values within the tolerance."""
    near = np.zeros(present.shape, bool)
    for own, marked in zip(present, near, strict=True):
        # Edges are far fewer than frames. A frame must reach the frames on both sides of one.
        before = np.flatnonzero(own[1:] != own[:-1])
        starts = np.searchsorted(times, times[before + 1] - tolerance - _SLACK)
        stops = np.searchsorted(times, times[before] + tolerance + _SLACK, "right")
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            marked[start:stop] = True
    return near


def forgiven(present: Mask, times: Values, tolerance: float) -> Mask:
    """The frames on which two coders differ, but each one's value is near the other."""
    return (present[0] != present[1]) & near_an_edge(present, times, tolerance).all(0)


# These take any number of tables, on the last two axes, and give NaN where there is no figure.


def presence(kinds: Counts | Values) -> Values:
    """The 2 × 2 table of absent and present."""
    return kinds.reshape(*kinds.shape[:-2], 2, 2, 2, 2).sum((-4, -2), np.float64)


def disagreement(table: Counts | Values, disagrees: Counts | None = None) -> tuple[Values, Values]:
    """The share of frames that disagree: as coded, and by chance. By default, all that differ."""
    weights = 1 - np.eye(table.shape[-1]) if disagrees is None else disagrees
    shares = ratio(table, table.sum((-2, -1), keepdims=True))
    chance = ((shares.sum(-1) @ weights) * shares.sum(-2)).sum(-1)
    return (shares * weights).sum((-2, -1)), chance


def cohens_kappa(table: Counts | Values, disagrees: Counts | None = None) -> Values:
    return 1 - ratio(*disagreement(table, disagrees))


def tolerant_kappa(kinds: Counts | Values) -> Values:
    """Kappa in which chance agreement gets the same tolerance as the coders do.

    Chance is the mean agreement over every circular shift of one coder against the other. That
    pairs each frame with every other once, so it is the product of the two coders' totals.
    """
    return cohens_kappa(kinds, DISAGREES)


def exact_kappa(kinds: Counts | Values) -> Values:
    return cohens_kappa(presence(kinds))


def f1(kinds: Counts | Values) -> Values:
    table = presence(kinds)
    return ratio(2 * table[..., 1, 1], table[..., 1, :].sum(-1) + table[..., 1].sum(-1))


def icc(table: Counts | Values) -> Values:
    """ICC(3,1), consistency, from the counts of each pair of evenly spaced scores.

    For two raters, (MS_rows − MS_error) / (MS_rows + MS_error) is 2 cov / (var₁ + var₂).
    """
    shares = ratio(table, table.sum((-2, -1), keepdims=True))
    a, b = (
        scores - (shares * scores).sum((-2, -1), keepdims=True)
        for scores in np.indices(table.shape[-2:])
    )
    return ratio(2 * (shares * a * b).sum((-2, -1)), (shares * (a * a + b * b)).sum((-2, -1)))


def figures(tally: Tally) -> dict[str, Figure]:
    kinds, levels, sides = tally.kinds.sum(0), tally.intensity.sum(0), tally.sides.sum(0)
    table, frames = presence(kinds), kinds.sum()
    state = "absent" if table[0, 0] else "present"
    constant = f"both coded every frame {state}, so chance agreement is 1"
    wide = "the tolerance reaches an edge from every frame, so chance agreement is 1"
    graded = levels[1:].any() and levels[:, 1:].any()  # absences alone say nothing of intensity
    sided = sides[0, 0] < sides.sum()
    no_side = "neither gave a side" if sides.any() else "no frame is present for both"
    found: dict[str, Figure] = {
        "kappa": _or(tolerant_kappa(kinds), constant if frames in table.diagonal() else wide),
        "kappa_exact": _or(exact_kappa(kinds), constant),
        "f1": _or(f1(kinds), "neither coded it present"),
        "icc": _icc_or_reason(levels) if graded else "one coder or both gave no intensities here",
        "icc_graded": _icc_or_reason(levels[1:, 1:]),
        "side_agreement": float(1 - disagreement(sides)[0]) if sided else no_side,
        "side_kappa": _or(cohens_kappa(sides), "both gave one side only") if sided else no_side,
    }
    for edge, shifts in (("onset", tally.onsets), ("offset", tally.offsets)):
        none = f"no event that both coded has a visible {edge}"
        found[f"{edge}_difference"] = float(np.mean(np.abs(shifts))) if shifts else none
        found[f"{edge}_bias"] = float(np.mean(shifts)) if shifts else none
    shares = {
        "observed_agreement": 1 - disagreement(kinds, DISAGREES)[0],
        "chance_agreement": 1 - disagreement(kinds, DISAGREES)[1],
        "base_rate_a": ratio(table[1].sum(), frames),
        "base_rate_b": ratio(table[:, 1].sum(), frames),
    }
    found |= {name: float(share) for name, share in shares.items()}
    return found if frames else dict.fromkeys(found, NO_FRAMES)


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


def _pieces(active: Mask, most: int, *, stills: bool) -> Counts:
    """A number for each frame. Pieces part halfway between two events."""
    if stills:
        cuts = np.flatnonzero(active)[1:]
    else:
        events = np.array(runs(active), np.int64).reshape(-1, 2)
        cuts = (events[:-1, 1] + events[1:, 0] + 1) // 2
    pieces = np.arange(len(cuts) + 1) * min(most, len(cuts) + 1) // (len(cuts) + 1)
    return pieces.repeat(np.diff([0, *cuts, len(active)]))


def _icc_or_reason(table: Counts) -> Figure:
    if table.sum() < 2:
        return "fewer than two frames were graded by both"
    return "neither coder's intensity varies" if np.count_nonzero(table) == 1 else float(icc(table))


def _or(value: Values, reason: str) -> Figure:
    return reason if np.isnan(value) else float(value)
