"""The picture that is coded."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceau_gui.errors import FaceauError, NotHere
from faceau_gui.ui.player.canvas import (
    Box,
    ViewOptions,
    aligned,
    draw_caption,
    draw_message,
    framing,
    render,
    subtract,
)
from faceau_gui.ui.player.face_picker import FacePicker, square
from faceau_gui.ui.player.landmark_points import LandmarkPoints
from faceau_gui.ui.player.neutral_view import NO_NEUTRAL_YET
from faceau_gui.ui.state.face_data import FaceData
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import to_image

_MOST_ZOOM = 12.0
_COMPARISONS = ("neutral", "difference")


class VideoView(QWidget):
    look_changed = Signal()

    def __init__(self, session: Session, faces: FaceData, look: ViewOptions) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus, minimumSize=QSize(240, 160))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._session, self._faces, self.look = session, faces, look
        self.picker = FacePicker(session, self)
        self.landmarks = LandmarkPoints(session, faces)
        self.image: QImage | None = None
        self._zoom, self._pan = 1.0, QPointF()
        self._grip = QPointF()
        self._last_face: Box | None = None
        session.playback.shown.connect(self._picture_changed)
        session.position.track_opened.connect(self._track_opened)
        for signal in (
            faces.changed,
            faces.neutral_changed,
            self.picker.changed,
            self.landmarks.loaded,
        ):
            signal.connect(self.update)

    def toggle(self, aspect: str) -> None:
        """Switch `follow`, `neutral`, `difference` or `landmarks`."""
        wanted = not getattr(self.look, aspect)
        if aspect in _COMPARISONS and wanted and self._faces.neutral_image is None:
            raise NotHere(NO_NEUTRAL_YET)
        if aspect == "follow":
            self._zoom, self._pan = 1.0, QPointF()
        elif aspect in _COMPARISONS:
            self.look.neutral = self.look.difference = False
        setattr(self.look, aspect, wanted)
        self._look_changed()

    def adjust(self, brightness: int = 0, contrast: int = 0) -> None:
        self.look.brightness = int(np.clip(self.look.brightness + brightness, -100, 100))
        self.look.contrast = int(np.clip(self.look.contrast + contrast, -100, 100))
        self._look_changed()

    def reset(self) -> None:
        self._zoom, self._pan = 1.0, QPointF()
        self.adjust(-self.look.brightness, -self.look.contrast)

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        around = around or self.rect().toRectF().center()
        fixed = self._in_frame(around)
        self._zoom = float(np.clip(self._zoom * factor, 1, _MOST_ZOOM))
        self._move_by(fixed - self._in_frame(around))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is None:
                draw_message(painter, self, self._message())
                return
            transform, face = self._transform(), self._faces.box(self._session.playback.frame)
            painter.drawImage(0, 0, self._rendered(self.image, transform, face))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.picker.active:
                self.picker.paint(painter, transform)
            elif face is not None and not self.look.follow:
                _draw_corners(painter, transform.mapRect(square(face)))
            if self.look.landmarks and not self.look.neutral:
                _draw_points(
                    painter, transform.map(self.landmarks.on(self._session.playback.frame))
                )
            draw_caption(painter, self._caption(face))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = self._in_frame(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.picker.active:
            self.picker.drag(self._grip, self._in_frame(event.position()))
        else:
            self._move_by(self._grip - self._in_frame(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.picker.active:
            with self._session.reporting():
                self.picker.release(self._in_frame(event.position()))

    def _rendered(self, image: QImage, transform: QTransform, face: Box | None) -> QImage:
        faces, look = self._faces, self.look
        view = render(image, transform, self.size(), self.devicePixelRatioF(), look)
        if faces.neutral_image is not None and (look.neutral or look.difference):
            onto = aligned(faces.box(faces.neutral_frame), face) * transform
            neutral = render(faces.neutral_image, onto, self.size(), self.devicePixelRatioF(), look)
            if look.neutral:
                return neutral
            subtract(view, neutral)
        return view

    def _transform(self) -> QTransform:
        if self.image is None:
            return QTransform()
        # While the face is lost, the view stays where it last was.
        face = self._faces.box(self._session.playback.frame)
        self._last_face = self._last_face if face is None else face
        followed = self._last_face if self.look.follow and not self.picker.active else None
        return framing(self.size(), self.image.size(), followed, self._zoom, self._pan)

    def _in_frame(self, position: QPointF) -> QPointF:
        return self._transform().inverted()[0].map(position)

    def _move_by(self, offset: QPointF) -> None:
        """Pan by an offset in frame pixels."""
        before = self._in_frame(QPointF())
        self._pan += QPointF(1, 0)
        unit = (self._in_frame(QPointF()) - before).x() or 1.0
        pan = self._pan - QPointF(1, 0) + offset / unit
        limit = 1 - 1 / self._zoom
        self._pan = QPointF(np.clip(pan.x(), -limit, limit), np.clip(pan.y(), -limit, limit))
        self.update()

    def _caption(self, face: Box | None) -> str:
        media = self._session.position.media
        frame = self._session.playback.frame
        lost = face is None and frame < self._faces.tracked
        skipped = lost and any(first <= frame <= last for first, last in self._faces.skipped)
        trials = self._faces.keeps_to_trials
        unanalysed = "Outside the trials: not analysed" if trials else "Not analysed yet"
        notes = (
            self.picker.prompt,
            self.look.neutral and f"Neutral face (frame {self._faces.neutral_frame})",
            self.look.difference and "Difference from neutral",
            lost and (unanalysed if skipped else "No face found"),
            self.look.landmarks
            and not lost
            and self.landmarks.are_missing(frame)
            and "No landmarks",
            media and media.synthetic and "Synthetic practice clip",
        )
        return "  ·  ".join(note for note in notes if note)

    def _message(self) -> str:
        if self._session.position.track is None:
            return "Drop videos or image folders here, or choose File ▸ Add videos."
        return self._session.study.labels.hide(str(self._session.playback.picture))

    def _picture_changed(self) -> None:
        picture = self._session.playback.picture
        self.image = None if isinstance(picture, FaceauError) else to_image(picture)
        self.update()

    def _track_opened(self) -> None:
        self._zoom, self._pan, self._last_face = 1.0, QPointF(), None
        self.look.neutral = self.look.difference = False
        self._picture_changed()
        self.look_changed.emit()

    def _look_changed(self) -> None:
        self.update()
        self.look_changed.emit()


def _draw_points(painter: QPainter, points: QPolygonF) -> None:
    """A dark rim keeps them visible on any skin."""
    for ink, width in ((QColor(0, 0, 0, 140), 4.0), (QColor("#7dffd4"), 2.2)):
        painter.setPen(QPen(ink, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)


def _draw_corners(painter: QPainter, box: QRectF) -> None:
    """Corners only: a full outline would cross the brows and chin."""
    painter.setPen(QPen(QColor(255, 255, 255, 130), 1.5))
    arm = box.width() * 0.07
    for x, across in ((box.left(), arm), (box.right(), -arm)):
        for y, down in ((box.top(), arm), (box.bottom(), -arm)):
            painter.drawPolyline([QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down)])
