"""The Bases tab."""

from faceau_gui.ui.explore.view import Links, View
from faceau_gui.ui.widgets import column


class BasesView(View):
    def __init__(self, links: Links) -> None:
        super().__init__(links)
        self.setLayout(column(self.hint))

    def refresh(self) -> None:
        self.hint.setText("Code some events first.")
