"""The squared-hinge classifier, regularised by the label prior."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg.lapack import sposv
from torch import Tensor

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.classifiers.objective import Objective, balanced
from faceau_gui.learning.classifiers.restraints import Restraints
from faceau_gui.learning.optimise import minimise
from faceau_gui.learning.priors.inference import Array
from faceau_gui.learning.priors.rbm import LabelPrior
from faceau_gui.progress import Progress, silent

_NEWTON_STEPS = 8
_SETTLED = 0.02  # the share of labels that may still be crossing the margin
_ITERATIONS, _TOLERANCE = 8, 5e-5
_MANY = 1000  # frames; with more, a fold moves the fit so little that one Newton step will do
_BIAS_DAMPING = 0.1

Indices = NDArray[np.int64]


class AUClassifier:
    """Minimises the Objective. Features are frames × regions × dimensions, and AU i sees only
    region `regions[i]`.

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
        origin: Array | None = None,
        start: "AUClassifier | None" = None,
        restraints: Restraints | None = None,
        progress: Progress = silent,
    ) -> Self:
        """`labels` and `label_weight` are frames × AUs, and `folds` numbers frames from 1.

        β > 0 needs `prior`, and `unlabelled`: a sample of all frames. `origin` is W₀, AUs ×
        (dimensions + 1). `start` is a fit to the same data with another β. The last rows of
        `features`, after those that have labels, are those of the `restraints`.
        """
        known = _with_ones(self.represent(features))
        y = torch.from_numpy(labels.T.astype(np.float32, order="C"))
        fold = torch.zeros(len(labels)) if folds is None else torch.from_numpy(folds)
        kept = torch.arange(int(fold.max()) + 1)[:, None] != fold
        kept[0] = True
        weight = y.abs() if label_weight is None else y.abs() * torch.from_numpy(label_weight.T)
        weight = weight * kept[:, None]
        cost, margin = self.alpha * balanced(weight, y), torch.ones_like(y)
        if restraints:
            held, pull = (torch.from_numpy(x.T) for x in (restraints.scores, restraints.weights))
            y = torch.cat([y, held.sign()], 1)
            margin = torch.cat([torch.from_numpy(restraints.margins.T), held.abs()], 1)
            cost = torch.cat([cost, self.alpha * pull.expand(len(cost), -1, -1)], 2)
            fold = torch.nn.functional.pad(fold, (0, len(restraints.rows)))
        self.objective_ = objective = Objective(
            y,
            cost,
            torch.zeros(len(y), known.shape[1]) if origin is None else torch.from_numpy(origin),
            self.beta * weight.sum(2).mean(1),
            prior,
            self.centred,
            margin,
        )
        if start is None:
            first, whitening = self._newton(known, margin.numpy(), fold, progress)
        else:
            first, whitening = torch.from_numpy(start.weights_), start._whitening
        self._whitening: Tensor = whitening
        others = known if unlabelled is None else _with_ones(self.represent(unlabelled))
        # L-BFGS works in coordinates where the hinge's curvature is 1, so few steps are needed.
        step = torch.zeros_like(first)

        def weights() -> Tensor:
            return first + (step.transpose(0, 1) @ whitening).transpose(0, 1)

        def loss() -> Tensor:
            used = weights()
            sampled = self._scores(used, others) if self.beta else None
            return objective(used, self._scores(used, known), sampled)

        if self.beta or (folds is not None and len(labels) <= _MANY):
            minimise(loss, [step], _ITERATIONS, _TOLERANCE, progress)
        self.weights_: Array = weights().numpy()
        return self

    def represent(self, features: Array) -> Array:
        """The h of equation 10: here, the features themselves."""
        return features

    def decision_function(self, features: Array) -> Array:
        """Frames × AUs, from the fit to every label."""
        return self.project(self.weights_[:1], self.represent(features))[0]

    def held_out(self, features: Array, folds: Indices) -> Array:
        """Frames × AUs, each from the fit that left out that frame's fold."""
        return self.project(self.weights_, features)[folds, np.arange(len(folds))]

    def project(self, weights: Array, features: Array) -> Array:
        """Fits × frames × AUs, for any weights that are laid out like `weights_`."""
        slopes = np.zeros((*weights.shape[:2], *features.shape[1:]), np.float32)
        slopes[:, np.arange(len(self.regions)), self.regions] = weights[..., :-1]
        # One product over all regions is quicker than a thin one for each.
        width = slopes[0, 0].size
        scores = slopes.reshape(-1, width) @ features.reshape(len(features), width).T
        return scores.reshape(*weights.shape[:2], len(features)).mT + weights[:, None, :, -1]

    def _scores(self, weights: Tensor, features: Tensor) -> Tensor:
        """Fits × AUs × frames, from regions × dimensions × frames."""
        order = np.argsort(self.regions, kind="stable")
        sizes = np.bincount(self.regions, minlength=len(features)).tolist()
        parts = zip(weights[:, order].split(sizes, 1), features, strict=True)
        scores = [part.flatten(0, 1).mm(x).unflatten(0, part.shape[:2]) for part, x in parts]
        return torch.cat(scores, 1).index_select(1, torch.from_numpy(np.argsort(order)))

    def _newton(
        self, features: Tensor, margins: Array, fold: Tensor, progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """Solve β = 0, and step once from there for each fold. Also gives each AU's L⁻¹.

        On the labels inside the margin the objective is a ridge regression, so each step solves
        that and looks again at which labels are inside. L is the root of its Hessian,
        which is near enough to that of each fold.
        """
        objective, folds = self.objective_, fold.numpy()
        y, cost, origins = objective.y.numpy(), objective.cost.numpy(), objective.origin.numpy()
        # In numpy, which sees that XᵀX is symmetric, and has less overhead on small arrays.
        faces, ridge = features.mT.numpy(), np.eye(features.shape[1], dtype=np.float32)
        fits, hessians = [], []
        for region, target, margin, costs, origin in zip(
            self.regions, y, margins, cost[0], origins, strict=True
        ):
            progress("Training", 0, 0)
            x, weights, inside = faces[region], origin, costs > 0
            damping = 0.0 if origin.any() else _BIAS_DAMPING
            ridge[-1, -1] = damping or 1.0
            for _ in range(_NEWTON_STEPS):
                rows = np.flatnonzero(inside)
                root = np.sqrt(2 * costs[rows])
                design, wanted = x.take(rows, 0), (target * margin)[rows] * root
                design *= root[:, None]
                hessian, pull = ridge + design.T @ design, origin + wanted @ design
                pull[-1] += damping * weights[-1]
                weights = _solved(hessian, pull)
                before, inside = inside, (costs > 0) & (target * (x @ weights) < margin)
                if (before != inside).sum() <= _SETTLED * len(rows):
                    break
            for out in (folds[rows] == (k or -1) for k in range(len(cost))):
                part = design[out]
                fits.append(_solved(hessian - part.T @ part, pull - wanted[out] @ part))
            hessians.append(hessian)
        roots = torch.linalg.cholesky(torch.from_numpy(np.stack(hessians)))
        whitening = torch.linalg.solve_triangular(roots, torch.eye(len(ridge)), upper=False)
        solved = torch.from_numpy(np.stack(fits)).unflatten(0, (len(y), -1)).transpose(0, 1)
        return solved.contiguous(), whitening.contiguous()


def _solved(hessian: Array, pull: Array) -> Array:
    """LAPACK is called directly, as numpy and torch take three times as long on a small system."""
    _, solution, failed = sposv(hessian.T, pull)
    return np.linalg.solve(hessian, pull) if failed else solution  # rounding may spoil its root


def _with_ones(features: Array) -> Tensor:
    """Regions × (dimensions + 1) × frames, stored frame by frame."""
    return torch.nn.functional.pad(torch.from_numpy(features).transpose(0, 1), (0, 1), value=1).mT
