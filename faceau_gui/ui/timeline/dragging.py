"""Dragging in a lane: to move the edges of an event or a trial, or to sweep out a stretch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent

from faceau_gui.facs.spans import Stretch

if TYPE_CHECKING:
    from faceau_gui.ui.timeline.strip import Strip

GRIP = 4

Edges = tuple[int, ...]
"""Those that move: 0 is the onset, and 1 the offset."""


class Extent(Protocol):
    @property
    def first(self) -> int: ...
    @property
    def last(self) -> int: ...


Item = TypeVar("Item", bound=Extent)


@dataclass
class Drag(Generic[Item]):
    """From a press at `x`, on `frame`. With no item, it sweeps out a stretch from there."""

    x: float
    frame: int
    item: Item | None
    edges: Edges
    stretch: Stretch | None = None  # once the mouse has left the place of the press

    def follow(self, strip: "Strip", x: float) -> int | None:
        """Bring `stretch` to the mouse, and give the frame to show. None while it is a click."""
        if self.stretch is None and abs(x - self.x) < GRIP:
            return None
        if self.item is None:
            frame = strip.frame_at(x)
            self.stretch = min(self.frame, frame), max(self.frame, frame)
            return frame
        by = round((x - self.x) / strip.scale.pixels_per_frame)
        self.stretch = _moved(self.item, self.edges, by, strip.position.playback.last)
        return self.stretch[self.edges[0]]


def edge_at(area: QRectF, x: float) -> Edges:
    distances = [abs(x - area.left()), abs(x - area.right())]
    return (distances.index(min(distances)),) if min(distances) <= GRIP else ()


def gripped_edges(press: QMouseEvent, under_mouse: Edges) -> Edges:
    """With Ctrl, the whole item moves."""
    return (0, 1) if press.modifiers() & Qt.KeyboardModifier.ControlModifier else under_mouse


def cursor_over(edges: Edges) -> Qt.CursorShape:
    return Qt.CursorShape.SizeHorCursor if edges else Qt.CursorShape.ArrowCursor


def _moved(item: Extent, edges: Edges, by: int, last_frame: int) -> Stretch:
    length = item.last - item.first
    most_back = item.first if 0 in edges else length
    most_on = last_frame - item.last if 1 in edges else length
    by = max(-most_back, min(by, most_on))
    return item.first + by * (0 in edges), item.last + by * (1 in edges)
