"""The Observer XT's export of event logs."""

from dataclasses import replace

from faceau_gui.formats import numbers
from faceau_gui.formats.entries import Entry, EventFile, Timing, pair_edges
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.table import Table, key_of, text_at

_TIMES = ("time relative sf", "time relative hmsf")


def is_header(keys: list[str]) -> bool:
    return "behavior" in keys and any(key in keys for key in _TIMES)


def read(table: Table) -> EventFile:
    """A start row holds its event's duration, so the stop row would count the event twice."""
    start, duration = table.column(*_TIMES), table.column("duration sf")
    name, kind, session, subject, comment = map(
        table.column, ("behavior", "event type", "observation", "subject", "comment")
    )
    modifiers = [n for n, key in enumerate(table.keys) if key.startswith("modifier")]
    entries, edges, rows = [], [], list(table.rows())
    for line, cells in rows:
        if not text_at(cells, name):  # a comment, or a mark of the observation itself
            continue
        time = numbers.required_at(table, line, cells, start)
        entry = Entry(
            numbers.without_zero_decimals(text_at(cells, name)),
            seconds=Timing(time, time),
            where=f"line {line}",
            details=tuple(
                filter(None, (numbers.without_zero_decimals(cells[n]) for n in modifiers))
            ),
            recording=Played(session=text_at(cells, session) or table.sheet),
            subject=text_at(cells, subject),
            comment=text_at(cells, comment),
        )
        edge = key_of(text_at(cells, kind)).removeprefix("state ")
        if edge not in ("start", "stop", "point", "point event"):
            cause = "use State start, State stop or State point"
            raise table.error(line, f"Event_Type is {text_at(cells, kind)!r}; {cause}")
        if edge in ("start", "stop") and duration is None:
            edges.append((edge == "start", entry))
        elif edge != "stop":
            length = numbers.value_at(table, line, cells, duration)
            if length is None:
                length = float("inf") if edge == "start" else 0
            entries.append(replace(entry, seconds=Timing(time, time + length)))
    unused = table.unused(
        {start, duration, name, kind, session, subject, comment, *modifiers}, rows
    )
    return EventFile(table.place, entries + pair_edges(edges), unused=unused)
