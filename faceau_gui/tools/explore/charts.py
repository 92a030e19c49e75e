"""What the window and the commands need of a matrix whose cells stand for events."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from faceau_gui.formats.heatmap import Heatmap
from faceau_gui.suggest.queries import Query

Cell = tuple[int, int]
Table = tuple[Sequence[str], Iterable[Sequence[object]]]
"""A header and its rows. Users' text has been through `guard_formula`."""


@dataclass(frozen=True)
class Chart:
    """`describe` and `clips` take a row and a column of `heatmap`."""

    heatmap: Heatmap
    table: Table
    describe: Callable[[Cell], str]
    clips: Callable[[Cell], list[Query]] | None = None
    warnings: Sequence[str] = ()

    @property
    def empty(self) -> bool:
        return not np.isfinite(self.heatmap.values).any()


def au_names(aus: Iterable[int]) -> list[str]:
    return [f"AU{au}" for au in aus]
