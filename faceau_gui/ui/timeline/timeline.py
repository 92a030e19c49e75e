"""The timeline's rows, put together and kept on the playhead."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QMenu, QScrollArea, QWidget

from faceau_gui.study.passes import pass_groups
from faceau_gui.ui import preferences
from faceau_gui.ui.coding.assistant import Assistant
from faceau_gui.ui.coding.editor import Editor
from faceau_gui.ui.state.face_data import FaceData
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import Role, colour, icon
from faceau_gui.ui.timeline import context_menu, marks
from faceau_gui.ui.timeline.defined_lanes import DefinedLanes
from faceau_gui.ui.timeline.folded_lanes import FoldedLanes
from faceau_gui.ui.timeline.lanes import Lanes
from faceau_gui.ui.timeline.ruler import Overview, Ruler, Scrubber
from faceau_gui.ui.timeline.shapes import areas, fill
from faceau_gui.ui.timeline.trial_lane import TrialLane
from faceau_gui.ui.timeline.trial_work import TrialWork
from faceau_gui.ui.timeline.viewport import HEADER, Viewport
from faceau_gui.ui.timeline.waveform import Waveform
from faceau_gui.ui.widgets import chooser, column, label, row, smaller, tool_button

_FIRST_VIEW_SECONDS = 30


class Timeline(QWidget):
    def __init__(
        self,
        session: Session,
        assistant: Assistant,
        editor: Editor,
        faces: FaceData,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._session, self._position, self._actions = session, session.position, actions
        self._assistant, self._editor = assistant, editor
        self._media: str | None = None
        self.viewport = Viewport(self)
        self.overview = Overview(session.position, session.selection, self.viewport)
        self.ruler = Ruler(session.position, session.selection, self.viewport, faces)
        self.lanes = Lanes(session, self.viewport, assistant, editor)
        self.trial_work = TrialWork(session, self.viewport, self)
        self.trials = TrialLane(session, self.viewport, self.trial_work)
        self.waveform = Waveform(session, self.viewport)
        self.folded = FoldedLanes(session.position, self.lanes.rows)
        self.defined = DefinedLanes(session, self.viewport)
        lanes, order = QWidget(), column(self.lanes, spacing=0)
        order.addWidget(self.defined, 1)
        lanes.setLayout(order)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._scroll.setWidget(lanes)
        self._scroll.setMinimumHeight(2 * marks.LANE)
        above = column(self.overview, self.ruler, self.waveform, self.trials, spacing=0)
        above.setContentsMargins(0, 2, self._scroll.verticalScrollBar().sizeHint().width(), 0)
        self.setLayout(column(above, self._scroll, self.folded, spacing=0))

        self._pass = chooser("The group of AUs that this pass codes")
        self._pass.setSizeAdjustPolicy(self._pass.SizeAdjustPolicy.AdjustToContents)
        self._pass.textActivated.connect(session.position.set_group)
        zooming = [
            tool_button(actions[name])
            for name in ("zoom_out", "zoom_in", "zoom_all", "collapse_lanes")
        ]
        corner = QWidget(self)
        corner.setGeometry(0, 0, HEADER, 66)
        controls = row(label("Pass", muted=True), self._pass, None, row(*zooming, spacing=0))
        corner.setLayout(column(controls, _Legend(), margin=4, spacing=2))
        self.person = chooser("The person whom you are coding")
        self.person.setParent(self)
        self.person.setGeometry(HEADER - 144, 65, 140, 20)
        self.person.activated.connect(lambda n: self._position.open_track(self._position.people[n]))

        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit)
        for signal in (self.lanes.rows.changed, session.position.media_changed):
            signal.connect(self._fit_if_collapsing)
        for signal in (session.position.track_opened, session.position.media_changed):
            signal.connect(self._show_people)
        session.position.track_opened.connect(self._track_opened)
        session.position.lanes_changed.connect(self._show_passes)
        session.position.au_changed.connect(self._reveal_lane)
        assistant.held.connect(self._reveal_lane)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._reveal_lane)
        session.playback.sought.connect(self._reveal_playhead)
        self._show_passes()
        self._show_people()

    def zoom(self, factor: float) -> None:
        self.viewport.zoom(factor, self._position.playback.wanted + 0.5)

    def toggle_collapsing(self) -> None:
        if not self.lanes.rows.collapsing:
            preferences.remember("uncollapsed_height", self._dock.height())
        self.lanes.rows.toggle_collapsing()
        self._fitting.start()

    def menu_at(self, place: QPoint) -> QMenu:
        """For a point of this widget, on which the mouse has just been pressed."""
        part, groups = self.childAt(place), context_menu.LAYOUT
        if (
            part
            and self._position.track
            and (point := QPointF(part.mapFrom(self, place))).x() >= HEADER
        ):
            if part is self.lanes:
                item = self._editor.event_here() or self._assistant.here()
                groups = context_menu.in_lane(self._session, item)
            elif part is self.trials:
                on_trial = self.trials.trial_at(point)[0] is not None
                groups = context_menu.in_trials(self._session, on_trial=on_trial)
            elif isinstance(part, Scrubber):
                groups = context_menu.RULER
        return context_menu.build_menu(self, self._actions, groups)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = event.pos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            x = self.lanes.scale.x(self._position.playback.wanted + 0.5)
            y = self.lanes.top_of(self._position.au) + marks.LANE // 2
            place = self.lanes.mapTo(self, QPoint(round(x), y))
        self.menu_at(place).popup(self.mapToGlobal(place))

    @property
    def _dock(self) -> QDockWidget:
        return next(d for d in self.window().findChildren(QDockWidget) if d.isAncestorOf(self))

    def _fit_if_collapsing(self) -> None:
        if self.lanes.rows.collapsing:
            self._fitting.start()

    def _fit(self) -> None:
        """What collapsed lanes do not need goes to the face."""
        window, dock = self.window(), self._dock
        height = preferences.recall("uncollapsed_height", dock.height())
        if self.lanes.rows.collapsing:
            needed = self.lanes.height() + self.defined.minimumHeight()
            height = min(height, dock.height() - self._scroll.height() + needed)
        if isinstance(window, QMainWindow):
            window.resizeDocks([dock], [height], Qt.Orientation.Vertical)

    def _track_opened(self) -> None:
        playback, track = self._position.playback, self._position.track
        media, self._media = self._media, track.media if track else None
        if media != self._media:  # going to another person of one video keeps the view
            self.viewport.frames = playback.last + 1
            self.viewport.show(0, playback.frames_in(_FIRST_VIEW_SECONDS))
        self._reveal_playhead()

    def _show_people(self) -> None:
        study, people = self._position.study, self._position.people
        self.person.clear()
        for track in people:
            self.person.addItem(icon("account-outline"), study.labels.of(study.subject_of(track)))
        self.person.setVisible(len(people) > 1)
        if self._position.track in people:
            self.person.setCurrentIndex(people.index(self._position.track))

    def _reveal_playhead(self) -> None:
        playback = self._position.playback
        self.viewport.reveal(*(playback.loop or (playback.wanted, playback.wanted)))

    def _reveal_lane(self) -> None:
        """With as many lanes of the expression under review as fit."""
        half = marks.LANE // 2
        for au in (*(event.au for event in self._assistant.under_review()), self._position.au):
            self._scroll.ensureVisible(0, self.lanes.top_of(au) + half, 0, half)

    def _show_passes(self) -> None:
        self._pass.clear()
        self._pass.addItems(list(pass_groups(self._position.study)))
        self._pass.setCurrentText(self._position.group)


class _Legend(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumHeight=28)

    def paintEvent(self, event: QPaintEvent) -> None:
        grey = colour(Role.PlaceholderText)
        samples = (
            ("present", lambda painter, boxes: fill(painter, boxes, grey)),
            ("absent", marks.draw_absent),
            ("unknown", marks.draw_unknown),
            ("suggested", lambda painter, boxes: marks.draw_suggested(painter, boxes, grey)),
            ("unscorable", marks.draw_unscorable),
            ("audit", lambda painter, boxes: marks.draw_audit(painter, QRectF(*boxes[0]))),
        )
        with QPainter(self) as painter:
            painter.setFont(smaller(self.font(), 0.85))
            for index, (name, draw) in enumerate(samples):
                place = 1 + 86 * (index % 3), 2 + 14 * (index // 3), 16, 10
                area, boxes = QRectF(*place), areas(*place)
                marks.draw_unknown(painter, boxes)
                draw(painter, boxes)
                painter.setPen(grey)
                painter.drawText(area.adjusted(20, -4, 80, 4), Qt.AlignmentFlag.AlignVCenter, name)
