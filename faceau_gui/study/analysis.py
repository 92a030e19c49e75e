"""From frames to face boxes and features, block by block, so that it can stop and resume."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.keyframes import select_keyframes
from faceau_gui.learning.recipe import CROP_SIZE, GRID, LAYER_CHANNELS, THUMBNAIL_SIZE
from faceau_gui.media import tracking
from faceau_gui.media.crops import crop_face, steady_boxes
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.reader import FrameReader, open_reader
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import FaceBlock, Media, Track
from faceau_gui.study.cache import BLOCK_FRAMES, Cache, FeatureBlock
from faceau_gui.study.pretrained import Pretrained
from faceau_gui.study.project import Study

_BATCH = 8

Boxes = NDArray[np.float32]
SaveBoxes = Callable[[str, int, str, Boxes], None]
"""Takes (track, first frame, finder, boxes), as `Study.save_boxes` does."""


@dataclass(frozen=True)
class AnalysisJob:
    """All that analysing a track needs, so that a worker never touches the Study."""

    track: str
    media: Media
    path: Path
    index: MediaIndex
    boxes: Sequence[Boxes]
    cache: Cache

    @classmethod
    def of(cls, study: Study, track: Track) -> "AnalysisJob":
        media = study.media_of(track)
        index, boxes = study.frame_index(media), study.file.boxes(track.uuid)
        return cls(track.uuid, media, study.locate(media), index, boxes, study.cache)


def crop_boxes(media: Media, blocks: Sequence[Boxes]) -> Boxes:
    """The square that is cropped from each frame: centre x, centre y and side, or NaN."""
    rows = _joined(blocks)
    return rows[:, :3] if media.stills or media.cropped else steady_boxes(rows)


def analyse(
    job: AnalysisJob,
    models: Pretrained,
    save_boxes: SaveBoxes,
    progress: Progress = silent,
    block_done: Callable[[], None] = lambda: None,
) -> None:
    """Do what is still missing. Tracking runs one block ahead, as smoothing looks ahead."""
    total = job.media.frame_count
    boxes = list(job.boxes)
    summaries = [
        FaceBlock.of(job.track, n * BLOCK_FRAMES, "", rows) for n, rows in enumerate(boxes)
    ]
    # Two readers, so that neither pass ever has to seek back.
    with open_reader(job.path, job.index) as ahead, open_reader(job.path, job.index) as behind:
        for number, first in enumerate(range(0, total, BLOCK_FRAMES)):

            def report(share: float = 0.0, first: int = first) -> None:
                done = first + share * min(BLOCK_FRAMES, total - first)
                progress(f"Analysing {job.media.name}", int(done), total)

            while len(boxes) < number + 2 and (start := len(boxes) * BLOCK_FRAMES) < total:
                finder, rows = _find_faces(job, models, _block(ahead, start, total, report), boxes)
                save_boxes(job.track, start, finder, rows)
                boxes.append(rows)
                summaries.append(FaceBlock.of(job.track, start, finder, rows))
            target = job.cache.feature_block(job.track, summaries, number)
            if not target.path.exists():
                near = crop_boxes(job.media, boxes[max(0, number - 1) : number + 2])
                squares = near[BLOCK_FRAMES if number else 0 :][:BLOCK_FRAMES]
                _embed(job.media, models, behind, squares, target, report)
                block_done()
            report(1.0)


def _block(
    reader: FrameReader, first: int, total: int, report: Callable[[], None]
) -> Iterator[NDArray[np.uint8] | None]:
    for image in reader.frames(first, min(first + BLOCK_FRAMES, total)):
        report()
        yield image


def _find_faces(
    job: AnalysisJob,
    models: Pretrained,
    images: Iterator[NDArray[np.uint8] | None],
    earlier: Sequence[Boxes],
) -> tuple[str, Boxes]:
    if job.media.cropped:
        return "none (cropped)", tracking.whole_images(images)
    finder = models.finder
    if job.media.stills:
        return finder.name, tracking.find_in_stills(images, finder)
    return finder.name, tracking.track_faces(images, finder, _joined(earlier), job.media.fps)


def _embed(
    media: Media,
    models: Pretrained,
    reader: FrameReader,
    squares: Boxes,
    target: FeatureBlock,
    report: Callable[..., None],
) -> None:
    crops = np.zeros((len(squares), CROP_SIZE, CROP_SIZE, 3), np.uint8)
    thumbnails = np.zeros((len(squares), THUMBNAIL_SIZE, THUMBNAIL_SIZE), np.uint8)
    has_face = np.isfinite(squares[:, 0])
    images = _block(reader, target.first, media.frame_count, report) if has_face.any() else ()
    for offset, image in enumerate(images):
        if image is None or not has_face[offset]:
            has_face[offset] = False
            continue
        crops[offset] = crop_face(image, squares[offset], CROP_SIZE)
        grey = cv2.cvtColor(crops[offset], cv2.COLOR_RGB2GRAY)
        thumbnails[offset] = cv2.resize(grey, thumbnails.shape[1:], interpolation=cv2.INTER_AREA)
    chosen = np.flatnonzero(has_face) if media.stills else select_keyframes(thumbnails, has_face)
    keyframes = np.array(chosen, np.int64)
    grids = np.zeros((len(keyframes), GRID, GRID, sum(LAYER_CHANNELS.values())), np.float32)
    for start in range(0, len(keyframes), _BATCH):
        report(start / len(keyframes))
        grids[start : start + _BATCH] = models.encoder.encode(crops[keyframes[start:][:_BATCH]])
    target.write(has_face, keyframes, grids, thumbnails[keyframes], thumbnails, squares)


def _joined(blocks: Sequence[Boxes]) -> Boxes:
    return np.concatenate([np.zeros((0, tracking.COLUMNS), np.float32), *blocks])
