import numpy as np
import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

from faceau_gui.cli.main import app
from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Media, Trial
from faceau_gui.study.coders import choose_coder
from tests.event_files import coded, load, timed_study
from tests.studies import describe_track

SHEET = """media,trial,condition,onset,offset,block
a.mp4,1,sweet,1.000,2.000,A
A,2,null,3.0,4.5,A
b,1,sour,0:00.4,0:01,
"""


@pytest.fixture
def study(tmp_path):
    times = {"a.mp4": np.arange(250) / 25, "b.mp4": np.cumsum([0, *[0.1, 0.3] * 10])}
    with timed_study(tmp_path, times) as study:
        yield study


def trials(study):
    return sorted(
        f"{study.get(Media, t.media).name} {t.name} {t.condition} {t.first}-{t.last}"
        for t in study.all(Trial)
    )


def test_a_sheet_gives_trials_by_the_medias_own_times_as_one_edit(study):
    plan = load(study, SHEET, format="trials")
    assert trials(study) == ["a.mp4 1 sweet 25-49", "a.mp4 2 null 75-112", "b.mp4 1 sour 2-4"]
    assert [trial.factors for trial in plan.trials] == [{"block": "A"}, {"block": "A"}, {}]
    assert "3 trials on 2 media. Conditions: null, sour and sweet. Factors: block." in str(plan)
    study.undo()
    assert trials(study) == []


def test_a_corrected_sheet_replaces_the_trials_of_its_media(study):
    first = load(study, SHEET, format="trials").trials[0]
    assert load(study, SHEET, format="trials").changes == []
    plan = load(study, "media,trial,condition,onset,offset\na,1,sweet,1.2,2", format="trials")
    assert trials(study) == ["a.mp4 1 sweet 30-49", "b.mp4 1 sour 2-4"]
    assert plan.trials[0].uuid == first.uuid
    assert "corrects 1 earlier trial. It removes 1 earlier trial" in str(plan)
    for _ in range(2):
        load(study, "trial,onset,duration\n1,8.0,0.4", "a.csv", format="trials", add_trials=True)
    assert trials(study) == ["a.mp4 1  200-209", "a.mp4 1 sweet 30-49", "b.mp4 1 sour 2-4"]


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("Study 1\n\nVideo;Trial no;Cond;Start (ms);End (ms)\na;1,0;x;1000;2000\nTotal;;;;", {}),
        ("onset\tduration\ttrial_type\n1.000\t1.000\tx", {"media": "a.mp4"}),
        ("media,condition,trial onset,trial offset\na,x,0.5,1.5", {"shift": 0.5}),
        ("media,condition,onset,offset\na,x,1,25", {"unit": "frames", "frame_base": 1, "shift": 1}),
        ("participant,condition,onset,offset\nP7,x,1.000,2.000\nP7,x,1.000,2.000", {}),
        ("media,Art,onset,offset\na,x,1.000,2.000", {"columns": {"condition": "Art"}}),
    ],
)
def test_sheets_as_labs_keep_them(study, text, choices):
    describe_track(study, study.tracks[0], "a.mp4", "p7", "")
    load(study, text.encode("utf-16"), format="trials", **choices)
    assert trials(study) == ["a.mp4 1 x 25-49"]


def test_a_workbook_with_a_sheet_for_each_media_and_merged_conditions(study, tmp_path):
    book = Workbook()
    for name in "ab":
        sheet = book.create_sheet(name)
        for row in ("trial", "condition", "onset", "offset"), (1, "x", 0, 0.4), (2, None, 0.8, 1.2):
            sheet.append(row)
        sheet.merge_cells("B2:B3")
    book.save(tmp_path / "design.xlsx")
    load(study, tmp_path / "design.xlsx", format="trials")
    assert trials(study) == ["a.mp4 1 x 0-9", "a.mp4 2 x 20-29", "b.mp4 1 x 0-1", "b.mp4 2 x 4-5"]


def test_faulty_rows_are_named_and_the_rest_is_kept(study):
    rows = "a,1,x,9.01,11\na,2,x,12,13\na,3,x,2,1\na,4,x,2,\nc.mp4,1,x,1,2"
    plan = load(study, f"media,trial,condition,onset,offset\n{rows}", format="trials")
    assert trials(study) == ["a.mp4 1 x 225-249"]
    assert [places[0][-6:] for places in plan.skipped.values()] == [
        f"line {n}" for n in range(3, 7)
    ]
    assert "1 trial reached outside" in str(plan)


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        (SHEET, {}, "looks like a sheet of trials"),
        ("trial,condition,onset,offset,score\n1,x,1.000,2.000,4", {}, "trials, or of codes"),
        (f"{SHEET}a.mp4,1,sour,1.000,2.000,A", {"format": "trials"}, "line 5.*line 2.*another"),
        ("trial,onset,offset\n1,1,2", {"format": "trials"}, "frames or seconds"),
        ("trial,onset,offset,notation,origin\n1,1.0,2,4,blind", {"format": "trials"}, "of codes"),
        (SHEET, {"format": "trials", "coder": "Ann"}, "takes no coder"),
    ],
)
def test_two_readings_are_never_guessed(study, text, choices, message):
    with pytest.raises(FaceauError, match=message):
        load(study, text, "a.csv", **choices)
    assert (trials(study), coded(study)) == ([], [])


def test_two_spellings_of_an_accent_are_one_condition(study):
    text = "condition,onset,offset\nsu\u0308ß,1.5,2\nsüß,3,4"
    assert {trial.condition for trial in load(study, text, "a.csv", format="trials").trials} == {
        "süß"
    }


def test_codes_that_name_their_trial_stay_codes(study):
    load(study, "trial,condition,onset,offset,AU\n1,x,1.000,2.000,4", "a.csv")
    assert (trials(study), coded(study)) == ([], ["4 25-49"])


def test_the_command_imports_lists_and_keeps_to_trials_but_not_for_a_blind_coder(study, tmp_path):
    def run(*words):
        result = CliRunner().invoke(app, ["trials", str(study.path), *words])
        return " ".join(result.output.split()) + str(result.exception or "")

    study.close()
    (sheet := tmp_path / "design.csv").write_text(SHEET)
    assert "Would import 3 trials" in run(str(sheet), "--dry-run")
    assert "There are no trials" in run()
    assert "it needs a FILE" in run("--shift", "1")
    assert "whole videos; --keep-to-trials keeps" in run(str(sheet))
    assert "a.mp4 2 null A 3.000 4.520 75–112" in run()
    assert "cover 24% of their media. Work keeps to them;" in run("--keep-to-trials")
    assert "Work goes on over whole videos" in run(str(sheet), "--whole-videos")
    with type(study)(study.path) as again:
        again.alter("Blind", choose_coder(again), blind=True)
    for said in run(), run(str(sheet)):
        assert "set to a blind coder" in said
        assert "sweet" not in said
