"""From an AU's level to whole events, as a coder would draw them.

A level of 1 says that the AU is present. But an event begins at its first trace and ends at its
last, and a flicker over 1 is none.
"""

import numpy as np

from faceau_gui.facs.labels import Mask
from faceau_gui.learning.events.decoding import stretches, summarise
from faceau_gui.learning.events.edges import Curve
from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.priors.inference import Array

TRACE = 0.45
_INSIDE, _OUTSIDE = 1.05, 0.9
_BRIDGED_SECONDS, _DIP_SECONDS = 0.15, 0.7

# Closure is the share of the lids' usual gap that has gone.
_BLINK_CLOSURE, _BLINK_EDGE = 0.3, 0.12
_BLINK_NOISE = 5.0  # deviations
_OPEN_SECONDS, LONGEST_BLINK = 0.35, 0.5
_CLOSING_SECONDS, _OPENING_SECONDS = (0.04, 0.13), (0.1, 0.22)


def whole_events(level: Curve, fps: float, shortest: float, trace: float = TRACE) -> Array:
    """The level, but over 1 on the frames of events and on no others. `shortest` is in seconds."""
    firsts, lasts = stretches(level > trace, False)
    strong = np.r_[0, np.cumsum(level > 1)]
    keep = strong[lasts + 1] - strong[firsts] >= max(1, shortest * fps)
    firsts, lasts = firsts[keep], lasts[keep]
    gaps = (firsts[1:] - lasts[:-1]) / fps
    valleys = np.fmin.reduceat(level, lasts)[:-1] if len(gaps) else gaps
    # An action that weakens for a moment, without coming to rest, is still one event.
    eased = (gaps <= _DIP_SECONDS) & (valleys > 0) & (trace == TRACE)
    known = np.r_[0, np.isnan(level).cumsum()]
    unbroken = known[firsts[1:]] == known[lasts[:-1]]
    joined = np.flatnonzero(((gaps <= _BRIDGED_SECONDS) | eased) & unbroken)
    inside = _mask(np.delete(firsts, joined + 1), np.delete(lasts, joined), len(level))
    return _lifted(level, inside, trace)


def smoothed(level: Curve, frames: float) -> Array:
    """By a Gaussian of this width, which leaves gaps as they are."""
    reach = int(2 * frames + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(frames, 0.1)) ** 2)
    total, weight = (
        np.convolve(x, kernel)[reach : reach + len(level)]
        for x in (np.nan_to_num(level), np.isfinite(level))
    )
    return np.where(np.isnan(level), level, total / weight.clip(1e-6)).astype(np.float32)


def bridged(level: Curve, hidden: Mask) -> Curve:
    """A straight line takes the place of the hidden frames."""
    known = np.flatnonzero(~hidden & np.isfinite(level))
    if not len(known) or not hidden.any():
        return level
    level = level.copy()
    level[hidden] = np.interp(np.flatnonzero(hidden), known, level[known])
    return level


def blinks(openness: Curve, fps: float) -> Array:
    """AU45's level, from how open the eyes are, where 0 is shut.

    A blink is a dip below the lids' level on both sides of it, so a glance down or a squint is
    none. It lasts from the lid's first movement until the eye is open again.
    """
    reach = max(1, round(_OPEN_SECONDS * fps))
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(openness, reach, constant_values=np.nan), reach + 1
    )
    highest = np.fmax.reduce(windows, 1)
    before, after = highest[: len(openness)], highest[reach:]
    # Where the video begins or ends in a blink, its other side has to do.
    before[:1], after[-1:] = after[:1], before[-1:]
    closure = 1 - openness / np.minimum(before, after).clip(0.3)
    closure[(np.minimum(before, after) < 0.3) & np.isfinite(openness)] = 0
    steps = np.abs(np.diff(openness[np.isfinite(openness)]))
    least = max(_BLINK_CLOSURE, _BLINK_NOISE * float(np.median(steps))) if len(steps) else 1
    firsts, lasts = stretches(closure > least, False)
    peaks = summarise(closure, firsts, lasts)[1]
    edges = [_blink_edges(openness, peak, (before[peak], after[peak]), fps) for peak in peaks]
    onsets, offsets = np.array(list(filter(None, edges)), np.int64).reshape(-1, 2).T
    offsets[:-1] = np.minimum(offsets[:-1], onsets[1:] - 2)  # a double blink is two events
    return _lifted((closure / least).clip(0), _mask(onsets, offsets, len(openness)), trace=0)


def _blink_edges(
    openness: Curve, peak: int, open_at: tuple[float, float], fps: float
) -> tuple[int, int] | None:
    """None if the eyes stay shut for too long."""
    reaches, shut = [], -1
    sides = openness[peak::-1], openness[peak:]
    for side, level, (least, most) in zip(
        sides, open_at, (_CLOSING_SECONDS, _OPENING_SECONDS), strict=True
    ):
        share = (level - side[: round(fps)]) / max(level - side[0], 1e-6)
        half, edge = (int(np.append(~(share > s), True).argmax()) for s in (0.7, _BLINK_EDGE))
        shut += half
        reach = np.clip(edge, round(least * fps), half - 1 + round(most * fps))
        reaches.append(min(int(reach), len(side) - 1))
    return (peak - reaches[0], peak + reaches[1]) if shut < LONGEST_BLINK * fps else None


def _mask(firsts: Frames, lasts: Frames, frames: int) -> Mask:
    steps = np.zeros(frames + 1, np.int64)
    np.add.at(steps, firsts[firsts <= lasts], 1)
    np.add.at(steps, lasts[firsts <= lasts] + 1, -1)
    return steps[:-1].cumsum() > 0


def _lifted(level: Curve, inside: Mask, trace: float) -> Array:
    """Inside an event the curve keeps its shape, so that its peak is still the apex."""
    lifted = np.maximum(level + _INSIDE - trace, _INSIDE)
    return np.where(inside, lifted, level.clip(max=_OUTSIDE)).astype(np.float32)
