"""What the charts share: the theme's colours, axes, a colour bar, and a ground for captions."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from faceau_gui.formats.heatmap import Scale
from faceau_gui.ui.theme import Role, colour
from faceau_gui.ui.widgets import label

MARGIN, BAR_WIDTH = 4, 76


class Plot(pg.GraphicsLayoutWidget):
    """Subclasses add their items in `draw`, which runs again for a new theme or size."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.ci.setSpacing(0)

    def draw(self) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self.ci.clear()
        self.setBackground(colour(Role.Base))
        self.centre(self.width(), self.height())
        self.draw()
        self.ci.layout.activate()

    def centre(self, width: float, height: float) -> None:
        """Lay the items out in at most this many pixels, in the middle of the widget."""
        x, y = max(MARGIN, (self.width() - width) / 2), max(MARGIN, (self.height() - height) / 2)
        self.ci.setContentsMargins(x, y, x, y)

    def add_view(self, row: int, column: int) -> pg.ViewBox:
        """It neither pans nor zooms, and its y runs down."""
        options = {"enableMouse": False, "enableMenu": False, "defaultPadding": 0}
        return self.addViewBox(row, column, invertY=True, **options)

    def add_axis(
        self,
        view: pg.ViewBox,
        side: str,
        cell: tuple[int, int],
        ticks: Iterable[tuple[float, str]],
        font: QFont | None = None,
        *,
        muted: bool = False,
        title: str = "",
    ) -> pg.AxisItem:
        """Labels for `view`, with no line. `title` is rich text, so never a user's."""
        ink = colour(Role.PlaceholderText if muted else Role.Text)
        axis = pg.AxisItem(side, linkView=view, pen=pg.mkPen(None), textPen=ink)
        axis.setTicks([list(ticks)])
        axis.setStyle(tickFont=font or self.font(), hideOverlappingLabels=False)
        axis.setStyle(tickLength=0, tickAlpha=0)
        axis.enableAutoSIPrefix(False)
        if title:
            axis.setLabel(title, color=colour(Role.PlaceholderText).name())
        self.addItem(axis, *cell)
        return axis

    def add_colour_bar(self, scale: Scale, row: int, column: int) -> None:
        """It takes two columns, and BAR_WIDTH."""
        view = self.add_view(row, column)
        view.setFixedWidth(24)
        shades = pg.ColorMap(None, scale.stops).getLookupTable(nPts=256)[::-1, None]
        view.addItem(
            pg.ImageItem(shades, axisOrder="row-major", levels=(0, 255), rect=(0, 0, 1, 1))
        )
        view.setRange(xRange=(-1, 1), yRange=(0, 1))
        ticks = zip(np.linspace(1, 0, len(scale.ticks)), scale.tick_labels, strict=True)
        axis = self.add_axis(view, "right", (row, column + 1), ticks, title=scale.title)
        axis.setWidth(BAR_WIDTH - 24)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph also calls this itself, before a subclass is ready
            self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self.redraw)  # one comes before a subclass is ready


def caption(text: str = "", *, heading: bool = False) -> QLabel:
    """Centred: bold above a chart, or else muted below it."""
    widget = label(text, muted=not heading, wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    font = widget.font()
    font.setBold(heading)
    widget.setFont(font)
    return widget


def on_chart_ground(layout: QLayout) -> QWidget:
    """Makes plots and their captions look like one figure."""
    ground = QWidget(autoFillBackground=True)
    ground.setBackgroundRole(Role.Base)
    ground.setLayout(layout)
    return ground
