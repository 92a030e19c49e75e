"""The lane of trials, in which they are drawn, picked and resized."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from faceau_gui.store.records import Trial
from faceau_gui.study.design.trials import keeps_to_trials, save_trial, trial_labels
from faceau_gui.ui.coding.descriptions import frame_range
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import Role, colour, faded
from faceau_gui.ui.timeline.dragging import GRIP, Drag, Edges, cursor_over, edge_at, gripped_edges
from faceau_gui.ui.timeline.headers import MIDDLE, draw_rule, draw_title
from faceau_gui.ui.timeline.marks import LANE, in_view
from faceau_gui.ui.timeline.shapes import areas, outline
from faceau_gui.ui.timeline.strip import Strip
from faceau_gui.ui.timeline.trial_work import TrialWork
from faceau_gui.ui.timeline.viewport import HEADER, Scale, Viewport
from faceau_gui.ui.widgets import draw_elided, smaller

_MOST_TIERS = 3


class TrialLane(Strip):
    """It shows once the study has a trial, or is about to. A blind coder sees only their order."""

    def __init__(self, session: Session, viewport: Viewport, work: TrialWork) -> None:
        super().__init__(session.position, session.selection, viewport)
        self._session, self._work = session, work
        self.wanted = False
        self._tiers: dict[Trial, int] = {}
        self._hues: dict[str, float] = {}  # by condition
        self._drag: Drag[Trial] | None = None
        viewport.changed.connect(self.redraw)
        for signal in (session.position.track_opened, session.position.media_changed):
            signal.connect(self._reload)
        self.hide()

    @property
    def labels(self) -> dict[Trial, str]:
        trials = self.position.trials
        return dict(zip(trials, trial_labels(self.position.study, trials), strict=True))

    def offer(self) -> None:
        self.wanted = True
        self._reload()
        self._session.informed.emit("Drag in the Trials lane to draw a trial")

    def draw_header(self, painter: QPainter) -> None:
        keeping = keeps_to_trials(self.position.study)
        draw_title(painter, LANE, "Trials" + " (work keeps to them)" * keeping)
        draw_rule(painter, self.height())
        painter.setFont(smaller(self.font()))

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        if not self.position.trials and self._editable:
            area = QRectF(HEADER + 8, 0, self.width(), LANE)
            painter.drawText(area, MIDDLE, "Drag here to draw a trial")
        editable, labels, alike = self._editable, self.labels, defaultdict(list)
        for trial in self.position.trials:
            alike[self._tiers[trial], trial.condition if editable else ""].append(trial)
        for (tier, condition), trials in alike.items():
            shown, lefts, widths = in_view(trials, scale)
            tint = self._tint(condition)
            outline(
                painter, areas(lefts, LANE * tier + 2, widths, LANE - 4), tint, faded(tint, 0.28)
            )
            painter.setPen(colour(Role.Text))
            for trial in compress(shown, widths > 20):
                area = self._area(trial)
                area.setLeft(max(area.left(), HEADER) + 5)
                draw_elided(painter, area.adjusted(0, 0, -2, 0), labels[trial])

    def draw_live(self, painter: QPainter, scale: Scale) -> None:
        if self._drag and self._drag.stretch:
            top = LANE * self._tiers.get(self._drag.item, 0) if self._drag.item else 0
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(colour(Role.Text), 1.5))
            painter.drawRect(scale.rect(*self._drag.stretch, top + 2, LANE - 5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if x < HEADER or self.position.track is None:
            return
        trial, edges = self.trial_at(event.position())
        frame = self.frame_at(x)
        if trial:
            self._work.pick(trial, min(max(frame, trial.first), trial.last))
            edges = gripped_edges(event, edges)
        else:
            self.position.playback.go(frame)
        if event.button() == Qt.MouseButton.LeftButton and self._editable and (edges or not trial):
            self._drag = Drag(x, frame, trial, edges)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, drag = event.position(), self._drag
        if drag is None:
            self.setCursor(cursor_over(self.trial_at(position)[1] if self._editable else ()))
        elif (frame := drag.follow(self, position.x())) is not None and drag.stretch:
            self.selection.set(*drag.stretch)
            self.position.playback.go(frame)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        with self._session.reporting():
            if drag and drag.stretch and drag.item:
                first, last = drag.stretch
                save_trial(self.position.study, replace(drag.item, first=first, last=last))
            elif drag and drag.stretch:
                self._work.add(drag.stretch)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if trial := self.trial_at(event.position())[0]:
            self._work.pick(trial)
            if self._editable:
                self._work.edit()

    def trial_at(self, position: QPointF) -> tuple[Trial | None, Edges]:
        """The trial under the mouse, and the edge that the mouse is on, if any."""
        areas = {
            trial: self._area(trial)
            for trial in self._tiers
            if self.scale.shows(trial.first, trial.last)
        }
        near = [t for t, a in areas.items() if a.adjusted(-GRIP, -2, GRIP, 2).contains(position)]
        if not near or position.x() < HEADER:
            return None, ()
        trial = max(reversed(near), key=lambda trial: areas[trial].contains(position))
        return trial, edge_at(areas[trial], position.x())

    def tip(self, position: QPointF) -> str:
        if not (trial := self.trial_at(position)[0]):
            return ""
        lines = [f"{self.labels[trial]}, frames {frame_range(trial.first, trial.last)}"]
        if self._editable:
            lines += [f"{name}: {value}" for name, value in trial.factors.items()]
            lines.append("Drag an edge to move it. Double-click to change the condition.")
        return "\n".join(lines)

    @property
    def _editable(self) -> bool:
        return not (self._session.visibility.blind or self.position.study.labels.are_neutral)

    def _area(self, trial: Trial) -> QRectF:
        return self.scale.rect(trial.first, trial.last, LANE * self._tiers[trial] + 2, LANE - 4)

    def _tint(self, condition: str) -> QColor:
        if not condition:
            return colour(Role.PlaceholderText)
        return QColor.fromHsvF(self._hues[condition], 0.6, 0.75)

    def _reload(self) -> None:
        """Trials that overlap, as a block and its parts do, lie in tiers."""
        everywhere = self.position.study.all(Trial)
        # In order of making, so that a new condition changes no other's colour.
        conditions = dict.fromkeys(trial.condition for trial in everywhere if trial.condition)
        self._hues = {name: (0.58 + 0.382 * n) % 1 for n, name in enumerate(conditions)}
        self._drag, self._tiers, ends = None, {}, [-1] * _MOST_TIERS
        for trial in self.position.trials:
            tier = next((n for n, end in enumerate(ends) if end < trial.first), _MOST_TIERS - 1)
            self._tiers[trial], ends[tier] = tier, max(ends[tier], trial.last)
        self.setFixedHeight(LANE * (1 + max(self._tiers.values(), default=0)))
        self.setVisible(
            bool(self.position.trials) or (self._editable and bool(self.wanted or everywhere))
        )
