"""From held-out scores to probabilities and thresholds."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.priors.inference import SLOPE, Array, sigmoid

# For the intercept, the score and the prior's message: what is believed before any held-out
# label, how far all AUs may move from it together, and how far each may move alone.
_EXPECTED = (0.0, SLOPE, 0.0)
_SHARED_SPREAD = (0.5, 2.0, 0.3)
_OWN_SPREAD = (0.5, 1.0, 0.15)
_LEAST = (-np.inf, 1.5, 0.0)
_MOST = (np.inf, np.inf, 1.0)  # a message at 1 is exact inference; more would count it twice
# With few present labels, unseen faces score well short of the margin, the rarer the more.
_RARITY_LIFT, _RARITY_SPREAD = 1.0, 1.5
_NEWTON_STEPS = 25
_THRESHOLDS = (0.25, 0.5)


class Calibration:
    """logit p = b + a · score + c · message: Platt scaling with a Gaussian prior that ties the AUs.

    An AU with a handful of labels borrows the others' curve, and one with many follows its own.
    Inputs are frames × AUs. Learned: `coefficients_` (b, a, c) × AUs, and `loss_`, the mean over
    AUs of the log-loss as a share of the base rate's.
    """

    def fit(
        self,
        scores: Array,
        messages: Array,
        labels: Labels,
        weights: Array,
        started: NDArray[np.bool_] | bool = False,
    ) -> Self:
        """`weights` is 0 for a label whose score is not a fair held-out one.

        The scores of an AU that is `started` from a suggester are calibrated to begin with.
        """
        present, aus = np.ascontiguousarray(labels.T > 0), labels.shape[1]
        weight = np.ascontiguousarray((weights * (labels != 0)).T, np.float32)
        inputs = np.array([np.ones_like(scores.T), scores.T, messages.T], np.float32).swapaxes(0, 1)
        roots = np.sqrt([(labels < 0).sum(0) + 0.5, present.sum(1) + 0.5])
        expected, precision = _belief(np.where(started, 0, (roots[0] - roots[1]) / roots.sum(0)))

        def losses(logits: NDArray[np.floating]) -> NDArray[np.floating]:
            wrong = np.where(present, -logits, logits)
            return (weight * (wrong.clip(0) + np.log1p(np.exp(-np.abs(wrong))))).sum(1)

        def evaluate(flat: NDArray[np.floating]) -> tuple[Array, float]:
            logits = (flat.reshape(aus, 1, 3).astype(np.float32) @ inputs)[:, 0]
            offset = flat - expected
            return logits, float(losses(logits).sum() + 0.5 * offset @ precision @ offset)

        best, each = expected, np.arange(aus)
        logits, value = evaluate(best)
        for _ in range(_NEWTON_STEPS):
            p = sigmoid(logits)
            gradient = (inputs @ (weight * (p - present))[..., None]).ravel()
            hessian = precision.reshape(aus, 3, aus, 3).copy()
            hessian[each, :, each] += (inputs * (weight * p * (1 - p))[:, None]) @ inputs.mT
            gradient = gradient + precision @ (best - expected)
            step = np.linalg.solve(hessian.reshape(precision.shape), gradient)
            if step @ gradient < 1e-2:
                break
            while (trial := evaluate(best - step))[1] > value and np.abs(step).max() > 1e-4:
                step /= 2
            best, (logits, value) = best - step, trial
        bounded = best.reshape(aus, 3).clip(_LEAST, _MOST)
        self.coefficients_ = bounded.T.astype(np.float32)
        odds = ((weight * present).sum(1) + 0.5) / ((weight * ~present).sum(1) + 0.5)
        chance = losses(np.log(odds)[:, None])
        self.loss_ = float(np.mean((losses(evaluate(bounded.ravel())[0]) + 1) / (chance + 1)))
        return self

    def transform(self, scores: Array, messages: Array) -> Array:
        """Log-odds."""
        intercept, slope, trust = self.coefficients_
        return intercept + slope * scores + trust * messages


def best_thresholds(probabilities: Array) -> Array:
    """For each AU, the probability above which suggesting gives the best expected F1.

    That is half of the F1 reached. It is taken on a sample of all frames, since the coded ones
    were chosen, and are too few.
    """
    ranked = -np.sort(-probabilities, axis=0)
    suggested = np.arange(1, len(ranked) + 1)[:, None]
    f1 = 2 * ranked.cumsum(0) / (suggested + ranked.sum(0))
    return (f1.max(0) / 2).clip(*_THRESHOLDS).astype(np.float32)


def _belief(rarity: NDArray[np.floating]) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """The mean and precision of every AU's (b, a, c). `rarity` is −1 to 1, and 0 when balanced."""
    aus = len(rarity)
    lift = np.kron(rarity, (1, 0, 0))
    covariance = (
        np.kron(np.ones((aus, aus)), np.diag(_SHARED_SPREAD) ** 2)
        + np.kron(np.eye(aus), np.diag(_OWN_SPREAD) ** 2)
        + _RARITY_SPREAD**2 * np.outer(lift, lift)
    )
    return np.tile(_EXPECTED, aus) + _RARITY_LIFT * lift, np.linalg.inv(covariance)
