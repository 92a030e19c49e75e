"""From frames files to spans. A filled cell replaces the coder's code; an empty one keeps it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import NEUTRAL
from faceau_gui.facs.labels import PRESENT, UNKNOWN, Cells, runs
from faceau_gui.facs.spans import Origin, Span, State, erase, overlay
from faceau_gui.formats.entries import Recording
from faceau_gui.formats.frames import CodedRows, FramesFile
from faceau_gui.store.records import Track
from faceau_gui.study.coding import Lane
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.names import TrackFinder, listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.event_import import EventGatherer
from faceau_gui.tools.exchange.frame_times import checked_and_shifted
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.recordings import Placer

_NO_ORIGINS = (
    "A frames file does not say how its codes were made, so reliability counts them as"
    " independent, even if they were accepted suggestions."
)
_NO_LANE = "If a column is a lane, add the lane (faceau scheme --lane) and import again."


def lay_frames(
    study: Study,
    files: Sequence[FramesFile],
    gatherer: EventGatherer,
    options: ImportOptions,
    plan: ImportPlan,
    placer: Placer,
    *,
    several: bool,
) -> dict[Lane, list[Span]]:
    """`several` is whether the import's files name more than one media between them."""
    finder, coder = TrackFinder(study), gatherer.coder(options.coder)
    listed: dict[Track, list[CodedRows]] = defaultdict(list)
    incoming: dict[tuple[Track, int], Cells] = {}
    for file in files:
        plan.ignored_columns += file.unused
        plan.notes += [_NO_LANE] * bool(file.ours and file.unused)
        names = {rows.media for rows in file.groups if rows.media}
        media = options.media or (None if names else options.fallback_media)
        people: dict[Track, list[CodedRows]] = defaultdict(list)
        subjects = dict.fromkeys(rows.subject for rows in file.groups)
        for rows in file.groups:
            places = [f"{Path(file.place).name}, line {rows.lines[0]}"] * len(rows.lines)
            other = placer.not_chosen(Recording(rows.media))
            if why := other or placer.passed_over(rows.subject, subjects):
                plan.skipped[why] += places
                continue
            rows = replace(
                rows,
                frames=rows.frames - (options.layout.frame_base or 0),
                subject=rows.subject or options.subject or "",
            )
            try:
                track = _track_of(finder, rows, media, several or len(names) > 1)
            except FaceauError as error:
                raise FaceauError(f"{file.place}, line {rows.lines[0]}: {error}") from None
            shown = study.media_of(track)
            if isinstance(allowed := placer.people(shown, subjects), str):
                plan.skipped[allowed] += places
                continue
            rows = checked_and_shifted(file, rows, shown, placer.clock(shown), options, plan)
            if rows.media and not finder.candidates(rows.media):
                plan.note_stand_in(rows.media, shown.name)
            people[track].append(rows)
        for track, groups in people.items():
            _check_one_person(file.place, groups, study.media_of(track).name)
            listed[track] += groups
            for rows in groups:
                _gather(study, file.place, rows, track, incoming)

    lanes, is_new = {}, False
    for (track, au), cells in incoming.items():
        lane = Lane(study, track, coder.uuid, au)
        present = Cells.of(lane.as_read(), len(cells.values))
        plan.codes += int(np.count_nonzero(cells.values))
        if options.rest == "absent" and au != NEUTRAL and cells.values.any():
            # An empty cell says unknown, so the rest is only the frames that have no row.
            has_row = np.zeros(len(cells.values), bool)
            has_row[np.concatenate([rows.frames for rows in listed[track]])] = True
            gatherer.lanes[lane].doubts += runs(has_row)
            gatherer.lanes[lane].rest += gatherer.rest_of(track)
            plan.notes.append("In a frames file, the rest is the frames that have no row.")
        keeps_side = (cells.values >= PRESENT) & (cells.sides == "")
        cells.sides[keeps_side] = present.sides[keeps_side]
        # Frames that already agree are left alone, so events keep their apex and comment.
        same = (cells.values == present.values) & (cells.sides == present.sides)
        cells.values[same], cells.sides[same] = UNKNOWN, ""
        plan.replaced += int(np.count_nonzero(cells.values * present.values))
        is_new |= bool(cells.values.any())
        like = lane.span((0, 0), State.PRESENT, Origin.IMPORTED)
        stills = study.media_of(track).stills
        # Erased first, since a right event that is only laid over a left one would keep both.
        kept = erase(lane.spans, runs(cells.values != UNKNOWN))
        lanes[lane] = overlay(kept, cells.spans(like, stills=stills), join=not stills)
    plan.notes += [_NO_ORIGINS] * is_new
    return lanes


def _check_one_person(place: str, groups: Sequence[CodedRows], media: str) -> None:
    """Subjects who take turns may share a track, as in stills. Two on one frame may not."""
    named = [rows for rows in groups if rows.subject]
    if len({rows.subject.casefold() for rows in named}) < 2:
        return
    frames: dict[str, set[int]] = defaultdict(set)
    for rows in named:
        frames[rows.subject.casefold()].update(rows.frames.tolist())
    if sum(map(len, frames.values())) > len(set().union(*frames.values())):
        names = listing(list(dict.fromkeys(rows.subject for rows in named))[:5])
        raise FaceauError(
            f"{place}: {names} would be one person in {media}; add the other person to it,"
            " or choose one (--subject)"
        )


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
    path: str,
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
        if (cells := incoming.get((track, au))) is None:
            cells = incoming[track, au] = Cells.unknown(media.frame_count)
        filled = np.flatnonzero(given.values)
        frames, values, sides = rows.frames[filled], given.values[filled], given.sides[filled]
        free = cells.values[frames] == UNKNOWN
        cells.values[frames[free]], cells.sides[frames[free]] = values[free], sides[free]
        clash = (cells.values[frames] != values) | (cells.sides[frames] != sides)
        if clash.any():
            row = filled[clash.argmax()]
            raise FaceauError(
                f"{path}, line {rows.lines[row]}: {code_name(study, au)} on frame"
                f" {rows.frames[row]} of {media.name} is given twice, with different codes"
            )
