"""Fitting without some codes, and counting the fit's right and wrong frames on them.

Codes are held out by marking their frames as audited, so the whole learner, with its prior,
calibration and thresholds, is fitted as if they had never been made.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from faceau_gui.facs.labels import Labels, Mask, runs
from faceau_gui.facs.spans import Stretch
from faceau_gui.learning.events.episodes import count_events, episodes
from faceau_gui.learning.features.examples import Frames
from faceau_gui.progress import Progress
from faceau_gui.store.records import Audit
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.evaluation_scores import (
    AUScore,
    Counts,
    Estimate,
    mean_f1,
    score_aus,
    tally,
)

Split = Literal["subjects", "events"]
FOLDS = 5
_GUARD = 0.2  # seconds; frames this near to a held-out one are as good as copies of it


@dataclass(frozen=True)
class Accuracy:
    """Plain data, which `dataclasses.asdict` makes ready for JSON. `frames` were tested on."""

    frames: int
    mean_f1: Estimate
    aus: Sequence[AUScore]


def suggested_frames(suggestions: Suggestions, track: str, aus: Sequence[int], frames: int) -> Mask:
    """Frames × AUs, as the model sees a track when it is shown none of its codes."""
    found = suggestions.suggested(track)
    return np.stack([found.get(au, np.zeros(frames, bool)) for au in aus], 1)


class HeldOutTest:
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
        self._known = self.zero_counts()
        for uuid, labels in self.truth.items():
            self._add(self._known, uuid, labels, labels > 0)

    @property
    def size(self) -> int:
        return len(self.subjects)

    def zero_counts(self) -> Counts:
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

    def holding_out(self, snapshot: Snapshot, hidden: Mask) -> Snapshot:
        def hide(item: TrackSnapshot) -> TrackSnapshot:
            episode = self.episode.get(item.track.uuid)
            return item if episode is None else with_held_out(item, runs(hidden[episode]))

        return replace(snapshot, tracks=list(map(hide, snapshot.tracks)))

    def run(self, snapshot: Snapshot, tested: Mask) -> Counts:
        """Fit, and count on these episodes. An AU that the fit cannot learn is missed."""
        counts = self.zero_counts()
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


def with_held_out(item: TrackSnapshot, stretches: Iterable[Stretch]) -> TrackSnapshot:
    uuid, end = item.track.uuid, item.media.frame_count - 1
    guard = 0 if item.media.stills else round(_GUARD * item.media.fps)
    extra = [Audit(uuid, max(0, a - guard), min(end, b + guard)) for a, b in stretches]
    return replace(item, audits=[*item.audits, *extra])
