import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from faceau_gui.facs.spans import Origin, State
from faceau_gui.study.coding import save_lanes
from faceau_gui.study.saving import LARGE_EDIT
from faceau_gui.ui.app.collector import Collector
from faceau_gui.ui.timeline.shapes import areas, fill

_LOADING = """
import sys, threading
from PySide6.QtWidgets import QApplication
from pathlib import Path
from faceau_gui.study.project import Study
from faceau_gui.ui.app.window import MainWindow

threads = set()
sys.addaudithook(lambda what, about: what == "import" and about[0].startswith("pyqtgraph")
    and threads.add(threading.get_ident()))
application = QApplication(["", "-platform", "offscreen"])
window = MainWindow(Study(Path(sys.argv[1]), create=True))
window.session.jobs.plotter.idle.connect(application.quit)
window.session.jobs.learner.fitted.emit()
application.exec()
window.close()
assert threads and threading.get_ident() not in threads
sys.modules["pyqtgraph"].PlotWidget().grab()
"""


class Cycle:
    def __init__(self):
        self.own = self


@pytest.fixture
def collector(qapp):
    parent = QObject()
    yield (timer := Collector(parent))
    timer.stop()
    gc.unfreeze()


def test_what_outlives_an_import_is_not_looked_at_until_a_project_closes(collector, monkeypatch):
    held, garbage = Cycle(), weakref.ref(Cycle())
    monkeypatch.setitem(sys.modules, "a_library", sys)
    collector.collect()
    assert garbage() is None
    assert not any(each is held for each in gc.get_objects())
    held = weakref.ref(held)
    collector.thaw()
    collector.collect()
    assert held() is None


@pytest.mark.slow
def test_pyqtgraph_is_loaded_away_from_the_window_and_works_in_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEAU_HOME", str(tmp_path))
    subprocess.run(
        [sys.executable, "-c", _LOADING, tmp_path / "new.faceau"], check=True, timeout=60
    )


def test_an_array_of_rectangles_is_painted_as_each_would_be(qapp):
    boxes = areas(np.arange(0, 90, 7.3), 2, np.arange(1, 14), 5)[::2]
    ours, theirs = images = [QImage(100, 10, QImage.Format.Format_RGB32) for _ in range(2)]
    for image in images:
        image.fill(Qt.GlobalColor.white)
    with QPainter(ours) as painter:
        fill(painter, boxes, QColor("red"))
    assert ours != theirs
    with QPainter(theirs) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("red"))
        painter.drawRects([QRectF(*box) for box in boxes])
    assert ours == theirs


@pytest.mark.slow
def test_a_large_edit_still_warns_of_its_conflicts(coder):
    position, edited = coder.session.position, {}
    for au in (26, 27, *range(1, 3), *range(4, 8)):
        lane, frames = position.lane(au), range(0, LARGE_EDIT // 2, 2)
        edited[lane] = [lane.span((n, n), State.PRESENT, Origin.BLIND) for n in frames]
    save_lanes("Code many", edited)
    coder.wait(lambda: "AU26 and AU27 exclude each other" in coder.window.banner.text.text())


@pytest.mark.slow
def test_lanes_are_drawn_as_they_scroll_into_view(coder):
    lanes = coder.window.timeline.lanes
    area = lanes.parent().parent().parent()
    lanes.redraw()
    lanes.repaint()
    assert lanes.drawn.bottom() < lanes.rows.all[-1].top
    area.verticalScrollBar().setValue(area.verticalScrollBar().maximum())
    scrolled = area.grab().toImage()
    lanes.redraw()
    lanes.grab()
    assert lanes.drawn == lanes.rect() and area.grab().toImage() == scrolled
