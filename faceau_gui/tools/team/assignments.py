"""Who is to code what, and what is left of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Stretch, frame_count, gaps, united
from faceau_gui.store.records import Assignment, Change, Coder, Track
from faceau_gui.study.coders import coder_for
from faceau_gui.study.design.trials import work_stretches
from faceau_gui.study.passes import settled_spans
from faceau_gui.study.project import Study, differences

PIECE_SECONDS = 10.0
Work = dict[str, list[Stretch]]
"""Stretches by track."""


def whole(study: Study, tracks: Iterable[Track]) -> Work:
    """All of them, or their trials if the study keeps to those."""
    stretches = work_stretches(study)
    return {track.uuid: stretches[track.media] for track in tracks}


def random_share(
    study: Study,
    tracks: Iterable[Track],
    share: float,
    seconds: float = PIECE_SECONDS,
    seed: int = 0,
) -> Work:
    """Pieces of this length, or whole media for 0, drawn until they hold this share of the frames.

    A seed draws the same pieces for every coder, and a larger share only adds to them.
    """
    if not (0 < share <= 1 and 0 <= seconds < np.inf and seed >= 0):
        raise FaceauError(
            "The share must be above 0 and at most 100%, and the length and seed 0 or more"
        )
    pieces: list[tuple[str, list[Stretch]]] = []
    for uuid, stretches in whole(study, tracks).items():
        media = study.media_of(study.get(Track, uuid))
        size = 1 if media.stills else max(1, round(seconds * media.fps))
        cut = (
            (uuid, [(start, min(start + size - 1, last))])
            for first, last in stretches
            for start in range(first, last + 1, size)
        )
        pieces += cut if seconds else [(uuid, stretches)]
    wanted = round(share * sum(frame_count(parts) for _, parts in pieces), 6)
    work: Work = defaultdict(list)
    for index in np.random.default_rng(seed).permutation(len(pieces)):
        if wanted > 0:
            uuid, parts = pieces[index]
            work[uuid] += parts
            wanted -= frame_count(parts)
    return work


def assign(study: Study, name: str, work: Work, *, blind: bool | None = None) -> Coder:
    """Add to a coder's work, making the coder if need be."""
    coder = coder_for(study, name)
    before = [coder] if coder in study.all(Coder) else []
    changes = differences(before, [coder if blind is None else replace(coder, blind=blind)])
    held = assigned(study, coder.uuid)
    for track, stretches in work.items():
        changes += [
            Change(None, Assignment(track, coder.uuid, *part))
            for stretch in united(stretches)
            for part in gaps(stretch, held[track])
        ]
    study.commit(f"Assign work to {coder.name}", changes)
    return study.get(Coder, coder.uuid)


def unassign(study: Study, coder: Coder, tracks: Iterable[Track]) -> None:
    uuids = {track.uuid for track in tracks}
    gone = [a for a in study.all(Assignment) if a.coder == coder.uuid and a.track in uuids]
    study.commit(f"Take back work from {coder.name}", differences(gone, []))


def set_blind(study: Study, coder: Coder, blind: bool) -> None:
    """Outside the undo history, so that undoing a code can never lift the blind."""
    change = Change(coder, replace(coder, blind=blind))
    study.commit(f"Turn blind mode {'on' if blind else 'off'}", [change], undoable=False)


def assigned(study: Study, coder: str) -> Work:
    work: Work = defaultdict(list)
    for assignment in study.all(Assignment):
        if assignment.coder == coder:
            work[assignment.track].append((assignment.first, assignment.last))
    return defaultdict(list, {track: united(parts) for track, parts in work.items()})


def to_code(study: Study, coder: str) -> Work:
    """What was `assigned`, within the trials if the study keeps to those."""
    work, allowed = assigned(study, coder), whole(study, study.all(Track))
    for track, stretches in work.items():
        work[track] = [part for own in stretches for part in gaps(own, gaps(own, allowed[track]))]
    return work


def left_to_code(
    study: Study, track: Track, coder: str, stretches: Sequence[Stretch]
) -> dict[int, list[Stretch]]:
    """For each AU, the parts of these stretches that are neither coded nor ruled out."""
    coded = defaultdict(list)
    for span in settled_spans(study, track, coder):
        coded[span.au].append((span.first, span.last))
    end = (0, study.media_of(track).frame_count - 1)
    outside = gaps(end, stretches)
    return {entry.au: gaps(end, sorted(coded[entry.au] + outside)) for entry in study.scheme}


def next_to_code(
    study: Study, coder: str, aus: Sequence[int], after: tuple[str, int]
) -> tuple[Track, Stretch] | None:
    """The next assigned stretch with any of these AUs left, going round to the start."""
    work, passed = to_code(study, coder), False
    found: list[tuple[bool, Track, Stretch]] = []
    for track in study.shown_tracks:
        left = left_to_code(study, track, coder, work[track.uuid]) if work[track.uuid] else {}
        for part in united(part for au in aus for part in left.get(au, ())):
            ahead = passed or (track.uuid == after[0] and part[0] > after[1])
            found.append((not ahead, track, part))
        passed |= track.uuid == after[0]
    return min(found, key=lambda item: item[0])[1:] if found else None
