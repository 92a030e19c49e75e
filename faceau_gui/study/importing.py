"""Importing frames files as one edit: all or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES
from faceau_gui.facs.labels import PRESENT, UNKNOWN, Cells, runs
from faceau_gui.facs.spans import Origin, State, erase, overlay
from faceau_gui.formats.frames import CodedRows, read_frames
from faceau_gui.store.records import Change, Coder, Track
from faceau_gui.study.coding import Lane, coder_for, scheme_changes
from faceau_gui.study.names import TrackFinder, counted, listing
from faceau_gui.study.project import Study, differences


@dataclass(frozen=True)
class ImportReport:
    coder: str
    codes: int
    replaced: int
    new_aus: Sequence[int]
    ignored_columns: Sequence[str]

    def __str__(self) -> str:
        lines = [f"Imported {counted(self.codes, 'frame code')} for {self.coder}."]
        if self.replaced:
            lines.append(f"{self.replaced:,} of them replaced a different code.")
        if self.new_aus:
            names = (
                f"AU{au}{'' if au in FACS_CODES else ' (not a FACS code)'}" for au in self.new_aus
            )
            lines.append(f"Added {listing(names)} to the scheme.")
        if self.ignored_columns:
            lines.append(f"Columns not used: {', '.join(self.ignored_columns)}.")
        return " ".join(lines)


def import_frames(
    study: Study, paths: Sequence[Path], *, coder: str | None = None, media: str | None = None
) -> ImportReport:
    """A filled cell replaces the coder's code or side on that frame. An empty one keeps it."""
    person = coder_for(study, coder)
    finder = TrackFinder(study)
    incoming: dict[tuple[Track, int], Cells] = {}
    ignored: list[str] = []
    for path in paths:
        groups, unused = read_frames(path)
        ignored += unused
        several = len({rows.media for rows in groups if rows.media}) > 1
        for rows in groups:
            try:
                track = _track_of(finder, rows, media, several)
            except FaceauError as error:
                raise FaceauError(f"{path}, line {rows.lines[0]}: {error}") from None
            _gather(study, path, rows, track, incoming)

    changes: list[Change] = []
    codes = replaced = 0
    for (track, au), cells in incoming.items():
        lane = Lane(study, track, person.uuid, au)
        present = Cells.of(lane.spans, len(cells.values))
        codes += int(np.count_nonzero(cells.values))
        keeps_side = (cells.values >= PRESENT) & (cells.sides == "")
        cells.sides[keeps_side] = present.sides[keeps_side]
        # Frames that already agree are left alone, so events keep their apex and comment.
        same = (cells.values == present.values) & (cells.sides == present.sides)
        cells.values[same], cells.sides[same] = UNKNOWN, ""
        replaced += int(np.count_nonzero(cells.values * present.values))
        like = lane.span((0, 0), State.PRESENT, Origin.IMPORTED)
        stills = study.media_of(track).stills
        # Erased first, since a right event that is only laid over a left one would keep both.
        kept = erase(lane.spans, runs(cells.values != UNKNOWN))
        spans = overlay(kept, cells.spans(like, stills=stills), join=not stills)
        changes += differences(lane.spans, spans)
    if changes and person not in study.all(Coder):
        changes.append(Change(None, person))
    known = {entry.au for entry in study.scheme}
    new_aus = sorted({au for _, au in incoming} - known)
    changes += scheme_changes(study, [*known, *new_aus])
    what = paths[0].name if len(paths) == 1 else counted(len(paths), "file")
    study.commit(f"Import {what}", changes)
    return ImportReport(person.name, codes, replaced, new_aus, list(dict.fromkeys(ignored)))


def _track_of(finder: TrackFinder, rows: CodedRows, media: str | None, several: bool) -> Track:
    """`media` stands in for a missing name, or for the one name that the project does not know."""
    if media is None:
        if not rows.media:
            raise FaceauError("no media is named; add a `media` column or give --media")
        return finder.find(rows.media, rows.subject)
    track = finder.find(media, rows.subject)
    named = finder.candidates(rows.media)
    if rows.media and track not in named and (named or several):
        raise FaceauError(f"this row is for {rows.media}, not for {media}")
    return track


def _gather(
    study: Study,
    path: Path,
    rows: CodedRows,
    track: Track,
    incoming: dict[tuple[Track, int], Cells],
) -> None:
    media = study.media_of(track)
    if (beyond := np.flatnonzero(rows.frames >= media.frame_count)).size:
        raise FaceauError(
            f"{path}, line {rows.lines[beyond[0]]}: frame {rows.frames[beyond[0]]} is past the end"
            f" of {media.name}, whose frames are 0–{media.frame_count - 1}"
        )
    for au, given in rows.cells.items():
        cells = incoming.setdefault((track, au), Cells.unknown(media.frame_count))
        filled = np.flatnonzero(given.values)
        frames, values, sides = rows.frames[filled], given.values[filled], given.sides[filled]
        free = cells.values[frames] == UNKNOWN
        cells.values[frames[free]], cells.sides[frames[free]] = values[free], sides[free]
        clash = (cells.values[frames] != values) | (cells.sides[frames] != sides)
        if clash.any():
            row = filled[clash.argmax()]
            raise FaceauError(
                f"{path}, line {rows.lines[row]}: AU{au} on frame {rows.frames[row]} of"
                f" {media.name} is given twice, with different codes"
            )
