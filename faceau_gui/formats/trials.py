"""A study's design: a row per trial, with its condition and any further factors."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Entry, Layout, Recording
from faceau_gui.formats.sheets.columns import (
    MEDIA_TITLES,
    SUBJECT_TITLES,
    TIME_TITLES,
    roles_in,
    without_totals,
)
from faceau_gui.formats.sheets.times import SheetTimes
from faceau_gui.formats.table import MISSING, Table, text_at, xml_text

_TIMES = {role: f"(trial )?({TIME_TITLES[role]})" for role in ("onset", "offset", "duration")}
_TITLES = {
    "media": MEDIA_TITLES,
    "trial": ("trial", "trial index"),
    "condition": ("condition", "cond", "trial type"),
    "subject": SUBJECT_TITLES,
}
ROLES = (*_TITLES, *_TIMES)


class HoldsTrials(FaceauError):
    """A sheet of trials was given where codes were expected."""


@dataclass(frozen=True)
class TrialRow:
    entry: Entry  # its name may be empty
    condition: str
    factors: Mapping[str, str]


@dataclass(frozen=True)
class TrialSheet:
    place: str
    rows: Sequence[TrialRow]
    notes: Sequence[str]
    unused: Sequence[str]  # columns


def is_header(keys: Sequence[str], chosen: Mapping[str, str]) -> bool:
    found = roles_in(keys, chosen, _TITLES, _TIMES)
    named = "trial" in found or "condition" in found
    timed = "onset" in found and ("offset" in found or "duration" in found)
    return named and timed and all(key in keys for key in found.values())


def is_design(keys: Sequence[str]) -> bool:
    """Whether it has every column that a sheet of trials would."""
    return is_header(keys, {}) and {"trial", "condition"} <= roles_in(keys, {}, _TITLES).keys()


def read(table: Table, layout: Layout) -> TrialSheet:
    if {"notation", "origin"} <= {*table.keys}:
        raise FaceauError(f"{table.place}: this is a table of codes, and not of trials")
    found = roles_in(table.keys, layout.columns, _TITLES, _TIMES)
    at = {role: n for role, key in found.items() if (n := table.column(key)) is not None}
    rows, notes = without_totals(list(table.rows()))
    # A remark under the table has no onset and so is no trial.
    timed = [row for row in rows if row[1][at["onset"]].upper() not in MISSING]
    times = SheetTimes.of(table, at, timed, layout, _TIMES)
    # Other columns of times, such as the same onsets in seconds, are no factors.
    factors = {
        _plain(table.header[n]): table.column(key)
        for n, key in enumerate(table.keys)
        if key and n not in at.values() and not roles_in([key], {}, {}, _TIMES)
    }

    def text(cells: Sequence[str], column: int | None) -> str:
        """`null`, `none` and NA (negative affect) are conditions. In a factor, NA is R's gap."""
        value = _plain(numbers.without_zero_decimals(text_at(cells, column)))
        if value == "NA" and column in at.values():
            return value
        return "" if value in MISSING or value in ("NaN", "nan") else value

    def trial(line: int, cells: list[str]) -> TrialRow:
        if "offset" not in at:
            numbers.required_at(table, line, cells, at["duration"])
        frames, seconds = times.read(line, cells)
        entry = Entry(
            text(cells, at.get("trial")),
            frames,
            seconds,
            marks=times.marks(cells, frames),
            where=f"line {line}",
            recording=Recording(text_at(cells, at.get("media")), table.sheet),
            subject=text(cells, at.get("subject")),
        )
        levels = {title: level for title, n in factors.items() if (level := text(cells, n))}
        return TrialRow(entry, text(cells, at.get("condition")), levels)

    notes.append(times.note)
    if blank := sorted({line for line, _ in rows} - {line for line, _ in timed}):
        notes.append(f"Rows with no onset are passed over: {len(blank)}, from line {blank[0]}.")
    if "condition" not in at:
        notes.append("There is no condition column; choose one (--column condition=TITLE).")
    used = {*(at.get(role) for role in _TITLES), *times.at.values(), *factors.values()}
    return TrialSheet(table.place, [trial(*row) for row in timed], notes, table.unused(used, rows))


def _plain(text: str) -> str:
    """One line, with accents spelled one way, so that one condition never becomes two."""
    return " ".join(xml_text(unicodedata.normalize("NFC", text)).split())
