"""Giving one coder's work to another, here and in every copy that later merges with this one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from faceau_gui.errors import FaceauError
from faceau_gui.store.backups import back_up
from faceau_gui.store.records import Assignment, Change, Coder, Transfer
from faceau_gui.study.coders import coder_for, refuse_consensus
from faceau_gui.study.final import passing_primary
from faceau_gui.study.project import Study
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.merge_steps.lane_moves import move_edits, move_lane

Records = Callable[[Any], list[Any]]
"""A project's records of one kind."""


def join_coders(study: Study, leaving: Coder, staying: Coder) -> None:
    """They are one person. Where both coded the same frames differently, that is a conflict."""
    if leaving == staying:
        raise FaceauError(f"{leaving.name} is named twice; choose two coders")
    _give(History(study), leaving, staying, ())


def codes_to_keep(study: Study, coder: Coder) -> int:
    """How many codes `keep_codes` would give the new name."""
    history, new = History(study), Coder("")
    if edits := _own_work(history, coder):
        transfer_work(history, Transfer(coder.uuid, coder.name, new.uuid, edits))
    return sum(len(spans) for key, spans in history.spans.items() if key.coder == new.uuid)


def keep_codes(study: Study, coder: Coder, name: str) -> None:
    """Whoever has been coding as `coder` in this copy goes on under this name, with their codes."""
    history, named = History(study), coder_for(study, name)
    if named != coder and (edits := _own_work(history, coder)):
        _give(history, coder, named, edits)


def transfer_work(history: History, transfer: Transfer, moved_before: Collection[str] = ()) -> None:
    edits = set(transfer.edits)
    for old in [key for key in history.lanes if key.coder == transfer.former]:
        new = old._replace(coder=transfer.coder)
        if old.track not in history.frames:
            continue
        if edits:
            move_edits(history, old, new, edits, transfer.name, moved_before)
        else:
            move_lane(history, old, new, transfer.name)


def moved_edits(study: Study) -> set[str]:
    return {uuid for transfer in study.all(Transfer) for uuid in transfer.edits}


def transfers_in_force(transfers: Sequence[Transfer]) -> list[Transfer]:
    """Without those that another corrects, which it does by listing them among its edits."""
    corrected = {uuid for each in transfers for uuid in each.edits if uuid != each.uuid}
    return [each for each in transfers if each.uuid not in corrected]


def heir_of(uuid: str, records: Records) -> Coder | None:
    """That coder, or the one to whom they were joined."""
    people = {coder.uuid: coder for coder in records(Coder)}
    joins = {each.former: each.coder for each in records(Transfer) if not each.edits}
    while uuid not in people and uuid in joins:
        uuid = joins.pop(uuid)
    return people.get(uuid)


def succession_changes(
    study: Study, leaving: Coder, staying: Coder, records: Records
) -> list[Change]:
    """All but the codes: the one takes the other's assignments and roles."""
    own = (each for each in records(Assignment) if each.coder == leaving.uuid)
    return [
        *(Change(each, replace(each, coder=staying.uuid)) for each in own),
        *passing_primary(study, leaving, staying),
        Change(leaving, None),
    ]


def current_coder_changes(study: Study, heirs: dict[str, str]) -> list[Change]:
    """Whoever is coding here, or owns the copy, goes on under their new name."""
    project = study.project
    coder, owner = (heirs.get(uuid or "", uuid) for uuid in (project.coder, project.owner))
    now = replace(project, coder=coder, owner=owner)
    return [Change(project, now)] if now != project else []


def _own_work(history: History, coder: Coder) -> list[str]:
    """What the copy came with is someone else's, unless nothing was coded since it last moved."""
    study = history.study
    edits = history.edits_by_coder()[coder.uuid].keys() - moved_edits(study)
    return sorted(edits & study.file.coding_here(coder.uuid) or edits & history.own_edits)


def _give(history: History, former: Coder, coder: Coder, edits: Collection[str]) -> None:
    study = history.study
    refuse_consensus(former, coder)
    transfer = Transfer(former.uuid, former.name, coder.uuid, list(edits))
    transfer_work(history, transfer, moved_edits(study))
    changes = [Change(None, transfer), *current_coder_changes(study, {former.uuid: coder.uuid})]
    changes += [] if coder in study.all(Coder) else [Change(None, coder)]
    lanes = (key for key in history.lanes if key.coder == former.uuid)
    if not any(history.spans[key] or history.conflicts[key] for key in lanes):
        changes += succession_changes(study, former, coder, study.all)
    back_up(study.path, "merge")
    description = f"Give the codes of {former.name} to {coder.name}"
    study.commit(description, history.changes(former.name, changes))
