"""The small window in which a second camera or a stimulus is added and lined up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDialog, QDoubleSpinBox, QFileDialog, QPushButton, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.progress import Progress
from faceau_gui.store.records import Companion, Media
from faceau_gui.study.log import explained
from faceau_gui.study.media import companions
from faceau_gui.study.media.adding import Source
from faceau_gui.study.media.companions import NoMatch, Recording, start_of
from faceau_gui.study.media.turning import turn_media
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import chooser, column, label, row

_ADVICE = "Go to a moment that both show, and change the start until the pictures agree."
_EMPTY = "Add a video, and it plays beside the face. It is not coded or analysed."
_LISTENING = "Listening to both videos…"


class LineUp(QDialog):
    """Every change shows at once in the player, and is a step of undo."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Second camera or stimulus")
        self._session, self._study = session, session.study
        self._listed: list[Companion] = []
        self.list = chooser("What plays beside this video")
        self.list.setSizeAdjustPolicy(
            self.list.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        most = companions.LONGEST_START
        self.start = QDoubleSpinBox(decimals=3, minimum=-most, maximum=most, suffix=" s")
        self.start.setKeyboardTracking(False)
        self.start.setToolTip(
            "On this video's clock; negative if it began earlier. ↑ and ↓ move a frame"
        )
        self.stimulus = QCheckBox("It is a stimulus: hide it from blind coders")
        self.note = label(muted=True, wrap=True)
        self.note.setMinimumHeight(3 * self.fontMetrics().height())
        self.by_sound = self._button("From the sound", self._listen)
        self.here = self._button("At this frame", self._start_here)
        self.remove = self._button(
            "Remove", lambda: companions.remove_companion(self._study, self._chosen)
        )
        self._details = QWidget()
        self._details.setLayout(
            column(
                row(self.list, self._button("Turn", self._turn), self.remove),
                row(label("Starts at"), self.start, self.by_sound, self.here),
                self.stimulus,
            )
        )
        self.list.setSizePolicy(
            self.list.sizePolicy().Policy.Expanding, self.list.sizePolicy().Policy.Fixed
        )
        adding = row(
            self._button("Add a second camera…", partial(self._ask, stimulus=False)),
            self._button("Add a stimulus…", partial(self._ask, stimulus=True)),
            None,
            self._button("Close", self.close),
        )
        self.setLayout(column(self._details, self.note, adding, margin=12))
        self.list.activated.connect(self._show_chosen)
        self.start.valueChanged.connect(lambda start: self._do(partial(self._move, start)))
        self.stimulus.clicked.connect(lambda: self._do(self._set_stimulus))
        session.position.media_changed.connect(self._fill)
        session.position.track_opened.connect(self._start_afresh)

    def come_forward(self, companion: str = "") -> None:
        media = self._session.position.require_media()
        if media.stills:
            raise NotHere("Stills have no time for another video to keep in step with")
        if not self.isVisible():  # low down, so that the pictures stay in sight
            self.adjustSize()
            main = self.parentWidget().geometry()  # type: ignore[union-attr]
            self.move(main.center().x() - self.width() // 2, main.bottom() - self.height() - 90)
        self._start_afresh(companion)
        self.show()
        self.activateWindow()

    def add(self, path: Path, *, stimulus: bool) -> None:
        """With no clear match, a camera starts with the video, and a stimulus at this frame."""
        media = self._session.position.require_media()
        coded, guess = Recording.of(self._study, media), self._now if stimulus else 0.0

        def read(progress: Progress) -> tuple[Source, float | NoMatch]:
            source = companions.read_companion(path, progress)
            companions.check_pair(media, source)
            try:
                return source, companions.start_by_sound(
                    coded, Recording(path, source.index), progress
                )
            except NoMatch as error:
                return source, error

        def save(found: tuple[Source, float | NoMatch]) -> None:
            source, start = found
            seconds = guess if isinstance(start, NoMatch) else start
            made = companions.put_beside(self._study, media, source, seconds, stimulus=stimulus)
            self._fill(made.uuid)
            self._report(start)

        self.note.setText(_LISTENING)
        self._session.jobs.requested.submit(("beside", path), read, save, self._report)

    @property
    def _chosen(self) -> Companion:
        return self._listed[self.list.currentIndex()]

    @property
    def _now(self) -> float:
        return float(self._session.playback.times[self._session.playback.frame])

    def _button(self, text: str, run: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(lambda: self._do(run))
        return button

    def _do(self, run: Callable[[], object]) -> None:
        with self._session.reporting():
            run()

    def _ask(self, *, stimulus: bool) -> None:
        folder = self._study.locate(self._session.position.require_media()).parent
        title = "Add a stimulus" if stimulus else "Add a second camera"
        if name := QFileDialog.getOpenFileName(self, title, str(folder))[0]:
            self.add(Path(name), stimulus=stimulus)

    def _listen(self) -> None:
        study, chosen = self._study, self._chosen
        pair = [
            Recording.of(study, study.get(Media, uuid)) for uuid in (chosen.media, chosen.shown)
        ]

        def save(start: float) -> None:
            for companion in study.all(Companion):  # it may have changed or gone meanwhile
                if companion.uuid == chosen.uuid:
                    companions.move_start(study, companion, start)
            self._report(start)

        self.note.setText(_LISTENING)
        listen = partial(companions.start_by_sound, pair[0], pair[1])
        self._session.jobs.requested.submit("line up", listen, save, self._report)

    def _report(self, outcome: float | Exception) -> None:
        if isinstance(outcome, NoMatch):
            text = f"{outcome} It is not lined up yet. {_ADVICE}"
        elif isinstance(outcome, Exception):
            text = explained(outcome)
        else:
            text = f"Lined up by the sound: it starts at {outcome:.2f} s."
        self.note.setText(text)
        if not self.isVisible():
            tell = (
                self._session.warned if isinstance(outcome, Exception) else self._session.informed
            )
            tell.emit(text)

    def _move(self, start: float) -> None:
        companions.move_start(self._study, self._chosen, start)
        self.note.setText(_ADVICE)

    def _start_here(self) -> None:
        self._move(self._now)

    def _turn(self) -> None:
        shown = self._study.get(Media, self._chosen.shown)
        turn_media(self._study, [shown], shown.turn + 90)

    def _set_stimulus(self) -> None:
        stimulus = self.stimulus.isChecked()
        self._study.alter("Say whether it is a stimulus", self._chosen, stimulus=stimulus)

    def _start_afresh(self, companion: str = "") -> None:
        self._fill(companion)
        self.note.setText(_ADVICE if self._listed else _EMPTY)

    def _fill(self, wanted: str = "") -> None:
        media = self._session.position.media
        if media is None or self._session.visibility.blind:
            self.close()
            return
        wanted = wanted or (self._chosen.uuid if self._listed else "")
        self._listed = companions.companions_of(self._study, media)
        self.list.clear()
        self.list.addItems([self._study.get(Media, each.shown).name for each in self._listed])
        self._details.setEnabled(bool(self._listed))
        if self._listed:
            uuids = [each.uuid for each in self._listed]
            self.list.setCurrentIndex(uuids.index(wanted) if wanted in uuids else 0)
            self.start.setSingleStep(1 / media.fps)
            self._show_chosen()
        else:
            self.note.setText(_EMPTY)

    def _show_chosen(self) -> None:
        with QSignalBlocker(self.start):
            self.start.setValue(start_of(self._chosen))
        self.stimulus.setChecked(self._chosen.stimulus)
