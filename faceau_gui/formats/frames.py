"""Reading a frames file: a row per frame and a column per AU. See docs/formats.md."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import SIDES
from faceau_gui.facs.labels import ABSENT, CELLS, PRESENT, UNKNOWN, Cells
from faceau_gui.formats import numbers
from faceau_gui.formats.detectors import PY_FEAT_COLUMNS
from faceau_gui.formats.entries import DESIGN
from faceau_gui.formats.sheets.columns import CODER_TITLES
from faceau_gui.formats.table import MISSING, Chunk, Table, unguard_formula

KEY_COLUMNS = ("media", "frame", "time", "subject")
_AU_COLUMN = re.compile(r"au[ _]?0*(\d{1,3})(?:[ _](side|p|suggested|r|c))?", re.ASCII)
_OTHER_TIME = re.compile(
    r"(frame |video )?(time ?(stamp)?|seconds)( (in )?(s|secs?|seconds|ms|msec))?"
)
# R writes frame 100000 as 1e+05. A spreadsheet's 1.23E+05 has lost digits, so it does not match.
_FRAME = re.compile(r"(\d{1,15})(?:[.,]0|\.00)?|(\d[eE]\+0\d)", re.ASCII)
# R, pandas and spreadsheets have their own spellings of 0 and 1.
_VALUES = (
    {text: value for value, text in enumerate(CELLS)}
    | dict.fromkeys(MISSING, UNKNOWN)
    | dict.fromkeys(("0.0", "0,0", "0.00", "0,00", "FALSE"), ABSENT)
    | dict.fromkeys(("1.0", "1,0", "1.00", "1,00", "TRUE"), PRESENT)
)
_SIDES = {side: ord(side) for side in SIDES} | dict.fromkeys(MISSING, 0)


@dataclass(frozen=True)
class CodedRows:
    """The rows of a file that share a media and a subject; either is "" when not given."""

    media: str
    subject: str
    lines: NDArray[np.int64]
    frames: NDArray[np.int64]
    cells: dict[int, Cells]  # for each AU, one entry per row
    times: NDArray[np.float64]  # as written, and NaN where there is none


@dataclass(frozen=True)
class FramesFile:
    place: str
    groups: list[CodedRows]
    unused: list[str]  # columns
    own_clock: bool = False  # the times are not under `time`, and so may count from anywhere
    ours: bool = False  # it is laid out as our exports are, so an unused column may be a lane


def is_header(keys: list[str]) -> bool:
    return "frame" in keys and len(keys) > 1


def read(table: Table, lanes: Mapping[str, int]) -> FramesFile:
    """`lanes` gives the number of each of the study's lanes that is no AU, by its name."""
    path = table.place
    columns, ignored = _columns(path, table.header, lanes)
    other = next((n for n, key in enumerate(table.keys) if _OTHER_TIME.fullmatch(key)), None)
    if own_clock := "time" not in columns and other is not None and table.header[other] in ignored:
        columns["time"] = other or 0
        ignored.remove(table.header[columns["time"]])
    parts: dict[tuple[str, ...], list[CodedRows]] = defaultdict(list)
    naming = [n for n, title in enumerate(table.header) if title.lower() in CODER_TITLES]
    coders: set[str] = set()
    for chunk in table.chunks():
        coders.update(name.casefold() for n in naming[:1] for name in {*chunk.column(n)} - {""})
        if len(coders) > 1:
            raise FaceauError(
                f"{path}: column {table.header[naming[0]]} names several people, and a frames file"
                " holds one coder's codes; save a file for each"
            )
        lines, (frames, parsed) = np.array(chunk.lines), _parse(table, columns, chunk)
        try:
            times = numbers.times_in(table, chunk, columns.get("time"))
        except FaceauError:  # a date or a timecode, which cannot be checked
            times = np.full(len(lines), np.nan)
            ignored.append(table.header[columns.pop("time")])
        nameless = (n for n, title in enumerate(table.header) if not title)
        ignored += [f"column {n + 1}" for n in nameless if any(chunk.column(n))]
        for names, own in chunk.groups(columns.get("media"), columns.get("subject")).items():
            cells = {au: Cells(lane.values[own], lane.sides[own]) for au, lane in parsed.items()}
            media, subject = map(unguard_formula, names)
            parts[names].append(
                CodedRows(media, subject, lines[own], frames[own], cells, times[own])
            )
    if not parts:
        raise FaceauError(f"{path}: there are no rows below the header")
    groups, unused = list(map(_concatenate, parts.values())), list(dict.fromkeys(ignored))
    return FramesFile(path, groups, unused, own_clock, _is_ours(table.header))


