import csv
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, State
from faceau_gui.progress import Cancelled
from faceau_gui.tools.exchange import exporting
from faceau_gui.tools.exchange.code_export import export
from faceau_gui.tools.exchange.exporting import export_suggestions, exported_coder
from faceau_gui.tools.exchange.import_plan import ImportOptions
from faceau_gui.tools.exchange.importing import import_files
from tests.simulated_faces import suggesting
from tests.studies import contents, lane_of, new_study

NAMES = ["=1+1", "'=x", "[red]", 'Zoë, "2".mp4', "顔.mp4", "NA", "media"]
cells = st.tuples(st.sampled_from(["", "0", "X"]), st.just("")) | st.tuples(
    st.sampled_from("1ABCDE"), st.sampled_from(["", "", *"LRUATB"])
)


def exported(study, *columns, name="out.csv"):
    path = study.path.with_name(name)
    export(study, path, [exported_coder(study, None)])
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ",")
        return [tuple(row.get(column, "") for column in columns) for row in rows]


@settings(max_examples=20)
@given(
    versions=st.lists(st.lists(cells, min_size=10, max_size=10), min_size=1, max_size=2),
    name=st.sampled_from(NAMES),
    kind=st.sampled_from(["video", "stills"]),
    file=st.sampled_from(["out.csv", "out.tsv"]),
)
@pytest.mark.slow
def test_round_trip(tmp_path_factory, versions, name, kind, file):
    folder, expected = tmp_path_factory.mktemp("trip"), [("", "")] * 10
    with (
        new_study(folder, name, kind=kind) as study,
        new_study(folder / "2", name, kind=kind) as new,
    ):
        for version in versions:
            body = "".join(f"{n},{value},{side}\n" for n, (value, side) in enumerate(version))
            (folder / "in.csv").write_text(f"frame,AU12,AU12_side\n{body}")
            import_files(study, [folder / "in.csv"], ImportOptions(media=name))
            expected = [
                (value or old[0], "" if value in ("0", "X") else side or old[1])
                for (value, side), old in zip(version, expected, strict=True)
            ]
        assert exported(study, "AU12", "AU12_side", name=file) == expected
        import_files(new, [folder / file], ImportOptions())
        exported(new, name=file)
        assert (folder / "2" / file).read_bytes() == (folder / file).read_bytes()
        if kind == "stills":
            assert all(s.length == 1 for s in lane_of(new).spans if s.state is State.PRESENT)


def test_left_with_right_exports_as_the_stronger_and_survives_a_reimport(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=4) as study:
        lane = lane_of(study)
        left = replace(lane.span((0, 1), State.PRESENT, Origin.BLIND), side="L", intensity="C")
        right = replace(lane.span((1, 2), State.PRESENT, Origin.BLIND), side="R", intensity="B")
        lane.save("Code", [left, right])
        assert exported(study, "AU12", "AU12_side") == [
            ("C", "L"),
            ("C", "A"),
            ("B", "R"),
            ("", ""),
        ]
        import_files(study, [tmp_path / "out.csv"], ImportOptions())
        assert lane.spans == (left, right)


def test_formulas_are_guarded_and_stills_have_no_time(tmp_path):
    with new_study(tmp_path, "=1+1", frames=1, kind="stills") as study:
        assert exported(study, "media", "frame", "time", "subject") == [("'=1+1", "0", "", "'=1+1")]


def test_suggestions_are_empty_without_a_face_or_a_model(tmp_path):
    found = suggesting(1, [0.25, np.nan, 0.75])
    with new_study(tmp_path, "a.mp4", frames=3) as study:
        export_suggestions(study, tmp_path / "out.csv", found)
    header, *rows = (line.split(",")[4:7] for line in (tmp_path / "out.csv").read_text().split())
    assert header == ["AU1_p", "AU1_suggested", "AU2_p"]
    assert [row[0] for row in rows] == ["0.2500", "", "0.7500"]
    assert rows[1] == ["", "", ""]
    assert [row[2] for row in rows] == ["", "", ""]


def test_a_cancelled_export_keeps_the_earlier_file(tmp_path):
    def cancel(*_):
        raise Cancelled

    with new_study(tmp_path, "a.mp4") as study:
        exported(study)
        before = contents(tmp_path)
        with pytest.raises(Cancelled):
            export(study, tmp_path / "out.csv", [exported_coder(study, None)], progress=cancel)
        assert contents(tmp_path) == before


def test_two_coders_must_be_told_apart(tmp_path):
    (tmp_path / "in.csv").write_text("media,frame,AU12\na.mp4,0,1")
    with new_study(tmp_path, "a.mp4") as study:
        for name in ("Ann", "Bo"):
            import_files(study, [tmp_path / "in.csv"], ImportOptions(coder=name))
        assert exported_coder(study, "bo").name == "Bo"
        with pytest.raises(FaceauError, match="codes by Ann and Bo; choose one"):
            exported_coder(study, None)


def test_each_media_gets_a_file_of_its_own_on_any_system(tmp_path):
    names = "A.mp4", "a.mp4", "aux.mp4", "b?.mp4", "b_.mp4", "console.mp4"
    with new_study(tmp_path, *names) as study:
        written, _ = export(study, tmp_path / "{media}.csv", [exported_coder(study, None)])
    held = {path.stem: path.read_text().splitlines()[-1].split(",")[0] for path in written}
    stems = "A.mp4", "a.mp4 (2)", "aux_.mp4", "b_.mp4", "b_.mp4 (2)", "console.mp4"
    assert held == dict(zip(stems, names, strict=True))


def test_a_file_for_each_media_reads_each_tracks_codes_once(tmp_path):
    with new_study(tmp_path, "a.mp4", "b.mp4", "c.mp4") as study:
        with patch.object(exporting, "as_read", wraps=exporting.as_read) as reading:
            written, _ = export(study, tmp_path / "{media}.csv", [exported_coder(study, None)])
        assert [path.exists() for path in written] == [True] * 3 and reading.call_count == 3
