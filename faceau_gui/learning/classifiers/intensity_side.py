"""Intensity and side, learned from the events whose codes give them."""

from typing import Self

import numpy as np

from faceau_gui.facs.labels import Mask
from faceau_gui.learning.classifiers.folds import nearest_folds
from faceau_gui.learning.classifiers.linear import AUClassifier
from faceau_gui.learning.features.examples import Examples, Frames, evenly
from faceau_gui.learning.features.face_space import FaceSpace
from faceau_gui.learning.features.inputs import Inputs
from faceau_gui.learning.priors.inference import Array

_MOST_EVENTS = 60
_PLACES = np.array([0.25, 0.5, 0.75])
_GRADE_RIDGE, _SIDE_RIDGE = 1.0, 0.3
_BORROWED_EVENTS = 3
_LEAST_EVENTS = 6
_BETTER = 0.85  # of a constant's errors, so that luck on a few events is not enough


class IntensityAndSide:
    """Two ridge regressions for each AU, fitted at the strongest frame of each coded event.

    The grade (1–5) comes from the region's features at their full length. The side (+1 left,
    −1 right) comes from the difference of the face's halves, with no intercept, so a left event
    also teaches the right.
    Learned: `grades_` and `sides_`, laid out like the classifier's weights. They are NaN for an AU
    unless they do better than a constant guess on events that were left out.
    """

    def __init__(self, space: Inputs, classifier: AUClassifier) -> None:
        self.space = space
        self.classifier = classifier

    def fit(self, columns: Frames, examples: Examples, folds: Frames) -> Self:
        """`columns` are the label columns of the classifier's AUs."""
        tracks = self.space.tracks
        rows = np.vstack([track.graded_events for track in tracks])
        owner = np.repeat(np.arange(len(tracks)), [len(track.graded_events) for track in tracks])
        learned = np.isin(rows[:, 0], columns)
        column, self._first, self._last, grade, side = rows[learned].T
        self._owner, self._au = owner[learned], np.searchsorted(columns, column)
        # The parts of one event, each with its own grade, touch.
        apart = (np.diff(self._owner) != 0) | (np.diff(column) != 0)
        stills = np.array([track.fps is None for track in tracks])[self._owner[1:]]
        self._runs = np.r_[0, np.cumsum(apart | stills | (self._first[1:] != self._last[:-1] + 1))]
        self._fit_grades(grade, nearest_folds(examples, folds, self._owner, self._first))
        self._fit_sides(side)
        return self

    def grades(self, features: Array) -> Array:
        """Frames × AUs, within the grades that each AU has been given: a few cannot say more."""
        found = self.classifier.project(self.grades_, self.space.undamped(features))[0]
        return found.clip(*self._coded_range)

    def sides(self, track: int) -> Array | None:
        """Frames × AUs for a whole track, or None while no code is one-sided."""
        if self._halves is None:
            return None
        return self._halves.scan(track, lambda x, _: self.classifier.project(self.sides_, x)[0])

    def _fit_grades(self, grade: Frames, folds: Frames) -> None:
        """Events are few, so AUs share a mean grade and how the grade grows with the score.

        The score is the held-out one, since new events score lower than those that were taught.
        """
        self.grades_ = np.full_like(self.classifier.weights_[:1], np.nan)
        self._coded_range = np.zeros((2, len(self.classifier.regions)), np.float32)
        if not grade.any():
            return
        events = self._some(grade > 0)
        au, grade, faces = self._au[events], grade[events], self._peaks(events)[1]
        faces = self.space.undamped(faces)
        x = faces[np.arange(len(au)), self.classifier.regions[au]]
        alike, runs = au == au[:, None], self._runs[events]
        counts, presence = alike.sum(1), self.classifier.weights_[..., :-1]
        usual = (alike @ grade + _BORROWED_EVENTS * grade.mean()) / (counts + _BORROWED_EVENTS)
        scores = (x * presence[folds[events], au]).sum(1)
        z, y = scores - alike @ scores / counts, grade - usual
        growth = max(0, (z @ y + 1) / (z @ z + 1))
        for number in np.unique(au):
            own = au == number
            self._coded_range[:, number] = low, high = grade[own].min(), grade[own].max()
            wanted = (y - growth * z)[own]
            unseen = grade[own] - wanted + _left_out(x[own], wanted, runs[own], _GRADE_RIDGE, True)
            if not _beats_a_constant(unseen.clip(low, high).round(), grade[own], runs[own]):
                continue
            rest = _ridge(x[own] - x[own].mean(0), wanted, _GRADE_RIDGE)
            bias = (usual - growth * scores - x @ rest)[own].mean()
            self.grades_[0, number] = np.r_[growth * presence[0, number] + rest, bias]

    def _fit_sides(self, side: Frames) -> None:
        tracks, regions = self.space.tracks, self.classifier.regions
        self._halves: FaceSpace | None = None
        if not side.any() or tracks[0].features.asymmetry is None:
            return
        halves = self._halves = FaceSpace(tracks, self.space.faces.regions, lambda f: f.asymmetry)
        halves.fit(np.zeros(halves.sampled[0].shape + halves.regions.shape, np.float32))
        self.sides_ = np.full((1, len(regions), halves.sample_.shape[2] + 1), np.nan, np.float32)
        for au in np.unique(self._au[side != 0]):
            own = self._au == au
            events = np.r_[self._some(own & (side != 0)), self._some(own & (side == 0))]
            x = halves.at(self._owner[events], self._peaks(events)[0])[:, regions[au]]
            unseen = _left_out(x, side[events], self._runs[events], _SIDE_RIDGE, False)
            if _beats_a_constant(unseen.clip(-1, 1).round(), side[events], self._runs[events]):
                self.sides_[0, au] = np.r_[_ridge(x, side[events], _SIDE_RIDGE), 0]

    def _some(self, events: Mask) -> Frames:
        lanes = events & (self._au == np.arange(len(self.classifier.regions))[:, None])
        return np.concatenate([evenly(np.flatnonzero(lane), _MOST_EVENTS) for lane in lanes])

    def _peaks(self, events: Frames) -> tuple[Frames, Array]:
        """The frame of each event that scores highest among a few, and its features."""
        lengths = (self._last - self._first + 1)[events, None]
        frames = (self._first[events, None] + (_PLACES * lengths).astype(np.int64)).ravel()
        tried, each = events.repeat(len(_PLACES)), np.arange(len(frames))
        faces = self.space.at(self._owner[tried], frames)
        scores = self.classifier.decision_function(faces)[each, self._au[tried]]
        best = each[:: len(_PLACES)] + scores.reshape(-1, len(_PLACES)).argmax(1)
        return frames[best], faces[best]


def _left_out(x: Array, y: np.ndarray, events: Frames, ridge: float, centred: bool) -> Array:
    """What the regression gives for each event's rows when it is fitted to the other events."""
    kernel = x @ x.T + centred * 1e3  # a wide prior on an intercept
    inverse = np.linalg.inv(kernel.astype(np.float64) + ridge * np.eye(len(x)))
    same = events == events[:, None]
    return y - np.linalg.solve(inverse * same, inverse @ y)


def _beats_a_constant(guesses: Array, truth: Frames, events: Frames) -> bool:
    errors, constant = (np.abs(truth - guess).sum() for guess in (guesses, np.median(truth)))
    return len(np.unique(events)) >= _LEAST_EVENTS and bool(errors < _BETTER * constant)


def _ridge(x: Array, y: np.ndarray, ridge: float) -> Array:
    return x.T @ np.linalg.solve(x @ x.T + ridge * np.eye(len(x)), y)
