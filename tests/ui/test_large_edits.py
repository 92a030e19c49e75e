"""Large edits are written, and copies compared, off the window's thread."""

import shutil
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.store.project_file import ProjectFile
from faceau_gui.store.records import Trial
from faceau_gui.study.design.definitions import define
from faceau_gui.study.media import relinking
from faceau_gui.ui.dialogs.importing import ImportForm
from faceau_gui.ui.state import face_data
from tests.numbered_clips import write_clip
from tests.studies import new_study


@pytest.fixture
def coder(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr("faceau_gui.workers.analyser.Analyser._start_next", lambda _: None)
    new_study(tmp_path, "a.mp4", frames=2000).close()
    coder = open_window(tmp_path / "study.faceau")
    coder.session.jobs.learner.set_paused(True)
    return coder


def on_main_thread(monkeypatch, owner, name):
    """For each later call, whether the window's thread made it."""
    calls, real = [], getattr(owner, name)

    def watched(*arguments, **options):
        calls.append(threading.current_thread() is threading.main_thread())
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, watched)
    return calls


def test_accepting_hundreds_and_undoing_it(coder, monkeypatch):
    writes = on_main_thread(monkeypatch, ProjectFile, "commit")
    events = [Suggestion(12, n, n + 1, 0.9, n) for n in range(0, 2000, 4)]
    coder.window.assistant.accept_all(events)
    assert coder.spans(12) == []
    coder.wait_for_rest()
    assert (len(coder.spans(12)), coder.said[-1]) == (500, "Accepted 500 suggestions")
    for key, count in (("Ctrl+Z", 0), ("Ctrl+Shift+Z", 500)):
        coder.press(key)
        coder.wait_for_rest()
        assert len(coder.spans(12)) == count
    assert (writes, coder.errors) == ([False] * 3, [])


def test_adding_a_copy_again(coder, tmp_path, monkeypatch):
    writes = on_main_thread(monkeypatch, ProjectFile, "commit")
    checks = on_main_thread(monkeypatch, relinking, "is_in_place")
    clip = write_clip(tmp_path / "b.mkv", 5)
    for path in (clip, shutil.copy(clip, tmp_path / "c.mkv")):
        coder.window.files.add([path])
        coder.wait_for_rest()
    assert coder.said[-1].endswith("not added, as it is a copy of b.mkv")
    assert (writes, checks) == ([False], [False])


def test_return_in_the_preview_imports(coder, tmp_path):
    (sheet := tmp_path / "t.csv").write_text("trial,condition,onset frame,offset frame\nT,x,5,9")
    coder.window.files.preview_import([sheet], "trials")
    form = coder.window.findChild(ImportForm)
    coder.wait(lambda: form.plan)
    QTest.keyClick(form.focusWidget(), Qt.Key.Key_Return)
    coder.wait_for_rest()
    assert [trial.name for trial in coder.study.all(Trial)] == ["T"]


def test_a_blind_coder_exports_no_real_names(coder, tmp_path):
    coder.study.alter("Blind", coder.session.position.coder, blind=True)
    coder.press("Ctrl+E")
    assert "blind mode hides" in coder.said[-1]
    with pytest.raises(FaceauError, match="blind mode hides"):
        coder.window.files.export(tmp_path / "a.eaf")


def test_only_what_bears_on_the_face_measures_it_again(coder, monkeypatch):
    coder.wait_for_rest()
    measured = on_main_thread(monkeypatch, face_data, "movement")
    define(coder.study, "Duchenne")
    coder.wait_for_rest()
    assert measured == []
    coder.study.alter("Neutral", coder.session.position.track, neutral_frame=3)
    coder.wait_for_rest()
    assert measured == [False]
