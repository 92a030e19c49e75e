"""The times in a sheet that people typed: their unit, and each row's onset, apex and offset."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.delimited import Row
from faceau_gui.formats.entries import Layout, Mark, Timing, Unit
from faceau_gui.formats.sheets.columns import TIME_TITLES, UNIT_WORDS, time_word
from faceau_gui.formats.table import Table

_LIKE_MILLISECONDS = 200
_RATE_TITLES = ("fps", "frame rate", "framerate", "frames per second")


@dataclass(frozen=True)
class SheetTimes:
    table: Table
    at: Mapping[str, int]  # the column of each role in TIME_TITLES that is read
    unit: Unit
    base: int
    units: Mapping[str, Unit]  # of each role, as a duration may have its own
    beside: Mapping[str, int]  # columns that time the frames of an onset or offset, or give a rate

    @classmethod
    def of(
        cls,
        table: Table,
        roles: Mapping[str, int],
        rows: Sequence[Row],
        layout: Layout,
        titles: Mapping[str, str] = TIME_TITLES,
    ) -> "SheetTimes":
        at = {role: roles[role] for role in TIME_TITLES if role in roles}
        stated = _unit(table, at["onset"])
        if table.place.endswith("_events.tsv"):  # BIDS, whose times are always seconds
            stated = stated or ("seconds" if {"onset", "duration"} <= {*table.keys} else None)
        unit = layout.unit or stated or _unit_of_values(table, rows, at)
        units: dict[str, Unit] = dict.fromkeys(at, unit)
        for role, column in list(at.items())[1:]:
            if (own := _unit(table, column)) not in (None, unit, stated):
                if role == "duration" and "offset" in at:
                    del at[role]
                elif "frames" in (own, unit):
                    raise FaceauError(f"{table.place}: {table.header[column]} is not in {unit}")
                else:
                    units[role] = "seconds" if own == "seconds" else "milliseconds"
        beside: dict[str, int] = {}
        for role in filter(at.__contains__, ("onset", "offset")):
            word = time_word(titles[role], table.keys[at[role]])
            for n, key in enumerate(table.keys):
                if n in roles.values() or not (other := time_word(titles[role], key)):
                    continue
                if unit == "frames" and _unit(table, n) != unit and "frame" in table.keys[at[role]]:
                    beside.setdefault(role, n)
                elif other != word and role not in layout.columns:
                    _refuse_rival(table, rows, role, at[role], n)
        if unit == "frames" and (rate := table.column(*_RATE_TITLES)) is not None:
            beside["rate"] = rate
        return cls(table, at, unit, layout.frame_base or 0, units, beside)

    @property
    def note(self) -> str:
        return f"Times are read as {self.unit}{f' from {self.base}' * (self.unit == 'frames')}."

    def read(self, line: int, cells: Sequence[str]) -> tuple[Timing | None, Timing | None]:
        """A row's frames, or else its seconds."""
        table, at, unit = self.table, self.at, self.unit

        def value(role: str) -> float | None:
            own = self.units.get(role, unit)
            read = numbers.required_at if role == "onset" else numbers.value_at
            reader = numbers.seconds if own == "seconds" else numbers.count
            found = read(table, line, cells, at.get(role), reader)
            return found / 1000 if found and own == "milliseconds" else found

        onset, apex, offset = value("onset") or 0, value("apex"), value("offset")
        if "offset" not in at:
            length = value("duration")
            offset = onset if length is None else onset + length - (unit == "frames")
        edges = onset, math.inf if offset is None else offset, *([] if apex is None else [apex])
        if unit == "frames":
            return Timing(*(edge - self.base for edge in edges)), None
        return None, Timing(*edges)

    def marks(self, cells: Sequence[str], frames: Timing | None) -> tuple[Mark, ...]:
        """The times that a row gives for its frame numbers. They only serve as a check."""
        marks = []
        edges = {"onset": frames.onset, "offset": frames.offset} if frames and self.beside else {}
        for role, frame in edges.items():
            with suppress(KeyError, ValueError, ZeroDivisionError):
                if (column := self.beside.get(role)) is None:
                    marks.append((frame, frame / numbers.number(cells[self.beside["rate"]])))
                else:
                    scale = 1000 if _unit(self.table, column) == "milliseconds" else 1
                    marks.append((frame, numbers.seconds(cells[column]) / scale))
        return tuple(mark for mark in marks if math.isfinite(mark[0]))


def _refuse_rival(table: Table, rows: Sequence[Row], role: str, one: int, other: int) -> None:
    """Beside `Onset`, a `Start` may be the trial's."""
    if any(cells[other] not in ("", cells[one]) for _, cells in rows):
        raise FaceauError(
            f"{table.place}: the {role} could be in {table.header[one]} or in"
            f" {table.header[other]}; choose the column (--column {role}=TITLE)"
        )


def _unit(table: Table, column: int) -> Unit | None:
    key = table.keys[column]
    for unit in ("frames", "seconds", "milliseconds"):
        if re.search(rf"\b({UNIT_WORDS[unit]})$", key):
            return unit
    return "frames" if "frame" in key else None


def _unit_of_values(table: Table, rows: Sequence[Row], at: Mapping[str, int]) -> Unit:
    place, length = table.place, None if "offset" in at else at.get("duration")
    texts = [cells[n] for _, cells in rows for n in at.values() if re.search(r"\d", cells[n])]
    broken = [text for text in texts if not re.fullmatch(r"\d+([.,]00?)?", text)]
    grouped = len(broken) < len(texts) and all(map(numbers.MAYBE_THOUSANDS.fullmatch, broken))
    if texts and (not broken or grouped):
        raise FaceauError(
            f"{place}: a time such as {(broken or texts)[0]} could be frames or seconds;"
            " choose the unit (--unit), or put it in the header, as in `onset (frame)`"
        )
    lengths = [] if length is None or _unit(table, length) else [cells[length] for _, cells in rows]
    if lengths and all(text.isdigit() and float(text) >= _LIKE_MILLISECONDS for text in lengths):
        raise FaceauError(
            f"{place}: a duration such as {lengths[0]} could be seconds or milliseconds; choose the"
            " unit (--unit), or put it in the header, as in `duration (ms)`"
        )
    return "seconds"
