"""The squared-hinge classifier, regularised by the label prior."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.optimise import minimise
from faceau_gui.learning.prior import LabelPrior
from faceau_gui.progress import Progress, silent

SHARPNESS = 3.0
"""σ(SHARPNESS · score) is a frame's probability: a score at the margin gives 0.95."""

Matrix = NDArray[np.float32]


class AUClassifier:
    """Equation 10 of "Deep Facial Action Unit Recognition from Partially Labeled Data":

        ½‖W‖² + α Σ_t ‖[y_t∘y_t − y_t∘s_t]₊‖² − β Σ_t log p(σ(s_t)),   s = Wᵀh + d

    with the prior centred, so that it rewards how AUs go together and not their absence.
    `features` is frames × dimensions. `support` is dimensions × AUs, and true where an AU may
    use a dimension. Learned: `weights_` W and `bias_` d.
    """

    def __init__(self, alpha: float = 3.0, beta: float = 0.15) -> None:
        self.alpha = alpha
        self.beta = beta

    def fit(
        self,
        features: Matrix,
        labels: Labels,
        *,
        prior: LabelPrior,
        unlabelled: Matrix,
        support: NDArray[np.bool_] | None = None,
        label_weight: Matrix | None = None,
        progress: Progress = silent,
    ) -> Self:
        """`labels` and `label_weight` are frames × AUs; `unlabelled` is a sample of all frames."""
        known, others = torch.from_numpy(features), torch.from_numpy(unlabelled)
        y = torch.from_numpy(labels).float()
        importance = y.abs() if label_weight is None else y.abs() * torch.from_numpy(label_weight)
        labels_per_au = importance.sum(0).mean()
        importance = _balanced(importance, y)
        weights = torch.zeros(known.shape[1], y.shape[1])
        bias = torch.zeros(y.shape[1])
        mask = torch.ones_like(weights) if support is None else torch.from_numpy(support).float()
        base_rates = prior.marginals().logit(1e-4)

        def loss() -> Tensor:
            used = weights * mask
            hinge = (y * y - y * (known @ used + bias)).relu()  # equation 3; 0 where y is 0
            total = 0.5 * used.square().sum() + self.alpha * (importance * hinge.square()).sum()
            if self.beta:
                soft = (SHARPNESS * (others @ used + bias)).sigmoid()
                dependency = prior.log_probability(soft) - soft @ base_rates
                total = total - self.beta * labels_per_au * dependency.mean()
            return total / labels_per_au

        minimise(loss, [weights, bias], 100, progress)
        self.weights_, self.bias_ = (weights * mask).numpy(), bias.numpy()
        return self

    def decision_function(self, features: Matrix) -> Matrix:
        return features @ self.weights_ + self.bias_


def probability(scores: Matrix) -> Matrix:
    return torch.from_numpy(SHARPNESS * scores).sigmoid().numpy()


def _balanced(importance: Tensor, y: Tensor) -> Tensor:
    """Square-root class balancing, which keeps each AU's total weight."""
    present, absent = (importance * (y > 0)).sum(0), (importance * (y < 0)).sum(0)
    scaled = importance / torch.where(y > 0, present, absent).sqrt().clamp(min=1e-6)
    return scaled * (present + absent) / scaled.sum(0).clamp(min=1e-6)
