"""GDONTF basis images for the current AU, drawn over the mean face."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from faceau_gui.facs.codes import is_au
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.ui.panels.panel import Panel
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.widgets import column, label, tooltip

if TYPE_CHECKING:
    from faceau_gui.tools.explore.basis_images import BasisImages
    from faceau_gui.ui.charts.tiles import TilePlot

_SHOWN = 6


class BasisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, delay_ms=600)
        self.result: BasisImages | None = None
        self._caption = label(muted=True, wrap=True)
        layout = column(self._stack, self._caption, margin=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for signal in (
            session.position.codes_changed,
            session.position.au_changed,
            session.jobs.paced.advanced,
        ):
            signal.connect(self.invalidate)

    @cached_property
    def tiles(self) -> "TilePlot":
        """Made on first use, so that the window starts without the tools for bases."""
        from faceau_gui.tools.explore.basis_pictures import LEGEND
        from faceau_gui.ui.charts.tiles import TilePlot

        self.or_hint(tiles := TilePlot())
        tiles.setToolTip(tooltip(f"{LEGEND}\nThe number is the separation, d′."))
        return tiles

    def refresh(self) -> None:
        from faceau_gui.tools.explore.basis_images import DEFAULTS, fit_basis_images

        au = self.session.position.au
        if self.result is None or self.result.au != au:
            self.session.jobs.plotter.cancel("bases")
            self._show(None)
            if au is None or not is_au(au):
                self.show_hint("Choose an AU's lane to see where it lives.")
                return
            self.show_hint(f"Fitting basis images for AU{au}…")
        fit = partial(fit_basis_images, Snapshot.of(self.session.study), au, DEFAULTS)
        self.session.jobs.plotter.submit("bases", fit, self._show)

    def _show(self, result: "BasisImages | None") -> None:
        from faceau_gui.tools.explore.basis_pictures import basis_tiles

        self.result = result
        self.tiles.show_tiles(basis_tiles(result)[:_SHOWN] if result else ())
        self._caption.setText(
            " ".join(result.cautions()) or f"{result.describe()}." if result else ""
        )
        empty = "Code this AU present and absent on an analysed face to see where it lives."
        self.show_hint("" if result else empty)
