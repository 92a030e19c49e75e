import pytest
import torch

from faceau_gui.learning.optimise import minimise
from faceau_gui.progress import silent


def test_the_bottom_of_rosenbrocks_valley_is_found():
    x, y = torch.tensor([-1.2]), torch.tensor([[1.0]])
    minimise(lambda: ((1 - x) ** 2 + 10 * (y - x**2) ** 2).sum(), [x, y], 100, 1e-6, silent)
    assert (x.item(), y.item()) == pytest.approx((1, 1), abs=1e-3)
    assert not x.requires_grad
