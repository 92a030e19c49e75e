"""Between seconds and frames, by a media's stored timestamps."""

import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.formats.entries import Timing
from faceau_gui.media.index import lead_in
from faceau_gui.store.records import Media
from faceau_gui.study.project import Study


class FrameClock:
    """Frame n lasts from edge n to edge n + 1. The last frame is as long as the one before it."""

    def __init__(self, study: Study, media: Media) -> None:
        index = study.frame_index(media)
        self._study, self._media, self._index = study, media, index
        self.images, times = index.files, index.times
        step = times[-1] - times[-2] if len(times) > 1 else 1 / (media.fps or 1)
        self.edges = np.append(times, times[-1] + step)
        # With one edge more at each end, a time outside the media gives a frame outside it.
        around = np.concatenate([[-self.edges[1]], self.edges, [self.edges[-1] + step]])
        self._middles = (around[1:] + around[:-1]) / 2

    @cached_property
    def pictures(self) -> dict[str, int]:
        """Each image's frame, by its name in lower case and without the suffix."""
        return {Path(name).stem.casefold(): n for n, name in reversed([*enumerate(self.images)])}

    @cached_property
    def picture_numbers(self) -> list[int] | None:
        """The number that ends each picture's name, if they all have one and it rises."""
        ends = (re.search(r"\d{1,15}$", Path(name).stem) for name in self.images)
        numbers = [int(end[0]) for end in ends if end]
        rising = all(a < b for a, b in pairwise(numbers))
        return numbers if numbers and rising and len(numbers) == len(self.images) else None

    @property
    def duration(self) -> float:
        return float(self.edges[-1])

    @cached_property
    def lead_in(self) -> float | None:
        """Seconds from the file's start, where players count from, to frame 0. None if unknown."""
        return lead_in(self._study.locate(self._media), self._index)

    @property
    def file_duration(self) -> float:
        return (self.lead_in or 0) + self.duration

    def lead_in_doubt(self) -> list[str]:
        if self.lead_in is not None:
            return []
        return [
            f"{self._media.name} is missing, so its picture is taken to start with its file."
            " To be sure of the times, relink it and do this again."
        ]

    def frames(self, seconds: Timing, shift: float = 0) -> Timing:
        """Each time goes to the nearest edge, and an event keeps at least one frame."""

        def edge(time: float) -> int:
            return int(self._middles.searchsorted(time + shift, "right")) - 1

        first, count = edge(seconds.onset), len(self.edges) - 1
        if first == count and seconds.onset + shift < self.duration - 1e-6:
            first -= 1
        last = max(first, edge(seconds.offset) - 1)
        apex = seconds.apex
        if apex is not None:
            inside = seconds.onset <= apex <= seconds.offset
            apex = min(edge(apex), last) if inside else None
        return Timing(first, last, apex)

    def start_times(self, numbers: NDArray[np.number]) -> NDArray[np.float64]:
        """When these frames start. Numbers outside the media go on at its mean rate."""
        count = self._media.frame_count
        inside = numbers.clip(0, count).astype(np.int64)
        return np.asarray(self.edges[inside] + (numbers - inside) * self.duration / count)

    def whole_frames(self, shift: float) -> int:
        """How far a shift in seconds moves frame numbers."""
        if not shift:
            return 0
        step = self.duration / self._media.frame_count
        even = np.abs(self.edges - np.arange(len(self.edges)) * step).max() < step / 2
        if self._media.stills or not even:
            raise FaceauError(
                f"{self._media.name} has no constant frame rate, so frame numbers cannot be moved"
                " by seconds (--shift)"
            )
        return round(shift / step)

    def seconds(self, first: int, last: int, apex: int | None = None, shift: float = 0) -> Timing:
        peak = None if apex is None else float(self.edges[apex]) + shift
        return Timing(float(self.edges[first]) + shift, float(self.edges[last + 1]) + shift, peak)
