"""Which of a copy's edits are meant when someone says who coded in it."""

from collections.abc import Collection

from faceau_gui.store.records import Merge, Transfer
from faceau_gui.tools.team.joining import transfers_in_force
from faceau_gui.tools.team.merge_steps.authors import Authors
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.transfers import with_later_edits


def new_coding(draft: Draft) -> list[str]:
    """The edits to codes that were made in their copy since it parted from ours, in order."""
    coded = {uuid for edits in draft.theirs.edits_by_coder().values() for uuid in edits}
    return [e.uuid for e in draft.theirs.log if e.uuid in coded and e.uuid not in draft.inherited]


def before_passed_on(draft: Draft, authors: Authors) -> set[str]:
    """What a coder did under their own name, before the file went to where it was last coded in.

    Format 1 has no places, so there it is what has already come in a file of another name.
    """
    places = {edit.uuid: edit.place for edit in draft.theirs.log}
    coding = [uuid for uuid in new_coding(draft) if authors.is_coding(uuid)]
    others = (m for m in draft.study.all(Merge) if m.source != draft.other.path.name)
    brought = {uuid for merge in others for edits in merge.edits.values() for uuid in edits}
    return {
        uuid
        for uuid in coding
        if uuid not in authors.unclaimed
        and (places[uuid] != places[coding[-1]] if places[coding[-1]] else uuid in brought)
    }


def last_answer(draft: Draft, authors: Authors) -> tuple[Transfer, Collection[str]] | None:
    """The transfer that has the copy's latest coding, and all the edits that it has by now."""
    latest = [uuid for uuid in new_coding(draft) if authors.is_coding(uuid)][-1:]
    made = list({t.uuid: t for t in (*draft.theirs.all(Transfer), *draft.all(Transfer))}.values())
    for transfer in reversed(transfers_in_force(made)):
        edits = with_later_edits(transfer, draft.theirs, draft.ours, made).edits
        if latest and latest[0] in edits:
            return transfer, edits
    return None
