"""Clips that the model puts before a coder."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    """Frames `first` to `last` of a track, around `frame`, and why they deserve a look."""

    track: str
    frame: int
    first: int
    last: int
    aus: Sequence[int]
    reason: str
