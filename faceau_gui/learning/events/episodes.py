"""Episodes: the parts of a track that are held out, and resampled, as one."""

import numpy as np

from faceau_gui.facs.labels import Labels, Mask
from faceau_gui.learning.events.decoding import stretches
from faceau_gui.learning.features.examples import Frames

_LONGEST_EVENT = 10  # seconds


def bridged(labels: Labels, fps: float | None) -> Mask:
    """Frames × AUs inside an event. Present labels with only unknown between may be one event."""
    inside = labels > 0
    for lane, filled in zip(labels.T, inside.T, strict=True) if fps else ():
        known = np.flatnonzero(lane)
        both = (lane[known[:-1]] > 0) & (lane[known[1:]] > 0)
        both &= np.diff(known) <= _LONGEST_EVENT * (fps or 0)
        steps = np.zeros(len(lane), np.int8)
        steps[known[:-1][both]] += 1
        steps[known[1:][both]] -= 1
        filled |= steps.cumsum() > 0
    return inside


def episodes(labels: Labels, fps: float | None) -> Frames:
    """A number for each frame, from 0 upward. Each still is its own episode.

    In video, an episode is a set of overlapping events, of any AUs, and the rest nearest to them.
    """
    frames = np.arange(len(labels))
    if fps is None:
        return frames
    firsts, lasts = stretches(np.logical_or.reduce(bridged(labels, fps), 1), False)
    return np.searchsorted((lasts[:-1] + firsts[1:]) // 2, frames)


def count_events(labels: Labels, fps: float | None) -> Frames:
    """For each AU."""
    return np.array([len(stretches(lane, fps is None)[0]) for lane in bridged(labels, fps).T], int)
