"""The label prior: a restricted Boltzmann machine over AU labels.

Equation numbers are those of "Deep Facial Action Unit Recognition from Partially Labeled Data".
"""

from itertools import product
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import softplus

from faceau_gui.facs.labels import Labels
from faceau_gui.learning.optimise import minimise
from faceau_gui.progress import Progress, silent


class LabelPrior:
    """log p(v) = bᵀv + Σ_j softplus(c_j + vᵀU_j) − log Z, for v in {0, 1}^AUs.

    Summing over the 2^H hidden states makes everything exact, missing labels included.
    Learned: `visible_bias_` b (AUs), `hidden_bias_` c (H), `weights_` U (AUs × H).
    """

    def __init__(self, hidden: int = 6, weight_decay: float = 0.3, seed: int = 0) -> None:
        self.hidden = hidden
        self.weight_decay = weight_decay
        self.seed = seed
        self._states = torch.tensor(list(product((0.0, 1.0), repeat=hidden)))

    def fit(
        self,
        labels: Labels,
        sample_weight: NDArray[np.floating] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Maximise the likelihood of the known labels (equation 6). `labels` is frames × AUs."""
        patterns, pattern_of = np.unique(labels, axis=0, return_inverse=True)
        counts = torch.from_numpy(np.bincount(pattern_of.ravel(), sample_weight)).float()
        observed = torch.from_numpy(patterns)
        random = torch.Generator().manual_seed(self.seed)
        self.weights_ = 0.5 * torch.randn(labels.shape[1], self.hidden, generator=random)
        self.hidden_bias_ = torch.zeros(self.hidden)
        self.visible_bias_ = torch.log(counts @ (observed > 0).float() + 1) - torch.log(
            counts @ (observed < 0).float() + 1
        )

        def loss() -> Tensor:
            decay = 0.5 * self.weight_decay * self.weights_.square().sum()
            return (decay - counts @ self.log_likelihood(observed)) / counts.sum()

        minimise(loss, [self.weights_, self.hidden_bias_, self.visible_bias_], 60, progress)
        return self

    def log_likelihood(self, labels: Tensor) -> Tensor:
        """log p(known labels) for each row of labels in {+1, −1, 0}."""
        activation = self._activation()
        known = (labels > 0).float() @ activation.T + (labels == 0).float() @ softplus(activation).T
        joint = known + self._states @ self.hidden_bias_
        return joint.logsumexp(1) - self._state_scores().logsumexp(0)

    def log_probability(self, soft_labels: Tensor) -> Tensor:
        """log p(v) for rows v in [0, 1] (equations 5 and 9)."""
        hidden = softplus(self.hidden_bias_ + soft_labels @ self.weights_).sum(1)
        return soft_labels @ self.visible_bias_ + hidden - self._state_scores().logsumexp(0)

    def marginals(self) -> Tensor:
        """p(v_i = 1) for each AU."""
        return self._state_scores().softmax(0) @ self._activation().sigmoid()

    def _activation(self) -> Tensor:
        return self.visible_bias_ + self._states @ self.weights_.T

    def _state_scores(self) -> Tensor:
        return self._states @ self.hidden_bias_ + softplus(self._activation()).sum(1)
