"""t-SNE, with the same settings for every kind of feature."""

import numpy as np

from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.learning.inference import Array

_DIMENSIONS = 40
_PERPLEXITY = 30
_ITERATIONS = 500


def embed(features: Array, seed: int = 0) -> Array:
    """Two coordinates from 0 to 1 for each row, on one scale and centred. Needs four rows."""
    with ONE_IMPORT_AT_A_TIME:
        from sklearn.decomposition import PCA
        from sklearn.manifold import TSNE

    rows = features.reshape(len(features), -1)
    if not np.ptp(rows, axis=0).any():  # t-SNE's start divides by the spread
        return np.full((len(rows), 2), 0.5, np.float32)
    reduced = PCA(min(_DIMENSIONS, *rows.shape), random_state=seed).fit_transform(rows)
    perplexity = min(_PERPLEXITY, (len(rows) - 1) / 3)
    places = TSNE(perplexity=perplexity, max_iter=_ITERATIONS, random_state=seed).fit_transform(
        reduced
    )
    middle = (places.min(0) + places.max(0)) / 2
    return (places - middle) / np.ptp(places, axis=0).max() + 0.5
