"""From frames to face boxes and features, block by block, so that it can stop and resume."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceau_gui.analysis.box_pass import BoxPass, SaveBoxes, wanted_images
from faceau_gui.analysis.cache import CacheMiss, adopt, delete_superseded, read_landmarks
from faceau_gui.analysis.embedding import BlockEmbedding, EarlyEmbedding
from faceau_gui.analysis.encoding import encoding
from faceau_gui.analysis.evidence import block_evidence
from faceau_gui.analysis.faces.measured import WaitingRows
from faceau_gui.analysis.faces.search import FaceSearch
from faceau_gui.analysis.pretrained import Pretrained
from faceau_gui.analysis.previews import Previews
from faceau_gui.learning.encoders.table import ENCODERS
from faceau_gui.learning.landmarks.mesh import Landmarks
from faceau_gui.media.crops import Boxes
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.reader import open_reader
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import FaceBlock, Media, Track
from faceau_gui.study.faces.anchors import Anchors, stamped
from faceau_gui.study.faces.blocks import BLOCK_FRAMES, Cache, FeatureBlock
from faceau_gui.study.faces.boxes import OTHER, Rows, crop_boxes
from faceau_gui.study.faces.notes import Note, notes_of, skips_of
from faceau_gui.study.faces.tracked import SavedBoxes
from faceau_gui.study.faces.wanted import ALL, skipped_frames
from faceau_gui.study.project import Study


@dataclass(frozen=True)
class AnalysisJob:
    """All that analysing a track needs, so that a worker never touches the Study."""

    track: str
    media: Media
    path: Path
    index: MediaIndex
    boxes: SavedBoxes
    cache: Cache
    anchors: Anchors
    may_skip: Sequence[int] = ()

    @classmethod
    def of(cls, study: Study, track: Track) -> "AnalysisJob":
        media = study.media_of(track)
        index, boxes = study.frame_index(media), study.faces.saved_boxes(track.uuid)
        anchors, skips = study.faces.anchors(track.uuid), study.faces.may_skip(track.uuid)
        path = study.locate(media)
        return cls(track.uuid, media, path, index, boxes, study.faces.cache, anchors, skips)


def analyse(
    job: AnalysisJob,
    models: Pretrained,
    save_boxes: SaveBoxes,
    progress: Progress = silent,
    block_done: Callable[[], None] = lambda: None,
    *,
    preview: Callable[[], bool] = lambda: False,
) -> None:
    """Do what is still missing. Tracking runs one block ahead, as smoothing looks ahead.

    While a `preview` is wanted, the opening and the first blocks do not wait for that.
    """
    total, saved = job.media.frame_count, dict(job.boxes)
    done, signal = 0, ENCODERS[job.cache.encoder]
    previews = Previews(save_boxes, preview)

    def report(share: float = 0.0) -> None:
        frames = done + share * min(BLOCK_FRAMES, total - done)
        progress(f"Analysing {job.media.name}", int(frames), total)

    def write(block: BlockEmbedding, file: FeatureBlock) -> None:
        block.write(file, signal.shape, report)
        with suppress(CacheMiss):
            block_evidence(file)

    def begin(first: int) -> BlockEmbedding:
        frames = min(BLOCK_FRAMES, total - first)
        return BlockEmbedding(frames, embed, search, stills=job.media.stills, sparing=signal.slow)

    def embedded(first: int, squares: Boxes) -> BlockEmbedding:
        block, count = begin(first), len(squares)
        wanted = ~skipped_frames([skips_of(saved[first][0])])[:count] & np.isfinite(squares).any()
        images = wanted_images(behind, first, wanted)
        for frame in zip(images, squares, waiting.get(first, saved[first][1]), strict=True):
            report()
            block.add(*frame)
        return block

    def target(number: int) -> FeatureBlock:
        summaries = [saved[first][0] for first in firsts[: number + 2] if first in saved]
        return job.cache.feature_block(job.track, summaries, number)

    def make(number: int, guess: BlockEmbedding | None) -> None:
        first = firsts[number]
        near = [saved[first][1] for first in firsts[max(0, number - 1) : number + 2]]
        squares = crop_boxes(job.media, near)[BLOCK_FRAMES if number else 0 :][:BLOCK_FRAMES]
        # The file's name says whether it was made with the landmark model.
        notes = notes_of(saved[first][0]) - {Note.NO_MODEL}
        boxes.note(first, notes if search.landmarker else notes | {Note.NO_MODEL})
        if target(number).path.exists() or adopt(target(number), squares, bool(search.landmarker)):
            boxes.note(first, _notes(saved[first][1], read_landmarks(target(number))))
        else:
            block = guess if guess and guess.fits(squares) else embedded(first, squares)
            block.squares = squares
            boxes.note(first, _notes(saved[first][1], block.landmarks))
            write(block, target(number))

    def show(number: int, file: FeatureBlock, *boxes: Any) -> None:
        """Write a preview, and then any `boxes` that name its file."""
        if file.has_faces and previews.wanted() and (begun := early.begun(file.first)):
            write(begun, file)
            if boxes:
                previews.save_boxes(*boxes)
            previews.show(number)
            block_done()

    def show_opening(block: FaceBlock, rows: Rows) -> None:
        file = job.cache.feature_block(job.track, [block], 0)
        show(0, file, job.track, 0, block.finder, stamped(rows, block.stamp))

    search = FaceSearch(None if job.media.cropped else models.finder, models.landmarker)
    waiting = WaitingRows(job.cache.folder_of(job.track), "mesh" if search.landmarker else "flow")
    firsts = range(0, total, BLOCK_FRAMES)
    # Two readers, so that neither pass has to seek back for the other.
    with (
        open_reader(job.path, job.index) as ahead,
        open_reader(job.path, job.index) as behind,
        encoding(models) as embed,
    ):
        early = EarlyEmbedding(total, begin)
        boxes = BoxPass(
            job.track,
            job.media,
            job.anchors,
            saved,
            search,
            ahead,
            behind,
            previews.save_boxes,
            report,
            early,
            waiting,
            job.may_skip,
            show_opening,
        )
        for number, done in enumerate(firsts):
            boxes.update(done)
            for following in firsts[number + 1 : number + 2]:
                if following not in saved:
                    show(number, target(number))
                boxes.update(following)
            guess = early.take(done)
            improvable = search.landmarker and Note.NO_MODEL in notes_of(saved[done][0])
            if previews.showing or improvable or not target(number).path.exists():
                make(number, guess)
                previews.release()
                if skips_of(saved[done][0]) != ALL:
                    block_done()
            waiting.delete(done)
            if number not in previews.blocks:  # a fit may be reading the preview
                delete_superseded(target(number))
            report(1.0)
    for number in previews.blocks:
        delete_superseded(target(number))
    job.cache.forget_old_recipes(job.track)


def _notes(rows: Rows, landmarks: Landmarks | None) -> set[Note]:
    notes = {Note.SEVERAL_FACES} if np.isfinite(rows[:, OTHER]).any() else set()
    if landmarks is None:
        notes.add(Note.NO_MODEL)
    elif 2 * np.isfinite(landmarks.points[:, 0, 0]).sum() < np.isfinite(rows[:, 0]).sum():
        notes.add(Note.FEW_LANDMARKS)
    return notes
