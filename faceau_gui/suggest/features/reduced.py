"""Every track's reduced features, which are read only where they are needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from itertools import count, repeat
from typing import NamedTuple, Self

import numpy as np

from faceau_gui.analysis.cache import CacheMiss, read_block, read_grids
from faceau_gui.facs.labels import Mask
from faceau_gui.learning.features.examples import Frames, TrackFeatures
from faceau_gui.learning.priors.inference import Array
from faceau_gui.learning.signals import REGION_ROWS
from faceau_gui.progress import Progress
from faceau_gui.study.faces.blocks import FeatureBlock
from faceau_gui.study.snapshot import TrackSnapshot
from faceau_gui.suggest.features.reducer import Reduced, Reducer

# These bound the memory. The blocks are three hours of video, and the rows those of several fits.
_KEPT_BLOCKS, _KEPT_ROWS = 1024, 20_000
# A fit needs only a face or two from each block of a larger study, so it does not wait for all.
_FEW_BLOCKS = 400

_Row = tuple[int, int, int]
"""A block's number, a place among its keyframes, and the reducer's part."""


class RecentBlocks:
    """The blocks and rows that were used last. A fit asks for nearly the rows of the one before.

    Blocks go by number, as a number is much quicker to look up. Threads may share one.
    """

    def __init__(self, reducer: Reducer) -> None:
        sources: dict[int, tuple[FeatureBlock, int]] = {}
        self.reducer, self._sources, self._numbers = reducer, sources, count()
        self.missed = missed = set[FeatureBlock]()
        self.unreduced = unreduced = set[int]()
        self._rows: dict[_Row, bytes] = {}

        # A closure and not a method, so that no cycle keeps an outdated RecentBlocks alive.
        @lru_cache(_KEPT_BLOCKS)
        def block(number: int) -> Reduced:
            source, keyframes = sources[number]
            with _noting(missed, source):
                if len((found := reducer.read(source)).keyframes) != keyframes:
                    raise IndexError
            unreduced.discard(number)
            return found

        self.block = block

    def enrol(self, block: FeatureBlock, *, wait: bool) -> tuple[int, Mask, Frames]:
        """Its number, `has_face` and keyframes. Only with `wait` is it reduced now."""
        number, found = (
            next(self._numbers),
            (self.reducer.read if wait else self.reducer.kept)(block),
        )
        has_face, keyframes = found[:2] if found else read_block(block, "has_face", "keyframes")
        self._sources[number] = block, len(keyframes)
        if not found:
            self.unreduced.add(number)
        return number, has_face, keyframes

    def rows(self, numbers: Frames, places: Frames, part: int) -> bytearray:
        if len(self._rows) > _KEPT_ROWS:
            self._rows = {}
        known, wanted = self._rows, list(zip(numbers.tolist(), places.tolist(), repeat(part)))
        lacking = defaultdict(list)
        for number, place, _ in sorted(set(wanted).difference(known)):
            lacking[number].append(place)
        for number, values in self._read({n: np.array(own) for n, own in lacking.items()}, part):
            rows = zip(lacking[number], values, strict=True)
            known.update({(number, place, part): row.tobytes() for place, row in rows})
        return bytearray().join(map(known.__getitem__, wanted))

    def _read(self, places: dict[int, Frames], part: int) -> Iterator[tuple[int, Array]]:
        grids = {}
        for number, own in places.items():
            if number in self.unreduced:
                with _noting(self.missed, source := self._sources[number][0]):
                    grids[number] = read_grids(source, own)
            else:
                yield number, self.reducer.values(self.block(number), own, part)
        if grids:  # in one product, which takes little longer than that of a single face
            values = self.reducer.values_of(np.concatenate(list(grids.values())), part)
            ends = np.cumsum(list(map(len, grids.values())))
            yield from zip(grids, np.split(values, ends[:-1]), strict=True)


@contextmanager
def _noting(missed: set[FeatureBlock], block: FeatureBlock) -> Iterator[None]:
    try:
        try:
            yield
        except IndexError as error:
            raise CacheMiss(f"{block.path}: the cached features have changed") from error
    except CacheMiss:
        missed.add(block)
        raise


class StoredRows:
    """One `part` of a track's features, from blocks with these numbers and keyframes."""

    def __init__(self, recent: RecentBlocks, numbers: Frames, counts: Frames, part: int) -> None:
        self._recent, self._numbers, self._part = recent, numbers, part
        self._starts = np.r_[0, counts.cumsum()]
        self.shape = int(counts.sum()), len(REGION_ROWS), recent.reducer.spaces[part].dimensions

    def __getitem__(self, rows: Frames | slice) -> Array:
        if isinstance(rows, slice):
            return self._stretch(*rows.indices(self.shape[0])[:2])
        blocks = self._starts.searchsorted(rows.ravel(), "right") - 1
        places = rows.ravel() - self._starts[blocks]
        data = self._recent.rows(self._numbers[blocks], places, self._part)
        return np.frombuffer(data, np.float32).reshape(*rows.shape, *self.shape[1:])

    def _stretch(self, first: int, stop: int) -> Array:
        starts, recent = self._starts, self._recent
        blocks = range(starts.searchsorted(first, "right") - 1, starts.searchsorted(stop))
        parts = [
            recent.reducer.values(
                recent.block(int(self._numbers[n])),
                slice(max(0, first - starts[n]), stop - starts[n]),
                self._part,
            )
            for n in blocks
        ]
        return np.concatenate(parts)


