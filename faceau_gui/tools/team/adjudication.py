"""Where two coders disagree, and the consensus that settles it. Their own codes never change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.agreement import forgiven
from faceau_gui.facs.labels import ABSENT, PRESENT, UNKNOWN, UNSCORABLE, Cells, Mask, runs
from faceau_gui.facs.masking import masked, unmasked
from faceau_gui.facs.rules import MASKS, affects, hidden_stretches, is_mask, masking_events
from faceau_gui.facs.spans import (
    UNGRADED,
    Origin,
    Span,
    State,
    Stretch,
    compact_grades,
    erase,
    gaps,
    new_uuid,
    united,
)
from faceau_gui.facs.versions import replaced, within
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Change, Coder, Track
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.coding import Lane, save_lanes
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.final import primary_coder
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import covered

USUAL_TOLERANCE = 0.5
Pair = tuple[Coder, Coder]


@dataclass(frozen=True)
class Disagreement:
    """The frames that differ, with the whole of every event that they are part of."""

    track: Track
    au: int
    stretch: Stretch
    kind: str
    frames: int


@dataclass(frozen=True)
class _Comparison:
    """Two coders' versions of one lane."""

    track: Track
    au: int
    lanes: Sequence[Sequence[Span]]
    cells: Sequence[Cells]
    open_: Mask  # both coded it, neither's is masked, and it has no consensus
    disputes: Sequence[Disagreement]
    tolerated: Sequence[Stretch]


def disagreements(
    study: Study,
    pair: Pair,
    *,
    tolerance: float = 0.0,
    details: bool = False,
    progress: Progress = silent,
    tracks: Sequence[Track] | None = None,
) -> list[Disagreement]:
    """Those beyond `tolerance` seconds, with no consensus yet.

    With `details`, intensity and side count too.
    """
    return survey(study, pair, tolerance, details, progress, tracks)[0]


def survey(
    study: Study,
    pair: Pair,
    tolerance: float,
    details: bool,
    progress: Progress = silent,
    tracks: Sequence[Track] | None = None,
) -> tuple[list[Disagreement], int]:
    """The `disagreements`, and how many more differences lie within the tolerance."""
    found: list[Disagreement] = []
    tolerated = 0
    for lane in _compared(study, pair, tolerance, details, progress, tracks):
        found += lane.disputes
        tolerated += len(lane.tolerated)
    places = {track: place for place, track in enumerate(tracks or study.tracks)}
    return sorted(found, key=lambda item: (places[item.track], item.stretch[0], item.au)), tolerated


def leading_coder(study: Study, track: Track, pair: Pair) -> Coder:
    """Whose version stands within the tolerance: the primary coder's, or else the first's."""
    return pair[1] if primary_coder(study, track) == pair[1] else pair[0]


def coder_version(study: Study, track: Track, coder: Coder, au: int) -> list[Span]:
    """A coder's lane under their own masks, as far as the consensus has not overruled them."""
    lane = Lane(study, track, coder.uuid, au)
    if is_mask(au):
        # Whoever scored an AU that this code masks did not take it to be masked.
        own = study.spans(track.uuid, coder.uuid)
        scored = ((span.first, span.last) for span in own if affects(au, span.au))
        return list(map(unmasked, lane.reviewed(united(scored))))
    decided = replace(lane, coder=CONSENSUS.uuid)
    masks = masking_events(chain(*lane.mask_lanes, *decided.mask_lanes))
    # Hidden frames are left out: a dispute about them is one about the mask, for all AUs at once.
    seen = erase(lane.spans, united(hidden_stretches(masks, au)))
    return masked(seen, masks, typed_too=True)


def decide(study: Study, item: Disagreement, choice: Coder | State) -> None:
    """The consensus takes one coder's version of the stretch, or one state for all of it."""
    lane = Lane(study, item.track, CONSENSUS.uuid, item.au)
    if isinstance(choice, State):
        spans = [lane.span(item.stretch, choice, Origin.CONSENSUS)]
    else:
        spans = _taken(coder_version(study, item.track, choice, item.au), [item.stretch])
    _save(
        study,
        f"Adjudicate {code_name(study, item.au)}",
        {lane: replaced(lane.spans, [item.stretch], spans)},
    )


def adopt_agreed(study: Study, pair: Pair, tolerance: float = 0.0, *, details: bool = False) -> int:
    """Give the consensus all that is not in dispute, and return the number of frames.

    Within the tolerance it takes the `leading_coder`'s version. Elsewhere an intensity on which
    the two differ is left ungraded, and a side is the primary coder's.
    """
    edited, count = {}, 0
    for found in _compared(study, pair, tolerance, details, silent):
        (first, second), open_ = found.cells, found.open_
        for start, end in (item.stretch for item in found.disputes):
            open_[start : end + 1] = False
        if is_mask(found.au):
            open_ &= ~_only_unmasked(study, found, pair)
        count += int(open_.sum())
        leading = pair.index(leading_coder(study, found.track, pair))
        whole = _taken(found.lanes[leading], found.tolerated)
        open_ &= ~covered(whole, len(open_))
        whole += _same_events(*found.lanes, stretches=runs(open_ & (first.values >= PRESENT)))
        open_ &= ~covered(whole, len(open_))
        values = np.where(first.values == second.values, first.values, PRESENT) * open_
        sided = (first.sides == second.sides) | (primary_coder(study, found.track) in pair)
        sides = np.where(open_ & sided, found.cells[leading].sides, "")
        lane = Lane(study, found.track, CONSENSUS.uuid, found.au)
        like = lane.span((0, 0), State.ABSENT, Origin.CONSENSUS)
        new = Cells(values.astype(np.int8), sides).spans(like, stills=not lane.joins)
        edited[lane] = [*lane.spans, *whole, *new]
    if count:
        _save(study, "Add agreed frames to the consensus", edited)
    return count


