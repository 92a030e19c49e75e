"""Edits to one event: its edges, apex, intensity, side and comment."""

from dataclasses import replace

from faceau_gui.errors import NotHere
from faceau_gui.facs.spans import (
    UNGRADED,
    Origin,
    Span,
    State,
    Stretch,
    compact_grades,
    gaps,
    joined,
    least_independent,
    new_uuid,
    overlay,
)
from faceau_gui.study.coding import Lane


def events_at(lane: Lane, frame: int) -> list[Span]:
    """At most two: a left one and a right one."""
    return [event for event in lane.events if event.first <= frame <= event.last]


def room_for(lane: Lane, event: Span) -> Stretch:
    """How far an event can grow before it meets another one or the end of the media."""
    others = _rivals(lane, event)
    end = lane.study.media_of(lane.track).frame_count
    return (
        max((other.last for other in others if other.last < event.first), default=-1) + 1,
        min((other.first for other in others if other.first > event.last), default=end) - 1,
    )


def resize(lane: Lane, event: Span, stretch: Stretch, origin: Origin) -> None:
    """Move an event's edges, up to the next event at most.

    Frames that it gives up become absent where an absent code touched that edge, since the
    coder has moved the boundary between the two. Otherwise they become unknown.
    """
    low, high = room_for(lane, event)
    first, last = max(low, stretch[0]), min(high, stretch[1])
    if stretch[1] - stretch[0] + 1 == event.length:  # it slides, with its apex and its grades
        by = min(max(stretch[0] - event.first, low - event.first), high - event.last)
        first, last = event.first + by, event.last + by
        apex = None if event.apex is None else event.apex + by
        moved = replace(event, first=first, last=last, apex=apex)
    else:
        moved = event.resized(first, last) if first <= last else event
    if moved == event:
        return
    moved = replace(moved, origin=least_independent(event.origin, origin))
    spans = overlay(_without(lane, event), [moved], join=False)
    absent = [span for span in lane.spans if span.state is State.ABSENT]
    touches_onset = any(span.last + 1 == event.first for span in absent)
    touches_offset = any(span.first - 1 == event.last for span in absent)
    freed = [
        lane.span(part, State.ABSENT, origin)
        for part in gaps((event.first, event.last), ((span.first, span.last) for span in spans))
        if (touches_onset if part[0] < first else touches_offset)
    ]
    lane.save(f"Move an edge of AU{lane.au}", overlay(spans, freed))


def split(lane: Lane, event: Span, frame: int) -> None:
    """Make two events, the second starting on `frame`."""
    if not event.first < frame <= event.last:
        raise NotHere("Step to the frame on which the second event should start")
    second = replace(event.resized(frame, event.last), uuid=new_uuid())
    halves = [event.resized(event.first, frame - 1), second]
    lane.save(f"Split AU{lane.au}", [*_without(lane, event), *halves])


def join_next(lane: Lane, event: Span, origin: Origin) -> None:
    """Make one event of this and the next, with the frames between them."""
    later = next((other for other in _rivals(lane, event) if other.first > event.last), None)
    if later is None or later.side != event.side:
        raise NotHere(f"There is no next AU{lane.au} event on the same side to join")
    whole = joined(event, later)
    whole = replace(whole, origin=least_independent(whole.origin, origin))
    lane.save(f"Join AU{lane.au}", overlay(_without(lane, event), [whole], join=False))


def delete(lane: Lane, event: Span) -> None:
    lane.save(f"Delete AU{lane.au}", _without(lane, event))


def grade(lane: Lane, event: Span, letter: str) -> None:
    """Set a whole event's intensity; "" is ungraded."""
    lane.study.alter(f"Grade AU{lane.au}", event, intensity=letter)


def grade_stretch(lane: Lane, stretch: Stretch, letter: str, origin: Origin) -> None:
    """Mark a stretch present with this intensity. An event keeps its grades outside it."""

    def graded(span: Span) -> Span:
        start = max(stretch[0], span.first) - span.first
        stop = min(stretch[1], span.last) + 1 - span.first
        if span.state is not State.PRESENT or start >= stop:
            return span
        grades = span.grades[:start] + (letter or UNGRADED) * (stop - start) + span.grades[stop:]
        return replace(span, intensity=compact_grades(grades))

    lane.save(f"Grade AU{lane.au}", map(graded, lane.marked(stretch, State.PRESENT, origin)))


def set_side(lane: Lane, event: Span, side: str) -> None:
    sided = replace(event, side=side)
    if any(o.first <= event.last and event.first <= o.last for o in _rivals(lane, sided)):
        raise NotHere("This event overlaps one on the other side, so its side cannot change")
    lane.study.alter(f"Set the side of AU{lane.au}", event, side=side)


def set_apex(lane: Lane, event: Span, frame: int) -> None:
    lane.study.alter(f"Set the apex of AU{lane.au}", event, apex=frame)


def set_comment(lane: Lane, event: Span, comment: str) -> None:
    lane.study.alter(f"Comment on AU{lane.au}", event, comment=comment.strip())


def _rivals(lane: Lane, event: Span) -> list[Span]:
    """The events that this one may not overlap."""
    others = (other for other in lane.events if other.uuid != event.uuid)
    return [other for other in others if {other.side, event.side} != {"L", "R"}]


def _without(lane: Lane, event: Span) -> list[Span]:
    return [span for span in lane.spans if span.uuid != event.uuid]
