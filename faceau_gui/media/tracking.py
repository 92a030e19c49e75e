"""Following one person's face through a video, and finding the face in stills.

A track has one float32 row per frame. Rows are stored in project files, so the columns are fixed:

    0-2  The raw box: centre x, centre y, side. NaN where there is no face.
    3    Seconds for which the finder has missed the face and optical flow alone has carried the
         box. 0 while the finder sees it; -1 where the box owes nothing to the frame before (a
         still, a cut, the end of a gap). NaN without a box.
    4-5  Where the nearest other face was last seen: x, y. NaN if the person is alone.
"""

from collections.abc import Callable, Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from faceau_gui.media.crops import FRESH, MISSED, Boxes, Image, crop_face
from faceau_gui.media.finders import NO_BOXES, QUICK_MIN_SIDE, FaceFinder

Rows = NDArray[np.float32]
Watch = Callable[[Image | None, Rows], None]
"""Is given each image with its row, in order, once that box will not change."""

COLUMNS = 6
BOX, OTHER = slice(0, 3), slice(4, 6)

CHECK_SECONDS = 0.2
# While the face is lost, this many frames wait for each search, and are then tracked backwards.
SEARCH_FRAMES = 6
# Another person is forgotten after this long out of sight, while the chosen one is in sight.
FORGET_SECONDS = 30.0
# With others about, a face is only taken for a person within this many sides of their last box.
REACH = 1.0

# The finder wobbles and follows expressions, so it only corrects a box that is off by more than
# SLACK (x, y and side, as shares of the side), and only by the share PULL at each check.
SLACK = np.array([0.03, 0.03, 0.05])
PULL = 0.4

# Optical flow runs on a patch of PATCH pixels, in which the box measures FACE.
PATCH, FACE = 96, 64
MIDDLE = (PATCH - 1) / 2
# Its points, from the box's centre, span forehead to nose: the jaw must not drag the box.
POINTS = FACE * np.mgrid[-0.3:0.3:6j, -0.35:0.15:5j].reshape(2, -1).T.astype(np.float32)
PAIRS = np.triu_indices(len(POINTS), 1)
# Below this correlation with the frame before, the flow has failed.
LIKE_PREVIOUS = 0.6
# The correlation with the face as last found that a carried box needs, after so many seconds.
CARRY_SECONDS, CARRY_LIKENESS = (0.0, 2.0, 10.0), (0.3, 0.5, 0.7)


def track_faces(
    images: Iterable[Image | None],
    finder: FaceFinder,
    earlier: Rows,
    fps: float,
    watch: Watch = lambda image, row: None,
) -> Rows:
    """One row per image, continuing the `earlier` rows. Depends on its arguments only."""
    tracker = _Tracker(finder, earlier, fps)
    unsettled: list[Image | None] = []

    def settle() -> None:
        while unsettled:
            watch(unsettled[0], tracker.rows[-len(unsettled)])
            del unsettled[0]

    for image in images:
        tracker.add(image)
        unsettled.append(image)
        if not tracker.waiting:
            settle()
    rows = tracker.finish()
    settle()
    return rows


def find_in_stills(
    images: Iterable[Image | None], finder: FaceFinder, near: Boxes | None = None
) -> Rows:
    """One row per unrelated still, with its largest face, or the one nearest to a place."""

    def find(image: Image) -> Boxes:
        faces = finder.find(image)
        return faces if near is None else faces[_distances(faces, near).argsort()]

    return _still_rows(images, find)


def whole_images(images: Iterable[Image | None]) -> Rows:
    """One row per image that already is a face crop."""

    def whole(image: Image) -> Boxes:
        height, width = image.shape[:2]
        return np.array([[width / 2, height / 2, max(width, height)]], np.float32)

    return _still_rows(images, whole)


def _still_rows(images: Iterable[Image | None], find: Callable[[Image], Boxes]) -> Rows:
    found = (NO_BOXES if image is None else find(image) for image in images)
    rows = [_row(faces[0] if len(faces) else None) for faces in found]
    return np.array(rows, np.float32).reshape(-1, COLUMNS)


def _row(box: Boxes | None, missed: float = FRESH) -> Rows:
    row = np.full(COLUMNS, np.nan, np.float32)
    if box is not None:
        row[BOX], row[MISSED] = box, missed
    return row


