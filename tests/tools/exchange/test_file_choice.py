"""Which files and sheets an import reads, and which media it takes them to be about."""

import numpy as np
import pytest
from openpyxl import Workbook

from faceau_gui.analysis.machine_tracks import curves_of
from faceau_gui.errors import FaceauError
from faceau_gui.study.coders import coder_for
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.exchange.code_export import export
from tests.event_files import coded, load, timed_study

TIMES = np.arange(10) / 25
SHEET = "media,onset_frame,offset_frame,AU\n{},{},{},AU12\n"


@pytest.fixture
def study(tmp_path):
    with timed_study(tmp_path, {"p01.mp4": TIMES, "p02.mp4": TIMES}) as study:
        yield study


def openface_workbook(path, smiles):
    book = Workbook(write_only=True)
    for title, frame in smiles.items():
        sheet = book.create_sheet(title)
        sheet.append(["frame", "timestamp", "success", "AU12_r"])
        for n, time in enumerate(TIMES):
            sheet.append([n + 1, time, 1, 3 * (n == frame)])
    book.save(path)
    return path


def smiles(study):
    curves = (curves_of(item).values() for item in Snapshot.of(study).tracks)
    return [[int(curve.score.argmax()) for curve in own] for own in curves]


def test_each_sheet_of_a_detectors_workbook_goes_to_the_media_it_is_named_after(study, tmp_path):
    load(study, openface_workbook(tmp_path / "all.xlsx", {"p01": 2, "p02": 7}))
    assert smiles(study) == [[2], [7]]


def test_of_several_sheets_none_is_taken_for_the_chosen_media_unasked(study, tmp_path):
    path = openface_workbook(tmp_path / "all.xlsx", {"first": 2, "second": 7})
    with pytest.raises(FaceauError, match="--recording"):
        load(study, path, media="p01.mp4")
    load(study, path, media="p01.mp4", recording="first")
    assert smiles(study) == [[2], []]


@pytest.mark.parametrize("hidden", [".ipynb_checkpoints", ".stversions", "old/.Trash"])
def test_old_copies_in_a_hidden_folder_are_not_imported(study, tmp_path, hidden):
    folder = tmp_path / ".lab" / "codes"
    (folder / hidden).mkdir(parents=True)
    (folder / "p01.csv").write_text(SHEET.format("p01.mp4", 1, 2))
    (folder / hidden / "p01.csv").write_text(SHEET.format("p01.mp4", 6, 8))
    load(study, folder)
    assert coded(study) == ["12 1-2"]


def test_elan_finds_a_video_with_an_escape_in_its_own_name(tmp_path):
    with timed_study(tmp_path, {"take%201.mp4": TIMES, "video.mp4": TIMES}) as study:
        load(study, SHEET.format("take%201.mp4", 1, 2))
        export(study, tmp_path / "out.eaf", [coder_for(study, "Coder 1")])
        study.undo()
        load(study, tmp_path / "out.eaf")
        assert coded(study) == ["12 1-2"]
