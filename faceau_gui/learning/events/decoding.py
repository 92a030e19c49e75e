"""From frame-by-frame log-odds to events."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faceau_gui.facs.labels import Mask, changes
from faceau_gui.learning.features.examples import Frames, TrackData
from faceau_gui.learning.priors.inference import Array

_USUAL_EVENT = 0.1  # seconds; any AU may be as brief as this until its events have been coded
_STARTED_EVENT = 0.2  # a start gives whole events, and a few codes must not make it flicker
_COST_PER_SECOND = 0.1
_MOST_COST = 0.15


@dataclass(frozen=True)
class Prediction:
    """The model's view of a track. Arrays are frames × AUs, and NaN where there is no face.

    `grades` (1–5) and `sides` (+1 left, −1 right) are also NaN for an AU with no such codes.
    """

    logits: Array
    fps: float | None
    grades: Array | None = None
    sides: Array | None = None


def switch_costs(tracks: Sequence[TrackData], columns: Frames, started: Mask) -> Array:
    """The evidence, in log-odds × seconds, that each AU needs to start or to stop.

    It grows with the length of the AU's shorter coded events, so a blink needs little.
    `started` has an entry for every AU.
    """
    column, first, length, _ = runs = np.hstack([track.runs for track in tracks])
    counts = [track.runs.shape[1] for track in tracks]
    owner = np.repeat(np.arange(len(tracks)), counts)
    seconds = length / np.repeat([track.fps or np.nan for track in tracks], counts)
    touch = (np.diff(column) == 0) & (np.diff(owner) == 0) & (np.diff(first) == length[:-1])
    whole = np.r_[False, touch] & np.r_[touch, False] & (runs[3] > 0) & np.isfinite(seconds)
    prior = np.where(started, _STARTED_EVENT, _USUAL_EVENT)
    usual = [np.quantile(np.r_[seconds[whole & (column == c)], prior[c]], 0.25) for c in columns]
    return np.minimum(_COST_PER_SECOND * np.array(usual, np.float32), _MOST_COST)


def decode(margins: Array, cost: float) -> Mask:
    """The frames that maximise Σ margins − cost · switches. NaN, for no face, is never chosen.

    This is the Viterbi path of two states. It can only switch where the margin changes sign, so
    each run of one sign is a single step.
    """
    above = margins >= 0
    if not cost or not above.any():
        return above
    bounds = changes(above + np.int8(1))
    starts = bounds[:-1]
    gains = np.minimum(np.fmax(np.add.reduceat(margins, starts), -3 * cost), 3 * cost)
    # The lead of "on" over "off" follows d ← clip(d, ±cost) + gain. Such maps compose to one of
    # the same form, so doubling gives every step's lead with no loop over steps.
    add, low, high = gains.copy(), gains - cost, gains + cost
    for reach in (2**power for power in range(len(gains).bit_length())):
        later = slice(reach, None)
        low[later], high[later] = (
            np.minimum(np.maximum(bound[:-reach] + add[later], low[later]), high[later])
            for bound in (low, high)
        )
        add[later] = add[later] + add[:-reach]
    lead = add.clip(low, high)
    # Going back, a step with no clear lead takes the state of the next one.
    settled = np.flatnonzero(np.append(np.abs(lead[:-1]) > cost, True))
    ends = np.append(0, bounds[settled + 1])
    return np.repeat(lead[settled] > 0, ends[1:] - ends[:-1])


def stretches(mask: Mask, stills: bool) -> tuple[Frames, Frames]:
    """The first and last frames of the runs of `mask`. Every still is its own run."""
    if stills:
        return np.flatnonzero(mask), np.flatnonzero(mask)
    edges = changes(mask)
    return edges[::2], edges[1::2] - 1


def summarise(values: Array, firsts: Frames, lasts: Frames) -> tuple[Array, Frames]:
    """The mean of `values` on each stretch, and the frame of its peak."""
    if not len(firsts):
        return values[:0], firsts
    lengths = lasts - firsts + 1
    starts = np.cumsum(lengths) - lengths
    frames = np.arange(lengths.sum()) + np.repeat(firsts - starts, lengths)
    inside = values[frames]
    top = np.flatnonzero(~(inside < np.repeat(np.maximum.reduceat(inside, starts), lengths)))
    means = (np.add.reduceat(inside, starts) / lengths).astype(np.float32)
    return means, frames[top[np.searchsorted(top, starts)]]
