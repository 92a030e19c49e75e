"""A time for every frame, from timestamps that may be missing, repeated or out of order."""

import numpy as np
from numpy.typing import NDArray

Stamps = NDArray[np.float64]

# A clock that goes back by more frames than a codec can reorder has started again.
_RESTART_FRAMES = 16


def frame_stamps(pts: Stamps, dts: Stamps, packets: NDArray[np.int64], step: float) -> Stamps:
    """Strictly increasing stamps from 0, for the frames that come from `packets`.

    `pts` and `dts` hold one stamp per packet, NaN for none. `step` is a frame's nominal length.
    """
    stored = np.sort(packets)
    # A file that stamps packets in stored order, as AVI does, means its n-th stamp for frame n.
    for stamps in (pts[packets], pts[stored], dts[stored]):
        if np.isfinite(stamps[0]) and (np.diff(stamps) > 0).all():
            return stamps - stamps[0]
    return _mended(pts[packets], step)


def _mended(stamps: Stamps, step: float) -> Stamps:
    """Keep the stamps that make sense, and space the other frames evenly between them."""
    frames = np.arange(len(stamps), dtype=np.float64)
    known, stamps = frames[np.isfinite(stamps)], stamps[np.isfinite(stamps)]
    if not len(known):
        return frames * step
    steps = np.diff(stamps)
    restarts = steps < -_RESTART_FRAMES * step
    stamps[1:] += np.cumsum(np.where(restarts, np.diff(known) * step - steps, 0))
    rising = np.append(True, stamps[1:] > np.maximum.accumulate(stamps)[:-1])
    known, stamps = known[rising], stamps[rising]
    beyond = frames - np.clip(frames, known[0], known[-1])
    mended = np.interp(frames, known, stamps) + beyond * step
    return mended - mended[0]
