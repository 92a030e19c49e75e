"""What a fit takes from the suggesters that it starts from."""

from dataclasses import dataclass

import numpy as np

from faceau_gui.facs.labels import Labels, Mask
from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.priors.inference import Array

PATTERN_WEIGHT = 0.2
"""What an imagined pattern of AUs is worth beside a coded one."""
_RIDGE = 1e-5  # for each frame


@dataclass(frozen=True)
class Habits:
    """What a suggester knows beyond single frames. The arrays have a column for each AU.

    `patterns` are labels drawn from its prior, and `switch_costs` is NaN for other AUs.
    """

    patterns: Labels
    switch_costs: Array


@dataclass(frozen=True)
class Lesson:
    """For the AUs of one fit: which are `known`, and their `scores` on its sample of faces.

    `weights` give exactly those scores, if the classifier sees them among its inputs.
    """

    known: Mask
    scores: Array
    weights: Array | None
    patterns: Labels

    def origin(self, sample: Array, regions: Frames) -> Array:
        """AUs × (dimensions + 1): the weights that repeat the scores, as nearly as any can."""
        if self.weights is not None:
            return self.weights
        weights = np.zeros((len(regions), sample.shape[2] + 1), np.float32)
        scores = np.nan_to_num(self.scores, nan=-1)
        for region in np.unique(regions[self.known]):
            own = self.known & (regions == region)
            x = np.c_[sample[:, region], np.ones(len(sample))]
            gram = x.T @ x + _RIDGE * len(x) * np.eye(x.shape[1])
            weights[own] = np.linalg.solve(gram, x.T @ scores[:, own]).T
        return weights
