"""The first pass of analysis: bringing a track's boxes up to date with its anchors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.analysis.embedding import EarlyEmbedding
from faceau_gui.analysis.faces import box_rows, tracking
from faceau_gui.analysis.faces.measured import WaitingRows
from faceau_gui.analysis.faces.past import Memory, Past
from faceau_gui.analysis.faces.search import FaceSearch
from faceau_gui.facs.labels import runs
from faceau_gui.media.crops import Image
from faceau_gui.media.reader import FrameReader
from faceau_gui.store.records import Anchor, FaceBlock, Media
from faceau_gui.study.faces.anchors import Anchors, stamped
from faceau_gui.study.faces.blocks import BLOCK_FRAMES
from faceau_gui.study.faces.boxes import COLUMNS, Rows, joined
from faceau_gui.study.faces.notes import Note, finder_name, labelled, notes_of, skips_of
from faceau_gui.study.faces.tracked import SavedBoxes
from faceau_gui.study.faces.wanted import ALL, skipped_frames, skips_from

_REVERSING_BYTES = 200e6
_OPENING_FRAMES = 120

SaveBoxes = Callable[[str, int, str, Rows], None]
"""Takes (track, first frame, finder, boxes), as `TrackedFaces.save_boxes` does."""


@dataclass
class BoxPass:
    """`blocks` holds all that is saved, current or not, by first frame.

    `reader` goes through the frames, and `spare_reader` goes back for single ones.
    `may_skip` is as in `TrackedFaces`. To the tracker, skipped frames are a gap with no pictures.
    `opened` is offered the first block once its opening is tracked, with the rest of it skipped.
    """

    track: str
    media: Media
    anchors: Anchors
    blocks: SavedBoxes
    search: FaceSearch
    reader: FrameReader
    spare_reader: FrameReader
    save_boxes: SaveBoxes
    report: Callable[[], None]
    early: EarlyEmbedding
    waiting: WaitingRows
    may_skip: Sequence[int]
    opened: Callable[[FaceBlock, Rows], None]

    def __post_init__(self) -> None:
        self._memory = Memory(self.search, self._picture)
        self._last_read: dict[int, Image | None] = {}

    def update(self, first: int) -> None:
        """Make a block current. Those before it must be current already."""
        if self._is_current(first):
            return
        person = self.anchors.person
        # A block is tracked, even if it is all skipped, while the one before is being embedded.
        if self._skips(first) == self._skips(max(0, first - BLOCK_FRAMES)) == ALL:
            frames = range(first, min(first + BLOCK_FRAMES, self.media.frame_count))
            self._save(first, np.full((len(frames), COLUMNS), np.nan, np.float32))
        elif self.media.stills or self.media.cropped:
            self._save(first, self._untracked(first))
        elif person and first < self.anchors.all[0].frame:
            self._track_back(person, first)
        else:
            start = self.anchors.leading_to(first)
            frames = range(start.frame if start else 0, first)
            earlier = self._rows(range(0, first, BLOCK_FRAMES))[frames.start :]
            if start:
                earlier[:1] = box_rows.drawn(_box(start))
            elif np.isnan(earlier[:, 0]).all():
                earlier, frames = self._seen_later(first) or (earlier, frames)
            # A lost face is tracked backwards once found, so the frames just after an anchor
            # decide those before it, as they did before there was one.
            ends = [anchor.frame + tracking.SEARCH_FRAMES for anchor in self.anchors.within(first)]
            images = self._images(first, min([first + BLOCK_FRAMES, *ends]))
            # A block that was tracked before mostly keeps its boxes, and so its features.
            if first in self.blocks or ends:
                self._save(first, self._redrawn(first, self._track(images, earlier, frames)))
            else:
                self.early.continue_at(first, self._rows(range(0, first, BLOCK_FRAMES)[-1:]))
                self._save(first, self._track(images, earlier, frames, watch=self._watcher(first)))

    def note(self, first: int, notes: set[Note]) -> None:
        """Save what analysis found out about a current block."""
        block, rows = self.blocks[first]
        if notes != notes_of(block):
            self._store(first, labelled(finder_name(block), notes, skips_of(block)), rows)

    def _watcher(self, first: int) -> tracking.Watch:
        """For a block that is tracked for the first time."""
        if first or self._skips(first) or self.media.frame_count < BLOCK_FRAMES:
            return self.early.add
        rows, frames = np.full((BLOCK_FRAMES, COLUMNS), np.nan, np.float32), count()

        def watch(image: Image | None, row: Rows) -> None:
            self.early.add(image, row)
            rows[frame := next(frames)] = row[:COLUMNS]
            if frame + 1 == _OPENING_FRAMES:
                finder = labelled(*self._tools(), skips_from(_OPENING_FRAMES))
                block = FaceBlock.of(self.track, first, finder, rows, self.anchors.stamp(first))
                self.opened(block, rows.copy())

        return watch

    def _tools(self) -> tuple[str, set[Note]]:
        finder = self.search.finder.name if self.search.finder else "none (cropped)"
        return finder, set() if self.search.landmarker else {Note.NO_MODEL}

    def _seen_later(self, first: int) -> tuple[Rows, range] | None:
        """A past for skipped frames, so that they follow the same person as later ones."""
        if first not in self.blocks or not skips_of(self.blocks[first][0]):
            return None
        later = self._rows(takewhile(self._is_stamped, count(first, BLOCK_FRAMES)))
        gap = np.full((1, COLUMNS), np.nan, np.float32)
        return np.concatenate([later[::-1], gap]), range(first + len(later) - 1, first - 2, -1)

    def _track_back(self, person: Anchor, until: int) -> None:
        """Follow the person back through the blocks, saving each so that this too can resume."""
        stop, later = person.frame, box_rows.drawn(_box(person))
        for first in range(stop - stop % BLOCK_FRAMES, until - 1, -BLOCK_FRAMES):
            before_anchors = first + BLOCK_FRAMES <= self.anchors.all[0].frame
            if not (before_anchors and self._is_current(first)):
                images, frames = self._backwards(first, stop), range(person.frame, -1, -1)
                rows = box_rows.turned_round(self._track(images, later, frames))
                if first < self.anchors.all[0].frame and not self._is_current(first):
                    self._save(first, self._redrawn(first, rows))
            if before_anchors:
                rows = self.blocks[first][1]
            stop, later = first, np.concatenate([later, rows[::-1, :COLUMNS]])

    def _redrawn(self, first: int, rows: Rows) -> Rows:
        """A block's rows, each anchor in it taking over from its frame on."""
        anchors = self.anchors.within(first)
        for number, anchor in enumerate(anchors, 1):
            ends = [later.frame + tracking.SEARCH_FRAMES for later in anchors[number:]]
            frames = range(anchor.frame, min([first + BLOCK_FRAMES, *ends]))
            images = self._images(frames.start, frames.stop)
            onward = self._track(images, box_rows.drawn(_box(anchor)), frames)
            box_rows.place(onward[:1], _box(anchor))
            rows = np.concatenate([rows[: anchor.frame - first], onward])
        return rows

    def _untracked(self, first: int) -> Rows:
        images, start = self._images(first, first + BLOCK_FRAMES), self.anchors.leading_to(first)
        if self.media.cropped:
            rows = tracking.whole_images(images)
            if start:
                box_rows.place(rows, _box(start))
        else:
            near = _box(start) if start else None
            rows = tracking.find_in_stills(images, self.search, near)
        for anchor in self.anchors.within(first):
            box_rows.place(
                rows[anchor.frame - first :][: 1 if self.media.stills else None], _box(anchor)
            )
        return rows

    def _save(self, first: int, measured: Rows) -> None:
        (finder, notes), skips = self._tools(), self._skips(first)
        measured[skipped_frames([skips])[: len(measured)]] = np.nan
        rows = measured[:, :COLUMNS].copy()
        if first in self.blocks and box_rows.alike(rows, self.blocks[first][1]):
            # Tracking never quite forgets where it began, so without this one redrawn box would
            # have every later frame embedded again.
            block, rows = self.blocks[first]
            finder, notes = finder_name(block), notes_of(block)
        if skips != ALL:
            self.waiting.put(first, np.hstack([rows, measured[:, COLUMNS:]]))
        self._store(first, labelled(finder, notes, skips), rows)

    def _store(self, first: int, finder: str, rows: Rows) -> None:
        stamp = self.anchors.stamp(first)
        self.save_boxes(self.track, first, finder, stamped(rows, stamp))
        self.blocks[first] = FaceBlock.of(self.track, first, finder, rows, stamp), rows

    def _skips(self, first: int) -> int:
        """Whatever was looked at before is kept."""
        allowed = self.may_skip[first // BLOCK_FRAMES] if self.may_skip else 0
        return allowed & skips_of(self.blocks[first][0]) if self._is_stamped(first) else allowed

    def _is_current(self, first: int) -> bool:
        return self._is_stamped(first) and skips_of(self.blocks[first][0]) == self._skips(first)

    def _is_stamped(self, first: int) -> bool:
        return first in self.blocks and self.blocks[first][0].stamp == self.anchors.stamp(first)

    def _rows(self, firsts: Iterable[int]) -> Rows:
        return joined(self.blocks[first][1] for first in firsts)

    def _track(
        self, images: Iterable[Image | None], earlier: Rows, frames: range, **options: Any
    ) -> Rows:
        """`frames` are those of the `earlier` rows."""
        past = Past(earlier, frames, self._memory)
        return tracking.track_faces(images, past, self.media.fps, **options)

    def _images(self, first: int, stop: int) -> Iterator[Image | None]:
        """Of frames in one block."""
        block = first - first % BLOCK_FRAMES
        stop = min(stop, self.media.frame_count)
        wanted = ~skipped_frames([self._skips(block)])[first - block : stop - block]
        for frame, image in enumerate(wanted_images(self.reader, first, wanted), first):
            self.report()
            self._last_read = {frame: image}
            yield image

    def _picture(self, frame: int) -> Image | None:
        self.report()
        if frame in self._last_read:
            return self._last_read[frame]
        (image,) = self.spare_reader.frames(frame, frame + 1)
        return image

    def _backwards(self, first: int, stop: int) -> Iterator[Image | None]:
        size = max(1, int(_REVERSING_BYTES / (3 * self.media.width * self.media.height)))
        for end in range(stop, first, -size):
            for image in reversed(list(self._images(max(first, end - size), end))):
                self.report()
                yield image


def wanted_images(
    reader: FrameReader, first: int, wanted: NDArray[np.bool_]
) -> Iterator[Image | None]:
    """From frame `first` on, with None for each that is not wanted, and is not decoded."""
    done = 0
    for start, last in runs(wanted):
        yield from [None] * (start - done)
        yield from reader.frames(first + start, first + last + 1)
        done = last + 1
    yield from [None] * (len(wanted) - done)


def _box(anchor: Anchor) -> Rows:
    return np.array([anchor.x, anchor.y, anchor.side], np.float32)
