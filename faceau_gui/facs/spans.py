"""Codes as spans of frames, and the edits that keep a lane of them free of overlaps.

A lane is the spans of one coder, track and AU, sorted by first frame. A frame in no span is
unknown. Spans of a lane never overlap, except a left event with a right one.
"""

import os
import random
import uuid
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import attrgetter, itemgetter

UNGRADED = "-"
_FIRST, _LAST = itemgetter(0), itemgetter(1)  # of a stretch

Stretch = tuple[int, int]
"""First and last frame, both included."""


class State(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNSCORABLE = "unscorable"


class Origin(StrEnum):
    """How a code came to be, from most to least influenced by the model or by other coders."""

    CONSENSUS = "consensus"
    COMPARED = "compared"  # made or changed while another coder's codes showed
    ACCEPTED = "accepted"
    ASSISTED = "assisted"
    ASSISTED_REVIEW = "assisted_review"  # filled in by a review while suggestions showed
    REVIEW = "review"
    IMPORTED = "imported"
    BLIND = "blind"


HELPED = (Origin.COMPARED, Origin.ACCEPTED, Origin.ASSISTED, Origin.ASSISTED_REVIEW)
"""The origins of codes that were made with suggestions or another coder's codes showing."""
REVIEWS = (Origin.REVIEW, Origin.ASSISTED_REVIEW)


def least_independent(*origins: Origin) -> Origin:
    return min(origins, key=list(Origin).index)


# uuid4 asks the system each time, and a thread that does so in a loop starves the window's.
_IDENTITIES = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_IDENTITIES.seed)


def new_uuid() -> str:
    return uuid.UUID(int=_IDENTITIES.getrandbits(128), version=4).hex


@dataclass(frozen=True, slots=True)
class Span:
    """One code. `intensity` is empty (ungraded), one letter, or a letter or "-" per frame."""

    track: str
    coder: str
    au: int
    first: int
    last: int
    state: State
    origin: Origin
    side: str = ""
    intensity: str = ""
    apex: int | None = None
    comment: str = ""
    uuid: str = field(default_factory=new_uuid)
    # Of a visibility code: the lab's own codes in its region. The study sets it from its scheme,
    # so that masking needs only the spans. It is never stored.
    hides: frozenset[int] = field(default=frozenset(), compare=False, repr=False)

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def grades(self) -> str:
        """A letter or "-" for every frame."""
        if len(self.intensity) > 1:
            return self.intensity
        return (self.intensity or UNGRADED) * self.length

    @property
    def peak(self) -> str:
        """The strongest intensity, or "" when ungraded."""
        return max(self.intensity, default="")

    def resized(self, first: int, last: int) -> "Span":
        """The same code on other frames. New frames take the intensity of the nearest edge."""
        intensity = self.intensity
        if len(intensity) > 1:
            before, after = max(0, self.first - first), max(0, last - self.last)
            start = max(0, first - self.first)
            padded = intensity[0] * before + intensity + intensity[-1] * after
            intensity = compact_grades(padded[start : start + last - first + 1])
        apex = self.apex if self.apex is not None and first <= self.apex <= last else None
        return replace(self, first=first, last=last, intensity=intensity, apex=apex)


def compact_grades(grades: str) -> str:
    """The shortest `Span.intensity` for a letter or "-" per frame."""
    return grades if grades.count(grades[:1]) < len(grades) else grades[:1].replace(UNGRADED, "")


def frame_count(stretches: Iterable[Stretch]) -> int:
    return sum(last - first + 1 for first, last in stretches)


def gaps(stretch: Stretch, taken: Iterable[Stretch]) -> list[Stretch]:
    """The parts of `stretch` outside `taken`, which is sorted by first frame."""
    start, end = stretch
    free = []
    for first, last in taken:
        if start < first and start <= end:
            free.append((start, min(first - 1, end)))
        start = max(start, last + 1)
    return [*free, (start, end)] if start <= end else free


def united(stretches: Iterable[Stretch], within: Stretch | None = None) -> list[Stretch]:
    """The frames of any of these stretches, as sorted stretches that do not touch."""
    ordered = sorted(stretch for stretch in stretches if stretch[0] <= stretch[1])
    within = within or (0, max((last for _, last in ordered), default=-1))
    return gaps(within, gaps(within, ordered))


def erase(lane: Iterable[Span], stretches: Sequence[Stretch]) -> list[Span]:
    """Make these sorted, disjoint stretches unknown. A span's first remnant keeps its identity."""
    if not stretches:
        return in_order(lane)
    kept = []
    for span in lane:
        low = bisect_left(stretches, span.first, key=_LAST)
        high = bisect_right(stretches, span.last, key=_FIRST)
        if low >= high:
            kept.append(span)
            continue
        for index, part in enumerate(gaps((span.first, span.last), stretches[low:high])):
            remnant = span.resized(*part)
            kept.append(replace(remnant, uuid=new_uuid()) if index else remnant)
    return in_order(kept)


def overlay(
    lane: Iterable[Span], new: Sequence[Span], *, join: bool = True, apart: Container[int] = ()
) -> list[Span]:
    """Put sorted, disjoint spans over a lane. With `join`, like spans that touch merge.

    Spans of different origins do not merge where the later one starts on a frame in `apart`.
    """
    lane = list(lane)
    result = list(new)
    for side in {span.side for span in lane}:
        opposite = {"L": "R", "R": "L"}.get(side)
        covered = [(span.first, span.last) for span in new if span.side != opposite]
        result += erase([span for span in lane if span.side == side], covered)
    return _join_touching(result, {span.uuid for span in new}, apart) if join else in_order(result)


def joined(earlier: Span, later: Span) -> Span:
    """One span for two, the gap between them included.

    It takes the less independent origin, so that no accepted frame can pass as coded blind.
    """
    grades = ""
    if earlier.intensity or later.intensity:
        grades = earlier.resized(earlier.first, later.first - 1).grades + later.grades
    return replace(
        earlier,
        last=later.last,
        intensity=compact_grades(grades),
        apex=later.apex if earlier.apex is None else earlier.apex,
        origin=least_independent(earlier.origin, later.origin),
        comment=joined_comments(earlier.comment, later.comment),
    )


def joined_comments(*comments: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, comments)))


def in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=attrgetter("first", "side"))


def by_au(spans: Iterable[Span]) -> defaultdict[int, list[Span]]:
    lanes = defaultdict(list)
    for span in spans:
        lanes[span.au].append(span)
    return lanes


def _join_touching(spans: Iterable[Span], new: set[str], apart: Container[int]) -> list[Span]:
    """Two old spans that touch stay apart: the coder split them."""
    result: list[Span] = []
    previous: Span | None = None
    for span in sorted(spans, key=lambda span: (span.side, span.first)):
        if (
            previous is not None
            and (previous.last + 1, previous.state, previous.side)
            == (span.first, span.state, span.side)
            and (
                previous.origin == span.origin
                or (span.state is State.PRESENT and span.first not in apart)
            )
            and (span.uuid in new or previous.uuid in new)
        ):
            identity = span.uuid if result[-1].uuid in new else result[-1].uuid
            result[-1] = replace(joined(result[-1], span), uuid=identity)
        else:
            result.append(span)
        previous = span
    return in_order(result)
