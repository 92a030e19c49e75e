"""Which of another copy's coders are which of ours."""

from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Coder, Transfer
from faceau_gui.study.coders import FIRST_CODER, coder_for, find_coder, people_in
from faceau_gui.study.names import listing
from faceau_gui.tools.team.joining import heir_of, moved_edits
from faceau_gui.tools.team.merge_steps.authors import Authors
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.named_edits import before_passed_on, last_answer
from faceau_gui.tools.team.merge_steps.transfers import (
    missing_transfers,
    transfer_ours,
    transfer_theirs,
    with_later_edits,
)


class WhoCoded(FaceauError):
    """The other copy has new codes under the default name, which may or may not be ours."""


class CoderMatching:
    """`coders` maps their UUIDs to ours, even of coders who have since been joined to another."""

    def __init__(self, draft: Draft, authors: Authors, name: str | None) -> None:
        """`name` says who coded in the other copy, if that was under another name."""
        self._draft, self._study, self._other = draft, draft.study, draft.other
        self.coders: dict[str, str] = {}
        self.vouched: set[str] = set()  # their edits whose maker is now known
        self._known = {coder.uuid: coder for coder in self._study.all(Coder)}
        self._theirs = {coder.uuid: coder for coder in draft.theirs.all(Coder)}
        self._new: list[Transfer] = []
        self._confirmed: set[str] = set()  # coders who are said to have coded there themselves
        moved = moved_edits(self._study) | moved_edits(self._other)
        for history, holder in ((draft.ours, draft.theirs), (draft.theirs, draft.ours)):
            for transfer in missing_transfers(history, holder):
                moved.update(with_later_edits(transfer, history, holder, ()).edits)
        self._our_work, self._their_work = (
            {coder: edits.keys() - moved for coder, edits in history.edits_by_coder().items()}
            for history in (draft.ours, draft.theirs)
        )
        self._find_unrecorded_transfers()
        if name is not None:
            self._name_the_coder(coder_for(self._study, name), authors)
        for coder in self._theirs.values():
            if coder.uuid not in self.coders:
                self._match(coder)
        for transfer in draft.theirs.all(Transfer):
            heir = heir_of(transfer.former, draft.theirs.all)
            if heir and heir.uuid in self.coders:
                self.coders.setdefault(transfer.former, self.coders[heir.uuid])

    def reconcile(self) -> None:
        """Carry joins, transfers and new names across. Their lanes are under our UUIDs by now."""
        draft = self._draft
        transfer_ours(draft, self.coders, self._new)
        self.vouched |= transfer_theirs(draft, self.coders)
        for uuid, match in self.coders.items():
            if ours := heir_of(match, draft.all):
                self.coders[uuid] = ours.uuid
                if uuid in self._theirs and not self._is_joined_here(uuid):
                    self._carry_name(ours, self._theirs[uuid])

    def _is_joined_here(self, uuid: str) -> bool:
        return any(t.former == uuid and not t.edits for t in self._draft.all(Transfer))

    def _carry_name(self, ours: Coder, theirs: Coder) -> None:
        draft = self._draft
        if self._may_be_another(theirs, ours) and ours.uuid not in self._confirmed:
            draft.notes.append(f"{ours.name} is called {theirs.name} in the other copy")
            return
        we_renamed, they_renamed = draft.learn(ours, theirs, "name")
        if not they_renamed or ours.name == theirs.name:
            return
        others = {coder.name.casefold() for coder in draft.all(Coder) if coder != ours}
        if we_renamed or theirs.name.casefold() in others or draft.is_our_default(ours):
            draft.notes.append(f"{ours.name} is called {theirs.name} in the other copy")
        else:
            draft.alter(ours, name=theirs.name)
            draft.notes.append(f"{ours.name} is now called {theirs.name}, as in that copy")

    def _may_be_another(self, theirs: Coder, ours: Coder) -> bool:
        """Whoever is given a plain copy may rename its coder, meaning to give their own name."""
        draft = self._draft
        renamed = theirs.name not in {past.name for past in draft.ours.versions[ours.uuid]}
        is_news = theirs.uuid == ours.uuid and draft.changed(ours, theirs, "name")[1]
        return renamed and is_news and draft.is_coding_in_both(ours)

    def _find_unrecorded_transfers(self) -> None:
        """Format 1 kept no record of `--as`, but its edits are under another name in each copy."""
        draft = self._draft
        for made, work, held, people in (
            (draft.theirs, self._their_work, self._our_work, self._known),
            (draft.ours, self._our_work, self._their_work, self._theirs),
        ):
            for uuid in sorted(self._known.keys() & self._theirs.keys()):
                own = work.get(uuid, set()) & made.own_edits - draft.inherited
                holders = [coder for coder in people.values() if own & held.get(coder.uuid, set())]
                if (
                    people[uuid].name == FIRST_CODER
                    and len(holders) == 1
                    and not holders[0].name.startswith(FIRST_CODER)
                ):
                    named = self._here(holders[0])
                    if made is draft.ours:
                        self.coders[holders[0].uuid] = named
                    self._give(people[uuid], named, own)

    def _name_the_coder(self, named: Coder, authors: Authors) -> None:
        draft = self._draft
        self._answer_again(named, authors)
        earlier = before_passed_on(draft, authors)
        fresh = draft.theirs.own_edits - draft.inherited - earlier
        work = {uuid: self._their_work.get(uuid, set()) & fresh for uuid in self._theirs}
        others = []
        for coder in (coder for coder in people_in(self._other) if work[coder.uuid]):
            namesake = coder.name.casefold() == named.name.casefold()
            if coder.uuid == named.uuid or (namesake and coder.uuid not in self._known):
                self.vouched |= work[coder.uuid]
                self.coders[coder.uuid] = self._here(coder)
                self._confirmed.add(coder.uuid)
            else:
                others.append(coder)
        unsure = [c for c in others if c.name == FIRST_CODER or work[c.uuid] & authors.unclaimed]
        if len(wrong := unsure or others) > 1:
            raise FaceauError(
                f"{self._other.path}: it has new codes by {listing(c.name for c in wrong)}, so it"
                f" is not clear which are {named.name}’s. Join those who are one person there"
            )
        for coder in wrong:
            uuid = self._here(named)
            draft.notes.append(f"What was coded there as {coder.name} is {named.name}’s")
            if self._their_work[coder.uuid] & earlier:
                draft.notes.append(
                    f"What was coded before that file was copied or moved stays {coder.name}’s"
                )
            is_new = not (heir_of(coder.uuid, self._study.all) or self._namesake(coder))
            if is_new and self._their_work[coder.uuid] <= fresh:
                self.coders[coder.uuid] = uuid
                self._give(coder, uuid, set())
            else:
                self._give(coder, uuid, work[coder.uuid])

    def _answer_again(self, named: Coder, authors: Authors) -> None:
        """Another name is for what has been coded since. If nothing has, it corrects the first."""
        draft = self._draft
        if (answer := last_answer(draft, authors)) is None:
            return
        first, edits = answer
        had = heir_of(first.coder, draft.all) or heir_of(first.coder, draft.theirs.all)
        if had is None or had.name.casefold() == named.name.casefold():
            return
        seen = {uuid for own in draft.ours.edits_by_coder().values() for uuid in own}
        former = Coder(first.name, uuid=first.former)
        if since := set(edits) - set(first.edits) - seen:
            self._give(former, self._here(named), since)
            draft.notes.append(
                f"The new codes are {named.name}’s; what came before stays {had.name}’s"
            )
        else:
            self._give(former, self._here(named), {*edits, first.uuid})
            draft.notes.append(f"What had been given to {had.name} from there is {named.name}’s")

    def _give(self, former: Coder, coder: str, edits: set[str]) -> None:
        self._new.append(Transfer(former.uuid, former.name, coder, sorted(edits)))
        for work in (*self._our_work.values(), *self._their_work.values()):
            work.difference_update(self._new[-1].edits)

    def _here(self, coder: Coder) -> str:
        """That coder, or else the one of that name, who is made if need be."""
        people, name = self._draft.all(Coder), coder.name.casefold()
        found = [c for c in people if c.uuid == coder.uuid]
        found += [c for c in people if c.name.casefold() == name]
        return str(found[0].uuid) if found else self._draft.add(coder)

    def _match(self, coder: Coder) -> None:
        draft, all_work = self._draft, self._their_work.get(coder.uuid, set())
        work = all_work - draft.inherited
        # Whoever already has some of this coder's work is this coder, under any name.
        holders = [c for c in self._known.values() if work & self._our_work.get(c.uuid, set())]
        match = heir_of(coder.uuid, draft.all) or (holders[0] if len(holders) == 1 else None)
        if match := match or self._namesake(coder):
            self.coders[coder.uuid] = match.uuid
            if coder.uuid == match.uuid and work - self._our_work.get(match.uuid, set()):
                self._check_one_person(coder, match, is_first=not holders)
        elif coder.name != FIRST_CODER or all_work:
            self._give_back_name(coder)
            name = draft.free_name(Coder, coder.name, f"{coder.name} ({self._other.path.stem})")
            if name != coder.name:
                draft.notes.append(f"Its “{coder.name}” is kept apart from ours, as “{name}”")
            self.coders[coder.uuid] = draft.add(replace(coder, name=name))

    def _give_back_name(self, coder: Coder) -> None:
        """We took this name by renaming another coder, and they have put that right."""
        draft, ours = self._draft, find_coder(self._study, coder.name)
        parted = {
            (t.former, t.coder) for t in missing_transfers(draft.ours, draft.theirs) if t.edits
        }
        if ours and (ours.uuid, coder.uuid) in parted and ours.uuid in self._theirs:
            draft.alter(ours, name=draft.free_name(Coder, self._theirs[ours.uuid].name))

    def _namesake(self, coder: Coder) -> Coder | None:
        """Or the one to whom a coder of that name was joined; never someone else of theirs."""
        if coder.name == FIRST_CODER:
            return None
        named = [(c.uuid, c.name) for c in self._draft.all(Coder)]
        if not find_coder(self._study, coder.name):
            named += [(t.former, t.name) for t in self._study.all(Transfer) if not t.edits]
        same = (uuid for uuid, name in named if name.casefold() == coder.name.casefold())
        uuid = next((uuid for uuid in same if uuid not in self._theirs), "")
        return heir_of(uuid, self._draft.all)

    def _check_one_person(self, theirs: Coder, ours: Coder, *, is_first: bool) -> None:
        """`is_first` if none of their new work has come before."""
        if self._may_be_another(theirs, ours):
            problem = f"it has renamed our “{ours.name}” to {theirs.name}"
        elif not is_first:
            return
        elif theirs.name != FIRST_CODER:
            if not self._draft.is_our_default(ours):
                return
            problem = f"it has renamed our “{FIRST_CODER}” to {theirs.name}"
        elif self._our_work.get(ours.uuid, set()) - self._their_work[theirs.uuid]:
            problem = f"both copies have new codes by “{FIRST_CODER}”"
        else:
            self._draft.notes.append(f"“{FIRST_CODER}” was taken to be one person in both copies")
            return
        raise WhoCoded(
            f"{self._other.path}: {problem}, so nothing was merged. Say who coded in that copy"
        )
