"""How good the suggestions are, on codes that the model has not seen."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from faceau_gui.facs.labels import Mask, runs
from faceau_gui.facs.spans import State
from faceau_gui.progress import Progress, silent
from faceau_gui.study.snapshot import PRIORS, Snapshot, TrackSnapshot
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.audit import audit_stretches, blind_codes
from faceau_gui.tools.accuracy.evaluation_scores import (
    AUScore,
    Counts,
    Estimate,
    mean_f1,
)
from faceau_gui.tools.accuracy.evaluation_truth import FEW, held_out_truth
from faceau_gui.tools.accuracy.held_out import Accuracy, HeldOutTest, Split, with_held_out

_LEAST_SUBJECTS = 3
_CURVE_SHARES = (0.125, 0.25, 0.5)
# The curve and the prior's gain take only as many folds as have this many events of a usual AU.
_PLENTY = 100
_CIRCULAR = "accepted suggestions cannot test the model; a random audit can"
_SPOILED = "too many clips were coded with help for the others to be a random sample"


@dataclass(frozen=True)
class AuditedAccuracy(Accuracy):
    """`helped` and `imported` count codes: those left out, and those not known to be blind."""

    stretches: int
    finished: int
    helped: int = 0
    imported: int = 0


@dataclass(frozen=True)
class CurvePoint:
    """`events` is how many a fit learned from, as a mean over folds."""

    events: float
    mean_f1: Estimate


@dataclass(frozen=True)
class Evaluation:
    """`prior_gain` is the mean F1 with the prior `compared`, less that with the prior off.

    The AUs in `unaided_only` were often accepted, so only tracks coded with no help test them.
    """

    split: Split
    folds: int
    prior: str
    held_out: Accuracy
    audit: AuditedAccuracy
    compared: str
    prior_gain: Estimate
    curve: Sequence[CurvePoint]
    unaided_only: Sequence[int] = ()


def audited_accuracy(
    snapshot: Snapshot, progress: Progress = silent, trainer: Trainer | None = None
) -> AuditedAccuracy:
    """The figure for a paper: the study's model against the blind codes of the random audit."""
    stretches, aus = audit_stretches(snapshot), snapshot.aus
    codes = {item.track.uuid: blind_codes(item, aus) for item in snapshot.tracks if item.audits}
    clips, spoiled, helped, imported = (
        sum(getattr(own, name) for own in codes.values())
        for name in ("clips", "spoiled", "helped", "imported")
    )
    counts = len(stretches), sum(not stretch.left for stretch in stretches), helped, imported
    if clips and spoiled > FEW * (clips + spoiled):
        scores = [AUScore.withheld(au, _SPOILED) for au in aus]
        return AuditedAccuracy(0, Estimate(reason=_SPOILED), scores, *counts)
    truth = {uuid: own.labels for uuid, own in codes.items()}
    test = HeldOutTest(snapshot, truth, trainer or Trainer(), progress)
    apart = replace(snapshot, tracks=list(map(_apart_from_audit, snapshot.tracks)))
    found = test.accuracy(test.run(apart, np.ones(test.size, bool)))
    if not found.frames:
        why = "no audit stretch has been coded blind" if stretches else "no audit has been drawn"
        found = replace(found, mean_f1=Estimate(reason=why))
    return AuditedAccuracy(found.frames, found.mean_f1, found.aus, *counts)


def evaluate(
    snapshot: Snapshot,
    split: Split | None = None,
    progress: Progress = silent,
    trainer: Trainer | None = None,
) -> Evaluation:
    """Cross-validate, by subject if three or more are coded. The audit is scored apart."""
    trainer = trainer or Trainer()
    truth, circular = held_out_truth(snapshot)
    test = HeldOutTest(snapshot, truth, trainer, progress)
    split = split or ("subjects" if len(test.coded_subjects()) >= _LEAST_SUBJECTS else "events")
    folds = test.folds(split)
    other = replace(snapshot, prior=PRIORS[0] if snapshot.prior == "off" else "off")
    usual = statistics.median(test.events[test.events > 0].tolist() or [1])
    few = folds[: math.ceil(_PLENTY * len(folds) / usual)]
    plans = [(snapshot, 1.0), (other, 1.0), *((snapshot, share) for share in _CURVE_SHARES)]
    results: list[Counts] = []
    curve, rank = [], np.random.default_rng(0).permutation(test.size) / test.size
    steps = count()
    total = len(folds) + (len(plans) - 1) * len(few)

    def tested(fitted: Snapshot, share: float, folds: Sequence[Mask]) -> tuple[Counts, float]:
        counts, events = test.zero_counts(), 0.0
        for fold in folds:
            test.progress = _one_bar(progress, next(steps), total)
            counts += test.run(test.holding_out(fitted, fold | (rank >= share)), fold)
            events += test.trained_events / len(folds)
        return counts, events

    rest, _ = tested(snapshot, 1.0, folds[len(few) :])
    for fitted, share in plans:
        counts, events = tested(fitted, share, few)
        if not results:
            held_out = _withholding(test.accuracy(counts + rest), circular)
        results.append(counts)
        if fitted is snapshot and held_out.mean_f1.value is not None:
            curve.append(CurvePoint(events, mean_f1(counts)))
    on, off = results[1::-1] if snapshot.prior == "off" else results[:2]
    gain = held_out.mean_f1 if held_out.mean_f1.value is None else mean_f1(on, off)
    compared = other.prior if snapshot.prior == "off" else snapshot.prior
    audit = audited_accuracy(snapshot, progress, trainer)
    curve = list({point.events: point for point in curve[1:] + curve[:1]}.values())
    return Evaluation(
        split, len(folds), snapshot.prior, held_out, audit, compared, gain, curve, circular
    )


def _withholding(accuracy: Accuracy, circular: Sequence[int]) -> Accuracy:
    """Say why these AUs have no figure, if no unaided track shows them."""
    lacking = {s.au for s in accuracy.aus if s.au in circular and not s.hits + s.misses}
    scores = [AUScore.withheld(s.au, _CIRCULAR) if s.au in lacking else s for s in accuracy.aus]
    no_mean = lacking and accuracy.mean_f1.value is None
    return Accuracy(
        accuracy.frames, Estimate(reason=_CIRCULAR) if no_mean else accuracy.mean_f1, scores
    )


def _apart_from_audit(item: TrackSnapshot) -> TrackSnapshot:
    """An event that crosses a clip's edge would be tested on one half and taught by the other."""
    if item.media.stills:
        return item
    audited = item.audited()
    spans = [
        span
        for span in item.spans
        if span.state is not State.PRESENT or not audited[span.first : span.last + 1].any()
    ]
    return with_held_out(replace(item, spans=spans), runs(audited))


def _one_bar(progress: Progress, done: int, total: int) -> Progress:
    """One bar for all the fits, each of which can still be cancelled."""
    return lambda *_: progress("Testing on held-out codes", done, total)
