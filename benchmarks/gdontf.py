"""GDONTF beside tensorly's plain non-negative CP decomposition, at one rank and iterations."""

import timeit
from functools import partial

import numpy as np
from tensorly.decomposition import non_negative_parafac

from faceau_gui.learning.gdontf import GDONTF

ITERATIONS, REPEATS = 100, 3
# The paper's experiment, across its dimensions.
SHAPE, RANKS = (140, 32, 32), (16, 64, 160)


def run() -> list[tuple[str, float, float]]:
    """(what, our seconds, tensorly's seconds), each the best of a few alternating runs."""
    rows = []
    for rank in RANKS:
        # Neither method's work depends on the values.
        samples = np.random.default_rng(0).random(SHAPE, np.float32)
        ours = partial(GDONTF(rank, iterations=ITERATIONS).fit, samples, np.arange(SHAPE[0]) % 7)
        # With no tolerance tensorly runs every iteration, and skips computing its error.
        theirs = partial(
            non_negative_parafac, samples, rank, ITERATIONS, "random", tol=0, random_state=0
        )
        times = [[timeit.timeit(fit, number=1) for fit in (ours, theirs)] for _ in range(REPEATS)]
        what = f"GDONTF, {' × '.join(map(str, SHAPE))}, rank {rank}"
        rows.append((what, *np.min(times, axis=0).tolist()))
    return rows
