"""Time courses on the screen, a panel to a code."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QPen

from faceau_gui.facs.labels import runs
from faceau_gui.tools.results import course_figure as look
from faceau_gui.tools.results.time_course import Course, Curve, TimeCourse
from faceau_gui.ui.charts.axes import Axes
from faceau_gui.ui.charts.plot import Plot
from faceau_gui.ui.theme import Role, colour, faded, is_dark

_LEGEND_ENTRY_WIDTH, _WIDEST_PANEL, _ROOM_FOR_TEXT = 220, 760, 80
_TALLEST = 1.25  # of a panel's width


class CoursePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Time course")
        self._found: TimeCourse | None = None
        self._courses: Sequence[Course] = ()

    def show_courses(self, found: TimeCourse, courses: Sequence[Course]) -> None:
        self._found, self._courses = found, courses[: look.MOST_PANELS]
        self.redraw()

    def draw(self) -> None:
        if not (self._found and self._courses):
            return
        columns, names = look.panel_columns(len(self._courses)), look.legend_names(self._courses)
        rows, width = -(-len(self._courses) // columns), min(self.width(), columns * _WIDEST_PANEL)
        self.centre(width, _ROOM_FOR_TEXT + rows * _TALLEST * width / columns)
        across = max(1, min(len(names), width // _LEGEND_ENTRY_WIDTH))
        legend = pg.LegendItem(colCount=across, labelTextColor=colour(Role.Text), frame=False)
        legend.setEnabled(False)  # a click would hide its sample, and not the lines
        for number, name in enumerate(names):
            legend.addItem(pg.PlotDataItem(pen=_pen(number)), html.escape(name))
        self.addItem(legend, 0, 0, colspan=columns)
        for place, course in enumerate(self._courses):
            titled = place % columns == 0 or course.is_score != self._courses[place - 1].is_score
            left = look.value_title(course) * titled
            bottom = look.TIME_TITLE * (place + columns >= len(self._courses))
            axes = Axes(self.font(), html.escape(course.title), left, bottom)
            self._draw_course(axes, self._found, course)
            self.addItem(axes, 1 + place // columns, place % columns)
        for number in range(columns):
            self.ci.layout.setColumnPreferredWidth(number, width / columns)

    def _draw_course(self, axes: Axes, found: TimeCourse, course: Course) -> None:
        times, view = found.times, axes.view
        axes.setContentsMargins(0, 0, 12, 4)
        view.setXRange(times[0] - found.step / 2, times[-1] + found.step / 2, padding=0)
        view.setYRange(0, look.top_of(course, self._courses), padding=0.04)
        if times[0] < 0:
            view.addItem(pg.InfiniteLine(0, pen=colour(Role.Mid)))
        for number, curve in enumerate(course.curves):
            _add_band(view, times, curve, _pen(number).color())
            axes.add_line(times, curve.mean, _pen(number))
            if lone := look.lone_points(curve):
                tint = _pen(number).color()
                view.addItem(
                    pg.ScatterPlotItem(times[lone], curve.mean[lone], pen=None, brush=tint)
                )


def _add_band(view: pg.ViewBox, times: np.ndarray, curve: Curve, tint: QColor) -> None:
    for first, last in runs(np.isfinite(curve.low)):
        part = slice(first, last + 1)
        ends = (pg.PlotCurveItem(times[part], end[part]) for end in (curve.low, curve.high))
        view.addItem(pg.FillBetweenItem(*ends, brush=faded(tint, look.BAND_OPACITY)))


def _pen(number: int) -> QPen:
    name, dashes = look.line_style(number)
    tint = QColor(name).lighter(125 if is_dark() else 100)
    return pg.mkPen(tint, width=2, dash=[2 * length for length in dashes] or None)
