"""Any frame of a video, by going on from the last one, from a cache, or from a keyframe."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.media.decoding import fingerprint
from faceau_gui.media.depth import bits_used, frames_to_sample
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.pictures import Orientation, Renderer
from faceau_gui.media.seeking import Seeker

# Pictures are cached as decoded, which is half the size of RGB: about 85 frames of 1080p.
CACHE_BYTES = 256 << 20
# Within this many frames a move is a step; further, it is a jump.
_NEAR = 12
# By fingerprint, as the player and the analysis open a video again and again.
_SAMPLED_BITS: dict[str, int] = {}


class _Run:
    """The pictures that follow one seek."""

    def __init__(self, key: int, pictures: Iterator[tuple[int, av.VideoFrame]]) -> None:
        self.key = key
        self.position = 0
        self.gave_any = False
        self._pictures = pictures
        self._ahead: tuple[int, av.VideoFrame] | None = None

    def up_to(self, frame: int) -> Iterator[tuple[int, av.VideoFrame]]:
        self.position = frame + 1
        while item := self._ahead or next(self._pictures, None):
            self._ahead = item if item[0] > frame else None
            if self._ahead:
                return
            self.gave_any = True
            yield item
            if item[0] == frame:
                return


class VideoSource:
    def __init__(self, path: Path, index: MediaIndex) -> None:
        if fingerprint(path) != index.fingerprint:
            raise FaceauError(f"{path} is not the video that was added: its content differs.")
        orientation = Orientation(*map(bool, index.seek["orientation"]))
        self._seeker = Seeker(path, index)
        self._run: _Run | None = None
        self._cache: OrderedDict[int, av.VideoFrame] = OrderedDict()
        self._cached_bytes = 0
        self._last = 0
        self._render = Renderer(
            index.width,
            index.height,
            orientation,
            interlaced=self._seeker.interlaced,
            bits=self._bits(index),
            shape_of=self._seeker.shapes,
        )

    def picture(self, frame: int, *, keep: bool) -> NDArray[np.uint8] | None:
        picture = self._decoded(frame, keep)
        return None if picture is None else self._render(picture)

    def name(self, frame: int) -> str:
        return f"frame {frame}"

    def close(self) -> None:
        self._run = None
        self._cache.clear()
        self._seeker.close()

    def _bits(self, index: MediaIndex) -> int:
        if "bits" in index.seek or not self._seeker.deep:
            return int(np.max(index.seek.get("bits", 0), initial=0))
        if index.fingerprint not in _SAMPLED_BITS:
            sample = (self._decoded(frame, False) for frame in frames_to_sample(len(index.times)))
            _SAMPLED_BITS[index.fingerprint] = max(map(bits_used, filter(None, sample)), default=0)
        return _SAMPLED_BITS[index.fingerprint]

    def _decoded(self, frame: int, keep: bool) -> av.VideoFrame | None:
        picture = self._cache.get(frame)
        if picture is None and not self._seeker.careful:
            with suppress(av.FFmpegError):
                picture = self._decode(frame, keep)
            if picture is None:
                self._run = None
                self._seeker.reopen(careful=True)
        picture = picture or self._decode(frame, keep)
        self._last = frame
        return picture

    def _decode(self, frame: int, keep: bool) -> av.VideoFrame | None:
        # Taken out while in use, so that a run which raised is not used again.
        run, self._run = self._run, None
        key = self._seeker.key_before(frame)
        if not run or run.position > frame or self._seeker.key_before(run.position + _NEAR) < key:
            run = self._start(key, frame)
        while True:
            found = None
            for number, picture in run.up_to(frame):
                found = picture if number == frame else None
                if keep:
                    self._remember(number, picture)
            # Some keyframes are false or damaged, so try from twice as far back.
            if found or run.key == 0 or (run.key < key and run.gave_any):
                self._run = run
                return found
            run = self._start(max(2 * run.key - key - 1, 0), frame)

    def _start(self, key: int, frame: int) -> _Run:
        # Someone who is stepping back will go on doing so, and needs all that the cache can hold.
        stepping_back = 0 < self._last - frame <= _NEAR and self._cache
        wanted = CACHE_BYTES * len(self._cache) // self._cached_bytes if stepping_back else _NEAR
        return _Run(key, self._seeker.pictures(key, frame - wanted))

    def _remember(self, frame: int, picture: av.VideoFrame) -> None:
        if frame in self._cache:
            self._cache.move_to_end(frame)
            return
        self._cache[frame] = picture
        self._cached_bytes += _size(picture)
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= _size(self._cache.popitem(last=False)[1])


def _size(picture: av.VideoFrame) -> int:
    return sum(plane.buffer_size for plane in picture.planes)
