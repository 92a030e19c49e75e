"""BORIS's binary table: a row for each moment of one subject, and a column for each behaviour."""

import re
from collections.abc import Iterator
from itertools import groupby

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Entry, EventFile, Timing
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.table import Table

_AU = re.compile(r"(?i)[lr]?au[ _]?\d+")
_WITH_MODIFIERS = re.compile(r"(.+?) \((.+)\)")
_ROUNDING = 0.0015  # seconds by which two steps may differ


def is_header(keys: list[str]) -> bool:
    return keys[:1] == ["time"] and "frame" not in keys and any(map(_AU.match, keys))


def read(table: Table) -> EventFile:
    """A row holds until the next. Its cells count a behaviour's events, so 2 is no intensity."""
    rows = list(table.rows())
    times = [numbers.required_at(table, line, cells, 0) for line, cells in rows]
    if len(times) < 2:
        raise FaceauError(f"{table.place}: a binary table needs two rows, to show its interval")
    step = times[1] - times[0]
    for (line, _), before, time in zip(rows[1:], times, times[1:], strict=False):
        if time <= before or abs(time - before - step) > _ROUNDING:
            raise table.error(line, "the times of a BORIS binary table rise in even steps")
    edges, recording = [*times, times[-1] + step], Played(session=table.sheet)

    def state(line: int, text: str) -> str:
        if not re.fullmatch(r"\d*", count := numbers.without_zero_decimals(text)):
            cause = "a BORIS binary table holds whole numbers, and a detector's scores are no codes"
            raise table.error(line, f"{text!r} cannot be read; {cause}")
        return count and ("present" if count.strip("0") else "absent")

    def runs(column: int, title: str) -> Iterator[Entry]:
        found = _WITH_MODIFIERS.fullmatch(title)
        name, modifiers = (found[1], tuple(found[2].split("|"))) if found else (title, ())
        stop = 0
        for kind, run in groupby(state(line, cells[column]) for line, cells in rows):
            first, stop = stop, stop + len(list(run))
            # Where there is no `smile`, any one of its AUs may still be there.
            if kind == "present" or (kind and _AU.fullmatch(name)):
                words = modifiers if kind == "present" else (kind,)
                yield Entry(
                    name,
                    seconds=Timing(edges[first], edges[stop]),
                    where=f"line {rows[first][0]}",
                    details=tuple(word for word in words if word != "None"),
                    recording=recording,
                )

    titles = list(enumerate(table.header))[1:]
    entries = [entry for column, title in titles if title for entry in runs(column, title)]
    note = (
        f"This is read as a BORIS binary table, in which each row holds for {step:g} s."
        " It does not say whether its observation had a time offset or several media."
    )
    return EventFile(
        table.place,
        entries,
        [note],
        table.unused({0, *(n for n, t in titles if t)}, rows),
        rest="stated",
    )
