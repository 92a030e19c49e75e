"""The optimisers that the prior, the classifier and the network share."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.learning.inference import Array as Vector
from faceau_gui.progress import Progress

_HISTORY = 10
_SUFFICIENT = 1e-4  # the share of the promised fall that a step must bring
_HALVINGS = 12


def minimise(
    loss: Callable[[], Tensor],
    parameters: Sequence[Tensor],
    iterations: int,
    tolerance: float,
    progress: Progress,
) -> None:
    """Change `parameters` in place by L-BFGS. Every evaluation is a chance to cancel.

    It ends once a step promises less than `tolerance`, as a share of the loss. torch's own
    L-BFGS takes over a second to import a compiler, which would delay the first suggestions.
    """

    def evaluate(point: Vector) -> tuple[float, Vector]:
        progress("Training", 0, 0)
        place(point)
        value = loss()
        slopes = torch.autograd.grad(value, parameters)
        return value.item(), np.concatenate([slope.numpy().ravel() for slope in slopes])

    def place(point: Vector) -> None:
        for array, part in zip(arrays, np.split(point, ends[:-1]), strict=True):
            array[:] = part.reshape(array.shape)

    arrays = [parameter.requires_grad_(True).detach().numpy() for parameter in parameters]
    ends = np.cumsum([array.size for array in arrays])
    point = np.concatenate([array.ravel() for array in arrays])
    value, slope = evaluate(point)
    history: deque[tuple[Vector, Vector]] = deque(maxlen=_HISTORY)
    for _ in range(iterations):
        step = _step(slope, history)
        if not -step @ slope > tolerance * abs(value):
            break
        for _ in range(_HALVINGS):
            new_value, new_slope = evaluate(point + step)
            if new_value <= value + _SUFFICIENT * float(step @ slope):
                break
            step /= 2
        else:
            break
        if (change := new_slope - slope) @ step > 1e-10:
            history.append((step, change))
        point, value, slope = point + step, new_value, new_slope
    place(point)
    for parameter in parameters:
        parameter.requires_grad_(False)


def _step(slope: Vector, history: Sequence[tuple[Vector, Vector]]) -> Vector:
    """The two-loop recursion over earlier steps and their changes of slope."""
    step, shares = -slope, []
    if not history:
        return step
    for moved, change in reversed(history):
        shares.append(moved @ step / (moved @ change))
        step -= shares[-1] * change
    moved, change = history[-1]
    step *= moved @ change / (change @ change)
    for (moved, change), share in zip(history, reversed(shares), strict=True):
        step += (share - change @ step / (moved @ change)) * moved
    return step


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
