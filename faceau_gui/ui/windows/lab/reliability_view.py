"""The Reliability tab: the table for a paper, kept up to date as codes change."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QToolButton, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.progress import Progress
from faceau_gui.study.project import Study
from faceau_gui.tools.results.reliability_table import write_reliability
from faceau_gui.tools.results.report.page import write_report
from faceau_gui.tools.team import reliability_text as text
from faceau_gui.tools.team.reliability import BREAKDOWNS, Facts, reliability
from faceau_gui.ui.dialogs.saving import ask_save_name
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import chooser, column, label, row, tool_button, tooltip
from faceau_gui.ui.windows.lab.view import NEEDS_TWO, Actions, LabView, PairChooser, tolerance_box

_REASONS_WIDTH = 200
_TABLES = "CSV (*.csv);;Excel workbook (*.xlsx);;Tab-separated (*.tsv)"


class ReliabilityView(LabView):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.coders = PairChooser()
        self.tolerance = tolerance_box("How far apart two coders' edges may lie, for kappa")
        self.assisted = QCheckBox("Include helped work")
        self.assisted.setToolTip(
            "Coders who both saw the suggestions, or one who saw the other, are not independent"
        )
        self.by = chooser("What each row is", "By AU", *(f"By {kind}" for kind in BREAKDOWNS))
        self.save = QToolButton()
        self.save.setText("Save the table…")
        self.save.clicked.connect(self.choose_table)
        self.save.setToolTip("Every figure, by AU, subject and media, for a statistics program")
        self.summary, self.reasons = label(wrap=True), label(muted=True, wrap=True)
        self.summary.setToolTip(tooltip(" ".join(text.DEFINITIONS)))
        self.reasons.setAlignment(Qt.AlignmentFlag.AlignTop)
        beside = QScrollArea(widgetResizable=True)  # below it, they would leave the table no room
        beside.setFrameShape(QFrame.Shape.NoFrame)
        beside.setFixedWidth(_REASONS_WIDTH)
        beside.setWidget(self.reasons)
        content = QWidget()
        content.setLayout(column(self.summary, row(self.table, beside)))
        choices = self.coders, label("Tolerance", muted=True), self.tolerance, self.assisted
        report = tool_button(actions["report"], "Write the report…")
        top = row(*choices, self.by, None, self.save, report, spacing=12)
        self.setLayout(column(top, self.or_hint(content), margin=8))
        self.setFocusProxy(self.table)
        for signal in (self.coders.changed, self.tolerance.valueChanged, self.assisted.toggled):
            signal.connect(self.invalidate)
        self.by.currentIndexChanged.connect(self.invalidate)

    def refresh(self) -> None:
        if (pair := self.coders.pair(self.session.study)) is None:
            self.show_hint(NEEDS_TWO)
            return
        choices, by = self._choices(), BREAKDOWNS[: self.by.currentIndex()][-1:]
        self.compute(
            lambda study, progress: reliability(study, pair, by=by, progress=progress, **choices),
            self._show,
        )

    def choose_table(self) -> None:
        project = self.session.study.path
        start = project.with_name(f"{project.stem}-reliability.csv")
        if path := ask_save_name(self, "Save the table", start, _TABLES):
            with self.session.reporting():
                self.write_table(path)

    def write_table(self, path: Path) -> None:
        if (pair := self.coders.pair(self.session.study)) is None:
            raise NotHere(NEEDS_TWO)
        choices = self._choices()

        def write(study: Study, progress: Progress) -> None:
            write_reliability(study, path, reliability(study, pair, progress=progress, **choices))

        self._write(path, write)

    def write_report(self, path: Path) -> None:
        choices = self._choices()
        self._write(
            path, lambda study, progress: write_report(study, path, progress=progress, **choices)
        )

    def _write(self, path: Path, write: Callable[[Study, Progress], None]) -> None:
        session = self.session
        session.jobs.requested.submit(
            ("report", path),
            session.jobs.reading(write),
            lambda _: session.informed.emit(f"Wrote {path}"),
        )

    def _choices(self) -> Facts:
        return {"tolerance": self.tolerance.value(), "assisted": self.assisted.isChecked()}

    def _show(self, facts: Facts) -> None:
        by = next((kind for kind in BREAKDOWNS if f"by_{kind}" in facts), None)
        sheet = text.breakdown_sheet(facts, by) if by else text.reliability_sheet(facts)
        self.table.show_sheet(sheet)
        self.summary.setText(" ".join(text.summary(facts)))
        self.reasons.setText(sheet.note)
        none = "These two have coded no frame in common. Lab ▸ Assign work gives them a share."
        self.show_hint("" if sheet.rows else none)
