"""The whole learner, from tracks with partial labels to predictions for every frame."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from threadpoolctl import ThreadpoolController

from faceau_gui.facs.labels import Mask
from faceau_gui.learning.classifiers.folds import assign_folds, nearest_folds
from faceau_gui.learning.classifiers.intensity_side import IntensityAndSide
from faceau_gui.learning.classifiers.lesson import Habits, Lesson
from faceau_gui.learning.classifiers.linear import AUClassifier
from faceau_gui.learning.classifiers.network import Network
from faceau_gui.learning.classifiers.restraints import restraints
from faceau_gui.learning.classifiers.scorer import Scorer
from faceau_gui.learning.events import keeping_shape
from faceau_gui.learning.events.decoding import Prediction, decode, switch_costs
from faceau_gui.learning.features.examples import (
    MOST_EXAMPLES,
    Frames,
    TrackData,
    count_runs,
    draw_examples,
)
from faceau_gui.learning.features.face_space import FaceSpace
from faceau_gui.learning.features.inputs import Inputs
from faceau_gui.learning.features.last_scan import LastScan
from faceau_gui.learning.priors.inference import Array, logit, sigmoid
from faceau_gui.learning.priors.rbm import Method
from faceau_gui.learning.signals import REGION_ROWS
from faceau_gui.progress import Progress, silent

_FIRST_FIT_EXAMPLES = 400
_GUESSES = 2
_FEW_EVENTS, _FEW_ABSENCES = 5, 8
_BRIEF_SECONDS, _NEARLY = 0.5, 0.8
_POOLS = ThreadpoolController()


class AUModel:
    """Learns the AUs whose regions are given, in the order of the tracks' label columns.

    Tracks are keyed by any name, and each has a face somewhere. `prior` is "centred", "paper" or
    "off". With no `beta`, it is chosen on held-out labels. `network` is the paper's, pre-trained,
    and `habits` those of the model that the tracks' `start` comes from. A `portable` model, as is
    saved, sees every region, and only the encoder's features. `most` caps the frames drawn.
    Unless it is `restrained`, as the papers' models are not, an AU needs both kinds of label.
    Learned: `columns_`, the AUs with a present label, or a start and any label; `space_`; and,
    unless `columns_` is empty, `examples_`, `folds_`, `scorer_`, `intensity_side_` and
    `switch_costs_`.
    """

    def __init__(
        self,
        regions: Sequence[str],
        alpha: float = 3.0,
        beta: float | None = None,
        prior: str = "centred",
        *,
        network: Network | None = None,
        habits: Habits | None = None,
        rbm: Method = "exact",
        portable: bool = False,
        restrained: bool = True,
        most: int = MOST_EXAMPLES,
        last_scan: LastScan | None = None,
    ) -> None:
        self.last_scan = last_scan
        self.most = most
        self.network = network
        self.habits = habits
        self.portable = portable
        self.restrained = restrained
        self.rbm = rbm
        self.regions = regions
        self.alpha = alpha
        self.beta = beta
        self.prior = prior
        self._homes = order = np.array([list(REGION_ROWS).index(region) for region in regions])
        self._used, self.region_of = np.unique(order, return_inverse=True)
        if portable or network:
            self._used, self.region_of = np.arange(len(REGION_ROWS)), order

    def fit(self, tracks: Mapping[str, TrackData], progress: Progress = silent) -> Self:
        # Between calls, idle BLAS threads would spin on the cores that torch needs.
        with _POOLS.limit(limits=1, user_api="blas"):
            return self._fit(tracks, progress)

    def _fit(self, tracks: Mapping[str, TrackData], progress: Progress) -> Self:
        self.numbers_ = {name: number for number, name in enumerate(tracks)}
        data = list(tracks.values())
        self.counts_ = count_runs(np.hstack([track.runs for track in data]), len(self.regions))
        faces = FaceSpace(data, self._used)
        self.space_ = space = Inputs(
            faces, self._homes, faces_only=self.portable, last=self.last_scan
        ).fit()
        taught = np.isfinite(self.habits.switch_costs) if self.habits else False
        refined = space.started & (self.counts_.any(1) | taught)
        enough = self.counts_[:, 0] > 0 if self.restrained else self.counts_.all(1)
        if self.portable:  # another study would take a guess from one kind of label for knowledge
            enough, refined = self.counts_.all(1), space.started & taught
        self.columns_ = columns = np.flatnonzero(enough | refined)
        if faces.needs_guess:
            self._guess_neutrals(progress)
        if len(columns):
            self.examples_ = examples = draw_examples(data, columns, self.most)
            self.folds_ = assign_folds(data, examples)
            features = space.at(examples.tracks, examples.frames)
            regions = self.region_of[columns]
            network = self.network.widened(*features.shape[1:]) if self.network else None
            self.scorer_ = Scorer(regions, self.alpha, self.beta, self.prior, network, self.rbm)
            held = (
                restraints(space, columns, regions, examples, features) if self.restrained else None
            )
            self.scorer_.fit(
                features, examples, self.folds_, space.sample_, progress, self._lesson(), held
            )
            linear = self.scorer_.classifier_
            if network:  # intensity and side have too few codes for more than a straight line
                linear = AUClassifier(regions, self.alpha).fit(
                    features, examples.labels, label_weight=examples.weights, folds=self.folds_
                )
            self.intensity_side_ = IntensityAndSide(space, linear).fit(
                columns, examples, self.folds_
            )
            self._briefest = np.full(len(self.regions), np.inf)
            for track in (track for track in data if track.fps):
                column, _, length, _ = track.runs[:, track.runs[3] > 0]
                np.minimum.at(self._briefest, column, length / (track.fps or 1))
            self.switch_costs_ = switch_costs(data, columns, space.started)
            if self.habits:
                few = (taught & (self.counts_[:, 0] < _FEW_EVENTS))[columns]
                self.switch_costs_[few] = self.habits.switch_costs[columns][few]
        return self

    def view(self, track: str) -> Prediction:
        """Everything about one of the tracks given to `fit`, for the AUs in `columns_`."""
        number, graded = self.numbers_[track], np.isfinite(self.intensity_side_.grades_).any()
        parts = [self.scorer_.decision_function, *[self.intensity_side_.grades] * int(graded)]
        data, scorer = self.space_.tracks[number], self.scorer_
        # What is known on every frame is taken out before keyframes are blended, and put back.
        timed = np.zeros((len(data.labels), 1), np.float32)
        if not self.network:
            weights = scorer.classifier_.weights_[0] * scorer.calibration_.coefficients_[1, :, None]
            timed = self.space_.frame_scores(number, weights, scorer.regions)

        def on_keyframes(inputs: Array, frames: Frames) -> Array:
            found = np.stack([part(inputs) for part in parts], 1)
            found[:, 0] -= timed[frames]
            return found

        values = self.space_.scan(number, on_keyframes)
        # Stored lane by lane, as all that follows reads it.
        logits, grades = np.asfortranarray(values[:, 0] + timed), values[:, 1] if graded else None
        self._keep_shape(data, logits)
        return Prediction(logits, data.fps, grades, self.intensity_side_.sides(number))

    def held_out(self, track: str) -> Array:
        """Log-odds, frames × `columns_`, from fits that did not see the labels nearby."""
        number = self.numbers_[track]

        def score(features: Array, frames: Frames) -> Array:
            folds = nearest_folds(self.examples_, self.folds_, number, frames)
            return self.scorer_.held_out(features, folds)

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

    def _keep_shape(self, track: TrackData, logits: Array) -> None:
        """In place. No event is much briefer than all those of its start and all that are coded."""
        start, fps = track.features.start, track.fps
        if start is None or fps is None:
            return
        thresholds = logit(self.scorer_.thresholds_)
        for lane, column, threshold in zip(logits.T, self.columns_, thresholds, strict=True):
            if track.features.started[column]:
                margins = lane - threshold
                if self.counts_[column, 1] < _FEW_ABSENCES:
                    margins = keeping_shape.whole(margins, start[:, column])
                shortest = keeping_shape.shortest_event(start[:, column])
                frames = min(shortest, fps * min(self._briefest[column], _BRIEF_SECONDS))
                lane[:] = keeping_shape.without_flickers(margins, _NEARLY * frames) + threshold

    def _lesson(self) -> Lesson | None:
        space, columns = self.space_, self.columns_
        if not space.started[columns].any():
            return None
        exact = not (self.network or self.portable)
        return Lesson(
            space.started[columns],
            space.start_scores(*space.sampled)[:, columns],
            space.origin(columns, self.region_of[columns]) if exact else None,
            (self.habits.patterns if self.habits else space.tracks[0].labels[:0])[:, columns],
        )

    def _guess_neutrals(self, progress: Progress) -> None:
        """A subject's median face is a smile if they mostly smile. So the start says which frames
        are calmest. For other AUs a first model does, which knows no neutral faces; and then a
        second, which knows those.
        """
        space = self.space_
        columns = np.flatnonzero(self.counts_.all(1) & ~space.started)
        owners, frames = space.sampled
        known = np.vstack([t.labels[frames[owners == n]] for n, t in enumerate(space.tracks)])
        guessed = np.nan_to_num(space.start_scores(owners, frames), nan=-np.inf)
        belongs = self.region_of == np.arange(len(self._used))[:, None]
        belongs |= ~belongs.any(1, keepdims=True)  # a region with no AU of its own follows all

        def refit() -> None:
            scores = np.select([known > 0, known < 0], [np.inf, guessed.clip(max=0)], guessed)
            space.fit(np.stack([scores[:, aus].max(1) for aus in belongs], 1))

        if not len(columns):
            refit()
            return
        examples = draw_examples(space.tracks, columns, _FIRST_FIT_EXAMPLES)
        for _ in range(_GUESSES):
            first = AUClassifier(self.region_of[columns], self.alpha).fit(
                space.at(examples.tracks, examples.frames),
                examples.labels,
                label_weight=examples.weights,
                progress=progress,
            )
            guessed[:, columns] = first.decision_function(space.sample_)
            refit()
