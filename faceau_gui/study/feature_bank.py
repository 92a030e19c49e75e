"""Every track's reduced features, kept in memory between fits."""

from collections.abc import Sequence

import numpy as np

from faceau_gui.learning.examples import TrackFeatures, evenly
from faceau_gui.learning.features import Array, RegionSpace
from faceau_gui.progress import Progress
from faceau_gui.study.cache import FeatureBlock
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot

_SAMPLE_FRAMES = 1500
_SAMPLE_BLOCKS = 200
# A new space means reading the whole cache again, so it waits for this share of new blocks.
_NEW_SHARE_WHILE_ANALYSING = 1 / 3
_NEW_SHARE_WHEN_DONE = 0.05


class FeatureBank:
    def __init__(self) -> None:
        self._space: RegionSpace | None = None
        self._fitted_on: set[FeatureBlock] = set()
        self._tracks: dict[str, tuple[list[FeatureBlock], TrackFeatures]] = {}

    def features(self, snapshot: Snapshot, progress: Progress) -> dict[str, TrackFeatures]:
        """The tracks that have a face in the cache. Only new blocks are read."""
        cached = [(item, item.cached_blocks()) for item in snapshot.tracks]
        blocks = {block: item.track.subject for item, found in cached for block in found}
        done = all(len(found) == item.block_count for item, found in cached)
        share = _NEW_SHARE_WHEN_DONE if done else _NEW_SHARE_WHILE_ANALYSING
        if self._space is None or len(blocks.keys() - self._fitted_on) > share * len(blocks):
            self._space, self._tracks = _fit_space(blocks, progress), {}
            self._fitted_on = set(blocks)
        if self._space is None:
            return {}
        features = {}
        for done_tracks, (item, found) in enumerate(cached):
            if found:
                progress("Preparing features", done_tracks, len(cached))
                features[item.track.uuid] = self._extended(self._space, item, found, progress)
        return {track: found for track, found in features.items() if len(found.keyframes)}

    def _extended(
        self,
        space: RegionSpace,
        item: TrackSnapshot,
        blocks: list[FeatureBlock],
        progress: Progress,
    ) -> TrackFeatures:
        known, features = self._tracks.get(item.track.uuid, ([], None))
        if features and known == blocks:
            return features
        if features and known == blocks[: len(known)]:
            has_face = features.has_face.copy()
            keyframes, regions = [features.keyframes], [features.regions]
        else:
            has_face = np.zeros(item.media.frame_count, bool)
            known, keyframes, regions = [], [], []
        for block in blocks[len(known) :]:
            progress("Preparing features", 0, 0)
            faces, frames = block.read("has_face", "keyframes")
            has_face[block.first : block.first + len(faces)] = faces
            keyframes.append(frames)
            regions.append(space.transform(block.grids()).astype(np.float16))
        features = TrackFeatures(has_face, np.concatenate(keyframes), np.concatenate(regions))
        self._tracks[item.track.uuid] = blocks, features
        return features


def _fit_space(subjects: dict[FeatureBlock, str], progress: Progress) -> RegionSpace | None:
    """Fit on frames spread over the study. None while no face has been found."""
    blocks: Sequence[FeatureBlock] = [block for block in subjects if block.has_faces]
    blocks = [blocks[index] for index in evenly(np.arange(len(blocks)), _SAMPLE_BLOCKS)]
    if not blocks:
        return None
    sample: list[Array] = []
    for block in blocks:
        progress("Preparing features", len(sample), len(blocks))
        grids = block.grids()
        sample.append(grids[evenly(np.arange(len(grids)), _SAMPLE_FRAMES // len(blocks))])
    numbers = np.unique([subjects[block] for block in blocks], return_inverse=True)[1]
    grids, numbers = np.concatenate(sample), np.repeat(numbers, list(map(len, sample)))
    return RegionSpace().fit(grids, numbers, progress) if len(grids) else None
