"""From frames to face boxes and features, block by block, so that it can stop and resume."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.keyframes import select_keyframes
from faceau_gui.learning.pixels import grey_faces
from faceau_gui.learning.recipe import CROP_SIZE, RECIPES, THUMBNAIL_SIZE
from faceau_gui.media.box_rows import joined
from faceau_gui.media.crops import crop_face, steady_boxes
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.reader import FrameReader, open_reader
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import FaceBlock, Media, Track
from faceau_gui.study.faces.anchors import Anchors
from faceau_gui.study.faces.box_pass import BoxPass, SaveBoxes
from faceau_gui.study.faces.cache import BLOCK_FRAMES, Cache, FeatureBlock
from faceau_gui.study.faces.pretrained import Pretrained
from faceau_gui.study.project import Study

_BATCH = 8

Boxes = NDArray[np.float32]


@dataclass(frozen=True)
class AnalysisJob:
    """All that analysing a track needs, so that a worker never touches the Study."""

    track: str
    media: Media
    path: Path
    index: MediaIndex
    boxes: Mapping[int, tuple[FaceBlock, Boxes]]
    cache: Cache
    anchors: Anchors

    @classmethod
    def of(cls, study: Study, track: Track) -> "AnalysisJob":
        media = study.media_of(track)
        index, boxes = study.frame_index(media), study.saved_boxes(track.uuid)
        anchors = study.anchors(track.uuid)
        return cls(track.uuid, media, study.locate(media), index, boxes, study.cache, anchors)


def crop_boxes(media: Media, blocks: Sequence[Boxes]) -> Boxes:
    """The square that is cropped from each frame: centre x, centre y and side, or NaN."""
    rows = joined(blocks)
    return rows[:, :3] if media.stills or media.cropped else steady_boxes(rows)


def analyse(
    job: AnalysisJob,
    models: Pretrained,
    save_boxes: SaveBoxes,
    progress: Progress = silent,
    block_done: Callable[[], None] = lambda: None,
) -> None:
    """Do what is still missing. Tracking runs one block ahead, as smoothing looks ahead."""
    total, saved = job.media.frame_count, dict(job.boxes)
    done = 0

    def report(share: float = 0.0) -> None:
        frames = done + share * min(BLOCK_FRAMES, total - done)
        progress(f"Analysing {job.media.name}", int(frames), total)

    # Two readers, so that neither pass has to seek back for the other.
    with open_reader(job.path, job.index) as ahead, open_reader(job.path, job.index) as behind:
        boxes = BoxPass(job.track, job.media, job.anchors, saved, models, ahead, save_boxes, report)
        firsts = range(0, total, BLOCK_FRAMES)
        for number in range(len(firsts)):
            done = firsts[number]
            for first in firsts[number : number + 2]:
                boxes.update(first)
            summaries = [saved[first][0] for first in firsts[: number + 2]]
            target = job.cache.feature_block(job.track, summaries, number)
            if not target.path.exists():
                near = [saved[first][1] for first in firsts[max(0, number - 1) : number + 2]]
                squares = crop_boxes(job.media, near)[BLOCK_FRAMES if number else 0 :]
                if not target.adopt(squares[:BLOCK_FRAMES]):
                    _embed(job, models, behind, squares[:BLOCK_FRAMES], target, report)
                block_done()
            target.delete_superseded()
            report(1.0)


def _embed(
    job: AnalysisJob,
    models: Pretrained,
    reader: FrameReader,
    squares: Boxes,
    target: FeatureBlock,
    report: Callable[..., None],
) -> None:
    media, encoder = job.media, job.cache.encoder
    crops = np.zeros((len(squares), CROP_SIZE, CROP_SIZE, 3), np.uint8)
    thumbnails = np.zeros((len(squares), THUMBNAIL_SIZE, THUMBNAIL_SIZE), np.uint8)
    has_face = np.isfinite(squares[:, 0])
    images = reader.frames(target.first, target.first + len(squares)) if has_face.any() else ()
    for offset, image in enumerate(images):
        report()
        if image is None or not has_face[offset]:
            has_face[offset] = False
            continue
        crops[offset] = crop_face(image, squares[offset], CROP_SIZE)
        grey = cv2.cvtColor(crops[offset], cv2.COLOR_RGB2GRAY)
        thumbnails[offset] = cv2.resize(grey, thumbnails.shape[1:], interpolation=cv2.INTER_AREA)
    chosen = np.flatnonzero(has_face) if media.stills else select_keyframes(thumbnails, has_face)
    keyframes = np.array(chosen, np.int64)
    grids = np.zeros((len(keyframes), *RECIPES[encoder].shape), np.float32)
    for start in range(0, len(keyframes), _BATCH):
        report(start / len(keyframes))
        encode = grey_faces if encoder == "paper" else models.encoder.encode
        grids[start : start + _BATCH] = encode(crops[keyframes[start:][:_BATCH]])
    target.write(has_face, keyframes, grids, thumbnails[keyframes], thumbnails, squares)
