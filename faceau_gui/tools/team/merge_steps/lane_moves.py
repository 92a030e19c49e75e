"""Moving work from one lane of a history to another, when it was filed under the wrong one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import groupby

import numpy as np

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Origin, Span, erase, in_order, least_independent
from faceau_gui.facs.versions import around, mark, replaced, signature, within
from faceau_gui.store.records import Conflict
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.lane_history import (
    LaneHistory,
    LaneKey,
    Past,
    Settled,
    Step,
    replay,
)
from faceau_gui.tools.team.merge_steps.lane_merge import Version, merge_lane


class _Fate(Enum):
    STAY = auto()
    MOVE = auto()
    DROP = auto()


def move_lane(history: History, old: LaneKey, new: LaneKey, source: str) -> None:
    """Where both lanes have codes that differ, the old one's wait as a conflict from `source`."""
    lane = history.lanes[old]
    _merge_into(
        history, new, history.spans[old], history.conflicts[old], lane.edits, lane.settled, source
    )
    history.add(old, [], [], {}, {})


def move_edits(
    history: History,
    old: LaneKey,
    new: LaneKey | None,
    edits: Collection[str],
    source: str = "",
    moved_before: Collection[str] = (),
) -> None:
    """The old lane becomes what it would be without these edits, and the new one gets their codes.

    What a merge brought of them is only taken out. It may have been incomplete, and the copy in
    which they were made has them all.
    """

    def fate(step: Step) -> _Fate:
        if not step.edits or any(e not in edits and e not in moved_before for e in step.edits):
            return _Fate.STAY
        if new is None or any(uuid in moved_before for uuid in step.edits):
            return _Fate.DROP
        brought = step.merged and not step.edits.keys() <= history.own_edits
        return _Fate.DROP if brought and new.coder != old.coder else _Fate.MOVE

    lane = history.lanes[old]
    if not any(uuid in edits for uuid in lane.edits):
        return
    frames = history.frames[old.track]
    now: dict[str, Span] = {}
    staying: list[Span] = []
    moving = np.zeros(frames, bool)
    marks = np.zeros(frames, np.int64)
    shown = None  # whether the lane's own codes were on screen as the others were made
    for outcome, steps in groupby(_steps_in_force(lane), fate):
        changed = marks != (marks := signature(replay(now, steps), frames))
        moving[changed] = outcome is _Fate.MOVE
        if outcome is _Fate.STAY and (parts := runs(changed)):
            staying = in_order(replaced(staying, parts, within(in_order(now.values()), parts)))
        if outcome is _Fate.MOVE and shown is None:
            shown = bool(staying)
    spans = [
        span for span in erase(history.spans[old], runs(~moving)) if not _is_left_of(span, staying)
    ]
    if shown and new and new.coder != old.coder:
        spans = [replace(s, origin=least_independent(s.origin, Origin.COMPARED)) for s in spans]
    leaving = [step for step in lane if fate(step) is not _Fate.STAY]
    closed = {change.record.uuid for step in leaving for change in step.changes}
    history.add(old, staying, [c for c in history.conflicts[old] if c.uuid not in closed], {}, {})
    if new and (moved := LaneHistory(step for step in lane if fate(step) is _Fate.MOVE)):
        _merge_into(history, new, spans, [], moved.edits, {}, source)
    if new is None:
        for step in leaving:
            step.edits = {}


def _is_left_of(span: Span, lane: Sequence[Span]) -> bool:
    """Whether it is only what remains of one of these codes, after a cut."""
    stretch = span.first, span.last
    return any(
        whole.first <= span.first
        and span.last <= whole.last
        and mark(whole.resized(*stretch)) == mark(span)
        for whole in lane[around(lane, stretch)]
    )


def _merge_into(
    history: History,
    key: LaneKey,
    spans: Sequence[Span],
    conflicts: Sequence[Conflict],
    edits: Mapping[str, str],
    settled: Settled,
    source: str,
) -> None:
    ours, theirs = (Past.blank(history.frames[key.track]) for _ in range(2))
    merged, held = merge_lane(
        key, Version(history.spans[key], [], ours), Version(spans, [], theirs), source
    )
    history.add(key, merged, [*history.conflicts[key], *conflicts, *held], edits, settled)


def _steps_in_force(lane: LaneHistory) -> Iterator[Step]:
    """Without each merge that was undone and all up to its undoing, which leave no trace."""
    undone: set[str] = set()
    for step in lane:
        if step.withdrawn:
            undone ^= {step.withdrawn}
        elif not undone:
            yield step
