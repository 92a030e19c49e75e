"""The Merge tab: bringing in other copies, and the conflicts that this leaves."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.formats.report import TextTable
from faceau_gui.progress import Progress
from faceau_gui.store.records import Conflict
from faceau_gui.study.coders import FIRST_CODER
from faceau_gui.study.names import clean_name
from faceau_gui.study.project import SUFFIX, Study
from faceau_gui.tools.team import conflicts
from faceau_gui.tools.team.merge_steps.coder_matching import WhoCoded
from faceau_gui.tools.team.merge_steps.track_matching import WhoIsShown
from faceau_gui.tools.team.merging import MergePlan, follows_a_merge, plan_merge
from faceau_gui.ui.dialogs.forms import Button, Form
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import column, label, row, tool_button
from faceau_gui.ui.windows.lab.comparison import ChoiceView, Rows
from faceau_gui.ui.windows.lab.view import Actions

_ABOUT = "Merging joins another copy's codes to this project. It only reads that copy."
_MOST_LINES = 8


class MergeView(ChoiceView):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.items: list[Conflict] = []
        self.outcome = label(_ABOUT, wrap=True)
        self._lines: list[str] = []
        answers = row(
            label("Both copies changed this. Keep", muted=True),
            tool_button(actions["lab_first"], "Upper version"),
            tool_button(actions["lab_second"], "Lower version"),
            None,
            tool_button(actions["lab_next"], "Skip"),
        )
        content = QWidget()
        content.setLayout(column(self.table, self.comparison, answers))
        buttons = {"merge_as": "Merge as…", "merge": "Merge copies…"}
        tools = (tool_button(actions[name], text) for name, text in buttons.items())
        top = row(self.outcome, *tools, spacing=12)
        top.setStretch(0, 1)
        layout = column(top, self.or_hint(content), margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def choose_copies(self, *, naming: bool = False) -> None:
        """With `naming`, the lead says who coded in them, whatever name they used."""
        folder = str(self.session.study.path.parent)
        kinds = f"Projects and backups (*{SUFFIX} *.backup)"
        if names := QFileDialog.getOpenFileNames(self, "Merge copies", folder, kinds)[0]:
            self._lines, paths = [], list(map(Path, names))
            if naming:
                self._ask_who(paths, f"Name the person who coded in {paths[0].name}.", None)
            else:
                self.merge(paths)

    def merge(
        self, paths: Sequence[Path], unnamed: str | None = None, same_person: bool | None = None
    ) -> None:
        """One after the other, each planned in a worker and then saved as one edit."""
        study = self.session.study
        revision, backed_up = study.revision, follows_a_merge(study)

        @self.session.jobs.reading
        def plan(copy: Study, progress: Progress) -> MergePlan:
            found = plan_merge(copy, paths[0], unnamed, progress, same_person)
            if not backed_up:
                found.back_up(copy, progress)
            return found

        def planned(found: MergePlan) -> None:
            study.saving.finish()
            if revision != study.revision:
                self.merge(paths, unnamed, same_person)
                return
            commit, saver = partial(found.commit, study), self.session.jobs.saver
            saver.save(commit, lambda _: saved(found), len(found.changes))

        def saved(found: MergePlan) -> None:
            found.save_boxes(study)
            self._tell(str(found), *found.notes)
            self.merge(paths[1:])

        def failed(error: Exception) -> None:
            if isinstance(error, WhoCoded):
                hint = f"or type {FIRST_CODER} if it is the same person"
                self._ask_who(paths, f"{error}, {hint}.", same_person)
            elif isinstance(error, WhoIsShown):
                form = _PersonForm(self, f"{error}.")
                form.accepted.connect(lambda: self.merge(paths, unnamed, form.same))
                self._ask(form, paths)
            else:
                self.session.report(error)
                self._pass_over(paths, str(error))

        if paths:
            self.session.jobs.requested.submit(("merge", *paths), plan, planned, failed)

    def refresh(self) -> None:
        study = self.session.study
        self.items = conflicts.open_conflicts(study)
        rows = [conflicts.describe_conflict(study, conflict) for conflict in self.items]
        header = list(rows[0]) if rows else []
        sheet = TextTable("", header, [list(cells.values()) for cells in rows], labels=len(header))
        self.show_list(sheet, self.table.row or 0)
        self.show_hint("" if rows else "No conflicts are open. Any that a merge finds show here.")

    def versions(self, row: int) -> tuple[str, Stretch, int, Rows]:
        item = self.items[row]
        ours = self.session.study.lane(item.track, item.coder, item.au)
        lanes = [("This copy", ours), (item.source, conflicts.their_spans(item))]
        return item.track, (item.first, item.last), item.au, lanes

    def settle(self, row: int, choice: int | State) -> None:
        if isinstance(choice, State):
            raise NotHere("A conflict is settled for one of its two versions")
        if self.items[row] in self.session.study.all(Conflict):
            conflicts.settle(self.session.study, [self.items[row]], theirs=bool(choice))
        self.refresh()

    def _ask_who(self, paths: Sequence[Path], question: str, same_person: bool | None) -> None:
        form = _WhoForm(self, question)
        form.accepted.connect(lambda: self.merge(paths, form.name.text(), same_person))
        self._ask(form, paths)

    def _ask(self, form: Form, paths: Sequence[Path]) -> None:
        form.rejected.connect(lambda: self._pass_over(paths, f"{paths[0].name}: not merged"))
        form.open()

    def _pass_over(self, paths: Sequence[Path], why: str) -> None:
        self._tell(why)
        self.merge(paths[1:])

    def _tell(self, *lines: str) -> None:
        self._lines += lines
        more = ["…"] if len(self._lines) > _MOST_LINES else []
        self.outcome.setText("\n".join(more + self._lines[-_MOST_LINES:]))


class _PersonForm(Form):
    def __init__(self, parent: QWidget, question: str) -> None:
        super().__init__(parent, "One person or two?")
        self.answer = QComboBox()
        self.answer.addItems(["Two people: keep their codes apart", "One person"])
        self.form.addRow(label(question, wrap=True))
        self.form.addRow(self.answer)

    def apply(self) -> None:
        self.same = bool(self.answer.currentIndex())


class _WhoForm(Form):
    def __init__(self, parent: QWidget, question: str) -> None:
        super().__init__(parent, "Who coded this copy?")
        self.name = QLineEdit()
        self.form.addRow(label(question, wrap=True))
        self.form.addRow("Coder", self.name)
        ok = self.buttons.button(Button.Ok)
        ok.setEnabled(False)
        self.name.textChanged.connect(lambda text: ok.setEnabled(bool(text.strip())))

    def apply(self) -> None:
        clean_name(self.name.text(), "coder")
