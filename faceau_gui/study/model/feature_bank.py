"""Every track's reduced features, kept in memory between fits."""

import numpy as np
import torch

from faceau_gui.learning.examples import Frames, TrackFeatures, evenly
from faceau_gui.learning.features import NEUTRAL_SHARE, Normaliser, RegionSpace
from faceau_gui.learning.inference import Array
from faceau_gui.learning.network import Network, pretrain
from faceau_gui.learning.saved import SavedModel
from faceau_gui.progress import Progress
from faceau_gui.study.faces.cache import FeatureBlock
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot

_SAMPLE_FRAMES = 1500
_SAMPLE_BLOCKS = 200
_ASYMMETRY_DIMENSIONS = 24
# A new space means reading the whole cache again, so during analysis it waits for this share of
# new blocks. After it, the space is the one that a fresh start would fit.
_NEW_SHARE = 1 / 3

Blocks = list[FeatureBlock]


class FeatureBank:
    """For one encoder and starting model. With the paper's, `network` is pre-trained."""

    def __init__(self, encoder: str, starter: SavedModel | None = None) -> None:
        self.encoder, self.starter = encoder, starter
        self.network: Network | None = None
        self._spaces: list[RegionSpace] = []
        self._fitted_on: list[tuple[str, Blocks]] = []
        self._tracks: dict[str, tuple[Blocks, TrackFeatures]] = {}

    def features(self, snapshot: Snapshot, progress: Progress) -> dict[str, TrackFeatures]:
        """The tracks that have a face in the cache. Only new blocks are read."""
        cached = [(item, self._cached_blocks(item)) for item in snapshot.tracks]
        blocks = [(item.track.subject, found) for item, found in cached if found]
        done = all(len(found) == item.block_count for item, found in cached)
        if blocks != self._fitted_on and (done or not self._spaces or self._outgrown(blocks)):
            self._spaces, self.network = self._fit_spaces(blocks, progress)
            self._tracks = {}
            self._fitted_on = blocks
        features = {}
        for done_tracks, (item, found) in enumerate(cached):
            if found and self._spaces:
                progress("Preparing features", done_tracks, len(cached))
                features[item.track.uuid] = self._extended(item, found, progress)
        return {track: found for track, found in features.items() if len(found.keyframes)}

    @property
    def projection(self) -> Array:
        return self._spaces[0].projection_.numpy()

    def _fit_spaces(
        self, tracks: list[tuple[str, Blocks]], progress: Progress
    ) -> tuple[list[RegionSpace], Network | None]:
        """A space for each array of TrackFeatures. There are none while no face has been found."""
        if (sample := _sample(tracks, progress)) is None:
            return [], None
        spaces = [RegionSpace(), RegionSpace(_ASYMMETRY_DIMENSIONS, mirror=-1)]
        spaces = [space.fit(*sample, progress) for space in spaces]
        if self.starter:
            spaces.append(RegionSpace())
            spaces[-1].projection_ = torch.from_numpy(self.starter.projection())
        if self.encoder != "paper":
            return spaces, None
        # Medians stand in for neutral faces, so that no code changes the pre-training.
        faces, subjects = spaces[0].transform(sample[0]), sample[1]
        for subject in np.unique(subjects):
            faces[subjects == subject] -= NEUTRAL_SHARE * np.median(faces[subjects == subject], 0)
        return spaces, pretrain(Normaliser().fit(faces).transform(faces), progress=progress)

    def _cached_blocks(self, item: TrackSnapshot) -> Blocks:
        """Asking the disk about every block would slow each fit, most of all on a network."""
        known = self._tracks.get(item.track.uuid, ([], None))[0]
        return known if known == item.blocks else item.cached_blocks()

    def _outgrown(self, blocks: list[tuple[str, Blocks]]) -> bool:
        now, then = ({b for _, own in each for b in own} for each in (blocks, self._fitted_on))
        return len(now - then) > _NEW_SHARE * len(now)

    def _extended(self, item: TrackSnapshot, blocks: Blocks, progress: Progress) -> TrackFeatures:
        known, features = self._tracks.get(item.track.uuid, ([], None))
        if features and known == blocks:
            return features
        if features and known == blocks[: len(known)]:
            has_face = features.has_face.copy()
            arrays = features.keyframes, features.regions, features.asymmetry, features.borrowed
            parts = [[array for array in arrays if array is not None]]
        else:
            has_face = np.zeros(item.media.frame_count, bool)
            known, parts = [], []
        for block in blocks[len(known) :]:
            progress("Preparing features", 0, 0)
            faces, frames = block.read("has_face", "keyframes")
            has_face[block.first : block.first + len(faces)] = faces
            grids = block.grids()
            parts.append([frames, *(s.transform(grids).astype(np.float16) for s in self._spaces)])
        features = TrackFeatures(has_face, *map(np.concatenate, zip(*parts, strict=True)))
        self._tracks[item.track.uuid] = blocks, features
        return features


def _sample(tracks: list[tuple[str, Blocks]], progress: Progress) -> tuple[Array, Frames] | None:
    """Grids from all over the study, and the number of each one's subject."""
    blocks = [(subject, block) for subject, own in tracks for block in own if block.has_faces]
    blocks = [blocks[index] for index in evenly(np.arange(len(blocks)), _SAMPLE_BLOCKS)]
    sample: list[Array] = []
    for _, block in blocks:
        progress("Preparing features", len(sample), len(blocks))
        grids = block.grids()
        sample.append(grids[evenly(np.arange(len(grids)), _SAMPLE_FRAMES // len(blocks))])
    if not any(map(len, sample)):
        return None
    subjects = np.unique([subject for subject, _ in blocks], return_inverse=True)[1]
    return np.concatenate(sample), np.repeat(subjects, list(map(len, sample)))
