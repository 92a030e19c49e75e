"""Features that are written early, so that the open track has suggestions ahead of playback."""

from collections.abc import Callable
from typing import Any

from faceau_gui.analysis.box_pass import SaveBoxes

_MOST_BLOCKS = 4  # by then, analysis is more than a block ahead


class Previews:
    """A block's file is named after the boxes so far, so later boxes take a preview away.

    They therefore wait here until its successor is written. `blocks` had previews, by number.
    """

    def __init__(self, save_boxes: SaveBoxes, wanted: Callable[[], bool]) -> None:
        self.blocks = set[int]()
        self.showing = False
        self._save_boxes, self._wanted = save_boxes, wanted
        self._held: list[tuple[Any, ...]] = []

    def wanted(self) -> bool:
        return len(self.blocks) < _MOST_BLOCKS and self._wanted()

    def save_boxes(self, *block: Any) -> None:
        self._held.append(block)
        if not self.showing:
            self.release()

    def show(self, number: int) -> None:
        """A preview of this block has been written."""
        self.release()
        self.blocks.add(number)
        self.showing = True

    def release(self) -> None:
        """The features for all boxes so far have been written."""
        self.showing = False
        while self._held:
            self._save_boxes(*self._held.pop(0))
