"""Choosing a backup to restore."""

from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from faceau_gui.errors import FaceauError
from faceau_gui.store.backups import HEADER, backups_of
from faceau_gui.ui.dialogs.forms import Button, Form
from faceau_gui.ui.widgets import label

_ABOUT = "Nothing is lost: the project as it is now is kept as one more backup."


class RestoreForm(Form):
    def __init__(self, parent: QWidget, project: Path, why: str = "") -> None:
        """`why` says what is wrong with a project that will not open."""
        super().__init__(parent, f"Restore a backup of {project.name}")
        self.resize(680, 380)
        self._backups = [backup for backup in backups_of(project) if backup.reason != "damaged"]
        self.list = QTreeWidget(rootIsDecorated=False)
        self.list.setHeaderLabels(HEADER)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for backup in self._backups:
            QTreeWidgetItem(self.list, backup.row())
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self.form.addRow(label(f"{why}\n{_ABOUT}".strip(), wrap=True))
        self.form.addRow(self.list)
        self.buttons.button(Button.Ok).setText("Restore")

    def apply(self) -> None:
        if not self.list.currentIndex().isValid():
            raise FaceauError("Choose a backup")
        self.chosen = self._backups[self.list.currentIndex().row()].path
