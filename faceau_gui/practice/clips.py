"""Writes a synthetic person acting a script as a video file."""

from collections.abc import Sequence
from pathlib import Path

import av
import cv2
import numpy as np

from faceau_gui.files import replacing
from faceau_gui.practice.person import make_person
from faceau_gui.practice.scene import film
from faceau_gui.practice.script import ScriptedEvent, expressions
from faceau_gui.progress import Progress, silent

# One thread, because x264's output depends on its thread count.
_ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "21", "deblock": "0:0", "threads": "1"}


def write_clip(
    path: Path,
    person: int,
    events: Sequence[ScriptedEvent],
    frames: int,
    *,
    fps: int = 25,
    size: tuple[int, int] = (640, 480),
    motion: float = 1.0,
    light: float = 1.0,
    strength: float = 1.0,
    progress: Progress = silent,
) -> None:
    """Write an H.264 MP4 of `size` (width, height). If cancelled, it leaves `path` as it was.

    `person` seeds the identity, room, lighting and head movement. `motion` scales the movement of
    head and eyes and the drift of the light: 0 is still. `light` scales that drift again, and
    `strength` scales every AU but the blink.
    """
    if frames < 1 or any(length < 2 or length % 2 for length in size):
        raise ValueError(f"A clip needs frames and an even size, not {frames} frames of {size}")
    acting = expressions(events, frames, strength)
    pictures = film(make_person(person), acting, size, fps, motion, light)
    with replacing(path) as draft, draft.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate=fps, options=_ENCODER_OPTIONS)
        stream.width, stream.height = size
        stream.codec_context.gop_size = fps
        for done, picture in enumerate(pictures):
            progress(f"Drawing {path.name}", done, frames)
            _mark_synthetic(picture)
            planes: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())
        progress(f"Drawing {path.name}", frames, frames)


def _mark_synthetic(picture: np.ndarray) -> None:
    unit = min(picture.shape[:2]) / 480
    corner = round(12 * unit), round(24 * unit)
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(picture, "SYNTHETIC", corner, font, 0.45 * unit, (70, 74, 80), 1, cv2.LINE_AA)
