"""Replays a coded study from nothing, by hand and with the model, and counts the actions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress, silent
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.evaluation_scores import ratios, tally, testable
from faceau_gui.tools.accuracy.evaluation_truth import held_out_truth
from faceau_gui.tools.accuracy.held_out import suggested_frames
from faceau_gui.tools.accuracy.simulation_coder import TrackCoder, actions

AGREEMENT, TOLERANCE = 0.9, 0.25
_ROUND = 8  # queries, as many as the window lists
_EVENTS_PER_QUERY, _MOST_QUERIES = 25, 80
_GROWTH = 1.1  # a study of many short media is refitted only once its codes have grown so much
_LEAST_TESTED = 0.05  # of the study, for an F1 on what is not yet coded


@dataclass(frozen=True)
class Step:
    """Where the coder stands after a round of queries, or a part of a media."""

    actions: float
    agreement: float
    deeds: dict[str, int]


@dataclass(frozen=True)
class Learned:
    """One fit's mean F1 on the frames not yet coded. `labels` is frames per replayed AU."""

    labels: int
    actions: float
    f1: float


@dataclass(frozen=True)
class Replay:
    """`deeds` and `actions` are those needed to reach the agreement, or None if it is not."""

    actions: float | None
    deeds: dict[str, float] | None
    steps: Sequence[Step]


@dataclass(frozen=True)
class Simulation:
    """`coded_share` of the frames had a code to replay, over the AUs that have any."""

    events: int
    coded_share: float
    agreement: float
    tolerance: float
    queries: int
    share_of_actions: float | None
    by_hand: Replay
    assisted: Replay
    learning: Sequence[Learned]


def simulate(
    snapshot: Snapshot,
    name: str,
    agreement: float = AGREEMENT,
    tolerance: float = TOLERANCE,
    queries: int | None = None,
    progress: Progress = silent,
    trainer: Trainer | None = None,
) -> Simulation:
    """Both coders finish the media in the same order. `name` is the project's, for errors."""
    hand, helped = (_Run(snapshot, tolerance) for _ in range(2))
    events = hand.events
    if not events or not any((coder.truth < 0).any() for coder in hand.coders):
        raise FaceauError(
            f"{name} has nothing to replay: it needs AUs coded present and absent, by a person"
            " and not by accepting suggestions"
        )
    by_hand = _replay(list(hand.by_hand()), agreement)
    assisted = _replay(list(helped.assisted(trainer or Trainer(), queries, progress)), agreement)
    share = assisted.actions / by_hand.actions if assisted.actions and by_hand.actions else None
    coded = hand.known / (hand.begun * sum(len(coder.truth) for coder in hand.coders))
    asked = assisted.steps[-1].deeds.get("query", 0)
    return Simulation(
        events, coded, agreement, tolerance, asked, share, by_hand, assisted, helped.learning
    )


class _Run:
    def __init__(self, snapshot: Snapshot, tolerance: float) -> None:
        self._snapshot, aus = snapshot, snapshot.aus
        unaudited = [replace(item, audits=()) for item in snapshot.tracks]
        truth, _ = held_out_truth(replace(snapshot, tracks=unaudited))
        self.coders = [
            TrackCoder(item, aus, truth[item.track.uuid], tolerance) for item in snapshot.tracks
        ]
        self.events = sum(len(lane) for coder in self.coders for lane in coder.events)
        self.known = sum(int(np.count_nonzero(coder.truth)) for coder in self.coders)
        self.begun = int(np.any([coder.truth.any(0) for coder in self.coders], 0).sum())
        self.learning: list[Learned] = []
        self._items = {coder: coder.snapshot() for coder in self.coders}
        self._agreed = {coder: coder.agreement_counts() for coder in self.coders}

    def by_hand(self) -> Iterator[Step]:
        for coder in self.coders:
            for part in coder.parts():
                coder.finish(part, {})
                yield self._step(coder)

    def assisted(self, trainer: Trainer, queries: int | None, progress: Progress) -> Iterator[Step]:
        """By default, queries are answered only if the model starts with nothing to suggest."""

        def report(*_: object) -> None:
            progress("Replaying the study", self._coded(), self.known)

        by_track = {coder.item.track.uuid: coder for coder in self.coders}
        suggestions = self._fit(trainer, report)
        if queries is None:
            usual = int(np.clip(self.events // _EVENTS_PER_QUERY, _ROUND, _MOST_QUERIES))
            queries = 0 if suggestions.aus else usual
        for asked in range(0, queries, _ROUND):
            found = trainer.queries(self._now(), min(_ROUND, queries - asked), report)
            for query in found:
                by_track[query.track].answer((query.first, query.last))
            yield self._step(*(by_track[query.track] for query in found))
            suggestions = self._fit(trainer, report)
        fitted, begun = self._coded(), False
        for track, coder in by_track.items():
            for part in coder.parts():
                if self._coded() > _GROWTH * fitted:
                    suggestions, fitted = self._fit(trainer, report), self._coded()
                offered = suggestions.for_track(track, self._items[coder].spans).events
                coder.finish(part, offered, begun=begun)
                begun = coder.ends_with(part)
                yield self._step(coder)

    def _now(self) -> Snapshot:
        return replace(self._snapshot, tracks=list(self._items.values()))

    def _coded(self) -> int:
        return sum(int(np.count_nonzero(coder.codes)) for coder in self.coders)

    def _step(self, *changed: TrackCoder) -> Step:
        for coder in changed:
            self._items[coder], self._agreed[coder] = coder.snapshot(), coder.agreement_counts()
        agreed, total = np.sum(list(self._agreed.values()), 0).tolist()
        deeds = sum((coder.deeds for coder in self.coders), Counter[str]())
        return Step(actions(deeds), agreed / total, dict(deeds))

    def _fit(self, trainer: Trainer, progress: Progress) -> Suggestions:
        suggestions, aus = trainer.train(self._now(), progress), self._snapshot.aus
        coded, counts = self._coded(), np.zeros((1, len(aus), 4), np.int64)
        if coded and coded < (1 - _LEAST_TESTED) * self.known:
            for coder in self.coders:
                if (truth := coder.truth * (coder.codes == 0)).any():
                    found = suggested_frames(suggestions, coder.item.track.uuid, aus, len(truth))
                    counts += tally(truth, found, np.zeros(len(truth), np.int64), 1)
        if (tested := testable(counts)).any():
            f1 = float(ratios(counts[0, tested])[2].mean())
            self.learning.append(Learned(round(coded / self.begun), self._step().actions, f1))
        return suggestions


def _replay(steps: Sequence[Step], agreement: float) -> Replay:
    """Within the step that reaches the agreement, effort is taken to be spread evenly."""
    for before, after in zip([Step(0, 0, {}), *steps], steps, strict=False):
        if after.agreement >= agreement:
            share = (agreement - before.agreement) / (after.agreement - before.agreement)
            deeds = {
                deed: share * count + (1 - share) * before.deeds.get(deed, 0)
                for deed, count in after.deeds.items()
            }
            return Replay(actions(deeds), deeds, steps)
    return Replay(None, None, steps)
