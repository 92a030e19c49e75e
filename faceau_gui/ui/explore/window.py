"""The Explore window. It stands beside the main window, and coding goes on while it is open."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QProgressBar, QTabWidget, QWidget

from faceau_gui.ui.explore.bases_view import BasesView
from faceau_gui.ui.explore.dependency_view import DependencyView
from faceau_gui.ui.explore.map_view import MapView
from faceau_gui.ui.explore.patterns_view import PatternsView
from faceau_gui.ui.explore.view import Links, View
from faceau_gui.ui.file_actions import ask_save_name
from faceau_gui.ui.widgets import label, row, tool_button

_KINDS = ("png", "svg", "csv")
_SHARED_COMMANDS = ("play", "hide", "dark")
_SIZE, _MESSAGE_MS = QSize(1080, 700), 8000


class ExploreWindow(QMainWindow):
    def __init__(self, parent: QWidget, links: Links, actions: Mapping[str, QAction]) -> None:
        super().__init__(parent)
        self._session = session = links.session
        self.setWindowTitle(f"Explore {session.study.path.stem} – faceau")
        self.dependencies = DependencyView(links)
        self.patterns = PatternsView(links)
        self.bases = BasesView(links)
        self.map = MapView(links)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.dependencies, "Dependencies")
        self.tabs.addTab(self.patterns, "Patterns")
        self.tabs.addTab(self.bases, "Bases")
        self.tabs.addTab(self.map, "Map")
        self.setCentralWidget(self.tabs)
        exports = QWidget()
        buttons = (tool_button(actions[f"explore_{kind}"], kind.upper()) for kind in _KINDS)
        exports.setLayout(row(label("Export", muted=True), *buttons))
        self._progress = QProgressBar()
        self._progress.setFixedWidth(220)
        self.statusBar().addPermanentWidget(self._progress)
        self.statusBar().addPermanentWidget(exports)
        self._progress.hide()
        session.plotter.progressed.connect(self._progressed)
        session.plotter.idle.connect(self._progress.hide)
        own = [name for name in actions if name.startswith("explore_")]
        self.addActions([actions[name] for name in (*own, *_SHARED_COMMANDS)])
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        session.said.connect(self._say)
        session.failed.connect(self._say)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.92))

    @property
    def view(self) -> View:
        return cast(View, self.tabs.currentWidget())

    def present(self, view: View) -> None:
        self.tabs.setCurrentWidget(view)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        view.setFocus()

    def choose_export(self, kind: str) -> None:
        view, project = self.view, self._session.study.path
        self.present(view)
        view.require_content()
        name = self.tabs.tabText(self.tabs.currentIndex()).lower()
        start = project.with_name(f"{project.stem}-{name}.{kind}")
        if path := ask_save_name(self, f"Export {name}", start, f"{kind.upper()} (*.{kind})"):
            view.export(path)

    def _progressed(self, what: str, done: int, total: int) -> None:
        self._progress.setFormat(what)
        self._progress.setMaximum(total)
        self._progress.setValue(done)
        self._progress.show()

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text, _MESSAGE_MS)
