"""The label files of DISFA, BP4D and CK+. All three count frames from 1."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Entry, EventFile, Layout, Recording, Timing
from faceau_gui.formats.table import Table, decoded, read_bytes

DISFA_NAME = re.compile(r"(.+)_au(\d{1,3})\.txt", re.IGNORECASE)
CK_NAME = re.compile(r"((.+)_(\d{1,9}))_facs\.txt", re.IGNORECASE)
_LARGEST_FILE = 2**25


def read_disfa(path: Path, layout: Layout) -> EventFile:
    if not (name := DISFA_NAME.fullmatch(path.name)):
        raise FaceauError(f"{path}: a DISFA file's name gives its AU, as in SN001_au12.txt")
    cells: dict[int, str] = {}
    for line, frame, level in _pairs(path, r"[,;\s]+", "frame,intensity"):
        if level > len(INTENSITIES):
            raise FaceauError(f"{path}, line {line}: the intensity is {level}; use 0–5")
        cell = INTENSITIES[level - 1] if level >= layout.threshold else "0"
        if cells.setdefault(frame, cell) != cell:
            raise FaceauError(f"{path}, line {line}: frame {frame} is given twice")
    entries = list(_runs(int(name[2]), cells, Recording(name[1], partial=True), layout))
    note = f"An intensity of {layout.threshold} or more is present, and a lower one absent."
    return EventFile(str(path), entries, [note], rest="stated")


def is_bp4d_header(keys: list[str]) -> bool:
    return keys[:3] == ["0", "1", "2"] and all(key.isdecimal() for key in keys if key)


def read_bp4d(table: Table, path: Path, layout: Layout) -> EventFile:
    columns = {int(key): table.column(key) for key in table.keys[1:] if key}
    lanes: dict[int, dict[int, str]] = {au: {} for au in columns}
    for line, cells in table.rows():
        frame = int(numbers.required_at(table, line, cells, 0, numbers.count))
        for au, column in columns.items():
            value = numbers.value_at(table, line, cells, column, numbers.count)
            if value not in (0, 1, 9, None):
                raise table.error(line, f"AU{au} is {value:g}; use 0, 1, or 9 for missing")
            if value in (0, 1) and lanes[au].setdefault(frame, f"{value:g}") != f"{value:g}":
                raise table.error(line, f"frame {frame} is given twice")
    recording = Recording(path.stem, partial=True)
    entries = [entry for au, lane in lanes.items() for entry in _runs(au, lane, recording, layout)]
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
    for line, text in enumerate(decoded(path, read_bytes(path, _LARGEST_FILE)).splitlines(), 1):
        if words := list(filter(None, re.split(separator, text.replace('"', "")))):
            try:
                first, second = map(numbers.count, words)
                if second < 0:
                    raise ValueError
            except ValueError:
                raise FaceauError(f"{path}, line {line}: {text[:40]!r} is not {expected}") from None
            yield line, int(first), int(second)


def _runs(
    au: int, cells: Mapping[int, str], recording: Recording, layout: Layout
) -> Iterator[Entry]:
    base = 1 if layout.frame_base is None else layout.frame_base
    # Consecutive frames keep the same distance from their place in the list.
    places = enumerate(sorted(cells.items()))
    for (_, absent), run in groupby(places, lambda item: (item[1][0] - item[0], item[1][1] == "0")):
        frames, texts = zip(*(item for _, item in run), strict=True)
        yield Entry(
            f"AU{au}{' absent' * absent}",
            Timing(frames[0] - base, frames[-1] - base),
            where=f"frame {frames[0]}",
            grades="".join(texts).strip("01"),
            recording=recording,
        )
