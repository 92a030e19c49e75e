"""The main window. It only composes the parts."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from faceau_gui.facs.spans import State
from faceau_gui.study.project import Study
from faceau_gui.ui import preferences
from faceau_gui.ui.actions.action_set import ActionSet
from faceau_gui.ui.actions.commands import menu_bar
from faceau_gui.ui.actions.file_actions import FileActions
from faceau_gui.ui.actions.keyboards import run_stray_key
from faceau_gui.ui.app.preloading import Preloader
from faceau_gui.ui.app.room import Room
from faceau_gui.ui.app.safekeeping import Safekeeping
from faceau_gui.ui.app.status import Banner, StatusBar
from faceau_gui.ui.app.tour import Tour
from faceau_gui.ui.coding.assistant import Assistant
from faceau_gui.ui.coding.bar import CodingBar
from faceau_gui.ui.coding.editor import Editor
from faceau_gui.ui.coding.typed_numbers import TypedNumbers
from faceau_gui.ui.panels.media_list import MediaList
from faceau_gui.ui.panels.tabs import PanelTabs
from faceau_gui.ui.player.player import Player
from faceau_gui.ui.state.face_data import FaceData
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import apply_theme, is_dark
from faceau_gui.ui.timeline.timeline import Timeline
from faceau_gui.ui.widgets import column
from faceau_gui.ui.windows.lab.lab import Lab
from faceau_gui.ui.windows.model.auditor import Auditor
from faceau_gui.ui.windows.model.choices import ModelChoices

if TYPE_CHECKING:
    from faceau_gui.ui.windows.explore.window import ExploreWindow
    from faceau_gui.ui.windows.manual import ManualWindow
    from faceau_gui.ui.windows.model.window import ModelWindow

_ROOMY = QSize(1920, 1080)
_TIMELINE_HEIGHT = 390  # it holds the usual AUs

Area = Qt.DockWidgetArea
AnyPanel = TypeVar("AnyPanel", bound=QWidget)


class MainWindow(QMainWindow):
    new_wanted = Signal()
    open_wanted = Signal()
    welcome_wanted = Signal()
    project_wanted = Signal(Path)

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setWindowTitle(f"{study.path.stem} – faceau")
        self.setAcceptDrops(True)
        self.session = session = Session(study, self)
        self.assistant = assistant = Assistant(session)
        self.editor = editor = Editor(session, assistant)
        self.auditor = Auditor(session)
        self.lab = Lab(self)
        self.faces = FaceData(session)
        self.files = FileActions(self, session)
        self.safekeeping = Safekeeping(self, session, lambda: self.player.notation.text())
        self.choices = ModelChoices(self, session)
        self.commands = actions = ActionSet(self, menu_bar(self), session.reporting)
        self.player = Player(session, self.faces, editor, actions)
        self.timeline = Timeline(session, assistant, editor, self.faces, actions)
        self.bar = CodingBar(session, assistant, editor, actions)
        TypedNumbers(session, assistant, editor, self.player.notation, self.player.view)
        self.media_list = MediaList(session, actions)
        self.panels = PanelTabs(session, assistant, editor, actions)
        self.status = StatusBar(session, assistant, actions)
        self.banner = Banner(session, self.player.view)
        self.player.view.setLayout(column(None, self.banner, margin=8))
        self.tour = Tour(session, assistant, actions)
        self.panels.currentChanged.connect(self._panel_chosen)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(stack := column(self.tour, self.player, spacing=0))
        stack.setStretchFactor(self.player, 1)
        self.setFocusProxy(self.player.view)
        self.setStatusBar(self.status)
        self.docks: dict[str, QDockWidget] = {}
        self._dock("Media", self.media_list, Area.LeftDockWidgetArea)
        self._dock("Panels", self.panels, Area.RightDockWidgetArea)
        self._dock("Timeline", self.bar.above(self.timeline), Area.BottomDockWidgetArea)
        Room(self, self.player.splitter, self.docks["Media"])
        Preloader(session.jobs)
        for signal in (
            session.playback.changed,
            session.jobs.analyser.changed,
            self.player.view.look_changed,
            session.visibility.hiding_changed,
        ):
            signal.connect(actions.show_states)
        session.visibility.blind_changed.connect(self._enable_commands)
        self._restore()
        self.panels.follow_blind_mode()  # after the last layout's panel has been chosen
        self._enable_commands()
        self.player.view.setFocus()

    @cached_property
    def explore(self) -> "ExploreWindow":
        from faceau_gui.ui.windows.explore.view import Links
        from faceau_gui.ui.windows.explore.window import ExploreWindow

        links = Links(
            self.session,
            self.faces,
            self.editor,
            lambda faces: self.focus_panel(self.panels.gallery).show_faces(faces),
        )
        return ExploreWindow(self, links, self.commands)

    @cached_property
    def model(self) -> "ModelWindow":
        from faceau_gui.ui.windows.model.window import ModelWindow

        return ModelWindow(self, self.session, self.commands)

    @cached_property
    def manual(self) -> "ManualWindow":
        from faceau_gui.ui.windows.manual import ManualWindow

        return ManualWindow(self, self.session)

    def cancel(self) -> None:
        self.banner.hide()
        self.player.notation.dismiss()
        self.player.view.picker.stop()
        self.editor.cancel()

    def answer(self, *, accept: bool) -> None:
        if self.panels.gallery.faces.hasFocus():
            self.panels.gallery.answer(accept=accept)
        else:
            self.editor.answer(accept=accept)

    def mark(self, *, present: bool) -> None:
        if self.panels.gallery.faces.hasFocus():
            self.panels.gallery.answer(accept=present)
        else:
            self.editor.mark(State.PRESENT if present else State.ABSENT)

    def grade(self, letter: str) -> None:
        if self.panels.gallery.faces.hasFocus():
            self.panels.gallery.answer(accept=True, intensity=letter)
        else:
            self.editor.grade(letter)

    def focus_panel(self, panel: AnyPanel, field: QWidget | None = None) -> AnyPanel:
        self.docks["Panels"].show()
        self.panels.setCurrentWidget(panel)
        (field or self.player.view).setFocus()
        return panel

    def toggle_dock(self, name: str) -> None:
        self.docks[name].setVisible(self.docks[name].isHidden())

    def toggle_theme(self) -> None:
        preferences.remember("dark", not is_dark())
        apply_theme(not is_dark())
        self.commands.show_states(new_theme=True)

    def reset_layout(self) -> None:
        media, panels, timeline = self.docks.values()
        for dock in self.docks.values():
            dock.show()
        widths = [round(0.15 * self.width()), round(0.26 * self.width())]
        self.resizeDocks([media, panels], widths, Qt.Orientation.Horizontal)
        height = min(round(0.4 * self.height()), _TIMELINE_HEIGHT)
        self.resizeDocks([timeline], [height], Qt.Orientation.Vertical)
        self.player.reset_layout()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(run_stray_key(event, self.commands.values()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.add(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def quit(self) -> None:
        if self.safekeeping.may_close():
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.closed:
            return
        if event.spontaneous() and not self.safekeeping.may_close():
            event.ignore()
            return
        for window in self.findChildren(QMainWindow):
            window.close()
        self._remember()
        self.hide()  # a worker may need a moment to notice that it should stop
        self.safekeeping.close()
        self.session.close()

    def _panel_chosen(self) -> None:
        if self.panels.currentWidget() is self.panels.guide:
            self.tour.note("guide")

    def _enable_commands(self) -> None:
        self.commands.enable(self.session.visibility.allows)

    def _dock(self, name: str, content: QWidget, area: Qt.DockWidgetArea) -> None:
        dock = self.docks[name] = QDockWidget(name)
        dock.setObjectName(name)
        dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(content)
        self.addDockWidget(area, dock)

    def _remember(self) -> None:
        parts = (self.saveGeometry(), self.saveState(), self.player.splitter.saveState())
        layout = [bytes(part.data()).hex() for part in parts]
        preferences.remember("layout", [*layout, self.panels.currentIndex()])
        viewport = self.timeline.viewport
        bookmark = self.session.position.bookmark() | {"view": [viewport.start, viewport.span]}
        bookmark["follow"] = self.player.view.look.follow
        preferences.remember(f"places/{self.session.study.project.uuid}", bookmark)

    def _restore(self) -> None:
        if layout := preferences.recall("layout"):
            geometry, docks, splitter = (QByteArray(bytes.fromhex(part)) for part in layout[:3])
            self.restoreGeometry(geometry)
            self.restoreState(docks)
            self.player.splitter.restoreState(splitter)
            self.panels.setCurrentIndex(layout[3])
        else:
            screen = self.screen().availableSize()
            self.resize(screen.boundedTo(_ROOMY))
            if screen.height() <= _ROOMY.height() + 100:
                self.setWindowState(Qt.WindowState.WindowMaximized)
            self.reset_layout()
            QTimer.singleShot(0, self, self.reset_layout)  # a dock's least size is known once shown
        bookmark = preferences.recall(f"places/{self.session.study.project.uuid}", {})
        self.session.jobs.start_after_first_picture()
        self.session.position.return_to(bookmark)
        if bookmark:
            self.timeline.viewport.show(*bookmark["view"])
            self.player.view.look.follow = bookmark["follow"]
