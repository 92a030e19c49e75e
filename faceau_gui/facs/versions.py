"""Comparing and combining two versions of one lane, frame by frame."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Mask
from faceau_gui.facs.spans import Span, State, Stretch, erase, gaps, new_uuid, overlay

Signature = NDArray[np.int64]
"""A number for each frame: 0 where it is unknown, and equal where two lanes say the same."""


def mark(span: Span) -> int:
    """An event is a whole, so any change to it shows on all its frames. Other spans can be cut."""
    place = (span.first, span.last) if span.state is State.PRESENT else None
    details = (span.state, span.origin, span.side, span.intensity, span.apex, span.comment)
    return 1 + hash((place, details)) % 2**60  # a left and a right one can still be summed


def signature(spans: Iterable[Span], stop: int, start: int = 0) -> Signature:
    marks = np.zeros(stop - start, np.int64)
    for span in spans:
        marks[max(span.first - start, 0) : max(span.last + 1 - start, 0)] += mark(span)
    return marks


def contested(
    ours: Sequence[Span], theirs: Sequence[Span], keep: Mask, take: Mask, clash: Mask
) -> Mask:
    """`clash`, grown over every event that would otherwise be half ours and half theirs."""
    shared = _event_marks(ours) & _event_marks(theirs)
    events = [
        slice(span.first, span.last + 1)
        for span in (*ours, *theirs)
        if span.state is State.PRESENT and mark(span) not in shared
    ]
    clash = clash.copy()
    while torn := [
        frames
        for frames in events
        if not clash[frames].all()
        and (clash[frames].any() or (keep[frames].any() and take[frames].any()))
    ]:
        for frames in torn:
            clash[frames] = True
    return clash


def around(lane: Sequence[Span], stretch: Stretch) -> slice:
    """A part of the lane that holds every span which touches the stretch."""
    start = stop = bisect_right(lane, stretch[1], key=lambda span: span.first)
    # A left event may outlast many right ones, so an earlier span ends the search only on its side.
    open_sides = {"L", "R"}
    for index in reversed(range(stop)):
        if (span := lane[index]).last >= stretch[0]:
            start = index
        elif span.side not in ("L", "R") or not (open_sides := open_sides - {span.side}):
            break
    return slice(start, stop)


def within(lane: Sequence[Span], stretches: Sequence[Stretch]) -> list[Span]:
    """What a lane says on these sorted stretches. An event that touches one comes whole."""
    near = lane[around(lane, (stretches[0][0], stretches[-1][1]))]
    outside = gaps((0, max((span.last for span in near), default=0)), stretches)
    return [
        part
        for span in near
        if (parts := erase([span], outside))
        for part in ([span] if span.state is State.PRESENT else parts)
    ]


def replaced(lane: Sequence[Span], stretches: Sequence[Stretch], new: Sequence[Span]) -> list[Span]:
    """The lane with `new` in place of what it says on these stretches."""
    shared = _event_marks(lane) & _event_marks(new)
    result = erase([span for span in lane if mark(span) not in shared], stretches)
    result += [span for span in lane if mark(span) in shared]
    taken = {span.uuid for span in result}
    arriving = [
        replace(span, uuid=new_uuid()) if span.uuid in taken else span
        for span in new
        if mark(span) not in shared
    ]
    for side in sorted({span.side for span in arriving}):
        result = overlay(result, [span for span in arriving if span.side == side], join=False)
    return result


def _event_marks(lane: Iterable[Span]) -> set[int]:
    return {mark(span) for span in lane if span.state is State.PRESENT}
