"""What a copy of a project has been through, read from its edit log."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from faceau_gui.facs.spans import Origin, Span, new_uuid
from faceau_gui.store.records import (
    Anchor,
    Assignment,
    Audit,
    Change,
    Coder,
    Companion,
    Conflict,
    Definition,
    Media,
    Merge,
    SchemeEntry,
    Skip,
    Subject,
    Track,
    Trial,
)
from faceau_gui.store.restore_log import RESTORING
from faceau_gui.store.rows import LoggedEdit
from faceau_gui.study.project import Study, differences
from faceau_gui.tools.team.lane_history import (
    CLOSED,
    REOPENED,
    LaneHistory,
    LaneKey,
    Settled,
    Step,
)

MARKERS: tuple[Any, ...] = (Assignment, Audit, Skip, Anchor)
"""Records that are only ever made and deleted. Their one detail is `EXISTS`."""
EXISTS = "exists"
DETAILS: dict[type, tuple[str, ...]] = {
    Coder: ("name",),
    Media: ("turn",),
    SchemeEntry: ("name", "region", "notes"),
    Trial: ("name", "condition", "first last", "factors"),
    Definition: ("name", "expression"),
    Companion: ("offset", "stimulus"),
    Subject: ("group",),
    Track: ("subject", "neutral_frame"),
}
"""What merges of each kind of record. Fields that a space joins go together."""
DELETABLE: tuple[Any, ...] = (*MARKERS, SchemeEntry, Trial, Definition, Companion)


class History:
    """A merge that was undone counts as never made.

    Otherwise the undoing would travel back to the other copy as a deletion of its work. The edits
    between the two do count, as another copy may have seen one of them and not its undoing.

    A merge is worked out here, in memory: `add` extends a lane, and `changes` would save it all.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.lanes: dict[LaneKey, LaneHistory] = defaultdict(LaneHistory)
        self.versions: dict[str, list[Any]] = defaultdict(list)  # of all but codes
        self.details: dict[str, set[str]] = defaultdict(set)  # the edits that changed each
        self.log = study.file.log()
        self.own_edits = {edit.uuid for edit in self.log}
        withdrawn = _undone_merges(self.log)
        self._before: dict[str, tuple[dict[str, int], dict[str, set[str]]]] = {}  # by undone merge
        for number, edit in enumerate(self.log):
            merge = withdrawn.get(edit.uuid)
            for key, step in (self._withdrawn(edit, merge) if merge else self._read(edit)).items():
                step.number = number
                self.lanes[key].append(step)
        self.overruled: dict[str, Any] = {}  # by UUID, records to be read otherwise; None is gone
        self.spans: dict[LaneKey, Sequence[Span]] = defaultdict(tuple)
        self.spans.update({key: study.lane(*key) for key in self.lanes})
        self.conflicts: dict[LaneKey, list[Conflict]] = defaultdict(list)
        for conflict in study.all(Conflict):
            self.conflicts[LaneKey.of(conflict)].append(conflict)
        self.frames = {t.uuid: study.media_of(t).frame_count for t in study.all(Track)}
        self._saved: dict[LaneKey, list[Span | Conflict]] = {}  # of the lanes that `add` changed
        self._news = Merge("", {})

    @cached_property
    def came_with(self) -> set[str]:
        """The records that were not made in this copy, if it is a blind handout."""
        merges = (e for e in self.log if any(isinstance(c.after, Merge) for c in e.changes))
        return {change.record.uuid for edit in merges for change in edit.changes}

    def all(self, kind: Any) -> list[Any]:
        records = {record.uuid: record for record in self.study.all(kind)} | self.overruled
        return [record for record in records.values() if type(record) is kind]

    def last_versions(self, kinds: Any) -> list[Any]:
        """Each record of these kinds as it last was, even if it has been deleted since."""
        last = (versions[-1] for versions in self.versions.values() if versions)
        return [record for record in last if isinstance(record, kinds)]

    def add(
        self,
        key: LaneKey,
        spans: Sequence[Span],
        conflicts: Sequence[Conflict],
        edits: Mapping[str, str],
        settled: Settled,
    ) -> None:
        """The lane becomes this, by these edits from elsewhere."""
        before: list[Span | Conflict] = [*self.spans[key], *self.conflicts[key]]
        self._saved.setdefault(key, before)

        def housed(record: Any) -> Any:
            return record if LaneKey.of(record) == key else replace(record, **key._asdict())

        self.spans[key], self.conflicts[key] = [*map(housed, spans)], [*map(housed, conflicts)]
        changes = differences(before, [*self.spans[key], *self.conflicts[key]])
        self.lanes[key].append(Step(edits, True, None, changes, settled))
        if edits:
            self._news.edits.setdefault(str(key), {}).update(edits)
        if settled:
            self._news.settled.setdefault(str(key), {}).update(settled)

    def learn(self, detail: str, edits: set[str]) -> None:
        if unseen := edits - self.details[detail]:
            self.details[detail] |= unseen
            self._news.details.setdefault(detail, []).extend(sorted(unseen))

    def changes(self, source: str, others: Sequence[Change]) -> list[Change]:
        """One edit for all that was added and learnt, and for these other changes."""
        # A code that has changed lanes may still have its UUID in the old one.
        records: list[Any] = [*self.study.all(Span), *self.study.all(Conflict)]
        homes = {record.uuid: LaneKey.of(record) for record in records}
        changes = list(others)
        for key, saved in self._saved.items():
            records = [*self.spans[key], *self.conflicts[key]]
            changes += differences(
                saved,
                (
                    r if homes.setdefault(r.uuid, key) == key else replace(r, uuid=new_uuid())
                    for r in records
                ),
            )
        if changes or self._news.edits or self._news.details:
            changes.append(Change(None, replace(self._news, source=source)))
        return changes

    def edits_on(self, track: str) -> set[str]:
        lanes = (lane for key, lane in self.lanes.items() if key.track == track)
        return {uuid for lane in lanes for uuid in lane.edits}

    def edits_by_coder(self) -> dict[str, dict[str, str]]:
        edits: dict[str, dict[str, str]] = defaultdict(dict)
        for key, lane in self.lanes.items():
            edits[key.coder] |= lane.edits
        return edits

    def _read(self, edit: LoggedEdit) -> dict[LaneKey, Step]:
        merge = next((c.after for c in edit.changes if isinstance(c.after, Merge)), None)
        brought = merge.edits if merge else {}
        steps = {LaneKey.parse(key): Step(edits, True) for key, edits in brought.items()}
        for lane, settled in merge.settled.items() if merge else ():
            steps.setdefault(LaneKey.parse(lane), Step({}, True)).settled = settled
        for detail, edits in merge.details.items() if merge else ():
            self.details[detail].update(edits)
        made = [c.after for c in edit.changes if isinstance(c.after, Span) and not c.before]
        imported = bool(made) and all(span.origin is Origin.IMPORTED for span in made)
        time = "" if imported or edit.uuid.startswith(RESTORING) else edit.time
        own = {} if merge else {edit.uuid: time}
        for change in edit.changes:
            if isinstance(change.record, Span | Conflict):
                step = steps.setdefault(LaneKey.of(change.record), Step(own, bool(merge)))
                step.changes.append(change)
                if isinstance(record := change.record, Conflict) and not merge:
                    part = [record.first, record.last, REOPENED if change.after else CLOSED]
                    step.settled.setdefault(edit.uuid, []).append(part)
                continue
            if not merge and self.versions[change.record.uuid]:
                for detail in _changed_details(change):
                    self.details[detail].add(edit.uuid)
            if change.after:
                self.versions[change.after.uuid].append(change.after)
        return steps

    def _withdrawn(self, edit: LoggedEdit, merge: str) -> dict[LaneKey, Step]:
        """The merge or its undoing. The records that it touched end with the versions they had."""
        records = (c.record.uuid for c in edit.changes if not isinstance(c.record, Span))
        counts = {uuid: len(self.versions[uuid]) for uuid in records}
        touched = (detail for change in edit.changes for detail in _changed_details(change))
        details = {detail: set(self.details[detail]) for detail in touched}
        counts, details = self._before.setdefault(merge, (counts, details))
        for uuid, count in counts.items():
            del self.versions[uuid][count:]
        self.details.update(details)
        steps: dict[LaneKey, Step] = defaultdict(lambda: Step({}, True, merge))
        for change in edit.changes:
            if isinstance(change.record, Span):
                steps[LaneKey.of(change.record)].changes.append(change)
        return steps


def detail_key(record: Any, name: str) -> str:
    return f"{record.uuid} {name}"


def _changed_details(change: Change) -> Iterator[str]:
    if change.before and change.after:
        for name in DETAILS.get(type(change.record), ()):
            if any(getattr(change.before, f) != getattr(change.after, f) for f in name.split()):
                yield detail_key(change.record, name)
    elif isinstance(change.record, DELETABLE):
        yield detail_key(change.record, EXISTS)


def _undone_merges(log: list[LoggedEdit]) -> dict[str, str]:
    """For each merge that was undone, and for its undoing, the UUID of the merge's edit."""
    made: dict[str, str] = {}
    undone: dict[str, str] = {}
    for edit in log:
        merge = next((c for c in edit.changes if isinstance(c.record, Merge)), None)
        if merge and merge.after:
            made[merge.record.uuid] = edit.uuid
        elif merge:
            first = made[merge.record.uuid]
            undone |= {first: first, edit.uuid: first}
    return undone
