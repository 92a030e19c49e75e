"""From a key press to fresh suggestions in the window: 100,000 simulated frames, 12 AUs."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from sklearn.svm import LinearSVC

from benchmarks.large_study import large_study
from faceau_gui.facs.spans import Span
from faceau_gui.learning.recipe import REGION_ROWS
from faceau_gui.study.model.training import Trainer
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.ui.window import MainWindow

FRAMES, SPANS, EDITS = 100_000, 2000, 7
ACTIONS = ("forward", "zoom_all", "zoom_in", "next_au", "present", "undo", "next_suggestion")


def run() -> Iterator[str | tuple[str, float, float]]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    with TemporaryDirectory() as name:
        os.environ["FACEAU_HOME"] = name
        path = large_study(Path(name), 1, FRAMES, SPANS)
        window = MainWindow(Study(path))
        window.resize(1366, 768)
        window.show()
        session, learner = window.session, window.session.learner

        def fresh() -> None:
            while learner.out_of_date:
                application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

        def perform(action: str) -> None:
            window.commands[action].trigger()
            window.repaint()

        first = _seconds(fresh)
        yield f"{len(session.study.all(Span)):,} spans; suggestions {first:.1f} s after opening"
        ticks: list[float] = []
        timer = QTimer(interval=5)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        edits = []
        for number in range(EDITS):
            window.selection.set(90_000 + 100 * number, 90_030 + 100 * number)
            edits.append(_seconds(lambda: (perform("present"), fresh())))
        timer.stop()
        yield "An edit until fresh suggestions", median(edits), _linear_svc(session.study)
        delay = np.percentile(np.diff(ticks), 99) - 0.005
        yield f"99th percentile of event-loop delay meanwhile: {1000 * delay:.0f} ms"
        learner.set_paused(True)
        window.selection.clear()
        window.session.playback.go(95_000)
        for action in ACTIONS:
            spent = _seconds(lambda action=action: perform(action))
            yield f"{window.commands[action].text()}, until repainted: {1000 * spent:.0f} ms"
        window.close()


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _linear_svc(study: Study) -> float:
    """One LinearSVC per AU on the same region's features: fit on its codes, predict all frames."""
    (track,) = Trainer().tracks(Snapshot.of(study)).values()
    features, spent = track.features, 0.0
    for entry, labels in zip(study.scheme, track.labels.T, strict=True):
        region = features.regions[:, list(REGION_ROWS).index(entry.region)].astype(np.float64)
        faces = region[np.searchsorted(features.keyframes, np.arange(len(labels)))]
        faces = (faces - faces.mean(0)) / np.sqrt(faces.var(0).sum())
        start = time.perf_counter()
        LinearSVC().fit(faces[labels != 0], labels[labels != 0]).decision_function(faces)
        spent += time.perf_counter() - start
    return spent
