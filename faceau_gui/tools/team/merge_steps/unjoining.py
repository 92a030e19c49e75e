"""A join of two coders that was taken back here, but lives on in a copy that had merged it."""

from collections.abc import Iterator

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Span, in_order
from faceau_gui.facs.versions import replaced, signature, within
from faceau_gui.store.records import Change, Coder, Merge, Project, Transfer
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.joining import heir_of
from faceau_gui.tools.team.lane_history import LaneHistory, LaneKey, replay
from faceau_gui.tools.team.merge_steps.draft import Draft


def unjoin_coders(draft: Draft) -> set[str]:
    """Read their copy as if the two had never been joined. Returns the edits made there since.

    What its later merges brought is left out, as it was pooled; it is in the copies it came from.
    """
    theirs, since = draft.theirs, set()
    for join, former, heir in reversed(list(_taken_back(draft.ours))):
        if (cut := _first_pooling(draft, join)) is None:
            continue
        edit = theirs.log[cut]
        went_on = edit.uuid not in draft.inherited and any(
            isinstance(c.before, Project)
            and isinstance(c.after, Project)
            and (c.before.coder, c.after.coder) == (former.uuid, heir.uuid)
            for c in edit.changes
        )
        pair = (former.uuid, heir.uuid)
        for track, au in {(key.track, key.au) for key in theirs.lanes if key.coder in pair}:
            if track in theirs.frames:
                keys = [LaneKey(track, coder, au) for coder in pair]
                since |= _rewind(theirs, keys, cut, keys[0] if went_on else None)
        if join in theirs.all(Transfer):
            theirs.overruled |= {join.uuid: None, former.uuid: former}
        draft.notes.append(
            f"That copy still pools {former.name} and {heir.name}, who stay apart here."
            " Hand out a new copy in its place"
        )
    return since


def _taken_back(history: History) -> Iterator[tuple[Transfer, Coder, Coder]]:
    """Those that were made in this project. One that a merge brought may come again."""
    people = {coder.uuid: coder for coder in history.study.all(Coder)}
    joins: dict[str, Transfer] = {}
    for edit in history.log:
        sources = [c.after.source for c in edit.changes if isinstance(c.after, Merge)]
        for made in (c.after for c in edit.changes if isinstance(c.after, Transfer)):
            if not made.edits and sources == [made.name]:
                joins[made.uuid] = made
    for join in joins.values():
        heir = heir_of(join.coder, history.study.all)
        if heir and join.former in people and join not in history.study.all(Transfer):
            yield join, people[join.former], heir


def _first_pooling(draft: Draft, join: Transfer) -> int | None:
    """The place in their log. A blind handout has no record of the join, only the other's work."""
    theirs, work = draft.theirs, draft.ours.edits_by_coder()
    places = []
    if join in theirs.all(Transfer):
        made = Change(None, join)
        places = [n for n, edit in enumerate(theirs.log) if made in edit.changes][-1:]
    for one, other in ((join.former, join.coder), (join.coder, join.former)):
        foreign = work[other].keys() - work[one].keys() - theirs.own_edits
        steps = (step for key, lane in theirs.lanes.items() if key.coder == one for step in lane)
        places += [step.number for step in steps if foreign.intersection(step.edits)]
    return min(places, default=None)


def _rewind(history: History, keys: list[LaneKey], cut: int, owner: LaneKey | None) -> set[str]:
    """Go back to before `cut`, and repeat the copy's own edits, all in the lane `owner` if any."""
    frames, later = history.frames[keys[0].track], []
    for key in keys:
        lane, now = history.lanes[key], dict[str, Span]()
        history.lanes[key] = earlier = LaneHistory(step for step in lane if step.number < cut)
        history.spans[key] = in_order(replay(now, earlier))
        held = {change.record.uuid for step in earlier for change in step.changes}
        history.conflicts[key] = [c for c in history.conflicts[key] if c.uuid in held]
        for step in lane[len(earlier) :]:
            before = signature(now.values(), frames)
            after = in_order(replay(now, [step]))
            if not step.merged:
                later.append((step, owner or key, runs(signature(after, frames) != before), after))
    for step, key, parts, after in sorted(later, key=lambda item: item[0].number):
        spans = history.spans[key]
        spans = in_order(replaced(spans, parts, within(after, parts))) if parts else spans
        history.add(key, spans, history.conflicts[key], step.edits, step.settled)
        history.lanes[key][-1].merged = False
    return {uuid for step, *_ in later for uuid in step.edits}
