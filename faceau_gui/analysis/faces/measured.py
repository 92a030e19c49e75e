"""Rows that also hold each face's roll and landmarks, from tracking until they are in the cache.

These follow the columns that a project file stores. A roll of NaN means "not measured yet".
"""

from contextlib import suppress
from pathlib import Path

import numpy as np

from faceau_gui.analysis.derived_files import read_derived, write_derived
from faceau_gui.analysis.faces.landmarker import Mesh
from faceau_gui.analysis.faces.search import Face, FaceSearch
from faceau_gui.learning.landmarks.mesh import BLENDSHAPES, POINTS
from faceau_gui.media.crops import Boxes, Image
from faceau_gui.study.faces.boxes import BOX, COLUMNS, FRESH, MISSED, Rows

ROLL = COLUMNS
_POINTS = slice(ROLL + 1, ROLL + 1 + 3 * len(POINTS))
WIDTH = _POINTS.stop + len(BLENDSHAPES)


def row_of(face: Face | None, missed: float = FRESH) -> Rows:
    row = np.full(WIDTH, np.nan, np.float32)
    if face:
        row[BOX], row[MISSED], row[ROLL] = face.box[:3], missed, face.box[3]
        if face.mesh:
            row[_POINTS.start :] = np.append(face.mesh.points, face.mesh.blendshapes)
    return row


def has_mesh(row: Rows) -> bool:
    return len(row) > ROLL and bool(np.isfinite(row[_POINTS.start]))


def stacked(rows: list[Rows]) -> Rows:
    return np.array(rows, np.float32).reshape(-1, WIDTH)


class Measurer:
    """Gives the face of each boxed frame, in order: the one that tracking saw, or a new fit."""

    def __init__(self, search: FaceSearch) -> None:
        self._search = search
        self._before: Face | None = None

    def restart(self) -> None:
        """The next frame owes nothing to the last."""
        self._before = None

    def face(self, image: Image, square: Boxes, row: Rows) -> Face:
        if len(row) > ROLL and np.isfinite(row[ROLL]):
            mesh = Mesh(row[_POINTS].reshape(-1, 3), row[_POINTS.stop :])
            face = Face(np.append(square, row[ROLL]), mesh if has_mesh(row) else None)
        else:
            fit = self._fit(image, square)
            roll = (fit or self._before or Face(np.zeros(4, np.float32))).box[3]
            face = fit if fit and fit.mesh else Face(np.append(square, roll))
        self._before = face
        return face

    def _fit(self, image: Image, square: Boxes) -> Face | None:
        if not self._before:
            return self._search.around(image, square)
        face = self._search.followed(image, self._before)
        if face and face.is_at(square):
            return face
        return self._search.meshed(image, np.append(square, self._before.box[3]))


class WaitingRows:
    """Blocks of measured rows, in files, as following a person back can measure a whole track.

    `measured_with` names the models, whose rows are of no use to others.
    """

    def __init__(self, folder: Path, measured_with: str) -> None:
        self._folder, self._models = folder, measured_with

    def put(self, first: int, rows: Rows) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        write_derived(self._path(first), self._key(rows), {"rows": rows})

    def get(self, first: int, stored: Rows) -> Rows:
        """The stored rows with their measures, or alone if those have gone."""
        kept = read_derived(self._path(first), self._key(stored))
        return stored if kept is None else kept["rows"]

    def delete(self, first: int) -> None:
        with suppress(OSError):
            self._path(first).unlink()

    def _path(self, first: int) -> Path:
        return self._folder / f"{first}.measured"

    def _key(self, rows: Rows) -> str:
        return f"{self._models} {WIDTH} {rows[:, :COLUMNS].tobytes().hex()}"
