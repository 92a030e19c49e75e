"""Uncoded faces that hold a classifier to its start while the codes are too few to do so.

A present code says nothing about where the AU is absent, so alone it would spread over every face.
Restraints are part of the objective's regulariser, and never labels: they only resist a change of
opinion, and give way as codes of their kind arrive.
"""

from dataclasses import dataclass

import numpy as np

from faceau_gui.learning.features.examples import Examples, Frames, evenly
from faceau_gui.learning.features.inputs import Inputs
from faceau_gui.learning.priors.inference import Array

_WEIGHT = 8.0
"""What all of a subject's restraints weigh together, where one coded moment weighs 1."""
_PER_STILL = 0.08
_ENOUGH, _ENOUGH_ANYWHERE = 6.0, 100.0
"""The weight of codes of one kind, present or absent, at which restraints of that kind are gone:
on the subject, or in the whole study."""
_MOST_FACES = 400
_ALIKE = 0.5


@dataclass(frozen=True)
class Restraints:
    """Rows of the sample. `scores` are the opinions to keep, and like `weights` are rows × AUs.

    `margins` is examples × AUs: how sure of each label the classifier must be.
    """

    rows: Frames
    scores: Array
    weights: Array
    margins: Array


def restraints(
    space: Inputs, columns: Frames, regions: Frames, examples: Examples, features: Array
) -> Restraints:
    """Each coded subject has their own, and the others share one subject's weight.

    `features` are the inputs of `examples`, and `regions` has an entry for each of `columns`.
    """
    tracks, frames = space.sampled
    subjects = np.unique([track.subject for track in space.tracks], return_inverse=True)[1]
    stills = np.array([track.fps is None for track in space.tracks])
    scores = space.start_scores(tracks, frames)[:, columns]
    for column in np.flatnonzero(~space.started[columns]):
        sample, coded = space.sample_[:, regions[column]], features[:, regions[column]]
        present = examples.weights[:, column] * (examples.labels[:, column] > 0)
        likeness = _likeness(sample, subjects[tracks], coded, subjects[examples.tracks], present)
        scores[:, column] = np.where(likeness < _ALIKE, -1, np.nan)
    labels = np.vstack([t.labels[frames[tracks == n]] for n, t in enumerate(space.tracks)])
    free = np.isfinite(scores) & (labels[:, columns] == 0)
    scores = np.nan_to_num(scores).clip(-1, 1)

    coded_subjects = np.unique(subjects[examples.tracks[examples.labels.any(1)]])
    groups = np.where(np.isin(subjects, coded_subjects), subjects, -1)
    weights = np.zeros_like(scores)
    enough = np.where(space.started[columns], _ENOUGH_ANYWHERE, _ENOUGH)
    known = {kind: examples.weights * (examples.labels == kind) for kind in (-1, 1)}
    anywhere = {kind: own.sum(0) / enough for kind, own in known.items()}
    lacking = [kind for kind in known if (anywhere[kind] < 1).any()]
    for group in np.unique(groups) if lacking else ():
        own = groups[tracks] == group
        counted = groups[examples.tracks] == group
        each = np.full(own.sum(), _WEIGHT / own.sum())
        each[stills[tracks[own]]] = each[stills[tracks[own]]].clip(max=_PER_STILL)
        for kind in lacking:
            need = (1 - np.maximum(known[kind][counted].sum(0) / _ENOUGH, anywhere[kind])).clip(0)
            weights[own] += each[:, None] * need * (free & (kind * scores > 0))[own]
    rows = evenly(np.flatnonzero(weights.any(1)), _MOST_FACES)
    weights = weights[rows] * (weights.sum(0) / weights[rows].sum(0).clip(1e-9))
    return Restraints(rows, scores[rows], weights, _margins(space, columns, examples))


def _margins(space: Inputs, columns: Frames, examples: Examples) -> Array:
    """An event that the start suggested is no news, so it asks for no more than the start gave.

    Otherwise accepting would widen every event. Absent codes do that job as they arrive.
    """
    present, absent = ((examples.weights * (examples.labels == kind)).sum(0) for kind in (1, -1))
    lopsided = (1 - absent / present.clip(1e-9)).clip(0)
    scores = space.start_scores(examples.tracks, examples.frames)[:, columns]
    agreed = (examples.labels > 0) & (scores > 0)
    return np.where(agreed, 1 - lopsided * (1 - scores.clip(max=1)), 1).astype(np.float32)


def _likeness(
    sample: Array, subjects: Frames, coded: Array, coded_subjects: Frames, weights: Array
) -> Array:
    """How far each face has gone from its subject's usual one towards those coded present."""
    usual = np.zeros((subjects.max() + 1, sample.shape[1]), np.float32)
    for subject in np.unique(subjects):
        usual[subject] = np.median(sample[subjects == subject], 0)
    direction = weights @ (coded - usual[coded_subjects]) / max(weights.sum(), 1e-9)
    return (sample - usual[subjects]) @ direction / max(float(direction @ direction), 1e-9)
