"""How good the suggestions are, on codes that the model has not seen.

Codes are held out by marking their frames as audited, so the whole learner, with its prior,
calibration and thresholds, is fitted as if they had never been made.
"""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from faceau_gui.facs.labels import Labels, Mask, runs
from faceau_gui.facs.spans import State, Stretch
from faceau_gui.learning.events.episodes import count_events, episodes
from faceau_gui.learning.features.examples import Frames
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Audit
from faceau_gui.study.snapshot import PRIORS, Snapshot, TrackSnapshot
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.audit import audit_stretches, blind_codes
from faceau_gui.tools.accuracy.evaluation_scores import (
    AUScore,
    Counts,
    Estimate,
    mean_f1,
    score_aus,
    tally,
)
from faceau_gui.tools.accuracy.evaluation_truth import FEW, held_out_truth

Split = Literal["subjects", "events"]
FOLDS = 5
_LEAST_SUBJECTS = 3
_CURVE_SHARES = (0.125, 0.25, 0.5)
# The curve and the prior's gain take only as many folds as have this many events of a usual AU.
_PLENTY = 100
_GUARD = 0.2  # seconds; frames this near to a held-out one are as good as copies of it
_CIRCULAR = "accepted suggestions cannot test the model; a random audit can"
_SPOILED = "too many clips were coded with help for the others to be a random sample"


@dataclass(frozen=True)
class Accuracy:
    """Plain data, which `dataclasses.asdict` makes ready for JSON. `frames` were tested on."""

    frames: int
    mean_f1: Estimate
    aus: Sequence[AUScore]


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
    test = _Test(snapshot, truth, trainer or Trainer(), progress)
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
    test = _Test(snapshot, truth, trainer, progress)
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
        counts, events = test.nothing(), 0.0
        for fold in folds:
            test.progress = _steady(progress, next(steps), total)
            counts += test.run(test.hiding(fitted, fold | (rank >= share)), fold)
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


def suggested_frames(suggestions: Suggestions, track: str, aus: Sequence[int], frames: int) -> Mask:
    """Frames × AUs, as the model sees a track when it is shown none of its codes."""
    found = suggestions.suggested(track)
    return np.stack([found.get(au, np.zeros(frames, bool)) for au in aus], 1)


