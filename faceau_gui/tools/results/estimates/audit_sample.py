"""The audit as a sample: which clips count for a code, and what each frame stands for.

A draw is a random sample of what was free at its time, so it estimates that pool, and the codes
supply the rest. Several draws are averaged in proportion to their chances, frame by frame. That
stays unbiased whatever was coded or added between them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceau_gui.facs.formulas import Formula
from faceau_gui.facs.labels import UNSCORABLE, Mask, runs
from faceau_gui.facs.masking import as_read
from faceau_gui.facs.spans import Span
from faceau_gui.store.records import Audit
from faceau_gui.study.snapshot import frames_of, uncoded
from faceau_gui.tools.accuracy.audit import helped_coders, in_clip
from faceau_gui.tools.accuracy.audit_draws import Clip, Draw
from faceau_gui.tools.results.estimates.statistics import Values
from faceau_gui.tools.results.result_codes import Code, TrackCodes, aus_of

# Passing over an unfinished clip is worth it for this many finished ones after it.
_GAP_COST = 4
# Coding that runs on for this many clips' length takes the place of the audit there. So does
# a whole track's, unless the track is so short that the audit alone may have coded most of it.
_SETTLED_CLIPS, _SETTLED_TRACK_CLIPS = 10, 3


class Coded(NamedTuple):
    """One code, frame by frame. What is `left` still awaits a coder."""

    present: Mask
    scorable: Mask
    left: Mask


class Reading:
    """One version of the codes of a track or a clip."""

    def __init__(self, spans: Sequence[Span], frames: int) -> None:
        self._spans, self._codes = spans, TrackCodes(spans, frames)

    def of(self, code: Code) -> Coded:
        """A definition needs all its AUs, or a clip would be finished by what it shows."""
        outcome = self._codes.outcome(code)
        whole = self._codes.coverage(code)[0] if isinstance(code, Formula) else outcome.scorable
        left = ~whole & (outcome.values != UNSCORABLE)
        if self._spans and left.any():  # speech leaves frames unknown for good
            left &= uncoded(self._spans, aus_of(code), ~left).any(1)
        ungraded = whole & ~outcome.scorable
        return Coded(outcome.present & whole, outcome.scorable & whole, left | ungraded)


def blind_readings(audit: Audit, data: Sequence[Span], everyone: Sequence[Span]) -> list[Reading]:
    """The versions of a clip that were made without help, the study's own `data` first."""
    data, everyone = (
        [span for span in spans if span.first <= audit.last and audit.first <= span.last]
        for spans in (data, everyone)
    )
    barred, by_coder = helped_coders(everyone or data, audit), defaultdict(list)
    for span in everyone:
        if span.coder not in barred:
            by_coder[span.coder].append(span)
    versions = [as_read(by_coder[coder]) for coder in sorted(by_coder)]
    if barred.isdisjoint(span.coder for span in data):
        versions.insert(0, data)
    frames = audit.last - audit.first + 1
    return [Reading([in_clip(span, audit) for span in spans], frames) for spans in versions]


@dataclass(frozen=True)
class Sample:
    """For one code. `clips` are those that count, with None for one that is not finished."""

    chances: Sequence[tuple[Draw, float]]
    clips: Mapping[str, Mapping[Clip, Coded | None]]  # by track
    waiting: int  # clips that are not finished

    @classmethod
    def of(
        cls, draws: Sequence[Draw], readings: Mapping[Clip, Sequence[Reading]], code: Code
    ) -> "Sample":
        """A draw counts as far as it was coded in its random order.

        Clips that a coder picked out of turn may be the easy ones, or those of one subject.
        """
        chances, waiting = [], 0
        clips: dict[str, dict[Clip, Coded | None]] = defaultdict(dict)
        for draw in draws:
            versions = ((each.of(code) for each in readings.get(clip, ())) for clip in draw.clips)
            coded = [next((one for one in own if not one.left.any()), None) for own in versions]
            worth = np.cumsum([0, *(1 if one else -_GAP_COST for one in coded)])
            waiting += sum(one is None for one in coded)
            if count := len(coded) - int(worth[::-1].argmax()):
                chances.append((draw, count / draw.slots))
                for clip, one in zip(draw.clips[:count], coded, strict=False):
                    clips[clip[0]][clip] = one
        return cls(chances, clips, waiting)

    def reach(self, track: str, left: Mask, audited: Mask) -> tuple[Values, Values]:
        """For each frame, the share of it that the clips speak for, and its chance in all."""
        pooled, chance = np.zeros((2, len(left)))
        for draw, own in self.chances:
            for total, stretches in ((pooled, draw.pool), (chance, draw.scope)):
                total += own * frames_of(stretches.get(track, ()), len(left))
        share = np.divide(pooled, chance, out=pooled, where=chance > 0)
        lengths = (last - first + 1 for draw, _ in self.chances for _, first, last in draw.clips)
        scope = np.flatnonzero(chance)
        share[scope[_settled(~left[scope], audited[scope], max(lengths, default=1))]] = 0
        return share, chance


def _settled(coded: Mask, audited: Mask, clip_frames: int) -> Mask:
    """Long runs of codes, which are taken as they are, with the clips inside them.

    Scattered codes cannot be: coders choose them by what they show, and pass over the audit.
    """
    settled = np.zeros(len(coded), bool)
    shortest = clip_frames * (_SETTLED_TRACK_CLIPS if coded.all() else _SETTLED_CLIPS)
    for first, last in runs(coded):
        if last - first + 1 >= shortest:
            own = first + np.flatnonzero(~audited[first : last + 1])
            if 3 * len(own) > last - first:
                # A clip at an end of the run may lie beside the coder's work, and not in it.
                stop = own[-1] if last < len(coded) - 1 else last
                settled[own[0] if first else 0 : stop + 1] = True
    return settled
