"""How a code and a suggestion look. Shape carries the meaning, never colour alone."""

from collections.abc import Sequence
from itertools import compress, groupby
from typing import Protocol, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.spans import UNGRADED, Span, State
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.ui.theme import WARNING, Role, au_colour, colour, faded
from faceau_gui.ui.timeline.dragging import Extent
from faceau_gui.ui.timeline.shapes import Areas, areas, fill, outline
from faceau_gui.ui.timeline.viewport import Pixels, Scale

LANE, SLIM_LANE = 22, 12
_BAND, _SIDE_BANDS = (3, 16), {"L": (2, 10), "R": (10, 10)}  # from the lane's top, and height
_LETTER = 11


class Mark(Extent, Protocol):
    @property
    def side(self) -> str: ...


Item = TypeVar("Item", bound=Extent)


def mark_rect(item: Mark, scale: Scale, top: float) -> QRectF:
    """A left event takes the lane's upper part and a right one the lower, so both can show."""
    down, height = _SIDE_BANDS.get(item.side, _BAND)
    return scale.rect(item.first, item.last, top + down, height)


def in_view(items: Sequence[Item], scale: Scale) -> tuple[list[Item], Pixels, Pixels]:
    """Those of these ordered items that can be seen, with the left edge and width of each.

    Of several within one pixel, only the first is kept.
    """
    lefts, widths, seen = scale.extents(
        np.array([item.first for item in items]), np.array([item.last for item in items])
    )
    crowded = (widths <= 1) & (np.diff(np.floor(lefts + widths), prepend=-1) == 0)
    kept = np.flatnonzero(seen & ~crowded)
    return [items[index] for index in kept.tolist()], lefts[kept], widths[kept]


def draw_unknown(painter: QPainter, boxes: Areas) -> None:
    fill(painter, boxes, colour(Role.Base))


def draw_absent(painter: QPainter, boxes: Areas) -> None:
    fill(painter, boxes, faded(colour(Role.Text), 0.07))
    lefts, tops, widths, heights = boxes.T
    fill(painter, areas(lefts, tops + heights / 2 - 1, widths, 2), faded(colour(Role.Text), 0.45))


def draw_unscorable(painter: QPainter, boxes: Areas) -> None:
    fill(painter, boxes, QBrush(faded(colour(Role.Text), 0.5), Qt.BrushStyle.DiagCrossPattern))


def draw_audit(painter: QPainter, area: QRectF) -> None:
    painter.setPen(QPen(WARNING, 1, Qt.PenStyle.DashLine))
    painter.setBrush(faded(WARNING, 0.09))
    painter.drawRect(area)


def draw_suggested(painter: QPainter, boxes: Areas, tint: QColor) -> None:
    outline(painter, boxes, tint, QBrush(faded(tint, 0.7), Qt.BrushStyle.BDiagPattern))


def draw_non_events(painter: QPainter, lane: Sequence[Span], scale: Scale, top: float) -> None:
    for state, draw in ((State.ABSENT, draw_absent), (State.UNSCORABLE, draw_unscorable)):
        if spans := [span for span in lane if span.state is state]:
            draw(painter, _areas(*in_view(spans, scale), top))


def draw_events(
    painter: QPainter, lane: Sequence[Span], scale: Scale, top: float, tint: QColor | None = None
) -> None:
    events, lefts, widths = in_view([s for s in lane if s.state is State.PRESENT], scale)
    if not events:
        return
    tint = tint or au_colour(events[0].au)
    # A hairline at the end keeps two events that touch apart.
    fill(painter, _areas(events, lefts, np.where(widths > 3, widths - 1, widths), top), tint)
    ink = QColor("black" if tint.red() * 3 + tint.green() * 6 + tint.blue() > 1300 else "white")
    for event in compress(events, widths > _LETTER):
        area = mark_rect(event, scale, top)
        if event.intensity or event.side or event.comment:
            _draw_grades(painter, event, scale, area, ink)
        _draw_apex(painter, event.apex, scale, area, ink)


def draw_bars(
    painter: QPainter, spans: Sequence[Span], scale: Scale, top: float, height: float, tint: QColor
) -> None:
    _, lefts, widths = in_view(spans, scale)
    fill(painter, areas(lefts, top, widths, height), tint)


def draw_others_events(
    painter: QPainter, events: Sequence[Span], scale: Scale, top: float, row: int
) -> None:
    """Thin bars along the lane's foot. Each further coder's lie a little higher."""
    draw_bars(painter, events, scale, top + LANE - 3 - 3 * (row % 6), 2, colour(Role.Text))


def draw_suggestions(
    painter: QPainter, suggestions: Sequence[Suggestion], scale: Scale, top: float
) -> None:
    events, lefts, widths = in_view(suggestions, scale)
    if not events:
        return
    tint, thin, boxes = au_colour(events[0].au), widths <= 2, _areas(events, lefts, widths, top)
    # The outline takes a pixel, and leaves no room for hatching in a thin one.
    fill(painter, boxes[thin], tint)
    draw_suggested(painter, boxes[~thin], tint)
    ink = colour(Role.Text)
    for event in compress(events, widths > _LETTER):
        _draw_apex(painter, event.apex, scale, mark_rect(event, scale, top), ink)


def _areas(items: Sequence[Mark], lefts: Pixels, widths: Pixels, top: float) -> Areas:
    down, heights = np.reshape([_SIDE_BANDS.get(item.side, _BAND) for item in items], (-1, 2)).T
    return areas(lefts, top + down, widths, heights)


def _draw_grades(painter: QPainter, span: Span, scale: Scale, area: QRectF, ink: QColor) -> None:
    painter.setPen(ink)
    first, extras = span.first, (span.side, " …" if span.comment else "")
    for letter, frames in groupby(span.grades):
        last = first + len(list(frames)) - 1
        part = scale.rect(first, last, area.top() - 3, area.height() + 6).adjusted(3, 0, 0, 0)
        number = span.au if extras[0] and is_au(span.au) else ""
        text = f"{extras[0]}{number}{letter.strip(UNGRADED)}{extras[1]}"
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
