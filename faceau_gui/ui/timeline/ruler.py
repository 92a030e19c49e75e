"""The rows above the lanes: the overview bar, the ruler, face thumbnails and facial movement."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QMouseEvent, QPainter, QPen

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.ui.state.face_data import Curve, FaceData
from faceau_gui.ui.state.position import Position
from faceau_gui.ui.state.selection import Selection
from faceau_gui.ui.theme import WARNING, Role, au_colour, colour, faded
from faceau_gui.ui.timeline.marks import draw_bars
from faceau_gui.ui.timeline.strip import Strip, curve
from faceau_gui.ui.timeline.viewport import HEADER, Scale, Viewport
from faceau_gui.ui.widgets import clock_text

_RULER, _FACES, _MOVEMENT = 18, 34, 20
_LABEL_SPACING = 120
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


class Overview(Strip):
    """The whole media, with the current AU's codes and the part that is in view."""

    def __init__(self, position: Position, selection: Selection, viewport: Viewport) -> None:
        super().__init__(position, selection, viewport)
        self.setFixedHeight(12)
        self.setToolTip("The whole video. Drag to move the view.")
        viewport.changed.connect(self.update)
        position.codes_changed.connect(self.redraw)
        position.au_changed.connect(self.redraw)

    @property
    def scale(self) -> Scale:
        return Scale(0, self.viewport.frames, self.width())

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        if self.position.au is not None:
            lane = self.position.lane()
            others = [span for span in lane.spans if span.state is not State.PRESENT]
            draw_bars(painter, others, scale, 5, 2, colour(Role.Mid))
            draw_bars(painter, lane.events, scale, 3, 6, au_colour(lane.au))

    def draw_live(self, painter: QPainter, scale: Scale) -> None:
        left, width = scale.x(self.viewport.start), self.viewport.span * scale.pixels_per_frame
        painter.setPen(colour(Role.PlaceholderText))
        painter.setBrush(faded(colour(Role.Text), 0.08))
        painter.drawRect(QRectF(left, 0, max(3, width - 1), self.height() - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            span = self.viewport.span
            self.viewport.show(self.scale.frame(event.position().x()) - span / 2, span)


class Scrubber(Strip):
    """Dragging in it moves the playhead."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() >= HEADER:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self.position.track:
            self.position.playback.go(self.frame_at(event.position().x()))


class Ruler(Scrubber):
    def __init__(
        self, position: Position, selection: Selection, viewport: Viewport, faces: FaceData
    ) -> None:
        super().__init__(position, selection, viewport)
        self._faces = faces
        self._skipped: list[Stretch] | None = None  # by analysis; looked up when it is drawn
        self.setFixedHeight(_RULER + _FACES + _MOVEMENT)
        self.setToolTip("Drag to scrub; scroll to zoom.")
        viewport.changed.connect(self.redraw)
        faces.changed.connect(self._faces_changed)

    def draw_header(self, painter: QPainter) -> None:
        painter.setPen(colour(Role.PlaceholderText))
        area = QRectF(14, _RULER + _FACES, HEADER, _MOVEMENT)
        painter.drawText(area, _LEFT, self._curve()[0])

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        painter.fillRect(QRectF(HEADER, 0, self.width(), _RULER), colour(Role.Window))
        painter.fillRect(QRectF(HEADER, self.height() - 1, self.width(), 1), colour(Role.Mid))
        self._draw_ticks(painter, scale)
        self._draw_thumbnails(painter, scale)
        self._draw_gaps(painter, scale)
        if (values := self._curve()[1]) is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            path = curve(values, scale, self.height() - 2, _MOVEMENT - 4)
            painter.strokePath(path, QPen(faded(colour(Role.Text), 0.75), 1))

    def _faces_changed(self) -> None:
        self._skipped = None
        self.redraw()

    def _curve(self) -> tuple[str, Curve | None]:
        return self._faces.extra_curve or ("Facial movement", self._faces.movement)

    def _draw_ticks(self, painter: QPainter, scale: Scale) -> None:
        least = max(1.0, _LABEL_SPACING / scale.pixels_per_frame)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
        times, media = self.position.playback.times, self.position.media
        first = int(scale.start) // step * step
        for frame in range(first, min(len(times), int(scale.start + scale.span) + 1), step):
            x = scale.x(frame)
            painter.fillRect(QRectF(x, 3, 1, _RULER - 3), colour(Role.Mid))
            painter.setPen(colour(Role.Text))
            painter.drawText(QPointF(x + 4, _RULER - 5), str(frame))
            if media and not media.stills:
                painter.setPen(colour(Role.PlaceholderText))
                after = painter.fontMetrics().horizontalAdvance(str(frame)) + 10
                painter.drawText(QPointF(x + after, _RULER - 5), clock_text(times[frame])[:-1])

    def _draw_thumbnails(self, painter: QPainter, scale: Scale) -> None:
        # Tiles sit on multiples of a step, so panning reuses them.
        step = math.ceil(_FACES / scale.pixels_per_frame)
        stop = min(self.viewport.frames, math.ceil(scale.start + scale.span) + step)
        frames = range(int(scale.start) // step * step + step // 2, stop, step)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for frame, image in zip(frames, self._faces.thumbnails(frames), strict=True):
            if image is not None:
                left = scale.x(frame + 0.5) - _FACES / 2
                painter.drawImage(QRectF(left, _RULER + 1, _FACES - 1, _FACES - 1), image)

    def _draw_gaps(self, painter: QPainter, scale: Scale) -> None:
        faces, height = self._faces, _FACES + _MOVEMENT - 1
        lost, grey = np.isnan(faces.boxes[: faces.analysed, 0]), colour(Role.PlaceholderText)
        if self._skipped is None:
            self._skipped = self.position.study.faces.skipped(self.position.require_track())
        for first, last in self._skipped:
            lost[first : last + 1] = False
        gaps = [(gap, "No face", WARNING) for gap in runs(lost)]
        if faces.keeps_to_trials:
            gaps += [(gap, "Outside the trials", grey) for gap in self._skipped]
        if faces.analysed < self.viewport.frames:
            waiting = faces.analysed, self.viewport.frames - 1
            gaps.append((waiting, "Not analysed yet", grey))
        for gap, text, tint in gaps:
            if scale.shows(*gap):
                area = scale.rect(*gap, _RULER, height)
                painter.fillRect(area, QBrush(faded(tint, 0.3), Qt.BrushStyle.FDiagPattern))
                painter.fillRect(scale.rect(*gap, _RULER + height - 2, 2), tint)
                if area.width() > painter.fontMetrics().horizontalAdvance(text) + 8:
                    painter.setPen(colour(Role.Text))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
