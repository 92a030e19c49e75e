"""Repeating in each copy what the other has done about work that was under the wrong name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import erase
from faceau_gui.facs.versions import signature
from faceau_gui.store.records import Coder, Transfer
from faceau_gui.study.coders import FIRST_CODER, find_coder
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.joining import (
    current_coder_changes,
    heir_of,
    moved_edits,
    succession_changes,
    transfer_work,
    transfers_in_force,
)
from faceau_gui.tools.team.merge_steps.draft import Draft


def with_later_edits(
    transfer: Transfer, history: History, holder: History, others: Sequence[Transfer]
) -> Transfer:
    """With what the same person went on to do under the wrong name, in the same copy.

    That ends where one of the `others` says that someone else took over.
    """
    if not transfer.edits:
        return transfer
    edits, places = set(transfer.edits), set()
    coded = history.edits_by_coder()[transfer.former]
    taken = {uuid for other in transfers_in_force(others) for uuid in other.edits} - edits
    for edit in history.log:
        if edit.uuid in edits and edit.uuid not in holder.own_edits:
            places.add(edit.place)
        elif edit.uuid in taken:
            places -= {"", edit.place}
        elif edit.uuid in coded and places & {"", edit.place}:
            edits.add(edit.uuid)
    return replace(transfer, edits=sorted(edits))


def missing_transfers(history: History, holder: History) -> list[Transfer]:
    """Those of `holder` that the other copy has not made yet."""
    made = {transfer.uuid for transfer in history.all(Transfer)}
    return [transfer for transfer in holder.all(Transfer) if transfer.uuid not in made]


def transfer_ours(draft: Draft, coders: Mapping[str, str], new: Sequence[Transfer]) -> None:
    """`coders` maps their UUIDs to ours, and `new` are transfers that this merge makes."""
    arriving = [
        _as_ours(draft, each, coders) for each in missing_transfers(draft.ours, draft.theirs)
    ]
    done = moved_edits(draft.study)
    heirs: dict[str, str] = {}  # for whoever is coding here
    made = draft.study.all(Transfer)
    every = [*made, *arriving, *new]
    in_force = transfers_in_force(every)
    for given in (*arriving, *new):
        transfer = with_later_edits(given, draft.ours, draft.theirs, every)
        draft.add(transfer)
        former, coder = (heir_of(uuid, draft.all) for uuid in (transfer.former, transfer.coder))
        if not (former and coder) or given not in in_force:
            continue
        if mistake := _corrected(draft, transfer, made):
            former, done = mistake, done - set(transfer.edits)
            draft.given_back.setdefault(coder.uuid, set()).update(transfer.edits)
        if former == coder:
            continue
        transfer_work(draft.ours, replace(transfer, former=former.uuid, coder=coder.uuid), done)
        done |= set(transfer.edits)
        if not transfer.edits:
            for change in succession_changes(draft.study, former, coder, draft.all):
                draft.take(change)
            draft.notes.append(f"{former.name} is joined to {coder.name}, as in that copy")
        if not transfer.edits or draft.ours.own_edits & {*transfer.edits} - draft.inherited:
            heirs = {old: coder.uuid if to == former.uuid else to for old, to in heirs.items()}
            heirs[former.uuid] = coder.uuid
    for change in current_coder_changes(draft.study, heirs):
        draft.take(change)


def transfer_theirs(draft: Draft, coders: Mapping[str, str]) -> set[str]:
    """In memory, once their lanes are under our UUIDs. Returns the edits that changed hands."""

    def now(uuid: str) -> str:
        return heir.uuid if (heir := heir_of(uuid, draft.all)) else uuid

    theirs = {transfer.uuid: transfer for transfer in draft.theirs.all(Transfer)}
    done = moved_edits(draft.other)
    for former in sorted({key.coder for key in draft.theirs.lanes}):
        if now(former) != former:
            transfer_work(draft.theirs, Transfer(former, draft.other.path.name, now(former), []))
    every = draft.all(Transfer)
    for transfer in (transfer for transfer in transfers_in_force(every) if transfer.edits):
        former, coder = now(coders.get(transfer.former, transfer.former)), now(transfer.coder)
        made = [each for each in every if each.uuid in theirs]
        if transfer.uuid not in theirs and (mistake := _corrected(draft, transfer, made)):
            former, done = mistake.uuid, done - set(transfer.edits)
        transfer = replace(transfer, former=former, coder=coder)
        if transfer.uuid in theirs:
            _withhold(draft, transfer, {*theirs[transfer.uuid].edits} - {*transfer.edits})
        else:
            transfer = with_later_edits(transfer, draft.theirs, draft.ours, every)
            if former != coder:
                transfer_work(draft.theirs, transfer, done)
            done |= set(transfer.edits)
    return done


def _corrected(draft: Draft, transfer: Transfer, made: Sequence[Transfer]) -> Coder | None:
    """Who has the work by mistake, in a copy that has `made` these transfers."""
    wrong = (each for each in transfers_in_force(made) if each.uuid in transfer.edits)
    return next((heir_of(each.coder, draft.all) for each in wrong), None)


def _as_ours(draft: Draft, transfer: Transfer, coders: Mapping[str, str]) -> Transfer:
    known = {coder.uuid: coder for coder in draft.study.all(Coder)}
    former, edits = known.get(transfer.former), transfer.edits
    if former is None and edits:
        former = known.get(coders.get(transfer.former, ""))
    elif former is None and transfer.name != FIRST_CODER:
        # Each copy may have made that coder by itself.
        namesake = find_coder(draft.study, transfer.name)
        former = None if namesake and namesake.uuid in _people(draft, coders) else namesake
    if former and edits and draft.is_our_default(former):
        here = ("", draft.study.file.place)
        mine = {edit.uuid for edit in draft.ours.log if edit.place in here} & draft.inherited
        if mine.intersection(edits):
            # An empty list would make the two one person.
            edits = [uuid for uuid in edits if uuid not in mine] or [transfer.uuid]
            draft.notes.append(f"The codes that the copy began with stay with “{FIRST_CODER}”")
    coder = coders.get(transfer.coder, transfer.coder)
    uuid = former.uuid if former else transfer.former
    return replace(transfer, former=uuid, coder=coder, edits=edits)


def _people(draft: Draft, coders: Mapping[str, str]) -> set[str | None]:
    return {coders.get(coder.uuid) for coder in draft.theirs.all(Coder)}


def _withhold(draft: Draft, transfer: Transfer, edits: set[str]) -> None:
    """A coder who kept all the codes that their copy came with does not get ours."""
    ours, theirs, inherited = draft.ours, draft.theirs, edits & draft.inherited
    for key in [key for key in ours.lanes if inherited and key.coder == transfer.former]:
        if key.track in ours.frames:
            frames, new = ours.frames[key.track], key._replace(coder=transfer.coder)
            came_with = ours.lanes[key].known_to(inherited, frames).base
            same = signature(theirs.spans[new], frames) == came_with
            theirs.add(new, erase(theirs.spans[new], runs(same)), theirs.conflicts[new], {}, {})
            theirs.lanes.pop(key, None)
