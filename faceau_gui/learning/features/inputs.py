"""What the classifier sees of a frame: its region's features, then its own measures and start."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.features.face_space import FaceSpace
from faceau_gui.learning.features.last_scan import LastScan
from faceau_gui.learning.priors.inference import SLOPE, Array
from faceau_gui.learning.signals import REGION_ROWS

SCORES = (-1.5, 3.0)
"""A start counts for no more than this, so that a few codes can still overrule it."""
# How far one code may move the weight on each input, where the encoder's features have 1.
_START_SCALE, _MEASURE_SCALE = 0.3, 0.2
_CHUNK = 2048  # frames whose values fit in the processor's cache
_REGIONS = list(REGION_ROWS)


class Inputs:
    """Adds what is known of every frame to the features of a FaceSpace, which keyframes give.

    `homes` is each AU's position in REGION_ROWS. A region gets the starts of its AUs and its own
    measures; with `faces_only`, neither. Learned: `sample_`, the inputs of `sampled`.
    """

    def __init__(
        self,
        faces: FaceSpace,
        homes: Frames,
        *,
        faces_only: bool = False,
        last: LastScan | None = None,
    ) -> None:
        self._last = last or LastScan(keeps=False)
        self.faces, self.tracks, self.sampled = faces, faces.tracks, faces.sampled
        self.started = np.zeros(len(homes), bool)
        for track in self.tracks:
            self.started |= track.features.started
        measures = self.tracks[0].features.measures
        homes = np.r_[homes, [_REGIONS.index(r) for r in measures.regions] if measures else []]
        used = np.r_[self.started, np.ones(len(homes) - len(self.started), bool)] & (not faces_only)
        seen = [
            np.flatnonzero(used & ((homes == region) | (_REGIONS[region] == "face")))
            for region in faces.regions
        ]
        # Regions × the most that one sees. The rest is filled from a last column of zeros.
        self._seen = np.full((len(seen), max(map(len, seen))), len(homes))
        for row, columns in zip(self._seen, seen, strict=True):
            row[: len(columns)] = columns
        self._count = len(homes) + 1

    def fit(self, activity: Array | None = None) -> "Inputs":
        """As `FaceSpace.fit`."""
        self.sample_ = self._joined(self.faces.fit(activity).sample_, *self.sampled)
        return self

    def at(self, tracks: Frames, frames: Frames) -> Array:
        return self._joined(self.faces.at(tracks, frames), tracks, frames)

    def start_scores(self, tracks: Frames, frames: Frames) -> Array:
        """Frames × AUs, and NaN where no suggester knows the AU."""
        scores = np.full((len(frames), len(self.started)), np.nan, np.float32)
        for track in np.unique(tracks) if self.started.any() else ():
            if (start := self.tracks[track].features.start) is not None:
                scores[tracks == track] = start[frames[tracks == track]]
        return _scores(scores)

    def origin(self, columns: Frames, regions: Frames) -> Array:
        """AUs × (dimensions + 1): the weights whose scores are the start's; all 0 without one."""
        own = self._seen[regions] == columns[:, None]
        on_faces = np.zeros((len(columns), self.faces.sample_.shape[2]))
        return np.c_[on_faces, own / _START_SCALE, -1.0 * own.any(1)].astype(np.float32)

    def undamped(self, inputs: Array) -> Array:
        """With extreme faces at their full length again."""
        whole, width = inputs.copy(), self.faces.sample_.shape[2]
        whole[..., :width] *= self.faces.normaliser_.stretch(inputs[..., :width])[..., None]
        return whole

    def scan(self, track: int, function: Callable[[Array, Frames], Array]) -> Array:
        """`function(inputs, keyframes)` over a whole track, blended for every frame."""

        def chunks() -> Iterator[tuple[Array, Frames]]:
            for faces, frames in self.faces.chunks(track):
                yield self._beside(faces, self._values(track, frames)), frames

        features, key = self.tracks[track].features, self.faces.key(track) + self._seen.tobytes()
        return self.faces.blended(
            track, function, self._last.chunks("inputs", features, key, chunks)
        )

    def frame_scores(self, track: int, weights: Array, regions: Frames) -> Array:
        """Frames × AUs: the part of these linear weights' scores that needs no keyframe.

        `weights` is AUs × (dimensions + 1), and `regions` has each one's region.
        """
        features = self.tracks[track].features
        on_values = np.zeros((len(regions), self._count), np.float32)
        own = weights[:, self.faces.sample_.shape[2] : -1]
        np.put_along_axis(on_values, self._seen[regions], own, 1)

        def chunks() -> Iterator[Array]:
            for first in range(0, len(features.has_face), _CHUNK):
                yield self._values(track, slice(first, first + _CHUNK))

        found = self._last.chunks("values", features, self.started.tobytes(), chunks)
        return np.concatenate([values @ on_values.T for values in found])

    def _joined(self, faces: Array, tracks: Frames, frames: Frames) -> Array:
        values = np.empty((len(frames), self._count), np.float32)
        for track in np.unique(tracks):
            values[tracks == track] = self._values(track, frames[tracks == track])
        return self._beside(faces, values)

    def _beside(self, faces: Array, values: Array) -> Array:
        return np.concatenate([faces, values.take(self._seen, 1)], 2)

    def _values(self, track: int, frames: Frames | slice) -> Array:
        """Each AU's start, the measures, and a 0. Rest is 0 too, so unknown values say nothing."""
        features, aus = self.tracks[track].features, len(self.started)
        values = np.zeros((len(features.has_face[frames]), self._count), np.float32)
        if features.start is not None:
            values[:, :aus] = _START_SCALE * (_scores(features.start[frames]) + 1)
        if features.measures:  # torch widens half floats seven times as fast as numpy
            measures = torch.from_numpy(features.measures.values[frames])
            values[:, aus:-1] = measures.float().numpy() * _MEASURE_SCALE
        return torch.from_numpy(values).nan_to_num_().numpy()


def _scores(logits: Array) -> Array:
    return (logits / SLOPE).clip(*SCORES)
