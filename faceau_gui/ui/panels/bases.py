"""GDONTF basis images for the current AU, drawn over the mean face."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from faceau_gui.study.basis_images import BasisImages, fit_basis_images
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.ui.panels.panel import Panel
from faceau_gui.ui.session import Session
from faceau_gui.ui.theme import Role, colour
from faceau_gui.ui.widgets import column, label

_SHOWN, _ACROSS = 6, 3
_BRIGHTER, _DARKER = np.array([255, 140, 0]), np.array([0, 130, 255])


class BasisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, delay_ms=600)
        self.result: BasisImages | None = None
        self._plots = pg.GraphicsLayoutWidget()
        self._plots.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plots.ci.setContentsMargins(2, 2, 2, 2)
        self._plots.ci.setSpacing(2)
        self._tiles = []
        for index in range(_SHOWN):
            line, place = divmod(index, _ACROSS)
            view = self._plots.addViewBox(2 * line, place, lockAspect=True, invertY=True)
            view.setMouseEnabled(False, False)
            view.setMenuEnabled(False)
            view.setDefaultPadding(0)
            image = pg.ImageItem(axisOrder="row-major")
            view.addItem(image)
            self._tiles.append((image, self._plots.addLabel("", 2 * line + 1, place)))
        self._caption = label(muted=True, wrap=True)
        self.setLayout(column(self.or_hint(self._plots), self._caption, margin=4))
        for signal in (session.codes_changed, session.au_changed, session.analyser.advanced):
            signal.connect(self.invalidate)
        self.restyle()

    def restyle(self) -> None:
        self._plots.setBackground(colour(Role.Base))
        self.invalidate()

    def refresh(self) -> None:
        if (au := self.session.au) is None:
            self._show(None)
            return
        if self.result is None or self.result.au != au:
            self._caption.clear()
            self.show_hint(f"Fitting basis images for AU{au}…")
        fit = partial(fit_basis_images, Snapshot.of(self.session.study), au)
        self.session.plotter.submit("bases", fit, self._show)

    def _show(self, result: BasisImages | None) -> None:
        self.result = result
        if result is None:
            self._caption.clear()
            self.show_hint(
                "Code this AU present and absent on an analysed face to see where it lives."
            )
            return
        face = result.mean_face[..., None] * (235 / result.mean_face.max())
        for (image, title), basis, separation in zip(
            self._tiles, result.bases, result.separation, strict=False
        ):
            strength = 0.85 * basis[..., None] / basis.max()
            tint = _BRIGHTER if separation > 0 else _DARKER
            image.setImage(
                (face * (1 - strength) + tint * strength).astype(np.uint8), levels=(0, 255)
            )
            title.setText(
                f"{'▲' if separation > 0 else '▼'} d′ {abs(separation):.1f}",
                color=colour(Role.Text),
            )
        self._caption.setText(
            f"GDONTF bases for AU{result.au}, from {result.present} present and {result.absent}"
            " absent faces. ▲ brightens with the AU, ▼ darkens."
        )
        self.show_hint("")