class _Test:
    """Test labels on the tracks that have faces, and the study's episodes, numbered throughout."""

    def __init__(
        self, snapshot: Snapshot, truth: Mapping[str, Labels], trainer: Trainer, progress: Progress
    ) -> None:
        self.aus, self.trainer, self.progress = snapshot.aus, trainer, progress
        self.truth: dict[str, Labels] = {}
        self.episode: dict[str, Frames] = {}
        self.subjects: list[str] = []  # of each episode
        self.events = np.zeros(len(self.aus), np.int64)
        self.learned: set[int] = set()
        self.trained_events = 0
        wanted = any(labels.any() for labels in truth.values())
        data = trainer.tracks(snapshot, progress) if wanted else {}
        for item in (item for item in snapshot.tracks if item.track.uuid in data):
            uuid, fps = item.track.uuid, data[item.track.uuid].fps
            everything = item.labels(self.aus)
            labels = truth.get(uuid, 0 * everything) * data[uuid].features.has_face[:, None]
            if item.track.neutral_frame is not None:
                labels[item.track.neutral_frame] = 0  # the model is told what this frame shows
            # Events that are not tested count here, or one could straddle training and test.
            numbers = episodes(np.where(labels > 0, labels, everything), fps)
            self.truth[uuid], self.episode[uuid] = labels, self.size + numbers
            self.subjects += [item.track.subject] * int(numbers[-1] + 1)
            self.events += count_events(labels, fps)
        self._known = self.nothing()
        for uuid, labels in self.truth.items():
            self._add(self._known, uuid, labels, labels > 0)

    @property
    def size(self) -> int:
        return len(self.subjects)

    def nothing(self) -> Counts:
        return np.zeros((self.size, len(self.aus), 4), np.int64)

    def coded_subjects(self) -> list[str]:
        return list(dict.fromkeys(np.array(self.subjects)[self._known.any((1, 2))].tolist()))

    def folds(self, split: Split) -> list[Mask]:
        """The episodes of each fold. They are dealt out by rarest AU, so that each is spread."""
        if split == "subjects":
            coded = self.coded_subjects()
            return [np.isin(self.subjects, coded[n::FOLDS]) for n in range(min(FOLDS, len(coded)))]
        holds, known = self._known[..., 0] > 0, self._known.any((1, 2))
        order = np.lexsort([*holds[:, np.argsort(-holds.sum(0), kind="stable")].T, ~known])
        return [np.argsort(order) % FOLDS == n for n in range(min(FOLDS, known.sum()))]

    def hiding(self, snapshot: Snapshot, hidden: Mask) -> Snapshot:
        def hide(item: TrackSnapshot) -> TrackSnapshot:
            episode = self.episode.get(item.track.uuid)
            return item if episode is None else hiding(item, runs(hidden[episode]))

        return replace(snapshot, tracks=list(map(hide, snapshot.tracks)))

    def run(self, snapshot: Snapshot, tested: Mask) -> Counts:
        """Fit, and count on these episodes. An AU that the fit cannot learn is missed."""
        counts = self.nothing()
        if not self._known[tested].any():
            return counts
        suggestions = self.trainer.train(snapshot, self.progress)
        self.learned.update(suggestions.aus)
        self.trained_events = sum(r.usable_present for r in suggestions.readiness.values())
        for uuid, labels in self.truth.items():
            truth = labels * tested[self.episode[uuid]][:, None]
            if truth.any():
                self.progress("Testing", 0, 0)
                suggested = suggested_frames(suggestions, uuid, self.aus, len(truth))
                self._add(counts, uuid, truth, suggested)
        return counts

    def _add(self, counts: Counts, track: str, truth: Labels, suggested: Mask) -> None:
        episode = self.episode[track]
        first, stop = int(episode[0]), int(episode[-1]) + 1
        counts[first:stop] += tally(truth, suggested, episode - first, stop - first)

    def accuracy(self, counts: Counts) -> Accuracy:
        frames = sum(int(labels.any(1).sum()) for labels in self.truth.values())
        scores = score_aus(self.aus, counts, self.events, self.learned)
        defined = [score.f1.value is not None for score in scores]
        mean = mean_f1(counts)
        if mean.value is not None and not any(defined):
            mean = Estimate(reason="too few codes are left to learn from once some are held out")
        return Accuracy(frames, mean, scores)


def _withholding(accuracy: Accuracy, circular: Sequence[int]) -> Accuracy:
    """Say why these AUs have no figure, if no unaided track shows them."""
    lacking = {s.au for s in accuracy.aus if s.au in circular and not s.hits + s.misses}
    scores = [AUScore.withheld(s.au, _CIRCULAR) if s.au in lacking else s for s in accuracy.aus]
    no_mean = lacking and accuracy.mean_f1.value is None
    return Accuracy(
        accuracy.frames, Estimate(reason=_CIRCULAR) if no_mean else accuracy.mean_f1, scores
    )


def hiding(item: TrackSnapshot, stretches: Iterable[Stretch]) -> TrackSnapshot:
    uuid, end = item.track.uuid, item.media.frame_count - 1
    guard = 0 if item.media.stills else round(_GUARD * item.media.fps)
    extra = [Audit(uuid, max(0, a - guard), min(end, b + guard)) for a, b in stretches]
    return replace(item, audits=[*item.audits, *extra])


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
    return hiding(replace(item, spans=spans), runs(audited))


def _steady(progress: Progress, done: int, total: int) -> Progress:
    """One bar for all the fits, each of which can still be cancelled."""
    return lambda *_: progress("Testing on held-out codes", done, total)
