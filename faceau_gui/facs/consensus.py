"""Several coders' codes as one: the consensus where there is one, and else one coder's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from faceau_gui.facs.masking import masked
from faceau_gui.facs.rules import MASKS, masking_events
from faceau_gui.facs.spans import (
    UNGRADED,
    Origin,
    Span,
    State,
    by_au,
    compact_grades,
    erase,
    in_order,
    joined,
    united,
)
from faceau_gui.facs.versions import around


def with_consensus(own: Sequence[Span], consensus: Sequence[Span], *, stills: bool) -> list[Span]:
    """One track's spans, lane by lane, under the masks that result."""
    lanes, decided = by_au(own), by_au(consensus)
    masks = masking_events(
        span for au in MASKS for span in overruled(lanes[au], decided[au], stills=stills)
    )
    # Masked first, or a hidden event that touches the consensus would pass as a part of it.
    seen, settled = (masked(spans, masks, typed_too=True) for spans in (own, consensus))
    # Where speech leaves a consensus unknown, the coder's code stays overruled.
    lost = beyond(consensus, settled)
    lanes, decided = by_au(beyond(seen, lost) if lost else seen), by_au(settled)
    aus = sorted({*lanes, *decided})
    return [span for au in aus for span in overruled(lanes[au], decided[au], stills=stills)]


def beyond(spans: Iterable[Span], known: Iterable[Span]) -> list[Span]:
    """The parts of `spans` for whose AU `known` has no code."""
    taken = by_au(known)
    return [
        part
        for au, lane in by_au(spans).items()
        for part in erase(lane, united((span.first, span.last) for span in taken[au]))
    ]


def overruled(own: Sequence[Span], consensus: Sequence[Span], *, stills: bool) -> list[Span]:
    """An event stays whole where the consensus holds only a part of it."""
    if not consensus:
        return list(own)
    rest = erase(own, united((span.first, span.last) for span in consensus))
    spans = [*rest, *(_detailed(span, own) for span in consensus)]
    if stills:
        return in_order(spans)
    events = [span for span in own if span.state is State.PRESENT]
    splits = {(e.side, e.first) for e in events} & {(e.side, e.last + 1) for e in events}
    lane: list[Span] = []
    last: Span | None = None
    for span in sorted(spans, key=lambda span: (span.side, span.first)):
        if last and _continues(last, span) and (span.side, span.first) not in splits:
            decided = span if span.origin is Origin.CONSENSUS else last
            whole = joined(lane[-1], span)
            apex = whole.apex if decided.apex is None else decided.apex
            lane[-1] = replace(whole, coder=decided.coder, apex=apex)
        else:
            lane.append(span)
        last = span
    return in_order(lane)


def _continues(earlier: Span, later: Span) -> bool:
    return (
        earlier.state is later.state is State.PRESENT
        and (earlier.last + 1, earlier.side) == (later.first, later.side)
        and earlier.coder != later.coder
    )


def _detailed(decided: Span, own: Sequence[Span]) -> Span:
    """Where the consensus gives no intensity, apex or comment, the coder's stands."""
    if decided.state is not State.PRESENT:
        return decided
    grades, apex, comment = list(decided.grades), decided.apex, decided.comment
    for event in own[around(own, (decided.first, decided.last))]:
        first, last = max(event.first, decided.first), min(event.last, decided.last)
        if event.state is State.PRESENT and first <= last and {event.side, decided.side} != {*"LR"}:
            part = event.resized(first, last)
            apex, comment = part.apex if apex is None else apex, comment or part.comment
            for place, grade in enumerate(part.grades, first - decided.first):
                grades[place] = grade if grades[place] == UNGRADED else grades[place]
    return replace(decided, intensity=compact_grades("".join(grades)), apex=apex, comment=comment)
