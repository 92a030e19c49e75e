"""The second pass of analysis: cropping a block's faces and embedding its keyframes."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from faceau_gui.analysis.cache import write_block
from faceau_gui.analysis.encoding import Batch, Embed
from faceau_gui.analysis.faces.framing import framed
from faceau_gui.analysis.faces.measured import Measurer, has_mesh
from faceau_gui.analysis.faces.search import Face, FaceSearch
from faceau_gui.learning.encoders.keyframes import LONGEST_GAP, select_keyframes
from faceau_gui.learning.encoders.recipe import CROP_SIZE, THUMBNAIL_SIZE
from faceau_gui.learning.features.exemplars import Exemplars
from faceau_gui.learning.landmarks.geometry import measure
from faceau_gui.learning.landmarks.mesh import Landmarks
from faceau_gui.media.crops import Boxes, Image, crop_face
from faceau_gui.study.faces.blocks import BLOCK_FRAMES, FeatureBlock
from faceau_gui.study.faces.boxes import BOX, COLUMNS, RADIUS, Rows, steady_boxes

_PIECE_FRAMES = 2 * LONGEST_GAP
"""Keyframes are chosen this many frames at a time, so that the encoder starts early."""
_CROPPED_TOGETHER = 6
_WAITING_BYTES = 600e6


class BlockEmbedding:
    """Takes a block's frames in order. A `sparing` one encodes only exemplars, where it can."""

    def __init__(
        self, frames: int, embed: Embed, search: FaceSearch, *, stills: bool, sparing: bool
    ) -> None:
        self.squares = np.full((frames, 3), np.nan, np.float32)
        self.landmarks = Landmarks.unseen(frames) if search.landmarker else None
        self.added = 0
        self._embed, self._stills, self._measurer = embed, stills, Measurer(search)
        self._last_crop: Boxes | None = None
        self._has_face, self._meshed = np.zeros((2, frames), bool)
        self._thumbnails = np.zeros((frames, THUMBNAIL_SIZE, THUMBNAIL_SIZE), np.uint8)
        self._crops: dict[int, Image] = {}
        self._keyframes: list[int] = []
        self._exemplars = Exemplars() if sparing and self.landmarks and not stills else None
        self._batches: list[Batch] = []

    def add(self, image: Image | None, square: Boxes, row: Rows) -> None:
        """`square` is the steadied box of the `row`, unless tracking gave that a mesh."""
        offset, self.added = self.added, self.added + 1
        self.squares[offset] = square
        self._meshed[offset] = image is not None and has_mesh(row)
        if image is not None and np.isfinite(square[0]):
            if self._stills or not self._has_face[offset - 1]:
                self._measurer.restart()
                self._last_crop = None
            self._has_face[offset] = True
            face = self._measurer.face(image, square, row)
            if self.landmarks and face.mesh:
                self.landmarks.points[offset] = face.mesh.points
                self.landmarks.blendshapes[offset] = face.mesh.blendshapes
            self._crop(offset, image, face)
        if self._crops and (self.added % _PIECE_FRAMES == 0 or self.added == len(self.squares)):
            self._embed_piece()

    def fits(self, squares: Boxes) -> bool:
        """Whether these give the same crops. A face with a mesh is cropped by that alone."""
        same = np.where((self._meshed[:, None] & np.isfinite(squares)), squares, self.squares)
        return self.added == len(squares) and np.array_equal(same, squares, equal_nan=True)

    def write(
        self, target: FeatureBlock, shape: tuple[int, ...], report: Callable[[float], None]
    ) -> None:
        """Finish encoding. `shape` is that of one face's features.

        Frames that have not been added, or whose keyframes are not chosen yet, have no face.
        """
        for number, batch in enumerate(reversed(self._batches)):  # the pool takes the other end
            report(number / len(self._batches))
            batch.grids()
        grids = [np.zeros((0, *shape), np.float32), *(batch.grids() for batch in self._batches)]
        has_face, squares = self._has_face.copy(), self.squares.copy()
        has_face[list(self._crops)], squares[list(self._crops)] = False, np.nan
        write_block(
            target,
            has_face,
            np.array(self._keyframes, np.int64),
            np.concatenate(grids),
            self._thumbnails,
            squares,
            self.landmarks,
            self._exemplars.shares() if self._exemplars else None,
        )

    def _crop(self, offset: int, image: Image, face: Face) -> None:
        """A face that kept the mesh of the frame before has not moved, and keeps its crop too."""
        meshes = self.landmarks.points if self.landmarks and not self._stills else None
        follows = offset - 1 in self._crops
        if meshes is not None and follows and np.array_equal(meshes[offset], meshes[offset - 1]):
            self._crops[offset] = self._crops[offset - 1]
            self._thumbnails[offset] = self._thumbnails[offset - 1]
            return
        self._last_crop = framed(face, self._last_crop)
        self._crops[offset] = crop_face(image, self._last_crop, CROP_SIZE)
        grey = cv2.cvtColor(self._crops[offset], cv2.COLOR_RGB2GRAY)
        size = self._thumbnails.shape[1:]
        self._thumbnails[offset] = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)

    def _embed_piece(self) -> None:
        chosen = list(self._crops)
        if not self._stills:
            # The piece before ended on a keyframe, from which this one fades in.
            piece = slice(max(0, chosen[0] - 1), self.added)
            offsets = select_keyframes(self._thumbnails[piece], self._has_face[piece])
            chosen = [piece.start + n for n in offsets if piece.start + n in self._crops]
        self._keyframes += chosen
        if self._exemplars and self.landmarks:
            measures = measure(Landmarks(*(rows[chosen] for rows in self.landmarks)))
            chosen = self._exemplars.add(chosen, self._thumbnails[chosen], measures)
        if chosen:
            self._batches += self._embed(np.stack([self._crops[offset] for offset in chosen]))
        self._crops = {}


