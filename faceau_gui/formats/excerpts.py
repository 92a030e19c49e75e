"""An event to show to others: a video clip, or a strip of its pictures."""

import textwrap
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from faceau_gui.files import replacing
from faceau_gui.formats.figures import drawing

Picture = NDArray[np.uint8]
_TICK = Fraction(1, 90_000)
_STRIP_INCHES = 3.2


def write_clip(
    path: Path,
    pictures: Iterable[Picture],
    edges: NDArray[np.float64],
    sound: Iterable[NDArray[np.int16]] | None,
    sample_rate: int,
) -> None:
    """H.264 in MP4. Picture n lasts from edge n to edge n + 1, in seconds. Sound is stereo."""
    ticks = np.round((edges - edges[0]) / float(_TICK)).astype(int).tolist()
    lengths = dict(zip(ticks, np.diff(ticks).tolist(), strict=False))
    rate = Fraction(len(lengths) / (edges[-1] - edges[0])).limit_denominator(1001)
    # FFmpeg takes the start of a relative path such as `take:1/a.mp4` for a protocol.
    with replacing(path) as draft, av.open(draft.absolute(), "w") as container:
        video = container.add_stream("libx264", rate, {"crf": "16", "bf": "0"})
        video.codec_context.time_base, video.pix_fmt = _TICK, "yuv420p"
        audio = None if sound is None else container.add_stream("aac", sample_rate)

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in video.encode(frame):
                packet.duration = lengths[packet.pts or 0]
                container.mux(packet)

        for tick, picture in zip(ticks, pictures, strict=False):
            if tick == 0:  # players need an even size
                video.height, video.width = (size + size % 2 for size in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = tick, _TICK
            encode(frame)
        encode(None)
        if audio is not None:
            for samples in filter(len, sound or ()):
                piece = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
                piece.sample_rate = sample_rate
                container.mux(audio.encode(piece))
            container.mux(audio.encode(None))


def write_strip(path: Path, title: str, panels: Sequence[tuple[str, Picture]]) -> None:
    height, width = panels[0][1].shape[:2]
    scale = _STRIP_INCHES / max(height, width)
    size = max(4, len(panels) * width * scale), height * scale + 0.8
    with drawing(path, *size, dpi=200) as figure:
        figure.suptitle(textwrap.fill(title, int(10 * size[0])), weight="bold")
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (caption, picture) in zip(row, panels, strict=True):
            axes.imshow(picture)
            axes.set(xlabel=caption, xticks=[], yticks=[], frame_on=False)