class _Track(NamedTuple):
    """`table` has a row for each block: its keyframes, and its number in the RecentBlocks."""

    blocks: Sequence[FeatureBlock]
    table: list[tuple[int, int]]
    features: TrackFeatures


class ReducedTracks:
    """Every track's features by one reducer, in a bounded amount of memory."""

    def __init__(self, reducer: Reducer) -> None:
        self._recent = RecentBlocks(reducer)
        self._tracks: dict[str, _Track] = {}

    def fork(self) -> Self:
        """One for another thread, which begins with all that this has read."""
        twin = copy(self)
        twin._tracks = self._tracks.copy()
        return twin

    @property
    def missed(self) -> bool:
        """Whether a block has gone from under the features that were last given out."""
        return bool(self._recent.missed)

    def features(
        self, items: Sequence[TrackSnapshot], progress: Progress
    ) -> dict[str, TrackFeatures]:
        """Of the tracks that have a face. Their blocks must be cached; only new ones are read."""
        if self.missed:
            self._tracks, self._recent = {}, RecentBlocks(self._recent.reducer)
        analysed = {item.track.uuid: item for item in items if item.blocks}
        self._tracks = {uuid: own for uuid, own in self._tracks.items() if uuid in analysed}
        features, wait = {}, sum(len(item.blocks) for item in items) <= _FEW_BLOCKS
        for done, (uuid, item) in enumerate(analysed.items()):
            progress("Preparing features", done, len(analysed))
            features[uuid] = self._extended(item, progress, wait)
        return {track: found for track, found in features.items() if len(found.keyframes)}

    def unreduced(self, track: str | None = None) -> list[int]:
        """The blocks that `features` left for later, of one track or of all."""
        tracks = (own for uuid, own in self._tracks.items() if track in (None, uuid))
        left = self._recent.unreduced
        return (
            [number for own in tracks for _, number in own.table if number in left] if left else []
        )

    def reduce(self, numbers: Sequence[int], progress: Progress) -> None:
        for done, number in enumerate(numbers):
            progress("Preparing features", done, len(numbers))
            self._recent.block(number)

    def _extended(self, item: TrackSnapshot, progress: Progress, wait: bool) -> TrackFeatures:
        known, blocks = self._tracks.get(item.track.uuid), item.blocks
        if known and known.blocks == blocks:
            return known.features
        has_face, keyframes, index = np.zeros(item.media.frame_count, bool), [], []
        if known and known.blocks == blocks[: len(known.blocks)]:
            has_face[:], index = known.features.has_face, list(known.table)
            keyframes.append(known.features.keyframes)
        for block in blocks[len(index) :]:
            progress("Preparing features", 0, 0)
            number, faces, frames = self._recent.enrol(block, wait=wait)
            has_face[block.first : block.first + len(faces)] = faces
            keyframes.append(frames)
            index.append((len(frames), number))
        counts, numbers = np.array(index).T
        parts = range(len(self._recent.reducer.spaces))
        regions, *others = (StoredRows(self._recent, numbers, counts, part) for part in parts)
        asymmetry = others[0] if others else None
        features = TrackFeatures(has_face, np.concatenate(keyframes), regions, asymmetry)
        self._tracks[item.track.uuid] = _Track(blocks, index, features)
        return features
