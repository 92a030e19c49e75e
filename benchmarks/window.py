"""Each action of the window on simulated projects: longest freeze / time until done, in ms."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from benchmarks.commands import write_trials
from benchmarks.projects import HOUR, MANY, SMALL, as_the_app, delays, opened, project, wait
from faceau_gui.store.records import Change, Coder
from faceau_gui.study.coding import Lane
from faceau_gui.study.design.definitions import define
from faceau_gui.study.final import name_primaries
from faceau_gui.study.media.adding import AddOptions
from faceau_gui.ui.app.window import MainWindow
from faceau_gui.ui.dialogs.importing import ImportForm
from faceau_gui.ui.panels.panel import Panel

SIZES = {"5,000 frames": SMALL, "100,000 in 1": HOUR, "1,000,000 in 200": MANY}
IMAGES = 20_000
_ASCENDING = Qt.SortOrder.AscendingOrder

Action = tuple[str, Callable[[], object]]


def run() -> Iterator[str]:
    columns = [dict(as_the_app(_measured, project(*size))) for size in SIZES.values()]
    yield f"| Action | {' | '.join(SIZES)} |"
    yield "|---" * (len(SIZES) + 1) + "|"
    for name in columns[0]:
        yield f"| {name} | {' | '.join(column[name] for column in columns)} |"


def _measured(path: Path) -> Iterator[tuple[str, str]]:
    start = time.perf_counter()
    with opened(path) as window:
        QApplication.processEvents()
        yield "Open", f"{1000 * (time.perf_counter() - start):,.0f}"
        wait(lambda: not window.session.jobs.learner.out_of_date)
        window.session.jobs.learner.set_paused(True)  # the editing benchmark times training
        _settle(window)
        for name, action in _actions(window):
            with delays() as late:
                start = time.perf_counter()
                action()
                _settle(window)
                spent = time.perf_counter() - start
            yield name, f"{1000 * max(late):,.0f} / {1000 * spent:,.0f}"


def _settle(window: MainWindow) -> None:
    """Until the panels that show are up to date, and painted."""
    session, panels = window.session, window.findChildren(Panel)

    def at_rest() -> bool:
        waiting = any(panel.stale and panel.isVisible() for panel in panels)
        waiting |= any(form.plan is None for form in window.findChildren(ImportForm))
        return not waiting and not any(worker.busy() for worker in session.jobs.workers)

    for _ in range(2):
        wait(at_rest)
        QApplication.processEvents()


def _actions(window: MainWindow) -> Iterator[Action]:
    """What lies between two actions is not timed."""
    session, assistant, viewport = window.session, window.assistant, window.timeline.viewport
    last = session.playback.last

    def keys(*names: str) -> Iterator[Action]:
        for name in names:
            yield window.commands[name].text(), window.commands[name].trigger

    def tidy() -> None:
        window.cancel()
        window.focus_panel(window.panels.events)
        for side in (*window.findChildren(QMainWindow), *window.findChildren(QDialog)):
            side.close()
        _settle(window)

    track = session.position.track
    yield (
        "Switch video",
        lambda: (session.position.open_track(None), session.position.open_track(track)),
    )
    yield from keys("forward", "next_au")
    yield "Scroll", lambda: viewport.show(viewport.start + 300, viewport.span)
    yield from keys("zoom_all", "zoom_in")
    viewport.show(0, last + 1)
    window.session.selection.set(last - 200, last - 170)
    yield "Code, with all in view", window.commands["present"].trigger
    yield from keys("undo", "next_suggestion")
    tidy()
    viewport.show(0, last + 1)
    yield (
        "Accept all",
        lambda: assistant.accept_all(assistant.confident(0, session.position.aus, (0, last))),
    )
    yield "Sort the event table", lambda: window.panels.events.table.sortByColumn(0, _ASCENDING)
    yield "Filter the event table", lambda: window.panels.events.filter.setText("12")
    window.panels.events.filter.clear()
    _settle(window)
    yield "Undo accept all", window.commands["undo"].trigger
    yield from keys("next_query")
    window.cancel()
    yield "Second look", window.commands["second_look"].trigger
    tidy()
    session.position.open_track(track)
    yield from keys("gallery", "similar")
    yield "Matrix panel", lambda: window.focus_panel(window.panels.dependencies)
    yield "Bases panel", lambda: window.focus_panel(window.panels.bases)
    tidy()
    yield from keys("explore_dependencies", "explore_patterns", "explore_bases", "explore_map")
    tidy()
    yield from keys("model")
    tidy()
    _second_coder(window)
    _settle(window)
    yield from keys("others", "progress", "reliability", "adjudicate")
    tidy()
    window.commands["others"].trigger()
    yield from _design(window)
    yield from keys("next_trial", "keep_to_trials", "collapse_lanes", "waveform")
    viewport.show(0, last + 1)
    session.selection.set(last - 100, last - 70)
    yield "Code, with trials and definitions", window.commands["present"].trigger
    for name in ("name_media", "scheme", "results_define", "guide", "training", "manual"):
        yield from keys(name)
        tidy()
    yield from keys("results_table", "results_course", "results_estimate")
    tidy()
    yield from _adding_again(window)


def _design(window: MainWindow) -> Iterator[Action]:
    """A trial for every 125 frames, and two definitions."""
    study = window.session.study
    name_primaries(study, {None: window.session.position.coder})
    media = dict.fromkeys(map(study.media_of, study.tracks))
    sheet = write_trials(study.path.with_name("trials.csv"), {m.name: m.frame_count for m in media})
    yield "Preview a sheet of trials", lambda: window.files.preview_import([sheet], "trials")
    (form,) = window.findChildren(ImportForm)
    yield "Import it", form.accept
    yield "Define Duchenne", lambda: define(study, "Duchenne")
    yield "Define PSPI", lambda: define(study, "PSPI")
    yield "Filter by 6+12", lambda: window.panels.events.filter.setText("6+12")
    window.panels.events.filter.clear()


def _adding_again(window: MainWindow) -> Iterator[Action]:
    """Last, as adding cannot be undone."""
    window.session.jobs.analyser.set_paused(True)
    with TemporaryDirectory() as name:
        (folder := Path(name, "images")).mkdir()
        for number in range(IMAGES):
            cv2.imwrite(str(folder / f"{number}.png"), np.full((8, 8), number % 256, np.uint8))
        copy = shutil.copytree(folder, Path(name, "copy"))
        for action, path in (("Add", folder), ("Add again", folder), ("Add a copy of", copy)):
            yield (
                f"{action} {IMAGES:,} images",
                partial(window.files.add_media, [path], AddOptions()),
            )
        window.files.remove_media()
        window.session.study.undo_stack.pop()


def _second_coder(window: MainWindow) -> None:
    """Their codes of every fourth video are the first coder's, a frame shorter."""
    study, other = window.session.study, Coder("Second")
    changes = [Change(None, other)]
    for track in study.tracks[::4]:
        for span in study.spans(track.uuid):
            lane = Lane(study, track, other.uuid, span.au)
            stretch = min(span.first + 1, span.last), span.last
            changes.append(Change(None, lane.span(stretch, span.state, span.origin)))
    study.commit("Simulate a second coder", changes)
