"""Thousands of rectangles in one call.

A Qt object for each is slow, and every call to Qt waits its turn with any busy worker.
"""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter
from shiboken6 import wrapInstance

Areas = NDArray[np.float64]
"""A row for each rectangle: its left, top, width and height."""


def areas(lefts: ArrayLike, tops: ArrayLike, widths: ArrayLike, heights: ArrayLike) -> Areas:
    return np.column_stack(np.broadcast_arrays(lefts, tops, widths, heights)).astype(float)


def fill(painter: QPainter, boxes: Areas, brush: QColor | QBrush) -> None:
    _draw(painter, boxes, Qt.PenStyle.NoPen, brush)


def outline(painter: QPainter, boxes: Areas, pen: QColor, brush: QColor | QBrush) -> None:
    """Filled, and with a line of one pixel just inside each."""
    _draw(painter, boxes - (0, 0, 1, 1), pen, brush)


def _draw(
    painter: QPainter, boxes: Areas, pen: QColor | Qt.PenStyle, brush: QColor | QBrush
) -> None:
    # A QRectF is these four doubles, so Qt can read the array as it is; pyqtgraph draws likewise.
    rows = np.ascontiguousarray(boxes, np.float64).reshape(-1, 4)
    if len(rows):
        painter.setPen(pen)
        painter.setBrush(brush)
        painter.drawRects(cast(QRectF, wrapInstance(rows.ctypes.data, QRectF)), len(rows))
