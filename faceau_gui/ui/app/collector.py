"""Python's cycle collector, on a timer: in a worker it could destroy Qt objects."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 200  # a collection takes about a tenth as long as making the objects did


class Collector(QTimer):
    """Make it with Python's own collector disabled.

    The libraries are half a million objects that never die, and a look at them all would pause the
    window. So whatever is alive after an import is frozen, which happens only so many times.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_INTERVAL_MS)
        gc.freeze()
        self._modules = len(sys.modules)
        self.timeout.connect(self.collect)
        self.start()

    def collect(self) -> None:
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if self._modules != len(sys.modules):
            self._modules = len(sys.modules)
            gc.collect()
            gc.freeze()
        elif due := [age for age, (count, most) in enumerate(counts) if count > most]:
            gc.collect(max(due))

    def thaw(self) -> None:
        """A project has been closed, so the next collection looks at everything."""
        gc.unfreeze()
        self._modules = 0
