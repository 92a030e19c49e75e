"""Handing an exercise in: the trainee's agreement with the master, and where the two differ."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from faceau_gui.errors import FaceauError, NotHere
from faceau_gui.facs.agreement import agreement_ratios, matched_events
from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import label_matrix, runs
from faceau_gui.facs.notation import Term
from faceau_gui.facs.rules import is_mask
from faceau_gui.facs.spans import HELPED, Origin, Span, State, Stretch, new_uuid
from faceau_gui.facs.versions import within
from faceau_gui.store.checks import parsing
from faceau_gui.store.records import Change, Coder, Track
from faceau_gui.store.rows import from_row
from faceau_gui.study.coders import EXERCISE, require_coder
from faceau_gui.study.coding import Lane
from faceau_gui.study.design.scheme import facial_actions
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study, differences
from faceau_gui.tools.team.adjudication import USUAL_TOLERANCE, Pair, coder_version, disagreements
from faceau_gui.tools.team.assignments import assigned
from faceau_gui.tools.team.exercises import MASTER
from faceau_gui.tools.team.reliability import PASSING_RATIO

_GRADES_APART = 2  # practised coders often differ by one
_STORED = {"ratio": float, "events": int, "passing": int, "helped": bool}


@dataclass(frozen=True)
class Score:
    ratio: float  # the mean agreement ratio of the events
    events: int
    passing: int
    helped: bool = False  # suggestions or another's codes were showing

    @property
    def passes(self) -> bool:
        return self.ratio >= PASSING_RATIO - 1e-9 and not self.helped

    @property
    def figure(self) -> str:
        """Rounded down, so that a ratio that falls short never reads as the pass mark."""
        return f"{np.floor(self.ratio * 100 + 1e-7) / 100:.2f}"

    def __str__(self) -> str:
        verdict = "reaches" if self.ratio >= PASSING_RATIO - 1e-9 else "is below"
        caveat = " Some codes were made with help showing, so this is no test." * self.helped
        return (
            f"Agreement {self.figure}, which {verdict} the pass mark of {PASSING_RATIO:.2f}."
            f" {self.passing:,} of {counted(self.events, 'event')} reached it.{caveat}"
        )


@dataclass(frozen=True)
class Difference:
    au: int
    stretch: Stretch
    kind: str  # in words for the trainee
    master: str
    trainee: str


def result_of(study: Study) -> Score | None:
    """As it was on handing in. Corrections that follow do not change it."""
    with parsing(study.path):
        result = _exercise(study).get("result")
        return Score(*(kind(result[name]) for name, kind in _STORED.items())) if result else None


def require_codes(study: Study) -> list[Span]:
    if not (own := study.spans(track_of(study).uuid, _trainee(study).uuid)):
        raise NotHere("Code the clip first. Handing in shows the master coding")
    return own


def hand_in(study: Study) -> Score:
    """What the trainee left uncoded becomes absent, and the master comes in as a coder."""
    if result := result_of(study):
        return result
    own = require_codes(study)
    trainee, track, master = _trainee(study), track_of(study), Coder(MASTER)
    with parsing(study.path):
        key = [
            replace(from_row(Span, row), coder=master.uuid, origin=Origin.IMPORTED, uuid=new_uuid())
            for row in _exercise(study)["master"]
        ]
    helped, stretches = any(s.origin in HELPED for s in own), assigned(study, trainee.uuid)
    changes = [Change(None, master), *(Change(None, span) for span in key)]
    for au in {span.au for span in key if not is_mask(span.au)}:
        lane = Lane(study, track, trainee.uuid, au)
        changes += differences(lane.spans, lane.reviewed(stretches[track.uuid]))
    result = replace(_score(study, key, own), helped=helped)
    changes.append(study.setting_change(EXERCISE, {"track": track.uuid, "result": asdict(result)}))
    study.commit("Hand in the exercise", changes, undoable=False)
    study.undo_stack.clear()  # those edits were made on lanes that have been filled in since
    return result


def track_of(study: Study) -> Track:
    """The clip that was set, whatever the trainee has added since."""
    with parsing(study.path):
        return study.get(Track, _exercise(study)["track"])


def pair_of(study: Study) -> Pair:
    """The master and the trainee, once it is handed in."""
    return require_coder(study, MASTER), _trainee(study)


def score_now(study: Study) -> Score:
    master, own = (study.spans(track_of(study).uuid, coder.uuid) for coder in pair_of(study))
    return _score(study, master, own)


def differences_of(study: Study) -> list[Difference]:
    """Events that only one has, edges beyond the tolerance, another side, and far grades."""
    pair, track = pair_of(study), track_of(study)
    listed = disagreements(study, pair, tolerance=USUAL_TOLERANCE)
    lanes = {
        au: [coder_version(study, track, coder, au) for coder in pair]
        for au in {*(entry.au for entry in study.scheme), *(item.au for item in listed)}
    }
    kinds = {
        (au, stretch): kind for au, both in lanes.items() for stretch, kind in _in_detail(*both)
    }
    for item in listed:
        master, own = (_events(lane, item.stretch) for lane in lanes[item.au])
        kind = "Onset or offset" if item.kind == "edges" else "At another time"
        kind = kind if master and own else "Missed" if master else "Not in the master"
        kinds[item.au, item.stretch] = kind if master or own else "Scorable in the master"
    found = (
        Difference(au, stretch, kind, *(_told(_events(lane, stretch)) for lane in lanes[au]))
        for (au, stretch), kind in kinds.items()
    )
    return sorted(found, key=lambda each: (each.stretch[0], each.au))


def _score(study: Study, master: Sequence[Span], own: Sequence[Span]) -> Score:
    """The master's events are the units, or one long event could join them all and match any."""
    media = study.media_of(track_of(study))
    coded = {span.au for span in master}
    aus = [au for au in facial_actions(study) if au in coded] or sorted(coded)
    theirs, ours = (label_matrix(spans, aus, media.frame_count) for spans in (master, own))
    wanted, scored = theirs > 0, ours > 0
    active, elsewhere = np.asarray(wanted.any(1)), np.zeros_like(scored)
    for au in () if media.stills else range(len(aus)):
        for part in (slice(first, last + 1) for first, last in runs(scored[:, au])):
            kept = active[part] if active[part].any() else True
            # The same AU at another moment of a long event is not the master's.
            scored[part, au] = kept & (meets := wanted[part, au].any())
            elsewhere[part, au] = kept & ~meets
    known = theirs != 0
    coders = [np.hstack([wanted, wanted & False]), np.hstack([scored & known, elsewhere & known])]
    ratios = agreement_ratios(np.array(coders), stills=media.stills)
    passing = int((ratios >= PASSING_RATIO).sum())
    return Score(float(ratios.mean()) if len(ratios) else 1.0, len(ratios), passing)


