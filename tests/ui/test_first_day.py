import re
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QUrl
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from faceau_gui.ui.actions.keyboards import US_KEY_AT
from faceau_gui.ui.app.launcher import desktop_entry
from faceau_gui.ui.dialogs.welcome import Welcome
from faceau_gui.ui.manual_pages import contents, manual_folder
from tests.ui.watching import answer_unseen

pytestmark = pytest.mark.slow

Modifier = Qt.KeyboardModifier


def strike(coder, where, typed, modifiers=Modifier.NoModifier):
    """The key that lies where a US keyboard has `where`, and types `typed`."""
    code = next(code for code, sign in US_KEY_AT.items() if sign == where)
    native = (0, code) if sys.platform == "darwin" else (code, 0)
    event = QKeyEvent(QEvent.Type.KeyPress, ord(typed.upper()), modifiers, *native, 0, typed)
    QApplication.sendEvent(QApplication.focusWidget(), event)


def test_french_digits_and_german_brackets_code(coder):
    coder.press("H")
    coder.choose_au(12)
    coder.select(300, 320)
    coder.press("P", "Esc")
    coder.go(305)
    strike(coder, "3", '"')
    strike(coder, "[", "ü")
    coder.go(315)
    strike(coder, "9", "]", Modifier.ControlModifier | Modifier.AltModifier)  # AltGr on Windows
    event = coder.session.position.lane(12).spans[-1]
    assert (event.first, event.last, event.intensity) == (305, 315, "C")


@pytest.mark.parametrize("key", ["Ctrl+1", "Shift+F1", "Ctrl+P"])
def test_a_side_window_leaves_the_video_in_sight(coder, key, monkeypatch):
    window = coder.window
    window.showNormal()
    window.resize(1366, 740)
    monkeypatch.setattr(type(window.screen()), "availableGeometry", lambda _: window.geometry())
    coder.press(key)
    (side,) = (w for w in QApplication.topLevelWidgets() if w.isVisible() and w.parent() is window)
    view = window.player.view
    coder.wait(
        lambda: not QRect(view.mapToGlobal(QPoint()), view.size()).intersects(side.geometry())
    )
    assert view.width() > 200
    side.close()
    assert window.docks["Media"].isVisible()
    assert window.player.splitter.contentsMargins().right() == 0


def test_help_opens_the_manual_and_follows_its_links(open_window, tmp_path):
    coder = open_window(tmp_path / "empty.faceau", create=True)
    coder.press("Shift+F1")
    manual = coder.window.manual
    manual.text.anchorClicked.emit(QUrl("commands.md#models-and-settings"))
    assert manual.titles.currentItem().text() == "Commands"
    assert manual.text.cursorForPosition(QPoint(30, 30)).position() > 1000


def test_help_draws_every_page_with_its_tables(open_window, tmp_path):
    manual = open_window(tmp_path / "empty.faceau", create=True).window.manual
    for page in contents():
        manual.present(page)
        source, document = (manual_folder() / page).read_text("utf-8"), manual.text.document()
        assert not re.search(r"\\\||`|\*\*[A-Z]|\|--|\]\(", document.toPlainText()), page
        document.size()  # lays all of it out
        rows, block = 0, document.begin()
        while block.isValid():
            assert block.layout().lineCount() or not block.text(), (page, block.text())
            cursor = QTextCursor(block)
            rows += bool((table := cursor.currentTable()) and table.cellAt(cursor).column() == 1)
            block = block.next()
        assert rows == len(re.findall(r"(?m)^ *\|(?!-)", source)), page


@pytest.mark.skipif(sys.platform != "linux", reason="it would change the real Start menu")
def test_the_welcome_screen_offers_a_launcher_until_there_is_one(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    qtbot.addWidget(welcome := Welcome())
    welcome.launcher.click()
    assert 'faceau-gui" %F' in (tmp_path / "applications" / "faceau.desktop").read_text()
    qtbot.addWidget(again := Welcome())
    assert again.launcher.isHidden()
    assert r'Exec="/my lab/100%% \\$x/run" %F' in desktop_entry(Path("/my lab/100% $x/run"))


def test_the_tour_waits_for_each_step_to_be_done(coder, monkeypatch):
    answer_unseen(monkeypatch)
    tour = coder.window.tour
    assert tour.isHidden()
    coder.press("Ctrl+F1", "Right")
    coder.press("H", "N", "H")  # it found no suggestion
    assert "Then press N" in tour.text.text()
    coder.press("N", "Return", "Backspace", "Esc", "V")
    assert tour.text.text().startswith("5 of 8")
    coder.select(390, 395)
    coder.press("P")
    coder.select(380, 399)
    coder.press("V")
    coder.window.panels.setCurrentWidget(coder.window.panels.guide)
    coder.press("Shift+F1")
    assert tour.isHidden()
