"""The table of a study's media: each one's name, subject, group and neutral frame."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from faceau_gui.errors import FaceauError
from faceau_gui.formats import numbers
from faceau_gui.formats.table import MISSING, guard_formula, read_tables, text_at, write_table
from faceau_gui.store.records import Media, Record, Subject, Track
from faceau_gui.study.names import TrackFinder, clean_name, counted, group_name, listing
from faceau_gui.study.project import Study, differences

Column = Literal["media", "subject", "group", "neutral"]
COLUMNS: tuple[Column, ...] = get_args(Column)
TITLES: dict[Column, tuple[str, ...]] = {
    "media": ("media", "video", "file"),
    "subject": ("subject", "participant", "subject id", "participant id"),
    "group": ("group",),
    "neutral": ("neutral", "neutral frame"),
}


class Cell(NamedTuple):
    """What someone typed. A group or a neutral frame that is empty is taken away."""

    track: Track
    column: Column
    text: str


def media_row(study: Study, track: Track) -> tuple[str, str, str, str]:
    subject, neutral = study.subject_of(track), track.neutral_frame
    name = study.media_of(track).name
    return name, subject.name, subject.group, "" if neutral is None else str(neutral)


def set_cells(study: Study, cells: Iterable[Cell]) -> None:
    """One undoable edit, or none if any cell is wrong. A group belongs to the subject."""
    texts: dict[Column, list[tuple[str, str]]] = defaultdict(list)
    for cell in cells:
        texts[cell.column].append((cell.track.uuid, cell.text.strip()))
    tracks = {track.uuid: track for track in study.all(Track)}
    subjects = {subject.name: subject for subject in study.all(Subject)}
    name_of = {uuid: study.subject_of(track).name for uuid, track in tracks.items()}
    for uuid, text in texts["subject"]:
        name_of[uuid] = name = clean_name(text, "subject")
        subjects.setdefault(name, Subject(name, study.subject_of(tracks[uuid]).group))
        tracks[uuid] = replace(tracks[uuid], subject=subjects[name].uuid)
    groups = ((name_of[uuid], group_name(text)) for uuid, text in texts["group"])
    for name, group in _agreed(_one_spelling(study, list(groups)), "group").items():
        subjects[name] = replace(subjects[name], group=group)
    for uuid, text in texts["neutral"]:
        neutral = _neutral_frame(study.media_of(tracks[uuid]), text)
        tracks[uuid] = replace(tracks[uuid], neutral_frame=neutral)
    shown = Counter((track.media, name_of[uuid]) for uuid, track in tracks.items())
    for uuid, _ in texts["subject"]:
        if shown[tracks[uuid].media, name_of[uuid]] > 1:
            media = study.media_of(tracks[uuid]).name
            raise FaceauError(f"{media} shows two people, who cannot both be {name_of[uuid]}")
    before: list[Record] = [*study.all(Subject), *study.all(Media), *study.all(Track)]
    after: list[Record] = [*subjects.values(), *_renamed(study, texts["media"]), *tracks.values()]
    rows = len({uuid for column in texts.values() for uuid, _ in column})
    study.commit(f"Edit {counted(rows, 'row')} of the media table", differences(before, after))


def row_cells(track: Track, *values: int | str | None) -> list[Cell]:
    given = zip(COLUMNS, values, strict=False)
    return [Cell(track, column, str(value)) for column, value in given if value is not None]


def write_media_sheet(study: Study, path: Path) -> None:
    rows = (list(map(guard_formula, media_row(study, track))) for track in study.tracks)
    write_table(path, COLUMNS, rows)


def read_media_sheet(study: Study, path: Path) -> list[Cell]:
    """Rows are matched by their media, and an empty cell changes nothing."""

    def is_header(keys: list[str]) -> bool:
        found = [column for column, titles in TITLES.items() if set(titles) & set(keys)]
        return "media" in found and len(found) > 1

    finder = TrackFinder(study)
    in_use = {name for each in study.all(Subject) for name in (each.name, each.group) if name}
    cells: dict[tuple[str, Column], Cell] = {}
    for table in read_tables(path, is_header, "media, and subject, group or neutral"):
        places = [table.column(*TITLES[column]) for column in COLUMNS]
        for line, row in table.rows():
            media, subject, group, neutral = (text_at(row, place) for place in places)
            given = (subject, group, neutral)
            # NA is an empty cell, unless the study already has it as someone's initials.
            known = (None if t.upper() in MISSING and t not in in_use else t for t in given)
            try:
                for cell in row_cells(finder.find(media, subject), None, *known):
                    if cells.setdefault((cell.track.uuid, cell.column), cell) != cell:
                        raise FaceauError(f"an earlier row gives {media} another {cell.column}")
            except FaceauError as error:
                raise table.error(line, error) from None
    if not cells:
        raise FaceauError(f"{path}: it gives no subject, group or neutral frame")
    return list(cells.values())


def _one_spelling(study: Study, groups: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Control and control are one group, spelt as the subjects who stay in it have it."""
    edited = {name for name, _ in groups}
    others = (study.subject_of(track) for track in study.all(Track))
    spelt = {each.group.casefold(): each.group for each in others if each.name not in edited}
    return [(name, spelt.setdefault(group.casefold(), group)) for name, group in groups]


def _agreed(given: Iterable[tuple[str, str]], what: str) -> dict[str, str]:
    """One value for each name. People often fill in only the first of a subject's rows."""
    values: dict[str, set[str]] = defaultdict(set)
    for name, text in given:
        values[name] |= {text} - {""}
        if len(values[name]) > 1:
            raise FaceauError(f"{name} can have one {what}, not {listing(sorted(values[name]))}")
    return {name: next(iter(found), "") for name, found in values.items()}


def _renamed(study: Study, typed: list[tuple[str, str]]) -> Iterator[Media]:
    old = ((study.media_of(study.get(Track, uuid)).name, text) for uuid, text in typed)
    new = _agreed(((name, clean_name(text, "media")) for name, text in old), "name")
    # Names that only change places come from rows in another order, and would mislabel videos.
    names = Counter(media.name for media in study.all(Media))
    names.update(name for old_name, name in new.items() if name != old_name)
    if twice := next((name for name in new.values() if names[name] > 1), None):
        raise FaceauError(f"There is already media named {twice}")
    return (replace(media, name=new.get(media.name, media.name)) for media in study.all(Media))


def _neutral_frame(media: Media, text: str) -> int | None:
    if not text:
        return None
    try:
        frame = int(numbers.count(text))
    except ValueError as error:
        raise FaceauError(f"{media.name}: the neutral frame is {text[:40]!r}; {error}") from None
    media.require_frames(frame)
    return frame
