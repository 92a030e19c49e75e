"""BORIS: aggregated events (a row per event) and tabular events (a row per start and stop)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from faceau_gui.facs.notation import Term
from faceau_gui.facs.spans import State, joined_comments
from faceau_gui.formats import numbers
from faceau_gui.formats.entries import (
    APEX,
    SIDE_WORDS,
    Code,
    Entry,
    EventFile,
    Timing,
    pair_edges,
    whole_milliseconds,
)
from faceau_gui.formats.players import boris_binary
from faceau_gui.formats.players.played import NO_SUBJECT, Played
from faceau_gui.formats.table import Table, guard_formula, key_of, text_at, write_table

_HEADER = (
    *("Observation id", "Media file name", "Coder", "Subject", "Behavior", "Behavioral category"),
    *("Modifier #1", "Modifier #2", "Behavior type", "Start (s)", "Stop (s)", "Duration (s)"),
    *("Comment start", "Comment stop"),
)
_LANE = "no AU"  # the category of a lane that is none
_PART_OF_LANE = re.compile(r" (absent|unscorable|apex|intensity)$")
_NO_MEDIA = ("na", "live", "not found")


def is_header(keys: list[str]) -> bool:
    return _lists_events(keys) or boris_binary.is_header(keys)


def _lists_events(keys: list[str]) -> bool:
    tabular = "time" in keys and ("status" in keys or "behavior type" in keys)
    return "behavior" in keys and (tabular or {"start s", "stop s"} <= set(keys))


def read(table: Table) -> EventFile:
    if not _lists_events(table.keys):
        return boris_binary.read(table)
    column = table.column
    start, stop = column("start s", "time"), column("stop s")
    status = column("status", "behavior type")
    name, subject, coder = column("behavior"), column("subject"), column("coder")
    media = column("media file name", "media file path", "media file", "media")
    session, offset = column("observation id"), column("time offset s")
    total = column("total length", "media duration s")
    source = column("source")
    modifiers = [n for n, key in enumerate(table.keys) if key.startswith("modifier")]
    comments = [n for n, key in enumerate(table.keys) if key.startswith("comment")]
    # Old tabular files describe their one observation above the header.
    above = {key_of(cells[0]): cells[1] for cells in table.above if len(cells) > 1}
    queued = tuple(c[1] for c in table.above if len(c) > 1 and key_of(c[0]) == "player 1")
    entries, edges, rows = [], [], list(table.rows())
    for line, cells in rows:
        if not text_at(cells, name):  # a total, or a row of units
            continue
        time = numbers.required_at(table, line, cells, start)
        try:
            shift = -numbers.seconds(text_at(cells, offset) or above.get("time offset s") or "0")
        except ValueError as error:
            raise table.error(line, f"the time offset cannot be read; {error}") from None
        playlist = _playlist(text_at(cells, source)) or queued
        lengths = _lengths(text_at(cells, total))
        recording = Played(
            "" if text_at(cells, media).casefold() in _NO_MEDIA else text_at(cells, media),
            text_at(cells, session) or above.get("observation id") or table.sheet,
            shift=shift,
            playlist=playlist,
            length=sum(lengths) or None,
            whole=bool(playlist),
            lengths=lengths if len(lengths) == len(playlist) else (),
        )
        who = text_at(cells, subject)
        entry = Entry(
            numbers.without_zero_decimals(text_at(cells, name)),
            seconds=Timing(time, time),
            where=f"line {line}",
            details=details_in(word for n in modifiers for word in cells[n].split("|")),
            recording=recording,
            subject="" if who.casefold() == NO_SUBJECT.casefold() else who,
            coder=text_at(cells, coder),
            comment=joined_comments(*(text_at(cells, n) for n in comments)),
        )
        kind = text_at(cells, status).upper()
        if kind == "POINT":
            entries.append(entry)
        elif stop is not None:
            unpaired = "UNPAIRED" in map(str.upper, cells)
            end = None if unpaired else numbers.value_at(table, line, cells, stop)
            entries.append(
                replace(entry, seconds=Timing(time, float("inf") if end is None else end))
            )
        elif kind in ("START", "STOP"):
            edges.append((time, kind == "START", entry))
        else:
            raise table.error(line, f"the status is {kind!r}; use START, STOP or POINT")
    edges.sort(key=lambda edge: edge[0])
    entries += pair_edges((starts, entry) for _, starts, entry in edges)
    used = {start, stop, status, name, subject, coder, media, session, offset, total, source}
    unused, lanes = table.unused({*used, *modifiers, *comments}, rows), []
    if tuple(table.header) == _HEADER:
        category = column("behavioral category")
        names = (text_at(cells, name) for _, cells in rows if text_at(cells, category) == _LANE)
        unused, lanes = [], [_PART_OF_LANE.sub("", name) for name in names]
    return EventFile(table.place, _with_playlists(entries), unused=unused, lanes=lanes)


def details_in(modifiers: Iterable[str]) -> tuple[str, ...]:
    words = (numbers.without_zero_decimals(word.strip()) for word in modifiers)
    return tuple(word for word in words if word not in ("", "None", "NA"))


def write(path: Path, codes: Iterable[Code]) -> None:
    """Aggregated events. Absences have names of their own, to keep them out of time budgets."""

    def row(code: Code, kind: str, term: Term, timing: Timing, comment: str = "") -> list[object]:
        entry, start = code.entry, whole_milliseconds(timing.onset)
        stop = start if kind == APEX else whole_milliseconds(timing.offset)
        names = entry.recording.media, entry.recording.media, entry.coder, entry.subject
        return [
            *map(guard_formula, names),
            guard_formula(f"{code.name} {kind}".strip()),
            _LANE if code.lane else kind or "present",
            *(term.intensity, SIDE_WORDS.get(term.side, ""), "POINT" if kind == APEX else "STATE"),
            *(start / 1000, stop / 1000, "NA" if kind == APEX else (stop - start) / 1000),
            *(guard_formula(comment), ""),
        ]

    def rows() -> Iterator[list[object]]:
        for code in codes:
            assert code.seconds is not None
            kind = "" if code.state is State.PRESENT else str(code.state)
            yield row(code, kind, code.term, code.seconds, code.entry.comment)
            yield from (row(code, *part) for part in code.parts)

    write_table(path, _HEADER, rows())


def _playlist(source: str) -> tuple[str, ...]:
    """The first player's, from `player #1:a.mp4;b.mp4|player #2:c.mp4`. It has the clock."""
    found = re.match(r"(?i)player #1:([^|]+)", source)
    return tuple(filter(None, map(str.strip, found[1].split(";")))) if found else ()


def _lengths(text: str) -> tuple[float, ...]:
    try:
        return tuple(numbers.number(part.strip()) for part in text.partition("|")[0].split(";"))
    except ValueError:  # a live observation has none
        return ()


def _with_playlists(entries: list[Entry]) -> list[Entry]:
    """Where the file states no playlist, its rows show the media and their order."""
    played: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in sorted(entries, key=lambda entry: entry.seconds.onset if entry.seconds else 0):
        if entry.recording.session and entry.recording.media:
            played[entry.recording.session][entry.recording.media] = None
    playlists = {session: tuple(media) for session, media in played.items()}
    listed = {
        recording: replace(
            recording, playlist=recording.playlist or playlists.get(recording.session, ())
        )
        for recording in {entry.recording for entry in entries}
    }
    return [replace(entry, recording=listed[entry.recording]) for entry in entries]
