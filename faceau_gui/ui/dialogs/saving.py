"""Asking where to write a file."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from faceau_gui.study.project import SUFFIX


def ask_save_name(parent: QWidget | None, title: str, start: Path, kinds: str) -> Path | None:
    chosen = ask_name_and_kind(parent, title, start, kinds)
    return chosen[0] if chosen else None


def ask_name_and_kind(
    parent: QWidget | None, title: str, start: Path, kinds: str
) -> tuple[Path, str] | None:
    """The dialog adds the suffix itself, so that its warning is about the file really written."""
    dialog = QFileDialog(parent, title, str(start), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(start.suffix)
    dialog.filterSelected.connect(
        lambda kind: dialog.setDefaultSuffix(re.findall(r"\*\.(\w+)|$", kind)[0])
    )
    if start.suffix == SUFFIX:  # an existing project is opened, never replaced
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    chosen = (
        (Path(dialog.selectedFiles()[0]), dialog.selectedNameFilter()) if dialog.exec() else None
    )
    dialog.deleteLater()
    return chosen
