"""Backing up while the coder works, and finding moved media."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from faceau_gui.errors import FaceauError, NotHere
from faceau_gui.store import backups
from faceau_gui.study import relinking
from faceau_gui.study.log import explained
from faceau_gui.ui.session import Session
from faceau_gui.workers.worker import Worker

_CHECK_MS = 60_000


class Safekeeping(QObject):
    restore_wanted = Signal(Path)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._project = window, session, session.study.path
        self.backs_up_on_close = True  # it could thin out the backup that is to be restored
        self._warned = False
        session.study.file.backs_up = False
        self.worker = Worker(self)
        self.timer = QTimer(self, interval=_CHECK_MS)
        self.timer.timeout.connect(self._back_up_if_due)
        self.timer.start()
        self._back_up_if_due()

    def say_if_saved(self) -> None:
        if self._session.study.file.unsaved:
            raise FaceauError(self._session.study.file.unsaved)
        self._session.said.emit("Every edit is saved as you make it")

    def back_up_now(self) -> None:
        self._session.chores.submit(
            "backup",
            partial(backups.back_up, self._project, "manual"),
            lambda made: self._session.said.emit(f"Wrote {made.path}"),
        )

    def choose_backup(self) -> None:
        if not backups.backups_of(self._project):
            raise NotHere("There is no backup yet. They are made as you code")
        self._session.playback.pause()
        self.restore_wanted.emit(self._project)

    def choose_folder(self) -> None:
        title, start = "A folder that holds the missing media", str(self._project.parent)
        if name := QFileDialog.getExistingDirectory(self._window, title, start):
            self.relink(Path(name))

    def relink(self, folder: Path) -> None:
        session = self._session
        search = session.reading(lambda study, progress: relinking.search(study, folder, progress))

        def searched(search: relinking.Search) -> None:
            relinking.relink(session.study, search.found)
            (session.warned if search.missing else session.said).emit(str(search))

        session.chores.submit(("relink", folder), search, searched)

    def close(self) -> None:
        """The end of a sitting is worth a backup of its own."""
        self.timer.stop()
        self.worker.interrupt()
        self.worker.wait()
        try:
            if self.backs_up_on_close:
                backups.back_up_if_due(self._project, wait=timedelta())
        except FaceauError as error:
            explained(error)

    def _back_up_if_due(self) -> None:
        work = partial(backups.back_up_if_due, self._project)
        self.worker.submit("backup", work, self._succeeded, self._failed)

    def _succeeded(self, _: None) -> None:
        self._warned = False

    def _failed(self, error: Exception) -> None:
        if not self._warned:  # once, and not every minute
            self._warned = True
            self._session.warned.emit(f"No backup was made. {explained(error)}")
