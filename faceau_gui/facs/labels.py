"""Spans as per-frame arrays: cells for tables, and labels in {+1, −1, 0} for learning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.masking import unmasked
from faceau_gui.facs.rules import hidden_stretches, masking_events, masks_over, spoken_stretches
from faceau_gui.facs.spans import UNGRADED, Origin, Span, State, Stretch, by_au, compact_grades

Labels = NDArray[np.int8]
Mask = NDArray[np.bool_]

CELLS = ("", "0", "X", "1", *INTENSITIES)
"""The text of each cell value. Of a left and a right event, the higher value is the stronger."""
UNKNOWN, ABSENT, UNSCORABLE, PRESENT = range(4)

_STATE_CELL = {State.ABSENT: ABSENT, State.UNSCORABLE: UNSCORABLE, State.PRESENT: PRESENT}
_STATE_BIT = {state: np.array(1 << cell, np.int8) for state, cell in _STATE_CELL.items()}
_CELL_STATE = {cell: state for state, cell in _STATE_CELL.items()}
_GRADES = (UNGRADED + INTENSITIES).encode()
_LEVELS = bytes.maketrans(_GRADES, bytes(range(len(_GRADES))))
_LETTERS = bytes.maketrans(bytes(range(PRESENT, len(CELLS))), _GRADES)


@dataclass(frozen=True)
class Cells:
    """One lane frame by frame: an index into CELLS, and a side letter or ""."""

    values: NDArray[np.int8]
    sides: NDArray[np.str_]

    @classmethod
    def unknown(cls, frames: int) -> "Cells":
        return cls(np.zeros(frames, np.int8), np.zeros(frames, "U1"))

    @classmethod
    def of(cls, lane: Iterable[Span], frames: int) -> "Cells":
        cells, reach = cls.unknown(frames), -1
        for span in lane:
            part, values = slice(span.first, span.last + 1), _values(span.state, span.intensity)
            if span.first > reach:  # nothing lies here yet, as is usual
                cells.values[part] = values
                if span.side:
                    cells.sides[part] = span.side
            else:
                cells.sides[part] = np.where(cells.values[part], "A", span.side)
                cells.values[part] = np.maximum(cells.values[part], values)
            reach = max(reach, span.last)
        return cells

    def spans(self, like: Span, *, stills: bool = False) -> list[Span]:
        """The lane of these cells, with the track, coder, AU and origin of `like`."""
        states = np.minimum(self.values, PRESENT)
        breaks = (states[1:] != states[:-1]) | (self.sides[1:] != self.sides[:-1])
        if stills:
            breaks |= states[1:] == PRESENT
        starts = [0, *(np.flatnonzero(breaks) + 1).tolist()]
        lane = []
        for first, stop in zip(starts, [*starts[1:], len(states)], strict=True):
            if states[first] == UNKNOWN:
                continue
            state = _CELL_STATE[int(states[first])]
            span = Span(like.track, like.coder, like.au, first, stop - 1, state, like.origin)
            if state is State.PRESENT:
                grades = self.values[first:stop].tobytes().translate(_LETTERS).decode()
                span = replace(span, side=str(self.sides[first]), intensity=compact_grades(grades))
            lane.append(span)
        return lane


def changes(values: NDArray[Any]) -> NDArray[np.intp]:
    """The places whose value is not that before, with zeros taken to lie on both sides."""
    padded = np.zeros(len(values) + 2, values.dtype)  # np.diff would take five times as long to pad
    padded[1:-1] = values
    return (padded[1:] != padded[:-1]).nonzero()[0]


def runs(mask: NDArray[np.bool_]) -> list[Stretch]:
    """The stretches on which `mask` is true."""
    edges = changes(mask)
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def label_matrix(spans: Iterable[Span], aus: Sequence[int], frames: int) -> Labels:
    """Frames × AUs for one track: +1 present, −1 absent, 0 unknown or unscorable.

    A consensus wins. Where coders disagree and there is none, the label is 0. So it is where
    the AU's region is coded as hidden, and for an absence that the speech rule leaves open,
    unless the consensus has an event there, or overrules the masking code.
    """
    spans = list(spans)
    lanes, masks = by_au(spans), masking_events(spans)
    labels = np.zeros((len(aus), frames), np.int8)
    for row, au in zip(labels, aus, strict=True):
        # One bit per state, so a frame with two bits set is a disagreement.
        seen = np.zeros(frames, np.int8)
        for span in lanes[au]:
            if span.origin is not Origin.CONSENSUS:
                seen[span.first : span.last + 1] |= _STATE_BIT[unmasked(span).state]
        _mask(seen, masks, au)
        if decisions := [span for span in lanes[au] if span.origin is Origin.CONSENSUS]:
            decided = np.zeros(frames, np.int8)
            for span in decisions:
                decided[span.first : span.last + 1] = _STATE_BIT[span.state]
            events = decided * (decided == 1 << PRESENT)
            _mask(events, masks_over(masks, agreed_event=True), au)
            covered = decided != 0
            _mask(decided, masks, au)
            seen = np.where(events, events, np.where(covered, decided, seen))
        np.subtract(seen == 1 << PRESENT, seen == 1 << ABSENT, out=row, dtype=np.int8)
    return labels.T


def _mask(seen: NDArray[np.int8], masks: Sequence[Span], au: int) -> None:
    for first, last in spoken_stretches(masks, au):
        part = seen[first : last + 1]
        # An absence here is no code, so it does not dispute another coder's event.
        part[:] = np.where(part == 1 << ABSENT, 1 << UNSCORABLE, part & ~(1 << ABSENT))
    for first, last in hidden_stretches(masks, au):
        seen[first : last + 1] = 1 << UNSCORABLE


def _values(state: State, intensity: str) -> int | NDArray[np.int8]:
    """A span's cell value, or one for each of its frames."""
    grades = (intensity or UNGRADED).encode().translate(_LEVELS)
    return _STATE_CELL[state] + (np.frombuffer(grades, np.int8) if grades[1:] else grades[0])