class _Tracker:
    """Decides whose face to follow, and searches for it while it is lost."""

    def __init__(self, finder: FaceFinder, earlier: Rows, fps: float) -> None:
        self.finder, self.fps = finder, fps
        self.rows: list[Rows] = []
        self.waiting: list[Image] = []
        self.searched = False
        self.follower: _Follower | None = None
        self.last_box: Boxes | None = None
        self.other = np.full(2, np.nan, np.float32)
        boxed = np.flatnonzero(np.isfinite(earlier[:, 0]))
        if len(boxed):
            self.last_box, self.other = earlier[boxed[-1], BOX], earlier[-1, OTHER]
            if boxed[-1] == len(earlier) - 1:
                self.follower = _Follower(finder, fps, self.last_box, earlier[-1, MISSED])
        window = max(1, round(FORGET_SECONDS * fps))
        recent = earlier[-window:]
        # Each sighting of the other person moves `other` a little.
        unseen = np.isfinite(recent[:, 0]) & (recent[:, OTHER] == self.other).all(axis=1)
        self.forget = unseen.sum() == window

    def add(self, image: Image | None) -> None:
        if image is None:
            self._search()
            self._append(None)
            return
        if self.follower:
            if self.follower.step(image):
                self.last_box = self.follower.box
                self._append(self.follower.box, self.follower.missed)
                return
            self._look_around()
            self.follower = None
        self.waiting.append(image)
        self._append(None)
        if not self.searched or len(self.waiting) == SEARCH_FRAMES:
            self._search()

    def finish(self) -> Rows:
        self._search()
        self._look_around()
        if self.rows:
            self.rows[-1][OTHER] = self.other
        return np.array(self.rows, np.float32).reshape(-1, COLUMNS)

    def _append(self, box: Boxes | None, missed: float = FRESH) -> None:
        self.rows.append(_row(box, missed))
        self.rows[-1][OTHER] = self.other

    def _look_around(self) -> None:
        """Note who else was in the last frame that showed the chosen person."""
        if self.follower and self.follower.image is not None:
            if self.forget:
                self.other, self.forget = np.full(2, np.nan, np.float32), False
            self._note_others(self.finder.find(self.follower.image), self.follower.box)

    def _note_others(self, faces: Boxes, box: Boxes) -> None:
        distances = _distances(faces, box)
        others = faces[distances.argsort()]
        if (distances < REACH * box[2]).any():
            others = others[1:]
        if len(others):
            self.other = others[0, :2]

    def _search(self) -> None:
        """Look for the person in the last waiting frame, and follow them back through the rest."""
        if not self.waiting:
            return
        *before, image = self.waiting
        small = self.last_box is not None and self.last_box[2] < QUICK_MIN_SIDE * max(image.shape)
        faces = self.finder.find(image, quick=self.searched and not small)
        self.waiting, self.searched = [], True
        box = self._choose(faces)
        if box is None:
            return
        self._note_others(faces, box)
        self.last_box = box
        self.follower = _Follower(self.finder, self.fps, box, FRESH, image)
        self.rows[-1][BOX], self.rows[-1][MISSED] = box, FRESH
        backwards = _Follower(self.finder, self.fps, box, FRESH, image)
        for age, earlier in enumerate(reversed(before), 1):
            if not backwards.step(earlier):
                break
            self.rows[-age][MISSED] = backwards.missed
            self.rows[-age - 1][BOX], self.rows[-age - 1][MISSED] = backwards.box, FRESH

    def _choose(self, faces: Boxes) -> Boxes | None:
        """The chosen person's box among the faces, unless it might be someone else's."""
        if not len(faces):
            return None
        if self.last_box is None:
            return faces[0]
        from_home = _distances(faces, self.last_box)
        if np.isfinite(self.other).all():
            # The other person is followed too, in case they move into the empty place.
            from_other = _distances(faces, self.other)
            nearest = from_other.argmin()
            if from_other[nearest] < max(from_home[nearest], REACH * faces[nearest, 2]):
                self.other, from_home[nearest] = faces[nearest, :2], np.inf
        elif len(faces) == 1:
            return faces[0]
        else:
            self._note_others(faces, self.last_box)
        at_home = from_home.min() < REACH * self.last_box[2]
        return faces[from_home.argmin()] if at_home else None


