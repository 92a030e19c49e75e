"""Laying imported spans over a coder's lanes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from faceau_gui.facs.labels import Cells
from faceau_gui.facs.masking import masked, unmasked
from faceau_gui.facs.rules import MASKS, hidden_stretches, masking_events
from faceau_gui.facs.spans import (
    UNGRADED,
    Origin,
    Span,
    State,
    compact_grades,
    erase,
    gaps,
    in_order,
    joined_comments,
    least_independent,
    overlay,
    united,
)
from faceau_gui.formats.entries import APEX
from faceau_gui.study.coding import Lane
from faceau_gui.tools.exchange.event_import import Incoming
from faceau_gui.tools.exchange.import_plan import ImportPlan


def lay_events(
    incoming: Mapping[Lane, Incoming], lanes: dict[Lane, list[Span]], plan: ImportPlan
) -> None:
    """`lanes` holds the lanes that the import has changed so far, and takes the new ones."""
    for lane, given in incoming.items():
        new = _with_parts(_disjoint(lane.au, given.spans, plan), given, plan)
        if not new:
            continue
        old, count = lanes.get(lane, list(lane.spans)), lane.study.media_of(lane.track).frame_count
        new = _with_known_details(new, old)
        before, after = Cells.of(masked(old, _masks(lane, lanes)), count), Cells.of(new, count)
        differs = (before.values != after.values) | (before.sides != after.sides)
        plan.codes += int(np.count_nonzero(after.values))
        plan.replaced += int(np.count_nonzero(before.values * after.values * differs))
        plan.spans += new
        # A code that is there already keeps its identity and origin.
        same = {_content(span): span for span in old}
        kept = erase(old, united([(span.first, span.last) for span in new], (0, count - 1)))
        lanes[lane] = in_order([*kept, *(same.get(_content(s), s) if same else s for s in new)])
    for lane, given in incoming.items():
        if lane in lanes:
            lanes[lane] = _kept_unscorable(lane, lanes)
        if given.rest:
            _fill(lane, given, lanes, plan)


def _fill(lane: Lane, given: Incoming, lanes: dict[Lane, list[Span]], plan: ImportPlan) -> None:
    """As a review does, this leaves alone hidden regions and the AUs that speech leaves open."""
    count = lane.study.media_of(lane.track).frame_count
    spans = lanes.get(lane, list(lane.spans))
    taken = united([*given.doubts, *((span.first, span.last) for span in spans)], (0, count - 1))
    outside = gaps((0, count - 1), united(given.rest))
    # Hidden frames stay a review's, so that they follow the mask if it is moved.
    whole = [
        replace(span, origin=Origin.IMPORTED) if span.state is State.ABSENT else span
        for span in lane.left_unscored((0, count - 1), _masks(lane, lanes))
    ]
    absent = erase(whole, united(taken + outside))
    plan.filled += sum(span.length for span in absent if span.state is State.ABSENT)
    lanes[lane] = in_order([*spans, *absent])


def _masks(lane: Lane, lanes: Mapping[Lane, list[Span]]) -> list[Span]:
    masking = (replace(lane, au=au) for au in MASKS)
    return masking_events(span for other in masking for span in lanes.get(other, other.spans))


def _kept_unscorable(lane: Lane, lanes: Mapping[Lane, list[Span]]) -> list[Span]:
    """A review's unscorable row that comes without its mask would otherwise read as absent."""
    hidden, old = united(hidden_stretches(_masks(lane, lanes), lane.au)), set(lane.spans)
    return [
        replace(span, origin=Origin.IMPORTED)
        if unmasked(span) != span and span not in old and erase([span], hidden)
        else span
        for span in lanes[lane]
    ]


def _with_known_details(new: list[Span], old: Sequence[Span]) -> list[Span]:
    """A row that repeats a code, but gives no apex or comment, leaves those as they are."""
    place = attrgetter("first", "last", "side", "state")
    known = {place(span): span for span in old if span.comment or span.apex is not None}
    return [
        replace(s, apex=was.apex if s.apex is None else s.apex, comment=s.comment or was.comment)
        if (was := known.get(place(s)))
        else s
        for s in new
    ]


def _content(span: Span) -> Span:
    return replace(span, uuid="", origin=Origin.IMPORTED)


def _disjoint(au: int, spans: Sequence[Span], plan: ImportPlan) -> list[Span]:
    """Like spans that overlap become one. Events that only touch stay apart."""
    layers: dict[tuple[State, str], list[Span]] = defaultdict(list)
    for span in in_order(spans):
        layer = layers[span.state, span.side]
        if layer and span.first <= layer[-1].last:
            layer[-1] = _merged(layer[-1], span)
            plan.notes.append(
                f"Rows of {plan.name(au)} that overlap are joined, at the stronger intensity."
            )
        else:
            layer.append(span)
    lane: list[Span] = []
    order = [State.ABSENT, State.UNSCORABLE, State.PRESENT]
    for kind in sorted(layers, key=lambda kind: (order.index(kind[0]), kind[1])):
        lane = overlay(lane, layers[kind], join=False)
    if sum(s.length for s in lane) < sum(s.length for layer in layers.values() for s in layer):
        plan.notes.append(
            f"Rows of {plan.name(au)} contradict each other: present is kept before unscorable"
            " and absent, and a side before none."
        )
    return lane


def _merged(earlier: Span, later: Span) -> Span:
    length, intensity = max(earlier.last, later.last) - earlier.first + 1, earlier.intensity
    if intensity != later.intensity or len(intensity) > 1:
        shifted = UNGRADED * (later.first - earlier.first) + later.grades
        both = (grades.ljust(length, UNGRADED).encode() for grades in (earlier.grades, shifted))
        strongest = np.maximum(*(np.frombuffer(grades, np.uint8) for grades in both))
        intensity = compact_grades(strongest.tobytes().decode())
    return replace(
        earlier,
        last=earlier.first + length - 1,
        intensity=intensity,
        apex=later.apex if earlier.apex is None else earlier.apex,
        origin=least_independent(earlier.origin, later.origin),
        comment=joined_comments(earlier.comment, later.comment),
    )


def _with_parts(spans: list[Span], given: Incoming, plan: ImportPlan) -> list[Span]:
    """Give each apex, and each stretch of one intensity, to the event that it starts in."""
    regraded: set[int] = set()
    sides: dict[str, list[int]] = defaultdict(list)
    for index, span in enumerate(spans):
        if span.state is State.PRESENT:
            sides[span.side].append(index)
    for kind, part, where in given.parts:
        nearest = (
            events[max(0, bisect_right(events, part.first, key=lambda n: spans[n].first) - 1)]
            for side, events in sides.items()
            if part.side in ("", side)
        )
        found = next((n for n in nearest if spans[n].first <= part.first <= spans[n].last), None)
        if found is None:
            plan.skipped[f"this {kind} lies in no event of {plan.name(part.au)}"].append(where)
            continue
        event = spans[found]
        if kind == APEX:
            spans[found] = replace(event, apex=part.first)
            continue
        grades = event.grades if found in regraded else UNGRADED * event.length
        start = part.first - event.first
        grades = grades[:start] + part.grades + grades[start + part.length :]
        spans[found] = replace(event, intensity=compact_grades(grades[: event.length]))
        regraded.add(found)
    return spans
