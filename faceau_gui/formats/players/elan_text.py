"""ELAN's tab-delimited exports: a row per annotation, or a column per tier.

The header is in the user's language, or missing, but its names for time formats never change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PureWindowsPath
from urllib.parse import unquote

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.delimited import Row
from faceau_gui.formats.entries import Entry, EventFile, Layout, Recording, Timing, Unit
from faceau_gui.formats.players import tiers
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.table import MISSING, NoHeader, Table, text_at

_TIME_TITLE = re.compile(r"(.+?) (hh mm ss ms|ss msec|msec|hh mm ss ff.*|pal|pal 50|ntsc|smpte.*)")
_DURATION = re.compile(r"dur|dauer|duur")
_FORMATS = ("ss msec", "msec", "hh mm ss ms")  # a spreadsheet rounds the last when it saves
_TIME_KEY = re.compile(r"(?:(\d+) )??(?:(\d+) )??(\d+)(?: (\d{1,3}))?", re.ASCII)
_DECIMALS = [False, True, True]
_LINKED_MEDIA = re.compile(r"#|file:")  # lines that ELAN may put first
_LINK = re.compile(r"#?(file:.+?) -- offset: (-?\d{1,12})")


@dataclass(frozen=True)
class _Times:
    begin: int
    end: int
    per_second: int
    columns: Sequence[int]  # all that hold a time, in any format


def is_header(keys: Sequence[str]) -> bool:
    """Where there is no header, the first annotation stands in for it."""
    return _has_titles(keys) or _time_columns(keys) is not None


def read(table: Table, layout: Layout) -> EventFile:
    titled = _has_titles(table.keys)
    if titled:
        from_elan = sum(" - " in title for title in table.header) > 1
    else:
        from_elan = all(_LINKED_MEDIA.match(cells[0]) for cells in table.above)
    if not from_elan:
        raise NoHeader(
            f"{table.place}: found no header row with an onset and a code column (--column)"
        )
    rows = list(table.rows())
    if not titled:
        rows.insert(0, (table.text.before if table.text else len(table.above) + 1, table.header))
    times = _titled_times(table) if titled else _untitled_times(table, rows, layout)
    unit: Unit = "seconds" if times.per_second == 1 else "milliseconds"
    titles = [title if titled else "" for title in table.header]
    others = [n for n in range(len(titles)) if n not in times.columns and (titles[n] or not titled)]
    files = [n for n in others if all(cells[n].lower().endswith(".eaf") for _, cells in rows)]
    before = [n for n in others if n < times.columns[0] and n not in files]
    after = [n for n in others if n > times.columns[0] and n not in files]
    coder = table.column("annotator") if titled else None
    tier, subject, *_ = *(n for n in before if n != coder), None, None
    values = [n for n in after if n != coder][: None if tier is None else 1]
    # The path follows the name, and tells apart two coders' files of one name.
    paths = [cells[files[-1]] if files else "" for _, cells in rows]
    recordings = _recordings(paths, table.sheet)
    notes = ["This is read as ELAN's tab-delimited text."]
    if len(recordings) == 1 and (linked := _linked(table, *recordings.values())):
        recordings = dict.fromkeys(recordings, linked)
        if any(camera.shift for camera in (linked, *linked.others)):
            notes.append("Its media's offset is added; if ELAN did that already, give --shift 0.")
    if not titled and len(times.columns) == 2:
        notes.append("Its two times are read as the begin and the end.")
    by_tier: dict[tuple[Recording, str], list[Entry]] = defaultdict(list)
    for (line, cells), path in zip(rows, paths, strict=True):
        reader = numbers.seconds if unit == "seconds" else numbers.count
        edges = (
            numbers.required_at(table, line, cells, n, reader) for n in (times.begin, times.end)
        )
        when = Timing(*(edge / times.per_second for edge in edges))
        if when.offset < when.onset:
            raise table.error(line, "it ends before it starts; export begin and end times")
        for n in values:
            value = numbers.without_zero_decimals(text_at(cells, n))
            if tier is not None or value.upper() not in MISSING:
                entry = Entry(
                    "" if value.upper() in MISSING else value,
                    seconds=when,
                    where=f"line {line}",
                    recording=recordings[path],
                    subject=text_at(cells, subject),
                    coder=text_at(cells, coder),
                )
                by_tier[entry.recording, titles[n] if tier is None else cells[tier]].append(entry)
    entries = [
        entry for (_, name), some in by_tier.items() for entry in tiers.name_by_tier(name, some)
    ]
    unused = table.unused({*times.columns, *files, *values, tier, subject, coder}, rows, titles)
    if blank := len(rows) - len({entry.where for entry in entries}):
        notes.append(f"Rows with no value on any tier are passed over: {blank}.")
    return EventFile(table.place, entries, notes, unused, sheet=table.sheet, unit=unit)


def _recordings(paths: Sequence[str], sheet: str) -> dict[str, Recording]:
    """`NAME.eaf` means the video NAME."""
    stems = {path: PureWindowsPath(path).stem for path in paths}
    counts = Counter(stems.values())
    return {p: Played(stem, p if counts[stem] > 1 else sheet) for p, stem in stems.items()}


def _linked(table: Table, named: Recording) -> Played | None:
    """The media that ELAN lists above the rows, and after them the name that the rows have."""
    links = filter(None, (_LINK.match(",".join(cells)) for cells in table.above))
    cameras = [
        Played(unquote(link[1]), named.session, shift=int(link[2]) / 1000)
        for link in links
        if not link[1].lower().endswith(".wav")
    ]
    if not cameras:
        return None
    return replace(cameras[0], others=(*cameras[1:], replace(named, shift=cameras[0].shift)))


def _has_titles(keys: Sequence[str]) -> bool:
    return len({match[1] for key in keys if (match := _TIME_TITLE.fullmatch(key))}) > 1


def _titled_times(table: Table) -> _Times:
    """The titles come in the order begin, end and duration, each in every chosen format."""
    formats: dict[str, dict[str, int]] = defaultdict(dict)
    for n, key in enumerate(table.keys):
        if match := _TIME_TITLE.fullmatch(key):
            formats[match[1]][match[2]] = n
    edges = [at for title, at in formats.items() if not _DURATION.match(title)]
    begin, end = [*edges, {}, {}][:2]
    unit = next((unit for unit in _FORMATS if unit in begin and unit in end), None)
    if unit is None:
        raise FaceauError(f"{table.place}: export it again with begin and end times, as ss.msec")
    columns = sorted(n for at in formats.values() for n in at.values())
    return _Times(begin[unit], end[unit], 1000 if unit == "msec" else 1, columns)


def _time_columns(keys: Sequence[str]) -> range | None:
    """After the tier and before the value: a begin, an end and a duration that add up, or two
    clocks or decimals. The step is the number of formats that each is given in."""
    if not keys or not keys[0]:
        return None
    for count, start, step in product((3, 2), range(1, 4), range(1, 6)):
        if (stop := start + count * step) >= len(keys):
            continue
        places = range(start, stop, step)
        times = [t for n in places if (t := _time_of(keys[n])) is not None]
        clocks = all(keys[n].count(" ") == 3 for n in places)
        if len(times) == count and times[0] < times[1]:
            adds_up = count == 3 and abs(times[0] + times[2] - times[1]) < 0.002
            # Split at its decimal commas, a row with semicolons has a space in its second key too.
            decimals = (start, step) == (2, 1) and [" " in key for key in keys[1:4]] == _DECIMALS
            if adds_up or (count == 2 and (clocks or decimals)):
                return places
    return None


def _time_of(key: str) -> float | None:
    """A key has spaces for the colons and the point."""
    if not (match := _TIME_KEY.fullmatch(key)):
        return None
    clock = ":".join(filter(None, match.groups()[:3]))
    with suppress(ValueError):
        return numbers.seconds(f"{clock}.{match[4] or 0}")
    return None


def _untitled_times(table: Table, rows: Sequence[Row], layout: Layout) -> _Times:
    places = _time_columns(table.keys)
    assert places is not None
    columns, (begin, end, *_) = range(places.start, places.stop), places
    # Seconds follow the clock, and are safer, since a spreadsheet rounds a clock when it saves.
    if places.step > 1 and ":" in table.header[begin]:
        pairs = ((_time_of(table.keys[n]), _time_of(table.keys[n + 1])) for n in (begin, end))
        if all(a is not None and b is not None and abs(a - b) < 0.06 for a, b in pairs):
            return _Times(begin + 1, end + 1, 1, columns)
    whole = all(cells[n].isdigit() for _, cells in rows for n in (begin, end))
    if whole and layout.unit is None:
        raise FaceauError(f"{table.place}: its times could be seconds or milliseconds (--unit)")
    return _Times(begin, end, 1000 if whole and layout.unit == "milliseconds" else 1, columns)