def _in_detail(master: Sequence[Span], own: Sequence[Span]) -> Iterator[tuple[Stretch, str]]:
    first, second = (
        {(s.first, s.last): s for s in lane if s.state is State.PRESENT} for lane in (master, own)
    )
    for a, b in matched_events(sorted(first), sorted(second)):
        stretch, peaks = (min(a[0], b[0]), max(a[1], b[1])), (first[a].peak, second[b].peak)
        steps = [INTENSITIES.find(peak) for peak in peaks if peak]
        if first[a].side != second[b].side:
            yield stretch, "Side"
        elif len(steps) == 2 and abs(steps[0] - steps[1]) >= _GRADES_APART:
            yield stretch, "Intensity"


def _events(lane: Sequence[Span], stretch: Stretch) -> list[Span]:
    return [span for span in within(lane, [stretch]) if span.state is State.PRESENT]


def _told(events: Sequence[Span]) -> str:
    told = (f"{Term(e.au, e.side, e.peak)} at {e.first}–{e.last}" for e in events)
    return ", ".join(told) or "nothing"


def _trainee(study: Study) -> Coder:
    return study.get(Coder, study.owner or "")


def _exercise(study: Study) -> dict[str, Any]:
    if not isinstance(exercise := study.setting(EXERCISE, None), dict):
        raise FaceauError(f"{study.path.name} is no exercise. Lab ▸ Training starts one")
    return exercise
