"""The optimisers that the prior, the classifier and the network share."""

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


def descend(
    loss: Callable[[], Tensor],
    rates: Sequence[tuple[Tensor, float]],
    steps: int,
    progress: Progress,
    what: str = "Training",
) -> None:
    """Change each parameter in place by Adam, for a loss that is drawn afresh at every call.

    Its rate falls to 0, so the last steps average the noise away.
    """
    groups = [{"params": [parameter.requires_grad_(True)], "lr": rate} for parameter, rate in rates]
    optimiser = torch.optim.Adam(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    for step in range(steps):
        progress(what, step, steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
    for parameter, _ in rates:
        parameter.requires_grad_(False).grad = None
