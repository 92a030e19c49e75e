import pytest
from typer.testing import CliRunner

from faceau_gui.api import Design
from faceau_gui.cli.project.media_table import app
from faceau_gui.errors import FaceauError
from faceau_gui.study.faces.following import add_person
from faceau_gui.study.media.media_table import (
    Cell,
    media_row,
    read_media_sheet,
    set_cells,
)
from tests.studies import new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4", "c.mp4") as study:
        yield study


def table(study):
    return [media_row(study, track) for track in study.tracks]


def cells(study, **columns):
    return [
        Cell(track, column, text)
        for column, texts in columns.items()
        for track, text in zip(study.tracks, texts, strict=False)
    ]


def test_a_block_is_one_edit_and_a_group_follows_its_subject(study):
    before = table(study)
    typed = cells(study, group=["pain", "", "control"], subject=["p1", " p1", "p2"], neutral=["3"])
    set_cells(study, typed)
    assert table(study) == [
        ("a.mp4", "p1", "pain", "3"),
        ("b.mp4", "p1", "pain", ""),
        ("c.mp4", "p2", "control", ""),
    ]
    study.undo()
    assert table(study) == before
    study.redo()
    Design(study).describe_media("a.mp4", group="", neutral="")
    assert [row[2:] for row in table(study)] == [("", ""), ("", ""), ("control", "")]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"subject": ["p", "p"], "group": ["x", "y"]}, "p can have one group, not x and y"),
        ({"subject": ["p", ""]}, "cannot be the name of a subject"),
        ({"media": ["b.mp4", "a.mp4"]}, "already media named b.mp4"),
        ({"group": ["x"], "neutral": ["1", "10"]}, "b.mp4 has frames 0–9, not 10"),
        ({"neutral": ["0:01"]}, "a.mp4: the neutral frame is '0:01'"),
    ],
)
def test_one_wrong_cell_changes_nothing(study, columns, cause):
    before = table(study)
    with pytest.raises(FaceauError, match=cause):
        set_cells(study, cells(study, **columns))
    assert table(study) == before


def test_a_sheet_from_r_makes_no_subject_na_and_no_second_spelling(study, tmp_path):
    Design(study).describe_media("c.mp4", group="Control")
    (tmp_path / "m.csv").write_text("media,subject,group\na.mp4,NA,control\nb.mp4,NA,NA\n")
    set_cells(study, read_media_sheet(study, tmp_path / "m.csv"))
    assert [row[1:3] for row in table(study)[:2]] == [("a.mp4", "Control"), ("b.mp4", "")]


def test_two_people_of_one_media_stay_two(study):
    add_person(study, study.tracks[0], 0, (1, 1, 9), "Bo")
    with pytest.raises(FaceauError, match="cannot both be Bo"):
        Design(study).describe_media("a.mp4", subject="Bo", person="a.mp4")
    Design(study).describe_media("a.mp4", neutral=4, person="Bo")
    assert [row[3] for row in table(study)] == ["", "4", "", ""]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_command_sets_saves_and_loads(study, tmp_path, suffix):
    def run(*words):
        result = CliRunner().invoke(app, [str(study.path), *words], catch_exceptions=False)
        return [line.split() for line in result.stdout.splitlines()[1:]]

    study.close()
    sheet = str(tmp_path / f"media{suffix}")
    run("a.mp4", "b.mp4", "--subject", "=007", "--group", "pain", "--neutral", "2")
    saved = run("--save", sheet)
    assert saved == [["a.mp4", "=007", "pain", "2"], ["b.mp4", "=007", "pain", "2"], ["c.mp4"] * 2]
    assert run("b.mp4", "--subject", "other", "--neutral", "") == [["b.mp4", "other", "pain"]]
    assert run("--load", sheet) == saved
    (tmp_path / "typo.csv").write_text("Video;Group\na.mp4;x\nd.mp4;y\n")
    with pytest.raises(FaceauError, match=r"line 3: .* no media named 'd.mp4'"):
        run("--load", str(tmp_path / "typo.csv"))
    assert run() == saved
