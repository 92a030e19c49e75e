from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from faceau_gui.facs.codes import is_au
from faceau_gui.store.records import Change, Trial
from faceau_gui.study.coders import choose_coder
from faceau_gui.study.design.scheme import code_name, other_lanes
from faceau_gui.tools.exchange.code_export import export
from faceau_gui.tools.exchange.design_columns import DesignColumns
from tests.event_files import coded, load, timed_study

TIMES = {"a.mp4": np.arange(10) / 25}
CODES = """onset frame,apex frame,offset frame,code,side,intensity,state
1,,4,12,,,present
8,,8,4,,,present
2,3,5,Speech,top,C,present
6,,7,Speech,,,absent
0,,1,=task 1,,,present
"""


@pytest.fixture
def study(tmp_path):
    with timed_study(tmp_path, TIMES) as study:
        load(study, CODES, "a.csv", names={"Speech": "lane", "=task 1": "lane"})
        yield study


def add_design(study):
    media, subject = study.tracks[0].media, study.subject_of(study.tracks[0])
    trials = Trial(media, "1a", "=sweet", 2, 4), Trial(media, "007", "sour", 4, 5)
    study.commit("Trials", [Change(None, trial) for trial in trials])
    study.alter("Group", subject, group="patients")


def exported(study, name, kind=None):
    export(study, path := study.path.with_name(name), [choose_coder(study)], kind)
    return path


def table(path):
    return (pd.read_excel if path.suffix == ".xlsx" else pd.read_csv)(path, dtype=str).fillna("")


@pytest.mark.parametrize(("name", "sweet"), [("out.csv", "'=sweet"), ("out.xlsx", "=sweet")])
def test_exports_end_with_the_design_and_import_again(study, name, sweet):
    assert "trial" not in table(exported(study, name, "frames"))
    add_design(study)
    frames = table(exported(study, name, "frames"))
    assert list(frames)[-3:] == ["group", "trial", "condition"]
    assert {*frames.group} == {"patients"}
    assert list(frames.trial) == ["", "", "1a", "1a", "1a; 007", "007", "", "", "", ""]
    assert list(frames.condition[3:6]) == [sweet, f"{sweet}; sour", "sour"]
    plan = load(study, study.path.with_name(name))
    assert (plan.changes, plan.ignored_columns, plan.codes) == ([], [], 13)

    events = table(exported(study, name, "events")).set_index("notation")
    assert list(events)[-4:] == ["comment", "group", "trial", "condition"]
    assert (events.trial["12"], events.trial["4"]) == ("1a; 007", "")
    assert (events.au["Speech"], events.state["Speech absent"]) == ("", "absent")
    plan = load(study, study.path.with_name(name))
    assert (plan.changes, plan.ignored_columns, plan.codes) == ([], [], 13)


@pytest.mark.parametrize("kind", ["frames", "events"])
def test_a_blind_coder_exports_no_design(study, kind):
    add_design(study)
    study.commit("Blind", [Change(coder := choose_coder(study), replace(coder, blind=True))])
    text = exported(study, "out.csv", kind).read_text()
    assert not any(word in text for word in ("patients", "sour", "007", "condition"))
    assert DesignColumns(study).withheld


@pytest.mark.parametrize(
    ("name", "kind"), [("a.csv", "events"), ("a.eaf", "elan"), ("a.tsv", "boris")]
)
def test_lanes_that_are_no_aus_travel_by_name_to_a_project_that_lacks_them(study, name, kind):
    path = exported(study, name, kind)
    assert not any(str(lane.au) in path.read_text().replace("/", "") for lane in other_lanes(study))
    (folder := path.with_name("other")).mkdir()
    with timed_study(folder, TIMES) as other:
        plan = load(other, path)
        assert (coded(other), plan.warnings, plan.ignored_columns) == (coded(study), [], [])
        assert [lane.name for lane in other_lanes(other)] == ["=task 1", "Speech"]
        assert not any(span.comment or span.au == 50 for span in plan.spans)
        other.undo()
        assert other_lanes(other) == []


def test_a_neutral_face_says_nothing_of_other_lanes(study):
    plan = load(study, "onset frame,offset frame,code\n9,9,0\n7,7,=task 1", "a.csv")
    absent = [s for s in study.spans(study.tracks[0].uuid) if (s.first, s.state) == (9, "absent")]
    assert (len(absent), all(is_au(span.au) for span in absent)) == (12, True)
    assert [code_name(study, span.au) for span in plan.spans] == ["AU0", "=task 1"]
