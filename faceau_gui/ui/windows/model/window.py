"""The Model window: how good the suggestions are. Coding goes on while it is open."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import (
    QFormLayout,
    QProgressBar,
    QStackedLayout,
    QTabBar,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from faceau_gui.study.snapshot import PRIORS, Snapshot
from faceau_gui.tools.accuracy import evaluation_text as text
from faceau_gui.tools.accuracy.evaluation import Evaluation, evaluate
from faceau_gui.tools.accuracy.held_out import Split
from faceau_gui.ui.charts.curve import CurvePlot
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import chooser, column, hint, label, row, tool_button, tooltip
from faceau_gui.ui.windows.side_window import SideWindow

_SIZE = QSize(1040, 640)
_PRIOR_NAMES = ("Centred (recommended)", "As in the paper", "Off")
_SPLITS: dict[str, Split | None] = {"Automatic": None, "Subjects": "subjects", "Events": "events"}
_ACTIONS = ("model", "evaluate", "next_prior", "draw_audit", "next_audit", "dark")
_COLUMNS = {
    "AU": "",
    "Events": "How many coded events it was tested on",
    "Present": "Tested frames on which the AU is coded present",
    "Absent": "Tested frames on which the AU is coded absent",
    "Right": "Precision: the share of suggested frames that are coded present",
    "Found": "Recall: the share of frames coded present that were suggested",
    "Agreement (F1)": "Right and Found in one figure: 1 is perfect",
    "Verdict": "",
}
_LEGEND = (
    "Right: how much of what it suggests is really there. Found: how much of what is there it"
    " suggests. Brackets are 95% intervals."
)
_AUDIT_HOW = (
    "For a figure to publish, draw an audit and code its clips. They are random, you code them"
    " without the model, and it never learns from them."
)


class ModelWindow(SideWindow):
    """A measurement takes up to 25 fits, so it runs on opening and on request, not on each edit."""

    def __init__(self, parent: QWidget, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__(
            parent,
            session,
            "How good the suggestions are",
            _SIZE,
            (actions[name] for name in _ACTIONS),
        )
        self._session, self.worker = session, session.jobs.requested
        self.result: Evaluation | None = None
        self._revision = -1
        self.tabs = QTabBar(documentMode=True, expanding=False)
        self.tabs.addTab("Against the codes so far")
        self.tabs.addTab("Against the random audit")
        self.headline = label(wrap=True)
        self.note, self.method, self.gain = (label(wrap=True, muted=True) for _ in range(3))
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAlternatingRowColors(True)
        self.table.setHeaderLabels(list(_COLUMNS))
        for index, tip in enumerate(_COLUMNS.values()):
            self.table.headerItem().setToolTip(index, tip)
        self.hint, self._content = hint(), QStackedLayout()
        self._content.addWidget(self.hint)
        self._content.addWidget(self.table)
        self.curve = CurvePlot("Agreement, by the number of events coded", limits=(0, 1))
        self.curve.setToolTip("While the curve still rises, more codes give better suggestions.")
        self.curve.setFixedSize(380, 170)
        self.prior = chooser("How the model uses which AUs go together", *_PRIOR_NAMES)
        self.split = chooser(
            "What it is not shown: whole subjects, if three or more are coded", *_SPLITS
        )
        self.settings = QFormLayout()
        self.settings.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self.settings.addRow("Use of AUs that go together (prior)", self.prior)
        self.settings.addRow("Test on unseen", self.split)
        self.advanced, inside = QToolButton(), QWidget()
        self.advanced.setText("Advanced")
        self.advanced.setCheckable(True)
        inside.setLayout(column(self.settings, self.method, self.gain))
        inside.hide()
        self.advanced.setToolTip("Show how the model learns, and how it is tested")
        self.advanced.toggled.connect(inside.setVisible)
        names = {
            "evaluate": "Measure again",
            "draw_audit": "Draw an audit…",
            "next_audit": "Code the audit",
        }
        buttons = row(
            *(tool_button(actions[key], name) for key, name in names.items()), self.advanced, None
        )
        below = row(column(inside, None, buttons), self.curve, spacing=16)
        page = column(self.tabs, self.headline, self._content, self.note, below, margin=10)
        page.setStretch(2, 1)
        self.setCentralWidget(central := QWidget())
        central.setLayout(page)
        self.state, self._bar = label(), QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(160)
        self.statusBar().addPermanentWidget(self.state)
        self.statusBar().addPermanentWidget(self._bar)
        self.tabs.currentChanged.connect(self._show)
        self.prior.activated.connect(self.choose_prior)
        self.split.activated.connect(self.measure)
        session.position.codes_changed.connect(self._show_state)
        self.worker.idle.connect(self._show)
        self.worker.progressed.connect(self._progressed)
        self._show()

    def present(self, *, afresh: bool = False) -> None:
        self.come_forward()
        stale = self._revision != self._session.study.revision
        if afresh or (stale and not self.worker.busy(self)):
            self.measure()

    def measure(self) -> None:
        snapshot = Snapshot.of(self._session.study)
        self.worker.cancel(self)
        trainer = self._session.jobs.learner.forked_trainer()
        work = partial(evaluate, snapshot, _SPLITS[self.split.currentText()], trainer=trainer)
        self.worker.submit(self, work, partial(self._measured, snapshot.revision))
        self._bar.setRange(0, 0)
        self._show()

    def choose_prior(self, index: int) -> None:
        study, prior = self._session.study, PRIORS[index]
        with self._session.reporting():
            study.commit(f"Set the label prior to {prior}", [study.setting_change("prior", prior)])
        if self.isVisible():
            self.measure()

    def next_prior(self) -> None:
        self.choose_prior((self.prior.currentIndex() + 1) % len(PRIORS))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.worker.cancel(self)

    def _measured(self, revision: int, result: Evaluation) -> None:
        only_audit = self.result is None and result.audit.frames and not result.held_out.frames
        self.result, self._revision = result, revision
        if only_audit:
            self.tabs.setCurrentIndex(1)
        self._show()

    def _show(self) -> None:
        result, audit = self.result, bool(self.tabs.currentIndex())
        self._show_state()
        self.table.clear()
        accuracy = result and (result.audit if audit else result.held_out)
        line = result and (text.audit_line(result.audit) if audit else text.plain_line(result))
        filled = bool(accuracy and accuracy.frames)
        self._content.setCurrentIndex(int(filled))
        waiting = "Measuring…" if self.worker.busy(self) else "Choose Measure again to start."
        self.hint.setText(f"{line}\n\n{_AUDIT_HOW}" if line and audit else line or waiting)
        self.headline.setText(line if line and filled else "")
        note = _LEGEND if audit else f"{_LEGEND} {text.CAUTION}"
        self.note.setText(note if filled else "")
        self.method.setText(text.method_line(result) if result and result.held_out.frames else "")
        self.gain.setText(text.prior_line(result) if result and result.curve else "")
        scores = [(point.events, point.mean_f1) for point in (result.curve if result else ())]
        self.curve.show_points([(events, f1.value, f1.low, f1.high) for events, f1 in scores])
        self.curve.setVisible(bool(scores))
        for cells in text.rows(accuracy) if accuracy else ():
            item = QTreeWidgetItem(self.table, list(cells))
            item.setToolTip(len(cells) - 1, tooltip(cells[-1]))
        for index in range(len(_COLUMNS) - 1):
            self.table.resizeColumnToContents(index)
            self.table.setColumnWidth(index, self.table.columnWidth(index) + 10)

    def _show_state(self) -> None:
        study, busy = self._session.study, self.worker.busy(self)
        prior = study.setting("prior", None)
        self.prior.setCurrentIndex(PRIORS.index(prior) if prior in PRIORS else 0)
        stale = self.result is not None and self._revision != study.revision
        changed = "The study has changed since this was measured" if stale else ""
        self.state.setText("Measuring; Esc cancels" if busy else changed)
        self._bar.setVisible(busy)

    def _progressed(self, _: str, done: int, total: int) -> None:
        self._bar.setRange(0, total)
        self._bar.setValue(done)
