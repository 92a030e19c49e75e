"""A lab's own codes. Two copies may have given one number to different behaviours."""

from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES, HIGHEST_AU, LANE_NUMBERS, action_unit, is_au
from faceau_gui.facs.spans import new_uuid
from faceau_gui.store.records import Change, SchemeEntry
from faceau_gui.study.design.scheme import other_lanes
from faceau_gui.study.project import scheme_entry
from faceau_gui.tools.team.history import EXISTS, History
from faceau_gui.tools.team.merge_steps.draft import Draft


class OwnCodes:
    """`entries` gives, for each of their numbers, the code that it is here."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        ours, theirs = named_codes(draft.ours), named_codes(draft.theirs)
        self.entries: dict[int, SchemeEntry] = {}
        self.parted: set[int] = set()  # their numbers for what began as one code with ours
        free = {au: entry for au, entry in ours.items() if au not in FACS_CODES}
        for same in (_same_name, self._same_entry, _one_unnamed):
            for au, entry in theirs.items():
                if au in FACS_CODES:
                    self.entries[au] = entry
                elif au not in self.entries:
                    alike = (mine for mine in free.values() if is_au(mine.au) == is_au(au))
                    near = sorted(alike, key=lambda mine: mine.au != entry.au)
                    if match := next((mine for mine in near if same(mine, entry)), None):
                        self.entries[au] = free.pop(match.au)
        taken = {*ours, *FACS_CODES}
        for au, entry in theirs.items():
            if au not in self.entries:
                room = range(100, HIGHEST_AU + 1) if is_au(au) else LANE_NUMBERS
                numbers = (*range(au, room.stop), *range(room.start, au))
                usable = (n for n in numbers if n not in taken and (n == au or n not in theirs))
                if (number := next(usable, None)) is None:
                    raise FaceauError(f"{draft.other.path}: no number is free for {entry.name}")
                taken.add(number)
                shared = draft.ours.versions[entry.uuid]
                self.entries[au] = replace(
                    entry, au=number, uuid=new_uuid() if shared else entry.uuid
                )
            if au in ours and ours[au].uuid == entry.uuid and self.entries[au].au != au:
                self.parted.add(au)
        self._theirs = theirs

    def add_to_scheme(self, aus: set[int]) -> None:
        """`aus` are those for which codes have come. A lane that is no AU needs none to come."""
        draft = self._draft
        scheme = {entry.au: entry for entry in draft.study.scheme}
        listed = {entry.au for entry in draft.other.scheme}
        for au, entry in self.entries.items():
            theirs = self._theirs[au]
            if entry.au in aus and entry.au != au and is_au(au):
                draft.notes.append(f"Its code {au}, {theirs.name}, is {entry.au} here")
            if entry.au in scheme:
                self._carry_details(scheme[entry.au], theirs)
            elif (entry.au in aus and (au in listed or au not in FACS_CODES)) or (
                au in listed and self._is_new_lane(entry, theirs)
            ):
                draft.add(entry)
                self._carry_details(entry, theirs)
        self._drop_lanes(listed)

    def _is_new_lane(self, ours: SchemeEntry, theirs: SchemeEntry) -> bool:
        draft = self._draft
        if is_au(ours.au):
            return False
        had = any(past.au == ours.au for past in draft.ours.last_versions(SchemeEntry))
        return draft.learn(ours, theirs, EXISTS)[1] or not had

    def _drop_lanes(self, listed: set[int]) -> None:
        """One that was deleted there goes here too, unless anyone has codes in it."""
        draft = self._draft
        kept = {key.au for key, spans in draft.ours.spans.items() if spans}
        kept |= {self.entries[au].au for au in listed}
        gone = {entry.name.casefold(): entry for entry in draft.theirs.last_versions(SchemeEntry)}
        for ours in (entry for entry in other_lanes(draft.study) if entry.au not in kept):
            theirs = gone.get(ours.name.casefold())
            if theirs and draft.learn(ours, theirs, EXISTS) == (False, True):
                draft.take(Change(ours, None))

    def _carry_details(self, ours: SchemeEntry, theirs: SchemeEntry) -> None:
        draft, what = self._draft, f"code {ours.au}" if is_au(ours.au) else f"lane {ours.name}"
        if draft.prefers_theirs(ours, theirs, "name", (_name(ours), _name(theirs)), what):
            draft.alter(ours, name=theirs.name)
            draft.notes.append(f"The {what} is now called {theirs.name}")
        regions = [
            None if e.region == action_unit(e.au).region else e.region for e in (ours, theirs)
        ]
        if draft.prefers_theirs(
            ours, theirs, "region", (regions[0], regions[1]), f"region of the {what}"
        ):
            draft.alter(ours, region=theirs.region)
        we_changed, they_changed = draft.learn(ours, theirs, "notes")
        if we_changed == they_changed:  # neither is the later, so no line of either is lost
            lines = [*ours.notes.splitlines()]
            lines += [line for line in theirs.notes.splitlines() if line not in lines]
            if lines != ours.notes.splitlines():
                draft.alter(ours, notes="\n".join(lines))
        elif they_changed:
            draft.alter(ours, notes=theirs.notes)

    def _same_entry(self, ours: SchemeEntry, theirs: SchemeEntry) -> bool:
        return ours.uuid == theirs.uuid and not all(self._draft.changed(ours, theirs, "name"))


def named_codes(history: History) -> dict[int, SchemeEntry]:
    """Also for numbers that have left the scheme, or were never in it, but still have codes."""
    past = {entry.au: entry for entry in history.last_versions(SchemeEntry)}
    coded = {
        key.au: past.get(key.au) or scheme_entry(key.au)
        for key, lane in history.lanes.items()
        if lane.edits
    }
    return coded | {entry.au: entry for entry in history.study.scheme}


def _name(entry: SchemeEntry) -> str | None:
    return None if entry.name == action_unit(entry.au).name else entry.name.casefold()


def _same_name(ours: SchemeEntry, theirs: SchemeEntry) -> bool:
    return _name(ours) is not None and _name(ours) == _name(theirs)


def _one_unnamed(ours: SchemeEntry, theirs: SchemeEntry) -> bool:
    return ours.au == theirs.au and None in (_name(ours), _name(theirs))
