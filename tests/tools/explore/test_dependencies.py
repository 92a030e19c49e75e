import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

from faceau_gui.cli.main import app
from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, State
from faceau_gui.study.coders import choose_coder
from faceau_gui.tools.explore.dependencies import DependencyMatrix, Source, cluster_order
from faceau_gui.tools.explore.dependency_chart import DependencyRequest
from faceau_gui.tools.explore.pattern_charts import (
    combination_chart,
    hidden_unit_chart,
    onset_chart,
)
from faceau_gui.tools.explore.scope import Filter, Scope
from tests.simulated_faces import suggesting
from tests.studies import describe_track, lane_of, new_study

STATES = {"1": State.PRESENT, "0": State.ABSENT}


def code(study, track, **lanes):
    for name, cells in lanes.items():
        lane = lane_of(study, int(name[2:]), track)
        runs = [(r.start(), r.end() - 1, r[0][0]) for r in re.finditer("1+|0+", cells)]
        lane.save("Code", [lane.span((a, b), STATES[cell], Origin.BLIND) for a, b, cell in runs])


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4") as study:
        code(study, 0, au12="0111011100", au6="0011000...")
        code(study, 1, au12="0111100000", au6="0001000000")
        for track, name, group in zip(study.tracks, "ab", ("$x$ <b>", "calm"), strict=True):
            describe_track(study, track, f"{name}.mp4", name, group)
        yield study


def run(study, name, *options):
    target = study.path.with_name(name)
    arguments = ["dependencies", str(study.path), "--out", str(target), *options]
    return target, CliRunner().invoke(app, arguments, catch_exceptions=False).output


def matrix(study, *options):
    with run(study, "m.csv", *options)[0].open() as file:
        return {row.pop("given"): row for row in csv.DictReader(file)}


def test_the_csv_has_every_au_and_leaves_undefined_cells_blank(study):
    table = matrix(study)
    assert list(table) == list(table["AU1"]) == [f"AU{entry.au}" for entry in study.scheme]
    filled = {(i, j): cell for i, row in table.items() for j, cell in row.items() if cell}
    assert filled == {
        ("AU6", "AU6"): "1.000000",
        ("AU6", "AU12"): "1.000000",
        ("AU12", "AU6"): "0.333333",
        ("AU12", "AU12"): "1.000000",
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--subject", "A"], 2 / 5),
        (["--media", "b.mp4"], 1 / 4),
        (["--group", "calm", "--minus-group", "$x$ <b>"], 1 / 4 - 2 / 5),
        (["--lift"], (3 / 9) / (3 / 17)),
    ],
)
def test_filters_differences_and_lift(study, options, expected):
    assert float(matrix(study, *options)["AU12"]["AU6"]) == pytest.approx(expected, abs=1e-6)


def test_frames_in_dispute_count_only_for_one_coder(study):
    first = choose_coder(study).name
    choose_coder(study, "Bo")
    code(study, 1, au6="...0")
    assert matrix(study)["AU12"]["AU6"] == "0.250000"
    assert matrix(study, "--coder", first)["AU12"]["AU6"] == "0.333333"


def test_an_au_without_absences_is_warned_of(study):
    assert "Warning" not in run(study, "m.csv")[1]
    code(study, 0, au25=".11")
    assert "AU25 has no absences" in run(study, "m.csv")[1]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("m.csv", ["--group", "clam"], "no group named 'clam'"),
        ("m.csv", ["--minus-group", "calm"], "needs --group"),
        ("m.pdf", [], "must end in"),
    ],
)
def test_bad_input_writes_nothing(study, name, options, cause):
    with pytest.raises(FaceauError, match=cause):
        run(study, name, *options)
    assert not study.path.with_name(name).exists()


def test_the_commands_svg_keeps_names_as_text(study):
    texts = set(
        ElementTree.parse(run(study, "m.svg", "--group", "$x$ <b>")[0]).getroot().itertext()
    )
    assert {"Codes (group $x$ <b>)", "AU6", "Cheek raiser", ".40"} <= texts


def test_a_cell_lists_and_describes_its_events(study):
    chart = DependencyRequest.of(study, Filter()).chart()
    assert [(c.first, c.last, c.reason) for c in chart.clips((1, 0))] == [
        (1, 3, "AU6 on 2 of 3 frames"),
        (1, 4, "AU6 on 1 of 4 frames"),
        (5, 7, "AU6 on 0 of 2 frames"),
    ]
    assert "3 of 9 AU12 frames, in 2 of 3 events" in chart.describe((1, 0))
    assert chart.heatmap.thin.all()


def test_suggestions_fill_only_uncoded_frames(study):
    always = suggesting(6, [0.99] * 10)
    scope = Scope.of(study, Filter())
    cell = scope.aus.index(12), scope.aus.index(6)
    assert DependencyMatrix.of(scope, Source.SUGGESTIONS, always).probabilities[cell] == 4 / 10
    assert DependencyMatrix.of(scope, Source.CODES, always).probabilities[cell] == 3 / 9


def test_the_rbm_learns_a_planted_pair_from_labels_alone(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=3000) as study:
        for au, phase in ((6, 0), (12, 0), (4, 1)):
            cells = "".join("01"[block % 3 == phase] * 50 for block in range(60))
            code(study, 0, **{f"au{au}": cells})
        learned = DependencyRequest.of(study, Filter(), Source.RBM).chart().heatmap
        units = hidden_unit_chart(Scope.of(study, Filter())).heatmap
    assert learned.rows == ["AU4", "AU6", "AU12"]
    assert learned.values == pytest.approx(np.array([[1, 0, 0], [0, 1, 1], [0, 1, 1]]), abs=0.1)
    assert units.values[0, 0] < -0.3 < 0.7 < units.values[0, 1:].min()


def test_clustering_puts_related_aus_side_by_side():
    shares = np.eye(4) + 0.9 * np.roll(np.eye(4), 2, 1)
    shares[0, 1] = np.nan
    order = cluster_order(shares)
    assert sorted([sorted(order[:2]), sorted(order[2:])]) == [[0, 2], [1, 3]]


def test_pattern_tables(study):
    scope = Scope.of(study, Filter())
    assert combination_chart(scope).table[1] == [
        ("AU12", 6, "0.352941", 4),
        ("AU6+12", 3, "0.176471", 2),
    ]
    assert onset_chart(scope).table[1][1] == ["AU12", "AU6", 2, 0, 0, "1.000000", "0.060000"]


@pytest.mark.parametrize("chart", [combination_chart, onset_chart, hidden_unit_chart])
def test_a_study_without_media_has_empty_charts(tmp_path, chart):
    with new_study(tmp_path) as study:
        assert chart(Scope.of(study, Filter())).empty
        assert DependencyRequest.of(study, Filter(), clustered=True).chart().empty
