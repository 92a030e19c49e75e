"""From a sheet of trials to a table, through the commands and through the API."""

import numpy as np
import pandas as pd
import pytest

from faceau_gui.api import FaceauError, edit_design, open_project
from tests.cli.test_file_commands import run
from tests.result_studies import draw, timed_study

SHEET = """media,trial,condition,onset (s),offset (s),valence
p1.mp4,1,=joke,0,2,1
p1.mp4,2,news,2,4,-1
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trials.csv").write_text(SHEET)
    with timed_study(tmp_path, {"p1.mp4": np.arange(8) / 2}) as study:
        draw(study, 12, "0BBD0000")
        draw(study, 6, "00C0....")


def test_the_commands_write_a_tidy_table(tmp_path):
    with pytest.raises(FaceauError, match="has no trials"):
        run("summary study.faceau out.csv --by trial")
    run("trials study.faceau trials.csv")
    run("define study.faceau Duchenne 6+12")
    assert "AU4, AU7, AU9, AU10 and AU43, which the scheme lacks" in run("define study.faceau PSPI")
    run("define study.faceau pspi --remove")
    assert run("define study.faceau").split() == ["name", "expression", "Duchenne", "6+12"]
    assert "6 rows by condition" in run("summary study.faceau out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[2:] == [
        "p1,,'=joke,1,AU12,2,1.5,0.75,1,30,1.5,2.666667,4,0.5",
        "p1,,'=joke,1,Duchenne,2,0.5,0.25,1,30,0.5,2,2,1",
        "p1,,news,-1,AU6,,,,,,,,,",
        "p1,,news,-1,AU12,2,0,0,0,0,,,,",
        "p1,,news,-1,Duchenne,2,0,0,0,0,,,,",
    ]
    run("summary study.faceau out.xlsx --by trial --coder ann")
    book = pd.read_excel("out.xlsx")
    assert book.loc[1, ["condition", "code", "share"]].tolist() == ["=joke", "AU12", 0.75]
    run("time-course study.faceau course.csv --code 12 --step 1")
    assert pd.read_csv("course.csv")["mean"].tolist() == [0.5, 1, 0, 0]
    for line in ("summary study.faceau study.faceau", "summary study.faceau out.png"):
        with pytest.raises(FaceauError, match=r"never written over|must end in"):
            run(line)


@pytest.mark.parametrize("name", ["AU12", "12", "or", "x" * 61])
def test_a_name_that_would_be_misread_is_refused(name):
    with pytest.raises(FaceauError, match="name"):
        run(f"define study.faceau {name} 6+12")


def test_the_api_edits_the_design_and_reads_results():
    with edit_design("study.faceau") as design:
        design.import_trials("trials.csv")
        design.describe_media("p1.mp4", group="control")
        design.add_lane("Task")
        design.define("Busy", "12 + task")
        design.save_scheme("scheme.toml")
        design.remove_definition("Busy")
        design.load_scheme("scheme.toml")
        design.add_trial("p1.mp4", "3", "extra", np.int64(0), 1, block=2)
        design.remove_trial("p1.mp4", "1")
        design.undo()
    project = open_project("study.faceau")
    assert project.definitions == {"Busy": '12 + "Task"'}
    assert project.trials()[["trial", "offset", "valence", "block"]].to_numpy().tolist() == [
        ["3", 1, "", "2"],
        ["1", 2, "1", ""],
        ["2", 4, "-1", ""],
    ]
    with pytest.warns(UserWarning, match="Busy leaves out 100%"):
        table = project.summary("subject").set_index("code")
    assert table["events"].tolist() == [1, 1, pd.NA, pd.NA]
    assert project.time_course("AU12", step=2)["mean"].tolist() == [0.75, 0.5, 0]
    design_columns = ["group", "trial", "condition"]
    assert project.frames().loc[7, design_columns].tolist() == ["control", "2", "news"]
    assert project.frames()["Task"].isna().all()
    assert project.events().loc[1, design_columns].tolist() == ["control", "1", "=joke"]
