"""What analysis knows of the open track's face: boxes, movement, neutral frame, thumbnails."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from faceau_gui.analysis.cache import read_thumbnail
from faceau_gui.analysis.movement import movement, propose_neutral
from faceau_gui.facs.codes import NEUTRAL
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.media.reader import open_reader
from faceau_gui.progress import Progress
from faceau_gui.store.records import Setting
from faceau_gui.study.faces.blocks import BLOCK_FRAMES
from faceau_gui.study.faces.following import boxes_job
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import to_image
from faceau_gui.workers.learner import SHORT_TRACK

_MOST_THUMBNAILS = 2000

Curve = NDArray[np.float32]


class FaceData(QObject):
    changed = Signal()
    neutral_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.boxes: NDArray[np.float32] = np.zeros((0, 3), np.float32)
        self.tracked = self.analysed = 0
        self.skipped: list[Stretch] = []  # tracked, but not looked at
        self.keeps_to_trials = False
        self.movement: Curve | None = None
        self.extra_curve: tuple[str, Curve] | None = None
        self.neutral_frame: int | None = None
        self.neutral_image: QImage | None = None
        self._proposed: int | None = None
        self._thumbnails: dict[int, QImage | None] = {}
        self._loaded: object = None
        session.position.track_opened.connect(self._track_opened)
        session.position.media_changed.connect(self._study_changed)
        session.position.codes_changed.connect(self._check_proposal)
        session.jobs.paced.advanced.connect(self._analysis_advanced)
        session.visibility.hiding_changed.connect(self._hiding_changed)

    @property
    def has_no_neutral(self) -> bool:
        """Whether there are analysed faces, and none of them is chosen or fit to propose."""
        measured = self.movement is not None and bool(np.isfinite(self.movement).any())
        track = self._session.position.track
        return (
            measured and self._proposed is None and not (track and track.neutral_frame is not None)
        )

    def box(self, frame: int | None) -> NDArray[np.float32] | None:
        known = frame is not None and frame < len(self.boxes) and np.isfinite(self.boxes[frame, 0])
        return self.boxes[frame] if known else None

    def show_curve(self, curve: tuple[str, Curve] | None) -> None:
        """Show a titled curve of the open track, from 0 to 1, in place of facial movement."""
        self.extra_curve = curve
        self.changed.emit()

    def choose_neutral(self) -> None:
        track, frame = self._session.position.require_track(), self._session.playback.settle()
        self._session.study.alter(f"Set frame {frame} as neutral", track, neutral_frame=frame)

    def thumbnails(self, frames: Sequence[int]) -> list[QImage | None]:
        """Those that are ready. `changed` follows when the others are."""
        missing = [frame for frame in frames if frame not in self._thumbnails]
        if missing and self._session.position.track:
            found = self._session.study.faces.feature_blocks(self._session.position.track.uuid)
            blocks = {block.first: block for block in found}

            def load(progress: Progress) -> dict[int, QImage | None]:
                images = dict.fromkeys(missing)
                for frame in missing:
                    block = blocks.get(frame - frame % BLOCK_FRAMES)
                    cached = block and block.path.exists()
                    if block and cached and (face := read_thumbnail(block, frame)) is not None:
                        images[frame] = to_image(face.astype(np.uint8))
                return images

            self._session.jobs.previews.submit("thumbnails", load, self._add_thumbnails)
        return [self._thumbnails.get(frame) for frame in frames]

    def _add_thumbnails(self, images: dict[int, QImage | None]) -> None:
        if len(self._thumbnails) > _MOST_THUMBNAILS:
            self._thumbnails.clear()
        self._thumbnails |= images
        self.changed.emit()

    def _hiding_changed(self) -> None:
        self.movement = None
        self._reload()

    def _track_opened(self) -> None:
        self.boxes = self.boxes[:0]
        self.extra_curve = self.movement = None
        self._proposed = self.neutral_frame = self.neutral_image = None
        self._session.jobs.previews.cancel("neutral")
        self._thumbnails.clear()
        self._reload()
        self.neutral_changed.emit()

    def _analysis_advanced(self, track: str) -> None:
        if self._session.position.track and self._session.position.track.uuid == track:
            self._reload()

    def _check_proposal(self) -> None:
        """A frame on which an action has since been coded is not neutral."""
        if (frame := self._proposed) is not None and any(
            span.state is State.PRESENT and span.au != NEUTRAL and span.first <= frame <= span.last
            for span in self._session.position.own_spans()
        ):
            self._reload()

    def _study_changed(self) -> None:
        """Measuring an hour takes a second, and a definition or a note changes none of it."""
        if self._sources() != self._loaded:
            self._reload()

    def _sources(self) -> object:
        study, position = self._session.study, self._session.position
        if (track := position.track) is None:
            return None
        item, anchors = position.snapshot(), study.faces.stored_anchors(track.uuid)
        return item.sources, item.trials, item.audits, anchors, study.project, study.all(Setting)

    def _reload(self) -> None:
        session, track = self._session, self._session.position.track
        self._loaded = self._sources()
        for key in ("boxes", "thumbnails", "movement"):
            session.jobs.previews.cancel(key)
        self.tracked = session.study.faces.frames_tracked(track) if track else 0
        self.skipped = session.study.faces.skipped(track) if track else []
        self.keeps_to_trials = bool(track and session.study.faces.may_skip(track.uuid))
        self.analysed = session.study.faces.frames_analysed(track) if track else 0
        if track:
            read = boxes_job(session.study, track)
            if session.study.media_of(track).frame_count <= SHORT_TRACK:
                self._show_boxes(read())
            else:
                session.jobs.previews.submit("boxes", lambda _: read(), self._show_boxes)
            item = session.position.snapshot()

            aided = not session.visibility.model_hidden

            def measure(progress: Progress) -> tuple[Curve, int | None]:
                chosen = item.track.neutral_frame is not None
                curve = movement(item, progress, aided=aided)
                return curve, None if chosen else propose_neutral(item, progress)

            session.jobs.previews.submit("movement", measure, self._measured)
            self._load_neutral()
        self.changed.emit()

    def _show_boxes(self, boxes: NDArray[np.float32]) -> None:
        earlier, self.boxes = self.boxes, boxes
        self._thumbnails = {
            frame: image
            for frame, image in self._thumbnails.items()
            if image and np.array_equal(earlier[frame : frame + 1], boxes[frame : frame + 1])
        }
        self.changed.emit()

    def _measured(self, found: tuple[Curve, int | None]) -> None:
        self.movement, self._proposed = found
        self._load_neutral()
        self.changed.emit()

    def _load_neutral(self) -> None:
        track = self._session.position.require_track()
        frame = self._proposed if track.neutral_frame is None else track.neutral_frame
        self._session.jobs.previews.cancel("neutral")
        if frame is None or frame == self.neutral_frame:
            self._show_neutral(frame, None if frame is None else self.neutral_image)
        else:
            study = self._session.study
            media = study.media_of(track)
            path = study.locate(media)

            def load(progress: Progress) -> QImage:
                with open_reader(path, study.frame_index(media)) as reader:
                    return to_image(reader.read(frame))

            self._session.jobs.previews.submit(
                "neutral",
                load,
                lambda image: self._show_neutral(frame, image),
                lambda _: self._show_neutral(None, None),  # the player says what is wrong
            )

    def _show_neutral(self, frame: int | None, image: QImage | None) -> None:
        self.neutral_frame, self.neutral_image = frame, image
        self.neutral_changed.emit()
