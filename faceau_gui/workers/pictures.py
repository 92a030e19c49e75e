"""Reads the player's frames in a thread, so that a slow seek never freezes the window."""

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject

from faceau_gui.errors import FaceauError
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.reader import FrameReader, open_reader
from faceau_gui.workers.worker import Worker

Picture = NDArray[np.uint8] | FaceauError
"""A frame, or why it cannot be shown."""


class Pictures(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._lock = threading.Lock()
        self._source: tuple[Path, MediaIndex] | None = None
        self._reader: FrameReader | None = None

    def open(self, source: tuple[Path, MediaIndex] | None) -> None:
        self.worker.cancel()
        with self._lock:
            if self._reader:
                self._reader.close()
            self._source, self._reader = source, None

    def request(self, frame: int, ready: Callable[[int, Picture], object]) -> None:
        """Replaces a request that is still waiting."""
        self.worker.submit("frame", lambda _: self._read(frame), lambda found: ready(frame, found))

    def read_now(self, frame: int) -> Picture:
        self.worker.cancel()
        return self._read(frame)

    def _read(self, frame: int) -> Picture:
        with self._lock:
            if self._source is None or frame >= len(self._source[1].times):
                return FaceauError("No media is open")
            try:
                self._reader = self._reader or open_reader(*self._source)
                return self._reader.read(frame)
            except FaceauError as error:
                if self._reader is None:
                    return FaceauError(f"{error}\nIf it has moved: File ▸ Find missing media")
                return error
