"""Clips in which a white frame and a beep begin together, and finding the beeps again."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

FPS, PITCH, BEEP = 25, 1000, 0.12
FLASHES = (0.6, 2.0, 3.4)


def write_beep_clip(
    path: Path,
    video: str = "libx264",
    audio: str = "aac",
    *,
    seconds: float = 4,
    flashes: Sequence[float] = FLASHES,
    sound: Sequence[tuple[float, float]] | None = None,
    first: float = 0,
    rate: int = 48_000,
    layout: str = "stereo",
) -> Path:
    """The suffix picks the container. `first` is the first picture's stamp, in seconds.

    `flashes` and the stretches that have `sound` count from that picture. In MP4, negative
    stamps make an edit list that hides them.
    """
    with av.open(path, "w") as container:
        pictures = container.add_stream(video, rate=FPS, options={"g": "12", "bf": "2"})
        pictures.width, pictures.height, pictures.pix_fmt = 64, 48, "yuv420p"
        track = container.add_stream(audio, rate=rate, layout=layout)
        packets = []
        for number in range(round(seconds * FPS)):
            white = any(number == round(flash * FPS) for flash in flashes)
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 255 * white, np.uint8), "rgb24")
            frame.pts, frame.time_base = round(first * FPS) + number, Fraction(1, FPS)
            packets += pictures.encode(frame)
        packets += pictures.encode(None)
        for begin, end in sound or [(0, seconds)]:
            size = track.codec_context.frame_size or 1024
            for at in range(round(begin * rate), round(end * rate) - size + 1, size):
                times = (at + np.arange(size)) / rate
                loud = sum((flash <= times) & (times < flash + BEEP) for flash in flashes)
                wave = (16_000 * loud * np.sin(2 * np.pi * PITCH * times)).astype(np.int16)
                frame = av.AudioFrame.from_ndarray(wave[None], "s16", "mono")
                frame.rate, frame.time_base = rate, Fraction(1, rate)
                frame.pts = round(first * rate) + at
                packets += track.encode(frame)
        packets += track.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def beeps(samples: np.ndarray, rate: int = 48_000) -> np.ndarray:
    """The seconds into (count, channels) samples at which each beep begins."""
    loud = np.flatnonzero(np.abs(samples[:, 0]) > 4000)
    return loud[np.diff(loud, prepend=-rate) > rate // 10] / rate
