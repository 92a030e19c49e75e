"""A track as the learner sees it, and the frames that are drawn from it for training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Labels, changes
from faceau_gui.learning.priors.inference import Array
from faceau_gui.learning.signals import Measures

MOST_EXAMPLES = 3000
_MOMENT = 0.2  # seconds; frames closer than this are as good as copies
_IRRATIONALS = np.array([[0.6180339887, 0.4142135624], [0.7548776662, 0.5698402910]])

Frames = NDArray[np.int64]


class Rows(Protocol):
    """An array, or something that reads its rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, rows: Frames | slice, /) -> NDArray[np.floating]: ...


@dataclass(frozen=True)
class TrackFeatures:
    """`has_face`, `measures` and `start` have an entry for every frame.

    `regions` and `asymmetry` are keyframes × regions × dimensions, from the sum and from the
    difference of the face's halves. `start` is frames × AUs: a suggester's log-odds, or NaN.
    """

    has_face: NDArray[np.bool_]
    keyframes: Frames
    regions: Rows
    asymmetry: Rows | None = None
    measures: Measures | None = None
    start: Array | None = None

    @cached_property
    def faces(self) -> Frames:
        return np.flatnonzero(self.has_face)

    @cached_property
    def started(self) -> NDArray[np.bool_]:
        """For each AU, whether a suggester knows it here."""
        return np.asarray(self.start is not None and np.isfinite(self.start).any(0))


@dataclass(frozen=True)
class TrackData:
    """`labels` is frames × AUs, and 0 wherever there is no face. `fps` is None for stills.

    `graded_events` has a row for each event, or each part of one with its own grade: the label
    column, first and last frame, grade (1–5, or 0 if ungraded) and side (+1 left, −1 right, or 0).
    """

    subject: str
    features: TrackFeatures
    labels: Labels
    neutral_frames: Frames
    fps: float | None
    graded_events: Frames = field(default_factory=lambda: np.zeros((0, 5), np.int64))

    @cached_property
    def runs(self) -> Frames:
        return label_runs(self.labels, self.fps is None)


@dataclass(frozen=True)
class Examples:
    """Labelled frames, in order of track and frame. The other arrays are examples × AUs.

    `weights` is how much each label tells, `coverage` how many frames it stands for, and
    `firsts` and `lasts` are the ends of its run.
    """

    tracks: Frames
    frames: Frames
    labels: Labels
    weights: Array
    coverage: Array
    firsts: Frames
    lasts: Frames


def labelled_runs(labels: Labels, stills: bool) -> tuple[Frames, Frames]:
    """The first frame and length of each run of one AU's label. Every still is its own run."""
    if stills:
        firsts = np.flatnonzero(labels)
        return firsts, np.ones_like(firsts)
    bounds = changes(labels)
    labelled = labels[bounds[:-1]] != 0
    return bounds[:-1][labelled], np.diff(bounds)[labelled]


def label_runs(labels: Labels, stills: bool) -> Frames:
    """Every AU's runs, in order, as four rows: column, first frame, length, and 1 if present."""
    lanes = np.pad(labels.T, ((0, 0), (0, 1))).ravel()
    starts, lengths = labelled_runs(lanes, stills)
    return np.stack([*np.divmod(starts, len(labels) + 1), lengths, lanes[starts] > 0])


def count_runs(runs: Frames, aus: int) -> Frames:
    """AUs × (present, absent)."""
    return np.bincount(2 * runs[0] + 1 - runs[3], minlength=2 * aus).reshape(aus, 2)


def draw_examples(
    tracks: Sequence[TrackData], columns: Frames, most: int = MOST_EXAMPLES
) -> Examples:
    """Spread examples of these AUs over events, since the frames of one event are near copies.

    A run weighs the square root of its length in moments, shared among the frames drawn from
    it. When there are too many, each AU's present and absent runs are thinned to an equal
    share, so rare AUs keep all of theirs. With no labels, there is one example that tells nothing.
    """
    runs = np.hstack([track.runs for track in tracks])
    owner = np.repeat(np.arange(len(tracks)), [track.runs.shape[1] for track in tracks])
    chosen = np.isin(runs[0], columns)
    (column, first, length, present), owner = runs[:, chosen], owner[chosen]
    if not chosen.any():
        nothing = np.zeros((1, len(columns)), np.int64)
        face, labels = tracks[0].features.faces[:1], nothing.astype(np.int8)
        weights = nothing.astype(np.float32)
        return Examples(nothing[:, 0], face, labels, weights, weights, nothing, nothing)
    stride = max(len(track.labels) for track in tracks)
    start = owner * stride + first  # frames of all tracks on one line

    wanted, kind = np.minimum(length, np.ceil(3 * np.sqrt(length))), 2 * column + present
    totals = np.bincount(kind, wanted, minlength=1)
    kept = np.minimum(1, _equal_share(totals, most) / totals[kind])
    # Hashes of the place, not a random stream, so that an edit elsewhere redraws nothing.
    chance, phase = (np.c_[first, owner] @ _IRRATIONALS).T % 1
    counts = (wanted * kept + chance).astype(np.int64)
    # With a frame or two from each run, its middle alone would show no onset and no offset.
    phase[kept == 1] = 0.5
    run = np.repeat(np.arange(len(start)), counts)
    place = np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
    drawn = np.unique(
        start[run] + ((place + phase[run]) * length[run] / counts[run]).astype(np.int64)
    )

    runs_at = np.zeros((len(drawn), len(columns)), np.int64)
    for lane, au in zip(runs_at.T, columns, strict=True):
        own = np.flatnonzero(column == au)
        lane[:] = own[np.searchsorted(start[own], drawn, side="right") - 1] if len(own) else 0
    offset = drawn[:, None] - start[runs_at]
    known = (offset >= 0) & (offset < length[runs_at]) & (column[runs_at] == columns)
    shares = known / np.maximum(1, np.bincount(runs_at[known], minlength=len(start)))[runs_at]
    moment = np.array([_MOMENT * track.fps if track.fps else 1 for track in tracks])
    return Examples(
        *np.divmod(drawn, stride),
        (known * (2 * present[runs_at] - 1)).astype(np.int8),
        (shares * np.sqrt(np.maximum(1, length / moment[owner]))[runs_at]).astype(np.float32),
        (shares * length[runs_at]).astype(np.float32),
        first[runs_at],
        (first + length - 1)[runs_at],
    )


def sample_frames(tracks: Sequence[Frames], most: int, least: int) -> tuple[Frames, Frames]:
    """Tracks and frames: an equal share of each track's frames, and at least `least`."""
    share = max(least, _equal_share(np.array(list(map(len, tracks))), most))
    frames = [evenly(track, int(share)) for track in tracks]
    return np.repeat(np.arange(len(tracks)), list(map(len, frames))), np.concatenate(frames)


def evenly(frames: Frames, most: int) -> Frames:
    return frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(np.int64)]


def _equal_share(wanted: NDArray[np.number], total: int) -> float:
    """The largest cap under which the capped wishes add up to `total` at most."""
    wishes = np.sort(wanted)
    caps = (total - (np.cumsum(wishes) - wishes)) / np.arange(len(wishes), 0, -1)
    return float(caps.max())
