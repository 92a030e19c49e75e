"""A grid of small captioned pictures."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceau_gui.tools.explore.basis_pictures import Tile
from faceau_gui.ui.theme import Role, colour
from faceau_gui.ui.widgets import to_image

_LINE, _GAP, _SMALLEST, _LARGEST = 18, 6, 70, 220


class TilePlot(QWidget):
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(_SMALLEST, _SMALLEST)
        self.tiles: Sequence[Tile] = ()
        self.selected: int | None = None
        self._images: list[QImage] = []

    @property
    def boxes(self) -> list[QRectF]:
        """Each tile's, in the widget's pixels."""
        return _grid(len(self.tiles), self.width(), self.height()) if self.tiles else []

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        self.tiles, self._images = tiles, [to_image(tile.pixels) for tile in tiles]
        self.update()

    def select(self, index: int | None) -> None:
        self.selected = index
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        font, boxes = self.font(), self.boxes
        font.setPixelSize(11)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(Role.Base))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(font)
            painter.setPen(colour(Role.Text))
            metrics, elide = painter.fontMetrics(), Qt.TextElideMode.ElideRight
            for tile, image, box in zip(self.tiles, self._images, boxes, strict=True):
                painter.drawImage(box, image)
                below = QRectF(box.left() - _GAP / 2, box.bottom(), box.width() + _GAP, _LINE)
                title = metrics.elidedText(tile.title, elide, round(below.width()))
                painter.drawText(below, Qt.AlignmentFlag.AlignCenter, title)
            if self.selected is not None and self.selected < len(boxes):
                painter.setPen(QPen(colour(Role.Highlight), 3))
                painter.drawRect(boxes[self.selected])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        under = [n for n, box in enumerate(self.boxes) if box.contains(event.position())]
        if under and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(under[0])


def _grid(count: int, width: int, height: int) -> list[QRectF]:
    """In the columns that make the pictures about largest and leave fewest gaps."""
    sides = {
        across: min(
            width / across - _GAP, (height - 4) / math.ceil(count / across) - _LINE, _LARGEST
        )
        for across in range(1, count + 1)
    }
    nearly = [across for across, side in sides.items() if side >= max(sides.values()) - _GAP]
    across = min(nearly, key=lambda across: (across == 1, -count % across))
    side = max(1, sides[across])
    left = (width - across * (side + _GAP) + _GAP) / 2
    top = (height - math.ceil(count / across) * (side + _LINE)) / 2
    cells = (divmod(index, across) for index in range(count))
    first = QRectF(left, top, side, side)
    return [first.translated(x * (side + _GAP), y * (side + _LINE)) for y, x in cells]
