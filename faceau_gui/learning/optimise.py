"""The one optimiser that the prior and the classifier share."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from faceau_gui.progress import Progress


def minimise(
    loss: Callable[[], Tensor], parameters: Sequence[Tensor], iterations: int, progress: Progress
) -> None:
    """Change `parameters` in place by L-BFGS. Every evaluation is a chance to cancel."""
    for parameter in parameters:
        parameter.requires_grad_(True)
    optimiser = torch.optim.LBFGS(
        parameters,
        max_iter=iterations,
        history_size=10,
        tolerance_change=1e-6,
        line_search_fn="strong_wolfe",
    )

    def evaluate() -> Tensor:
        progress("Training", 0, 0)
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(evaluate)
    for parameter in parameters:
        parameter.requires_grad_(False)
