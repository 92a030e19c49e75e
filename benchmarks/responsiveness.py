"""Playing real video in the window while it is analysed, and while edits retrain the model."""

import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEvent, QObject, QTimer

from benchmarks.projects import as_the_app, delays, opened, wait
from faceau_gui.facs.spans import State
from faceau_gui.study.media.adding import AddOptions, add_sources, inspect_sources
from faceau_gui.study.project import Study
from faceau_gui.ui.app.window import MainWindow

CLIPS = ("expressive.mp4", "subj01_timepoint01.mp4")
_EDIT_MS, _TRAINING_SECONDS = 700, 8


def run(shared: Path) -> Iterator[str]:
    for clip in filter(Path.exists, (shared / "videos" / name for name in CLIPS)):
        with TemporaryDirectory() as name:
            with Study(Path(name) / "a.faceau", create=True) as study:
                add_sources(study, inspect_sources([clip], AddOptions())[0])
            yield from (f"{clip.name}, {line}" for line in as_the_app(_opened, study.path))


def _opened(path: Path) -> Iterator[str]:
    with opened(path) as window:
        yield from _measured(window)


def _measured(window: MainWindow) -> Iterator[str]:
    session, numbers = window.session, count()
    playback, analyser = session.playback, session.jobs.analyser

    def edit() -> None:
        """Arbitrary codes near the start, which is analysed first."""
        number = next(numbers)
        lane, first = (
            session.position.lane(session.position.aus[number // 2 % len(session.position.aus)]),
            7 * number % min(240, playback.last - 5),
        )
        lane.mark((first, first + 5), State.PRESENT if number % 2 else State.ABSENT)

    coder = QTimer(interval=_EDIT_MS)
    coder.timeout.connect(edit)
    coder.start()
    playback.toggle_mute()
    yield "loading the models, analysing and retraining: " + playing(
        window, lambda: analyser.failures or analyser.share_done(session.position.track) == 1
    )
    assert not analyser.failures, analyser.failures
    end = time.perf_counter() + _TRAINING_SECONDS
    yield "retraining: " + playing(window, lambda: time.perf_counter() > end)
    coder.stop()


def playing(window: MainWindow, done: Callable[[], object]) -> str:
    """Round and round, until `done`. A frame counts if it reached the screen."""
    session, playback = window.session, window.session.playback
    painted, fits = [-1], []

    class Watcher(QObject):
        def eventFilter(self, _: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint and playback.frame != painted[-1]:
                painted.append(playback.frame)
            return False

    window.player.view.installEventFilter(watcher := Watcher())
    session.jobs.learner.fitted.connect(fitted := lambda: fits.append(1))
    playback.play(1, (0, playback.last))
    wait(lambda: painted[-1] == 0)
    start = time.perf_counter()
    with delays() as late:
        wait(done)
    spent = time.perf_counter() - start
    playback.pause()
    window.player.view.removeEventFilter(watcher)
    session.jobs.learner.fitted.disconnect(fitted)
    shown = len(painted) - painted.index(0)
    due = max(shown, int(spent * session.position.media.fps) + 1)  # the clock began just before
    return (
        f"{shown:,} of {due:,} frames shown ({shown / due:.1%}), {len(fits)} fits; event-loop delay"
        f" {1000 * np.percentile(late, 99):.0f} ms at the 99th percentile,"
        f" {1000 * max(late):.0f} ms at most"
    )
