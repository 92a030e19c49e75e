"""The Training tab: a trainee's result, and each difference from the master, looping."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from faceau_gui.errors import NotHere
from faceau_gui.facs.codes import action_unit
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.formats.report import TextTable
from faceau_gui.study.names import counted
from faceau_gui.tools.team import exercise_scores
from faceau_gui.tools.team.adjudication import coder_version
from faceau_gui.tools.team.exercise_scores import Difference, Score
from faceau_gui.tools.team.reliability import PASSING_RATIO
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import WARNING, Role, colour, faded
from faceau_gui.ui.widgets import ElidedLabel, column, label, row, tool_button, tooltip
from faceau_gui.ui.windows.lab.comparison import ChoiceView, Rows
from faceau_gui.ui.windows.lab.view import Actions

_PASSED = QColor("#2f9e44")
_RULE = (
    "For each event: 2 × the AUs that both scored ÷ all AUs scored. An event that only one has"
    " scores 0. Timing, intensity and side do not count."
)


class TrainingView(ChoiceView):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.items: list[Difference] = []
        self.gauge, self.result, self.left = _Gauge(), ElidedLabel(), label(muted=True)
        steps = {"lab_previous": "Previous", "lab_next": "Next"}
        buttons = (tool_button(actions[name], text) for name, text in steps.items())
        top = row(self.gauge, self.result, self.left, *buttons, spacing=12)
        top.setStretch(1, 1)
        content = QWidget()
        content.setLayout(column(self.table, self.comparison))
        page = column(top, self.or_hint(content), margin=8)
        page.setStretch(1, 1)
        self.setLayout(page)

    def refresh(self) -> None:
        study = self.session.study
        if (result := exercise_scores.result_of(study)) is None:
            return
        self.items, now = exercise_scores.differences_of(study), exercise_scores.score_now(study)
        self.gauge.show_score(result)
        self.result.show_text(str(result))
        corrected = f"; {now.figure} with your corrections" * (now.figure != result.figure)
        self.left.setText(counted(len(self.items), "difference") + corrected)
        names = {entry.au: entry.name for entry in study.scheme}
        rows = [
            [f"AU{i.au} {names.get(i.au, action_unit(i.au).name)}", i.kind, i.master, i.trainee]
            for i in self.items
        ]
        header = ["AU", "Difference", "The master has", "You have"]
        self.show_list(TextTable("", header, rows, labels=4), self.table.row or 0)
        self.show_hint("" if rows else "Your coding does not differ from the master.")

    def versions(self, row: int) -> tuple[str, Stretch, int, Rows]:
        item, study = self.items[row], self.session.study
        track, pair = exercise_scores.track_of(study), exercise_scores.pair_of(study)
        lanes = [(coder.name, coder_version(study, track, coder, item.au)) for coder in pair]
        return track.uuid, item.stretch, item.au, lanes

    def settle(self, row: int, choice: int | State) -> None:
        raise NotHere("To correct your coding, change it on the timeline")


class _Gauge(QWidget):
    """A bar from 0 to 1, with a line at the pass mark."""

    def __init__(self) -> None:
        super().__init__()
        self._score = Score(0, 0, 0)
        self.setFixedSize(150, self.fontMetrics().height() + 6)
        self.setToolTip(tooltip(_RULE))

    def show_score(self, score: Score) -> None:
        self._score = score
        self.setAccessibleName(str(score))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height, ink = self.width(), self.height(), colour(Role.Text)
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 2, width, height - 4), faded(ink, 0.12))
            filled = QRectF(0, 2, width * self._score.ratio, height - 4)
            painter.fillRect(filled, faded(_PASSED if self._score.passes else WARNING, 0.6))
            painter.fillRect(QRectF(width * PASSING_RATIO - 1, 0, 2, height), ink)
            painter.drawText(
                QRectF(6, 0, width, height), Qt.AlignmentFlag.AlignVCenter, self._score.figure
            )