def _is_ours(header: Sequence[str]) -> bool:
    return tuple(header[: len(KEY_COLUMNS)]) == KEY_COLUMNS


def _columns(
    path: str, header: list[str], lanes: Mapping[str, int]
) -> tuple[dict[str, int], list[str]]:
    """Where each known column is, under its standard name, and the names of the others."""
    columns: dict[str, int] = {}
    ignored = []
    by_name = {name.casefold(): number for name, number in lanes.items()}
    ours = _is_ours(header)
    for index, title in enumerate(header):
        name = title.lower()
        au = _AU_COLUMN.fullmatch(name)
        if name in PY_FEAT_COLUMNS or (au and au[2] not in (None, "side")):
            raise FaceauError(
                f"{path}: column {title} shows that this is a model's output,"
                " which cannot be imported as a person's codes"
            )
        lane = unguard_formula(title).casefold()
        if lane in by_name:
            name = f"AU{by_name[lane]}"
        elif lane.removesuffix("_side") in by_name:
            name = f"AU{by_name[lane.removesuffix('_side')]}_side"
        elif au:
            name = f"AU{au[1]}" + ("_side" if au[2] else "")
        elif re.match(r"au[\W_]*\d", name):
            raise FaceauError(f"{path}: column {title} should look like AU12 or AU12_side")
        elif name not in KEY_COLUMNS:
            ignored += [title] if title and not (ours and name in DESIGN) else []
            continue
        if columns.setdefault(name, index) != index:
            raise FaceauError(f"{path}: there are two columns for {name}")
    if not any(name.startswith("AU") for name in columns):
        raise FaceauError(f"{path}: the header has no AU column such as `AU12`")
    for name in columns:
        if name.removesuffix("_side") not in columns:
            raise FaceauError(f"{path}: column {name} has no {name.removesuffix('_side')} with it")
    return columns, ignored


def _concatenate(parts: list[CodedRows]) -> CodedRows:
    lanes = {
        au: Cells(
            np.concatenate([part.cells[au].values for part in parts]),
            np.concatenate([part.cells[au].sides for part in parts]),
        )
        for au in parts[0].cells
    }
    lines = np.concatenate([part.lines for part in parts])
    frames = np.concatenate([part.frames for part in parts])
    times = np.concatenate([part.times for part in parts])
    return CodedRows(parts[0].media, parts[0].subject, lines, frames, lanes, times)


def _parse(
    table: Table, columns: dict[str, int], chunk: Chunk
) -> tuple[NDArray[np.int64], dict[int, Cells]]:
    def parsed(name: str, meaning: Callable[[str], int | None], allowed: str) -> NDArray[np.int64]:
        texts = chunk.column(columns[name])
        known = {text: meaning(text.upper()) for text in set(texts)}
        if None in known.values():
            bad = list(map(known.get, texts)).index(None)
            title = table.header[columns[name]]
            raise table.error(chunk.lines[bad], f"{title} is {texts[bad][:40]!r}; {allowed}")
        return np.fromiter(map(known.get, texts), np.int64, len(texts))

    frames = parsed("frame", _frame, "use a whole number from 0, in digits only")
    lanes = {}
    for name in columns:
        if name.startswith("AU") and not name.endswith("_side"):
            lane = lanes[int(name[2:])] = Cells.unknown(len(frames))
            lane.values[:] = parsed(name, _VALUES.get, "use 0, 1, A–E, X or an empty cell")
            if (side := f"{name}_side") in columns:
                letters = parsed(side, _SIDES.get, f"use one of {', '.join(SIDES)}")
                lane.sides.view(np.uint32)[:] = letters * (lane.values >= PRESENT)
    return frames, lanes


def _frame(text: str) -> int | None:
    if text.isascii() and text.isdigit() and len(text) < 15:
        return int(text)
    match = _FRAME.fullmatch(text)
    return int(match[1] or float(match[2])) if match else None
