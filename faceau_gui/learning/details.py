"""Intensity and side, learned from the events whose codes give them."""

from typing import Self

import numpy as np

from faceau_gui.learning.classifier import AUClassifier
from faceau_gui.learning.examples import Frames, TrackFeatures, evenly
from faceau_gui.learning.faces import FaceSpace
from faceau_gui.learning.inference import Array

_MOST_EVENTS = 60
_PLACES = np.array([0.25, 0.5, 0.75])
_RIDGE = 0.3


class Details:
    """Two ridge regressions for each AU, fitted at the strongest frame of each coded event.

    The grade (1–5) comes from the region's features. The side (+1 left, −1 right) comes from the
    difference of the face's halves, with no intercept, so a left event also teaches the right.
    Learned: `grades_` and `sides_`, laid out like the classifier's weights; NaN with no codes.
    """

    def __init__(self, space: FaceSpace, classifier: AUClassifier) -> None:
        self.space = space
        self.classifier = classifier

    def fit(self, columns: Frames) -> Self:
        """`columns` are the label columns of the classifier's AUs."""
        tracks, regions = self.space.tracks, self.classifier.regions
        rows = np.vstack([track.details for track in tracks])
        owner = np.repeat(np.arange(len(tracks)), [len(track.details) for track in tracks])
        column, first, last, grade, side = rows.T

        def choose(*kinds: Frames) -> Frames:
            return np.concatenate([evenly(np.flatnonzero(kind), _MOST_EVENTS) for kind in kinds])

        def peaks(events: Frames, au: Frames) -> tuple[Frames, Array]:
            frames = first[events, None] + (_PLACES * (last - first + 1)[events, None]).astype(int)
            faces = self.space.at(owner[events].repeat(len(_PLACES)), frames.ravel())
            each = np.arange(len(faces))
            scores = self.classifier.decision_function(faces)[each, au.repeat(len(_PLACES))]
            best = each[:: len(_PLACES)] + scores.reshape(frames.shape).argmax(1)
            return frames.ravel()[best], faces[best]

        self.grades_ = np.full_like(self.classifier.weights_[:1], np.nan)
        events = choose(*((column == c) & (grade > 0) for c in columns))
        au = np.searchsorted(columns, column[events])
        faces = peaks(events, au)[1]
        for number in np.unique(au):
            x, y = faces[au == number, regions[number]], grade[events[au == number]]
            # More of the AU looks like more of what makes it present, before any grade says so.
            guess = self.classifier.weights_[0, number, :-1]
            slopes = guess + _ridge(x - x.mean(0), y - y.mean() - (x - x.mean(0)) @ guess)
            self.grades_[0, number] = np.r_[slopes, y.mean() - x.mean(0) @ slopes]

        sided = np.flatnonzero(np.isin(columns, column[side != 0]))
        self._halves: FaceSpace | None = None
        if len(sided) and tracks[0].features.asymmetry is not None:
            halves = self._halves = FaceSpace(tracks, self.space.regions, _asymmetry)
            halves.fit(np.ones(halves.sampled[0].shape + halves.regions.shape, bool))
            self.sides_ = np.full((1, len(columns), halves.sample_.shape[2] + 1), np.nan, "f4")
            for number in sided:
                own = column == columns[number]
                events = choose(own & (side != 0), own & (side == 0))
                frames = peaks(events, np.full(len(events), number))[0]
                x = halves.at(owner[events], frames)[:, regions[number]]
                self.sides_[0, number] = np.r_[_ridge(x, side[events]), 0]
        return self

    def grades(self, features: Array) -> Array:
        """Frames × AUs."""
        return self.classifier.project(self.grades_, features)[0]

    def sides(self, track: int) -> Array | None:
        """Frames × AUs for a whole track, or None while no code is one-sided."""
        if self._halves is None:
            return None
        return self._halves.scan(track, lambda x, _: self.classifier.project(self.sides_, x)[0])


def _asymmetry(features: TrackFeatures) -> Array:
    return np.asarray(features.asymmetry)


def _ridge(x: Array, y: np.ndarray) -> Array:
    return x.T @ np.linalg.solve(x @ x.T + _RIDGE * np.eye(len(x)), y)
