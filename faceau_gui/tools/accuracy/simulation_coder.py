"""A coder who knows the truth, and whose every action in the window is counted."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from faceau_gui.facs.expressions import Expression, expressions
from faceau_gui.facs.labels import Labels, Mask, runs
from faceau_gui.facs.spans import Origin, Span, State, Stretch
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.learning.events.decoding import stretches
from faceau_gui.study.snapshot import TrackSnapshot

COSTS = {
    "mark": 4,  # go to the onset, I, go to the offset, P
    "mark still": 2,  # go to it, P
    "second AU": 2,  # on the same frames: choose its lane, P
    "further AU": 2,
    "begin review": 1,  # N
    "accept": 1,  # Return, which also goes on
    "reject": 1,  # Backspace, likewise
    "next AU": 1,  # Tab or Shift+Tab
    "drop AU": 1,  # A
    "add AU": 2,  # choose its lane, P
    "move edge": 2,  # go to the frame, [ or ]
    "move edges": 2,  # go to the frame, Shift+I or Shift+O
    "query": 2,  # Q, V
    "finish media": 1,  # Ctrl+Shift+Return, which also begins the next media's review
    "finish part": 4,  # go to its start, I, go to its end, V
}
"""Actions for each deed. Going to an exact frame or a lane is one action, and watching is none."""

_PART_SECONDS, _PART_STILLS = 60, 100


def actions(deeds: Mapping[str, float], costs: Mapping[str, int] = COSTS) -> float:
    return sum(costs[deed] * count for deed, count in deeds.items())


class TrackCoder:
    """Recodes one track from nothing. `truth` and `codes` are frames × `aus`.

    An event agrees with the true one that it overlaps if each edge is within `tolerance` seconds.
    """

    def __init__(
        self, item: TrackSnapshot, aus: Sequence[int], truth: Labels, tolerance: float
    ) -> None:
        self.item, self.aus, self.truth = item, aus, truth
        self.codes = np.zeros_like(truth)
        self.deeds: Counter[str] = Counter()
        self._stills = item.media.stills
        self._slack = 0 if self._stills else int(tolerance * item.media.fps)
        self.events = [self._runs(lane > 0) for lane in truth.T]
        self._left = {au: list(lane) for au, lane in zip(aus, self.events, strict=True)}

    def parts(self) -> list[Stretch]:
        """About a minute each, cut where no event is. The model learns between parts."""
        frames, size = len(self.truth), _PART_SECONDS * self.item.media.fps
        count = max(1, round(frames / (_PART_STILLS if self._stills else size)))
        calm = np.r_[np.flatnonzero(self._stills | ~(self.truth > 0).any(1)), frames]
        cuts = np.unique([0, *calm[np.searchsorted(calm, np.linspace(0, frames, count + 1)[1:])]])
        return [(a, b - 1) for a, b in pairwise(cuts.tolist()) if self.truth[a:b].any()]

    def ends_with(self, part: Stretch) -> bool:
        return part[1] == len(self.truth) - 1

    def answer(self, clip: Stretch) -> None:
        """Answer a query, coding the whole of each event that shows in it."""
        self.deeds["query"] += 1
        self._complete(clip)

    def finish(
        self, part: Stretch, suggested: Mapping[int, Sequence[Suggestion]], *, begun: bool = False
    ) -> None:
        """Review each suggested expression, code what was missed, and mark the rest absent."""
        offers = [
            replace(offer, first=max(offer.first, part[0]), last=min(offer.last, part[1]))
            for au in self.aus
            for offer in suggested.get(au, ())
            if _overlap((offer.first, offer.last), part) > 0
        ]
        self.deeds["begin review"] += bool(offers) and not begun
        while expression := next(expressions(offers, self.item.fps), None):
            answered = {member.event for member in expression.members}
            offers = [offer for offer in offers if offer not in answered]
            self._review(expression, offers)
            # A moved edge may have coded all of a later suggestion, which is then not offered.
            offers = [o for o in offers if not self._lane(o.au)[o.first : o.last + 1].all()]
        self.deeds["finish media" if self.ends_with(part) else "finish part"] += 1
        self._complete(part)

    def snapshot(self) -> TrackSnapshot:
        """The track as the learner may see it. Frames with no truth are not offered."""
        spans = [
            Span(self.item.track.uuid, "simulated", au, *stretch, state, Origin.ASSISTED)
            for au, codes, truth in zip(self.aus, self.codes.T, self.truth.T, strict=True)
            for state, found in (
                (State.PRESENT, self._runs(codes > 0)),
                (State.ABSENT, runs(codes < 0)),
                (State.UNSCORABLE, runs(truth == 0)),
            )
            for stretch in found
        ]
        return replace(self.item, spans=spans, audits=[], skips=[])

    def agreement_counts(self) -> tuple[int, int]:
        """Twice the events that agree, and the events of both codings."""
        agreed = total = 0
        for codes, true in zip(self.codes.T, self.events, strict=True):
            coded, waiting = self._runs(codes > 0), iter(true)
            event = next(waiting, None)
            for stretch in coded:
                while event and event[1] < stretch[0]:
                    event = next(waiting, None)
                if event and _overlap(event, stretch) > 0 and not any(self._off(event, stretch)):
                    agreed, event = agreed + 1, next(waiting, None)
            total += len(coded) + len(true)
        return 2 * agreed, total

    def _review(self, expression: Expression, later: Sequence[Suggestion]) -> None:
        true = self._matches(expression)
        if not true:
            self.deeds["reject"] += 1
            return

        def faults(of: Expression) -> list[tuple[int, int | None]]:
            """Each member that needs work, with the edge that is wrong or None to drop it."""
            return [
                (index, edge)
                for index, member in enumerate(of.members)
                for edge in (
                    self._wrong_edges(member.event.au, true[index], member.stretch)
                    if index in true
                    else [None] * member.kept
                )
            ]

        current, count = expression.doubtful, len(expression.members)
        while left := faults(expression):
            index, edge = min(left, key=lambda fault: _tabs(current, fault[0], count))
            self.deeds["next AU"] += _tabs(current, index, count)
            current = index
            if edge is None:
                expression, deed = expression.keeping(index, False), "drop AU"
                current = expression.doubtful
            else:
                frame, fps = true[index][edge], self.item.media.fps
                one = _moved(expression, [index], edge, frame)
                many = _moved(expression, expression.together(index, edge, fps), edge, frame)
                better = set(faults(many)) < set(faults(one))
                expression, deed = (many, "move edges") if better else (one, "move edge")
            self.deeds[deed] += 1
        self.deeds["accept"] += 1
        for index, event in true.items():
            self._code(expression.members[index].event.au, event, expression.members[index].stretch)
        main = expression.members[expression.main].stretch
        for au, event in self._fitting(main):
            offered = any(o.au == au and _overlap((o.first, o.last), event) > 0 for o in later)
            if not offered and not expression.indices(au):
                self.deeds["add AU"] += 1
                self._code(au, event, main)

    def _matches(self, expression: Expression) -> dict[int, Stretch]:
        """By member, the uncoded true event that it becomes. The greatest overlap goes first."""
        pairs = [
            (_overlap(event, member.stretch), index, member.event.au, event)
            for index, member in enumerate(expression.members)
            for event in self._left[member.event.au]
            if _overlap(event, member.stretch) > 0
        ]
        true, taken = dict[int, Stretch](), set[tuple[int, Stretch]]()
        for _, index, au, event in sorted(pairs, reverse=True):
            if index not in true and (au, event) not in taken:
                true[index] = event
                taken.add((au, event))
        return true

    def _wrong_edges(self, au: int, event: Stretch, stretch: Stretch) -> list[int]:
        wrong = list(self._off(event, stretch))
        # An edge that runs into the next event would make one event of the two.
        for other in () if self._stills else self.events[self.aus.index(au)]:
            if other != event and _overlap(other, stretch) >= 0:
                wrong[other > event] = True
        return [edge for edge in (0, 1) if wrong[edge]]

    def _fitting(self, stretch: Stretch) -> list[tuple[int, Stretch]]:
        """The uncoded events that agree with this stretch, at most one of each AU."""
        found = {
            au: event
            for au, lane in self._left.items()
            for event in lane
            if _overlap(event, stretch) > 0 and not self._wrong_edges(au, event, stretch)
        }
        return list(found.items())

    def _complete(self, stretch: Stretch) -> None:
        """One selection serves every event that it fits, and the most useful is made first."""
        missed = [e for lane in self._left.values() for e in lane if _overlap(e, stretch) > 0]
        for selection in sorted(missed, key=lambda event: -len(self._fitting(event))):
            first = "mark still" if self._stills else "mark"
            for order, (au, event) in enumerate(self._fitting(selection)):
                self.deeds[(first, "second AU", "further AU")[min(order, 2)]] += 1
                self._code(au, event, selection)
        frames = slice(stretch[0], stretch[1] + 1)
        self.codes[frames][(self.codes[frames] == 0) & (self.truth[frames] != 0)] = -1

    def _code(self, au: int, event: Stretch, stretch: Stretch) -> None:
        self._left[au].remove(event)
        self._lane(au)[stretch[0] : stretch[1] + 1] = 1

    def _lane(self, au: int) -> Labels:
        return self.codes[:, self.aus.index(au)]

    def _off(self, event: Stretch, stretch: Stretch) -> Iterator[bool]:
        return (abs(true - coded) > self._slack for true, coded in zip(event, stretch, strict=True))

    def _runs(self, mask: Mask) -> list[Stretch]:
        firsts, lasts = stretches(mask, self._stills)
        return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def _moved(expression: Expression, indices: Sequence[int], edge: int, frame: int) -> Expression:
    for index in indices:
        first, last = expression.members[index].stretch
        if first <= frame if edge else frame <= last:
            expression = expression.changed(index, **{"last" if edge else "first": frame})
    return expression


def _tabs(start: int, end: int, count: int) -> int:
    return min((end - start) % count, (start - end) % count)


def _overlap(one: Stretch, other: Stretch) -> int:
    """Frames in common: 0 for stretches that touch, and less for those further apart."""
    return min(one[1], other[1]) - max(one[0], other[0]) + 1
