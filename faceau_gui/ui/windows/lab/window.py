"""The Lab window. It stands beside the main one, in which its stretches play."""

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.study.coders import is_exercise
from faceau_gui.tools.team.exercise_scores import result_of
from faceau_gui.ui.actions.action_set import ActionSet
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.windows.lab.adjudication_view import AdjudicationView
from faceau_gui.ui.windows.lab.comparison import ChoiceView
from faceau_gui.ui.windows.lab.merge_view import MergeView
from faceau_gui.ui.windows.lab.progress_view import ProgressView
from faceau_gui.ui.windows.lab.reliability_view import ReliabilityView
from faceau_gui.ui.windows.lab.training_view import TrainingView
from faceau_gui.ui.windows.lab.view import LabView
from faceau_gui.ui.windows.side_window import SideWindow

_SHARED_COMMANDS = ("play", "slower", "faster", "undo", "redo", "dark")
_SIZE = QSize(1000, 320)


class LabWindow(SideWindow):
    def __init__(self, parent: QWidget, session: Session, actions: ActionSet) -> None:
        own = [*actions.names_in("Lab"), "report", "primary", "export_final"]
        keys = (actions[name] for name in (*own, *_SHARED_COMMANDS))
        super().__init__(parent, session, "Lab", _SIZE, keys)
        self.progress = ProgressView(session, actions)
        self.merge = MergeView(session, actions)
        self.reliability = ReliabilityView(session, actions)
        self.adjudication = AdjudicationView(session, actions)
        self.training = TrainingView(session, actions)
        self._study = session.study
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.progress, "Progress")
        self.tabs.addTab(self.merge, "Merge")
        self.tabs.addTab(self.reliability, "Reliability")
        self.tabs.addTab(self.adjudication, "Adjudication")
        self.tabs.addTab(self.training, "Training")
        self.setCentralWidget(self.tabs)
        for view in (self.adjudication, self.training):
            view.installEventFilter(self)
        self.reliability.tolerance.valueChanged.connect(self.adjudication.tolerance.setValue)
        self.follow_blind_mode()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """These tabs show two coders' codes, so no code that is made beside them is blind."""
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._visibility.comparing = self.adjudication.isVisible() or self.training.isVisible()
        return False

    def follow_blind_mode(self) -> None:
        """A blind coder still sees their own progress."""
        blind = self._visibility.blind
        for view in (self.merge, self.reliability, self.adjudication):
            self.tabs.setTabVisible(self.tabs.indexOf(view), not blind)
        is_marked = is_exercise(self._study) and result_of(self._study) is not None
        self.tabs.setTabVisible(self.tabs.indexOf(self.training), is_marked)
        if blind:
            self.tabs.setCurrentWidget(self.progress)
            self.progress.show_rows(self.progress.rows)

    def present(self, view: LabView) -> None:
        self.tabs.setCurrentWidget(view)
        self.come_forward()
        view.setFocus()

    def choices(self) -> ChoiceView:
        """A key never answers what is out of sight."""
        view = self.tabs.currentWidget()
        if not (self.isVisible() and isinstance(view, ChoiceView)):
            raise NotHere("Open Lab ▸ Adjudicate or Lab ▸ Merge ▸ Merge conflicts first")
        return view
