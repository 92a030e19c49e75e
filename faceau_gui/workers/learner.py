"""Retrains in the background as codes arrive, and answers questions to the model."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from faceau_gui.progress import Progress
from faceau_gui.store.records import Change
from faceau_gui.study.model.suggestions import Suggestions
from faceau_gui.study.model.training import Trainer
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.workers.worker import Result, Worker

PAUSE_MS = 150


class Learner(QObject):
    """One fit runs at a time, and the edits made meanwhile collapse into one more."""

    fitted = Signal()
    changed = Signal()  # training started, ended or was paused

    def __init__(self, study: Study, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.suggestions = Suggestions()
        self.paused = False
        self.out_of_date = True
        self.open_track: str | None = None
        self._study = study
        self._trainer = Trainer()
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._fit)
        study.listeners.append(self._study_changed)

    @property
    def training(self) -> bool:
        return self._pause.isActive() or self.worker.busy("fit")

    def retrain(self) -> None:
        self.out_of_date = True
        # The pause is not restarted, or a coder who never stops would never see a result.
        if not self.paused and not self._pause.isActive():
            self._pause.start()
        self.changed.emit()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        if paused:
            self._pause.stop()
            self.worker.cancel("fit")
        if self.out_of_date:
            self.retrain()
        self.changed.emit()

    def ask(
        self,
        key: Hashable,
        question: Callable[[Trainer, Snapshot, Progress], Result],
        answered: Callable[[Result], object],
    ) -> None:
        work = partial(question, self._trainer, Snapshot.of(self._study))
        self.worker.submit(key, work, answered, self._failed)

    def _study_changed(self, _: Sequence[Change]) -> None:
        self.retrain()

    def _fit(self) -> None:
        track = self.open_track

        def train(trainer: Trainer, snapshot: Snapshot, progress: Progress) -> Suggestions:
            suggestions = trainer.train(snapshot, progress)
            if track:
                suggestions.for_track(track)  # predicted here, so that the window need not
            return suggestions

        self.ask("fit", train, self._fitted)

    def _fitted(self, suggestions: Suggestions) -> None:
        self.suggestions = suggestions
        self.out_of_date = self.training or suggestions.revision != self._study.revision
        self.fitted.emit()
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.worker.failed.emit(error)
        self.changed.emit()
