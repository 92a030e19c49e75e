"""Clips and images with the frame number drawn in as bars, and reading that number back."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from faceau_gui.media.correcting import deinterlaced

BITS = 12


def draw_number(number: int, size: tuple[int, int] = (96, 64)) -> np.ndarray:
    """RGB with the number in binary across the top half, over a texture that slides."""
    width, height = size
    y, x = np.ogrid[:height, :width]
    phases = np.array([0, 2, 4])
    waves = np.sin((x + 2 * number)[..., None] / 5 + phases) * np.cos((y + number)[..., None] / 7)
    picture = (128 + 90 * waves).astype(np.uint8)
    picture[: height // 2] = 255 * (number >> (x * BITS // width) & 1)[..., None]
    return picture


def read_number(picture: np.ndarray) -> int:
    height, width, _ = picture.shape
    centres = ((np.arange(BITS) + 0.5) * width / BITS).astype(int)
    return int((picture[height // 4, centres].mean(axis=1) > 127) @ (1 << np.arange(BITS)))


def write_clip(
    path: Path,
    count: int = 60,
    *,
    codec: str = "libx264",
    size: tuple[int, int] = (96, 64),
    fps: int | Fraction = 25,
    pix_fmt: str = "yuv420p",
    options: dict[str, str] | None = None,
    milliseconds: Sequence[int] | None = None,
    first_pts: int = 0,
    draw: Callable[[int, tuple[int, int]], np.ndarray] = draw_number,
    prepare: Callable[[av.VideoStream], object] | None = None,
    muxer_options: dict[str, str] | None = None,
) -> Path:
    """Encode `count` frames; the suffix picks the container.

    `milliseconds` gives each frame's time, for a variable rate. `first_pts` is in frames, and in
    MP4 a negative one makes an edit list. `prepare` may set up the stream before encoding.
    """
    tick = 1 / Fraction(fps) if milliseconds is None else Fraction(1, 1000)
    with av.open(path, "w", container_options=muxer_options) as container:
        stream = container.add_stream(codec, rate=fps, options=options)
        stream.width, stream.height = size
        stream.pix_fmt = pix_fmt
        stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        for number in range(count):
            frame = av.VideoFrame.from_ndarray(draw(number, size), format="rgb24")
            frame.pts = first_pts + number if milliseconds is None else milliseconds[number]
            frame.time_base = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def decode_plainly(path: Path) -> list[np.ndarray]:
    """Every picture in order with no seeking: what defines frame n."""
    pictures = []
    with av.open(path) as container:
        for packet in container.demux(video=0):
            try:
                for frame in packet.decode():
                    whole = deinterlaced(frame) if frame.interlaced_frame else frame
                    pictures.append(whole.to_ndarray(format="rgb24"))
            except av.InvalidDataError:
                continue
    return pictures