class _Follower:
    """Carries a box from frame to frame by optical flow, and checks it with the finder."""

    def __init__(
        self, finder: FaceFinder, fps: float, box: Boxes, missed: float, image: Image | None = None
    ) -> None:
        self.finder, self.fps = finder, fps
        self.box, self.missed, self.image = box, float(missed), image
        self.until_check = CHECK_SECONDS * fps
        self.patch = self.found_patch = None if image is None else _patch(image, box)

    def step(self, image: Image) -> bool:
        """Move on to the image; false, keeping the last box and image, if the face is gone."""
        box = self.box if self.patch is None else _flow(self.patch, image, self.box)
        patch = _patch(image, self.box if box is None else box)
        missed = self.missed + 1 / self.fps if self.missed > 0 else 0.0
        if self.found_patch is None:
            # A block's first frame has no earlier picture to tell a cut by, so a face that the
            # finder saw until now and sees no more is taken to be gone.
            can_carry = self.missed > 0 or np.isnan(self.missed)
        else:
            needed = np.interp(missed, CARRY_SECONDS, CARRY_LIKENESS, right=np.inf)
            can_carry = _likeness(patch, self.found_patch) >= needed

        self.until_check -= 1
        if box is None or not can_carry or self.patch is None or self.until_check <= 0:
            self.until_check = CHECK_SECONDS * self.fps
            faces = self.finder.find(image, self.box if box is None else box)
            if len(faces):
                box, missed = (faces[0], FRESH) if box is None else (_pulled(box, faces[0]), 0.0)
                patch = self.found_patch = _patch(image, box)
            elif box is not None and can_carry:
                missed = max(missed, 1 / self.fps)
                self.found_patch = patch if self.found_patch is None else self.found_patch
            else:
                return False
        if (box[:2] < 0).any() or (box[:2] > image.shape[1::-1]).any():
            return False
        self.box, self.missed, self.image, self.patch = box, missed, image, patch
        return True


def _distances(faces: Boxes, point: Boxes) -> NDArray[np.float32]:
    return np.hypot(*(faces[:, :2] - point[:2]).T)


def _pulled(box: Boxes, found: Boxes) -> Boxes:
    error, slack = found - box, SLACK * box[2]
    return (box + PULL * (error - np.clip(error, -slack, slack))).astype(np.float32)


def _patch(image: Image, box: Boxes) -> Image:
    view = crop_face(image, box * (1, 1, PATCH / FACE), PATCH)
    return np.asarray(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY))


def _likeness(patch: Image, other: Image, shift: tuple[float, float] = (0, 0)) -> float:
    """The correlation of the faces in two patches, the second one displaced by `shift`."""
    first = cv2.getRectSubPix(patch, (FACE, FACE), (MIDDLE, MIDDLE))
    second = cv2.getRectSubPix(other, (FACE, FACE), (MIDDLE + shift[0], MIDDLE + shift[1]))
    a, b = (np.ravel(face) - face.mean() for face in (first, second))
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1))


def _flow(patch: Image, image: Image, box: Boxes) -> Boxes | None:
    """Where the box, whose patch in the frame before is given, has gone; None if nowhere."""
    now = _patch(image, box)
    start = POINTS + MIDDLE
    end, _, _ = cv2.calcOpticalFlowPyrLK(
        patch, now, start, start.copy(), winSize=(15, 15), maxLevel=2
    )
    moved = np.asarray(end, np.float32) - MIDDLE
    # Medians let a blink or a finger move a minority of the points.
    before, after = (np.hypot(*(p[PAIRS[0]] - p[PAIRS[1]]).T) for p in (POINTS, moved))
    scale = np.median(after / before)
    dx, dy = np.median(moved - scale * POINTS, axis=0)
    if max(abs(dx), abs(dy)) > FACE / 2 or _likeness(patch, now, (dx, dy)) < LIKE_PREVIOUS:
        return None
    return (box + box[2] * np.array([dx / FACE, dy / FACE, scale - 1])).astype(np.float32)
