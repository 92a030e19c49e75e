"""Merging the codes: their lanes are filed under our keys, and each is merged with ours."""

from collections import defaultdict
from dataclasses import replace

from faceau_gui.facs.codes import FACS_CODES
from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import in_order, new_uuid
from faceau_gui.facs.versions import replaced, signature
from faceau_gui.progress import Progress
from faceau_gui.store.records import (
    Coder,
)
from faceau_gui.tools.team.conflicts import their_spans
from faceau_gui.tools.team.joining import heir_of
from faceau_gui.tools.team.lane_history import (
    CLOSED,
    UNCHALLENGED,
    LaneHistory,
    LaneKey,
)
from faceau_gui.tools.team.merge_steps.authors import Authors
from faceau_gui.tools.team.merge_steps.coder_matching import CoderMatching
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.lane_merge import Version, merge_lane
from faceau_gui.tools.team.merge_steps.lane_moves import move_lane


def file_under_our_keys(
    draft: Draft, tracks: dict[str, str], coders: dict[str, str], aus: dict[int, int]
) -> None:
    """File their lanes under our tracks, coders and numbers."""
    theirs = draft.theirs
    lanes, spans, conflicts = theirs.lanes, theirs.spans, theirs.conflicts
    people = {coder.uuid for coder in theirs.all(Coder)}
    for uuid in {key.coder for key in lanes} - people:
        # A restore there has taken back a join that we still have, and the work that followed it.
        heir = heir_of(uuid, draft.all)
        if heir and heir.uuid != uuid and not heir_of(uuid, theirs.all):
            people.add(uuid)
            coders = coders | {uuid: heir.uuid}
    theirs.lanes = defaultdict(LaneHistory)
    theirs.spans, theirs.conflicts = defaultdict(tuple), defaultdict(list)
    theirs.frames = {ours: theirs.frames[uuid] for uuid, ours in tracks.items()}
    draft.ours.frames |= theirs.frames
    for old, lane in lanes.items():
        if old.track in tracks and old.coder in people and old.au in aus:
            key = LaneKey(tracks[old.track], coders.get(old.coder, old.coder), aus[old.au])
            # Two of their names may be one coder here.
            spare = key._replace(coder="") if key in theirs.lanes else key
            theirs.lanes[spare] = lane
            theirs.spans[spare] = [replace(span, **key._asdict()) for span in spans[old]]
            theirs.conflicts[spare] = conflicts[old]
            if spare != key:
                move_lane(theirs, spare, key, draft.other.path.name)
                del theirs.lanes[spare]


def merge_lanes(
    draft: Draft, authors: Authors, people: CoderMatching, progress: Progress
) -> set[int]:
    """Returns the AUs for which codes have come."""
    ours, theirs, aus = draft.ours, draft.theirs, set()
    names = {coder.uuid: coder.name for coder in draft.all(Coder)}
    doubts = {uuid: authors.doubted(uuid, people.coders) for uuid in names}
    for done, (key, lane) in enumerate(theirs.lanes.items()):
        progress("Merging", done, len(theirs.lanes))
        if key.coder not in names:
            continue
        edits = lane.edits
        known = ours.lanes[key].edits.keys() - draft.given_back.get(key.coder, set())
        if ours.conflicts[key] and (cleared := doubts[key.coder] & people.vouched & known):
            _lift_doubts(draft, key, cleared)
        if not (unseen := {uuid: time for uuid, time in edits.items() if uuid not in known}):
            continue
        frames, doubted = theirs.frames[key.track], doubts[key.coder] - people.vouched
        past = lane.known_to(known, frames, doubted)
        trusted = not (past.doubted.any() and authors.is_impersonated(key.coder))
        spans, conflicts = merge_lane(
            key,
            Version(ours.spans[key], ours.conflicts[key], ours.lanes[key].known_to(edits, frames)),
            Version(theirs.spans[key], theirs.conflicts[key], past, trusted),
            draft.other.path.name,
        )
        if any(past.doubted[c.first : c.last + 1].any() for c in conflicts):
            draft.notes.append(
                f"{names[key.coder]}’s codes were changed in a copy that may be someone else’s, so"
                " the changes are conflicts. If another coder made them as their own, merge again"
                " and give their name, with --as NAME or Merge as"
            )
        # An own code is always listed, as only the scheme says what its number means.
        if key.au not in FACS_CODES or conflicts or set(spans) - set(ours.spans[key]):
            aus.add(key.au)
        settled = {uuid: parts for uuid, parts in lane.settled.items() if uuid in unseen}
        for conflict in conflicts:
            past.doubted[conflict.first : conflict.last + 1] = False
        # Whoever knows the last of these edits has seen the others too.
        for uuid in [uuid for uuid in unseen if uuid in doubted][-1:]:
            settled[uuid] = [[first, last, UNCHALLENGED] for first, last in runs(past.doubted)]
        ours.add(key, spans, conflicts, unseen, settled)
    return aus


def _lift_doubts(draft: Draft, key: LaneKey, edits: set[str]) -> None:
    """Take in what became a conflict only because no one had said who made these edits."""
    ours, frames = draft.ours, draft.theirs.frames[key.track]
    past = draft.theirs.lanes[key].known_to(ours.lanes[key].edits.keys() - edits, frames, edits)
    changed_here = signature(ours.spans[key], frames) != past.base
    for conflict in list(ours.conflicts[key]):
        stretch, part = (conflict.first, conflict.last), slice(conflict.first, conflict.last + 1)
        if past.doubted[part].any() and not changed_here[part].any():
            spans = in_order(replaced(ours.spans[key], [stretch], their_spans(conflict)))
            left, choice = [c for c in ours.conflicts[key] if c != conflict], new_uuid()
            ours.add(key, spans, left, {choice: ""}, {choice: [[*stretch, CLOSED]]})
