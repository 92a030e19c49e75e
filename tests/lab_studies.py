"""Codes by several people, drawn as text, and copies of their project."""

import shutil

import numpy as np

from faceau_gui.facs.labels import CELLS, Cells
from faceau_gui.facs.spans import Origin, State
from faceau_gui.study.coders import choose_coder, require_coder
from faceau_gui.study.coding import Lane
from faceau_gui.study.project import Study
from tests.studies import drawn


def code(study, name, text, au=12, track=0, origin=Origin.BLIND):
    """Make a coder's lane read like this; a dot is unknown."""
    lane = Lane(study, study.tracks[track], choose_coder(study, name).uuid, au)
    values = np.array([CELLS.index(cell.strip(".")) for cell in text], np.int8)
    like = lane.span((0, 0), State.PRESENT, origin)
    lane.save("Code", Cells(values, np.zeros(len(text), "U1")).spans(like))
    return lane


def read(study, name, au=12, track=0):
    return drawn(Lane(study, study.tracks[track], require_coder(study, name).uuid, au))


def pair(study, *names):
    return tuple(require_coder(study, name) for name in names or ("Ann", "Bob"))


def copy_of(study, name):
    return Study(shutil.copy(study.path, study.path.with_name(f"{name}.faceau")))
