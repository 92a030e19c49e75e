"""The Lab window. It stands beside the main one, in which its stretches play."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from faceau_gui.errors import NotHere
from faceau_gui.ui.action_set import ActionSet
from faceau_gui.ui.lab.adjudication_view import AdjudicationView
from faceau_gui.ui.lab.comparison import ChoiceView
from faceau_gui.ui.lab.merge_view import MergeView
from faceau_gui.ui.lab.progress_view import ProgressView
from faceau_gui.ui.lab.reliability_view import ReliabilityView
from faceau_gui.ui.lab.view import LabView
from faceau_gui.ui.session import Session

_SHARED_COMMANDS = ("play", "slower", "faster", "undo", "redo", "dark")
_SIZE, _MESSAGE_MS = QSize(1000, 320), 8000


class LabWindow(QMainWindow):
    def __init__(self, parent: QWidget, session: Session, actions: ActionSet) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Lab: {session.study.path.stem} – faceau")
        self.progress = ProgressView(session, actions)
        self.merge = MergeView(session, actions)
        self.reliability = ReliabilityView(session, actions)
        self.adjudication = AdjudicationView(session, actions)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.progress, "Progress")
        self.tabs.addTab(self.merge, "Merge")
        self.tabs.addTab(self.reliability, "Reliability")
        self.tabs.addTab(self.adjudication, "Adjudication")
        self.setCentralWidget(self.tabs)
        own = [command.name for command in actions.table["&Lab"] if command]
        self.addActions([actions[name] for name in (*own, *_SHARED_COMMANDS)])
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        for signal in (session.said, session.failed):
            signal.connect(lambda text: self.statusBar().showMessage(text, _MESSAGE_MS))
        self.statusBar()
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        # Low on the right, so that the face stays in sight.
        corner = parent.geometry().bottomRight()
        self.move(max(0, corner.x() - self.width()), max(0, corner.y() - self.height() - 30))

    def present(self, view: LabView) -> None:
        self.tabs.setCurrentWidget(view)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        view.setFocus()

    def choices(self) -> ChoiceView:
        """A key never answers what is out of sight."""
        view = self.tabs.currentWidget()
        if not (self.isVisible() and isinstance(view, ChoiceView)):
            raise NotHere("Open Lab ▸ Adjudicate or Lab ▸ Merge conflicts first")
        return view
