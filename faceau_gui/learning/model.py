"""The whole learner, from tracks with partial labels to predictions for every frame."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.classifier import AUClassifier
from faceau_gui.learning.decoding import Mask, Prediction, decode, switch_costs
from faceau_gui.learning.details import Details
from faceau_gui.learning.examples import Frames, TrackData, count_runs, draw_examples
from faceau_gui.learning.faces import FaceSpace
from faceau_gui.learning.folds import assign_folds
from faceau_gui.learning.inference import Array, logit, sigmoid
from faceau_gui.learning.recipe import REGION_ROWS
from faceau_gui.learning.scorer import Scorer
from faceau_gui.progress import Progress, silent

_FIRST_FIT_EXAMPLES = 600


class AUModel:
    """Learns the AUs whose regions are given, in the order of the tracks' label columns.

    Tracks are keyed by any name, and each has a face somewhere. `prior` is "centred", "paper" or
    "off". With no `beta`, it is chosen on held-out labels.
    Learned: `columns_`, the AUs with a present and an absent label; `space_`; `examples_`; and,
    unless `columns_` is empty, `folds_`, `scorer_`, `details_` and `switch_costs_`.
    """

    def __init__(
        self,
        regions: Sequence[str],
        alpha: float = 3.0,
        beta: float | None = None,
        prior: str = "centred",
    ) -> None:
        self.regions = regions
        self.alpha = alpha
        self.beta = beta
        self.prior = prior
        order = [list(REGION_ROWS).index(region) for region in regions]
        self._used, self.region_of = np.unique(order, return_inverse=True)

    def fit(self, tracks: Mapping[str, TrackData], progress: Progress = silent) -> Self:
        self.numbers_ = {name: number for number, name in enumerate(tracks)}
        data = list(tracks.values())
        self.counts_ = count_runs(np.hstack([track.runs for track in data]), len(self.regions))
        self.columns_ = columns = np.flatnonzero(self.counts_.all(1))
        self.space_ = space = FaceSpace(data, self._used)
        space.fit(self._calm(progress) if space.needs_guess else None)
        if len(columns):
            self.examples_ = examples = draw_examples(data, columns)
            self.folds_ = assign_folds(data, examples)
            features = space.at(examples.tracks, examples.frames)
            self.scorer_ = Scorer(self.region_of[columns], self.alpha, self.beta, self.prior)
            self.scorer_.fit(features, examples, self.folds_, space.sample_, progress)
            self.details_ = Details(space, self.scorer_.classifier_).fit(columns)
            self.switch_costs_ = switch_costs(data, columns)
        return self

    def view(self, track: str) -> Prediction:
        """Everything about one of the tracks given to `fit`, for the AUs in `columns_`."""
        number, graded = self.numbers_[track], np.isfinite(self.details_.grades_).any()
        parts = [self.scorer_.decision_function, *[self.details_.grades] * int(graded)]
        values = self.space_.scan(number, lambda x, _: np.stack([part(x) for part in parts], 1))
        fps, grades = self.space_.tracks[number].fps, values[:, 1] if graded else None
        return Prediction(values[:, 0], fps, grades, self.details_.sides(number))

    def held_out(self, track: str) -> Array:
        """Log-odds, frames × `columns_`, from fits that did not see the labels nearby."""
        number = self.numbers_[track]
        own = self.examples_.tracks == number
        frames, folds = self.examples_.frames[own], self.folds_[own] if own.any() else np.r_[0]

        def score(features: Array, keyframes: Frames) -> Array:
            nearest = np.searchsorted((frames[1:] + frames[:-1]) / 2, keyframes)
            return self.scorer_.held_out(features, folds[nearest])

        return self.space_.scan(number, score)

    def predict_proba(self, track: str) -> Array:
        """Frames × AUs, with NaN where there is no face, and for AUs that were not learned."""
        labels = self.space_.tracks[self.numbers_[track]].labels
        probabilities = np.full(labels.shape, np.nan, np.float32)
        if len(self.columns_):
            probabilities[:, self.columns_] = sigmoid(self.view(track).logits)
        return probabilities

    def predict(self, track: str) -> Mask:
        """Frames × AUs: true where an AU is suggested, after decoding over time."""
        data = self.space_.tracks[self.numbers_[track]]
        suggested = np.zeros(data.labels.shape, bool)
        if len(self.columns_):
            margins = self.view(track).logits - logit(self.scorer_.thresholds_)
            for column, lane, cost in zip(
                self.columns_, margins.T, self.switch_costs_, strict=True
            ):
                suggested[:, column] = decode(lane, cost * (data.fps or 0))
        return suggested

    def _calm(self, progress: Progress) -> NDArray[np.bool_]:
        """Which regions of the sampled faces are at rest.

        A subject's median face is a smile if they mostly smile. So a first model, which knows no
        neutral faces, says which of their frames are calm.
        """
        space, columns = self.space_, self.columns_
        owners, frames = space.sampled
        known = np.vstack([t.labels[frames[owners == n]] for n, t in enumerate(space.tracks)])
        active = known > 0
        if len(columns):
            examples = draw_examples(space.tracks, columns, _FIRST_FIT_EXAMPLES)
            first = AUClassifier(self.region_of[columns], self.alpha).fit(
                space.fit().at(examples.tracks, examples.frames),
                examples.labels,
                label_weight=examples.weights,
                progress=progress,
            )
            guessed = first.decision_function(space.sample_) > 0
            active[:, columns] |= guessed & (known[:, columns] == 0)
        return ~(active @ (self.region_of[:, None] == np.arange(len(self._used))))
