"""Datavyu's CSV export: its columns side by side, each as `NAME.ordinal`, `NAME.onset`,
`NAME.offset` and a `NAME.CODE` for each of its codes."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import GRADE_OF_DIGIT, Entry, EventFile, Timing
from faceau_gui.formats.players import tiers
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.table import MISSING, Table, text_at

_DETAILS = ("intensity", "side")
_UNFILLED = re.compile(r"<.*>")  # Datavyu writes the code's name in place of no value


def is_header(keys: Sequence[str]) -> bool:
    return bool(_starts(keys))


def is_saved_project(keys: Sequence[str]) -> bool:
    """There each column starts with a line such as `face (MATRIX,true,)`."""
    types = " matrix", " text", " nominal", " float", " integer"
    return len(keys) > 1 and keys[0].endswith(types) and keys[1] in ("true", "false")


def read(table: Table) -> EventFile:
    if "nframe" in table.keys:
        # It leaves out the cells of an empty column, so later ones stand under wrong titles.
        raise FaceauError(f"{table.place}: this is Datavyu's export by frame; export it by cell")
    rows, recording = list(table.rows()), Played(session=table.sheet)
    by_tier: dict[str, list[Entry]] = defaultdict(list)
    used: set[int] = set()
    for start in _starts(table.keys):
        prefix = table.header[start][: -len("ordinal")]
        column = prefix[:-1]
        codes = {
            n: title.removeprefix(prefix)
            for n, title in enumerate(table.header)
            if n > start + 2 and title.startswith(prefix)
        }
        used |= {start, start + 1, start + 2, *codes}
        named = [n for n, code in codes.items() if code.lower() not in _DETAILS]
        if tiers.is_an_au(column):
            named = list(codes)[:1]
        for line, cells in (row for row in rows if row[1][start + 1].upper() not in MISSING):
            when = Timing(
                *(numbers.required_at(table, line, cells, start + n, _time) for n in (1, 2))
            )
            if when.onset > when.offset == 0:  # a cell's offset is 0 until it is set
                when = Timing(when.onset, math.inf)
            values = {n: _value(text_at(cells, n), code) for n, code in codes.items()}
            details = tuple(value for n, value in values.items() if value and n not in named)
            for n in named:
                if values[n] or tiers.is_an_au(column):
                    own = len(named) > 1 or tiers.is_an_au(codes[n]) or codes[n].lower() == "au"
                    tier = codes[n] if own and not tiers.is_an_au(column) else column
                    where = f"line {line}, {table.header[n]}"
                    by_tier[tier].append(
                        Entry(values[n], None, when, where, details, recording=recording)
                    )
    entries = [entry for tier, some in by_tier.items() for entry in tiers.name_by_tier(tier, some)]
    return EventFile(table.place, entries, [], table.unused(used, rows), sheet=table.sheet)


def _starts(keys: Sequence[str]) -> list[int]:
    return [
        n
        for n, key in enumerate(keys)
        if key.endswith(" ordinal")
        and list(keys[n + 1 : n + 3]) == [key[: -len("ordinal")] + e for e in ("onset", "offset")]
    ]


def _time(text: str) -> float:
    return numbers.seconds(text) if ":" in text else numbers.count(text) / 1000


def _value(text: str, code: str) -> str:
    value = (
        ""
        if text.upper() in MISSING or _UNFILLED.fullmatch(text)
        else numbers.without_zero_decimals(text)
    )
    return GRADE_OF_DIGIT.get(value, value) if code.lower() == "intensity" else value
