import pytest

from faceau_gui.facs.labels import label_matrix
from faceau_gui.facs.rules import DEFAULT_EXCLUSIVE, conflicts
from faceau_gui.facs.spans import Origin, Span, State

PRESENT, ABSENT, UNSCORABLE = State


def span(au, first, last, state=PRESENT, coder="a", origin=Origin.BLIND, side=""):
    return Span("t", coder, au, first, last, state, origin, side)


def labels(spans, au):
    return label_matrix(spans, [au], 6)[:, 0].tolist()


def test_unknown_and_unscorable_are_no_label():
    spans = [span(12, 0, 1), span(12, 2, 2, ABSENT), span(12, 3, 3, UNSCORABLE)]
    assert labels(spans, 12) == [1, 1, -1, 0, 0, 0]


def test_a_disagreement_is_no_label_until_there_is_a_consensus():
    spans = [span(12, 0, 3), span(12, 2, 5, ABSENT, coder="b")]
    assert labels(spans, 12) == [1, 1, 0, 0, -1, -1]
    agreed = span(12, 1, 2, ABSENT, coder="c", origin=Origin.CONSENSUS)
    assert labels([agreed, *spans], 12) == [1, -1, -1, 0, -1, -1]


def test_a_hidden_region_has_no_labels():
    spans = [span(4, 0, 5), span(12, 0, 5, ABSENT), span(72, 1, 2), span(73, 5, 5)]
    assert labels(spans, 12) == [-1, 0, 0, -1, -1, 0]
    assert labels(spans, 4) == [1, 1, 1, 1, 1, 0]
    assert labels(spans, 72) == [0, 1, 1, 0, 0, 0]


def test_speech_leaves_absent_lips_open_but_keeps_what_was_scored():
    spans = [span(25, 0, 3, ABSENT), span(25, 4, 5), span(12, 0, 5, ABSENT), span(50, 2, 4)]
    assert labels(spans, 25) == [-1, -1, 0, 0, 1, 1]
    assert labels(spans, 12) == [-1] * 6


@pytest.mark.parametrize(
    ("spans", "warnings"),
    [
        ([span(26, 0, 3), span(27, 3, 5)], ["AU26 and AU27 exclude each other"]),
        ([span(26, 0, 2), span(27, 3, 5), span(25, 0, 5)], []),
        ([span(5, 0, 3, side="L"), span(43, 0, 3, side="R")], []),
        ([span(0, 0, 3), span(12, 1, 1), span(51, 1, 1)], ["AU0 and AU12 exclude each other"]),
        ([span(70, 0, 3), span(4, 1, 1), span(12, 1, 1)], ["AU4 is coded while 70 hides it"]),
    ],
)
def test_conflicts(spans, warnings):
    assert conflicts(spans, DEFAULT_EXCLUSIVE) == warnings
