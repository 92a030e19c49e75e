"""Combinations and scores of AUs, worked out frame by frame. `formula_text` reads them.

On each frame, every part has a least and a greatest level that the codes allow, where 0 is absent.
An unknown AU is 0 to 5, and an ungraded one 1 to 5. So a result is unknown only where its parts
leave it open.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import INTENSITIES, is_au
from faceau_gui.facs.labels import ABSENT, PRESENT, UNKNOWN, UNSCORABLE, Cells
from faceau_gui.facs.spans import Span, State, by_au

STRONGEST = len(INTENSITIES)
# The level of what holds but has no intensity, such as `not 6`. It never is the weakest part.
_HOLDS = STRONGEST + 1
# By cell value.
_LEAST = np.array([0, 0, 0, 1, 1, 2, 3, 4, 5], np.int16)
_GREATEST = np.array([5, 0, 5, 5, 1, 2, 3, 4, 5], np.int16)

Levels = NDArray[np.int16]
Bounds = tuple[Levels, Levels]
Reader = Callable[[int, str], NDArray[np.int8]]
"""Gives the cell values (see `labels.CELLS`) of an AU, on one side or with "" on any."""


@dataclass(frozen=True)
class Unit:
    au: int
    side: str = ""


@dataclass(frozen=True)
class Within:
    """Holds while a level is in a range. `not` is the range 0 to 0."""

    part: "Node"
    least: int
    greatest: int


@dataclass(frozen=True)
class Joined:
    how: str  # and, or, sum, max or min
    parts: tuple["Node", ...]


Node = Unit | Within | Joined
_JOIN = {"and": np.minimum, "or": np.maximum, "sum": np.add, "max": np.maximum, "min": np.minimum}


@dataclass(frozen=True)
class Outcome:
    """One code frame by frame. `values` are cell values, in which a score is ungraded.

    `level` is the intensity or the score where the codes fix it, and otherwise 0.
    """

    values: NDArray[np.int8]
    level: Levels

    @classmethod
    def of_cells(cls, values: NDArray[np.int8]) -> "Outcome":
        return cls(values, (values - PRESENT).clip(0).astype(np.int16))

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.values >= PRESENT

    @property
    def scorable(self) -> NDArray[np.bool_]:
        return self.present | (self.values == ABSENT)

    @property
    def valued(self) -> NDArray[np.bool_]:
        """Where the level is known, 0 included."""
        return (self.level > 0) | (self.values == ABSENT)

    def spans(self, like: Span, *, stills: bool = False) -> list[Span]:
        """As a lane, with the track, coder, AU and origin of `like`."""
        return Cells(self.values, np.zeros(len(self.values), "U1")).spans(like, stills=stills)


@dataclass(frozen=True)
class Formula:
    """`text` is as it was typed, but with every name spelled out in AUs."""

    text: str
    root: Node

    @cached_property
    def units(self) -> frozenset[Unit]:
        return frozenset(_units(self.root))

    @property
    def aus(self) -> list[int]:
        return sorted({unit.au for unit in self.units})

    @property
    def is_score(self) -> bool:
        return is_score(self.root)

    @property
    def highest(self) -> int:
        """The greatest level that it can have."""
        unknown = {unit: np.full(1, UNKNOWN, np.int8) for unit in self.units}
        return int(_bounds(self.root, unknown)[1][0]) if self.is_score else STRONGEST

    def on(self, spans: Iterable[Span], frames: int) -> Outcome:
        """From one track's codes as they are read: one coder's, masked, or the final data."""
        lanes = by_au(spans)
        return self.read(lambda au, side: cells_on_side(lanes[au], side, frames))

    def read(self, reader: Reader) -> Outcome:
        """A score is present where it is above 0. A combination is as strong as its weakest AU."""
        cells = {unit: reader(unit.au, unit.side) for unit in self.units}
        least, greatest = _bounds(self.root, cells)
        level = np.where((least == greatest) & (least <= self.highest), least, np.int16(0))
        hidden = reduce(np.logical_or, (values == UNSCORABLE for values in cells.values()))
        uncoded = reduce(np.logical_or, (values == UNKNOWN for values in cells.values()))
        values = np.full(len(least), UNKNOWN, np.int8)
        values[hidden & ~uncoded] = UNSCORABLE
        values[greatest == 0] = ABSENT
        values[least > 0] = PRESENT
        return Outcome(values if self.is_score else values + level.astype(np.int8), level)


def is_score(node: Node) -> bool:
    return isinstance(node, Joined) and node.how in ("sum", "max", "min")


def cells_on_side(lane: Iterable[Span], side: str, frames: int) -> NDArray[np.int8]:
    """A lane's cell values, in which an event on another side counts as absence.

    U also takes a left or a right event alone, and A takes the two together.
    """
    lane = list(lane)
    cells = Cells.of(lane, frames)
    present = cells.values >= PRESENT
    if side in ("L", "R"):
        own = Cells.of((s for s in lane if s.state is State.PRESENT and s.side == side), frames)
        return np.where(present, own.values.clip(ABSENT), cells.values)
    if side:
        sides = ("U", "L", "R") if side == "U" else (side,)
        cells.values[present & ~np.isin(cells.sides, sides)] = ABSENT
    return cells.values


def _units(node: Node) -> Iterable[Unit]:
    if isinstance(node, Unit):
        return [node]
    parts = node.parts if isinstance(node, Joined) else [node.part]
    return [unit for part in parts for unit in _units(part)]


def _bounds(node: Node, cells: dict[Unit, NDArray[np.int8]]) -> Bounds:
    if isinstance(node, Unit):
        return _LEAST[cells[node]], _GREATEST[cells[node]]
    if isinstance(node, Within):
        least, greatest = _number(node.part, cells)
        surely = (least >= node.least) & (greatest <= node.greatest)
        maybe = (greatest >= node.least) & (least <= node.greatest)
        if isinstance(node.part, Unit) and node.least > 0:  # `12C` keeps the AU's intensity
            return least * surely, greatest.clip(max=node.greatest) * maybe
        return np.int16(_HOLDS) * surely, np.int16(_HOLDS) * maybe
    join = _JOIN[node.how]
    parts = ((_number if is_score(node) else _bounds)(part, cells) for part in node.parts)
    return reduce(lambda one, other: (join(one[0], other[0]), join(one[1], other[1])), parts)


def _number(node: Node, cells: dict[Unit, NDArray[np.int8]]) -> Bounds:
    """An AU counts as its intensity, and a combination or another lane as 1 while it holds."""
    least, greatest = _bounds(node, cells)
    if (isinstance(node, Unit) and is_au(node.au)) or is_score(node):
        return least, greatest
    return least.clip(max=1), greatest.clip(max=1)