def _only_unmasked(study: Study, found: _Comparison, pair: Pair) -> Mask:
    """Where neither coded this mask. A consensus on that would overrule one that is coded later.

    With no primary coder, nothing else would bring absences that both entered to the final data.
    """
    frames = len(found.open_)
    absent = (found.cells[0].values == ABSENT) & (found.cells[1].values == ABSENT)
    if primary_coder(study, found.track) is None:
        for coder in pair:
            absent &= ~covered(study.lane(found.track.uuid, coder.uuid, found.au), frames)
    return absent


def _same_events(*lanes: Sequence[Span], stretches: Sequence[Stretch]) -> Iterator[Span]:
    """Where both have the very same events, these stay apart and keep an agreed apex."""
    for first, last in stretches:
        ours, theirs = (within(lane, [(first, last)]) for lane in lanes)
        places = [[(span.first, span.last, span.side) for span in own] for own in (ours, theirs)]
        if places[0] == places[1] and all(first <= s.first and s.last <= last for s in ours):
            for one, other in zip(ours, theirs, strict=True):
                pairs = zip(one.grades, other.grades, strict=True)
                yield replace(
                    _as_consensus(one),
                    intensity=compact_grades("".join(a if a == b else UNGRADED for a, b in pairs)),
                    apex=one.apex if one.apex == other.apex else None,
                    comment="",
                )


def _compared(
    study: Study,
    pair: Pair,
    tolerance: float,
    details: bool,
    progress: Progress,
    only: Sequence[Track] | None = None,
) -> Iterator[_Comparison]:
    tracks = study.tracks if only is None else only
    for done, track in enumerate(tracks):
        progress("Comparing", done, len(tracks))
        if not all(study.spans(track.uuid, coder.uuid) for coder in pair):
            continue
        media = study.media_of(track)
        times = study.frame_index(media).times if tolerance and not media.stills else None
        for au in sorted({*MASKS, *(entry.au for entry in study.scheme)}):
            if not any(study.lane(track.uuid, coder.uuid, au) for coder in pair):
                continue
            lanes = [coder_version(study, track, coder, au) for coder in pair]
            cells = [Cells.of(lane, media.frame_count) for lane in lanes]
            states = np.minimum([own.values for own in cells], PRESENT)
            known = (states != UNKNOWN).all(0)
            open_ = known & ~covered(study.lane(track.uuid, CONSENSUS.uuid, au), len(known))
            differ = open_ & (states[0] != states[1])
            present = open_ & (states == PRESENT)
            far = differ & _beyond(states, known, times, tolerance)
            finer = present.all(0) & details
            if details:
                finer &= (cells[0].values != cells[1].values) | (cells[0].sides != cells[1].sides)
            disputes, tolerated = [], []
            for stretch in _stretches(differ | finer, present.any(0), stills=media.stills):
                part = slice(stretch[0], stretch[1] + 1)
                shared = present[:, part].all(0).any()
                # An event that only one of them saw is no matter of timing, however brief it is.
                beyond = far[part].any() or (present[:, part].any() and not shared)
                if not (beyond or finer[part].any()):
                    tolerated.append(stretch)
                    continue
                kind = ("edges" if shared else "presence") if beyond else "intensity or side"
                count = int((differ[part] | finer[part]).sum())
                disputes.append(Disagreement(track, au, stretch, kind, count))
            yield _Comparison(track, au, lanes, cells, open_, disputes, tolerated)


def _beyond(
    states: NDArray[np.int8], known: Mask, times: NDArray[np.float64] | None, tolerance: float
) -> Mask:
    """The frames on which the coders differ even with the tolerance."""
    if times is None:
        return states[0] != states[1]
    far = np.zeros(len(known), bool)
    # An event that runs to where the coding starts or stops has its edge there.
    bounded = np.concatenate([(own := times[known])[:1], own, own[-1:]])
    coded = np.full((len(states), np.count_nonzero(known) + 2), UNKNOWN, np.int8)
    coded[:, 1:-1] = states.compress(known, 1)
    for has in (coded == PRESENT, coded == UNSCORABLE):
        if (differ := has[0] != has[1]).any():
            far[known] |= (differ & ~forgiven(has, bounded, tolerance))[1:-1]
    return far


def _stretches(differ: Mask, present: Mask, *, stills: bool) -> list[Stretch]:
    """The frames that differ, with the whole of every event that they touch."""
    if stills:
        return [(frame, frame) for frame in np.flatnonzero(differ).tolist()]
    return [(a, b) for a, b in runs(differ | present) if differ[a : b + 1].any()]


def _taken(lane: Sequence[Span], stretches: Sequence[Stretch]) -> list[Span]:
    """What a lane says on these stretches, as codes of the consensus."""
    whole = (0, max((span.last for span in lane), default=0))
    return [_as_consensus(span) for span in erase(lane, gaps(whole, stretches))]


def _as_consensus(span: Span) -> Span:
    return replace(span, coder=CONSENSUS.uuid, origin=Origin.CONSENSUS, uuid=new_uuid())


def _save(study: Study, description: str, edited: dict[Lane, list[Span]]) -> None:
    is_new = all(coder.uuid != CONSENSUS.uuid for coder in study.all(Coder))
    save_lanes(description, edited, [Change(None, CONSENSUS)] * is_new)
