"""The steady square crop: smoothing a track's boxes, and cutting a box out of a frame.

A box is (centre x, centre y, side) in pixels of the full frame, whose top left corner is (0, 0).
"""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Image = NDArray[np.uint8]
Boxes = NDArray[np.float32]

# A track's fourth column holds FRESH where a box owes nothing to the frame before it.
MISSED = 3
FRESH = -1.0

# Gaussian widths in frames, for x, y and side: about 4 and 15 frames at half height.
SIGMAS = np.array([1.5, 1.5, 6.0])
RADIUS = 18
# A step this large between two frames, as a share of the side, is a cut.
CUT_STEP = np.array([0.4, 0.4, 0.2])
# Four bilinear samples per output pixel cover this many source pixels without aliasing.
MAX_STEP = 3.0


def steady_boxes(rows: NDArray[np.float32]) -> Boxes:
    """Smooth a track's raw boxes into (n, 3), never across a gap or a cut; NaN stays NaN."""
    raw = rows[:, :3].astype(np.float64)
    starts = np.ones(len(raw), bool)
    # NaN compares false, so a gap also starts a new run.
    starts[1:] = ~(np.abs(np.diff(raw, axis=0)) <= CUT_STEP * raw[1:, 2:]).all(axis=1)
    if rows.shape[1] > MISSED:
        starts |= rows[:, MISSED] == FRESH
    run = np.cumsum(starts)

    known = np.nan_to_num(raw)
    total, weights = raw.copy(), np.ones_like(raw)
    for lag in range(1, RADIUS + 1):
        weight = (run[lag:] == run[:-lag])[:, None] * np.exp(-0.5 * (lag / SIGMAS) ** 2)
        total[lag:] += weight * known[:-lag]
        total[:-lag] += weight * known[lag:]
        weights[lag:] += weight
        weights[:-lag] += weight
    return (total / weights).astype(np.float32)


def crop_face(image: Image, box: ArrayLike, size: int) -> Image:
    """Cut the box out as size × size pixels, replicating the frame's edges where it sticks out."""
    x, y, side = np.asarray(box, np.float64)[:3]
    return resample(image, (x, y), side / size, (size, size))


def resample(
    image: Image, centre: tuple[float, float], step: float, size: tuple[int, int]
) -> Image:
    """An anti-aliased view of (width, height) pixels around `centre`, `step` pixels apart."""
    corner = np.array(centre) - np.array(size) * step / 2
    halvings = max(0, math.ceil(math.log2(step / MAX_STEP)))
    cell = 2 ** min(halvings, min(image.shape[:2]).bit_length() - 1)

    # Only the region in view is shrunk. Its cells are fixed to the frame, not to the view,
    # or a still face would shimmer as the box moves.
    cells = np.array(image.shape[1::-1]) // cell
    low = np.clip(corner // cell - 1, 0, cells - 1).astype(int) * cell
    high = np.clip((corner + np.array(size) * step) // cell + 2, 1, cells).astype(int) * cell
    region: cv2.typing.MatLike = image[low[1] : high[1], low[0] : high[0]]
    for _ in range(cell.bit_length() - 1):
        region = _halve(region)

    scale = step / cell / 2
    left, top = (corner - low) / cell + scale / 2 - 0.5
    doubled = cv2.warpAffine(
        region,
        np.array([[scale, 0, left], [0, scale, top]]),
        (2 * size[0], 2 * size[1]),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(_halve(doubled), np.uint8)


def _halve(image: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
