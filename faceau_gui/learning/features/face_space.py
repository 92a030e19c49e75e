"""Each frame's features as the classifier sees them: less the neutral face, and normalised."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Self, cast

import numpy as np
import torch

from faceau_gui.learning.encoders.keyframes import interpolate
from faceau_gui.learning.features.examples import (
    Frames,
    Rows,
    TrackData,
    TrackFeatures,
    evenly,
    sample_frames,
)
from faceau_gui.learning.features.regions import NEUTRAL_SHARE, Normaliser
from faceau_gui.learning.priors.inference import Array

_SAMPLE = 1500
_LEAST_PER_TRACK = 12
_NEUTRAL_FRAMES = 32
_LEAST_CALM_FRAMES = 3
_CALM_SHARE = 0.1
_MOST_ACTIVITY = 0.5
_CHUNK = 1024

Part = Callable[[TrackFeatures], Rows | None]
"""Picks one of a track's arrays."""


class FaceSpace:
    """Gives frames × regions × dimensions for any frames of `tracks`, which are named by position.

    `regions` are positions in REGION_ROWS. Learned: `neutrals_` (tracks × regions × dimensions),
    and `sample_`, the features of the frames `sampled` (tracks, frames).
    """

    def __init__(
        self,
        tracks: Sequence[TrackData],
        regions: Frames,
        part: Part = lambda features: features.regions,
    ) -> None:
        self.tracks = tracks
        self.regions = regions
        # As a slice where it can be, which copies nothing.
        self._kept = slice(len(regions)) if (regions == np.arange(len(regions))).all() else regions
        self._parts = [cast(Rows, part(track.features)) for track in tracks]
        self.sampled = sample_frames([t.features.faces for t in tracks], _SAMPLE, _LEAST_PER_TRACK)
        self._sample = self.raw(*self.sampled)
        self._chosen = self._chosen_neutrals()
        self.needs_guess = any(neutral is None for neutral in self._chosen)

    def fit(self, activity: Array | None = None) -> Self:
        """`activity`, a score for the sample × regions, is for guessing missing neutral faces.

        Without it, no neutral face is subtracted from anyone while any is missing.
        """
        self.neutrals_ = np.zeros((len(self.tracks), *self._sample.shape[1:]), np.float32)
        if self.needs_guess and activity is not None:
            subject = np.unique([track.subject for track in self.tracks], return_inverse=True)[1]
            guesses = _guess_neutrals(self._sample, activity, subject[self.sampled[0]])
            self.neutrals_ = guesses[subject]
        if activity is not None or not self.needs_guess:
            for neutral, chosen in zip(self.neutrals_, self._chosen, strict=True):
                neutral[:] = neutral if chosen is None else chosen
        faces = self.changes()
        self.normaliser_ = Normaliser().fit(faces)
        self.sample_ = self.normaliser_.transform(faces)
        return self

    def changes(self) -> Array:
        """The sample less the neutral faces, before it is normalised."""
        return self._sample - NEUTRAL_SHARE * self.neutrals_[self.sampled[0]]

    def at(self, tracks: Frames, frames: Frames) -> Array:
        return self.transform(self.raw(tracks, frames), tracks)

    def transform(self, raw: Array, tracks: Frames | int) -> Array:
        return self.normaliser_.transform(raw, NEUTRAL_SHARE * self.neutrals_[tracks])

    def raw(self, tracks: Frames, frames: Frames) -> Array:
        """Features as they are stored, blended between keyframes."""
        shape = len(frames), len(self.regions), self._parts[0].shape[2]
        ends, shares = np.empty((2, *shape), np.float32), np.empty(len(frames), np.float32)
        for track in np.unique(tracks):
            own, features = tracks == track, self.tracks[track].features
            position = np.interp(
                frames[own], features.keyframes, np.arange(len(features.keyframes))
            )
            rows = np.stack([np.floor(position), np.ceil(position)]).astype(np.int64)
            ends[:, own], shares[own] = self._rows(track, rows), position % 1
        before, after = torch.from_numpy(ends)
        return before.lerp_(after, torch.from_numpy(shares)[:, None, None]).numpy()

    def scan(
        self, track: int, function: Callable[[Array, Frames], Array], *, normalised: bool = True
    ) -> Array:
        """`function(features, keyframes)` over a whole track, blended for every frame."""
        return self.blended(track, function, self.chunks(track, normalised=normalised))

    def chunks(self, track: int, *, normalised: bool = True) -> Iterator[tuple[Array, Frames]]:
        """A track's features and their keyframes, a few at a time."""
        keyframes, less = (
            self.tracks[track].features.keyframes,
            NEUTRAL_SHARE * self.neutrals_[track],
        )
        for start in range(0, len(keyframes), _CHUNK):
            rows = slice(start, start + _CHUNK)
            raw = self._rows(track, rows)
            yield self.transform(raw, track) if normalised else raw - less, keyframes[rows]

    def blended(
        self,
        track: int,
        function: Callable[[Array, Frames], Array],
        chunks: Iterable[tuple[Array, Frames]],
    ) -> Array:
        features, values = self.tracks[track].features, np.concatenate([*starmap(function, chunks)])
        blended = interpolate(features.keyframes, values, np.arange(len(features.has_face)))
        blended[~features.has_face] = np.nan
        return blended

    def key(self, track: int) -> bytes:
        """Equal for two fits that give a track the same `chunks`."""
        learned = self.normaliser_.mean_, self.normaliser_.energy_, self.normaliser_.scale_
        return b"".join(
            x.tobytes()
            for x in (self.regions, self.neutrals_[track], *(x.numpy() for x in learned))
        )

    def _rows(self, track: int, rows: Frames | slice) -> Array:
        return self._parts[track][rows][..., self._kept, :].astype(np.float32, copy=False)

    def _chosen_neutrals(self) -> list[Array | None]:
        """A track's own neutral frames, or else those of the subject's other tracks."""
        own, of_subject = {}, defaultdict(list)
        for number, track in enumerate(self.tracks):
            if len(track.neutral_frames):
                frames = evenly(track.neutral_frames, _NEUTRAL_FRAMES)
                own[number] = self.raw(np.full(len(frames), number), frames).mean(0)
                of_subject[track.subject].append(own[number])
        shared = {subject: np.mean(faces, axis=0) for subject, faces in of_subject.items()}
        return [own.get(n, shared.get(track.subject)) for n, track in enumerate(self.tracks)]


