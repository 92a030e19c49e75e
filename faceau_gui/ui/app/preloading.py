"""Imports the side windows and pyqtgraph ahead of their first use, which would pause the window."""

from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QTimer

from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.progress import Progress
from faceau_gui.ui.state.jobs import Jobs

_WINDOWS = ("explore", "results", "lab", "model")
_LATEST_MS = 8000  # the first suggestions come first, unless they take longer


class Preloader(QTimer):
    """pyqtgraph asks for every Qt class, and PySide builds each when it is first asked for.

    No thread may meet a class half built, so the window's own builds them, one to a turn.
    """

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._names = ((part, name) for part in (QtCore, QtGui, QtWidgets) for name in dir(part))
        self.timeout.connect(self._step)
        jobs.learner.fitted.connect(self._fitted)
        self.start(_LATEST_MS)

    def _fitted(self) -> None:
        if self.isActive() and self._jobs.analyser.current is None:
            self.start(0)

    def _step(self) -> None:
        if unbuilt := next(self._names, None):
            getattr(*unbuilt)
            self.start(0)
        else:
            self.stop()
            self._jobs.plotter.submit("preload", _import)


def _import(_: Progress) -> None:
    for name in _WINDOWS:
        with ONE_IMPORT_AT_A_TIME:
            import_module(f"faceau_gui.ui.windows.{name}.window")
