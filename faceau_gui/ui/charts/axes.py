"""Two quiet axes for lines."""

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QFont, QPen

from faceau_gui.ui.theme import Role, colour


class Axes(pg.GraphicsLayout):
    """It neither pans nor zooms. A PlotItem takes twice as long to make, for menus that we lack.

    The titles are rich text, so a user's must be escaped.
    """

    def __init__(self, font: QFont, title: str = "", left: str = "", bottom: str = "") -> None:
        super().__init__()
        self.setSpacing(0)
        self.setContentsMargins(1, 1, 1, 1)
        if title:
            self.addLabel(title, 0, 1, color=colour(Role.Text), size="10pt").setFixedHeight(30)
        self.view = self.addViewBox(1, 1, enableMouse=False, enableMenu=False)
        font, muted = QFont(font), colour(Role.PlaceholderText)
        font.setPixelSize(11)
        for side, cell, text in (("left", (1, 0), left), ("bottom", (2, 1), bottom)):
            axis = pg.AxisItem(side, linkView=self.view, pen=colour(Role.Mid), textPen=muted)
            axis.setStyle(tickFont=font, maxTickLevel=0, hideOverlappingLabels=False)
            axis.enableAutoSIPrefix(False)
            if text:
                axis.setLabel(text, color=muted.name())
            self.addItem(axis, *cell)
        self.getItem(1, 0).setGrid(128)
        self.view.setZValue(1)  # the lines lie over the grid

    def add_line(self, x: ArrayLike, y: ArrayLike, pen: QPen) -> None:
        """With a gap where `y` is NaN."""
        self.view.addItem(pg.PlotCurveItem(x, y, pen=pen, antialias=True, connect="finite"))
