"""The Lab menu's work."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from faceau_gui.errors import NotHere
from faceau_gui.store.records import Coder
from faceau_gui.study.coders import is_exercise
from faceau_gui.study.names import file_names
from faceau_gui.study.project import SUFFIX
from faceau_gui.tools.team import assignments
from faceau_gui.ui.dialogs.saving import ask_save_name

if TYPE_CHECKING:
    from faceau_gui.ui.app.window import MainWindow
    from faceau_gui.ui.windows.lab.training import Training
    from faceau_gui.ui.windows.lab.window import LabWindow


class Lab:
    def __init__(self, main: "MainWindow") -> None:
        self._main, self._session = main, main.session
        if is_exercise(main.session.study):
            QTimer.singleShot(0, main, lambda: self.training.show_bar())  # once it has its commands

    @cached_property
    def training(self) -> "Training":
        from faceau_gui.ui.windows.lab.training import Training

        return Training(self._main)

    @cached_property
    def window(self) -> "LabWindow":
        from faceau_gui.ui.windows.lab.window import LabWindow

        return LabWindow(self._main, self._session, self._main.commands)

    def toggle_blind(self) -> None:
        session, coder = self._session, self._session.position.coder
        blind = not session.visibility.blind
        if not blind and is_exercise(session.study) and len(session.study.all(Coder)) == 1:
            raise NotHere("An exercise is coded unaided. Hand it in first")
        assignments.set_blind(session.study, coder, blind)
        shown = "hidden" if blind else "available again"
        session.informed.emit(f"The model and the other coders are {shown} for {coder.name}")

    def assign(self) -> None:
        from faceau_gui.ui.windows.lab.progress_view import AssignForm

        self.window.present(self.window.progress)
        AssignForm(self.window, self._session.position).open()

    def hand_out(self) -> None:
        from faceau_gui.ui.windows.lab.progress_view import HandoutForm

        form = HandoutForm(QApplication.activeWindow() or self._main, self._session.study)
        form.accepted.connect(lambda: self._choose_handout(form.coder))
        form.open()

    def write_handout(self, coder: Coder, path: Path) -> None:
        from faceau_gui.tools.team.handout import write_handout

        jobs = self._session.jobs
        write = jobs.reading(lambda study, progress: write_handout(study, coder, path, progress))
        jobs.requested.submit(("handout", path), write, self._session.informed.emit)

    def _choose_handout(self, coder: Coder) -> None:
        project, name = self._session.study.path, file_names([coder.name])[coder.name]
        start = project.with_name(f"{project.stem}-{name}{SUFFIX}")
        if path := ask_save_name(self._main, "Hand out a copy", start, f"Projects (*{SUFFIX})"):
            self.write_handout(coder, path)

    def take_back(self) -> None:
        self.window.present(self.window.progress)
        self.window.progress.take_back()

    def next_assigned(self) -> None:
        """Select this coder's next assigned stretch that is not fully coded in this pass."""
        session = self._session
        place = session.position.require_track().uuid, session.playback.wanted
        if session.selection.stretch is None:
            place = place[0], place[1] - 1  # a stretch that starts on this very frame is next
        found = assignments.next_to_code(
            session.study, session.position.coder.uuid, session.position.aus, place
        )
        if found is None:
            raise NotHere(
                f"Nothing that is assigned to {session.position.coder.name} is left in this pass"
            )
        track, stretch = found
        session.position.open_track(track, stretch[0])
        session.selection.set(*stretch)
        self._main.timeline.viewport.reveal(*stretch)
        self._main.activateWindow()

    def merge(self, *, naming: bool = False) -> None:
        self.window.present(self.window.merge)
        self.window.merge.choose_copies(naming=naming)

    def adopt_agreed(self) -> None:
        self.window.present(self.window.adjudication)
        self.window.adjudication.adopt_agreed()

    def choose_report(self) -> None:
        from faceau_gui.tools.results.report.page import report_path

        start = report_path(self._session.study.path)
        if path := ask_save_name(self._main, "Write the report", start, "Web pages (*.html)"):
            self.window.reliability.write_report(path)
