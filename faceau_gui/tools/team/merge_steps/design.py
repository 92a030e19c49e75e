"""Merging a study's design: its trials, definitions and companion videos.

Two copies that read one sheet hold its trials under different UUIDs. They are matched by what they
say, and the match is recorded, so that it outlasts any later change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

from faceau_gui.facs.spans import new_uuid
from faceau_gui.store.records import Change, Companion, Definition, Trial
from faceau_gui.study.names import counted, short_listing
from faceau_gui.tools.team.history import DETAILS, EXISTS, History, detail_key
from faceau_gui.tools.team.merge_steps.draft import Draft

SAME = "same"
"""The detail that lists a record's UUIDs in other copies."""
TELLING = ("name", "condition", "factors")
"""What a blind copy does not know of a trial."""

_NOUNS = {Trial: "trial", Definition: "definition", Companion: "companion video"}
# Surest first. The first also tells whether a record is here already.
_KEYS: dict[type, tuple[Callable[[Any], Hashable], ...]] = {
    Trial: (
        lambda t: (t.media, t.name, t.first, t.last),
        lambda t: (t.media, t.name, t.condition),
        lambda t: (t.media, t.name),
        lambda t: (t.media, t.first, t.last),
    ),
    Definition: (lambda d: d.name.casefold(),),
    Companion: (lambda c: (c.media, c.shown),),
}
_MOST_NAMED = 5


def merge_design(draft: Draft, media: Mapping[str, str], aus: Mapping[int, int]) -> None:
    """`media` and `aus` map theirs to ours."""

    def as_ours(record: Any) -> Any:
        if isinstance(record, Definition):
            return replace(record, expression=_renumbered(record.expression, aus))
        links = {name: media.get(uuid) for name, uuid in _links(record).items()}
        return replace(record, **links) if all(links.values()) else None

    for kind in _NOUNS:
        _Merging(draft, kind, as_ours).run()


