"""Scientific cameras put 10 or 12 bits in a 16-bit file, which then looks almost black."""

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

FULL_BITS, _FEWEST_BITS = 16, 8
# The brightest few pixels may be a sensor's faults.
_BRIGHT = 0.999
_SAMPLED_ROWS, _SAMPLED_FRAMES = 200, 12


def is_deep(form: av.VideoFormat | None) -> bool:
    """Only grey and RGB hold a sensor's own numbers."""
    if form is None or form.components[0].bits != FULL_BITS or "f16" in form.name:
        return False
    return form.is_rgb or form.name.startswith(("gray", "ya"))


def bits_used(picture: av.VideoFrame) -> int:
    """How many of its 16 bits a picture needs, or 0 if it has another depth."""
    if not is_deep(picture.format):
        return 0
    pixels = VideoReformatter().reformat(picture, format="rgb48le").to_ndarray()
    step = max(picture.height // _SAMPLED_ROWS, 1)
    return max(int(np.quantile(pixels[::step, ::step], _BRIGHT)).bit_length(), _FEWEST_BITS)


def frames_to_sample(count: int) -> list[int]:
    """For media that version 0.2.0 added, which stored no `bits`. They are the same every time."""
    return sorted(set(np.linspace(0, count - 1, _SAMPLED_FRAMES, dtype=int).tolist()))


def stretched(rgb48: cv2.typing.MatLike, bits: int) -> NDArray[np.uint8]:
    return np.asarray(cv2.convertScaleAbs(rgb48, alpha=255 / (2**bits - 1)), np.uint8)
