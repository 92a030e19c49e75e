import csv
import itertools
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi import Eaf

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Cells
from faceau_gui.facs.spans import REVIEWS, Origin, Span, State, compact_grades
from faceau_gui.store.records import Change, Coder
from faceau_gui.tools.exchange.code_export import export
from tests.event_files import coded, load, timed_study
from tests.studies import new_study

FRAMES = 40
CLOCKS = {
    "25.mp4": np.arange(FRAMES) / 25,
    "29.97.mp4": np.arange(FRAMES) * 1001 / 30000,
    "variable.mp4": np.cumsum([0, *np.random.default_rng(0).uniform(0.004, 0.3, FRAMES - 1)]),
}
TEXTS = ["", "=1+1", "<b>&amp;", "'=x", "-1", "NA", "007", 'Zoë; "顔",\n\t2', "@A1", "]]>"]


@st.composite
def lanes(draw):
    """Spans of one AU, which may touch, be one frame long, or overlap as left and right."""
    au, spans = draw(st.sampled_from([0, 1, 12, 100])), []
    cuts = sorted(draw(st.sets(st.sampled_from([0, 1, 2, 9, 10, 23, 38, 39, 40]), min_size=2)))
    for first, stop in itertools.pairwise(cuts):
        state = draw(st.sampled_from([State.PRESENT, *State, None]))
        sides = draw(st.sampled_from([[""], ["L", "R"], *map(list, "LRUATB")]))
        for side in sides if state is State.PRESENT else [""] * bool(state):
            origin, comment = draw(st.sampled_from(Origin)), draw(st.sampled_from(TEXTS))
            # A review finds only absence; what it reads as unscorable comes from a mask.
            origin = Origin.IMPORTED if state is State.UNSCORABLE and origin in REVIEWS else origin
            span = Span("", "", au, first, stop - 1, state, origin, comment=comment)
            if state is State.PRESENT:
                letters = draw(st.text("-ABCDE", min_size=1, max_size=3))
                grades = compact_grades(letters.ljust(span.length, letters[-1])[: span.length])
                apex = draw(st.none() | st.integers(first, stop - 1))
                span = replace(span, side=side, intensity=grades, apex=apex)
            spans.append(span)
    return spans


def code(study, spans, name="Ann"):
    coder = Coder(name)
    made = [
        replace(span, track=track.uuid, coder=coder.uuid, uuid=span.uuid + track.uuid + name)
        for track in study.tracks
        for span in spans
    ]
    study.commit("Code", [Change(None, record) for record in (coder, *made)])
    return coder


def held(study):
    return sorted(
        (
            study.get(Coder, s.coder).name,
            s.au,
            s.first,
            s.side,
            s.last,
            s.state,
            s.intensity,
            s.apex,
            s.comment,
            n,
        )
        for n, track in enumerate(study.tracks)
        for s in study.spans(track.uuid)
    )


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    with (
        timed_study(tmp_path_factory.mktemp("from"), CLOCKS) as one,
        timed_study(tmp_path_factory.mktemp("to"), CLOCKS) as other,
    ):
        yield one, other


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("events", "a.csv"),
        (None, "a.xlsx"),
        (None, "{media}.eaf"),
        ("boris", "a.tsv"),
        ("boris", "a.xlsx"),
        (None, "a.csv"),
        ("frames", "a.xlsx"),
    ],
)
@settings(max_examples=10)
@given(spans=lanes().filter(bool))
def test_the_same_codes_come_back_at_any_rate(studies, tmp_path_factory, kind, name, spans):
    source, target = studies
    folder, depths = tmp_path_factory.mktemp("out"), [len(study.undo_stack) for study in studies]
    coder = code(source, spans, f"=<b>{folder.name}")
    try:
        _, notes = export(source, folder / name, [coder], kind)
        assert not load(target, folder).skipped
        if kind == "frames" or (name == "a.csv" and kind is None):
            for track in target.tracks:
                back, sent = (Cells.of(s, FRAMES) for s in (target.spans(track.uuid), spans))
                assert (back.values == sent.values).all() and (back.sides == sent.sides).all()
            assert ("apex" in str(notes)) == any(span.apex is not None for span in spans)
            return
        assert held(target) == held(source)
        origins = {span.origin for span in spans}
        if kind == "boris":
            assert ("origin" in str(notes)) == (origins != {Origin.IMPORTED})
        else:
            kept = {Origin.IMPORTED if origin is Origin.BLIND else origin for origin in origins}
            assert ({span.origin for span in target.all(Span)}, notes) == (kept, [])
        assert not any(isinstance(c.record, Span) for c in load(source, folder).changes)
    finally:
        for study, depth in zip(studies, depths, strict=True):
            while len(study.undo_stack) > depth:
                study.undo()


def smile(**fields):
    return replace(Span("", "", 12, 10, 19, State.PRESENT, Origin.BLIND), **fields)


