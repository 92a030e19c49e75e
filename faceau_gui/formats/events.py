"""A row per code: our events table, and a coder's own sheet of onsets and offsets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import State
from faceau_gui.formats import numbers, trials
from faceau_gui.formats.delimited import Row
from faceau_gui.formats.entries import (
    DESIGN,
    GRADE_OF_DIGIT,
    ORIGINS,
    SIDE_WORDS,
    Code,
    Entry,
    EventFile,
    Layout,
    Recording,
)
from faceau_gui.formats.players import elan_text, tiers
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.sheets import code_column
from faceau_gui.formats.sheets.columns import (
    CODER_TITLES,
    MEDIA_TITLES,
    SUBJECT_TITLES,
    TIME_TITLES,
    fitting_keys,
    roles_in,
    without_totals,
)
from faceau_gui.formats.sheets.times import SheetTimes
from faceau_gui.formats.table import MISSING, Table, guard_formula, key_of, text_at, write_table

HEADER = (
    *("media", "subject", "coder", "au", "state", "notation", "side", "intensity"),
    *("onset_frame", "apex_frame", "offset_frame", "onset_time", "apex_time", "offset_time"),
    *("duration", "origin", "intensity_by_frame", "comment"),
)
_TITLES = {
    "code": code_column.TITLES,
    "intensity": ("intensity", "au intensity"),
    "side": ("side", "laterality", "au side"),
    "state": (
        *("state", "present", "presence", "is present", "au present", "au presence", "active"),
        *("occurrence", "occurred", "occurs", "observed", "seen", "shown", "absent"),
    ),
    "media": MEDIA_TITLES,
    "subject": SUBJECT_TITLES,
    "coder": CODER_TITLES,
    "comment": ("comment", "comments", "note", "notes", "remarks"),
}
_NO_SIDE = ("0", "-", "–", "no", "none", "false", "both", "bilateral", "symmetric")
_STATES = {str(state): state for state in State}
_YES, _NO = ("yes", "y", "true", "1", "+"), ("no", "n", "false", "0", "not present")
SHEET = "sheet"  # as the coder's column, it stands for each sheet's name
ROLES = (*TIME_TITLES, *_TITLES)


def is_header(keys: list[str], chosen: Mapping[str, str]) -> bool:
    return is_sheet(keys, chosen) or (not chosen and elan_text.is_header(keys))


def read(table: Table, layout: Layout) -> EventFile:
    # A tier may have a title that a sheet's column has, such as `FACS`.
    exported = _from_elan(table) and not layout.columns and elan_text.is_header(table.keys)
    if exported or not is_sheet(table.keys, layout.columns):
        return elan_text.read(table, layout)
    return _read_sheet(table, layout)


def _from_elan(table: Table) -> bool:
    return any(title.lower().startswith("begin time - ") for title in table.header)


def is_sheet(keys: list[str], chosen: Mapping[str, str]) -> bool:
    found = _titles(keys, chosen)
    return "onset" in found and "code" in found and all(key in keys for key in found.values())


def _read_sheet(table: Table, layout: Layout) -> EventFile:
    found = _titles(table.keys, layout.columns)
    at = {role: n for role, key in found.items() if (n := table.column(key)) is not None}
    origin, grades = table.column("origin"), table.column("intensity by frame")
    ours = "notation" in table.keys and origin is not None
    rows, notes = without_totals(list(table.rows()))
    if not ours and "code" not in layout.columns:
        taken = {origin, grades, table.column("tier"), *(at[r] for r in at if r != "code")}
        at["code"], rivals = code_column.choose(table, rows, taken)
        notes += filter(None, [rivals])
        _refuse_trials(table, rows, at["code"])
    if "state" not in layout.columns and (state := _state_column(table, rows, at)) is not None:
        at["state"] = state
    coded = [row for row in rows if text_at(row[1], at["code"]).upper() not in MISSING]
    by_sheet = "coder" not in at and key_of(layout.columns.get("coder", "")) == SHEET
    if by_sheet and not table.sheet:
        raise FaceauError(f"{table.place}: it has no column {SHEET}, and no second sheet of codes")
    times = SheetTimes.of(table, at, coded, layout)
    at = {role: n for role, n in at.items() if role in _TITLES}
    kind_of_recording = Played if _from_elan(table) else Recording

    def entry(line: int, cells: list[str]) -> Entry:
        text = {role: text_at(cells, at.get(role)) for role in _TITLES}
        state = _state(table, line, text["state"], at["state"]) if "state" in at else ""
        side, grade = _side(text["side"]), numbers.without_zero_decimals(text["intensity"])
        # In a column of its own, a digit is an intensity, and not present or absent.
        grade = GRADE_OF_DIGIT.get(grade, grade)
        per_frame = text_at(cells, grades).upper()
        frames, seconds = times.read(line, cells)
        return Entry(
            numbers.without_zero_decimals(text["code"]),
            frames,
            seconds,
            marks=times.marks(cells, frames),
            where=f"line {line}",
            details=tuple(d for d in (side, grade, state) if d.upper() not in MISSING),
            grades="" if per_frame in MISSING else per_frame,
            recording=kind_of_recording(text["media"], "" if by_sheet else table.sheet),
            subject=text["subject"],
            coder=table.sheet if by_sheet else text["coder"],
            origin=ORIGINS.get(text_at(cells, origin).lower()),
            comment=text["comment"],
        )

    notes += [] if ours else [times.note]
    if times.at.keys().isdisjoint(("offset", "duration")):
        notes.append("There is no offset column, so each event is one frame long.")
    notes += _notes_on_gaps(rows, coded, at.get("coder"))
    entries, title = [entry(*row) for row in coded], table.header[at["code"]]
    tier = None if tiers.about_the_face(title) else table.column("tier")
    if tier is not None or tiers.is_an_au(title):
        # Under the title AU12, or on that tier, a 3 is an intensity.
        entries = _named_by_tiers([text_at(cells, tier) or title for _, cells in coded], entries)
    repeats = [
        n for n, title in enumerate(table.header) if ours and title.lower() in HEADER + DESIGN
    ]
    unused = table.unused({*at.values(), *times.at.values(), origin, grades, tier, *repeats}, rows)
    sheet = "" if layout.columns.get("coder") == "" else table.sheet
    lanes = _lanes(table, coded, at) if ours else []
    return EventFile(table.place, entries, notes, unused, sheet=sheet, lanes=lanes)


def row_of(code: Code) -> list[object]:
    """One row under HEADER and any design, with None where there is no value."""
    entry, frames, seconds = code.entry, code.frames, code.seconds
    times: list[float | None] = [None] * 4
    if seconds is not None:
        times = [seconds.onset, seconds.apex, seconds.offset, seconds.offset - seconds.onset]
    return [
        *(entry.recording.media, entry.subject, entry.coder),
        *(None if code.lane else code.term.au, str(code.state)),
        code.notation if code.state is State.PRESENT else f"{code.name} {code.state}",
        *(code.term.side, code.term.intensity, frames.onset, frames.apex, frames.offset),
        *(None if time is None else round(time, 6) for time in times),
        *(str(entry.origin), entry.grades, entry.comment),
        *code.design.values(),
    ]


def write(path: Path, codes: Iterable[Code], design: Sequence[str] = ()) -> None:
    rows = ([guard_formula(v) if isinstance(v, str) else v for v in row_of(code)] for code in codes)
    write_table(path, [*HEADER, *design], rows)


def _notes_on_gaps(rows: Sequence[Row], coded: Sequence[Row], coder: int | None) -> Iterator[str]:
    if blank := sorted({line for line, _ in rows} - {line for line, _ in coded}):
        yield f"Rows with no code are passed over: {len(blank)}, from line {blank[0]}."
    nameless = [line for line, cells in coded if not text_at(cells, coder)]
    if 0 < len(nameless) < len(coded):
        yield (
            f"Rows that name no coder are not given to the one above: {len(nameless)},"
            f" from line {nameless[0]}."
        )


def _named_by_tiers(names: Sequence[str], entries: Sequence[Entry]) -> list[Entry]:
    by_tier = defaultdict(list)
    for name, entry in zip(names, entries, strict=True):
        by_tier[name].append(entry)
    return [one for name, some in by_tier.items() for one in tiers.name_by_tier(name, some)]


def _lanes(table: Table, rows: Sequence[Row], at: Mapping[str, int]) -> list[str]:
    """In our own table, a lane that is no AU has an origin and no number."""
    au, origin = table.column("au"), table.column("origin")
    return [
        text_at(cells, at["code"]).removesuffix(f" {text_at(cells, at.get('state'))}")
        for _, cells in rows
        if au is not None and cells[au].upper() in MISSING and text_at(cells, origin) in ORIGINS
    ]


def _refuse_trials(table: Table, rows: Sequence[Row], column: int) -> None:
    """Beside trials and conditions, the plain numbers under `Score` may be anything."""
    title, texts = (
        table.header[column],
        (numbers.without_zero_decimals(cells[column]) for _, cells in rows),
    )
    bare = all(text.isdigit() or text.upper() in MISSING for text in texts)
    if bare and not code_column.is_facial_title(title) and trials.is_design(table.keys):
        raise FaceauError(
            f"{table.place}: this could be a sheet of trials, or of codes with the AUs under"
            f" {title}; choose that column (--column code={title}), or import it as trials"
            " (faceau trials)"
        )


def _state_column(table: Table, rows: Sequence[Row], at: Mapping[str, int]) -> int | None:
    """`Status` and `Value` may hold anything, so they count only if they hold states."""
    taken = [column for role, column in at.items() if role != "state"]
    words = {*_STATES, *_YES, *_NO}
    found = [
        n
        for n, key in enumerate(table.keys)
        if n not in taken
        and (
            fitting_keys("state", _TITLES["state"], [key])
            or (key in ("status", "value") and all(c[n].lower() in words for _, c in rows))
        )
    ]
    if len(found) > 1:
        titles = " or ".join(table.header[n] for n in found)
        raise FaceauError(
            f"{table.place}: {titles} could say if an AU is present; choose (--column state=TITLE)"
        )
    return next(iter(found), None)


def _state(table: Table, line: int, text: str, column: int) -> str:
    word, key = numbers.without_zero_decimals(text).lower(), table.keys[column].split(" ")[0]
    # Under `present`, an empty cell could be a no or an oversight, and an x a tick or a cross.
    if word in _STATES or (not word and key in ("state", "absent")):
        return word
    if word in (*_YES, *_NO):
        return str(State.PRESENT if (word in _YES) != (key == "absent") else State.ABSENT)
    cause = "use present, absent, unscorable, yes or no, or leave the column out (--column state=)"
    raise table.error(line, f"the state is {text!r} (column {table.header[column]}); {cause}")


def _side(text: str) -> str:
    """A `0` or an `x` in this column says nothing of whether the AU is present."""
    word = SIDE_WORDS.get(text.upper(), numbers.without_zero_decimals(text).lower())
    if word in _NO_SIDE or word.upper() in MISSING:
        return ""
    return word if word in SIDE_WORDS.values() else f"side {text}"


def _titles(keys: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    if key_of(chosen.get("coder", "")) == SHEET and SHEET not in keys:
        chosen = {**chosen, "coder": ""}
    return roles_in(keys, chosen, _TITLES)
