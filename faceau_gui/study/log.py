"""The log file, and what the user is told of an error."""

import logging
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.study.settings import home

log = logging.getLogger("faceau_gui")

_BYTES = 2**20


class _LogFile(RotatingFileHandler):
    """Opened only when there is something to say. A log that fails must not add to the trouble."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)
            self.close()  # so that a second program can rotate it

    def handleError(self, record: logging.LogRecord) -> None:
        pass


def log_path() -> Path:
    return home() / "faceau.log"


def start_log() -> None:
    """Everything goes to the file, and warnings also to the terminal."""
    file = _LogFile(log_path(), "a", _BYTES, 1, "utf-8", delay=True, errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal = logging.StreamHandler() if sys.stderr else logging.NullHandler()
    terminal.setFormatter(logging.Formatter("Warning: %(message)s"))
    terminal.addFilter(lambda record: record.levelno == logging.WARNING)
    log.handlers = [file, terminal]
    # Libraries that were stopped by a full disk fail again as they are cleaned up.
    sys.unraisablehook = lambda failure: log.error("In cleaning up", exc_info=failure.exc_value)


def explained(error: BaseException) -> str:
    """Log the error, and return what to show."""
    if isinstance(error, FaceauError):
        log.error("%s", error)
        return str(error)
    log.error("Unexpected error", exc_info=error)
    if isinstance(error, OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this; close other programs and try again"
    return f"Unexpected error: {error!r}. Saved codes are safe. To report it, send {log_path()}"
