"""Opening and switching projects: the welcome screen, and one window at a time."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from faceau_gui.errors import FaceauError
from faceau_gui.files import is_database
from faceau_gui.store.backups import backups_of
from faceau_gui.store.connection import Damaged
from faceau_gui.store.restoring import restore
from faceau_gui.study.coders import must_ask_who
from faceau_gui.study.log import explained
from faceau_gui.study.project import SUFFIX, Study
from faceau_gui.study.settings import remember_project
from faceau_gui.ui.app.window import MainWindow
from faceau_gui.ui.dialogs.backups import RestoreForm
from faceau_gui.ui.dialogs.coders import CoderForm
from faceau_gui.ui.dialogs.saving import ask_save_name
from faceau_gui.ui.dialogs.welcome import Welcome

_PROJECTS = f"faceau projects (*{SUFFIX})"


class _Warnings(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            self._show(record.getMessage())


class Application(QObject):
    project_closed = Signal()  # and its window deleted
    _warned = Signal(str)  # from any thread

    def __init__(self) -> None:
        super().__init__()
        self.warnings = _Warnings(self._warned.emit)  # a launcher gives no terminal to read them in
        self._warned.connect(self._warn)
        self.window: MainWindow | Welcome | None = None

    def start(self, paths: Sequence[Path], demo: bool) -> None:
        """Media given without a project goes into one beside the first of it."""
        if demo:
            self.open_practice()
        elif not paths:
            self.welcome()
        elif paths[0].suffix == SUFFIX or is_database(paths[0]):
            self.open(paths[0], media=paths[1:], create=len(paths) > 1)
        elif missing := [path for path in paths if not path.exists()]:
            self.report(FaceauError(f"{missing[0]} does not exist"))
        else:
            first = paths[0].absolute()
            self.open(first.with_name(first.stem + SUFFIX), media=paths, create=True)

    def welcome(self) -> Welcome:
        welcome = Welcome()
        welcome.new_wanted.connect(self.choose_new)
        welcome.open_wanted.connect(self.choose_existing)
        welcome.practice_wanted.connect(self.open_practice)
        welcome.recent_chosen.connect(self.open)
        self._replace_window(welcome)
        return welcome

    def choose_new(self) -> None:
        if path := ask_save_name(
            self.window, "New project", Path.home() / f"study{SUFFIX}", _PROJECTS
        ):
            self.open(path, create=True)

    def choose_existing(self) -> None:
        kinds = f"{_PROJECTS};;All files (*)"
        if name := QFileDialog.getOpenFileName(self.window, "Open a project", "", kinds)[0]:
            self.open(Path(name))

    def open_practice(self) -> None:
        from faceau_gui.study.practice import practice_project

        def made(path: Path) -> None:
            self.open(path)
            if isinstance(self.window, MainWindow):
                self.window.tour.resume()

        welcome = self.window if isinstance(self.window, Welcome) else self.welcome()
        welcome.worker.submit(
            "practice", lambda progress: practice_project(progress=progress), made
        )

    def open(self, path: Path, *, media: Sequence[Path] = (), create: bool = False) -> None:
        if isinstance(self.window, MainWindow) and self.window.session.study.path == path.resolve():
            return
        if not self._may_leave():
            return
        try:
            study = Study(path, create=create)
        except FaceauError as error:
            self._refuse(path, error)
            return
        if not must_ask_who(study):
            self._show(study, media)
            return
        form = CoderForm(self.window or self.welcome(), study, opening=True)
        # Queued, as showing the project deletes the form's parent.
        form.accepted.connect(lambda: QTimer.singleShot(0, self, lambda: self._show(study, media)))
        form.rejected.connect(study.close)
        form.open()

    def _refuse(self, path: Path, error: FaceauError) -> None:
        self.report(error)
        if isinstance(error, Damaged) and backups_of(path.resolve()):
            self.choose_backup(path.resolve(), f"{path.name} cannot be opened: {error.cause}.")

    def _show(self, study: Study, media: Sequence[Path]) -> None:
        try:
            try:
                window = MainWindow(study)
            except BaseException:
                study.close()
                raise
        except FaceauError as error:
            self._refuse(study.path, error)
            return
        remember_project(study.path)
        window.new_wanted.connect(self.choose_new)
        window.open_wanted.connect(self.choose_existing)
        window.project_wanted.connect(self.open)
        window.welcome_wanted.connect(lambda: self._may_leave() and self.welcome())
        window.safekeeping.restore_wanted.connect(self.choose_backup)
        self._replace_window(window)
        window.files.add(media)

    def choose_backup(self, project: Path, why: str = "") -> None:
        hide: Callable[[str], str] = str
        if isinstance(self.window, MainWindow):
            hide = self.window.session.study.labels.hide
        form = RestoreForm(self.window or self.welcome(), project, why, hide)
        form.accepted.connect(lambda: self.restore(project, form.chosen))
        form.open()

    def restore(self, project: Path, backup: Path) -> None:
        """From the welcome screen, so that nothing has the project open."""

        def restored(_: object) -> None:
            self.open(project)
            if isinstance(self.window, MainWindow):
                self.window.session.informed.emit("Restored. What it replaced is among the backups")

        if self._may_leave():
            self.welcome().worker.submit("restore", partial(restore, project, backup), restored)

    def report(self, error: BaseException) -> None:
        window = self.window or self.welcome()
        if isinstance(window, MainWindow):
            window.session.report(error)
        else:
            window.show_problem(explained(error))

    def _warn(self, text: str) -> None:
        if isinstance(self.window, MainWindow):
            self.window.session.warned.emit(text)

    def _may_leave(self) -> bool:
        return not isinstance(self.window, MainWindow) or self.window.safekeeping.may_close()

    def _replace_window(self, window: MainWindow | Welcome) -> None:
        # The new one shows first, as Qt quits when no window is left.
        old: QWidget | None = self.window
        self.window = window
        window.show()
        if isinstance(old, MainWindow):
            old.destroyed.connect(self.project_closed)
        if old:
            old.close()
            old.deleteLater()
