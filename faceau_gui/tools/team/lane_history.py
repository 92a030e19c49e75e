"""One lane's edits, and what the lane was like when another copy last knew it."""

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from faceau_gui.facs.labels import Mask
from faceau_gui.facs.spans import Span
from faceau_gui.facs.versions import Signature, mark
from faceau_gui.store.records import Change, Conflict
from faceau_gui.store.restore_log import RESTORING

Settled = dict[str, list[list[int]]]
"""By edit, the first and last frame of each dispute in which it has a part, and which part."""
REOPENED, CLOSED, UNCHALLENGED = 0, 1, 2
"""The last is a doubted change that met no code here, and so is still to be doubted elsewhere."""


class LaneKey(NamedTuple):
    track: str
    coder: str
    au: int

    @classmethod
    def of(cls, record: Span | Conflict) -> "LaneKey":
        return cls(record.track, record.coder, record.au)

    @classmethod
    def parse(cls, text: str) -> "LaneKey":
        track, coder, au = text.split()
        return cls(track, coder, int(au))

    def __str__(self) -> str:
        return f"{self.track} {self.coder} {self.au}"


@dataclass
class Step:
    """One edit's effect on a lane. A merge stands for the edits that it brought.

    `edits` gives each one's time, or "" for an import or a restore, which are not coding. A merge
    that was undone and its undoing stand for no edits, and share a `withdrawn`.
    """

    edits: Mapping[str, str]
    merged: bool
    withdrawn: str | None = None
    changes: list[Change] = field(default_factory=list)
    settled: Settled = field(default_factory=dict)
    number: int = sys.maxsize  # its edit's place in the log; one that is not saved comes last


@dataclass
class Past:
    """A lane as another copy last knew it, and what has happened to it since."""

    base: Signature
    settled: Mask  # choosing one's own side of a conflict changes no code, yet it is news
    restored: Mask  # where the restoring of a backup may have had a part
    rewound: Mask  # where one in this very copy had
    doubted: Mask  # changed by someone who may not be the lane's coder
    conflicts: set[str] = field(default_factory=set)  # that have come since
    held: list[Conflict] = field(default_factory=list)  # every one that the lane has had
    rough: bool = False  # the other knows only part of what one merge brought, so `base` is early

    @classmethod
    def blank(cls, frames: int) -> "Past":
        settled, restored, rewound, doubted = np.zeros((4, frames), bool)
        return cls(np.zeros(frames, np.int64), settled, restored, rewound, doubted)


class LaneHistory(list[Step]):
    @property
    def edits(self) -> dict[str, str]:
        return {uuid: time for step in self for uuid, time in step.edits.items()}

    @property
    def settled(self) -> Settled:
        return {uuid: parts for step in self for uuid, parts in step.settled.items()}

    def known_to(self, known: Collection[str], frames: int, doubted: Collection[str] = ()) -> Past:
        now, past = np.zeros(frames, np.int64), Past.blank(frames)
        for uuid, parts in self.settled.items():
            for first, last, role in () if uuid in known else parts:
                mask = past.doubted if role == UNCHALLENGED else past.settled
                mask[first : last + 1] = role != REOPENED
        bases: dict[str, Signature] = {}  # as they were before each merge that is to be undone
        for step in self:
            is_known = all(uuid in known for uuid in step.edits)
            past.rough |= not is_known and any(uuid in known for uuid in step.edits)
            records = [r for c in step.changes for r in (c.before, c.after) if isinstance(r, Span)]
            start = min((span.first for span in records), default=0)
            part = slice(start, max((span.last + 1 for span in records), default=0))
            before = now[part].copy()
            for change in step.changes:
                for sign, record in ((-1, change.before), (1, change.after)):
                    if isinstance(record, Span):
                        now[record.first : record.last + 1] += sign * mark(record)
                    elif isinstance(record, Conflict) and sign > 0:
                        past.held.append(record)
                        past.conflicts |= set() if is_known else {record.uuid}
            changed = now[part] != before
            if step.withdrawn:
                # Edits in between were made on the merge's codes, so they leave no trace there.
                earlier = bases.setdefault(step.withdrawn, past.base[part].copy())
                past.base[part][changed] = earlier[changed]
            elif is_known:
                past.base[part][changed] = now[part][changed]
            else:
                if any(uuid in doubted and uuid not in known for uuid in step.edits):
                    past.doubted[part] |= changed
                    past.doubted |= step.merged  # it does not say which frames each edit changed
                if any(uuid.startswith(RESTORING) for uuid in step.edits if uuid not in known):
                    past.restored[part] |= changed
                    if step.merged:  # it does not say which frames each of its edits had changed
                        past.restored[:] = True
                    else:
                        past.rewound[part] |= changed
        return past


def replay(spans: dict[str, Span], steps: Iterable[Step]) -> Iterable[Span]:
    """Bring a lane's spans, by UUID, up to after these steps."""
    for change in (change for step in steps for change in step.changes):
        if isinstance(change.after, Span):
            spans[change.after.uuid] = change.after
        else:
            spans.pop(change.record.uuid, None)
    return spans.values()
