"""A lane per AU: its name and needs, its codes, and what the model suggests."""

from collections import defaultdict
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.spans import Span, State
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.store.records import Coder, Track
from faceau_gui.study.design.trials import keeps_to_trials
from faceau_gui.study.snapshot import covered
from faceau_gui.tools.accuracy.audit import audits_on, without_audits
from faceau_gui.ui.coding.assistant import Assistant
from faceau_gui.ui.coding.descriptions import describe, short_need
from faceau_gui.ui.coding.editor import Editor
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import Role, au_colour, colour, faded
from faceau_gui.ui.timeline import headers, marks
from faceau_gui.ui.timeline.dragging import GRIP, Drag, Edges, cursor_over, edge_at, gripped_edges
from faceau_gui.ui.timeline.marks import LANE, SLIM_LANE, mark_rect
from faceau_gui.ui.timeline.read_lanes import ReadLanes
from faceau_gui.ui.timeline.rows import Row, Rows
from faceau_gui.ui.timeline.strip import Strip, curve
from faceau_gui.ui.timeline.viewport import HEADER, Scale, Viewport
from faceau_gui.ui.widgets import smaller


class Lanes(Strip):
    scrolls = True

    def __init__(
        self,
        session: Session,
        viewport: Viewport,
        assistant: Assistant,
        editor: Editor,
    ) -> None:
        super().__init__(session.position, session.selection, viewport)
        self._session, self._visibility = session, session.visibility
        self._assistant, self._editor = assistant, editor
        self._drag: Drag[Span | Suggestion] | None = None
        self.rows = Rows(session, assistant, self)
        self._coverage: dict[int, tuple[object, float]] = {}  # with what it was worked out from
        self._work: tuple[object, NDArray[np.bool_] | slice] = None, slice(None)  # likewise
        self._read = ReadLanes()
        self.curves = True
        for signal in (viewport.changed, assistant.changed, session.position.au_changed):
            signal.connect(self.redraw)
        session.visibility.hiding_changed.connect(self._drop_target)
        for signal in (
            session.position.codes_changed,
            session.position.track_opened,
            session.position.au_changed,
        ):
            signal.connect(self._drop_target)
        self.rows.changed.connect(self._rows_changed)
        self._rows_changed()

    def top_of(self, au: int | None) -> int:
        return self.rows.top_of(au)

    def toggle_curves(self) -> None:
        self.curves = not self.curves
        self.redraw()

    def coverage(self, au: int) -> float:
        """The share of this track's frames, or of its trials', on which the AU is coded."""
        if self.position.track is None:
            return 0.0
        spans, frames = self.position.lane(au).spans, self.viewport.frames
        trials = self.position.trials if keeps_to_trials(self.position.study) else []
        if self._work[0] != (trials, frames):
            self._work = (trials, frames), covered(trials, frames) if trials else slice(None)
            self._coverage.clear()
        if self._coverage.get(au, (None,))[0] != spans:
            coded = covered(spans, frames)[self._work[1]]
            self._coverage[au] = spans, np.count_nonzero(coded) / len(coded)
        return self._coverage[au][1]

    def draw_header(self, painter: QPainter) -> None:
        analyser, font = self._session.jobs.analyser, self.font()
        analysing = analyser.paused or analyser.current is not None
        names = {entry.au: entry.name for entry in self.position.study.scheme}
        for row, below in zip_longest(self.rows.all, self.rows.all[1:]):
            if not self._is_drawn(row):
                continue
            au, top = row.au, row.top
            if not (below and below.partner):
                headers.draw_rule(painter, row.bottom)
            if row.partner:
                headers.draw_partner_header(painter, self.font(), top, self._person(row.partner))
                continue
            if au == self.position.au:
                painter.fillRect(0, top, self.width(), LANE, faded(colour(Role.Highlight), 0.14))
            font.setBold(au == self.position.au)
            need = short_need(self._visibility.readiness(au), analysing)
            # Rounded down, so that 100% means that no frame is left.
            notes = need, f"{int(100 * self.coverage(au))}%"
            title = str(au) if is_au(au) else "", names[au]
            headers.draw_lane_header(painter, font, top, au_colour(au), title, notes)
        painter.setFont(smaller(self.font()))

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        audits = audits_on(self._session.study, self.position.track)
        for row in filter(self._is_drawn, self.rows.all):
            au, top, lane = row.au, row.top, self.position.lane(row.au)
            if row.partner:
                events, tint = self._partner_events(row), faded(au_colour(au), 0.6)
                marks.draw_bars(painter, events, scale, top + 1, SLIM_LANE - 5, tint)
                continue
            if (
                self.curves
                and (values := self._visibility.suggestions.probability.get(au)) is not None
            ):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                path = curve(without_audits(audits, values), scale, top + LANE - 2.5, LANE - 5)
                painter.strokePath(path, QPen(faded(au_colour(au), 0.6), 1))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for levels in self._visibility.suggestions.machine.get(au, ()) if self.curves else ():
                pen = QPen(faded(colour(Role.Text), 0.7), 1, Qt.PenStyle.DotLine)
                painter.strokePath(curve(levels, scale, top + LANE - 2.5, LANE - 5), pen)
            marks.draw_non_events(painter, self._read.of(lane), scale, top)
            marks.draw_suggestions(painter, self._assistant.events(au), scale, top)
            marks.draw_events(painter, lane.spans, scale, top)
        others = defaultdict(list)
        for span in self._visibility.others():
            others[span.coder, span.au].append(span)
        coders = sorted({coder for coder, _ in others})
        shown = {row.au for row in self.rows.all if self._is_drawn(row)}
        for (coder, au), events in others.items():
            if au in shown:
                marks.draw_others_events(
                    painter, events, scale, self.top_of(au), coders.index(coder)
                )

    def draw_live(self, painter: QPainter, scale: Scale) -> None:
        top = self.top_of(self.position.au)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        together = self._assistant.under_review()
        painter.setPen(QPen(colour(Role.Text), 1))
        for event in (event for event in together if scale.shows(event.first, event.last)):
            painter.drawRect(mark_rect(event, scale, self.top_of(event.au)).adjusted(-1, -1, 0, 0))
        painter.setPen(QPen(colour(Role.Text), 2.5 if together[1:] else 1.5))
        if self._drag and self._drag.item and self._drag.stretch:
            painter.drawRect(scale.rect(*self._drag.stretch, top + 2, LANE - 4))
        elif (item := self._assistant.here() or self._editor.event_here()) and scale.shows(
            item.first, item.last
        ):
            painter.drawRect(mark_rect(item, scale, top).adjusted(-1, -1, 0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if (row := self.rows.at(position.y())) is None:
            return
        # Before the lane is chosen, which may move the rows.
        frame, (target, edges) = self.frame_at(position.x()), self._item_at(position)
        if row.partner:
            partner = self.position.study.get(Track, row.partner)
            self.position.open_track(partner, frame if position.x() >= HEADER else None)
        self.position.set_au(row.au)
        if position.x() < HEADER or self.position.track is None or row.partner:
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self.selection.clear()
            edges = gripped_edges(event, edges) if target else ()
            self._drag = Drag(position.x(), frame, target if edges else None, edges)
        elif stretch := self.selection.stretch:
            is_whole = target and stretch[0] <= target.first and target.last <= stretch[1]
            if is_whole or not stretch[0] <= frame <= stretch[1]:
                self.selection.clear()  # or the menu's commands would land on it
        if target is None and event.button() == Qt.MouseButton.RightButton:
            self._assistant.release()
        self._assistant.point_at(target)
        if isinstance(target, Span):
            self._editor.picked = target.uuid
        self._session.playback.go(
            (target.first, target.last)[edges[0]] if target and len(edges) == 1 else frame
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, drag = event.position(), self._drag
        if drag is None:
            self.setCursor(cursor_over(self._item_at(position)[1]))
        elif (frame := drag.follow(self, position.x())) is not None:
            if drag.item is None:
                self.selection.set(drag.frame, frame)
            self._session.playback.go(frame)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.item and drag.stretch:
            with self._session.reporting():
                self._editor.move(drag.item, drag.stretch)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if item := self._item_at(event.position())[0]:
            self.position.loop((item.first, item.last))

    def _is_drawn(self, row: Row) -> bool:
        return row.bottom > self.drawn.top() and row.top <= self.drawn.bottom()

    def _drop_target(self) -> None:
        """A key pressed during a drag may have changed or removed what is being dragged."""
        if self._drag and self._drag.item:
            self._drag = None

    def _item_at(self, position: QPointF) -> tuple[Span | Suggestion | None, Edges]:
        """The event or suggestion under the mouse, and the edge that the mouse is on, if any."""
        row, scale, x = self.rows.at(position.y()), self.scale, position.x()
        if row is None or row.partner or self.position.track is None or x < HEADER:
            return None, ()
        items: list[Span | Suggestion] = [
            *self.position.lane(row.au).events,
            *self._assistant.events(row.au),
        ]
        low, high = scale.frame(x - GRIP), scale.frame(x + GRIP)
        near = [item for item in items if item.first <= high and low <= item.last + 1]
        areas = [(item, mark_rect(item, scale, row.top)) for item in near]
        for item, area in sorted(areas, key=lambda pair: not pair[1].contains(position)):
            return item, edge_at(area, x)
        return None, ()

    def tip(self, position: QPointF) -> str:
        if (row := self.rows.at(position.y())) is None:
            return ""
        au, frame = row.au, self.frame_at(position.x())
        if row.partner:
            here = (describe(e) for e in self._partner_events(row) if e.first <= frame <= e.last)
            return "\n".join([f"{self._person(row.partner)}: click to code this person", *here])
        if position.x() < HEADER:
            return self._header_tip(au)
        item = self._item_at(position)[0]
        others = (
            f"{self._session.study.get(Coder, span.coder).name}: {describe(span)}"
            for span in self._visibility.others()
            if span.au == au and span.first <= frame <= span.last
        )
        return "\n".join([*([describe(item)] if item else []), *others])

    def _header_tip(self, au: int) -> str:
        entry, visibility = self.position.entry(au), self._visibility
        model = "is hidden" if visibility.blind else visibility.readiness(au) or "is starting"
        about = f"AU{au} {entry.name}\nThe model {model}."
        if not is_au(au):
            about = f"{entry.name}\nIt is no AU, so it has no model and is in no score."
        return f"{about}\n{self.coverage(au):.1%} of this media's frames are coded."

    def _person(self, track: str) -> str:
        study = self.position.study
        return study.labels.of(study.subject_of(study.get(Track, track)))

    def _partner_events(self, row: Row) -> list[Span]:
        spans = self.rows.partner_spans(row.partner or "", row.au)
        return [span for span in spans if span.state is State.PRESENT]

    def _rows_changed(self) -> None:
        self.setFixedHeight(self.rows.height)
        self.redraw()
