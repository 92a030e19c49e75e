"""What the timeline's rows share: a cached picture, the playhead, the selection, and the wheel."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QByteArray, QDataStream, QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPixmap, QWheelEvent

from faceau_gui.facs.spans import gaps
from faceau_gui.study.design.trials import keeps_to_trials
from faceau_gui.tools.accuracy.audit import audits_on
from faceau_gui.ui.state.position import Position
from faceau_gui.ui.state.selection import Selection
from faceau_gui.ui.theme import PLAYHEAD, Role, colour, faded
from faceau_gui.ui.timeline.marks import draw_audit
from faceau_gui.ui.timeline.shapes import areas, fill
from faceau_gui.ui.timeline.viewport import HEADER, Scale, Viewport
from faceau_gui.ui.widgets import Tipped

_ELEMENT = np.dtype([("kind", ">i4"), ("x", ">f8"), ("y", ">f8")])


class Strip(Tipped):
    """Subclasses draw once into a cache, so a moving playhead costs only a copy."""

    scrolls = False  # whether the wheel by itself is left to scroll the lanes

    def __init__(self, position: Position, selection: Selection, viewport: Viewport) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.position, self.selection, self.viewport = position, selection, viewport
        self._cache: QPixmap | None = None
        self.drawn = QRect()  # the part of the cache that is needed; the rest may be left out
        position.track_opened.connect(self.redraw)
        position.media_changed.connect(self.redraw)
        position.playback.sought.connect(self.update)
        selection.changed.connect(self.update)

    @property
    def scale(self) -> Scale:
        return Scale(self.viewport.start, self.viewport.span, self.width())

    def frame_at(self, x: float) -> int:
        return int(np.clip(self.scale.frame(x), 0, self.position.playback.last))

    def draw_header(self, painter: QPainter) -> None:
        """What does not scroll, left of HEADER."""

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        """What scrolls. Called only while a track is open."""

    def draw_live(self, painter: QPainter, scale: Scale) -> None:
        """What changes too often to cache."""

    def redraw(self) -> None:
        self._cache = None
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, scale = self.devicePixelRatioF(), self.scale
        body = QRectF(HEADER, 0, self.width() - HEADER, self.height())
        if not self.drawn.contains(event.rect()):
            self._cache = None
        if self._cache is None or self._cache.size() != self.size() * ratio:
            self.drawn = self.visibleRegion().boundingRect().united(event.rect())
            self._cache = QPixmap(self.size() * ratio)
            self._cache.setDevicePixelRatio(ratio)
            self._cache.fill(colour(Role.Window))
            with QPainter(self._cache) as painter:
                painter.setFont(self.font())
                painter.fillRect(body, colour(Role.Base))
                self.draw_header(painter)
                painter.setClipRect(body)
                if self.position.track:
                    self.draw_frames(painter, scale)
                    self._dim_outside_trials(painter, scale)
                    self._draw_audits(painter, scale)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._cache)
            if self.position.track:
                painter.setClipRect(body)
                self._draw_cursors(painter, scale)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Sideways or with Shift it pans, and otherwise it zooms."""
        turn, viewport = event.angleDelta(), self.viewport
        if self.scrolls and not (event.modifiers() or turn.x()):
            event.ignore()
        elif abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            shift = (turn.x() or turn.y()) / 1200
            viewport.show(viewport.start - shift * viewport.span, viewport.span)
        else:
            viewport.zoom(1.002 ** turn.y(), self.scale.frame(max(HEADER, event.position().x())))

    def _dim_outside_trials(self, painter: QPainter, scale: Scale) -> None:
        if self.position.trials and keeps_to_trials(self.position.study):
            trials = ((trial.first, trial.last) for trial in self.position.trials)
            rest = np.reshape(gaps((0, self.viewport.frames - 1), trials), (-1, 2))
            lefts, widths, seen = scale.extents(*rest.T)
            boxes = areas(lefts, 0, widths, self.height())
            fill(painter, boxes[seen], faded(colour(Role.Mid), 0.55))

    def _draw_audits(self, painter: QPainter, scale: Scale) -> None:
        for audit in audits_on(self.position.study, self.position.track):
            if scale.shows(audit.first, audit.last):
                draw_audit(painter, scale.rect(audit.first, audit.last, -1, self.height() + 2))

    def _draw_cursors(self, painter: QPainter, scale: Scale) -> None:
        if (stretch := self.selection.stretch) and scale.shows(*stretch):
            area = scale.rect(*stretch, -1, self.height() + 2)
            painter.setPen(colour(Role.Highlight))
            painter.setBrush(faded(colour(Role.Highlight), 0.16))
            painter.drawRect(area)
        self.draw_live(painter, scale)
        frame = self.position.playback.wanted
        if scale.pixels_per_frame > 4:
            painter.fillRect(scale.rect(frame, frame, 0, self.height()), faded(PLAYHEAD, 0.15))
        painter.fillRect(QRectF(scale.x(frame + 0.5) - 0.75, 0, 1.5, self.height()), PLAYHEAD)


def curve(values: NDArray[np.floating], scale: Scale, bottom: float, height: float) -> QPainterPath:
    """Values from 0 to 1, with a gap where they are NaN."""
    x, peaks = scale.peaks(values)
    seen = np.isfinite(peaks)
    # Qt's serial form of a path: a point at a time would take a thousand calls.
    points = np.empty(seen.sum(), _ELEMENT)
    points["kind"] = np.r_[False, seen][:-1][seen]  # 0 moves, and 1 draws a line
    points["x"], points["y"] = x[seen], bottom - height * peaks[seen]
    path = QPainterPath()
    QDataStream(QByteArray(len(points).to_bytes(4) + points.tobytes() + bytes(8))) >> path
    return path
