"""The Progress tab, and the form that assigns work."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.study.coders import find_coder, people_in, require_coder
from faceau_gui.study.project import Study
from faceau_gui.tools.team import assignments
from faceau_gui.tools.team.assignments import PIECE_SECONDS
from faceau_gui.tools.team.coder_progress import TrackProgress, coding_progress, progress_sheet
from faceau_gui.ui.dialogs.forms import Form
from faceau_gui.ui.state.position import Position
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import ElidedLabel, column, label, row, tool_button
from faceau_gui.ui.windows.lab.view import Actions, LabView


class ProgressView(LabView):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.rows: list[TrackProgress] = []
        self.note = ElidedLabel()
        names = {
            "assign": "Assign work…",
            "unassign": "Take back",
            "handout": "Hand out a copy…",
            "next_assigned": "My next stretch",
        }
        top = row(*(tool_button(actions[name], text) for name, text in names.items()), None)
        layout = column(top, self.or_hint(self.table), self.note, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self.table.doubleClicked.connect(lambda index: self._open(index.row()))

    def refresh(self) -> None:
        self.compute(coding_progress, self.show_rows)

    def take_back(self) -> None:
        place = self.table.row
        if place is None or place >= len(self.rows) or not self.rows[place].is_assigned:
            raise NotHere("Pick a row with assigned frames first")
        assignments.unassign(self.session.study, self.rows[place].coder, [self.rows[place].track])

    def show_rows(self, rows: list[TrackProgress]) -> None:
        only = self.session.visibility.only_coder
        self.rows = rows
        if only:
            study = self.session.study
            own = {row.track.uuid: row for row in rows if row.coder.uuid == only.uuid}
            tracks = (track for track in study.shown_tracks if track.uuid in own)
            self.rows = [replace(own[track.uuid], name=study.label(track)) for track in tracks]
        sheet = progress_sheet(self.rows)
        self.table.show_sheet(sheet, self.table.row)
        self.note.show_text(sheet.note if self.rows else "")
        self.show_hint("" if self.rows else "Nothing is assigned or coded yet. Assign some work.")

    def _open(self, place: int) -> None:
        if place < len(self.rows):
            self.session.position.open_track(self.rows[place].track)


class HandoutForm(Form):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "Hand out a copy")
        self._study = study
        self.name, self.about = QComboBox(), label(wrap=True)
        people = sorted(people_in(study), key=lambda coder: coder.uuid == study.project.coder)
        self.name.addItems([coder.name for coder in people])
        self.form.addRow("Coder", self.name)
        self.form.addRow(self.about)
        self.name.currentTextChanged.connect(self.apply)
        self.apply()

    def apply(self) -> None:
        self.coder = require_coder(self._study, self.name.currentText())
        holds = "everyone’s codes and the subjects’ names, as this coder is not blind"
        if self.coder.blind:
            holds = "no one else’s codes, and no subject’s name or group"
        self.about.setText(f"The copy opens as {self.coder.name}. It holds {holds}.")


class AssignForm(Form):
    def __init__(self, parent: QWidget, position: Position) -> None:
        self._study, self._track = position.study, position.require_track()
        super().__init__(parent, "Assign work")
        self.name = QComboBox(editable=True)
        self.name.addItems([coder.name for coder in people_in(self._study)])
        self.name.setCurrentText("")
        self.media = QComboBox()
        self.media.addItems(["All media", f"Only {self._study.media_of(self._track).name}"])
        self.share = QSpinBox(suffix=" %", minimum=1, maximum=100, value=100)
        self.share.setToolTip("Below 100%, pieces are drawn at random. 15–25% is usual")
        self.seconds = QDoubleSpinBox(suffix=" s", maximum=3600, decimals=1, value=PIECE_SECONDS)
        self.seconds.setSpecialValueText("Whole media")
        self.seconds.setToolTip("The length of each random piece; 0 draws whole media")
        self.seed = QSpinBox(maximum=9999)
        self.seed.setToolTip("The same number draws the same pieces for every coder")
        self.blind = QCheckBox("Blind: hide the model and the other coders")
        self.form.addRow("Coder", self.name)
        self.form.addRow("Media", self.media)
        self.form.addRow("Random share", self.share)
        self.form.addRow("In pieces of", self.seconds)
        self.form.addRow("Seed", self.seed)
        self.form.addRow(self.blind)
        self.share.valueChanged.connect(self._show_drawing)
        self.name.currentTextChanged.connect(self._show_blind)
        self._show_drawing()

    def apply(self) -> None:
        tracks = [self._track] if self.media.currentIndex() else self._study.tracks
        share, seconds, seed = self.share.value() / 100, self.seconds.value(), self.seed.value()
        work = assignments.random_share(self._study, tracks, share, seconds, seed)
        assignments.assign(self._study, self.name.currentText(), work, blind=self.blind.isChecked())

    def _show_drawing(self) -> None:
        for field in (self.seconds, self.seed):
            field.setEnabled(self.share.value() < 100)

    def _show_blind(self, name: str) -> None:
        if name.strip().isprintable() and name.strip() and (coder := find_coder(self._study, name)):
            self.blind.setChecked(coder.blind)
