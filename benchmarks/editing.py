"""From a key press to fresh suggestions in the window, with simulated features and 12 AUs."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks.projects import HOUR, MANY, as_the_app, delays, opened, project, seconds, wait
from faceau_gui.analysis.cache import read_grids
from faceau_gui.facs.spans import Span
from faceau_gui.learning.signals import REGION_ROWS
from faceau_gui.store.records import Change
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.suggest.features.pca import Components
from faceau_gui.suggest.training import Trainer
from faceau_gui.ui.app.window import MainWindow

EDITS = 15
DERIVED = "components", "*.reduced"  # all that a fit adds to what analysis leaves


def run() -> list[str | tuple[str, float, float]]:
    return as_the_app(_measured, project(*HOUR), project(*MANY))


def _measured(hour: Path, many: Path) -> Iterator[str | tuple[str, float, float]]:
    """The start-up benchmark times reopening, with the reduced features in the cache."""
    for path in (hour, many):
        for file in [file for name in DERIVED for file in path.parent.rglob(name)]:
            file.unlink()
    with opened(hour) as window:
        yield _first_fit(window)
        one, text = _edits(window)
        yield text
        yield "An edit until fresh suggestions", one, _linear_svc(window.session.study)
    with opened(many) as window:
        yield _first_fit(window)
        study = window.session.study
        for thinned in (False, True):
            if thinned:
                gone = [span for n, span in enumerate(study.all(Span)) if n % 10]
                study.commit("Keep a tenth", [Change(span, None) for span in gone])
            spent, text = _edits(window)
            yield f"{text}; {spent / one:.2f} times as long as for one video"


def _first_fit(window: MainWindow) -> str:
    spent = seconds(lambda: wait(lambda: not window.session.jobs.learner.out_of_date))
    return f"First suggestions with no reduced features in the cache: {spent:.1f} s"


def _edits(window: MainWindow) -> tuple[float, str]:
    session = window.session
    study, learner, start = session.study, session.jobs.learner, session.playback.last - 100 * EDITS
    wait(lambda: not learner.out_of_date and not session.jobs.previews.busy())
    frames = sum(study.media_of(track).frame_count for track in study.tracks)
    size = f"{frames:,} frames in {len(study.tracks)} media, {len(study.all(Span)):,} spans"

    def edit() -> None:
        window.commands["present"].trigger()
        wait(lambda: not learner.out_of_date)

    times = []
    with delays() as late:
        for number in range(EDITS):
            window.session.selection.set(start + 100 * number, start + 100 * number + 30)
            times.append(seconds(edit))
    for _ in times:
        study.undo()
    delay = f"99th percentile of event-loop delay {1000 * np.percentile(late, 99):.0f} ms"
    return median(times), f"{size}: {1000 * median(times):.0f} ms an edit, {delay}"


def _linear_svc(study: Study) -> float:
    """One LinearSVC per AU on the same region's features: fit on its codes, predict all frames.

    It gets them before they are rounded for the cache. Rounding makes 0 of the components that
    these simulated faces lack, and liblinear would skip those; real faces lack none.
    """
    (track,) = Trainer().tracks(snapshot := Snapshot.of(study)).values()
    space, (item,) = Components.load(snapshot.cache / "components").regions, snapshot.tracks
    regions = np.concatenate([space.transform(read_grids(block)) for block in item.blocks])
    features, spent = track.features, 0.0
    for entry, labels in zip(study.scheme, track.labels.T, strict=True):
        region = regions[:, list(REGION_ROWS).index(entry.region)].astype(np.float64)
        faces = region[np.searchsorted(features.keyframes, np.arange(len(labels)))]
        faces = (faces - faces.mean(0)) / np.sqrt(faces.var(0).sum())
        start = time.perf_counter()
        LinearSVC().fit(faces[labels != 0], labels[labels != 0]).decision_function(faces)
        spent += time.perf_counter() - start
    return spent
