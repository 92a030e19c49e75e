"""The whole learner: neutral faces, the label prior and the classifier."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.classifier import AUClassifier, probability
from faceau_gui.learning.examples import TrackData, draw_examples, evenly
from faceau_gui.learning.features import NEUTRAL_SHARE, Array, Normaliser
from faceau_gui.learning.keyframes import interpolate
from faceau_gui.learning.prior import LabelPrior
from faceau_gui.learning.recipe import REGION_ROWS
from faceau_gui.progress import Progress, silent

_SAMPLE = 2000
_LEAST_PER_TRACK = 16
_LEAST_CALM_FRAMES = 3
_TRUST_IN_A_GUESS = 2 / 3
_PREDICT_ROWS = 2048


class AUModel:
    """Learns the AUs whose regions are given, in the order of the tracks' label columns.

    Every AU needs at least one present and one absent label. Tracks are keyed by any name.
    """

    def __init__(self, regions: Sequence[str], alpha: float = 3.0, beta: float = 0.15) -> None:
        self.regions = regions
        self.alpha = alpha
        self.beta = beta
        order = [list(REGION_ROWS).index(region) for region in regions]
        self._used, self._region_of_au = np.unique(order, return_inverse=True)

    def fit(self, tracks: Mapping[str, TrackData], progress: Progress = silent) -> Self:
        self._tracks = tracks
        data = list(tracks.values())
        examples = draw_examples(data)
        labels = np.concatenate([drawn.labels for drawn in examples])
        weights = np.concatenate([drawn.weights for drawn in examples])
        coded = [self._at(t, drawn.frames) for t, drawn in zip(data, examples, strict=True)]
        per_track = max(_LEAST_PER_TRACK, _SAMPLE // len(data))
        spread = [evenly(np.flatnonzero(t.features.has_face), per_track) for t in data]
        sample = [self._at(track, frames) for track, frames in zip(data, spread, strict=True)]
        dimensions = sample[0].shape[2]
        belongs = np.arange(len(self._used))[:, None] == self._region_of_au
        self.prior_ = LabelPrior().fit(labels, weights.max(1), progress)

        def train(neutrals: Sequence[Array], beta: float) -> Array:
            """Fit with these neutral faces, and return the sample's features."""
            self.neutrals_ = dict(zip(tracks, neutrals, strict=True))
            sampled = _minus_neutral(sample, neutrals)
            self.normaliser_ = Normaliser().fit(sampled)
            unlabelled = self.normaliser_.transform(sampled)
            self.classifier_ = AUClassifier(self.alpha, beta).fit(
                self.normaliser_.transform(_minus_neutral(coded, neutrals)),
                labels,
                prior=self.prior_,
                unlabelled=unlabelled,
                support=np.repeat(belongs, dimensions, axis=0),
                label_weight=weights,
                progress=progress,
            )
            return unlabelled

        neutrals = self._chosen_neutrals(data)
        if any(neutral is None for neutral in neutrals):
            # A subject's median face is a smile if they mostly smile. So a first model, which
            # knows no neutral faces, says which of their frames are calm.
            features = train([np.zeros_like(sample[0][0])] * len(data), beta=0)
            known = np.concatenate([t.labels[f] for t, f in zip(data, spread, strict=True)])
            active = np.where(known, known, self.classifier_.decision_function(features)) > 0
            subjects = np.repeat([track.subject for track in data], list(map(len, sample)))
            guesses = _guess_neutrals(np.concatenate(sample), ~(active @ belongs.T), subjects)
            neutrals = [
                guesses[track.subject] if chosen is None else chosen
                for track, chosen in zip(data, neutrals, strict=True)
            ]
        train([neutral for neutral in neutrals if neutral is not None], self.beta)
        return self

    def predict_proba(self, track: str) -> Array:
        """Frames × AUs for one of the tracks given to `fit`, with NaN where there is no face."""
        features = self._tracks[track].features
        scores = []
        for start in range(0, len(features.regions), _PREDICT_ROWS):
            rows = features.regions[start : start + _PREDICT_ROWS, self._used]
            rows = self.normaliser_.transform(_minus_neutral([rows], [self.neutrals_[track]]))
            scores.append(self.classifier_.decision_function(rows))
        frames = np.arange(len(features.has_face))
        probabilities = probability(interpolate(features.keyframes, np.concatenate(scores), frames))
        probabilities[~features.has_face] = np.nan
        return probabilities

    def _at(self, track: TrackData, frames: NDArray[np.int64]) -> Array:
        return track.features.at(frames)[:, self._used]

    def _chosen_neutrals(self, tracks: Sequence[TrackData]) -> list[Array | None]:
        """A track's own neutral frames, or else those of the subject's other tracks."""
        own = [self._at(track, evenly(track.neutral_frames, 32)) for track in tracks]
        of_subject = defaultdict(list)
        for track, faces in zip(tracks, own, strict=True):
            of_subject[track.subject].append(faces)
        pools = (
            faces if len(faces) else np.concatenate(of_subject[track.subject])
            for track, faces in zip(tracks, own, strict=True)
        )
        return [pool.mean(0) if len(pool) else None for pool in pools]


def _minus_neutral(faces: Sequence[NDArray[np.floating]], neutrals: Sequence[Array]) -> Array:
    pairs = zip(faces, neutrals, strict=True)
    return np.concatenate([face - NEUTRAL_SHARE * neutral for face, neutral in pairs])


def _guess_neutrals(
    faces: Array, calm: NDArray[np.bool_], subjects: NDArray[np.str_]
) -> dict[str, Array]:
    """Each subject's median calm face, region by region, drawn toward everyone's."""
    names, subject_of = np.unique(subjects, return_inverse=True)
    guesses = np.zeros((len(names), *faces.shape[1:]), np.float32)
    for region in range(faces.shape[1]):
        medians = {
            subject: np.median(faces[own, region], axis=0)
            for subject in range(len(names))
            if (own := (subject_of == subject) & calm[:, region]).sum() >= _LEAST_CALM_FRAMES
        }
        if medians:
            guesses[:, region] = everyone = np.mean(list(medians.values()), axis=0)
            for subject, median in medians.items():
                guesses[subject, region] += _TRUST_IN_A_GUESS * (median - everyone)
    return dict(zip(names.tolist(), guesses, strict=True))
