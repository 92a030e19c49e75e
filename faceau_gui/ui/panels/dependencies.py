"""The matrix P(AU j | AU i), counted from people's codes, small enough to keep in sight."""

from functools import partial

from faceau_gui.study.charts import Chart
from faceau_gui.study.dependency_chart import DependencyRequest
from faceau_gui.study.scope import Filter
from faceau_gui.ui.explore.matrix import Matrix
from faceau_gui.ui.panels.panel import Panel
from faceau_gui.ui.session import Session
from faceau_gui.ui.widgets import ElidedLabel, column

_CAPTION = "P(column | row). Thin: few events. Click to play them."


class DependencyPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, delay_ms=200)
        self.matrix = Matrix(compact=True)
        self._caption = ElidedLabel()
        self._played = -1
        self.setLayout(column(self.or_hint(self.matrix), self._caption, margin=4))
        self.matrix.opened.connect(self._play_next)
        self.matrix.moved.connect(self._rewind)
        session.codes_changed.connect(self.invalidate)

    def refresh(self) -> None:
        coder = self.session.coder
        chosen = Filter(coder=coder.uuid if coder.blind else None)
        request = DependencyRequest.of(self.session.study, chosen)
        self.session.plotter.submit("dependencies", partial(request.chart, None), self._show)

    def _show(self, chart: Chart) -> None:
        self.matrix.show_chart(chart)
        self._caption.show_text("" if chart.empty else " ".join(chart.warnings) or _CAPTION)
        self.show_hint("Code some events to see which AUs go together." if chart.empty else "")

    def _rewind(self) -> None:
        self._played = -1

    def _play_next(self) -> None:
        chart, cell = self.matrix.chart, self.matrix.cell
        if chart and chart.clips and cell and (clips := chart.clips(cell)):
            self._played = (self._played + 1) % len(clips)
            clip = clips[self._played]
            with self.session.reporting():
                self.session.show_stretch(clip.track, (clip.first, clip.last), clip.aus[0])
            self.session.said.emit(f"Event {self._played + 1} of {len(clips)}: {clip.reason}")
