"""Which frames are worth embedding, and how to fill in the ones between."""

import cv2
import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import runs

TOLERANCE = 0.2
"""The largest error allowed in any small patch, as a share of the face's contrast."""
GHOSTING, STILL = 1.5, 0.08
"""A cross-fade shows a moving head twice, though its features move smoothly. So where the whole
face changes by more than STILL of its contrast, GHOSTING times the excess is forgiven. Speech and
blinks alone earn nothing: forgiving them cost over a point of F1 on unseen people."""
LONGEST_GAP = 12
_PATCH = 4
_LEAST_CONTRAST = 10.0


def select_keyframes(thumbnails: NDArray[np.uint8], has_face: NDArray[np.bool_]) -> list[int]:
    """Frames such that a cross-fade between neighbouring ones looks like every frame between.

    Each stretch is split at the frame that the cross-fade explains worst, so a blink is kept
    however short it is.
    """
    faces = thumbnails.astype(np.float32)
    stretches = runs(has_face)
    keep = {frame for stretch in stretches for frame in stretch}
    while stretches:
        first, last = stretches.pop()
        if last - first < 2:
            continue
        share = np.linspace(0, 1, last - first + 1, dtype=np.float32)[1:-1, None, None]
        change = faces[last] - faces[first]
        error = faces[first] + share * change - faces[first + 1 : last]
        worst = patch_sizes(error, _PATCH).max((1, 2))
        spread = max(float(faces[first].std()), _LEAST_CONTRAST)
        moved = max(0, float(np.abs(change).mean()) / spread - STILL)
        if worst.max() > (TOLERANCE + GHOSTING * moved) * spread:
            split = first + 1 + int(worst.argmax())
        elif last - first > LONGEST_GAP:
            split = (first + last) // 2
        else:
            continue
        keep.add(split)
        stretches += [(first, split), (split, last)]
    return sorted(keep)


def patch_sizes(images: NDArray[np.float32], patch: int) -> NDArray[np.float32]:
    """The mean absolute value in each square of `patch` pixels, which must tile the images."""
    count, height, width = images.shape
    column, cells = np.abs(images).reshape(-1, width), (width // patch, count * height // patch)
    means = cv2.resize(column, cells, interpolation=cv2.INTER_AREA)
    return np.reshape(means, (count, -1, cells[0]))


def contrast(face: NDArray[np.float32]) -> float:
    """Of the middle of a grey crop, or a bright wall would hide what a dark face does."""
    margin = len(face) // 6
    return max(float(face[margin:-margin, margin:-margin].std()), _LEAST_CONTRAST)


def interpolate(
    keyframes: NDArray[np.int64], values: NDArray[np.floating], frames: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Rows of `values`, one per keyframe, blended linearly for `frames`."""
    position = np.interp(frames, keyframes, np.arange(len(keyframes)))
    before = position.astype(np.int64)
    after = np.minimum(before + 1, len(keyframes) - 1)
    share = (position - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    return (1 - share) * values.take(before, 0) + share * values.take(after, 0)
