"""A row per code: our events table, and a coder's own sheet of onsets and offsets."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import State
from faceau_gui.formats import numbers
from faceau_gui.formats.delimited import Row
from faceau_gui.formats.entries import (
    GRADE_OF_DIGIT,
    ORIGINS,
    SIDE_WORDS,
    Code,
    Entry,
    EventFile,
    Layout,
    Recording,
    Timing,
    Unit,
)
from faceau_gui.formats.table import MISSING, Table, as_text, key_of, text_at, write_table

HEADER = (
    *("media", "subject", "coder", "au", "state", "notation", "side", "intensity"),
    *("onset_frame", "apex_frame", "offset_frame", "onset_time", "apex_time", "offset_time"),
    *("duration", "origin", "intensity_by_frame", "comment"),
)
_TIME_TITLES = {
    "onset": "onset|start|begin|first|from",
    "apex": "apex|peak",
    "offset": "offset|end|stop|last|to",
    "duration": "duration",
}
_UNIT_WORDS: dict[Unit, str] = {
    "frames": "frames?( (no|nr|number))?|f",
    "milliseconds": "ms|msec|milliseconds",
    "seconds": "s|secs?|seconds|((hh? )?mm? ss|ss)( ms| msec| f+)?",
}
_TITLES = {
    "code": (
        *("notation", "code", "codes", "facs", "facs code", "facs codes", "au", "aus", "au code"),
        *("au codes", "action unit", "action units", "score", "behavior", "behaviour", "event"),
        *("label", "annotation"),
    ),
    "intensity": ("intensity",),
    "side": ("side", "laterality"),
    "state": ("state",),
    "media": ("media", "video", "file", "filename", "file name", "video file", "clip", "recording"),
    "subject": ("subject", "participant"),
    "coder": ("coder", "rater", "annotator"),
    "comment": ("comment", "comments", "note", "notes", "remarks"),
}
_NO_SIDE = ("0", "-", "–", "no", "none", "false", "both", "bilateral", "symmetric")
ROLES = (*_TIME_TITLES, *_TITLES)
_ANY_UNIT = "|".join(("time", *_UNIT_WORDS.values()))


def is_header(keys: list[str], chosen: Mapping[str, str]) -> bool:
    found = _titles(keys, chosen)
    return "onset" in found and "code" in found and all(key in keys for key in found.values())


def read(table: Table, layout: Layout) -> EventFile:
    at = {role: table.column(key) for role, key in _titles(table.keys, layout.columns).items()}
    origin, grades = table.column("origin"), table.column("intensity by frame")
    ours = "notation" in table.keys and origin is not None
    rows = list(table.rows())
    coded = [row for row in rows if text_at(row[1], at["code"]).upper() not in MISSING]
    times = [column for role in _TIME_TITLES if (column := at.get(role)) is not None]
    unit = layout.unit or _unit(table, times[0]) or _unit_of_values(table, coded, times)
    base = layout.frame_base or 0
    for role in ("apex", "offset", "duration"):
        if (column := at.get(role)) is not None and _unit(table, column) not in (None, unit):
            if role == "duration" and "offset" in at:
                del at[role]
            elif not layout.unit:
                raise FaceauError(f"{table.place}: {table.header[column]} is not in {unit}")

    def timing(line: int, cells: list[str]) -> Timing:
        reader = numbers.seconds if unit == "seconds" else numbers.count
        onset = numbers.required_at(table, line, cells, at["onset"], reader)
        apex, offset = (
            numbers.value_at(table, line, cells, at.get(role), reader)
            for role in ("apex", "offset")
        )
        if "offset" not in at:
            length = numbers.value_at(table, line, cells, at.get("duration"), reader)
            offset = onset if length is None else onset + length - (unit == "frames")
        zero, scale = base * (unit == "frames"), 1000 if unit == "milliseconds" else 1
        edges = onset, math.inf if offset is None else offset, *([] if apex is None else [apex])
        return Timing(*((edge - zero) / scale for edge in edges))

    def entry(line: int, cells: list[str]) -> Entry:
        text = {role: text_at(cells, at.get(role)) for role in _TITLES}
        if text["state"].lower() not in ("", *State):
            cause = "use present, absent or unscorable, or leave the column out (--column state=)"
            raise table.error(line, f"the state is {text['state']!r}; {cause}")
        when, side, grade = (
            timing(line, cells),
            _side(text["side"]),
            numbers.whole(text["intensity"]),
        )
        # In a column of its own, a digit is an intensity, and not present or absent.
        grade = GRADE_OF_DIGIT.get(grade, grade)
        per_frame = text_at(cells, grades).upper()
        return Entry(
            numbers.whole(text["code"]),
            frames=when if unit == "frames" else None,
            seconds=None if unit == "frames" else when,
            where=f"line {line}",
            details=tuple(d for d in (side, grade, text["state"]) if d.upper() not in MISSING),
            grades="" if per_frame in MISSING else per_frame,
            recording=Recording(text["media"], "" if text["media"] else table.sheet),
            subject=text["subject"],
            coder=text["coder"],
            origin=ORIGINS.get(text_at(cells, origin).lower()),
            comment=text["comment"],
        )

    notes = [] if ours else [f"Times are read as {unit}{f' from {base}' * (unit == 'frames')}."]
    if "offset" not in at and "duration" not in at:
        notes.append("There is no offset column, so each event is one frame long.")
    if blank := sorted({line for line, _ in rows} - {line for line, _ in coded}):
        notes.append(f"Rows with no code are passed over: {len(blank)}, from line {blank[0]}.")
    used = {*at.values(), origin, grades}
    unused = [t for n, t in enumerate(table.header) if n not in used and t.lower() not in HEADER]
    return EventFile(table.place, [entry(*row) for row in coded], notes, list(filter(None, unused)))


def values(code: Code) -> list[object]:
    """One row under HEADER, with None where there is no value."""
    entry, frames, seconds = code.entry, code.frames, code.seconds
    times: list[float | None] = [None] * 4
    if seconds is not None:
        times = [seconds.onset, seconds.apex, seconds.offset, seconds.offset - seconds.onset]
    return [
        *(entry.recording.media, entry.subject, entry.coder, code.term.au, str(code.state)),
        code.notation if code.state is State.PRESENT else f"AU{code.term.au} {code.state}",
        *(code.term.side, code.term.intensity, frames.onset, frames.apex, frames.offset),
        *(None if time is None else round(time, 6) for time in times),
        *(str(entry.origin), entry.grades, entry.comment),
    ]


def write(path: Path, codes: Iterable[Code]) -> None:
    rows = ([as_text(v) if isinstance(v, str) else v for v in values(code)] for code in codes)
    write_table(path, HEADER, rows)


def _side(text: str) -> str:
    """A `0` or an `x` in this column says nothing of whether the AU is present."""
    word = SIDE_WORDS.get(text.upper(), numbers.whole(text).lower())
    if word in _NO_SIDE or word.upper() in MISSING:
        return ""
    return word if word in SIDE_WORDS.values() else f"side {text}"


def _titles(keys: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The key of each role's column. Frames are exact, so they come before times."""
    found = {role: key_of(title) for role, title in chosen.items()}
    free = [key for key in keys if key not in found.values()]
    for role, words in _TIME_TITLES.items():
        fits = (
            k
            for k in free
            if re.fullmatch(rf"(frame |time )?({words})( (in )?({_ANY_UNIT})){{,4}}", k)
        )
        found.setdefault(role, min(fits, key=lambda key: "frame" not in key, default=""))
    for role, titles in _TITLES.items():
        found.setdefault(role, next((title for title in titles if title in free), ""))
    return {role: key for role, key in found.items() if key}


def _unit(table: Table, column: int) -> Unit | None:
    key = table.keys[column]
    for unit in ("frames", "seconds", "milliseconds"):
        if re.search(rf"\b({_UNIT_WORDS[unit]})$", key):
            return unit
    return "frames" if "frame" in key else None


def _unit_of_values(table: Table, rows: Sequence[Row], columns: Sequence[int]) -> Unit:
    texts = [cells[n] for _, cells in rows for n in columns if re.search(r"\d", cells[n])]
    broken = [text for text in texts if not re.fullmatch(r"\d+([.,]00?)?", text)]
    grouped = len(broken) < len(texts) and all(map(numbers.MAYBE_THOUSANDS.fullmatch, broken))
    if texts and (not broken or grouped):
        raise FaceauError(
            f"{table.place}: a time such as {(broken or texts)[0]} could be frames or seconds;"
            " choose the unit (--unit), or put it in the header, as in `onset (frame)`"
        )
    return "seconds"
