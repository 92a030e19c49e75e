"""Keeping hold of an open project's file, in case a syncing folder replaces or deletes it.

On Unix a file that has lost its name can still be read. Windows refuses to take its name away.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from faceau_gui.errors import FaceauError
from faceau_gui.files import drafting
from faceau_gui.store.backups import Backup, contents_of, new_backup


class HeldFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._rescued: dict[str | None, Backup] = {}

    def take(self) -> None:
        self.release()
        with suppress(OSError):
            self._file = self._path.open("rb")

    def release(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def follow(self) -> None:
        """The file that has the project's name is known to hold every edit."""
        if self._file and not self._is_named(self._file):
            self.take()

    def rescue(self, last_edit: str | None) -> Backup | None:
        """Back up the held file, if it has lost its name and ends with this edit."""
        file = self._file
        if file is None or self._is_named(file):
            return None
        with suppress(FaceauError, OSError):
            # A folder that was only moved must not be made again where it is to be put back.
            moved = os.fstat(file.fileno()).st_nlink and not self._path.parent.exists()
            if last_edit not in self._rescued and not moved:
                self._rescued[last_edit] = self._back_up(file, last_edit)
        return self._rescued.get(last_edit)

    def _back_up(self, file: BinaryIO, last_edit: str | None) -> Backup:
        backup = new_backup(self._path, "rescued")
        with drafting(backup.path) as draft:
            draft.touch(os.fstat(file.fileno()).st_mode & 0o666 | 0o600)
            file.seek(0)
            with draft.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            if not (held := contents_of(draft)) or held.last_edit_uuid != last_edit:
                raise FaceauError(f"{self._path}: it was written over before it was replaced")
        return backup

    def _is_named(self, file: BinaryIO) -> bool:
        with suppress(OSError):
            return os.path.samestat(os.fstat(file.fileno()), self._path.stat())
        return False
