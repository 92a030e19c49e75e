"""The frames that analysis skips while a study keeps to its trials."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.spans import Stretch
from faceau_gui.store.records import Media
from faceau_gui.study.faces.blocks import BLOCK_FRAMES

KEEP_TO_TRIALS = "keep_to_trials"

_BITS = 32
_FRAMES_PER_BIT = BLOCK_FRAMES // _BITS
ALL = 2**_BITS - 1
"""A block's skips are a number with a bit for every few frames. This one skips them all."""

_MARGIN_SECONDS = 0.2  # so that an event at a trial's edge is seen as it would be otherwise
_OPENING_SECONDS, _GLIMPSE_SECONDS = 1.0, 0.5


def block_skips(media: Media, needed: Sequence[Stretch], frames: Iterable[int]) -> list[int]:
    """For each block. `frames` are those that a coder chose, such as the neutral one.

    The opening is looked at too, as it decides whom to follow. So are a few glimpses, which show
    the face at rest where the trials do not, and whose places no trial changes.
    """
    blocks = -(-media.frame_count // BLOCK_FRAMES)
    fps = 0 if media.stills else media.fps
    margin = round(_MARGIN_SECONDS * fps)
    stretches = [(a - margin, b + margin) for a, b in (*needed, *((n, n) for n in frames))]
    if fps:
        glimpses = range(0, media.frame_count, BLOCK_FRAMES * math.isqrt(blocks))
        stretches += [(first, first + int(_GLIMPSE_SECONDS * fps)) for first in glimpses]
        stretches.append((0, int(_OPENING_SECONDS * fps)))
    skipped = np.ones(blocks * _BITS, bool)
    for first, last in stretches:
        skipped[max(0, first) // _FRAMES_PER_BIT : last // _FRAMES_PER_BIT + 1] = False
    return np.packbits(skipped, bitorder="little").view("<u4").tolist()


def skips_from(offset: int) -> int:
    """Those of a block that is skipped from this frame on."""
    return ALL << offset // _FRAMES_PER_BIT & ALL


def skipped_frames(skips: Sequence[int]) -> NDArray[np.bool_]:
    """For every frame of these whole blocks."""
    bits = np.unpackbits(np.array(skips, "<u4").view(np.uint8), bitorder="little")
    return bits.astype(bool).repeat(_FRAMES_PER_BIT)
