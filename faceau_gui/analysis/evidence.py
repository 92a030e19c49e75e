"""What the built-in knowledge reads of a track: its geometry, and the starter's levels."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial

import numpy as np

from faceau_gui.analysis.cache import CacheMiss, read_block, read_grids, read_landmarks
from faceau_gui.analysis.derived_files import Arrays, derived
from faceau_gui.files import resource
from faceau_gui.learning.encoders import dinov2
from faceau_gui.learning.encoders.keyframes import interpolate
from faceau_gui.learning.knowledge import built_in
from faceau_gui.learning.knowledge.built_in import Evidence
from faceau_gui.learning.knowledge.rest import Changes, median, neutral_window, side_by_side
from faceau_gui.learning.knowledge.starter import STARTER_FILE, load_starter
from faceau_gui.learning.landmarks import geometry
from faceau_gui.learning.landmarks.geometry import MEASURES
from faceau_gui.learning.signals import Measures
from faceau_gui.progress import Progress, silent
from faceau_gui.study.faces.blocks import FeatureBlock
from faceau_gui.study.snapshot import TrackSnapshot

_FURTHEST = 4.0  # clear actions; a measure further out than this is a fault of the mesh


def evidence_of(
    item: TrackSnapshot, progress: Progress = silent, *, gaps: bool = False
) -> Evidence:
    """For every frame. A block that is not in the cache raises CacheMiss, or with `gaps` is NaN."""
    widths = len(MEASURES), len(load_starter().aus)
    whole = [np.full((width, item.media.frame_count), np.nan, np.float32).T for width in widths]
    for done, block in enumerate(item.blocks):
        progress("Measuring faces", done, len(item.blocks))
        with suppress(*[CacheMiss] * gaps):
            found = block_evidence(block)
            for rows, part in zip(whole, (found["geometry"], found["starter"]), strict=True):
                rows[block.first : block.first + len(part)] = part
    return Evidence(*whole)


def block_evidence(block: FeatureBlock) -> Arrays:
    """Analysis asks for it as each block is written, so that the first fit need not wait."""
    version = f"{geometry.VERSION} {_starter_checksum()}"
    return derived(block, "evidence", version, partial(_measured, block))


def changes_of(
    item: TrackSnapshot, evidence: Evidence, elsewhere: Mapping[str, float] | None = None
) -> Changes:
    return built_in.changes(evidence, item.neutral_faces(evidence.seen), item.fps, elsewhere)


def neutral_face(items: Iterable[TrackSnapshot], progress: Progress) -> dict[str, float]:
    """The evidence at rest in the first of these tracks that has a neutral frame."""
    for item in items:
        evidence = evidence_of(item, progress)
        if len(neutral := item.neutral_faces(evidence.seen)):
            columns = evidence.columns()
            frames = neutral_window(neutral, item.media.frame_count, item.fps)
            rest = median(np.column_stack([column[frames] for column in columns.values()]))
            return dict(zip(columns, rest.tolist(), strict=True))
    return {}


def landmark_measures(item: TrackSnapshot, progress: Progress) -> Measures | None:
    """The landmarks as a signal: each measure's change from rest."""
    evidence = evidence_of(item, progress)
    return measures_of(changes_of(item, evidence)) if evidence.has_landmarks else None


def measures_of(changes: Changes) -> Measures:
    change = changes.raw
    values = side_by_side(change[name] / each.clear for name, each in MEASURES.items())
    regions = tuple(each.region for each in MEASURES.values())
    kept = values.clip(-_FURTHEST, _FURTHEST).astype(np.float16, order="C")
    return Measures(tuple(MEASURES), regions, kept)


@cache
def _starter_checksum() -> int:
    return zlib.crc32(resource(STARTER_FILE).read_bytes())


def _measured(block: FeatureBlock) -> Arrays:
    """The starter speaks alone only where the mesh could not be had.

    Where the mesh looked and saw no face, as on an animal or a covered face, nothing is known.
    """
    (known, keyframes), landmarks = (
        read_block(block, "has_face", "keyframes"),
        read_landmarks(block),
    )
    measures = np.full((len(known), len(MEASURES)), np.nan, np.float32)
    if landmarks:
        measures[known] = geometry.measure(landmarks)[known]
        known = np.isfinite(measures[:, 0])
    starter, grids = load_starter(), read_grids(block)
    levels = np.full((len(known), len(starter.aus)), np.nan, np.float16)
    if known.any() and grids.shape[1:] == dinov2.SIGNAL.shape:
        frames = block.first + np.flatnonzero(known)
        levels[known] = interpolate(keyframes, starter.levels(grids), frames)
    return {"geometry": measures, "starter": levels}
