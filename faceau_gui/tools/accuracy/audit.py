"""The audit: random stretches that are coded blind and never trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Labels, runs
from faceau_gui.facs.spans import HELPED, Origin, Span, State, Stretch, frame_count, united
from faceau_gui.learning.priors.inference import Array
from faceau_gui.store.records import Audit, Change, Record, Track
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, covered, uncoded
from faceau_gui.tools.accuracy.audit_draws import Draw, draw_settings, draws
from faceau_gui.tools.accuracy.evaluation_truth import truth_labels

STRETCHES, SECONDS = 20, 3.0


@dataclass(frozen=True)
class AuditStretch:
    """`left` lists the AUs that are not yet coded on every frame of it."""

    track: str
    media: str
    first: int
    last: int
    left: Sequence[int]


class BlindCodes(NamedTuple):
    """A track's audit as test data."""

    labels: Labels
    clips: int  # that count for some AU
    spoiled: int  # clips that were coded only with help
    helped: int  # codes that were left out
    imported: int  # codes that count, though nothing is known of how they were made


def draw_audit(
    study: Study, count: int = STRETCHES, seconds: float = SECONDS, seed: int | None = None
) -> list[Audit]:
    """Add up to `count` stretches, or stills. Every free one has the same chance.

    Frames that were coded with the model's help are not free: they can no longer be seen afresh.
    """
    items = {item.track.uuid: item for item in TrackSnapshot.of(study, study.tracks)}
    pool = {track: _free_stretches(item) for track, item in items.items()}
    slots = [
        (track, *slot)
        for track, item in items.items()
        for slot in _slots(pool[track], max(1, round(seconds * (item.fps or 0))))
    ]
    if not slots:
        raise FaceauError(
            f"{study.path.name} has nothing to audit: that takes frames which are not in the audit"
            " already, and were not worked through with suggestions showing"
        )
    chosen = np.random.default_rng(seed).permutation(len(slots))[:count]
    clips, scope = [slots[index] for index in chosen], {t: item.work for t, item in items.items()}
    draw = Draw(len(draw_settings(study)), clips, len(slots), scope, pool)
    audits = [Audit(*clip) for clip in clips]
    changes = [*(Change(None, audit) for audit in audits), Change(None, draw.as_setting())]
    study.commit(f"Draw {counted(len(audits), 'audit clip')}", changes)
    return audits


def release_audit(study: Study) -> None:
    """The audit's codes stay, and the model may learn from them."""
    records: list[Record] = [*study.all(Audit), *draw_settings(study)]
    study.commit("Release the audit", [Change(record, None) for record in records])


def clips_in_turn(study: Study) -> list[AuditStretch]:
    """In the order in which they were drawn, so that a coder who stops has still coded a sample."""
    turns = {clip: n for n, clip in enumerate(c for draw in draws(study) for c in draw.clips)}
    clips = audit_stretches(Snapshot.of(study))
    return sorted(clips, key=lambda clip: turns.get((clip.track, clip.first, clip.last), -1))


def audit_stretches(snapshot: Snapshot) -> list[AuditStretch]:
    """In the order of the media."""
    found, aus = [], np.array(snapshot.aus)
    for item in (item for item in snapshot.tracks if item.audits):
        open_ = uncoded(item.spans, snapshot.aus, np.zeros(item.media.frame_count, bool))
        for audit in sorted(item.audits, key=lambda audit: audit.first):
            left = aus[open_[audit.first : audit.last + 1].any(0)].tolist()
            found.append(AuditStretch(audit.track, item.media.name, audit.first, audit.last, left))
    return found


def audits_on(study: Study, track: Track | None) -> list[Audit]:
    return [audit for audit in study.all(Audit) if track and audit.track == track.uuid]


def without_audits(audits: Sequence[Audit], curve: Array) -> Array:
    """One of the model's curves, with a gap wherever it must not be seen."""
    return np.where(covered(audits, len(curve)), np.nan, curve) if audits else curve


def blind_codes(item: TrackSnapshot, aus: Sequence[int]) -> BlindCodes:
    """A clip counts whole or not at all, for a coder and then for an AU.

    Events alone would hide false alarms, and the rest alone would hide misses.
    """
    labels = np.zeros((item.media.frame_count, len(aus)), np.int8)
    clips = spoiled = helped = imported = 0
    for audit in item.audits:
        spans = [s for s in item.spans if s.first <= audit.last and audit.first <= s.last]
        barred = helped_coders(spans, audit)
        kept = [in_clip(span, audit) for span in spans if span.coder not in barred]
        frames = audit.last - audit.first + 1
        finished = ~uncoded(kept, aus, np.zeros(frames, bool)).any(0)
        own = labels[audit.first : audit.last + 1] = truth_labels(kept, aus, frames) * finished
        clips += bool(own.any())
        spoiled += bool(barred and not own.any())
        helped += sum(span.coder in barred and span.origin in HELPED for span in spans)
        imported += sum(span.origin is Origin.IMPORTED for span in kept)
    return BlindCodes(labels, clips, spoiled, helped, imported)


def helped_coders(spans: Sequence[Span], audit: Audit) -> set[str]:
    """Those whose codes do not count in a clip. `spans` are all that reach into it."""
    barred = {span.coder for span in spans if _shows_help(span, audit, spans)}
    # A consensus may be the barred coder's version.
    return barred | {span.coder for span in spans if barred and span.origin is Origin.CONSENSUS}


def _shows_help(span: Span, audit: Audit, beside: Sequence[Span]) -> bool:
    """Whether a code shows that its coder had help inside the clip, as in a copy with no audit.

    An event that reaches out of the clip does not: the model shows there, and its outer part
    may have been moved, or joined to a suggestion.
    """
    if span.origin not in HELPED:
        return False
    if span.state is not State.PRESENT or audit.first <= span.first <= span.last <= audit.last:
        return True
    own = (other for other in beside if other.coder == span.coder)
    return span.origin is Origin.ACCEPTED and all(other.origin in HELPED for other in own)


def in_clip(span: Span, audit: Audit) -> Span:
    """Its part in the clip, with frames counted from the clip's first."""
    part = span.resized(max(span.first, audit.first), min(span.last, audit.last))
    return replace(part, first=part.first - audit.first, last=part.last - audit.first, apex=None)


def _free_stretches(item: TrackSnapshot) -> list[Stretch]:
    helped = [span for span in item.spans if span.origin in HELPED]
    free = ~item.closed() & ~covered(helped, item.media.frame_count)
    # Between accepted suggestions lies only what the model passed over, which is no sample.
    if accepted := [span for span in helped if span.origin is Origin.ACCEPTED]:
        worked = min(s.first for s in accepted), max(s.last for s in accepted)
        free[worked[0] : worked[1] + 1] = False
        if 2 * frame_count(united(item.work, worked)) >= frame_count(item.work):
            return []
    return runs(free)


def _slots(free: Sequence[Stretch], length: int) -> Iterator[Stretch]:
    """Clips that cover these stretches. A scrap at an end evens out with the clip before it."""
    for first, last in free:
        starts = list(range(first, last + 1, length))
        if starts[1:] and 3 * (last + 1 - starts[-1]) < length:
            starts[-1] = (starts[-2] + last + 1) // 2
        yield from zip(starts, [start - 1 for start in starts[1:]] + [last], strict=True)
