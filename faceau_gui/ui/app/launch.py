"""The `faceau-gui` command."""

import argparse
import builtins
import gc
import os
import signal
import sys
import threading
from pathlib import Path
from types import TracebackType

from faceau_gui.errors import FaceauError
from faceau_gui.files import resource
from faceau_gui.study.log import explained, log, start_log


def main() -> None:
    parser = argparse.ArgumentParser(prog="faceau-gui", description="Code facial action units.")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PROJECT | MEDIA")
    parser.add_argument("--demo", action="store_true", help="open the practice project")
    parser.add_argument(
        "--device", metavar="auto|cpu|cuda|cuda:N|mps", help="where faces are embedded"
    )
    parser.add_argument(
        "--add-launcher", action="store_true", help="add faceau to this computer's applications"
    )
    arguments = parser.parse_args()
    if arguments.add_launcher:
        from faceau_gui.ui.app.launcher import add_launcher

        try:
            print(add_launcher())
        except FaceauError as error:
            sys.exit(f"Error: {error}")
        return
    if arguments.device:
        os.environ["FACEAU_DEVICE"] = arguments.device
    if arguments.demo and arguments.paths:
        parser.error("--demo takes no project or media")
    start_log()
    share_the_processor()
    gc.disable()

    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    import_without_features()
    from faceau_gui.ui import preferences
    from faceau_gui.ui.app.application import Application
    from faceau_gui.ui.app.collector import Collector
    from faceau_gui.ui.theme import apply_theme

    qt = QApplication(sys.argv[:1])
    qt.setApplicationName("faceau")
    apply_theme(preferences.recall("dark"))
    qt.setWindowIcon(QIcon(str(resource("icon.svg"))))
    application = Application()
    log.addHandler(application.warnings)

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        application.report(error)

    sys.excepthook = report
    threading.excepthook = lambda failure: explained(failure.exc_value or RuntimeError())
    signal.signal(signal.SIGINT, lambda *_: qt.closeAllWindows())
    application.start(arguments.paths, arguments.demo)
    collector = Collector(qt)
    application.project_closed.connect(collector.thaw)
    status = qt.exec()
    collector.stop()
    sys.exit(status)


def share_the_processor() -> None:
    """Leave the window a core. Call it before numpy, OpenCV and torch are imported."""
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // 2)))
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # its idle threads would spin
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Each Qt call gives up the interpreter, and waits this long for a busy worker to hand it back.
    sys.setswitchinterval(0.0005)


def import_without_features() -> None:
    """PySide reads the source of every module imported after it, for `__feature__`s we do not use.

    Call it once PySide is imported.
    """
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
