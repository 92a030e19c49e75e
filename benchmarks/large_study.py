"""A project of any size, with simulated codes and cached features but no video."""

from pathlib import Path

import numpy as np

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Origin, State
from faceau_gui.learning.recipe import GRID, LAYER_CHANNELS, THUMBNAIL_SIZE
from faceau_gui.media.tracking import COLUMNS
from faceau_gui.store.records import Change, Track
from faceau_gui.study.faces.cache import BLOCK_FRAMES
from faceau_gui.study.project import Study
from tests.studies import lane_of, new_study

KEYFRAME_STEP = 3
_NUISANCES = 40


def large_study(folder: Path, videos: int, frames: int, spans: int) -> Path:
    """`frames` in each video. The codes, about `spans` in all, cover the start of each."""
    random = np.random.default_rng(0)
    with new_study(folder, *(f"{number}.mp4" for number in range(videos)), frames=frames) as study:
        aus = [entry.au for entry in study.scheme]
        looks = random.standard_normal(
            (len(aus) + _NUISANCES, GRID * GRID * sum(LAYER_CHANNELS.values())), np.float32
        )
        changes = []
        for number, track in enumerate(study.tracks):
            acting = np.repeat(random.random((frames // 40 + 1, len(aus))) < 0.12, 40, 0)[:frames]
            _cache_features(study, track, acting, looks, random)
            for column, au in enumerate(aus):
                lane, active = lane_of(study, au, number), acting[:, column]
                states = (State.PRESENT, active), (State.ABSENT, ~active)
                stretches = sorted((part, state) for state, mask in states for part in runs(mask))
                for part, state in stretches[: -(-spans // (videos * len(aus))) + (videos > 1)]:
                    changes.append(Change(None, lane.span(part, state, Origin.BLIND)))
        study.commit("Simulate codes", changes)
        return study.path


def _cache_features(
    study: Study, track: Track, acting: np.ndarray, looks: np.ndarray, random: np.random.Generator
) -> None:
    for first in range(0, len(acting), BLOCK_FRAMES):
        count = min(BLOCK_FRAMES, len(acting) - first)
        study.save_boxes(track.uuid, first, "simulated", np.full((count, COLUMNS), 32, np.float32))
    for block in study.feature_blocks(track.uuid):
        levels = acting[block.first : block.first + BLOCK_FRAMES]
        keyframes = np.unique([*range(0, len(levels), KEYFRAME_STEP), len(levels) - 1])
        causes = random.standard_normal((len(keyframes), len(looks)), np.float32)
        causes[:, : levels.shape[1]] *= 0.25
        causes[:, : levels.shape[1]] += levels[keyframes]
        grids = (causes @ looks).reshape(len(keyframes), GRID, GRID, -1)
        thumbnails = np.full((len(keyframes), THUMBNAIL_SIZE, THUMBNAIL_SIZE), 128, np.uint8)
        block.write(np.ones(len(levels), bool), keyframes, grids, thumbnails)
