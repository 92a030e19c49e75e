"""The optimisers that the prior, the classifier and the network share."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.progress import Progress


def minimise(
    loss: Callable[[], Tensor],
    parameters: Sequence[Tensor],
    iterations: int,
    tolerance: float,
    progress: Progress,
) -> None:
    """Change `parameters` in place by L-BFGS. Every evaluation is a chance to cancel.

    It ends once a step gains less than `tolerance`, as a share of the loss. SciPy's is used because
    torch's takes over a second to import, which would delay the first suggestions.
    """
    arrays = [parameter.requires_grad_(True).detach().numpy() for parameter in parameters]
    ends = np.cumsum([array.size for array in arrays])

    def place(point: np.ndarray) -> None:
        for array, part in zip(arrays, np.split(point, ends[:-1]), strict=True):
            array[:] = part.reshape(array.shape)

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        progress("Training", 0, 0)
        place(point)
        value = loss()
        slopes = torch.autograd.grad(value, parameters)
        return value.item(), np.concatenate([slope.numpy().ravel() for slope in slopes])

    start = np.concatenate([array.ravel() for array in arrays])
    options = {"maxiter": iterations, "ftol": tolerance}
    place(minimize(evaluate, start, method="L-BFGS-B", jac=True, options=options).x)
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
    with ONE_IMPORT_AT_A_TIME:  # an optimiser imports much more of torch when first made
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
