"""What the report and the table of agreement say."""

import json
from pathlib import Path

import pandas as pd
import pytest

from faceau_gui.facs.spans import Origin
from faceau_gui.study.coders import require_coder
from faceau_gui.study.final import name_primaries
from faceau_gui.tools.team.assignments import set_blind
from tests.cli.test_commands import run
from tests.cli.test_lab_commands import Page
from tests.lab_studies import code
from tests.studies import new_study


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with new_study(tmp_path, "a.mp4", "b.mp4", frames=20) as study:
        yield study


def report():
    assert run("report study.faceau r.html --tolerance 0.04") == 0
    return Page("r.html")


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_the_table_holds_the_figures_of_the_json(study, name, capsys):
    for track in (0, 1):
        code(study, "=Ann", "0BB0" * 5, track=track)
        code(study, "Bob", "0CC0" * (5 - track) + "0000" * track, track=track)
    assert run(f"agreement study.faceau =Ann Bob --json --out {name}") == 0
    facts = json.loads(capsys.readouterr().out)
    table = (pd.read_csv if name.endswith("csv") else pd.read_excel)(name)
    smiles, smile = table[table.au == "AU12"], facts["aus"]["AU12"]
    assert list(smiles.level) == ["study", "subject", "subject", "media", "media"]
    assert list(smiles.iloc[0][["kappa", "kappa_low", "kappa_high"]]) == pytest.approx(
        [smile["kappa"], *smile["intervals"]["kappa"]]
    )
    assert list(smiles.kappa[3:]) == pytest.approx([1, 0.8])
    assert table.kappa[table.au == "AU6"].isna().all()
    assert run("agreement study.faceau =Ann Bob --by media") == 0
    assert "b.mp4" in capsys.readouterr().out
    assert run("agreement study.faceau =Ann Bob --out study.faceau") == 1


def test_codes_that_came_back_through_a_frames_file_count_with_a_warning(study, capsys):
    code(study, "Ann", "0110" * 5, origin=Origin.ACCEPTED)
    assert run("export study.faceau out.csv") == 0
    study.close()
    assert run("import study.faceau out.csv --coder Bob") == 0
    assert "does not say how its codes were made" in capsys.readouterr().out
    assert run("agreement study.faceau Ann Bob --out table.csv") == 0
    for text in (capsys.readouterr().out, Path("table.csv").read_text("utf-8"), report().text):
        assert "It is not known how imported codes were made" in text
        assert "Bob's work is all imported" in text


def test_the_report_reads_how_a_coder_worked_from_their_codes(study):
    code(study, "Ann", "0110" * 5, origin=Origin.ASSISTED)
    code(study, "Bob", "0110" * 5)
    set_blind(study, require_coder(study, "Ann"), True)
    text = report().text
    assert "Ann's is all with suggestions showing; Bob's is all blind" in text
    assert "(blind)" not in text and "blind mode" not in text
    assert "unrelated coders score 0" in text


def test_two_coders_of_different_aus_are_not_double_coding(study):
    code(study, "Ann", "0110" * 5)
    code(study, "Bob", "0110" * 5, au=6)
    code(study, "Bob", "0110" + "." * 16)
    coverage = next(row for row in report().rows if row[:1] == ["a.mp4"])
    assert coverage[-2:] == ["20%", "0%"]


def test_the_report_counts_the_final_data(study):
    code(study, "Ann", "0BB000CC000000000000")
    code(study, "Bob", "0DD00000000011000000")
    assert "frames on which the coders differ are left out" in report().text
    name_primaries(study, {None: require_coder(study, "Ann")})
    code(study, "Consensus", "............EE......")
    page = report()
    smiles = next(row for row in page.rows if row[:1] == ["AU12 Lip corner puller"])
    assert smiles[1:4] == ["20", "30.0%", "3"] and smiles[6:] == ["0", "1", "1", "0", "1", "0"]
    assert "otherwise the codes of Ann" in page.text


@pytest.mark.slow
@pytest.mark.parametrize("cells", ["0" * 20, "0110" * 5])
def test_fifty_coders_get_a_summary(study, cells):
    for number in range(50):
        code(study, f"Coder {number}", cells)
    page = report()
    assert "1,225 pairs" in page.text and "Agreement of" not in page.text
    assert len(page.rows) < 400
