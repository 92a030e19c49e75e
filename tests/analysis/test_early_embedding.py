"""Faces are embedded as they are tracked, and only those with no mesh wait for later boxes."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from faceau_gui.analysis.embedding import EarlyEmbedding
from faceau_gui.analysis.encoding import encoding
from faceau_gui.analysis.faces.measured import WIDTH
from faceau_gui.study.faces.boxes import COLUMNS, steady_boxes
from tests.square_faces import SquareModels

FRAMES = 300
MESHED, BOXED, LOST = range(3)


def tracked(kinds, seed=0):
    rows = np.random.default_rng(seed).normal(100, 2, (len(kinds), WIDTH)).astype(np.float32)
    rows[kinds == BOXED, COLUMNS + 1 :] = np.nan
    rows[kinds == LOST] = np.nan
    return rows


def embedded(rows):
    squares = []
    block = SimpleNamespace(add=lambda image, square, row: squares.append(square))
    early = EarlyEmbedding(FRAMES, lambda first: block)
    for row in rows:
        early.add(np.zeros((2, 2, 3), np.uint8), row)
    return np.array(squares)


def test_faces_with_a_mesh_do_not_wait():
    assert len(embedded(tracked(np.full(5, MESHED)))) == 5


@pytest.mark.parametrize("seed", range(5))
def test_a_face_with_no_mesh_gets_its_steadied_box_whatever_surrounds_it(seed):
    random = np.random.default_rng(seed)
    runs = random.choice(3, FRAMES, p=(0.5, 0.4, 0.1))
    kinds = np.repeat(runs, random.geometric(0.1, FRAMES))[:FRAMES]
    squares = embedded(rows := tracked(kinds, seed))
    plain = kinds != MESHED
    np.testing.assert_array_equal(squares[plain], steady_boxes(rows[:, :COLUMNS])[plain])


def test_analysis_gives_opencv_its_threads_back():
    before = cv2.getNumThreads()
    with encoding(SquareModels()):
        assert cv2.getNumThreads() == 1
    assert cv2.getNumThreads() == before
