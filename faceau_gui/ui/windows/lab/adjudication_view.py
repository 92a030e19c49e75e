"""The Adjudication tab: two coders' disagreements, one after the other."""

from PySide6.QtWidgets import QCheckBox, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.formats.report import TextTable
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.names import counted
from faceau_gui.tools.team import adjudication
from faceau_gui.tools.team.adjudication import Disagreement, Pair
from faceau_gui.ui.coding.descriptions import frame_range
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import column, label, row, tool_button
from faceau_gui.ui.windows.lab.comparison import ChoiceView, Rows
from faceau_gui.ui.windows.lab.view import NEEDS_TWO, Actions, PairChooser, tolerance_box

_BUTTONS = {
    "lab_first": "Upper version",
    "lab_second": "Lower version",
    "lab_present": "All present",
    "lab_absent": "All absent",
    "lab_unscorable": "Unscorable",
}
_NONE_LEFT = (
    "No disagreement is open on the frames that both coded.\n"
    "File ▸ Export ▸ Export the final data writes the consensus, and elsewhere the primary"
    " coder's codes."
)
_RULE = (
    "There the primary coder's version stands. If neither is primary, Add agreed frames takes the"
    " upper one's."
)


class AdjudicationView(ChoiceView):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.items: list[Disagreement] = []
        self._pair: Pair | None = None
        self.coders = PairChooser()
        self.tolerance = tolerance_box(f"Edges that lie this close are not listed. {_RULE}")
        self.tolerated = label(muted=True, wrap=True)
        self.intensity_and_side = QCheckBox("Intensity and side too")
        self.intensity_and_side.setToolTip(
            "Also list events that both coded, with another intensity or side"
        )
        self.left = label(muted=True)
        buttons = (tool_button(actions[name], text) for name, text in _BUTTONS.items())
        answers = row(label("The consensus is", muted=True), *buttons, None)
        answers.addWidget(tool_button(actions["lab_next"], "Skip"))
        content = QWidget()
        content.setLayout(column(self.table, self.comparison, answers))
        agreed = tool_button(actions["lab_agreed"], "Add agreed frames")
        choices = self.coders, label("Tolerance", muted=True), self.tolerance
        top = row(*choices, self.intensity_and_side, None, self.left, agreed, spacing=12)
        page = column(top, self.or_hint(content), self.tolerated, margin=8)
        page.setStretch(1, 1)
        self.setLayout(page)
        self.coders.changed.connect(self.refresh)
        self.intensity_and_side.toggled.connect(self.refresh)
        self.tolerance.valueChanged.connect(self.invalidate)

    def refresh(self) -> None:
        pair = self.coders.pair(self.session.study)
        tolerance, details = self.tolerance.value(), self.intensity_and_side.isChecked()
        if pair is None:
            self._surveyed(None, [], 0)
            return
        self.compute(
            lambda study, progress: adjudication.survey(study, pair, tolerance, details, progress),
            lambda found: self._surveyed(pair, *found),
        )

    def versions(self, row: int) -> tuple[str, Stretch, int, Rows]:
        item, study = self.items[row], self.session.study
        lanes = [
            (coder.name, adjudication.coder_version(study, item.track, coder, item.au))
            for coder in self._pair or ()
        ]
        return item.track.uuid, item.stretch, item.au, lanes

    def settle(self, row: int, choice: int | State) -> None:
        assert self._pair
        chosen = choice if isinstance(choice, State) else self._pair[choice]
        adjudication.decide(self.session.study, self.items[row], chosen)
        self._show(self._pair, self.items[:row] + self.items[row + 1 :])

    def adopt_agreed(self) -> None:
        if (pair := self.coders.pair(self.session.study)) is None:
            raise NotHere(NEEDS_TWO)
        tolerance, details = self.tolerance.value(), self.intensity_and_side.isChecked()
        count = adjudication.adopt_agreed(self.session.study, pair, tolerance, details=details)
        frames = counted(count, "agreed frame")
        self.session.informed.emit(f"Added {frames}, over all AUs, to the coder “{CONSENSUS.name}”")

    def _surveyed(self, pair: Pair | None, items: list[Disagreement], tolerated: int) -> None:
        self._show(pair, items)
        self.tolerated.setText(f"{counted(tolerated, 'difference')} within the tolerance. {_RULE}")
        self.tolerated.setVisible(bool(tolerated))

    def _show(self, pair: Pair | None, items: list[Disagreement]) -> None:
        place = self.table.row or 0
        current = self.items[place] if self.items else None
        self._pair, self.items = pair, items
        study = self.session.study
        names = {t: study.label(t) for t in {item.track for item in items}}
        rows = [
            [
                names[i.track],
                code_name(study, i.au),
                frame_range(*i.stretch),
                i.kind,
                f"{i.frames:,}",
            ]
            for i in items
        ]
        header = ["Media", "AU", "Frames", "They differ in", "Frames that differ"]
        place = items.index(current) if current in items else place
        self.show_list(TextTable("", header, rows, labels=4), place)
        self.left.setText(f"{len(items):,} open" if items else "")
        self.show_hint("" if items else _NONE_LEFT if pair else NEEDS_TWO)