class EarlyEmbedding:
    """Embeds frames as they are tracked, which saves decoding them again.

    A face with no mesh waits for the later boxes that steady its own. What comes out is a guess:
    it is used only if it fits the block's squares.
    """

    def __init__(self, frame_count: int, begin: Callable[[int], BlockEmbedding]) -> None:
        self._frame_count, self._begin = frame_count, begin
        self._blocks: dict[int, BlockEmbedding] = {}
        self._rows: deque[Rows] = deque(maxlen=2 * RADIUS + _CROPPED_TOGETHER)
        self._waiting: deque[tuple[Image | None, Rows]] = deque()
        self._next = 0

    def continue_at(self, first: int, earlier: Rows) -> None:
        """The next frame will start the block at `first`. `earlier` are the rows before it."""
        if first != self._next:
            self._waiting.clear()
            self._rows.clear()
            self._rows.extend(earlier[-RADIUS:])
            self._next = first

    def add(self, image: Image | None, row: Rows) -> None:
        if not self._waiting and (has_mesh(row) or np.isnan(row[0])):
            self._rows.append(row[:COLUMNS])
            self._embed(self._next, image, row[BOX], row)
            self._next += 1
            return
        # Dropping a huge picture leaves its square unknown, so that the guess is not used.
        fits = image is None or image.nbytes * (RADIUS + _CROPPED_TOGETHER) <= _WAITING_BYTES
        self._waiting.append((image if fits else None, row))
        self._rows.append(row[:COLUMNS] if fits else np.full(COLUMNS, np.nan, np.float32))
        self._next += 1
        at_end = self._next == self._frame_count
        if at_end or len(self._waiting) == RADIUS + _CROPPED_TOGETHER:
            squares = steady_boxes(np.array(self._rows))[-len(self._waiting) :]
            # Once the last face without a mesh has gone, nothing waits any more.
            all_go = at_end or all(has_mesh(r) for _, r in [*self._waiting][_CROPPED_TOGETHER:])
            for square in squares[: None if all_go else _CROPPED_TOGETHER]:
                frame = self._next - len(self._waiting)
                picture, measured = self._waiting.popleft()
                self._embed(frame, picture, square, measured)

    def begun(self, first: int) -> BlockEmbedding | None:
        return self._blocks.get(first)

    def take(self, first: int) -> BlockEmbedding | None:
        return self._blocks.pop(first, None)

    def _embed(self, frame: int, image: Image | None, square: Boxes, row: Rows) -> None:
        first = frame - frame % BLOCK_FRAMES
        if frame == first:
            self._blocks[first] = self._begin(first)
        self._blocks[first].add(image, square, row)
