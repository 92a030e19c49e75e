"""The output of OpenFace and py-feat: a machine's view of each frame, and never a code."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Layout
from faceau_gui.formats.table import Table, from_text

OPENFACE = "OpenFace"
PY_FEAT_COLUMNS = ("facerectx", "facescore", "input")
_AU = re.compile(r"au ?0*(\d{1,3})(?: ([rc]))?")
_OPENFACE_TOP = 5
_OPENFACE_PRESENT = 1  # a trace, for an AU whose presence column was trimmed away

_Column = NDArray[np.float64] | None


@dataclass(frozen=True)
class Detections:
    """A row for each face on each frame of one media. NaN where the tool found nothing."""

    place: str
    tool: str
    media: str
    aus: list[int]
    frames: NDArray[np.int64]
    faces: NDArray[np.float64]  # the tool's number for the face, if it gives one
    centres: NDArray[np.float64]  # rows × 2, in pixels, if it gives them
    levels: NDArray[np.float64]  # rows × AUs, from 0 to 1
    scores: NDArray[np.float64]  # the same, and from one half up where the tool says present


def is_openface_header(keys: list[str]) -> bool:
    return any((au := _AU.fullmatch(key)) and au[2] for key in keys)


def is_py_feat_header(keys: list[str]) -> bool:
    return has_aus(keys) and any(key in keys for key in PY_FEAT_COLUMNS)


def has_aus(keys: list[str]) -> bool:
    return any(map(_AU.fullmatch, keys))


def read(table: Table, tool: str, layout: Layout) -> list[Detections]:
    columns = {(int(au[1]), au[2]): au[0] for au in map(_AU.fullmatch, table.keys) if au}
    frame, source = table.column("frame"), table.column("input")
    if frame is None:
        raise FaceauError(f"{table.place}: there is no `frame` column, and rows can be missing")
    box = ("facerectx", "facerecty", "facerectwidth", "facerectheight")
    keys = ["frame", "success", "face id", *box, *columns.values()]
    # The tip of the nose, in pixels. In upper case these columns are in millimetres.
    nose_keys = ["x_30", "y_30"]
    places = [table.header.index(key) if key in table.header else None for key in nose_keys]
    places += map(table.column, keys)
    keys = nose_keys + keys
    tops = [_OPENFACE_TOP if kind == "r" else 1 for _, kind in columns]
    groups: dict[str, list[NDArray[np.float64]]] = defaultdict(list)
    for chunk in table.chunks():
        numbers.values_in(table, chunk, frame, numbers.count, required=True)
        read = np.array([numbers.values_in(table, chunk, n, numbers.number) for n in places])
        for place, column, top in zip(places[-len(tops) :], read[-len(tops) :], tops, strict=True):
            # Old versions of OpenFace overshoot their scale a little.
            if (wrong := (column <= -top) | (column > top * (2 if top > 1 else 1))).any():
                cause = f"{table.header[place or 0]} is {column[wrong][0]:g}; use 0–{top}"
                raise table.error(chunk.lines[wrong.argmax()], cause)
        for (name,), own in chunk.groups(source).items():
            groups[from_text(name)].append(read[:, own])
    if not groups:
        raise FaceauError(f"{table.place}: there are no rows below the header")
    base = int(tool == OPENFACE) if layout.frame_base is None else layout.frame_base
    aus = sorted({au for au, _ in columns})
    found = []
    for media, values in groups.items():
        data = dict(zip(keys, np.hstack(values), strict=True))
        levels, scores = [], []
        for au in aus:
            kinds = (data.get(columns.get((au, kind), "")) for kind in ("r", "c", None))
            level, score = np.where(data["success"] == 0, np.nan, _curve(*kinds))
            levels.append(level)
            scores.append(score)
        x, y, width, height = (data[key] for key in box)
        nose = np.column_stack([data[key] for key in nose_keys])
        centres = np.where(np.isnan(nose), np.column_stack([x + width / 2, y + height / 2]), nose)
        frames = data["frame"].astype(np.int64) - base
        rows = frames, data["face id"], centres, np.transpose(levels), np.transpose(scores)
        found.append(Detections(table.place, tool, media, aus, *rows))
    return found


def _curve(graded: _Column, stated: _Column, probability: _Column) -> NDArray[np.float64]:
    """Levels and scores. OpenFace gives no probability, so its scores only rank its events."""
    if graded is not None:
        level = (graded / _OPENFACE_TOP).clip(0, 1)
        present = np.floor(graded / _OPENFACE_PRESENT) if stated is None else stated
        return np.stack([level, 0.05 + 0.4 * level + 0.5 * np.clip(present, 0, 1).round()])
    if stated is not None:
        return np.stack([stated, 0.25 + 0.5 * stated.round()]).clip(0, 1)
    assert probability is not None
    return np.stack([probability, probability]).clip(0, 1)
