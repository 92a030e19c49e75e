"""The label files of DISFA, BP4D and CK+. All three count frames from 1."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import ABSENT, CELLS, PRESENT, UNKNOWN
from faceau_gui.formats import numbers
from faceau_gui.formats.delimited import as_utf8, check_lines, read_bytes
from faceau_gui.formats.entries import Entry, EventFile, Layout, Recording, Timing
from faceau_gui.formats.table import Table

DISFA_NAME = re.compile(r"(.+)_au(\d{1,3})\.txt", re.IGNORECASE)
DISFA_THRESHOLD = 2
CK_NAME = re.compile(r"((.+)_(\d{1,9}))_facs\.txt", re.IGNORECASE)

_Whole = NDArray[np.int64]


def read_disfa(path: Path, layout: Layout) -> EventFile:
    if not (name := DISFA_NAME.fullmatch(path.name)):
        raise FaceauError(f"{path}: a DISFA file's name gives its AU, as in SN001_au12.txt")
    rows = list(_pairs(path, r"[,;\s]+", "frame,intensity"))
    lines, frames, levels = np.array(rows, np.int64).reshape(-1, 3).T
    if (wrong := levels > len(INTENSITIES)).any():
        cause = f"the intensity is {levels[wrong][0]}; use 0–5"
        raise FaceauError(f"{path}, line {lines[wrong][0]}: {cause}")
    threshold = layout.threshold or DISFA_THRESHOLD
    cells = np.where(levels >= threshold, levels + PRESENT, ABSENT)
    recording = Recording(name[1], partial=True)
    entries = list(_runs(str(path), int(name[2]), lines, frames, cells, recording, layout))
    note = f"An intensity of {threshold} or more is present, and a lower one absent."
    return EventFile(str(path), entries, [note], rest="stated")


def is_bp4d_header(keys: list[str]) -> bool:
    return keys[:3] == ["0", "1", "2"] and all(re.fullmatch("[0-9]{0,3}", key) for key in keys)


def read_bp4d(table: Table, path: Path, layout: Layout) -> EventFile:
    columns = {int(key): table.column(key) for key in table.keys[1:] if key}
    parts = [np.zeros((2 + len(columns), 0), np.int64)]
    for chunk in table.chunks():
        part = [
            np.array(chunk.lines),
            numbers.values_in(table, chunk, 0, numbers.count, required=True),
        ]
        for au, column in columns.items():
            values = np.nan_to_num(numbers.values_in(table, chunk, column, numbers.count), nan=9)
            if (wrong := (values != 0) & (values != 1) & (values != 9)).any():
                cause = f"AU{au} is {values[wrong][0]:g}; use 0, 1, or 9 for missing"
                raise table.error(chunk.lines[wrong.argmax()], cause)
            part.append(np.where(values == 9, UNKNOWN, np.where(values, PRESENT, ABSENT)))
        parts.append(np.array(part, np.int64))
    lines, frames, *lanes = np.hstack(parts)
    recording = Recording(path.stem, partial=True)
    entries = [
        entry
        for au, cells in zip(columns, lanes, strict=True)
        for entry in _runs(table.place, au, lines, frames, cells, recording, layout)
    ]
    return EventFile(table.place, entries, rest="stated")


def read_ck(path: Path) -> EventFile:
    """The file's name gives the one picture that is coded, which is its sequence's last."""
    if not (name := CK_NAME.fullmatch(path.name)):
        raise FaceauError(f"{path}: a CK+ file's name is like S005_001_00000011_facs.txt")
    frame = int(name[3]) - 1
    entries = [
        Entry(
            f"AU{au}{dict(enumerate(INTENSITIES, 1)).get(level, '')}",
            Timing(frame, frame),
            where=f"line {line}",
            image=name[1],
            recording=Recording(name[2], partial=True),
        )
        for line, au, level in _pairs(path, r"[;\s]+", "an AU and its intensity")
    ]
    return EventFile(str(path), entries, rest="listed")


def _pairs(path: Path, separator: str, expected: str) -> Iterator[tuple[int, int, int]]:
    content = as_utf8(path, read_bytes(path, limits.LABEL_BYTES)).replace(b'"', b"")
    check_lines(path, content, limits.EVENT_LINES)
    split = re.compile(separator).split
    for line, text in enumerate(content.decode().splitlines(), 1):
        if words := list(filter(None, split(text, 4))):
            try:
                first, second = map(numbers.count, words)
                if second < 0:
                    raise ValueError
            except ValueError:
                raise FaceauError(f"{path}, line {line}: {text[:40]!r} is not {expected}") from None
            yield line, int(first), int(second)


def _runs(
    place: str,
    au: int,
    lines: _Whole,
    frames: _Whole,
    cells: _Whole,
    recording: Recording,
    layout: Layout,
) -> Iterator[Entry]:
    """`cells` index CELLS."""
    base = 1 if layout.frame_base is None else layout.frame_base
    lines, frames, cells = (column[cells != UNKNOWN] for column in (lines, frames, cells))
    ordered, first, which = np.unique(frames, return_index=True, return_inverse=True)
    if (clash := cells != cells[first][which]).any():
        raise FaceauError(
            f"{place}, line {lines[clash][0]}: frame {frames[clash][0]} is given twice"
        )
    cells = cells[first]
    breaks = np.flatnonzero((np.diff(ordered) > 1) | np.diff(cells == ABSENT)) + 1
    letters = np.array(CELLS, "S1")[cells].tobytes()
    for start, stop in pairwise([0, *breaks.tolist(), len(cells)] if len(cells) else []):
        yield Entry(
            f"AU{au}{' absent' if cells[start] == ABSENT else ''}",
            Timing(int(ordered[start]) - base, int(ordered[stop - 1]) - base),
            where=f"frame {ordered[start]}",
            grades=letters[start:stop].decode().strip("01"),
            numbered=layout.frame_base is None,
            recording=recording,
        )
