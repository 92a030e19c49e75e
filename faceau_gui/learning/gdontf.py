"""Generalized discriminant orthogonal non-negative tensor factorization (GDONTF)."""

from typing import Self

import numpy as np
import tensorly as tl
from numpy.typing import NDArray
from tensorly.tenalg import khatri_rao

from faceau_gui.progress import Progress, silent

UNKNOWN_CLASS = -1

Array = NDArray[np.floating]


class GDONTF:
    """For non-negative samples X (samples × d₁ × … × d_N), basis W = U₁ ⊙ … ⊙ U_N and h = XW:

        min ‖X − CWᵀ‖² + α Tr S_w(h) − β Tr S_b(h) + λ ‖WᵀW − I‖²,   U_n, C ≥ 0

    The first three terms are divided by the centred data's sum of squares and the last by the
    rank. Columns of each U_n have unit norm, or the −β term would be unbounded. Samples of
    UNKNOWN_CLASS stay out of the scatter terms.

    Learned: `factors_` (each d_n × rank), `bases_` (rank × d₁ × … × d_N), and `objective_`,
    its value at each iteration.
    """

    def __init__(
        self,
        rank: int = 12,
        alpha: float = 1.0,
        beta: float = 4.0,
        orthogonality: float = 1.0,
        iterations: int = 100,
        seed: int = 0,
    ) -> None:
        self.rank = rank
        self.alpha = alpha
        self.beta = beta
        self.orthogonality = orthogonality
        self.iterations = iterations
        self.seed = seed

    def fit(
        self, samples: Array, classes: NDArray[np.integer], progress: Progress = silent
    ) -> Self:
        """Projected Adam on the factors, alternating with exact column updates of C."""
        if samples.min() < 0:
            raise ValueError("GDONTF needs non-negative samples")
        shape = samples.shape[1:]
        data = tl.unfold(samples, 0).astype(np.float32)
        energy = float(np.square(data, dtype=np.float64).sum())
        spread = max(float(np.square(data - data.mean(0)).sum()), 1e-9)
        members = (np.setdiff1d(classes, UNKNOWN_CLASS)[:, None] == classes).astype(np.float32)
        factors = _bumps(shape, self.rank, np.random.default_rng(self.seed))
        steppers = [_Adam() for _ in factors]
        weights = np.zeros((len(data), self.rank), np.float32)
        self.objective_: list[float] = []
        for iteration in range(self.iterations):
            progress("Fitting basis images", iteration, self.iterations)
            basis = khatri_rao(factors)
            features, gram = data @ basis, basis.T @ basis
            _update_weights(weights, features, gram)
            within, between = _scatter_parts(features, members)
            overlap = gram - np.eye(self.rank, dtype=np.float32)
            weight_gram = weights.T @ weights
            error = energy - 2 * np.vdot(weights, features) + np.vdot(weight_gram, gram)
            scatter = self.alpha * np.vdot(within, within) - self.beta * np.vdot(between, between)
            penalty = self.orthogonality / self.rank
            self.objective_.append(
                float((error + scatter) / spread + penalty * np.vdot(overlap, overlap))
            )
            by_features = 2 * (self.alpha * within - self.beta * between - weights) / spread
            by_gram = 2 * weight_gram / spread + 4 * penalty * overlap
            gradient = (data.T @ by_features + basis @ by_gram).reshape(*shape, self.rank)
            rate = 0.03 * (1 - iteration / self.iterations) + 0.001
            factors = [
                _unit_columns(factor - rate * stepper(_along(gradient, factors, mode)), factor)
                for mode, (factor, stepper) in enumerate(zip(factors, steppers, strict=True))
            ]
        self.factors_ = factors
        self.bases_ = khatri_rao(factors).T.reshape(self.rank, *shape)
        return self

    def transform(self, samples: Array) -> Array:
        """The features h = XW, which are non-negative because X and W are."""
        return tl.unfold(samples, 0) @ tl.unfold(self.bases_, 0).T


class _Adam:
    """One scale per column, which keeps a basis smooth where its gradient is small."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean: Array = np.zeros(1, np.float32)
        self._power: Array = np.zeros(1, np.float32)

    def __call__(self, gradient: Array) -> Array:
        self._steps += 1
        self._mean = 0.9 * self._mean + 0.1 * gradient
        self._power = 0.9 * self._power + 0.1 * np.square(gradient).mean(0)
        warm = 1 - 0.9**self._steps
        return self._mean / warm / (np.sqrt(self._power / warm) + 1e-12)


def _bumps(shape: tuple[int, ...], rank: int, random: np.random.Generator) -> list[Array]:
    """Gaussian bumps spread over each axis: parts grow more cleanly from them than from noise."""
    factors = []
    for size in shape:
        centres = (random.permutation(rank) + 0.5) / rank
        distance = (np.arange(size)[:, None] + 0.5) / size - centres
        bumps = np.exp(-0.5 * (distance / 0.12) ** 2).astype(np.float32)
        factors.append(bumps / np.linalg.norm(bumps, axis=0))
    return factors


def _update_weights(weights: Array, features: Array, gram: Array) -> None:
    """Non-negative least squares for C, a column at a time. The diagonal of `gram` is 1."""
    for _ in range(2):
        for part in range(len(gram)):
            step = features[:, part] - weights @ gram[:, part]
            weights[:, part] = np.maximum(0, weights[:, part] + step)


def _scatter_parts(features: Array, members: Array) -> tuple[Array, Array]:
    """Rows whose squares sum to Tr S_w and to Tr S_b. `members` is classes × samples."""
    known = members.sum(0)[:, None]
    class_means = members.T @ (members @ features / members.sum(1, keepdims=True))
    mean = (known * features).sum(0) / max(known.sum(), 1)
    return known * features - class_means, class_means - known * mean


def _along(gradient: Array, factors: list[Array], mode: int) -> Array:
    """The gradient for one factor, less the part that would only change its columns' norms."""
    factor = factors[mode]
    others = [f for index, f in enumerate(factors) if index != mode] or [np.ones_like(factor[:1])]
    unfolded = np.moveaxis(gradient, mode, 0).reshape(len(factor), -1, factor.shape[1])
    whole = np.einsum("ijr,jr->ir", unfolded, khatri_rao(others))
    tangent = whole - factor * (factor * whole).sum(0)
    return np.where((factor <= 0) & (tangent > 0), 0, tangent)


def _unit_columns(factor: Array, previous: Array) -> Array:
    """Project onto non-negative unit columns. A column that would vanish stays as it was."""
    factor = np.maximum(factor, 0)
    factor = np.where(factor.any(0), factor, previous)
    return factor / np.linalg.norm(factor, axis=0)
