"""The experiments of the partial-labels paper, on any coded study.

As there, frames are judged one by one, and each label is removed independently of the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Labels
from faceau_gui.learning.features.examples import TrackData
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import counted
from faceau_gui.study.snapshot import Prior, Snapshot, TrackSnapshot
from faceau_gui.suggest.training import Trainer
from faceau_gui.suggest.training_codes import graded_events
from faceau_gui.tools.accuracy.evaluation_truth import held_out_truth
from faceau_gui.tools.papers.protocols import Protocol

if TYPE_CHECKING:
    from faceau_gui.learning.priors.rbm import Method

MISSING_PERCENT = (0, 10, 20, 30, 40, 50)
_MOST_EXAMPLES = 20_000


@dataclass(frozen=True)
class Experiment:
    """`f1` is missing rates × priors × AUs, and NaN for an AU that is not coded both ways."""

    description: str
    protocol: Protocol
    aus: Sequence[int]
    missing: Sequence[int]
    priors: Sequence[Prior]
    f1: NDArray[np.float64]

    @property
    def means(self) -> NDArray[np.float64]:
        return np.nanmean(self.f1, 2)


def run_experiment(
    snapshot: Snapshot,
    progress: Progress = silent,
    *,
    protocol: Protocol,
    priors: Sequence[Prior] = ("paper", "centred", "off"),
    missing: Sequence[int] = MISSING_PERCENT,
    rbm: "Method" = "exact",
    seed: int = 0,
) -> Experiment:
    """Built-in knowledge, a starting model and machine tracks are no part of the paper's method."""
    items = [replace(item, audits=(), machine=()) for item in snapshot.tracks]
    scheme = [entry for entry in snapshot.scheme if entry.au in (protocol.aus or snapshot.aus)]
    plain = replace(snapshot, scheme=scheme, tracks=items, starter=None, built_in=False)
    trainer, aus = Trainer(), plain.aus
    data = trainer.tracks(plain, progress) if aus else {}
    truth, _ = held_out_truth(plain)
    tracks = {
        uuid: _as_stills(item, data[uuid], truth[uuid], snapshot.aus, protocol)
        for item in items
        if (uuid := item.track.uuid) in data
    }
    subjects = list(dict.fromkeys(t.subject for t in tracks.values() if t.labels.any()))
    if len(subjects) < protocol.least_subjects:
        graded = f" whose intensities sum above {protocol.least_sum - 1}" * bool(protocol.least_sum)
        raise FaceauError(
            f"This protocol needs {protocol.least_subjects} subjects with coded faces{graded}."
            f" The study has {counted(len(subjects), 'such subject')}."
        )
    seen = [[(t.labels == state).any(0) for t in tracks.values()] for state in (1, -1)]
    if not (shown := np.any(seen, 1).all(0)).any():
        raise FaceauError("None of this protocol's AUs is coded both present and absent")
    splits = protocol.splits(subjects, np.random.default_rng(seed))
    counts = np.zeros((len(missing), len(priors), len(splits), 2, len(aus)))
    for done, (m, p, s) in enumerate(product(*map(range, counts.shape[:3]))):

        def report(*_: object, done: int = done) -> None:
            progress("Running the experiment", done, counts[..., 0, 0].size)

        # The same draw for every prior and rate, so that a higher rate only removes more.
        random, (taught, tested) = np.random.default_rng([seed, s]), splits[s]
        given = {
            name: replace(track, labels=track.labels * _kept(track, taught, missing[m], random))
            for name, track in tracks.items()
        }
        model = trainer.model(
            replace(plain, prior=priors[p]), rbm=rbm, most=_MOST_EXAMPLES, restrained=False
        )
        model.fit(given, report)
        for name, track in tracks.items():
            if track.subject in tested:
                counts[m, p, s] += _f1_terms(track.labels, model.predict(name))
    frames = sum(int(track.labels.any(1).sum()) for track in tracks.values())
    description = (
        f"{counted(frames, 'coded face')} of {counted(len(subjects), 'subject')},"
        f" {protocol.describe(len(splits))}, the {snapshot.encoder} encoder"
    )
    if any(item.media.synthetic for item in items):
        description += ", synthetic faces"
    f1 = _mean_f1(counts if protocol.repeats else counts.sum(2, keepdims=True))
    return Experiment(description, protocol, aus, missing, priors, np.where(shown, f1, np.nan))


def _as_stills(
    item: TrackSnapshot,
    data: TrackData,
    truth: Labels,
    every_au: Sequence[int],
    protocol: Protocol,
) -> TrackData:
    """Only a chosen neutral frame is kept: one known from codes would give test labels away."""
    used = data.features.has_face.copy()
    if protocol.least_sum:
        grades = np.zeros((len(used), len(every_au)), np.int8)
        for column, first, last, grade, _ in graded_events(item.spans, every_au).tolist():
            grades[first : last + 1, column] = grades[first : last + 1, column].clip(grade)
        used &= grades.sum(1) >= protocol.least_sum
    neutral = data.neutral_frames[data.neutral_frames == item.track.neutral_frame]
    used[neutral] = False
    return TrackData(data.subject, data.features, truth * used[:, None], neutral, None)


def _kept(
    track: TrackData, taught: set[str], percent: int, random: np.random.Generator
) -> NDArray[np.bool_]:
    return (100 * random.random(track.labels.shape) >= percent) & (track.subject in taught)


def _f1_terms(truth: Labels, suggested: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Twice the hits, and the present frames plus the suggested ones."""
    present, suggested = truth > 0, suggested & (truth != 0)
    return np.stack([2 * (present & suggested).sum(0), present.sum(0) + suggested.sum(0)])


def _mean_f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Over the splits in which F1 is defined."""
    above, below = counts[..., 0, :], counts[..., 1, :]
    defined = (below > 0).sum(2)
    return (above / below.clip(1)).sum(2) / np.where(defined, defined, np.nan)
