"""Trials, definitions, other people, sound and room on the timeline; and the media table."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from faceau_gui.facs.labels import CELLS
from faceau_gui.facs.spans import State
from faceau_gui.store.records import Change, Trial
from faceau_gui.study.design import scheme
from faceau_gui.study.design.definitions import define
from faceau_gui.study.design.trials import save_trial
from faceau_gui.study.faces.following import add_person, followed_at
from faceau_gui.study.media.media_table import media_row
from faceau_gui.ui.panels.event_filter import matching
from faceau_gui.ui.timeline.viewport import HEADER, Scale
from tests.studies import lane_of, new_study

pytestmark = pytest.mark.slow

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@pytest.fixture
def blank(open_window, tmp_path):
    """A coder at three uncoded videos of 200 frames, whose files are missing."""
    new_study(tmp_path, "a.mp4", "b.mp4", "c.mp4", frames=200).close()
    coder = open_window(tmp_path / "study.faceau")
    coder.session.jobs.learner.set_paused(True)
    coder.timeline, coder.position = coder.window.timeline, coder.session.position
    return coder


def at(strip, frame, top=0):
    return QPoint(round(strip.scale.x(frame)), top + 6)


def drag(strip, start, end):
    QApplication.processEvents()
    QTest.mousePress(strip, LEFT, pos=at(strip, start))
    QTest.mouseMove(strip, at(strip, end))
    QTest.mouseRelease(strip, LEFT, pos=at(strip, end))


def offered(coder, strip, point):
    QApplication.processEvents()
    QTest.mouseClick(strip, RIGHT, pos=point)
    if popup := QApplication.activePopupWidget():
        popup.close()
    names = {action: name for name, action in coder.window.commands.items()}
    menu = coder.timeline.menu_at(strip.mapTo(coder.timeline, point))
    return {names[action] for action in menu.actions() if action in names}


def test_a_trial_is_drawn_named_resized_and_deleted(blank):
    def trials():
        return [(t.name, t.condition, t.first, t.last) for t in blank.study.all(Trial)]

    lane = blank.timeline.trials
    assert lane.isHidden()
    blank.press("Ctrl+Shift+F2")
    drag(lane, 60.5, 20.5)
    form = QApplication.activeModalWidget()
    form.condition.setCurrentText("joke")
    form.accept()
    assert trials() == [("1", "joke", 20, 60)]
    drag(lane, 61, 81)
    assert trials() == [("1", "joke", 20, 80)]
    assert {"edit_trial", "delete_trial"} <= offered(blank, lane, at(lane, 50))
    blank.press("Shift+Del")
    assert trials() == []
    blank.press("Ctrl+Z", "Ctrl+Z")
    assert trials() == [("1", "joke", 20, 60)]


def test_a_trial_keeps_its_start_when_drawing_it_turns_the_page(blank):
    lane = blank.timeline.trials
    blank.press("Ctrl+Shift+F2")
    QApplication.processEvents()
    lane.viewport.show(0, 50)
    QTest.mousePress(lane, LEFT, pos=at(lane, 20.5))
    QTest.mouseMove(lane, at(lane, 52.5))
    assert lane.viewport.start > 20
    QTest.mouseMove(lane, at(lane, 70.5))
    QTest.mouseRelease(lane, LEFT, pos=at(lane, 70.5))
    QApplication.activeModalWidget().accept()
    assert [(trial.first, trial.last) for trial in blank.study.all(Trial)] == [(20, 70)]


def test_steps_select_each_trial_once_across_media(blank):
    first, _, last = (track.media for track in blank.study.tracks)
    wanted = [(first, 0, 9), (first, 0, 99), (first, 50, 59), (last, 30, 39)]
    for number, (media, *frames) in enumerate(wanted):
        save_trial(blank.study, Trial(media, str(number), "", *frames))

    def step(key):
        blank.press(key)
        return blank.position.track.media, *blank.session.selection.stretch

    assert [step("Shift+PgDown") for _ in wanted] == wanted
    assert step("Shift+PgDown") == wanted[-1] and blank.said[-1] == "There is no later trial"
    assert [step("Shift+PgUp") for _ in wanted[1:]] == wanted[-2::-1]
    before = blank.timeline.lanes.grab().toImage()
    blank.press("Ctrl+F2")
    after, lanes = blank.timeline.lanes.grab().toImage(), blank.timeline.lanes
    assert [before.pixel(at(lanes, f)) == after.pixel(at(lanes, f)) for f in (80, 150)] == [1, 0]


def test_a_blind_coder_sees_only_the_order_of_trials(blank):
    media = blank.position.track.media
    save_trial(blank.study, Trial(media, "shock-1", "pain", 10, 50, {"dose": "high"}))
    define(blank.study, "PSPI")
    blank.study.alter("Blind", blank.position.coder, blind=True)
    lane = blank.timeline.trials
    assert lane.tip(QPointF(at(lane, 30))) == "Trial 1, frames 10–50"
    assert not offered(blank, lane, at(lane, 30)) & {"edit_trial", "delete_trial", "keep_to_trials"}
    drag(lane, 51, 90)
    assert blank.position.trials[0].last == 50 and blank.timeline.defined.defined == []
    assert not blank.window.commands["name_media"].isEnabled()


def test_a_definition_follows_its_parts_and_the_filter_means_both(blank):
    study, strip = blank.study, blank.timeline.defined
    define(study, "Duchenne")
    lane_of(study, 12).mark((1, 5), State.PRESENT)
    lane_of(study, 12).mark((20, 25), State.PRESENT)

    def cells():
        values = strip.outcome(strip.defined[0].formula)[0].values
        return "".join(CELLS[value] or "." for value in values[:10])

    def found(text):
        events = [span for span in blank.position.own_spans() if span.state is State.PRESENT]
        return sorted((event.au, event.first) for event in matching(study, events, text))

    assert cells() == ".........." and found("6+12") == []
    lane_of(study, 6).mark((0, 1), State.ABSENT)
    lane_of(study, 6).mark((4, 7), State.PRESENT)
    assert cells() == "00..11...."
    assert found("6+12") == found("AU6 AU12") == found("duchenne") == [(6, 4), (12, 1)]
    assert found("6, 12") == found("") == [(6, 4), (12, 1), (12, 20)]


def test_the_other_person_lies_under_the_lane_and_a_click_goes_there(blank):
    study, lanes = blank.study, blank.timeline.lanes
    first, second = blank.position.track, add_person(study, study.tracks[0], 0, (1, 1, 9), "Bo")
    lane_of(study, 2, track=1).mark((100, 120), State.PRESENT)
    (row,) = [row for row in lanes.rows.all if row.partner]
    assert (row.au, row.partner) == (2, second.uuid)
    blank.timeline.viewport.show(90, 50)
    QTest.mouseClick(lanes, LEFT, pos=at(lanes, 110.5, row.top))
    assert (blank.position.track, blank.position.au, blank.playback.wanted) == (second, 2, 110)
    assert blank.timeline.person.currentText() == "Bo"
    blank.press("Shift+X")
    assert (blank.position.track, blank.playback.wanted) == (first, 110)
    assert blank.timeline.viewport.span == 50


def test_empty_lanes_collapse_and_the_face_gets_the_room(blank):
    rows, view, folded = blank.timeline.lanes.rows, blank.window.player.view, blank.timeline.folded
    lane_of(blank.study, 12).mark((1, 5), State.PRESENT)
    height = view.height()
    blank.press("Shift+C")
    assert [row.au for row in rows.all] == [1, 12] and len(folded.chips) == 10
    blank.wait(lambda: view.height() > height + 60)
    QTest.mouseClick(folded, LEFT, pos=folded.chips[25][0].center().toPoint())
    blank.press("P", "Down")
    assert [row.au for row in rows.all] == [12, 25, 26]
    blank.press("Shift+C")
    assert len(rows.all) == 12
    blank.wait(lambda: view.height() == height)


def test_the_context_menu_offers_what_applies(blank):
    lanes = blank.timeline.lanes
    lane_of(blank.study, 2).mark((10, 40), State.PRESENT)
    blank.session.selection.set(100, 120)
    selected, event, nothing = (
        offered(blank, lanes, at(lanes, frame, lanes.top_of(2))) for frame in (110, 25, 60)
    )
    assert {"present", "review", "add_trial"} <= selected and not selected & {"unknown", "delete"}
    assert {"delete", "split", "side"} <= event and not event & {"join", "accept", "present"}
    assert "present" in nothing and not nothing & {"delete", "review", "accept", "unknown"}
    blank.window.commands["absent"].trigger()
    assert blank.spans(2)[-1] == (60, 60, "absent")


def test_go_to_takes_a_time_or_a_frame(blank):
    for text, frame in (("0:01.5", 37), ("15", 15), ("2s", 50), ("0:00:04,04", 101), ("0.2", 5)):
        blank.go(text)
        assert blank.playback.wanted == frame
    blank.press("G")
    form = QApplication.activeModalWidget()
    for text, cause in (
        ("1,200", "1200 for a"),
        ("200", "0–199"),
        ("9:00", "0:08.000"),
        ("", "not"),
    ):
        form.place.setText(text)
        form.accept()
        assert cause in form.problem.text() and blank.playback.wanted == 5
    form.reject()


def test_the_waveform_keeps_in_step_with_a_varying_frame_rate(blank):
    blank.playback.times = np.r_[np.arange(100) / 100, 1 + np.arange(100) / 10]
    peaks = np.zeros(1100, np.float32)
    peaks[600] = 1  # at 6 s, which is frame 150
    loud = blank.timeline.waveform.by_pixel(peaks, Scale(0, 200, HEADER + 200))
    assert np.flatnonzero(loud).tolist() == [150]
    blank.press("Shift+S")
    blank.wait(lambda: "not found" in blank.timeline.waveform.heard)


def test_another_lane_is_made_by_name_and_coded(blank):
    blank.press("Ctrl+U")
    form = QApplication.activeModalWidget()
    form.lane_name.setText("Task")
    form.accept()
    blank.press("Up", "P")
    assert scheme.code_name(blank.study, blank.position.au) == "Task"
    assert blank.window.panels.events.model.index(0, 0).data() == "Task"
    assert blank.window.player.score.text() == ""


def test_the_media_table_takes_typing_and_pasting_and_undoes_only_its_own(blank):
    def paste(text, row, column):
        dialog.table.clearSelection()
        dialog.table.setCurrentIndex(dialog.rows.index(row, column))
        QApplication.clipboard().setText(text)
        blank.press("Ctrl+V")
        return [media_row(blank.study, track)[1:3] for track in blank.study.tracks]

    blank.press("P", "F2")
    dialog = QApplication.activeModalWidget()
    pasted = paste("Subject\tGroup\r\np1\tpain\r\np1\t\r\np2\trest\r\n", 0, 1)
    assert pasted == [("p1", "pain"), ("p1", "pain"), ("p2", "rest")]
    assert paste("x\ny\nz\n", 1, 1) == pasted and "do not fit" in dialog.problem.text()
    by_name = paste("c.mp4\tp9\na.mp4\tp2\n", 0, 0)
    assert by_name == [("p2", "rest"), ("p1", "pain"), ("p9", "rest")]
    dialog.table.setCurrentIndex(dialog.rows.index(0, 3))
    blank.type("17")
    blank.press("Return")
    assert blank.position.track.neutral_frame == 17 and dialog.table.currentIndex().row() == 1
    blank.press(*["Ctrl+Z"] * 5, "Esc")
    assert media_row(blank.study, blank.position.track) == ("a.mp4", "a.mp4", "", "")
    assert blank.spans() == [(0, 0, "present")]


def test_a_lanes_progress_keeps_to_the_trials(blank):
    study, lane = blank.study, blank.position.lane()
    study.commit("", [Change(None, Trial(lane.track.media, "1", "", 100, 139))])
    lane.mark((50, 109), State.PRESENT)
    assert blank.timeline.lanes.coverage(lane.au) == pytest.approx(0.3)
    blank.press("Ctrl+F2")
    assert blank.timeline.lanes.coverage(lane.au) == 0.25


def test_a_face_that_is_followed_is_known_as_such(blank):
    study, track = blank.study, blank.position.track
    study.faces.save_boxes(
        track.uuid, 0, "YuNet", np.tile(np.float32([20, 20, 20, 0, 0, 0]), (200, 1))
    )
    found = [followed_at(study, track.media, 5, (x, 20, 20)) for x in (23, 45)]
    assert found == [track, None]
