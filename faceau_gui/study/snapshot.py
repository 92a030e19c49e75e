"""An immutable view of a study at one revision, which is all that a worker gets."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from faceau_gui.facs.labels import Labels, label_matrix
from faceau_gui.facs.spans import Span
from faceau_gui.store.records import Audit, Media, SchemeEntry, Skip, Track
from faceau_gui.study.cache import BLOCK_FRAMES, FeatureBlock
from faceau_gui.study.project import Study


@dataclass(frozen=True)
class TrackSnapshot:
    track: Track
    media: Media
    spans: Sequence[Span]
    audits: Sequence[Audit]
    blocks: Sequence[FeatureBlock]  # some may not be in the cache yet
    skips: Sequence[Skip] = ()

    def labels(self, aus: Sequence[int]) -> Labels:
        return label_matrix(self.spans, aus, self.media.frame_count)

    def cached_blocks(self) -> list[FeatureBlock]:
        return [block for block in self.blocks if block.path.exists()]

    @property
    def block_count(self) -> int:
        return -(-self.media.frame_count // BLOCK_FRAMES)


@dataclass(frozen=True)
class Snapshot:
    revision: int
    scheme: Sequence[SchemeEntry]
    tracks: Sequence[TrackSnapshot]

    @classmethod
    def of(cls, study: Study) -> "Snapshot":
        audits, skips = study.all(Audit), study.all(Skip)
        tracks = [
            TrackSnapshot(
                track,
                study.media_of(track),
                study.spans(track.uuid),
                [audit for audit in audits if audit.track == track.uuid],
                study.feature_blocks(track.uuid),
                [skip for skip in skips if skip.track == track.uuid],
            )
            for track in study.tracks
        ]
        return cls(study.revision, study.scheme, tracks)

    @property
    def aus(self) -> list[int]:
        return [entry.au for entry in self.scheme]

    def digest(self) -> str:
        """Equal for two snapshots from which the same model would be learned."""
        digest = hashlib.sha256(repr(self.scheme).encode())
        for item in self.tracks:
            blocks = [block.path.name for block in item.cached_blocks()]
            spans = sorted((span.uuid, span.first, span.last, span.state) for span in item.spans)
            digest.update(repr((item.track, item.audits, blocks, spans)).encode())
        return digest.hexdigest()
