"""The output of automatic detectors: a machine's view of each frame, and never a code."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Layout, Recording
from faceau_gui.formats.table import Chunk, Table, from_text, key_of, text_at

PY_FEAT_COLUMNS = ("facerectx", "facescore", "input")
_AU = re.compile(r"au ?0*(\d{1,3})(?: ([rc]))?")
_BOX = ("facerectx", "facerecty", "facerectwidth", "facerectheight")
_NOSE = ("x_30", "y_30")  # its tip, in pixels; in upper case these columns are in millimetres
# How C++ prints what is not a number, and FaceReader's words for a lost face.
_FAILED = re.compile(r"[-+]?(nan(\(\w*\))?|inf|1\.#\w+)|fi(nd|t)_failed|missing|unknown")
_GRADES = {"notactive": 0.0, "not active": 0.0} | {
    letter.lower(): n / len(INTENSITIES) for n, letter in enumerate(INTENSITIES, 1)
}

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Tool:
    """How one tool writes its table. Columns are given by their keys."""

    name: str
    au: re.Pattern[str]  # gives the AU's number, and an ending
    endings: Mapping[str | None, str]  # what each holds: graded, stated or probability
    top: float = 5  # of the graded scale
    trace: float = 1  # the lowest grade that is present, where presence is not stated
    frame: tuple[str, ...] = ("frame",)
    base: int = 0
    time: str = "timestamp"
    words: Mapping[str, float] = field(default_factory=dict)


OPENFACE = Tool("OpenFace", _AU, {"r": "graded", "c": "stated", None: "probability"}, base=1)
PY_FEAT = replace(OPENFACE, name="py-feat", base=0)
LIBREFACE = Tool(
    "LibreFace",
    re.compile(r"au ?0*(\d{1,3})(?: (intensity))?"),
    {"intensity": "graded", None: "stated"},
    frame=("frame idx", "frame"),
    time="frame time in ms",
)
FACEREADER = Tool(
    "FaceReader",
    # Not the column of one side, nor of two AUs together.
    re.compile(r"action unit 0*(\d{1,3})( )(?!left |right |\d).+"),
    {" ": "graded"},
    top=1,
    trace=0.1,
    frame=(),
    time="video time",
    words=_GRADES,
)


@dataclass(frozen=True)
class Detections:
    """A row for each face on each frame of one media. NaN where the file gives nothing."""

    place: str
    tool: Tool
    media: str
    sheet: str  # if it is one of several
    aus: list[int]
    unused: list[str]  # columns
    one_picture: bool  # the file is named after the picture that it describes
    numbers: Values  # the tool's count of the frames, from 0
    times: Values  # in seconds from the first picture
    seconds: Values  # py-feat's times, which are cut to whole seconds
    faces: Values  # the tool's number for the face
    centres: Values  # rows × 2, in stored pixels
    levels: Values  # rows × AUs, from 0 to 1
    scores: Values  # the same, and from one half up where the tool says present

    @property
    def recording(self) -> Recording:
        return Recording(self.media, self.sheet)

    def rows(self, which: NDArray[np.int64]) -> Self:
        arrays = {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: values[which] for name, values in arrays.items()})  # type: ignore[arg-type]


def is_openface_header(keys: list[str]) -> bool:
    return any((au := _AU.fullmatch(key)) and au[2] for key in keys)


def is_py_feat_header(keys: list[str]) -> bool:
    return has_aus(keys) and any(key in keys for key in PY_FEAT_COLUMNS)


def is_libreface_header(keys: list[str]) -> bool:
    endings = {au[2] for au in map(LIBREFACE.au.fullmatch, keys) if au}
    if LIBREFACE.time in keys:
        return bool(endings)
    return "intensity" in endings and not {"frame idx", "facial expression"}.isdisjoint(keys)


def is_facereader_header(keys: list[str]) -> bool:
    emotions = {"neutral", "happy", "scared"} <= {*keys} or "dominant expression" in keys
    return FACEREADER.time in keys and (emotions or has_aus(keys, FACEREADER))


def has_aus(keys: list[str], tool: Tool = PY_FEAT) -> bool:
    return any(map(tool.au.fullmatch, keys))


def read(tool: Tool, table: Table, layout: Layout) -> list[Detections]:
    matches = filter(None, map(tool.au.fullmatch, table.keys))
    columns = {(int(au[1]), tool.endings[au[2]]): au[0] for au in matches}
    if not columns:
        raise FaceauError(
            f"{table.place}: this output of {tool.name} has no action units;"
            " export the detailed log with them"
        )
    places = {key: table.column(key) for key in ("success", *_BOX, *columns.values())}
    places |= {key: table.header.index(key) if key in table.header else None for key in _NOSE}
    places["face"] = table.column("face id", "face")
    frame, time, source = table.column(*tool.frame), table.column(tool.time), table.column("input")
    rough = table.column("approx time")
    person = table.column("participant name"), table.column("analysis index")
    people: set[tuple[str, ...]] = set()
    groups: dict[str, list[dict[str, Values]]] = defaultdict(list)
    for chunk in table.chunks():
        data = {key: _values(table, chunk, place, tool) for key, place in places.items()}
        data["frame"] = numbers.values_in(table, chunk, frame, numbers.count, required=True)
        data["time"] = numbers.times_in(table, chunk, time, required=frame is None)
        data["seconds"] = np.full(len(chunk.lines), np.nan)
        with suppress(FaceauError):  # They only serve as a check.
            data["seconds"] = numbers.times_in(table, chunk, rough)
        for (_, kind), key in columns.items():
            values = data[key] = np.where(data["success"] == 0, np.nan, data[key])
            top = tool.top if kind == "graded" else 1
            # Old versions of OpenFace overshoot their scale a little.
            if (wrong := (values <= -top) | (values > top * (2 if top > 1 else 1))).any():
                cause = f"{table.header[places[key] or 0]} is {values[wrong][0]:g}; use 0–{top}"
                raise table.error(chunk.lines[int(wrong.argmax())], cause)
        for (name,), own in chunk.groups(source).items():
            groups[from_text(name)].append({key: values[own] for key, values in data.items()})
        if tool is FACEREADER and len(people := people | {*chunk.groups(*person)}) > 1:
            raise FaceauError(f"{table.place}: it holds several analyses; export a log for each")
    if not groups:
        raise FaceauError(f"{table.place}: there are no rows below the header")
    used = {frame, time, rough, source, *places.values()}
    # Hundreds of numbered landmarks are listed as one.
    unused = [
        re.sub(r"(?<=_)\d+", "*", title) for n, title in enumerate(table.header) if n not in used
    ]
    unused = list(dict.fromkeys(filter(None, unused)))
    above = (row for row in table.above if len(row) > 1 and key_of(row[0]) == "filename")
    named = next((text_at(row, 1) for row in above), "")
    aus = sorted({au for au, _ in columns})
    found = []
    for media, parts in groups.items():
        data = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        curves = [
            _curve(tool, **{kind: data[key] for (n, kind), key in columns.items() if n == au})
            for au in aus
        ]
        levels, scores = np.stack(curves, -1)
        x, y, width, height = (data[key] for key in _BOX)
        nose = np.column_stack([data[key] for key in _NOSE])
        centres = np.where(np.isnan(nose), np.column_stack([x + width / 2, y + height / 2]), nose)
        base = layout.frame_base
        if base is None:
            base = 0 if (data["frame"] == 0).any() else tool.base
        times = _filled(data["time"], data["frame"])
        times = _seconds(times, data["frame"]) if tool is LIBREFACE else times
        times = _unrounded(times) if tool is FACEREADER else times
        alone = frame is None and time is None and ("face" in table.keys or len(times) == 1)
        rows = data["frame"] - base, times, data["seconds"], data["face"], centres, levels, scores
        whole = Detections(
            table.place, tool, media or named, table.sheet, aus, unused, alone, *rows
        )
        # It follows one face, so a second row with one time is no other person.
        once = tool is FACEREADER
        found.append(whole.rows(np.unique(times, return_index=True)[1]) if once else whole)
    return found


def _values(table: Table, chunk: Chunk, column: int | None, tool: Tool) -> Values:
    def value(text: str) -> float:
        word = from_text(text).lower()
        if _FAILED.fullmatch(word):
            return math.nan
        return tool.words[word] if word in tool.words else numbers.number(text)

    with suppress(FaceauError):  # Plain numbers are read much faster.
        return numbers.values_in(table, chunk, column, numbers.number)
    return numbers.values_in(table, chunk, column, value)


def _filled(times: Values, frames: Values) -> Values:
    """An empty timestamp follows from the others, so that it does not put them out of use."""
    known = np.isfinite(times)
    if known.all() or len(np.unique(frames[known])) < 2:
        return times
    return np.where(known, times, np.polyval(np.polyfit(frames[known], times[known], 1), frames))


def _unrounded(times: Values) -> Values:
    """Excel saves a clock as mm:ss.0, so that rows share a time and the hours are lost."""
    if len(times) < 3 or np.abs(times - times.round(1)).max() > 1e-6:
        return times
    times = times + 3600 * np.cumsum(np.diff(times, prepend=times[0]) < -3590)
    rows = np.arange(len(times))
    even = np.polyval(np.polyfit(rows, times, 1), rows).clip(0)
    return even if np.abs(even - times).max() < 0.1 else times


def _seconds(times: Values, frames: Values) -> Values:
    """LibreFace's column of milliseconds holds seconds when FFmpeg has read the video for it."""
    frame_count = len(times) - 1 if np.isnan(frames).all() else np.ptp(frames)
    return times if np.ptp(times) < frame_count else times / 1000


def _curve(
    tool: Tool,
    graded: Values | None = None,
    stated: Values | None = None,
    probability: Values | None = None,
) -> Values:
    """Levels and scores. Where a tool gives no probability, its scores only rank its events."""
    if graded is not None:
        level = (graded / tool.top).clip(0, 1)
        present = graded >= tool.trace if stated is None else stated.clip(0, 1).round()
        return np.stack([level, 0.05 + 0.4 * level + 0.5 * present])
    if stated is not None:
        return np.stack([stated, 0.25 + 0.5 * stated.round()]).clip(0, 1)
    assert probability is not None
    return np.stack([probability, probability]).clip(0, 1)
