"""Exporting codes in the format that a file's name asks for, and saying what it cannot hold."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import is_au
from faceau_gui.facs.notation import Term
from faceau_gui.facs.spans import HELPED, UNGRADED, Origin, Span, State
from faceau_gui.files import require_suffix
from faceau_gui.formats import events
from faceau_gui.formats.entries import APEX, INTENSITY, Code, Entry, Recording, Timing
from faceau_gui.formats.players import boris, elan_writer
from faceau_gui.formats.table import TABLE_SUFFIXES, xml_text
from faceau_gui.formats.workbook import LONGEST_CELL
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder, Media, Track
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.names import counted, file_names, listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.design_columns import DesignColumns
from faceau_gui.tools.exchange.exporting import (
    FINAL,
    Whose,
    export_code_frames,
    read_codes,
    refuse_to_overwrite,
)
from faceau_gui.tools.exchange.frame_clock import FrameClock

MEDIA_FIELD = "{media}"
_SUFFIXES = dict.fromkeys(("frames", "events", "boris"), TABLE_SUFFIXES) | {"elan": (".eaf",)}
_PLAYERS = ("elan", "boris")
_SHORTEST_FRAME = 0.002  # below it, whole milliseconds no longer tell frames apart


def format_for(study: Study, path: Path, chosen: str | None = None) -> str:
    refuse_to_overwrite(study, path)
    suffix = require_suffix(path, _SUFFIXES[chosen] if chosen else (*TABLE_SUFFIXES, ".eaf"))
    return chosen or {".eaf": "elan", ".xlsx": "events"}.get(suffix, "frames")


def export(
    study: Study,
    path: Path,
    coders: Whose,
    kind: str | None = None,
    media: Media | None = None,
    progress: Progress = silent,
) -> tuple[list[Path], list[str]]:
    """The files written, and what they could not hold. MEDIA_FIELD gives a file for each media."""
    kind = format_for(study, path, kind)
    if kind == "frames" and coders != FINAL and len(coders) != 1:
        raise FaceauError(f"{path}: a frames file holds one coder's codes; use --format events")
    tracks = [track for track in study.tracks if media in (None, study.media_of(track))]
    spans = read_codes(study, tracks, coders)
    notes = _losses(kind, path, [span for found in spans.values() for span in found])
    for each in dict.fromkeys(study.media_of(track) for track in tracks if spans[track]):
        if kind in _PLAYERS and each.stills:
            notes.append(f"{each.name} is left out, as stills have no times.")
            tracks = [track for track in tracks if track.media != each.uuid]
        elif kind in _PLAYERS:
            clock = FrameClock(study, each)
            notes += clock.lead_in_doubt()
            if np.diff(clock.edges).min() < _SHORTEST_FRAME:
                notes.append(f"{each.name} has frames too short for whole milliseconds.")
            if kind == "elan" and each.kind != "video":
                notes.append(f"{each.name} is a folder of images, which ELAN cannot play.")
    if kind == "elan" and study.is_blind_copy:
        notes.append("The video is not linked, as ELAN would show its name to a blind coder.")
    if kind == "elan" and media is None:
        tracks = [track for track in tracks if spans[track]] or tracks
    files = _files(study, path, tracks, kind)
    if kind == "frames":
        # A coder's file of one media has the same columns as those of their other media.
        all_read = coders == FINAL or media is None
        everywhere = spans if all_read else read_codes(study, study.tracks, coders)
        export_code_frames(study, files, everywhere, progress)
        return list(files), notes
    # A player's formats keep each coder apart, and the final data is one set of codes.
    played = kind in _PLAYERS
    name = "Final" if coders == FINAL and played else None
    for done, (target, part) in enumerate(files.items()):
        progress(f"Writing {target.name}", done, len(files))
        codes = list(codes_of(study, {track: spans[track] for track in part}, name, played=played))
        if kind == "elan":
            video = None if study.is_blind_copy else study.locate(study.media_of(part[0]))
            elan_writer.write(target, video, codes)
        elif kind == "boris":
            boris.write(target, codes)
        else:
            events.write(target, codes, DesignColumns(study).titles)
    return list(files), notes


def codes_of(
    study: Study,
    codes: Mapping[Track, Sequence[Span]],
    coder: str | None = None,
    *,
    played: bool = False,
) -> Iterator[Code]:
    """`coder` is a name to give in place of each span's own. `played` gives a player's times."""
    design = DesignColumns(study)
    lane_name = cache(lambda au: "" if is_au(au) else code_name(study, au))
    for track, spans in codes.items():
        media = study.media_of(track)
        clock = FrameClock(study, media) if spans and not media.stills else None
        shift = (clock.lead_in or 0) if clock and played else 0
        for span in sorted(spans, key=lambda span: (span.first, span.au, span.side)):
            term = Term(span.au, span.side, span.peak)
            entry = Entry(
                str(term),
                grades=span.intensity if len(span.intensity) > 1 else "",
                recording=Recording(media.name),
                subject=study.subject_of(track).name,
                coder=coder or study.get(Coder, span.coder).name,
                origin=span.origin,
                comment=span.comment,
            )
            frames = Timing(span.first, span.last, span.apex)
            seconds = clock.seconds(span.first, span.last, span.apex, shift) if clock else None
            parts = list(_parts(span, clock, shift)) if clock else []
            cells = design.of_stretch(track, span.first, span.last)
            yield Code(entry, term, span.state, frames, seconds, parts, lane_name(span.au), cells)


def _parts(span: Span, clock: FrameClock, shift: float) -> Iterator[tuple[str, Term, Timing]]:
    if span.apex is not None:
        yield APEX, Term(span.au, span.side), clock.seconds(span.apex, span.apex, shift=shift)
    first = span.first
    for grade, run in groupby(span.intensity if len(span.intensity) > 1 else ""):
        last = first + len(list(run)) - 1
        if grade != UNGRADED:
            yield (
                INTENSITY,
                Term(span.au, span.side, grade),
                clock.seconds(first, last, shift=shift),
            )
        first = last + 1


def _files(study: Study, path: Path, tracks: list[Track], kind: str) -> dict[Path, list[Track]]:
    files: dict[Path, list[Track]] = {} if MEDIA_FIELD in path.name else {path: []}
    names = file_names(study.media_of(track).name for track in study.tracks)
    for track in tracks:
        target = path.with_name(path.name.replace(MEDIA_FIELD, names[study.media_of(track).name]))
        files.setdefault(target, []).append(track)
    refuse_to_overwrite(study, *files)
    if kind == "elan" and not tracks:
        raise FaceauError(f"{path}: ELAN needs a video, and there is none to write about")
    if kind == "elan" and any(len({t.media for t in part}) > 1 for part in files.values()):
        raise FaceauError(
            f"{path}: an ELAN file holds one media; choose it with --media, or put {MEDIA_FIELD}"
            " in the name to get a file for each"
        )
    return files


def _losses(kind: str, path: Path, spans: Sequence[Span]) -> list[str]:
    lost: Counter[str] = Counter()
    if kind in ("frames", "boris"):
        lost["origin"] = sum(span.origin is not Origin.IMPORTED for span in spans)
    if kind == "frames":
        lost["apex mark"] = sum(span.apex is not None for span in spans)
        lost["comment"] = sum(bool(span.comment) for span in spans)
        present = (span for span in spans if span.state is State.PRESENT)
        for one, other in pairwise(sorted(present, key=lambda s: (s.track, s.au, s.first))):
            if (one.track, one.au) == (other.track, other.au):
                lost["left and right overlap"] += other.first <= one.last
                lost["event split"] += (other.first, other.side) == (one.last + 1, one.side)
    elif path.suffix.lower() in (".eaf", ".xlsx"):
        lost["control character"] = sum(
            a != b for s in spans for a, b in zip(s.comment, xml_text(s.comment), strict=True)
        )
    if kind != "frames" and path.suffix.lower() == ".xlsx":
        longest = (
            max(len(span.intensity) * (kind == "events"), len(span.comment)) for span in spans
        )
        lost["overlong cell"] = sum(length > LONGEST_CELL for length in longest)
    notes = []
    if found := [counted(number, what) for what, number in lost.items() if number]:
        notes.append(
            f"This format cannot hold {listing(found)}. An events table in CSV holds everything."
        )
    helped = sum(span.origin in (*HELPED, Origin.CONSENSUS) for span in spans)
    if helped and kind in ("frames", "boris"):
        notes.append(
            f"This file cannot show the help, from the model or another coder, behind"
            f" {counted(helped, 'code')}. Once imported, its codes count as independent in"
            " reliability."
        )
    return notes
