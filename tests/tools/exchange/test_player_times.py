"""Times that were read from a player: playlists, and pictures that start after their file."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from pympi import Eaf

from faceau_gui.errors import FaceauError
from faceau_gui.media.index import index_media, lead_in
from faceau_gui.study.media.adding import AddOptions, Source, add_sources
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.code_export import export
from faceau_gui.tools.exchange.exporting import FINAL
from tests.beep_clips import write_beep_clip
from tests.event_files import coded, load, timed_study

LENGTHS = {"a.mp4": 6, "b.mp4": 2, "c.mp4": 12}
SOURCE = "player #1:a.mp4;b.mp4;c.mp4"
PLAIN = "Observation id,Media file name,Total length,Behavior,Start (s),Stop (s)\n"
LATE = PLAIN + "o,late.mp4,,AU12,1.2,1.6\n"


def study_of(folder, *names):
    return timed_study(folder, {name: np.arange(LENGTHS[name] * 25) / 25 for name in names})


@pytest.fixture
def study(tmp_path):
    with study_of(tmp_path, *LENGTHS) as study:
        yield study


def everywhere(study):
    return [coded(study, track) for track in range(len(study.tracks))]


def tabular(*rows, source=SOURCE, lengths="6.000;2.000;12.000", offset=0):
    header = "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,"
    lines = (f"o,{source},{offset},{lengths},No focal subject,AU4,{row}\n" for row in rows)
    return header + "Behavior type,Time,Media file name\n" + "".join(lines)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["START,9,c.mp4", "STOP,10,c.mp4"], [[], [], ["4 25-49"]]),
        (["START,5,a.mp4", "STOP,9,c.mp4"], [["4 125-149"], ["4 0-49"], ["4 0-24"]]),
        (["START,5,a.mp4", "STOP,6.004,b.mp4"], [["4 125-149"], [], []]),
        (["POINT,0,Not found", "POINT,6,a.mp4"], [["4 0-0"], ["4 0-0"], []]),
        (["START,5,a.mp4"], [[], [], []]),
    ],
)
def test_a_stated_playlist_places_rows_by_time(study, rows, expected):
    if any(expected):
        assert not load(study, tabular(*rows)).skipped
    else:
        with pytest.raises(FaceauError, match="no stop"):
            load(study, tabular(*rows))
    assert everywhere(study) == expected


def test_earlier_media_need_not_be_in_the_project(tmp_path):
    with study_of(tmp_path, "c.mp4") as study:
        plan = load(study, tabular("START,7,b.mp4", "STOP,9,c.mp4"))
        assert coded(study) == ["4 0-24"]
        assert "b.mp4" in plan.warnings[0]


@pytest.mark.parametrize(("offset", "shift"), [(3, None), (50, -3)])
def test_an_offset_moves_rows_between_media(study, offset, shift):
    load(study, tabular("POINT,7,b.mp4", "POINT,12,c.mp4", offset=offset), shift=shift)
    assert everywhere(study) == [["4 100-100"], [], ["4 25-25"]]


def test_the_first_player_has_the_clock(study):
    source = "player #1:b.mp4|player #2:a.mp4"
    plan = load(study, tabular("POINT,1,Not found", source=source, lengths="9.000|6.000"))
    assert everywhere(study) == [[], ["4 25-25"], []]
    assert "lasts 9 s" in plan.summary()


def test_an_old_file_lists_its_playlist_above_the_header(study):
    above = "".join(f"Player #1,{name}\n" for name in LENGTHS)
    load(study, above + "Time,Media file path,Total length,Behavior,Status\n9,c.mp4,20,AU4,POINT")
    assert everywhere(study) == [[], [], ["4 25-25"]]


def test_a_playlist_from_the_rows_carries_events_on(study):
    load(study, PLAIN + "o,a.mp4,8,AU4,5,7\no,b.mp4,8,AU6,7,8\n")
    assert everywhere(study) == [["4 125-149"], ["4 0-24", "6 25-49"], []]


def test_media_that_no_row_names_leaves_later_ones_unplaced(study):
    plan = load(study, PLAIN + "o,a.mp4,20,AU4,1,2\no,c.mp4,20,AU6,9,10\n")
    assert everywhere(study) == [["4 25-49"], [], []]
    assert "c.mp4 was played after other media" in plan.warnings[0]


def test_no_focal_subject_is_no_second_person(study):
    rows = "Media file name,Subject,Behavior,Start (s),Stop (s)\n"
    rows += "a.mp4,No focal subject,AU4,0,1\na.mp4,Ann,AU6,0,1\n"
    load(study, rows, subject="No focal subject")
    assert coded(study) == ["4 0-24"]
    assert not load(study, rows).skipped
    assert coded(study) == ["4 0-24", "6 0-24"]


def late_clip(path):
    return write_beep_clip(path, seconds=1.2, first=0.8, sound=[(-0.8, 1.2)])


@pytest.fixture(params=["stored", "added by 0.2.0"])
def late(request, tmp_path):
    index = index_media(path := late_clip(tmp_path / "late.mp4"))
    if request.param != "stored":
        index = replace(index, seek={k: v for k, v in index.seek.items() if k != "lead_in"})
    with Study(tmp_path / "study.faceau", create=True) as study:
        add_sources(study, [Source(path, index, None, AddOptions())])
        yield study


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        (LATE, {}),
        ("Time_Relative_sf,Duration_sf,Behavior,Event_Type\n1.2,0.4,AU12,State start", {}),
        ("onset,offset,AU\n0.4,0.8,12", {}),
        (PLAIN + "o,late.mp4,,AU12,0.4,0.8\n", {"shift": 0.8}),
    ],
)
def test_only_players_count_from_the_start_of_the_file(late, content, choices):
    load(late, content, "late.csv", **choices)
    assert coded(late) == ["12 10-19"]


def test_exports_have_the_players_times_and_come_back(late, tmp_path):
    load(late, LATE + "o,late.mp4,,AU12 apex,1.4,1.4\n")
    for name, kind in {"out.eaf": "elan", "boris.csv": "boris", "own.csv": "events"}.items():
        export(late, tmp_path / name, FINAL, kind)
    assert Eaf(tmp_path / "out.eaf").get_annotation_data_for_tier("AU12")[0][:2] == (1200, 1600)
    boris, own = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("boris.csv", "own.csv")
    )
    assert [row["Start (s)"] for row in boris] == ["1.2", "1.4"]
    assert own[0]["onset_time"] == "0.4"
    for name in ("out.eaf", "boris.csv"):
        plan = load(late, tmp_path / name)
        assert [(span.first, span.apex, span.last) for span in plan.spans] == [(10, 15, 19)]


def test_a_missing_video_gives_the_right_frames_or_says_so(late, tmp_path):
    (tmp_path / "late.mp4").unlink()
    doubted = "late.mp4 is missing" in load(late, PLAIN + "o,late.mp4,,AU12,0.8,1\n").summary()
    assert coded(late) == ["12 20-24" if doubted else "12 0-4"]


@pytest.mark.parametrize(
    ("name", "first"), [("a.mp4", 0), ("a.mp4", -0.4), ("a.mkv", 0), ("a.avi", 0), ("a.ts", 10)]
)
def test_a_picture_that_starts_with_its_sound_has_no_lead_in(tmp_path, name, first):
    path = write_beep_clip(tmp_path / name, seconds=1, first=first)
    index = index_media(path)
    assert lead_in(path, index) == lead_in(path, replace(index, seek={})) < 0.025
