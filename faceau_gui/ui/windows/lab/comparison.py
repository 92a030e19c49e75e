"""Versions of one lane, one above the other, and the list of choices that they belong to."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from faceau_gui.errors import NotHere
from faceau_gui.facs.spans import Span, State, Stretch
from faceau_gui.formats.report import TextTable
from faceau_gui.ui.state.position import Position
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import PLAYHEAD, Role, colour, faded
from faceau_gui.ui.timeline.marks import LANE, draw_events, draw_non_events, draw_unknown
from faceau_gui.ui.timeline.shapes import areas
from faceau_gui.ui.timeline.viewport import HEADER, Scale
from faceau_gui.ui.windows.lab.view import LabView

Rows = Sequence[tuple[str, Sequence[Span]]]
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_NAMES = 130  # the timeline's marks leave room for a wider header than names need


class Comparison(QWidget):
    def __init__(self, position: Position) -> None:
        super().__init__()
        self._position = position
        self._track, self._stretch = "", (0, 0)
        self.rows: Rows = ()
        self.setFixedHeight(3 * LANE)
        self.setToolTip("Click or drag to show a frame in the main window")
        position.playback.sought.connect(self.update)

    def compare(self, track: str, stretch: Stretch, rows: Rows) -> None:
        self._track, self._stretch, self.rows = track, stretch, rows
        self.update()

    @property
    def scale(self) -> Scale:
        length = self._stretch[1] - self._stretch[0] + 1
        margin = max(4, length // 4)
        return Scale(self._stretch[0] - margin, length + 2 * margin, self.width() + HEADER - _NAMES)

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, height = self.scale, LANE * len(self.rows)
        with QPainter(self) as painter:
            for index, (name, _) in enumerate(self.rows):
                name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _NAMES - 8)
                painter.drawText(QRectF(0, LANE * index, _NAMES - 8, LANE), _RIGHT, name)
            painter.setClipRect(_NAMES, 0, self.width(), self.height())
            painter.translate(_NAMES - HEADER, 0)
            draw_unknown(painter, areas(HEADER, 0, self.width(), height))
            area = scale.rect(*self._stretch, 0, height)
            painter.fillRect(area, faded(colour(Role.Highlight), 0.14))
            for index, (_, spans) in enumerate(self.rows):
                draw_non_events(painter, spans, scale, LANE * index)
                draw_events(painter, spans, scale, LANE * index)
            if self.rows:
                painter.setPen(colour(Role.PlaceholderText))
                below = QRectF(area.left(), height, area.width(), LANE)
                painter.drawText(below, Qt.AlignmentFlag.AlignVCenter, str(self._stretch[0]))
                if self._stretch[1] > self._stretch[0]:
                    painter.drawText(below, _RIGHT, str(self._stretch[1]))
            if self._is_open():
                x = scale.x(self._position.playback.wanted + 0.5)
                painter.fillRect(QRectF(x - 1, 0, 2, height), PLAYHEAD)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_open():
            self._position.playback.go(
                int(self.scale.frame(event.position().x() + HEADER - _NAMES))
            )

    def _is_open(self) -> bool:
        return self._position.track is not None and self._position.track.uuid == self._track


class ChoiceView(LabView):
    """A list of stretches with two versions each. Picking one plays it; choosing goes on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.comparison = Comparison(session.position)
        self.table.picked.connect(self.play)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self.play(index.row()))
        self.setFocusProxy(self.table)

    def versions(self, row: int) -> tuple[str, Stretch, int, Rows]:
        """A row's track, stretch, AU and lanes."""
        raise NotImplementedError

    def settle(self, row: int, choice: int | State) -> None:
        """For the first version (0), the second (1), or one state."""
        raise NotImplementedError

    def choose(self, choice: int | State) -> None:
        if (row := self.table.row) is None:
            raise NotHere("Pick a row first")
        self.settle(row, choice)
        if self.table.row is not None:
            self.play(self.table.row)

    def step(self, step: int) -> None:
        if count := len(self.table.sheet.rows):
            row = 0 if self.table.row is None else (self.table.row + step) % count
            self.table.selectRow(row)

    def show_list(self, sheet: TextTable, row: int) -> None:
        """The first row plays as it arrives, unless the coder is at work in the main window."""
        arriving = not self.table.sheet.rows
        self.table.show_sheet(sheet, row)
        self.compare()
        if arriving and self.table.row is not None and self.isActiveWindow():
            self.play(self.table.row)

    def play(self, row: int) -> None:
        track, stretch, au, _ = self.versions(row)
        self.compare()
        with self.session.reporting():
            self.session.position.show_stretch(track, stretch, au)

    def compare(self) -> None:
        if self.table.row is None:
            self.comparison.compare("", (0, 0), ())
        else:
            track, stretch, _, rows = self.versions(self.table.row)
            self.comparison.compare(track, stretch, rows)
