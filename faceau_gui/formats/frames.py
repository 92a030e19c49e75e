"""The frames file: a row per frame and a column per AU. See docs/formats.md."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import SIDES
from faceau_gui.facs.labels import ABSENT, CELLS, PRESENT, UNKNOWN, Cells
from faceau_gui.formats.table import Row, as_text, from_text, read_table, write_table

_KEYS = ("media", "frame", "time", "subject")
_AU_COLUMN = re.compile(r"au[ _]?0*(\d{1,3})(?:[ _](side|p|suggested|r|c))?")
_FRAME = re.compile(r"(\d{1,12})(?:[.,]0|\.00)?", re.ASCII)
# R, pandas and spreadsheets have their own spellings of nothing, 0 and 1.
_MISSING = ("", "NA", "N/A", "#N/A", "NAN", "<NA>", "NULL")
_VALUES = (
    {text: value for value, text in enumerate(CELLS)}
    | dict.fromkeys(_MISSING, UNKNOWN)
    | dict.fromkeys(("0.0", "0,0", "0.00", "0,00", "FALSE"), ABSENT)
    | dict.fromkeys(("1.0", "1,0", "1.00", "1,00", "TRUE"), PRESENT)
)
_SIDES = {side: side for side in SIDES} | dict.fromkeys(_MISSING, "")


@dataclass(frozen=True)
class CodedRows:
    """The rows of a file that share a media and a subject; either is "" when not given."""

    media: str
    subject: str
    lines: list[int]
    frames: NDArray[np.int64]
    cells: dict[int, Cells]  # for each AU, one entry per row


@dataclass(frozen=True)
class TrackColumns:
    """One track's part of an export. `times` is None for stills, which have no times."""

    media: str
    subject: str
    frame_count: int
    times: NDArray[np.float64] | None
    columns: Mapping[str, Sequence[str]]


def read_frames(path: Path) -> tuple[list[CodedRows], list[str]]:
    """The codes in a file, and the names of the columns that it does not use."""
    header, rows = read_table(
        path,
        lambda cells: "frame" in map(str.lower, cells) and len(cells) > 1,
        "a `frame` column and AU columns such as `AU12`",
    )
    columns, ignored = _columns(path, header)
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise FaceauError(f"{path}, line {line}: more cells than the header has columns")
        if cells != header:  # files joined end to end repeat their header
            cells += [""] * (len(header) - len(cells))
            names = (cells[columns[key]] if key in columns else "" for key in ("media", "subject"))
            groups[tuple(names)].append((line, cells))
    if not groups:
        raise FaceauError(f"{path}: there are no rows below the header")
    return [_parse(path, columns, *names, rows=rows) for names, rows in groups.items()], ignored


def write_frames(path: Path, columns: Sequence[str], tracks: Iterable[TrackColumns]) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for track in tracks:
            times = repeat("") if track.times is None else map("{:.6f}".format, track.times)
            yield from zip(
                repeat(as_text(track.media)),
                range(track.frame_count),
                times,
                repeat(as_text(track.subject)),
                *(track.columns.get(name, repeat("")) for name in columns),
                strict=False,
            )

    write_table(path, [*_KEYS, *columns], rows())


def code_header(aus: Iterable[int], with_side: set[int]) -> list[str]:
    return [f"AU{au}{end}" for au in aus for end in (("", "_side") if au in with_side else ("",))]


def code_columns(au: int, cells: Cells) -> dict[str, Sequence[str]]:
    return {f"AU{au}": np.array(CELLS)[cells.values].tolist(), f"AU{au}_side": cells.sides.tolist()}


def suggestion_header(aus: Iterable[int]) -> list[str]:
    return [f"AU{au}{end}" for au in aus for end in ("_p", "_suggested")]


def suggestion_columns(
    au: int, probability: NDArray[np.floating], suggested: NDArray[np.bool_]
) -> dict[str, Sequence[str]]:
    known = np.isfinite(probability)
    numbers = [f"{p:.4f}" for p in probability.tolist()]
    return {
        f"AU{au}_p": np.where(known, numbers, "").tolist(),
        f"AU{au}_suggested": np.where(known, np.where(suggested, "1", "0"), "").tolist(),
    }


def _columns(path: Path, header: list[str]) -> tuple[dict[str, int], list[str]]:
    """Where each known column is, under its standard name, and the names of the others."""
    columns: dict[str, int] = {}
    ignored = []
    for index, title in enumerate(header):
        name = title.lower()
        au = _AU_COLUMN.fullmatch(name)
        if name == "facerectx" or (au and au[2] not in (None, "side")):
            raise FaceauError(
                f"{path}: column {title} shows that this is a model's output,"
                " which cannot be imported as a person's codes"
            )
        if au:
            name = f"AU{au[1]}" + ("_side" if au[2] else "")
        elif re.match(r"au[\W_]*\d", name):
            raise FaceauError(f"{path}: column {title} should look like AU12 or AU12_side")
        elif name not in _KEYS:
            ignored += [title] if title else []
            continue
        if columns.setdefault(name, index) != index:
            raise FaceauError(f"{path}: there are two columns for {name}")
    if not any(name.startswith("AU") for name in columns):
        raise FaceauError(f"{path}: the header has no AU column such as `AU12`")
    for name in columns:
        if name.removesuffix("_side") not in columns:
            raise FaceauError(f"{path}: column {name} has no {name.removesuffix('_side')} with it")
    return columns, ignored


def _parse(
    path: Path, columns: dict[str, int], media: str, subject: str, *, rows: list[Row]
) -> CodedRows:
    lines = [line for line, _ in rows]

    def parsed(name: str, meanings: Mapping[str, object], allowed: str) -> list[Any]:
        texts = [cells[columns[name]] for _, cells in rows]
        values = [meanings.get(text.upper()) for text in texts]
        if None in values:
            bad = values.index(None)
            raise FaceauError(f"{path}, line {lines[bad]}: {name} is {texts[bad]!r}; {allowed}")
        return values

    matches = (_FRAME.fullmatch(cells[columns["frame"]]) for _, cells in rows)
    numbers = {match[0]: int(match[1]) for match in matches if match}
    frames = np.array(parsed("frame", numbers, "it must be a whole number from 0"), np.int64)
    lanes = {}
    for name in columns:
        if name.startswith("AU") and not name.endswith("_side"):
            lane = lanes[int(name[2:])] = Cells.unknown(len(rows))
            lane.values[:] = parsed(name, _VALUES, "use 0, 1, A–E, X or an empty cell")
            if (side := f"{name}_side") in columns:
                lane.sides[:] = parsed(side, _SIDES, f"use one of {', '.join(SIDES)}")
                lane.sides[lane.values < PRESENT] = ""
    return CodedRows(from_text(media), from_text(subject), lines, frames, lanes)
