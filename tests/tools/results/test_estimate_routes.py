"""Estimates and results as the API and the report give them."""

import pytest

from faceau_gui.api import Design, FaceauError, open_project
from faceau_gui.formats.report import Plot
from faceau_gui.progress import silent
from faceau_gui.store.records import Coder
from faceau_gui.study.design.definitions import define
from faceau_gui.tools.results.report.page import write_report
from faceau_gui.tools.results.report.results_section import estimates_section, results_section
from tests.result_studies import add_trials, audited_study, draw, timed_study


@pytest.fixture
def study(tmp_path, monkeypatch):
    study, model = audited_study(tmp_path)
    for module in ("analysis", "suggest"):
        monkeypatch.setattr(f"faceau_gui.{module}.batch.is_finished", lambda _: True)
    monkeypatch.setattr("faceau_gui.suggest.batch.saved_suggestions", lambda _: model)
    with study:
        yield study


def test_the_api_gives_shares_and_their_difference(study):
    project = open_project(study.path)
    table = project.estimates(codes="12")
    assert table["of"].tolist() == ["joke", "news", "news − joke"]
    assert table["estimate"].tolist() == pytest.approx([0.2, 0.6, 0.4])
    assert ((table["low"] < table["estimate"]) & (table["estimate"] < table["high"])).all()
    assert project.summary(estimate=True)["share_estimate"].tolist() == pytest.approx([0.2, 0.6])
    with pytest.raises(FaceauError, match="Estimates are by"):
        project.estimates("trial")


def test_the_report_has_the_definitions_the_design_and_the_estimates(study):
    define(study, "Strong", "12C")
    defined, design, plot = results_section(study, silent)
    assert defined.rows == [["Strong", "12C"]] and isinstance(plot, Plot)
    assert design == "The study has 2 trials: 1 of joke and 1 of news."
    method, shares, differences, *_ = estimates_section(study, silent)
    assert "random sample" in method and [row[1] for row in shares.rows[:2]] == ["joke", "news"]
    assert differences.rows[0][:2] == ["AU12", "news − joke"]


def test_a_blind_coder_gets_no_estimates(study):
    study.alter("Blind", study.get(Coder, study.project.coder), blind=True)
    assert not list(estimates_section(study, silent))
    for by in ("group", "condition", "both", "subject"):
        with pytest.raises(FaceauError, match="blind"):
            open_project(study.path).estimates(by)


@pytest.mark.slow
def test_a_blind_coders_report_has_no_group_or_condition(tmp_path):
    with timed_study(tmp_path, {"p1.mp4": range(4)}) as study:
        draw(study, 12, "0110")
        add_trials(study, ("1", "secret condition", 0, 3))
        Design(study).describe_media("p1.mp4", group="secret group")
        study.alter("Blind", study.get(Coder, study.project.coder), blind=True)
        write_report(study, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "secret " not in page and "Groups and conditions are left out" in page
