"""The simulated projects that the window's benchmarks share, and a window to drive."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import av
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.large_study import simulate
from faceau_gui.study.media.adding import AddOptions, add_sources, inspect_sources
from faceau_gui.study.project import Study
from faceau_gui.ui.app.collector import Collector
from faceau_gui.ui.app.launch import import_without_features, share_the_processor
from faceau_gui.ui.app.window import MainWindow
from faceau_gui.ui.theme import apply_theme
from tests.studies import new_study

# Videos, frames in each, and about how many spans in all.
SMALL, HOUR, MANY = (1, 5000, 100), (1, 100_000, 2000), (200, 5000, 19_000)
_LONGEST_FILM = 5000
_TICK_MS = 5

Line = TypeVar("Line")


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


@cache
def project(videos: int, frames: int, spans: int) -> Path:
    """Made once in a run, so undo any edit. Only a short first video has pictures."""
    (folder := Path(_folder().name) / f"{videos}-{frames}").mkdir()
    filmed = frames <= _LONGEST_FILM
    with new_study(folder, *(f"{n}.mp4" for n in range(filmed, videos)), frames=frames) as study:
        if filmed:
            add_sources(study, inspect_sources([_film(folder / "0.mp4", frames)], AddOptions())[0])
        simulate(study, spans)
        return study.path


def _film(path: Path, frames: int) -> Path:
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 25, {"preset": "ultrafast"}, width=640, height=360)
        for number in range(frames):
            planes = np.full((540, 640), 128, np.uint8)
            planes[:360, number % 640] = 255
            file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        file.mux(stream.encode())
    return path


def as_the_app(work: Callable[..., Iterable[Line]], *arguments: object) -> list[Line]:
    """In a fresh process, since `faceau-gui` limits the libraries' threads before they load."""
    with ProcessPoolExecutor(1, get_context("spawn"), share_the_processor) as pool:
        return pool.submit(_listed, work, *arguments).result()


def _listed(work: Callable[..., Iterable[Line]], *arguments: object) -> list[Line]:
    gc.disable()
    import_without_features()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # of what offscreen lacks
    Collector(QApplication([]))
    apply_theme(dark=False)
    return list(work(*arguments))


@contextmanager
def opened(path: Path) -> Iterator[MainWindow]:
    """Within `as_the_app`: the real window, off screen. Its edits are undone at the end."""
    with TemporaryDirectory() as home:
        os.environ["FACEAU_HOME"] = home
        window = MainWindow(Study(path))
        window.showNormal()
        window.resize(1366, 768)
        try:
            yield window
            window.session.jobs.learner.set_paused(True)
            while window.session.study.undo():
                pass
        finally:
            window.close()


def wait(done: Callable[[], object]) -> None:
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def delays() -> Iterator[list[float]]:
    """Collects how late, in seconds, each tick of a 5 ms timer on the main thread comes."""
    late: list[float] = []
    last = time.perf_counter()

    def tick() -> None:
        nonlocal last
        before, last = last, time.perf_counter()
        late.append(max(0, last - before - _TICK_MS / 1000))

    timer = QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    yield late
    timer.stop()
    tick()
