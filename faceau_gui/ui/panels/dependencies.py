"""The matrix P(AU j | AU i), counted from people's codes."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from faceau_gui.facs.labels import Dependencies
from faceau_gui.progress import Progress
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.ui.panels.panel import Panel
from faceau_gui.ui.session import Session
from faceau_gui.ui.theme import Role, colour
from faceau_gui.ui.widgets import ElidedLabel, column

_MOST_WITH_VALUES = 14
_CAPTION = "P(column | row), from codes. Blank: no frame counts."


class DependencyPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, delay_ms=200)
        self.counts: Dependencies | None = None
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.invertY()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.image.setColorMap(pg.colormap.get("viridis"))
        self.plot.addItem(self.image)
        self._values: list[pg.TextItem] = []
        self._caption = ElidedLabel()
        self.setLayout(column(self.or_hint(self.plot), self._caption, margin=4))
        self.plot.scene().sigMouseMoved.connect(self._hover)
        session.codes_changed.connect(self.invalidate)
        self.restyle()

    def restyle(self) -> None:
        self.plot.setBackground(colour(Role.Base))
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(None)
            self.plot.getAxis(side).setTextPen(colour(Role.Text))
        self.plot.setLabel("left", "given AU", color=colour(Role.PlaceholderText).name())

    def refresh(self) -> None:
        snapshot = Snapshot.of(self.session.study)

        def count(progress: Progress) -> Dependencies:
            coded = {span.au for item in snapshot.tracks for span in item.spans}
            aus = [au for au in snapshot.aus if au in coded]
            return Dependencies.count(aus, (item.labels(aus) for item in snapshot.tracks))

        self.session.plotter.submit("dependencies", count, self._show)

    def _show(self, counts: Dependencies) -> None:
        self.counts = counts
        for item in self._values:
            self.plot.removeItem(item)
        self._values = []
        if not counts.given_present.any():
            self._caption.clear()
            self.show_hint("Code some events to see which AUs go together.")
            return
        probabilities, size = counts.probabilities, len(counts.aus)
        self.image.setImage(probabilities, levels=(0, 1))
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setTicks(
                [[(i + 0.5, str(au)) for i, au in enumerate(counts.aus)]]
            )
        self.plot.setRange(xRange=(0, size), yRange=(0, size), padding=0)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * (0.8 if size > 7 else 1))
        for given, other in np.argwhere(np.isfinite(probabilities) & (size <= _MOST_WITH_VALUES)):
            value = probabilities[given, other]
            text = f"{value:.2f}".removeprefix("0").replace("1.00", "1")
            item = pg.TextItem(text, "k" if value > 0.55 else "w", anchor=(0.5, 0.5))
            item.setFont(font)
            item.setPos(other + 0.5, given + 0.5)
            self.plot.addItem(item)
            self._values.append(item)
        self._caption.show_text(_CAPTION)
        self.show_hint("")

    def _hover(self, position: QPointF) -> None:
        point, counts = self.plot.getViewBox().mapSceneToView(position), self.counts
        text = _CAPTION
        if counts and 0 <= min(point.x(), point.y()) <= max(point.x(), point.y()) < len(counts.aus):
            cell = int(point.y()), int(point.x())
            text = (
                f"AU{counts.aus[cell[1]]} is on {counts.both_present[cell]:,} of"
                f" {counts.given_present[cell]:,} AU{counts.aus[cell[0]]} frames where it is known"
            )
        self._caption.show_text(text)