class _Merging:
    """One kind of record. Each detail goes by the copy that last changed it."""

    def __init__(self, draft: Draft, kind: type, as_ours: Callable[[Any], Any]) -> None:
        self._draft, self._kind, self._as_ours = draft, kind, as_ours
        self._ours = _last_versions(draft.ours, kind)
        others = map(as_ours, _last_versions(draft.theirs, kind).values())
        self._theirs = {record.uuid: record for record in others if record}
        self._here = {record.uuid: record for record in draft.ours.all(kind)}
        self._there = {record.uuid for record in draft.theirs.all(kind)}
        self._from_blind = draft.other.is_blind_copy
        hidden = TELLING if self._from_blind and kind is Trial else ()
        # Their trials lack what ours hold, so they can neither delete nor stand in for them.
        self._knows_less = bool(hidden) and not draft.study.is_blind_copy
        self._details = [detail for detail in DETAILS[kind] if detail not in hidden]
        self._key = _KEYS[kind][0]
        self._held = Counter(map(self._key, self._here.values()))
        self._disputed: dict[str, str] = {}

    def run(self) -> None:
        self._take_passed_on_deletions()
        pairs = self._pairs()
        # Deletions first, as they may free a name.
        for theirs in sorted(self._theirs.values(), key=lambda each: each.uuid in self._there):
            if ours := pairs.get(theirs.uuid):
                self._merge(ours, theirs)
            elif theirs.uuid in self._there:
                self._add(theirs, theirs)
        if told := list(self._disputed.values()):
            named = short_listing(told, _MOST_NAMED)
            count = counted(len(told), _NOUNS[self._kind])
            self._draft.notes.append(f"The copies differ on {count}, and ours stands: {named}")

    def _pairs(self) -> dict[str, Any]:
        """Ours, deleted or not, by the UUID of theirs."""
        draft = self._draft
        pairs = {uuid: self._ours[uuid] for uuid in self._theirs if uuid in self._ours}
        free = {uuid: record for uuid, record in self._ours.items() if uuid not in pairs}
        known_as = {name: uuid for uuid in free for name in _uuids(draft.ours, uuid)}
        for uuid in (uuid for uuid in self._theirs if uuid not in pairs):
            same = (known_as.get(name) for name in sorted(_uuids(draft.theirs, uuid)))
            if match := next((each for each in same if each in free), None):
                pairs[uuid] = free.pop(match)
        for key in _KEYS[self._kind]:
            for version in (-1, 0):  # as they are, and as they were made
                waiting = defaultdict(list)
                for uuid in (uuid for uuid in free if uuid in self._here):
                    waiting[key(draft.ours.versions[uuid][version])].append(uuid)
                for uuid in (u for u in self._theirs if u in self._there and u not in pairs):
                    other = self._as_ours(draft.theirs.versions[uuid][version])
                    near = (u for u in waiting[other and key(other)] if u in free)
                    if match := next((u for u in near if _may_be_one(free[u], other)), None):
                        pairs[uuid] = free.pop(match)
        return pairs

    def _take_passed_on_deletions(self) -> None:
        """A new blind copy only says what has been deleted, or has become a stimulus."""
        ours, theirs = self._draft.ours.details, self._draft.theirs.details
        is_blind = self._from_blind and self._draft.study.is_blind_copy
        for record in [each for each in self._here.values() if each.uuid not in self._theirs]:
            keys = [detail_key(record, name) for name in (EXISTS, "stimulus")[: 1 + is_blind]]
            if any(theirs.get(key, set()) > ours.get(key, set()) for key in keys):
                self._change(self._here.pop(record.uuid), None)

    def _merge(self, ours: Any, theirs: Any) -> None:
        draft = self._draft
        if others := _uuids(draft.theirs, theirs.uuid) - {ours.uuid}:
            draft.ours.learn(detail_key(ours, SAME), others)
        changed = {detail: draft.learn(ours, theirs, detail) for detail in self._details}
        we_edited, they_edited = map(any, zip(*changed.values(), strict=True))
        we_decided, they_decided = draft.learn(ours, theirs, EXISTS)
        if theirs.uuid not in self._there:
            if ours.uuid in self._here and they_decided:
                if we_decided or we_edited or self._knows_less:
                    self._keep_ours(ours, theirs, EXISTS)
                else:
                    self._change(ours, None)
            return
        merged = ours
        for detail, (we_changed, they_changed) in changed.items():
            values = {name: getattr(theirs, name) for name in detail.split()}
            if replace(ours, **values) == ours or (we_changed and not they_changed):
                continue
            if they_changed and not we_changed:
                merged = replace(merged, **values)
            elif not self._from_blind or they_changed:
                self._keep_ours(ours, theirs, detail)
        if ours.uuid not in self._here:
            if they_decided or they_edited:
                self._add(replace(merged, **_links(theirs)), theirs)
            if they_edited and not they_decided:
                self._make_later(ours, EXISTS)
        elif (
            self._kind is Definition and self._key(merged) != self._key(ours) and self._has(merged)
        ):
            self._keep_ours(ours, theirs, "name")
        elif merged != ours:
            self._change(ours, merged)

    def _add(self, record: Any, theirs: Any) -> None:
        draft = self._draft
        if self._has(record) or (self._knows_less and theirs.uuid in draft.theirs.came_with):
            return
        self._change(None, record)
        for detail in (*self._details, EXISTS, SAME):
            draft.learn(record, theirs, detail)

    def _has(self, record: Any) -> bool:
        """One sheet may list two trials alike, so those count only against what was here."""
        return self._held[self._key(record)] > 0

    def _change(self, before: Any, after: Any) -> None:
        self._draft.take(Change(before, after))
        if before:
            self._held[self._key(before)] -= 1
        if after and (before or self._kind is not Trial):
            self._held[self._key(after)] += 1

    def _make_later(self, ours: Any, detail: str) -> None:
        """What the merge decided counts as an edit, so that other copies take it from us."""
        self._draft.ours.learn(detail_key(ours, detail), {new_uuid()})

    def _keep_ours(self, ours: Any, theirs: Any, detail: str) -> None:
        self._make_later(ours, detail)
        name = getattr(ours, "name", "")
        if isinstance(theirs, Definition):
            name += f" (there {theirs.expression})" * (detail == "expression")
        else:
            media = self._draft.ours.versions[ours.media][-1].name
            name = f"{name} of {media}" if name else media
        self._disputed[ours.uuid] = name


def _links(record: Any) -> dict[str, str]:
    return {name: getattr(record, name) for name in ("media", "shown") if hasattr(record, name)}


def _renumbered(expression: str, aus: Mapping[int, int]) -> str:
    """A number after a comparison is a level, and any other is a code."""
    return re.sub(
        r"([<>=≤≥]\s*)?([0-9]{1,4})",
        lambda m: m[0] if m[1] or aus.get(int(m[2])) in (None, int(m[2])) else str(aus[int(m[2])]),
        expression,
    )


def _last_versions(history: History, kind: Any) -> dict[str, Any]:
    return {record.uuid: record for record in (*history.last_versions(kind), *history.all(kind))}


def _uuids(history: History, uuid: str) -> set[str]:
    return {uuid, *history.details.get(f"{uuid} {SAME}", ())}


def _may_be_one(ours: Any, theirs: Any) -> bool:
    """Trials that are drawn get numbers, so a name alone does not make two of them one."""
    if not isinstance(ours, Trial):
        return True
    overlap = ours.first <= theirs.last and theirs.first <= ours.last
    return overlap or (ours.condition == theirs.condition != "")
