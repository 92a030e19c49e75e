"""A small line chart, with or without intervals."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from faceau_gui.ui.charts.axes import Axes
from faceau_gui.ui.charts.plot import Plot
from faceau_gui.ui.theme import Role, colour


class CurvePlot(Plot):
    """The y axis covers `limits`, or else the values."""

    def __init__(self, title: str, limits: tuple[float, float] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self._title, self._limits = title, limits
        self._points: Sequence[Sequence[float | None]] = ()

    def show_points(self, points: Sequence[Sequence[float | None]]) -> None:
        """Each is an x and a y, and may go on with its interval's ends. None leaves a gap."""
        self._points = points
        self.redraw()

    def draw(self) -> None:
        if not self._points:
            return
        x, y, *interval = np.array(self._points, float).T
        self.addItem(axes := Axes(self.font(), bottom=self._title))
        axes.view.setXRange(0, x.max(), padding=0.04)
        if self._limits:
            axes.view.setYRange(*self._limits, padding=0.08)
        tint = colour(Role.Highlight)
        axes.add_line(x, y, pen := pg.mkPen(tint, width=1.5))
        if interval:
            x, y, low, high = np.array([x, y, *interval])[:, np.isfinite(y)]
            axes.view.addItem(pg.ErrorBarItem(x=x, y=y, bottom=y - low, top=high - y, pen=pen))
            axes.view.addItem(
                pg.ScatterPlotItem(x, y, size=6, pen=None, brush=tint, antialias=True)
            )
