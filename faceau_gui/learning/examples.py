"""A track as the learner sees it, and the frames that are drawn from it for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.keyframes import interpolate

MOST_EXAMPLES = 4000
_MOMENT = 0.2  # seconds; frames closer than this are as good as copies

Frames = NDArray[np.int64]


@dataclass(frozen=True)
class TrackFeatures:
    """`regions` is keyframes × regions × dimensions; `has_face` has an entry for every frame."""

    has_face: NDArray[np.bool_]
    keyframes: Frames
    regions: NDArray[np.floating]

    def at(self, frames: Frames) -> NDArray[np.float32]:
        return interpolate(self.keyframes, self.regions, frames)


@dataclass(frozen=True)
class TrackData:
    """`labels` is frames × AUs, and 0 wherever there is no face. `fps` is None for stills."""

    subject: str
    features: TrackFeatures
    labels: Labels
    neutral_frames: Frames
    fps: float | None


@dataclass(frozen=True)
class Examples:
    """Frames of one track, with a weight for each of their labels (frames × AUs)."""

    frames: Frames
    labels: Labels
    weights: NDArray[np.float32]


def labelled_runs(labels: Labels, stills: bool) -> tuple[Frames, Frames]:
    """The first frame and length of each run of one AU's label. Every still is its own run."""
    if stills:
        firsts = np.flatnonzero(labels)
        return firsts, np.ones_like(firsts)
    bounds = np.flatnonzero(np.diff(labels, prepend=np.int8(0), append=np.int8(0)))
    labelled = labels[bounds[:-1]] != 0
    return bounds[:-1][labelled], np.diff(bounds)[labelled]


def draw_examples(tracks: Sequence[TrackData], most: int = MOST_EXAMPLES) -> list[Examples]:
    """Spread examples over events, since the frames of one event are near copies.

    A run weighs the square root of its length in moments, shared among the frames drawn from
    it. When there are too many, each AU's present and absent runs are thinned to an equal
    share, so rare AUs keep all of theirs.
    """
    runs = [[labelled_runs(lane, t.fps is None) for lane in t.labels.T] for t in tracks]
    wanted = np.zeros((tracks[0].labels.shape[1], 2))
    for track, lanes in zip(tracks, runs, strict=True):
        for au, (firsts, lengths) in enumerate(lanes):
            present = (track.labels[firsts, au] > 0).astype(np.int64)
            wanted[au] += np.bincount(present, _frames_wanted(lengths), minlength=2)
    rates = np.minimum(1, _equal_share(wanted.ravel(), most) / np.maximum(wanted, 1))
    random = np.random.default_rng(0)
    return [_draw(track, lanes, rates, random) for track, lanes in zip(tracks, runs, strict=True)]


def evenly(frames: Frames, most: int) -> Frames:
    return frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(np.int64)]


def _frames_wanted(lengths: Frames) -> NDArray[np.float64]:
    return np.minimum(lengths, np.ceil(3 * np.sqrt(lengths)))


def _equal_share(wanted: NDArray[np.float64], total: int) -> float:
    """The largest cap under which the capped wishes add up to `total` at most."""
    wishes = np.sort(wanted)
    caps = (total - (np.cumsum(wishes) - wishes)) / np.arange(len(wishes), 0, -1)
    return float(caps.max())


def _draw(
    track: TrackData,
    lanes: Sequence[tuple[Frames, Frames]],
    rates: NDArray[np.float64],
    random: np.random.Generator,
) -> Examples:
    drawn = []
    for au, (firsts, lengths) in enumerate(lanes):
        rate = rates[au, (track.labels[firsts, au] > 0).astype(np.int64)]
        counts = (_frames_wanted(lengths) * rate + random.random(len(firsts))).astype(np.int64)
        run = np.repeat(np.arange(len(firsts)), counts)
        place = np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
        drawn.append(firsts[run] + ((place + 0.5) * lengths[run] / counts[run]).astype(np.int64))
    frames = np.unique(np.concatenate(drawn))
    labels = track.labels[frames]
    weights = np.zeros(labels.shape, np.float32)
    for au, (firsts, lengths) in enumerate(lanes):
        known = labels[:, au] != 0
        run = np.searchsorted(firsts, frames[known], side="right") - 1
        moments = np.maximum(1, lengths[run] / (_MOMENT * (track.fps or 1 / _MOMENT)))
        weights[known, au] = np.sqrt(moments) / np.bincount(run)[run]
    return Examples(frames, labels, weights)
