"""The Estimate tab: each code's share of all the footage, from the suggestions and the audit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress
from faceau_gui.study.project import Study
from faceau_gui.tools.results.estimates.comparison import PRECISION, Comparison, compare
from faceau_gui.tools.results.estimates.row_estimates import require_audit
from faceau_gui.tools.results.estimates.tables import estimate_columns, estimate_sheets
from faceau_gui.tools.results.rows import has_trials
from faceau_gui.tools.results.tidy import write_columns
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import column, label
from faceau_gui.ui.windows.lab.view import SheetTable
from faceau_gui.ui.windows.results.view import ResultsView

_OF_TRIALS = {"condition": "Conditions", "both": "Groups and conditions"}
_ALWAYS = {"group": "Groups", "subject": "Subjects", "study": "Nothing: the whole study"}
_ABOUT = (
    "Code a few random clips, and the model's suggestions give each code's share of all the"
    " footage, with a 95% interval."
)


class EstimateView(ResultsView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._found: Comparison | None = None
        self.choices.add("across", "Compare", "What gets an estimate of its own")
        self.choices.add_filters("coder")
        self.margin = QDoubleSpinBox(prefix="± ", suffix=" points", decimals=1)
        self.margin.setRange(0.1, 50)
        self.margin.setValue(100 * PRECISION)
        self.margin.setKeyboardTracking(False)
        self.margin.setToolTip("The margin for which “more clips” is worked out")
        self.margin.valueChanged.connect(self.invalidate)
        self.choices.place(label("Wanted margin", muted=True), self.margin)
        self.shares, self.differences = SheetTable(), SheetTable()
        content = QWidget()
        content.setLayout(column(self.shares, self.differences))
        self.lay_out(content)

    def refresh(self) -> None:
        study = self.session.study
        self.choices.offer("across", (_OF_TRIALS if has_trials(study) else {}) | _ALWAYS)
        across, coder = self.choices.value("across"), self.coder()
        try:
            require_audit(study)
        except FaceauError as error:
            self.explain(f"{_ABOUT}\n\n{error}.")
            return
        precision = self.margin.value() / 100
        if model := self.model():

            def work(study: Study, progress: Progress) -> Comparison:
                suggestions, notes = model(study, progress)
                found = compare(study, suggestions, across, precision, (), coder, progress)
                return replace(found, warnings=[*notes, *found.warnings])

            self.compute(work, self._show)

    def writer(self) -> Callable[[Path], None]:
        assert self._found
        return partial(write_columns, columns=estimate_columns(self._found))

    def file_name(self) -> str:
        return "estimates"

    def _show(self, found: Comparison) -> None:
        self._found = found
        shares, differences = estimate_sheets(found)
        self.shares.show_sheet(shares)
        self.differences.show_sheet(differences)
        self.differences.setVisible(bool(differences.rows))
        self.annotate(found.legend, found.warnings)
