"""All media in one table, which is edited like a spreadsheet. Each edit is saved at once."""

import csv
import io
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableView,
    QWidget,
)

from faceau_gui.errors import FaceauError
from faceau_gui.formats.table import guard_formula, key_of, unguard_formula
from faceau_gui.store.records import Track
from faceau_gui.study.media.media_table import (
    COLUMNS,
    TITLES,
    Cell,
    media_row,
    row_cells,
    set_cells,
)
from faceau_gui.study.names import TrackFinder, counted
from faceau_gui.study.project import Study
from faceau_gui.ui.state.position import Position
from faceau_gui.ui.widgets import column, label, row, tool_button

Index = QModelIndex | QPersistentModelIndex
Key = QKeySequence.StandardKey

_TITLES = ("Media", "Subject", "Group", "Neutral frame")
_ADVICE = (
    "Type in a cell, or paste a column from a spreadsheet. One pasted value fills all selected"
    " cells. A group belongs to the subject. Each change is saved at once."
)


class _Rows(QAbstractTableModel):
    """Rows keep their places while the table is open, even when a media is renamed."""

    typed = Signal(list)

    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__(parent)
        self._study = study
        self.tracks = [track.uuid for track in study.tracks]

    def text(self, row: int, column: int) -> str:
        return media_row(self._study, self._study.get(Track, self.tracks[row]))[column]

    def cell(self, row: int, column: int, text: str) -> Cell:
        return Cell(self._study.get(Track, self.tracks[row]), COLUMNS[column], text)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.tracks)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return _TITLES[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = 0) -> Any:
        shown = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)
        return self.text(index.row(), index.column()) if shown else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.typed.emit([self.cell(index.row(), index.column(), value)])
        return True


class MediaTable(QDialog):
    def __init__(self, parent: QWidget, position: Position) -> None:
        current = position.require_track()
        super().__init__(parent)
        self.setWindowTitle("Media, subjects and groups")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 520)
        self._study = study = position.study
        # Undo here stops at the table's own edits, as earlier ones are out of sight.
        self._earlier, self._undone = len(study.undo_stack), 0
        self.table = table = QTableView(wordWrap=False)
        table.setAlternatingRowColors(True)
        self.rows = _Rows(study, table)
        self.rows.typed.connect(lambda cells: self._attempt(partial(self._set, cells)))
        table.setModel(self.rows)
        table.itemDelegate().closeEditor.connect(self._typed)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, 190)
        table.setColumnWidth(2, 140)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        buttons = [
            tool_button(self._action(text, keys, run), text)
            for text, keys, run in (
                ("Copy", QKeySequence.keyBindings(Key.Copy), self._copy),
                ("Paste", QKeySequence.keyBindings(Key.Paste), self._paste),
                ("Clear", QKeySequence.keyBindings(Key.Delete), partial(self._fill, "")),
                ("Undo", QKeySequence.keyBindings(Key.Undo), self._undo),
                ("Redo", QKeySequence.keyBindings(Key.Redo), self._redo),
            )
        ]
        self.problem = label(wrap=True)
        self.problem.setStyleSheet("color: #e5484d")
        self.problem.hide()
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        advice = label(_ADVICE, muted=True, wrap=True)
        self.setLayout(column(advice, table, self.problem, row(*buttons, None, close), margin=12))
        table.setCurrentIndex(self.rows.index(self.rows.tracks.index(current.uuid), 1))
        table.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter goes down a row, as in a spreadsheet, and never closes the table."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._go_down()
        else:
            super().keyPressEvent(event)

    def _typed(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        if hint is QAbstractItemDelegate.EndEditHint.SubmitModelCache and not self.problem.text():
            self._go_down()

    def _go_down(self) -> None:
        here = self.table.currentIndex()
        if (below := here.siblingAtRow(here.row() + 1)).isValid():
            self.table.setCurrentIndex(below)

    def _action(self, text: str, keys: list[QKeySequence], run: Callable[[], None]) -> QAction:
        action = QAction(text, self.table)
        action.setShortcuts(keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self._attempt(run))
        self.table.addAction(action)
        return action

    def _attempt(self, run: Callable[[], None]) -> None:
        self.problem.clear()
        try:
            run()
        except FaceauError as error:
            self.problem.setText(f"{error}. Nothing was changed.")
        self.problem.setVisible(bool(self.problem.text()))
        self.table.viewport().update()

    def _set(self, cells: Iterable[Cell]) -> None:
        set_cells(self._study, cells)

    def _undo(self) -> None:
        if len(self._study.undo_stack) > self._earlier and self._study.undo():
            self._undone += 1

    def _redo(self) -> None:
        if self._undone and self._study.redo():
            self._undone -= 1

    def _selected(self) -> list[tuple[int, int]]:
        return sorted((index.row(), index.column()) for index in self.table.selectedIndexes())

    def _fill(self, text: str) -> None:
        self._set(self.rows.cell(*place, text) for place in self._selected())

    def _copy(self) -> None:
        rows, columns = (sorted({place[n] for place in self._selected()}) for n in (0, 1))
        with io.StringIO() as text:
            cells = ([guard_formula(self.rows.text(r, c)) for c in columns] for r in rows)
            csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(cells)
            QApplication.clipboard().setText(text.getvalue())

    def _paste(self) -> None:
        top, left = min(self._selected(), default=(0, 0))
        block = pasted_rows(QApplication.clipboard().text(), left)
        if [len(cells) for cells in block] == [1]:
            self._fill(block[0][0])
            return
        if any(any(cells[len(COLUMNS) - left :]) for cells in block):
            raise FaceauError("There are more columns than fit from here")
        finder = TrackFinder(self._study)
        if left == 0 and any(cells[1:] and finder.candidates(cells[0]) for cells in block):
            # Rows that name their media may come in any order.
            found = ((finder.find(*cells[:2]), cells[1:]) for cells in block if any(cells))
            self._set(cell for track, texts in found for cell in row_cells(track, None, *texts))
            return
        if len(block) > (room := self.rows.rowCount() - top):
            raise FaceauError(f"{counted(len(block), 'row')} do not fit in the {room:,} from here")
        self._set(
            self.rows.cell(down, across, text)
            for down, cells in enumerate(block, top)
            for across, text in enumerate(cells[: len(COLUMNS) - left], left)
        )


def pasted_rows(text: str, left: int) -> list[list[str]]:
    """What a spreadsheet copies. A heading would move every value down a row, so it is left out."""
    try:
        lines = csv.reader(io.StringIO(text, newline=None), csv.excel_tab)
        block = [list(map(unguard_formula, cells)) or [""] for cells in lines]
    except csv.Error as error:
        raise FaceauError(f"What was copied is not a table: {error}") from None
    has_heading = len(block) > 1 and key_of(block[0][0]) in TITLES[COLUMNS[left]]
    return block[has_heading:]
