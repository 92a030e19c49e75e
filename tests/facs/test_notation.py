import pytest
from hypothesis import given
from hypothesis import strategies as st

from faceau_gui.errors import FaceauError
from faceau_gui.facs.notation import Term, parse, score_at
from faceau_gui.facs.spans import Origin, Span, State


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("1B+2B+L12C", "1B+2B+L12C"),
        ("AU12", "12"),
        ("au01, au 02 ;5b", "1+2+5B"),
        ("A12A B23B", "A12A+B23B"),
        ("U14 + LAU12c + AUR12b", "U14+L12C+R12B"),
        ("0", "0"),
        (" ", ""),
    ],
)
def test_scores_are_read_as_people_type_them(typed, meant):
    assert "+".join(map(str, parse(typed))) == meant


@pytest.mark.parametrize("typed", ["12F", "X12", "12 C", "1B2B", "12+12C", "L12+12", "1234", "١٢"])
def test_anything_unclear_is_refused(typed):
    with pytest.raises(FaceauError):
        parse(typed)


@given(st.text("AULRTBCDEau0123456789+, ;-é"))
def test_whatever_parses_reads_back_the_same(text):
    try:
        terms = parse(text)
    except FaceauError:
        return
    assert parse("+".join(map(str, terms))) == terms


def test_a_frames_score_has_that_frames_intensity_and_only_events():
    spans = [
        Span("t", "c", 12, 2, 4, State.PRESENT, Origin.BLIND, "L", "AC-"),
        Span("t", "c", 4, 0, 3, State.PRESENT, Origin.BLIND),
        Span("t", "c", 6, 0, 9, State.ABSENT, Origin.BLIND),
    ]
    assert [score_at(spans, frame) for frame in range(1, 6)] == ["4", "4+L12A", "4+L12C", "L12", ""]
    assert parse(score_at(spans, 3)) == [Term(4), Term(12, "L", "C")]


def test_a_spreadsheets_scientific_number_is_not_taken_for_a_score():
    for text in ("6E+00", "2e+01"):
        with pytest.raises(FaceauError, match="scientific form"):
            parse(text)
    assert list(map(str, parse("6E+12"))) == ["6E", "12"]
