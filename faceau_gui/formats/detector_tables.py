"""Reading a detector's table: its columns, and the slips that each tool makes in them."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.detectors import FACEREADER, LIBREFACE, Detections, Tool, Values
from faceau_gui.formats.entries import Layout
from faceau_gui.formats.table import Chunk, Table, key_of, text_at, unguard_formula

_BOX = ("facerectx", "facerecty", "facerectwidth", "facerectheight")
_NOSE = ("x_30", "y_30")  # its tip, in pixels; in upper case these columns are in millimetres
# How C++ prints what is not a number, and FaceReader's words for a lost face.
_FAILED = re.compile(r"[-+]?(nan(\(\w*\))?|inf|1\.#\w+)|fi(nd|t)_failed|missing|unknown")


def read(tool: Tool, table: Table, layout: Layout) -> list[Detections]:
    """One for each media that the table names."""
    columns = _Columns(tool, table)
    by_media = columns.read()
    if not by_media:
        raise FaceauError(f"{table.place}: there are no rows below the header")
    return [_detections(columns, media, data, layout) for media, data in by_media.items()]


class _Columns:
    """Where a tool's table has what."""

    def __init__(self, tool: Tool, table: Table) -> None:
        self.tool, self.table = tool, table
        matches = filter(None, map(tool.au.fullmatch, table.keys))
        self.au_keys = {(int(au[1]), tool.endings[au[2]]): au[0] for au in matches}
        if not self.au_keys:
            raise FaceauError(
                f"{table.place}: this output of {tool.name} has no action units;"
                " export the detailed log with them"
            )
        self._plain = {key: table.column(key) for key in ("success", *_BOX, *self.au_keys.values())}
        self._plain |= {k: table.header.index(k) if k in table.header else None for k in _NOSE}
        self._plain["face"] = table.column("face id", "face")
        self.frame, self.time = table.column(*tool.frame), table.column(tool.time)
        self._media, self._whole_seconds = table.column("input"), table.column("approx time")

    @cached_property
    def unused(self) -> list[str]:
        """Hundreds of numbered landmarks are listed as one."""
        used = {self.frame, self.time, self._whole_seconds, self._media, *self._plain.values()}
        titles = (title for n, title in enumerate(self.table.header) if title and n not in used)
        return list(dict.fromkeys(re.sub(r"(?<=_)\d+", "*", title) for title in titles))

    def read(self) -> dict[str, dict[str, Values]]:
        """For each media, or for "" if none is named, the values of each column."""
        table = self.table
        person = table.column("participant name"), table.column("analysis index")
        people: set[tuple[str, ...]] = set()
        groups: dict[str, list[dict[str, Values]]] = defaultdict(list)
        for chunk in table.chunks():
            data = self._parse(chunk)
            for (name,), own in chunk.groups(self._media).items():
                groups[unguard_formula(name)].append({key: data[key][own] for key in data})
            if self.tool is FACEREADER and len(people := people | {*chunk.groups(*person)}) > 1:
                raise FaceauError(
                    f"{table.place}: it holds several analyses; export a log for each"
                )
        return {
            media: {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
            for media, parts in groups.items()
        }

    def _parse(self, chunk: Chunk) -> dict[str, Values]:
        table, tool = self.table, self.tool
        data = {key: _values(table, chunk, place, tool) for key, place in self._plain.items()}
        data["frame"] = numbers.values_in(table, chunk, self.frame, numbers.count, required=True)
        data["time"] = numbers.times_in(table, chunk, self.time, required=self.frame is None)
        data["seconds"] = np.full(len(chunk.lines), np.nan)
        with suppress(FaceauError):  # They only serve as a check.
            data["seconds"] = numbers.times_in(table, chunk, self._whole_seconds)
        for (_, kind), key in self.au_keys.items():
            values = data[key] = np.where(data["success"] == 0, np.nan, data[key])
            top = tool.top if kind == "graded" else 1
            # Old versions of OpenFace overshoot their scale a little.
            if (wrong := (values <= -top) | (values > top * (2 if top > 1 else 1))).any():
                cause = (
                    f"{table.header[self._plain[key] or 0]} is {values[wrong][0]:g}; use 0–{top}"
                )
                raise table.error(chunk.lines[int(wrong.argmax())], cause)
        return data


def _detections(
    columns: _Columns, media: str, data: dict[str, Values], layout: Layout
) -> Detections:
    tool, table, frames = columns.tool, columns.table, data["frame"]
    by_au: dict[int, dict[str, Values]] = defaultdict(dict)
    for (au, kind), key in sorted(columns.au_keys.items()):
        by_au[au][kind] = data[key]
    levels, scores = np.stack([_curve(tool, **kinds) for kinds in by_au.values()], -1)
    base = layout.frame_base
    if base is None:
        base = 0 if (frames == 0).any() else tool.base
    times = _with_gaps_filled(data["time"], frames)
    times = _seconds(times, frames) if tool is LIBREFACE else times
    times = _unrounded(times) if tool is FACEREADER else times
    untimed = columns.frame is None and columns.time is None
    named_above = (row for row in table.above if len(row) > 1 and key_of(row[0]) == "filename")
    found = Detections(
        table.place,
        tool,
        media or next((text_at(row, 1) for row in named_above), ""),
        table.sheet,
        list(by_au),
        columns.unused,
        one_picture=untimed and ("face" in table.keys or len(times) == 1),
        numbers=frames - base,
        times=times,
        seconds=data["seconds"],
        faces=data["face"],
        centres=_centres(data),
        levels=levels,
        scores=scores,
    )
    # FaceReader follows one face, so a second row with one time is no other person.
    return found.rows(np.unique(times, return_index=True)[1]) if tool is FACEREADER else found


def _centres(data: Mapping[str, Values]) -> Values:
    """The tip of the nose, or else the middle of the face's box."""
    x, y, width, height = (data[key] for key in _BOX)
    nose = np.column_stack([data[key] for key in _NOSE])
    return np.where(np.isnan(nose), np.column_stack([x + width / 2, y + height / 2]), nose)


def _values(table: Table, chunk: Chunk, column: int | None, tool: Tool) -> Values:
    def value(text: str) -> float:
        word = unguard_formula(text).lower()
        if _FAILED.fullmatch(word):
            return math.nan
        return tool.words[word] if word in tool.words else numbers.number(text)

    with suppress(FaceauError):  # Plain numbers are read much faster.
        return numbers.values_in(table, chunk, column, numbers.number)
    return numbers.values_in(table, chunk, column, value)


def _with_gaps_filled(times: Values, frames: Values) -> Values:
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
