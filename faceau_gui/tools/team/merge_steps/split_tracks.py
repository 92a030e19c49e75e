"""Where one track or code has become two, codes stay with what they were made for."""

from itertools import chain

from faceau_gui.store.records import Anchor, Track
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.lane_moves import move_edits
from faceau_gui.tools.team.merge_steps.own_codes import OwnCodes
from faceau_gui.tools.team.merge_steps.track_matching import TrackMatching


def split_lanes(draft: Draft, matching: TrackMatching, codes: OwnCodes) -> dict[str, str]:
    """Returns `matching.tracks`, with any track that their lanes have gained."""
    ours, theirs = draft.ours, draft.theirs
    for mine, other in matching.parted:
        we_turned, they_turned = matching.turned(mine, other)
        new = matching.tracks[other.uuid]
        earlier = ours.edits_on(mine.uuid) & theirs.edits_on(other.uuid) - ours.edits_on(new)
        if they_turned or not we_turned:
            _move(theirs, other.uuid, None, earlier)
        else:
            # They come afresh from that copy, as ours may have been changed for the other face.
            _move(ours, mine.uuid, new, earlier, earlier | ours.edits_on(new))
    for key in [key for key in theirs.lanes if key.au in codes.parted]:
        if key.track in theirs.frames:
            move_edits(theirs, key, None, draft.inherited)
    return _follow_turns(draft, matching.tracks)


def _follow_turns(draft: Draft, matched: dict[str, str]) -> dict[str, str]:
    """A track that is turned back still holds the codes of a face that has its own elsewhere."""
    ours, theirs = draft.ours, draft.theirs
    tracks, partners = dict(matched), {mine: other for other, mine in matched.items()}
    people: dict[str, list[str]] = {}
    for track in draft.all(Track):
        people.setdefault(track.media, []).append(track.uuid)
    for together in (uuids for uuids in people.values() if len(uuids) > 1):
        # Copies share the track on which the codes were made. The other was made by a merge.
        for shared in (uuid for uuid in together if partners.get(uuid) == uuid):
            for own in (uuid for uuid in together if uuid != shared):
                partner = partners.get(own, f"for-{own}")
                here, there = ours.edits_on(own), theirs.edits_on(partner)
                on_ours, on_theirs = ours.edits_on(shared), theirs.edits_on(shared)
                if strays := here & on_theirs - on_ours - there:
                    tracks[partner] = own
                    _move(theirs, shared, partner, strays := _until_turned(theirs, shared, strays))
                    _forget(theirs, shared, strays)
                if strays := there & on_ours - on_theirs - here:
                    _move(ours, shared, own, _until_turned(ours, shared, strays))
    return tracks


def _until_turned(history: History, track: str, edits: set[str]) -> set[str]:
    """With what was coded after these, before another face was chosen."""
    found, waiting = set(edits), None
    for edit in history.log:
        anchors = (c.record for c in edit.changes if isinstance(c.record, Anchor))
        if edit.uuid in edits:
            waiting = set[str]()
        elif waiting is not None and any(a.track == track and a.whole for a in anchors):
            found, waiting = found | waiting, None
        elif waiting is not None:
            waiting.add(edit.uuid)
    return found


def _forget(history: History, track: str, edits: set[str]) -> None:
    """So that our track does not come to count these as its own."""
    lanes = (lane for key, lane in history.lanes.items() if key.track == track)
    for step in chain.from_iterable(lanes):
        step.edits = {uuid: time for uuid, time in step.edits.items() if uuid not in edits}


def _move(
    history: History, old: str, new: str | None, edits: set[str], before: set[str] | None = None
) -> None:
    if new:
        history.frames[new] = history.frames[old]
    for key in [key for key in history.lanes if key.track == old]:
        target = key._replace(track=new) if new else None
        move_edits(history, key, target, edits, moved_before=before or ())
