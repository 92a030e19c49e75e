"""The squared-hinge classifier, regularised by the label prior."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.inference import Array
from faceau_gui.learning.optimise import minimise
from faceau_gui.learning.prior import LabelPrior
from faceau_gui.progress import Progress, silent

SHARPNESS = 3.0
"""σ(SHARPNESS · score) is the soft label that the prior sees: 0.95 at the margin."""

_NEWTON_STEPS = 8
_SETTLED = 0.02  # the share of labels that may still be crossing the margin
_ITERATIONS = 8
_BIAS_DAMPING = 0.1

Indices = NDArray[np.int64]


class AUClassifier:
    """Equation 10 of "Deep Facial Action Unit Recognition from Partially Labeled Data":

        ½‖W‖² + α Σ_t ‖[y_t∘y_t − y_t∘s_t]₊‖² − β Σ_t log p(σ(s_t)),   s = Wᵀh + d

    With `centred`, the prior rewards how AUs go together and not their absence. Features are
    frames × regions × dimensions, and AU i sees only region `regions[i]`.
    Learned: `weights_`, fits × AUs × (dimensions + 1), with d last. Fit 0 uses every label, and
    fit k leaves out fold k.
    """

    def __init__(
        self, regions: Indices, alpha: float = 3.0, beta: float = 0.0, centred: bool = True
    ) -> None:
        self.regions = regions
        self.alpha = alpha
        self.beta = beta
        self.centred = centred

    def fit(
        self,
        features: Array,
        labels: Labels,
        *,
        label_weight: Array | None = None,
        folds: Indices | None = None,
        prior: LabelPrior | None = None,
        unlabelled: Array | None = None,
        start: "AUClassifier | None" = None,
        progress: Progress = silent,
    ) -> Self:
        """`labels` and `label_weight` are frames × AUs, and `folds` numbers frames from 1.

        β > 0 needs `prior`, and `unlabelled`: a sample of all frames. `start` is a fit to the
        same data with another β.
        """
        known, y = _with_ones(features), torch.from_numpy(labels.T.astype(np.float32, order="C"))
        fold = torch.zeros(len(labels)) if folds is None else torch.from_numpy(folds)
        kept = torch.arange(int(fold.max()) + 1)[:, None] != fold
        kept[0] = True
        weight = y.abs() if label_weight is None else y.abs() * torch.from_numpy(label_weight.T)
        weight = weight * kept[:, None]
        labels_per_au, cost = weight.sum(2).mean(1), self.alpha * _balanced(weight, y)
        if start is None:
            origin, whitening = self._newton(known, y, cost, fold, progress)
        else:
            origin, whitening = torch.from_numpy(start.weights_), start._whitening
        self._whitening: Tensor = whitening
        others = _with_ones(features if unlabelled is None else unlabelled)
        # L-BFGS works in coordinates where the hinge's curvature is 1, so few steps are needed.
        step = torch.zeros_like(origin)

        def weights() -> Tensor:
            return origin + (step[:, :, None] @ whitening)[:, :, 0]

        def loss() -> Tensor:
            used = weights()
            hinge = (1 - y * self._scores(used, known)).relu()  # equation 3; `cost` holds y∘y
            total = 0.5 * used[..., :-1].square().sum() + (cost * hinge.square()).sum()
            if self.beta and prior:
                reward = prior_reward(prior, self._scores(used, others).mT, self.centred)
                total = total - self.beta * labels_per_au @ reward
            return total

        if self.beta or folds is not None:
            minimise(loss, [step], _ITERATIONS, progress)
        self.weights_: Array = weights().numpy()
        return self

    def decision_function(self, features: Array) -> Array:
        """Frames × AUs, from the fit to every label."""
        return self.project(self.weights_[:1], features)[0]

    def held_out(self, features: Array, folds: Indices) -> Array:
        """Frames × AUs, each from the fit that left out that frame's fold."""
        return self.project(self.weights_, features)[folds, np.arange(len(folds))]

    def project(self, weights: Array, features: Array) -> Array:
        """Fits × frames × AUs, for any weights that are laid out like `weights_`."""
        slopes, faces = torch.from_numpy(weights[..., :-1]), torch.from_numpy(features)
        return self._scores(slopes, faces.permute(1, 2, 0)).mT.numpy() + weights[:, None, :, -1]

    def _scores(self, weights: Tensor, features: Tensor) -> Tensor:
        """Fits × AUs × frames, from regions × dimensions × frames."""
        order = np.argsort(self.regions, kind="stable")
        sizes = np.bincount(self.regions, minlength=len(features)).tolist()
        parts = zip(weights[:, order].split(sizes, 1), features, strict=True)
        scores = [part.flatten(0, 1).mm(x).unflatten(0, part.shape[:2]) for part, x in parts]
        return torch.cat(scores, 1).index_select(1, torch.from_numpy(np.argsort(order)))

    def _newton(
        self, features: Tensor, y: Tensor, cost: Tensor, fold: Tensor, progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """Solve β = 0, and step once from there for each fold. Also gives each Hessian's L⁻¹.

        On the labels inside the margin the objective is a ridge regression, so each step solves
        that and looks again at which labels are inside.
        """
        ridge = torch.eye(features.shape[1])
        ridge[-1, -1] = _BIAS_DAMPING
        fits = []
        for region, target, costs in zip(self.regions, y, cost[0], strict=True):
            progress("Training", 0, 0)
            x, weights, inside = features[region].T, torch.zeros(len(ridge)), costs > 0
            for _ in range(_NEWTON_STEPS):
                rows = inside.nonzero()[:, 0]
                root = (2 * costs[rows]).sqrt()
                design, wanted = x[rows] * root[:, None], target[rows] * root
                hessian, pull = ridge + design.T @ design, design.T @ wanted
                pull[-1] += _BIAS_DAMPING * weights[-1]
                weights = torch.linalg.solve(hessian, pull)
                before, inside = inside, (costs > 0) & (target * (x @ weights) < 1)
                if (before != inside).sum() <= _SETTLED * len(rows):
                    break
            for out in (fold[rows] == (k or -1) for k in range(len(cost))):
                part = design[out]
                fits.append((hessian - part.T @ part, pull - part.T @ wanted[out]))
        hessians, pulls = (
            torch.stack(parts).unflatten(0, (len(y), -1)).transpose(0, 1)
            for parts in zip(*fits, strict=True)
        )
        roots = torch.linalg.cholesky(hessians)
        whitening = torch.linalg.solve_triangular(roots, torch.eye(len(ridge)), upper=False)
        return (whitening.mT @ (whitening @ pulls[..., None]))[..., 0], whitening.contiguous()


def prior_reward(prior: LabelPrior, scores: Tensor, centred: bool) -> Tensor:
    """The mean of log p(σ(s)) for each fit. Scores are fits × frames × AUs."""
    soft = (SHARPNESS * scores).sigmoid()
    reward = prior.log_probability(soft).mean(1)
    return reward - (soft.mean(1) * prior.marginals().logit(1e-4)).sum(1) if centred else reward


def _with_ones(features: Array) -> Tensor:
    """Regions × (dimensions + 1) × frames, stored frame by frame."""
    return torch.nn.functional.pad(torch.from_numpy(features).transpose(0, 1), (0, 1), value=1).mT


def _balanced(weight: Tensor, y: Tensor) -> Tensor:
    """Square-root class balancing along the last axis, which keeps each AU's total weight."""
    present, absent = ((weight * side).sum(-1, keepdim=True) for side in (y > 0, y < 0))
    scaled = weight / torch.where(y > 0, present, absent).sqrt().clamp(min=1e-6)
    return scaled * (present + absent) / scaled.sum(-1, keepdim=True).clamp(min=1e-6)
