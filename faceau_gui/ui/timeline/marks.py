"""How a code and a suggestion look. Shape carries the meaning, never colour alone."""

from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from faceau_gui.facs.spans import UNGRADED, Span, State
from faceau_gui.study.model.suggestions import Suggestion
from faceau_gui.ui.theme import WARNING, Role, au_colour, colour, faded
from faceau_gui.ui.timeline.viewport import Scale

LANE = 22
_INSET = 3
_LETTER = 11


def mark_rect(item: Span | Suggestion, scale: Scale, top: float) -> QRectF:
    """A left event takes the lane's upper part and a right one the lower, so both can show."""
    height = LANE - 2 * _INSET
    if item.side in ("L", "R"):
        top, height = top + (7 if item.side == "R" else -1), height - 6
    return scale.rect(item.first, item.last, top + _INSET, height)


def draw_unknown(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, colour(Role.Base))


def draw_absent(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, faded(colour(Role.Text), 0.07))
    line = QRectF(area.left(), area.center().y() - 1, area.width(), 2)
    painter.fillRect(line, faded(colour(Role.Text), 0.45))


def draw_unscorable(painter: QPainter, area: QRectF) -> None:
    painter.fillRect(area, QBrush(faded(colour(Role.Text), 0.5), Qt.BrushStyle.DiagCrossPattern))


def draw_audit(painter: QPainter, area: QRectF) -> None:
    painter.setPen(QPen(WARNING, 1, Qt.PenStyle.DashLine))
    painter.setBrush(faded(WARNING, 0.09))
    painter.drawRect(area)


def draw_present(painter: QPainter, area: QRectF, tint: QColor) -> None:
    # A hairline at the end keeps two events that touch apart.
    painter.fillRect(area.adjusted(0, 0, -1 if area.width() > 3 else 0, 0), tint)


def draw_suggested(painter: QPainter, area: QRectF, tint: QColor) -> None:
    painter.setPen(QPen(tint, 1))
    painter.setBrush(QBrush(faded(tint, 0.7), Qt.BrushStyle.BDiagPattern))
    painter.drawRect(area.adjusted(0, 0, -1, -1) if area.width() > 2 else area)


def draw_span(painter: QPainter, span: Span, scale: Scale, top: float) -> None:
    area = mark_rect(span, scale, top)
    if span.state is State.ABSENT:
        draw_absent(painter, area)
    elif span.state is State.UNSCORABLE:
        draw_unscorable(painter, area)
    else:
        tint = au_colour(span.au)
        draw_present(painter, area, tint)
        if area.width() > _LETTER:
            ink = QColor(
                "black" if tint.red() * 3 + tint.green() * 6 + tint.blue() > 1300 else "white"
            )
            _draw_grades(painter, span, scale, area, ink)
            _draw_apex(painter, span.apex, scale, area, ink)


def draw_others_event(painter: QPainter, span: Span, scale: Scale, top: float, row: int) -> None:
    """A thin bar along the lane's foot. Each further coder's lies a little higher."""
    area = scale.rect(span.first, span.last, top + LANE - 3 - 3 * (row % 6), 2)
    painter.fillRect(area, colour(Role.Text))


def draw_suggestion(painter: QPainter, event: Suggestion, scale: Scale, top: float) -> None:
    area = mark_rect(event, scale, top)
    draw_suggested(painter, area, au_colour(event.au))
    if area.width() > _LETTER:
        _draw_apex(painter, event.apex, scale, area, colour(Role.Text))


def _draw_grades(painter: QPainter, span: Span, scale: Scale, area: QRectF, ink: QColor) -> None:
    painter.setPen(ink)
    first, extras = span.first, (span.side, " …" if span.comment else "")
    for letter, frames in groupby(span.grades):
        last = first + len(list(frames)) - 1
        part = scale.rect(first, last, area.top() - 3, area.height() + 6).adjusted(3, 0, 0, 0)
        text = f"{extras[0]}{span.au if extras[0] else ''}{letter.strip(UNGRADED)}{extras[1]}"
        if scale.shows(first, last):
            if first > span.first:
                painter.fillRect(
                    QRectF(scale.x(first), area.top(), 1, area.height()), faded(ink, 0.3)
                )
            if painter.fontMetrics().horizontalAdvance(text) < part.width():
                painter.drawText(part, Qt.AlignmentFlag.AlignVCenter, text)
        first, extras = last + 1, ("", "")


def _draw_apex(
    painter: QPainter, apex: int | None, scale: Scale, area: QRectF, ink: QColor
) -> None:
    if apex is not None and area.left() <= (x := scale.x(apex + 0.5)) <= area.right():
        top = area.top()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawPolygon([QPointF(x - 4, top), QPointF(x + 4, top), QPointF(x, top + 5)])
