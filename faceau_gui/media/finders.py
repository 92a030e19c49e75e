"""Face finders: YuNet, and OpenCV's bundled cascade for machines that cannot download it.

Both give the same box: the eyes at 0.37 of its height and the mouth at 0.78.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from cv2.data import haarcascades
from cv2.typing import MatLike

from faceau_gui.errors import FaceauError
from faceau_gui.media.crops import Boxes, Image, crop_face, resample

CASCADE = Path(haarcascades) / "haarcascade_frontalface_alt2.xml"
NO_BOXES: Boxes = np.empty((0, 3), np.float32)

# The long edge, in pixels, to which a whole frame is shrunk.
THOROUGH_EDGE = 640
QUICK_EDGE = 288
MAX_ENLARGEMENT = 2.0
# A face that fills a still is only found with a margin, given as a share of the short edge.
MARGIN = 0.15
# A close look covers this many sides of the expected box.
CONTEXT = 2.0
# Two boxes show the same face within this distance, as a share of the side, and ratio of sides.
SAME_PLACE = 0.5
SAME_SIZE = 1.5


class FaceFinder(Protocol):
    """Finds faces in RGB images. One finder serves one thread at a time."""

    name: str

    def find(self, image: Image, near: Boxes | None = None, *, quick: bool = False) -> Boxes:
        """The (k, 3) boxes of the faces, largest first.

        With `near`, only the face at about that box is looked for, which is far cheaper.
        A `quick` search of the whole image may miss small or strongly tilted faces.
        """


def face_finder(yunet: Path | None) -> FaceFinder:
    """YuNet from its ONNX file, or the bundled cascade when there is none."""
    path = yunet or CASCADE
    try:
        # OpenCV cannot open paths with accents on Windows, so it is given the content.
        content = path.read_bytes()
        return _YuNet(content) if yunet else _Cascade(content)
    except OSError as error:
        raise FaceauError(f"Cannot read the face finder {path}: {error.strerror}.") from error
    except cv2.error as error:
        raise FaceauError(f"The face finder {path} is damaged. Delete or replace it.") from error


def same_face(boxes: Boxes, box: Boxes) -> np.typing.NDArray[np.bool_]:
    """Which of the (k, 3) boxes lie at about the place and size of `box`."""
    close = np.hypot(*(boxes[:, :2] - box[:2]).T) < SAME_PLACE * box[2]
    return close & (np.abs(np.log(boxes[:, 2] / box[2])) < np.log(SAME_SIZE))


class _Finder(ABC):
    """Proposes faces on the shrunk frame, then confirms and places each by a close look."""

    name: str
    close_size: int

    @abstractmethod
    def _propose(self, view: Image, quick: bool) -> Boxes:
        """Possible faces in a shrunk frame."""

    @abstractmethod
    def _confirm(self, view: Image) -> Boxes:
        """Sure faces in a close look, best first."""

    def find(self, image: Image, near: Boxes | None = None, *, quick: bool = False) -> Boxes:
        if near is not None:
            return self._look_closely(image, near)
        shape = np.array(image.shape[1::-1])
        step = max(shape.max() / (QUICK_EDGE if quick else THOROUGH_EDGE), 1 / MAX_ENLARGEMENT)
        margin = 0 if quick else MARGIN * shape.min()
        size = np.ceil((shape + 2 * margin) / step).astype(int)
        view = resample(image, tuple(shape / 2), step, tuple(size))
        faces = NO_BOXES
        proposals = _to_frame(self._propose(view, quick), view, shape / 2, step)
        for proposal in _largest_first(proposals):
            # A mouth or an eye can pass for a small face inside the real one.
            if not (np.abs(faces[:, :2] - proposal[:2]).max(axis=1) < faces[:, 2] / 2).any():
                faces = np.vstack([faces, self._look_closely(image, proposal)])
        return _largest_first(faces)

    def _look_closely(self, image: Image, box: Boxes) -> Boxes:
        side = CONTEXT * box[2]
        view = crop_face(image, (box[0], box[1], side), self.close_size)
        faces = _to_frame(self._confirm(view), view, box[:2], side / self.close_size)
        return faces[same_face(faces, box)][:1]


class _Cascade(_Finder):
    """The cascade only knows upright faces, so it is also shown the picture rotated."""

    name = "Haar cascade"
    close_size = 88

    WIDE_TILTS = (0, 30, -30)
    CLOSE_TILTS = (0, 22, -22, 44, -44)
    CLOSE_SIDES = (33, 60)
    # Votes are overlapping windows that fired.
    MIN_VOTES = 4
    SURE_VOTES = 15
    # The crop in terms of the cascade's own square.
    SIDE, DROP = 0.96, 0.01

    def __init__(self, content: bytes) -> None:
        storage = cv2.FileStorage(content.decode(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())

    def _propose(self, view: Image, quick: bool) -> Boxes:
        grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
        scans = [self._scan(grey, tilt, 1.2, (28 if tilt else 0, 0), 2) for tilt in self.WIDE_TILTS]
        return np.vstack([boxes for boxes, _ in scans])

    def _confirm(self, view: Image) -> Boxes:
        grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
        best, most = NO_BOXES, 0
        for tilt in self.CLOSE_TILTS:
            boxes, votes = self._scan(grey, tilt, 1.1, self.CLOSE_SIDES, self.MIN_VOTES)
            if votes > most:
                best, most = boxes, votes
            if most >= self.SURE_VOTES:
                break
        return best

    def _scan(
        self, grey: MatLike, tilt: float, growth: float, sides: tuple[int, int], min_votes: int
    ) -> tuple[Boxes, int]:
        """The faces at one tilt in degrees, best first, and the votes of the best."""
        height, width = grey.shape
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
        turned = cv2.warpAffine(grey, turn, (width, height))
        squares, votes = self._cascade.detectMultiScale2(
            turned, growth, min_votes - 1, minSize=(sides[0],) * 2, maxSize=(sides[1],) * 2
        )
        if not len(squares):
            return NO_BOXES, 0
        left, top, side, _ = np.array(squares)[np.lexsort((*np.array(squares).T, votes))[::-1]].T
        centres = np.stack([left + side / 2, top + side * (0.5 + self.DROP), np.ones(len(side))])
        x, y = cv2.invertAffineTransform(turn) @ centres
        return np.stack([x, y, side * self.SIDE], axis=1), max(votes)


class _YuNet(_Finder):
    name = "YuNet"
    close_size = 128

    PROPOSE_SCORE = 0.5
    CONFIRM_SCORE = 0.7
    # The width and height of YuNet's rectangle, and the eyes' row, as shares of the crop's side.
    WIDTH, HEIGHT, EYE_ROW = 0.80, 1.12, 0.37

    def __init__(self, content: bytes) -> None:
        with _quiet_opencv():
            self._net = cv2.FaceDetectorYN.create(
                "onnx", np.frombuffer(content, np.uint8), np.empty(0, np.uint8), (32, 32)
            )

    def _propose(self, view: Image, quick: bool) -> Boxes:
        return self._detect(view, self.PROPOSE_SCORE)

    def _confirm(self, view: Image) -> Boxes:
        return self._detect(view, self.CONFIRM_SCORE)

    def _detect(self, view: Image, min_score: float) -> Boxes:
        self._net.setInputSize(view.shape[1::-1])
        self._net.setScoreThreshold(min_score)
        _, faces = self._net.detect(cv2.cvtColor(view, cv2.COLOR_RGB2BGR))
        if faces is None:
            return NO_BOXES
        # A row is a rectangle, then the points of two eyes, the nose and two mouth corners.
        side = np.sqrt(faces[:, 2] / self.WIDTH * faces[:, 3] / self.HEIGHT)[:, None]
        eyes = (faces[:, 4:6] + faces[:, 6:8]) / 2
        down = (faces[:, 10:12] + faces[:, 12:14]) / 2 - eyes
        down /= np.maximum(np.linalg.norm(down, axis=1, keepdims=True), 1)
        # The box hangs from the eyes, which stay put when the jaw drops.
        return np.hstack([eyes + (0.5 - self.EYE_ROW) * side * down, side])


def _to_frame(boxes: Boxes, view: Image, centre: np.typing.ArrayLike, step: float) -> Boxes:
    """Boxes in a view around `centre`, as boxes in the frame."""
    height, width = view.shape[:2]
    return ((boxes - (width / 2, height / 2, 0)) * step + np.append(centre, 0)).astype(np.float32)


def _largest_first(boxes: Boxes) -> Boxes:
    return boxes[np.argsort(-boxes[:, 2], kind="stable")]


@contextmanager
def _quiet_opencv() -> Iterator[None]:
    """OpenCV 5 warns about its choice of engine whenever it loads a network."""
    level = cv2.utils.logging.getLogLevel()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
