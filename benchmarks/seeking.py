"""Stepping backward and jumping in long-GOP 1080p H.264: our reader beside OpenCV's."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader
from tests.numbered_clips import draw_number, read_number, write_clip

FRAMES, GOP, SIZE = 500, 250, (1920, 1080)
# The steps span more than a cacheful, so that they include the pauses to refill it.
STEPS = list(range(430, 330, -1))
JUMPS = np.random.default_rng(0).integers(FRAMES, size=20).tolist()
# OpenCV keeps nothing between seeks, so a sample of the steps gives its mean.
OPENCV_STRIDE = 10


def run() -> list[tuple[str, float, float]]:
    """(what, our seconds, OpenCV's seconds), each a mean per frame shown."""
    with tempfile.TemporaryDirectory() as folder:
        path = _write(Path(folder) / "long_gop.mp4")
        return [
            ("Step back one frame", _ours(path, STEPS), _opencv(path, STEPS[5::OPENCV_STRIDE])),
            ("Jump to a random frame", _ours(path, JUMPS), _opencv(path, JUMPS)),
        ]


def _write(path: Path) -> Path:
    def draw(number: int, size: tuple[int, int]) -> np.ndarray:
        return cv2.resize(draw_number(number, (240, 135)), size)

    options = {"preset": "superfast", "x264-params": f"keyint={GOP}:scenecut=0"}
    return write_clip(path, FRAMES, size=SIZE, options=options, draw=draw)


def _ours(path: Path, frames: list[int]) -> float:
    with open_reader(path, index_media(path)) as reader:
        return _mean_seconds(reader.read, frames)


def _opencv(path: Path, frames: list[int]) -> float:
    capture = cv2.VideoCapture(str(path))
    try:
        return _mean_seconds(partial(_seek_and_read, capture), frames)
    finally:
        capture.release()


def _seek_and_read(capture: cv2.VideoCapture, frame: int) -> np.ndarray:
    capture.set(cv2.CAP_PROP_POS_FRAMES, frame)
    return capture.read()[1]


def _mean_seconds(read: Callable[[int], np.ndarray], frames: list[int]) -> float:
    start = time.perf_counter()
    shown = [read_number(read(frame)) for frame in frames]
    seconds = time.perf_counter() - start
    if shown != frames:
        raise RuntimeError(f"Asked for frames {frames} and was shown {shown}.")
    return seconds / len(frames)
