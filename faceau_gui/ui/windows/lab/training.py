"""Starting an exercise, and the bar that leads a trainee through one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QToolBar, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.files import writing
from faceau_gui.progress import Progress
from faceau_gui.store.records import Track
from faceau_gui.study.coders import is_exercise, people_in
from faceau_gui.study.practice import CODED_SHARES
from faceau_gui.study.project import SUFFIX, Study
from faceau_gui.study.settings import home
from faceau_gui.tools.team import exercise_scores, exercises
from faceau_gui.tools.team.assignments import assigned
from faceau_gui.ui.dialogs.forms import Button, Form, name_box
from faceau_gui.ui.dialogs.saving import ask_save_name
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import ElidedLabel, label, row, tool_button

if TYPE_CHECKING:
    from faceau_gui.ui.app.window import MainWindow


class Training:
    def __init__(self, main: "MainWindow") -> None:
        self._main, self._session = main, main.session
        self.task = ElidedLabel()

    def choose(self) -> None:
        form = ExerciseForm(self._main, self._session)
        form.accepted.connect(lambda: self._begin(form.clip, form.trainee, sending=form.sending))
        form.open()

    def show_bar(self) -> None:
        """Above the video, for as long as the exercise is open."""
        bar, content = QToolBar("Exercise", movable=False), QWidget()
        bar.setObjectName("Exercise")
        bar.toggleViewAction().setVisible(False)
        compare = tool_button(self._main.commands["hand_in"], "Hand in…")
        another = tool_button(self._main.commands["training"], "Another exercise…")
        content.setLayout(layout := row(self.task, compare, another))
        layout.setStretch(0, 1)
        layout.setContentsMargins(6, 0, 2, 0)
        content.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        bar.addWidget(content)
        self._main.addToolBar(bar)
        self._show_task()

    def hand_in(self) -> None:
        study = self._session.study
        if not is_exercise(study):
            raise NotHere("This is no exercise. Lab ▸ Training starts one")
        if exercise_scores.result_of(study):
            self._show_result()
            return
        exercise_scores.require_codes(study)
        form = HandInForm(self._main, study)
        form.accepted.connect(lambda: QTimer.singleShot(0, self._main, self._show_result))
        form.open()

    def _show_result(self) -> None:
        self._show_task()
        window = self._main.lab.window
        window.follow_blind_mode()
        window.present(window.training)

    def _show_task(self) -> None:
        study, coder = self._session.study, self._session.position.coder
        if result := exercise_scores.result_of(study):
            self.task.show_text(f"{coder.name}’s result: {result}")
            self._main.commands["hand_in"].setIconText("Show the differences")
            return
        track = exercise_scores.track_of(study)
        parts = assigned(study, coder.uuid)[track.uuid]
        where = f"the {len(parts):,} stretches that Lab ▸ My next assigned stretch selects"
        if parts == [(0, study.media_of(track).frame_count - 1)]:
            where = "this clip"
        elif len(parts) == 1:
            where = f"frames {parts[0][0]}–{parts[0][1]}"
        self.task.show_text(
            f"Exercise for {coder.name}: code every event in {where}, then hand in to compare with"
            " the master coding. What you leave uncoded counts as absent."
        )

    def _begin(self, clip: Track | int, trainee: str, *, sending: bool) -> None:
        project, jobs = self._session.study.path, self._session.jobs
        if sending:
            start, kinds = exercises.free_path(project.parent, trainee), f"Projects (*{SUFFIX})"
            if not (chosen := ask_save_name(self._main, "Save the exercise", start, kinds)):
                return
            path = chosen
        else:
            beside = project.with_name(f"{project.stem}-training")
            folder = home() / "training" if isinstance(clip, int) else beside
            with self._session.reporting(), writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
            path = exercises.free_path(folder, trainee)
        write: Callable[[Progress], None]
        if isinstance(clip, int):
            write = partial(exercises.write_practice_exercise, clip, trainee, path)
        else:
            write = jobs.reading(
                lambda study, told: exercises.write_exercise(study, clip, trainee, path, told)
            )
        jobs.requested.submit(("exercise", path), write, lambda _: self._written(path, sending))

    def _written(self, path: Path, sending: bool) -> None:
        if sending:
            self._session.informed.emit(f"Wrote {path}. The trainee needs its video too")
        else:  # queued, as opening it closes this window and its workers
            QTimer.singleShot(0, self._main, lambda: self._main.project_wanted.emit(path))


class ExerciseForm(Form):
    """`clip` is one of the study's tracks, or the number of a practice clip."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Training")
        self._study = study = session.study
        blind, exercise = session.visibility.blind, is_exercise(study)
        coder = session.position.coder.name
        self.name = name_box([] if blind else [c.name for c in people_in(study)], coder * blind)
        self._clips: list[Track | int] = list(reversed(range(len(CODED_SHARES))))
        if not (blind or exercise):
            real = (t for t in study.tracks if not study.media_of(t).synthetic)
            self._clips[:0] = [track for track in real if study.spans(track.uuid)]
        self.clips = QComboBox()
        for clip in self._clips:
            self.clips.addItem(
                f"Practice clip {clip + 1} (drawn face)"
                if isinstance(clip, int)
                else study.label(clip)
            )
        if session.position.track in self._clips:
            self.clips.setCurrentIndex(self._clips.index(session.position.track))
        self.send = QCheckBox("Save it as a file to send, and stay in this project")
        about = (
            "The trainee codes one clip unaided, and then sees their agreement with its master"
            " coding. They work in a file of their own, so this study does not change."
        )
        self.form.addRow(label(about, wrap=True))
        self.form.addRow("Trainee", self.name)
        self.form.addRow("Clip", self.clips)
        self.form.addRow(self.send)
        start = self.buttons.button(Button.Ok)
        start.setText("Start")
        self.send.toggled.connect(lambda sending: start.setText("Save…" if sending else "Start"))

    def apply(self) -> None:
        self.trainee = exercises.trainee_name(self.name.currentText())
        self.clip, self.sending = self._clips[self.clips.currentIndex()], self.send.isChecked()
        if isinstance(self.clip, Track):
            exercises.master_coding(self._study, self.clip)


class HandInForm(Form):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "Hand in")
        self._study = study
        about = (
            "You will see the master coding. Your result is that of your codes as they are now,"
            " and what you left uncoded counts as absent."
        )
        self.form.addRow(label(about, wrap=True))
        self.buttons.button(Button.Ok).setText("Hand in")
        self.buttons.button(Button.Cancel).setText("Go on coding")

    def apply(self) -> None:
        exercise_scores.hand_in(self._study)
