"""Merging what is put on a track besides codes: assignments, audits, skips and face boxes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from faceau_gui.store.records import Anchor, Assignment, Change, MachineTrack, Skip
from faceau_gui.tools.team.history import EXISTS, MARKERS, detail_key
from faceau_gui.tools.team.merge_steps.draft import Draft


def merge_markers(
    draft: Draft, tracks: Mapping[str, str], coders: Mapping[str, str], aus: Mapping[int, int]
) -> None:
    """The copy that last made or deleted one decides. If both did, it stays."""
    _take_passed_on_deletions(draft, tracks)
    ours = {record.uuid: record for kind in MARKERS for record in draft.all(kind)}
    theirs = {record.uuid: record for kind in MARKERS for record in draft.other.all(kind)}
    gone = [record for record in draft.theirs.last_versions(MARKERS) if record.uuid not in theirs]
    alike = {replace(record, uuid="") for record in ours.values()}
    for record in (*gone, *theirs.values()):
        links: dict[str, Any] = {"track": tracks.get(record.track)}
        links |= {"coder": coders.get(record.coder)} if isinstance(record, Assignment) else {}
        if not all(links.values()):
            continue
        if isinstance(record, Skip) and record.au:
            links["au"] = aus.get(record.au, record.au)
        new = replace(record, **links)
        if (past := draft.ours.versions[new.uuid]) and past[0].track != new.track:
            # The track has become two people's, and so each needs a record of its own.
            if not isinstance(record, Anchor | Assignment):
                continue
            new = replace(new, uuid=_uuid_on(new.track, new.uuid))
        had, exists = bool(draft.ours.versions[new.uuid]), record.uuid in theirs
        we_changed, they_changed = draft.learn(new, record, EXISTS)
        is_news = they_changed or not (had or we_changed)
        if new.uuid in ours:
            if not exists and they_changed and not we_changed:
                draft.take(Change(ours[new.uuid], None))
                alike.discard(replace(ours[new.uuid], uuid=""))
        elif exists and is_news and replace(new, uuid="") not in alike:
            draft.add(new)


def _take_passed_on_deletions(draft: Draft, tracks: Mapping[str, str]) -> None:
    """Deletions of records that the other copy never had, as a later handout passes them on."""
    ours = {record.uuid: record for kind in MARKERS for record in draft.all(kind)}
    theirs_for = {mine: other for other, mine in tracks.items() if mine != other}
    parted = {
        _uuid_on(theirs_for[r.track], r.uuid): r for r in ours.values() if r.track in theirs_for
    }
    for key, edits in draft.theirs.details.items():
        uuid, _, detail = key.partition(" ")
        if detail == EXISTS and not draft.theirs.versions[uuid]:
            if uuid in parted:
                draft.ours.learn(key, edits)
                uuid, key = parted[uuid].uuid, detail_key(parted[uuid], EXISTS)
            elif (
                uuid in ours and tracks.get(ours[uuid].track, ours[uuid].track) != ours[uuid].track
            ):
                continue  # that track is another person's there
            if uuid in ours and edits > draft.ours.details[key]:
                draft.take(Change(ours[uuid], None))
            draft.ours.learn(key, edits)


def _uuid_on(track: str, uuid: str) -> str:
    """For a record of a track that has become two people's."""
    return uuid5(NAMESPACE_OID, ascii((uuid, track))).hex


def merge_machine_tracks(draft: Draft, tracks: Mapping[str, str]) -> None:
    """Other tools' output comes along for the tracks that have none."""
    served = {None, *(record.track for record in draft.study.all(MachineTrack))}
    for record in draft.other.all(MachineTrack):
        if tracks.get(record.track) not in served and not draft.ours.versions[record.uuid]:
            draft.add(replace(record, track=tracks[record.track]))