def test_another_reader_finds_the_video_tiers_and_times_in_our_elan_file(tmp_path):
    with timed_study(tmp_path, {"a é.mp4": CLOCKS["29.97.mp4"]}) as study:
        spans = [smile(side="L", intensity="C", apex=14, comment="<b>"), smile(side="R", uuid="r")]
        export(study, tmp_path / "elan" / "a.eaf", [code(study, spans)])
    eaf = Eaf(str(tmp_path / "elan" / "a.eaf"))
    assert eaf.get_annotation_data_for_tier("AU12") == [(334, 668, "L12C")]
    assert eaf.get_annotation_data_for_tier("AU12 (right)") == [(334, 668, "R12")]
    assert eaf.get_annotation_data_for_tier("AU12 apex") == [(468, 501, "L12")]
    assert eaf.get_annotation_data_for_tier("AU12 comment") == [(334, 668, "<b>", "L12C")]
    (video,) = eaf.get_linked_files()
    assert (video["RELATIVE_MEDIA_URL"], video["MIME_TYPE"]) == ("../a é.mp4", "video/mp4")


def test_users_text_is_never_a_formula(tmp_path):
    with new_study(tmp_path, "=a.mp4", frames=FRAMES) as study:
        coder = code(study, [smile(comment="=1+1")], "@Ann")
        for name in ("a.xlsx", "a.csv"):
            export(study, tmp_path / name, [coder], "events")
    row = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    cells = [(row[n].value, row[n].data_type) for n in (0, 2, 11, -1)]
    assert cells == [("=a.mp4", "s"), ("@Ann", "s"), (0.4, "n"), ("=1+1", "s")]
    (line,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (line["coder"], line["comment"], line["offset_time"]) == ("'@Ann", "'=1+1", "0.8")


@pytest.mark.parametrize("text", ["cam_x1080_a", "<r><t>a</t></r>", "{=1}", "https://a.b", "007"])
def test_text_that_a_workbook_could_misread_comes_back(tmp_path, text):
    with new_study(tmp_path, "a.mp4", frames=FRAMES) as study:
        export(study, tmp_path / "a.xlsx", [code(study, [smile(comment=text)])])
    with new_study(tmp_path / "other", "a.mp4", frames=FRAMES) as other:
        load(other, tmp_path / "a.xlsx")
        assert [span.comment for span in other.spans(other.tracks[0].uuid)] == [text]


def test_a_windows_line_end_comes_back_from_a_workbook_as_a_line_end(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=FRAMES) as study:
        export(study, tmp_path / "a.xlsx", [code(study, [smile(comment="a\r\nb")])])
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active[2][-1].value == "a\nb"


def test_a_row_with_no_apex_or_comment_leaves_those_of_the_event_that_it_repeats(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=FRAMES) as study:
        code(study, [smile(apex=14, comment="brief")])
        before = study.spans(study.tracks[0].uuid)
        (tmp_path / "a.csv").write_text("media,au,onset_frame,offset_frame\na.mp4,12,10,19\n")
        load(study, tmp_path / "a.csv", coder="Ann")
        assert study.spans(study.tracks[0].uuid) == before


@pytest.mark.parametrize("kind", ["frames", "events"])
def test_rows_that_a_sheet_cannot_hold_are_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("faceau_gui.formats.workbook.MOST_ROWS", 2)
    with new_study(tmp_path, "a.mp4", frames=FRAMES) as study:
        coder = code(study, [smile(), smile(au=6)])
        with pytest.raises(FaceauError, match=r"a\.xlsx: more rows than a sheet can hold"):
            export(study, tmp_path / "a.xlsx", [coder], kind)
    assert not list(tmp_path.glob("*.xlsx"))


def test_two_coders_stay_apart(tmp_path):
    with new_study(tmp_path, "a.mp4", frames=FRAMES) as study:
        coders = [code(study, [smile()]), code(study, [smile(first=12)], "Bo")]
        for name in ("a.eaf", "a.xlsx"):
            export(study, tmp_path / name, coders)
            with new_study(tmp_path / name[2:], "a.mp4", frames=FRAMES) as other:
                with pytest.raises(FaceauError, match="codes of Ann and Bo"):
                    load(other, tmp_path / name, coder="Cy")
                load(other, tmp_path / name, coder="bo")
                assert coded(other) == ["12 12-19"]
                load(other, tmp_path / name)
                assert [row[1:] for row in held(other)] == [row[1:] for row in held(study)]


def test_an_export_says_what_it_cannot_hold(tmp_path):
    with new_study(tmp_path, "faces", frames=FRAMES, kind="stills") as study:
        coder = code(study, [smile(origin=Origin.IMPORTED, comment="\x07")])
        assert "faces is left out" in export(study, tmp_path / "a.csv", [coder], "boris")[1][0]
        assert "1 control character" in export(study, tmp_path / "a.xlsx", [coder])[1][0]
    refusal = pytest.raises(FaceauError, match="holds one media")
    with timed_study(tmp_path / "more", CLOCKS) as study, refusal:
        export(study, tmp_path / "a.eaf", [code(study, [smile()])])