def _guess_neutrals(faces: Array, activity: Array, subjects: Frames) -> Array:
    """The median of each subject's calmest faces, region by region.

    A subject who is hardly ever calm in a region gets the mean of the others' neutral faces.
    """
    medians = np.zeros((subjects.max() + 1, *faces.shape[1:]), np.float32)
    seen = np.zeros((*medians.shape[:2], 1), bool)
    regions = np.arange(faces.shape[1])
    for subject in np.unique(subjects):
        own = np.flatnonzero(subjects == subject)
        order = own[np.argsort(activity[own], axis=0)]
        levels = activity[order, regions]
        rank = min(len(own), max(_LEAST_CALM_FRAMES, round(_CALM_SHARE * len(own)))) - 1
        counts = (levels <= levels[rank].clip(max=_MOST_ACTIVITY)).sum(0)
        calm = np.arange(max(1, counts.max()))[:, None] < counts
        ranked = np.sort(np.where(calm[..., None], faces[order[: len(calm)], regions], np.inf), 0)
        seen[subject, :, 0] = (2 * counts > rank) & (len(own) >= _LEAST_CALM_FRAMES)
        medians[subject] = (ranked[(counts - 1) // 2, regions] + ranked[counts // 2, regions]) / 2
    everyone = medians.sum(0, where=seen) / np.maximum(seen.sum(0), 1).astype(np.float32)
    return np.where(seen, medians, everyone)
