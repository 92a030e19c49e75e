"""The optimiser that GDONTF and the methods it is compared with share."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from tensorly.tenalg import khatri_rao

from faceau_gui.progress import Progress

Array = NDArray[np.floating]

_RATE = 0.2  # the length of the first step of a unit column


@dataclass(frozen=True)
class Terms:
    """α, β and λ. With `on_weights` the scatter is that of C, and not of the features XW."""

    alpha: float
    beta: float
    orthogonality: float
    on_weights: bool = False


def factorize(
    data: Array,
    members: Array,
    factors: list[Array],
    terms: Terms,
    iterations: int,
    progress: Progress,
) -> tuple[list[Array], list[float]]:
    """Improve `factors` for `data` (samples × values); also gives the objective at each iteration.

    `members` is classes × samples, 1 where a sample is in a class. Projected gradient steps on C
    alternate with a projected Adam step on all factors, so an iteration reads the data twice.
    """
    rank = factors[0].shape[1]
    centred = float(np.square(data - data.mean(0)).sum(dtype=np.float64))
    energy = float(np.square(data).sum(dtype=np.float64))
    spread = max(centred, 1e-6 * energy, 1e-12)
    penalty, identity = terms.orthogonality / rank, np.eye(rank, dtype=np.float32)
    steppers = [_Adam() for _ in factors]
    weights = np.zeros((len(data), rank), np.float32)
    objective = []
    for iteration in range(iterations):
        progress("Fitting basis images", iteration, iterations)
        grams = [factor.T @ factor for factor in factors]
        features, gram = data @ khatri_rao(factors), reduce(np.multiply, grams)
        weights = fit_weights(weights, features, gram, 3 if iteration else 20, members, terms)
        scatter, by_scatter = _scatter(weights if terms.on_weights else features, members, terms)
        weight_gram, overlap = weights.T @ weights, gram - identity
        error = energy - 2 * _inner(weights, features) + _inner(weight_gram, gram)
        objective.append((error + scatter) / spread + penalty * _inner(overlap, overlap))

        by_features = 2 / spread * (-weights if terms.on_weights else by_scatter - weights)
        by_basis = (data.T @ by_features).reshape(*map(len, factors), rank)
        by_gram = 2 / spread * weight_gram + 4 * penalty * overlap
        rate = _RATE * (1.03 - iteration / iterations)
        moved = []
        for mode, factor in enumerate(factors):
            other_grams = reduce(np.multiply, grams[:mode] + grams[mode + 1 :], by_gram)
            gradient = _contract(by_basis, factors, mode) + factor @ other_grams
            moved.append(steppers[mode].step(factor, gradient, rate))
        factors = moved
    return factors, objective


def fit_weights(
    weights: Array,
    features: Array,
    gram: Array,
    steps: int,
    members: Array | None = None,
    terms: Terms | None = None,
) -> Array:
    """Steps toward the best C ≥ 0. Row sums bound the curvature, so every step descends."""
    curvature = gram.sum(0) + (terms.alpha if terms and terms.on_weights else 0)
    for _ in range(steps):
        slope = weights @ gram - features
        if terms and terms.on_weights and members is not None:
            slope += _scatter(weights, members, terms)[1]
        weights = np.maximum(weights - slope / curvature, 0)
    return weights


class _Adam:
    """One scale per column, which keeps a basis smooth where its gradient is small."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean: Array = np.zeros(1, np.float32)
        self._power: Array = np.zeros(1, np.float32)

    def step(self, factor: Array, gradient: Array, rate: float) -> Array:
        """Move along non-negative unit columns. A column that would vanish stays as it was."""
        tangent = gradient - factor * (factor * gradient).sum(0)
        tangent *= (factor > 0) | (tangent < 0)
        self._steps += 1
        self._mean = 0.9 * self._mean + 0.1 * tangent
        self._power = 0.9 * self._power + 0.1 * np.square(tangent).sum(0)
        scale = rate / (np.sqrt(self._power * (1 - 0.9**self._steps)) + 1e-12)
        moved = np.maximum(factor - scale * self._mean, 0)
        moved = np.where(moved.any(0), moved, factor)
        return moved / np.linalg.norm(moved, axis=0)


def _scatter(rows: Array, members: Array, terms: Terms) -> tuple[float, Array]:
    """α Tr S_w − β Tr S_b, and half of its gradient. Rows in no class count for nothing."""
    known, sums = members.sum(0)[:, None], members @ rows
    class_means = members.T @ (sums / members.sum(1, keepdims=True))
    within = known * rows - class_means
    between = class_means - known * (sums.sum(0) / max(float(known.sum()), 1))
    value = terms.alpha * _inner(within, within) - terms.beta * _inner(between, between)
    return value, terms.alpha * within - terms.beta * between


def _contract(by_basis: Array, factors: list[Array], mode: int) -> Array:
    """From the gradient for W to that for one of its factors."""
    others = factors[:mode] + factors[mode + 1 :]
    if not others:
        return by_basis
    unfolded = np.moveaxis(by_basis, mode, 0).reshape(len(factors[mode]), -1, by_basis.shape[-1])
    return np.einsum("ijr,jr->ir", unfolded, khatri_rao(others))


def _inner(first: Array, second: Array) -> float:
    return float((first * second).sum(dtype=np.float64))
