"""Choosing the study's AUs, its own codes and lanes, and the rules that warn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES, HIGHEST_AU, PRESETS, action_unit, is_au
from faceau_gui.store.records import SchemeEntry
from faceau_gui.study.design import scheme, scheme_file
from faceau_gui.study.project import Study, scheme_entry
from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
from faceau_gui.ui.dialogs.forms import Form
from faceau_gui.ui.dialogs.saving import ask_save_name
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import label, row, tooltip

_FIRST_OWN_NUMBER = 101
_FILES = f"Schemes (*{scheme_file.SUFFIX})"
_NUMBER = Qt.ItemDataRole.UserRole


class SchemeForm(Form):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "AUs, lanes and rules")
        self.resize(620, 620)
        self._study = study
        self._items: dict[int, tuple[SchemeEntry, QTreeWidgetItem]] = {}
        self._groups: dict[str, QTreeWidgetItem] = {}
        self.tree = QTreeWidget()
        self.tree.setHeaderLabels(["Code", "Region", "Notes"])
        self.tree.setColumnWidth(0, 290)
        self.tree.itemDoubleClicked.connect(
            lambda item: self.edit_current() if item.parent() else None
        )
        in_use = {entry.au: entry for entry in study.scheme}
        lanes = (entry.au for entry in scheme.other_lanes(study))
        own = sorted({*in_use, *scheme.coded_lanes(study)} - FACS_CODES.keys())
        for au in dict.fromkeys([*lanes, *own, *FACS_CODES]):
            self._list(in_use.get(au) or scheme_entry(au), au in in_use)
        presets = {**PRESETS, "All": list(FACS_CODES), "None": []}
        buttons = [self._button(name, partial(self.tick, aus)) for name, aus in presets.items()]

        free = max([_FIRST_OWN_NUMBER - 1, *filter(is_au, own)]) + 1
        self.own_number = QSpinBox(maximum=HIGHEST_AU, value=free)
        self.own_name = QLineEdit(placeholderText="A facial action that FACS lacks")
        self.own_region = _region_box("face")
        self.lane_name = QLineEdit(placeholderText="Not an AU: speech, a task, a gesture")
        self.lane_name.setToolTip("It has no model, and no part in the FACS score.")
        self.rules = QLineEdit(scheme.format_pairs(scheme.exclusive_pairs(study)))
        self.rules.setCursorPosition(0)
        self.rules.setToolTip(
            "Pairs such as 26/27. Coding both on one frame warns, and never blocks."
        )
        self.form.addRow(row(*buttons))
        self.form.addRow(self.tree)
        advice = label("Unticking an AU hides its lane. Its codes are kept.", muted=True)
        self.form.addRow(row(advice, None, self._button("Name and notes…", self.edit_current)))
        own_code = self.own_number, self.own_name, self.own_region
        self.form.addRow("Own code", row(*own_code, self._button("Add", self._add_own_code)))
        self.form.addRow("Other lane", row(self.lane_name, self._button("Add", self._add_lane)))
        self.form.addRow("Never together", self.rules)

    def tick(self, aus: list[int]) -> None:
        """Tick exactly these FACS codes. The lab's own codes and lanes stay as they are."""
        for au in FACS_CODES:
            self._items[au][1].setCheckState(0, _state(au in aus))

    def edit_current(self) -> None:
        item = self.tree.currentItem()
        if item and (au := item.data(0, _NUMBER)) is not None:
            CodeForm(self, self._items[au][0], partial(self._list, ticked=True)).open()
        else:
            self.show_problem("Click a code in the list first")

    def apply(self) -> None:
        if self.own_name.text().strip():
            self._add_own_code()
        if self.lane_name.text().strip():
            self._add_lane()
        ticked = [e for e, item in self._items.values() if item.checkState(0) == _state(True)]
        scheme.set_scheme(self._study, ticked, scheme.parse_pairs(self.rules.text()))

    def _button(self, text: str, run: Callable[[], None]) -> QPushButton:
        def reporting() -> None:
            self.show_problem("")
            try:
                run()
            except FaceauError as error:
                self.show_problem(str(error))

        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(reporting)
        return button

    def _add_own_code(self) -> None:
        au = self.own_number.value()
        entry = scheme.own_code(
            self._study, au, self.own_name.text(), self.own_region.currentText()
        )
        self.tree.setCurrentItem(self._list(entry, True))
        self.own_name.clear()
        self.own_number.setValue(au + 1)

    def _add_lane(self) -> None:
        listed = (entry for entry, _ in self._items.values())
        self.tree.setCurrentItem(self._list(scheme.other_lane(listed, self.lane_name.text()), True))
        self.lane_name.clear()

    def _list(self, entry: SchemeEntry, ticked: bool) -> QTreeWidgetItem:
        group = action_unit(entry.au).group
        if group not in self._groups:
            self._groups[group] = heading = QTreeWidgetItem([group])
            place = self.tree.topLevelItemCount() if entry.au in FACS_CODES else 0
            self.tree.insertTopLevelItem(place, heading)
            heading.setFlags(heading.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            heading.setExpanded(True)
        known = self._items.get(entry.au)
        item = known[1] if known else QTreeWidgetItem(self._groups[group])
        item.setText(0, f"{entry.au}  {entry.name}" if is_au(entry.au) else entry.name)
        item.setText(1, entry.region if is_au(entry.au) else "")
        item.setText(2, " ".join(entry.notes.split()))
        item.setToolTip(2, entry.notes and tooltip(entry.notes))
        item.setData(0, _NUMBER, entry.au)
        item.setCheckState(0, _state(ticked))
        self._items[entry.au] = entry, item
        return item


class CodeForm(Form):
    def __init__(
        self, parent: QWidget, entry: SchemeEntry, done: Callable[[SchemeEntry], object]
    ) -> None:
        super().__init__(parent, f"AU{entry.au}" if is_au(entry.au) else "Lane")
        self._entry, self._done = entry, done
        self.name, self.region = QLineEdit(entry.name), _region_box(entry.region)
        self.notes = QPlainTextEdit(entry.notes, tabChangesFocus=True)
        self.notes.setPlaceholderText("How your lab codes it. Every coder can read this.")
        self.form.addRow("Name", self.name)
        self.form.addRow("Region", self.region)
        self.form.setRowVisible(self.region, is_au(entry.au))
        self.form.addRow("Notes", self.notes)

    def apply(self) -> None:
        typed = self.name.text(), self.region.currentText(), self.notes.toPlainText()
        self._done(scheme.edited_entry(self._entry, *typed))


def choose_scheme_to_load(parent: QWidget, session: Session) -> None:
    folder, kinds = str(session.study.path.parent), f"{_FILES};;All files (*)"
    name = QFileDialog.getOpenFileName(parent, "Load a scheme", folder, kinds)[0]
    if name and (warnings := scheme_file.load_scheme(session.study, Path(name))):
        session.warned.emit(" ".join([*warnings, "Undo takes the scheme back."]))


def choose_scheme_to_save(parent: QWidget, session: Session) -> None:
    study = session.study
    start = study.path.with_name(f"{study.path.stem}-scheme{scheme_file.SUFFIX}")
    if path := ask_save_name(parent, "Save the scheme", start, _FILES):
        refuse_to_overwrite(study, path)
        scheme_file.save_scheme(study, path)
        session.informed.emit(f"Wrote {path}")


def _region_box(region: str) -> QComboBox:
    box = QComboBox()
    box.setToolTip("Where in the face the model looks for it")
    box.addItems(scheme.REGIONS)
    box.setCurrentText(region)
    return box


def _state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
