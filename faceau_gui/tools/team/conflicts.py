"""Stretches that two copies changed differently. Both versions are kept until someone chooses."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.notation import Term
from faceau_gui.facs.spans import Span, State, Stretch, in_order, new_uuid
from faceau_gui.facs.versions import around, replaced, within
from faceau_gui.store.records import Change, Coder, Conflict, Track
from faceau_gui.store.rows import as_row, from_row
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study, differences
from faceau_gui.tools.team.lane_history import LaneKey

_MOST_TOLD = 6


def new_conflict(key: LaneKey, stretch: Stretch, source: str, spans: Sequence[Span]) -> Conflict:
    return Conflict(*key, *stretch, source, list(map(as_row, spans)))


def their_spans(conflict: Conflict) -> list[Span]:
    return [
        replace(from_row(Span, row), **LaneKey.of(conflict)._asdict(), uuid=new_uuid())
        for row in conflict.spans
    ]


def our_spans(study: Study, conflict: Conflict) -> list[Span]:
    return within(study.lane(*LaneKey.of(conflict)), [(conflict.first, conflict.last)])


def open_conflicts(study: Study) -> list[Conflict]:
    places = {track.uuid: place for place, track in enumerate(study.tracks)}
    shown = (conflict for conflict in study.all(Conflict) if conflict.track in places)
    return sorted(shown, key=lambda conflict: (places[conflict.track], conflict.first, conflict.au))


def settle(study: Study, conflicts: Sequence[Conflict], *, theirs: bool) -> None:
    lanes: dict[LaneKey, list[Span]] = {}
    for conflict in conflicts if theirs else ():
        key, stretch = LaneKey.of(conflict), (conflict.first, conflict.last)
        if key not in lanes:
            lanes[key] = list(study.lane(*key))
        new = their_spans(conflict)
        ends = [*stretch, *(end for span in new for end in (span.first, span.last))]
        near = around(lanes[key], (min(ends), max(ends)))
        lanes[key][near] = in_order(replaced(lanes[key][near], [stretch], new))
    changes = [c for key, spans in lanes.items() for c in differences(study.lane(*key), spans)]
    changes += [Change(conflict, None) for conflict in conflicts]
    whose = "the other copy's" if theirs else "this copy's"
    study.commit(f"Keep {whose} codes in {counted(len(conflicts), 'conflict')}", changes)


def describe_conflict(study: Study, conflict: Conflict) -> dict[str, str]:
    return {
        "Media": study.label(study.get(Track, conflict.track)),
        "Coder": study.get(Coder, conflict.coder).name,
        "AU": code_name(study, conflict.au),
        "Frames": f"{conflict.first}–{conflict.last}",
        "This copy": describe_spans(our_spans(study, conflict)),
        "The other copy": describe_spans(their_spans(conflict)),
        "From": conflict.source,
    }


def describe_spans(spans: Sequence[Span]) -> str:
    def told(span: Span) -> str:
        scored = span.state is State.PRESENT and is_au(span.au)
        what = Term(span.au, span.side, span.peak) if scored else span.state
        apex = "" if span.apex is None else f", apex {span.apex}"
        # Two versions with one peak may differ only in the course of their intensity.
        steps = [f"{grade}×{len(list(run))}" for grade, run in groupby(span.intensity)]
        course = f" ({' '.join(steps)})" if len(steps) > 1 else ""
        comment = f" “{span.comment}”" if span.comment else ""
        return f"{what}{course} at {span.first}–{span.last}{apex}{comment}"

    parts = [told(span) for span in in_order(spans)]
    return "; ".join(parts[:_MOST_TOLD] + ["…"] * (len(parts) > _MOST_TOLD)) or "not coded"
