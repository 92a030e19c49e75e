"""Analyses the study's tracks in the background, the open one first."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from faceau_gui.analysis.pipeline import AnalysisJob, analyse
from faceau_gui.analysis.pretrained import ModelUnavailable, Pretrained
from faceau_gui.analysis.upgrading import outdate_for_landmarks
from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Span
from faceau_gui.progress import Cancelled, Progress
from faceau_gui.store.records import Anchor, Change, Media, Track
from faceau_gui.study.faces.tracked import moves_analysis
from faceau_gui.study.project import Study
from faceau_gui.workers.worker import Worker


class Analyser(QObject):
    changed = Signal()  # paused, started, finished or failed
    advanced = Signal(str)  # this track has new boxes or features

    def __init__(self, study: Study, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.paused = False
        self.current: str | None = None
        self.failures: dict[str, str] = {}
        self._study = study
        self._first: str | None = None
        self._make_way = False
        self._may_skip: list[int] = []  # for the job in hand
        self._analysed: dict[str, int] = {}
        self._progress: Progress
        self._models = self._new_models()
        self.worker.idle.connect(self._start_next)
        study.listeners.append(self._study_changed)

    def share_done(self, track: Track) -> float:
        if track.uuid not in self._analysed:
            self._analysed[track.uuid] = self._study.faces.frames_analysed(track)
        return self._analysed[track.uuid] / self._study.media_of(track).frame_count

    def pending(self) -> list[Track]:
        tracks = [track for track in self._study.tracks if self.share_done(track) < 1]
        return sorted(tracks, key=lambda track: track.uuid != self._first)

    def prefer(self, track: Track) -> None:
        """Turn to this track once the block in hand is saved."""
        self._first = track.uuid
        self.check_cache()
        waiting = self.share_done(track) < 1 and track.uuid not in self.failures
        self._make_way = waiting and track.uuid != self.current
        self._start_next()

    def check_cache(self) -> None:
        """Start again if the open track's features have been deleted since they were counted."""
        for track in self._study.tracks:
            counted = self._analysed.get(track.uuid, 0) if track.uuid == self._first else 0
            if counted and self._study.faces.frames_analysed(track) < counted:
                self.restart()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        if not paused:
            self.failures.clear()
        self.restart()

    def reload_models(self) -> None:
        self._models = self._new_models()
        self.set_paused(False)

    def restart(self) -> None:
        """Drop the job in hand and look again at what is in the cache."""
        self._analysed.clear()
        self.worker.cancel()
        self._start_next()

    def _new_models(self) -> Pretrained:
        self._encoder = self._study.faces.cache.encoder
        with suppress(FaceauError):  # analysis reports a models folder that has gone
            outdate_for_landmarks(self._study)
        return Pretrained(lambda *report: self._progress(*report), None, self._encoder)

    def _study_changed(self, changes: Sequence[Change]) -> None:
        moving = [c for c in changes if not isinstance(c.record, Span) and moves_analysis(c)]
        if self._encoder != self._study.faces.cache.encoder:
            self.reload_models()
        elif moving and all(not c.before and isinstance(c.record, Media | Track) for c in moving):
            self._start_next()  # new media outdates nothing
        elif any(isinstance(change.record, Anchor | Media) for change in moving):
            self.failures.clear()
            self.restart()
        elif moving:
            self._analysed.clear()
            if self.current and self._study.faces.may_skip(self.current) != self._may_skip:
                self.worker.cancel()
            self._start_next()

    def _start_next(self) -> None:
        if not self.worker.busy():
            waiting = [] if self.paused else self.pending()
            track = next((track for track in waiting if track.uuid not in self.failures), None)
            self.current, self._make_way = track.uuid if track else None, False
            if track:
                self._may_skip = self._study.faces.may_skip(track.uuid)
                work = partial(self._analyse, AnalysisJob.of(self._study, track), self._models)
                done = lambda _: self._finished(track)  # noqa: E731
                self.worker.submit("analyse", work, done, partial(self._failed, track.uuid))
        self.changed.emit()

    def _analyse(self, job: AnalysisJob, models: Pretrained, progress: Progress) -> None:
        """Runs in the worker. Only the main thread writes to the project."""

        def save_boxes(*block: Any) -> None:
            self.worker.post(partial(self._save_boxes, job.track, block))

        def block_done() -> None:
            self.worker.post(partial(self._advance, job.track))
            if self._make_way:
                raise Cancelled

        def is_open() -> bool:
            return job.track == self._first

        self._progress = progress
        analyse(job, models, save_boxes, progress, block_done, preview=is_open)

    def _save_boxes(self, track: str, block: tuple[Any, ...]) -> None:
        try:
            self._study.faces.save_boxes(*block)
        except FaceauError as error:
            self.worker.cancel()
            self._failed(track, error)
        else:
            # Skipped blocks come by the hundred, and change nothing that shows.
            if not self._may_skip or np.isfinite(block[-1][:, 0]).any():
                self._advance(track)

    def _advance(self, track: str) -> None:
        self._analysed.pop(track, None)
        self.advanced.emit(track)

    def _finished(self, track: Track) -> None:
        self._advance(track.uuid)
        if self.share_done(track) < 1:  # starting it again at once could go on for ever
            name = self._study.media_of(track).name
            self._failed(track.uuid, FaceauError(f"{name}: its cache was deleted during analysis"))

    def _failed(self, track: str, error: Exception) -> None:
        self.paused |= isinstance(error, ModelUnavailable)
        self.failures[track] = str(error)
        self.worker.failed.emit(error)
