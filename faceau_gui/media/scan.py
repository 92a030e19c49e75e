"""Indexing a video: from its packets where each is sure to be a picture, or else by decoding."""

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.media.bitstream import one_picture_test
from faceau_gui.media.decoding import Decoder, Packet, checksum, fingerprint, position
from faceau_gui.media.index import DEFAULT_FPS, MediaIndex
from faceau_gui.media.pictures import Orientation, check_size
from faceau_gui.media.timestamps import frame_stamps
from faceau_gui.progress import Progress

# These containers store one picture to a packet, with the time at which it is shown.
_FRAMED = {"mov", "matroska"}
# More packets than the pictures that may lead a keyframe, or be reordered around it.
_HEAD_PACKETS = 24
# One per packet. Missing stamps are NaN, and crc is -1 for all but keyframes.
_ROW = np.dtype([("pts", "f8"), ("dts", "f8"), ("pos", "i8"), ("crc", "i8"), ("shown", "?")])


def index_video(path: Path, progress: Progress) -> MediaIndex:
    with closing(_Scan(path, progress, careful=True)) as scan:
        if (packets := scan.from_packets()) is not None:
            return scan.index(packets)
    with suppress(av.FFmpegError), closing(_Scan(path, progress, careful=False)) as scan:
        if scan.reached_end(packets := scan.decode()):
            return scan.index(packets)
    with closing(_Scan(path, progress, careful=True)) as scan:
        return scan.index(scan.decode())


class _Scan(Decoder):
    """One pass over a video, which notes every packet and the first picture."""

    def __init__(self, path: Path, progress: Progress, *, careful: bool) -> None:
        super().__init__(path, careful=careful)
        self._path = path
        self._progress = progress
        self._rows: list[tuple[float | None, float | None, int, int, bool]] = []
        self._first: av.VideoFrame | None = None

    def decode(self, packets: Iterator[tuple[int, Packet]] | None = None) -> NDArray[np.int64]:
        """The packet number of every picture that decoding gives."""
        numbers = []
        for number, picture in self.pictures(packets or self._noted()):
            self._first = self._first or picture
            numbers.append(number)
        return np.array(numbers, np.int64)

    def reached_end(self, packets: NDArray[np.int64]) -> bool:
        """PyAV hides an error in the last few packets, and drops the pictures after it."""
        fields = 2 if self._first and self._first.interlaced_frame else 1
        return bool((packets >= len(self._rows) - fields).any())

    def from_packets(self) -> NDArray[np.int64] | None:
        """What decode() would return, having decoded only the start; None if that is in doubt."""
        test = one_picture_test(self.codec.codec.canonical_name, self.codec.extradata or b"")
        if test is None or _FRAMED.isdisjoint(self.container.format.name.split(",")):
            return None
        packets = self._noted()
        head = self.decode(_head(packets))
        head_size = len(self._rows)
        if not len(head) or any(p.is_corrupt or not test(memoryview(p)) for _, p in packets):
            return None
        table = np.array(self._rows, _ROW)
        shown = np.flatnonzero(table["shown"])
        order = shown[np.argsort(table["pts"][shown])]
        # A file that was cut from a longer one starts with pictures that lack their references.
        lost = int(np.argmax(order == head[0]))
        rest = order[lost:]
        sure = (
            (np.diff(table["pts"][order]) > 0).all()
            and (order[:lost] < head_size).all()
            and np.array_equal(rest[rest < head_size], head)
            # If the codec reorders and the stamps never do, they may not be display times.
            and not (self.codec.has_b_frames and (np.diff(order) > 0).all())
        )
        return rest if sure else None

    def index(self, packets: NDArray[np.int64]) -> MediaIndex:
        if self._first is None:
            raise FaceauError(f"{self._path} is damaged or too large: no picture can be decoded.")
        orientation = Orientation.of(self._first)
        square_width = max(round(self._first.width * (self.stream.sample_aspect_ratio or 1)), 1)
        width, height = orientation.turned(square_width, self._first.height)
        check_size(self._path, width, height)
        table = np.array(self._rows, _ROW)
        seek = {"packet": packets, "orientation": np.array(orientation, np.int64)}
        return MediaIndex(
            kind="video",
            fingerprint=fingerprint(self._path),
            width=width,
            height=height,
            times=self._times(table, packets),
            seek=seek | _keyframes(table, packets, self.seeks_by_byte),
            files=(),
        )

    def _times(self, table: NDArray[np.void], packets: NDArray[np.int64]) -> NDArray[np.float64]:
        rate = float(self.stream.guessed_rate or DEFAULT_FPS)
        tick = self.stream.time_base
        if not tick or not self.has_timestamps:
            return np.arange(len(packets), dtype=np.float64) / rate
        # AVI stores no display times, and FFmpeg's guesses at them move a dropped frame's gap.
        pts = table["dts" if self.container.format.name == "avi" else "pts"]
        stamps = frame_stamps(pts, table["dts"], packets, 1 / (rate * tick))
        return stamps * tick.numerator / tick.denominator

    def _noted(self) -> Iterator[tuple[int, Packet]]:
        # In kilobytes, since a Qt signal carries only 32 bits.
        what, total, done = f"Indexing {self._path.name}", self._path.stat().st_size >> 10, 0
        for number, p in enumerate(self.packets()):
            crc = checksum(p) if p.is_keyframe else -1
            self._rows.append((p.pts, p.dts, position(p), crc, not p.is_discard))
            done = min(max(done, position(p) >> 10), total)
            if number % 16 == 0:
                self._progress(what, done, total)
            yield number, p


def _head(packets: Iterator[tuple[int, Packet]]) -> Iterator[tuple[int, Packet]]:
    """The packets that an edit list hides at the start, and some more."""
    for number, packet in packets:
        yield number, packet
        if not packet.is_discard:
            break
    yield from islice(packets, _HEAD_PACKETS)


def _keyframes(
    table: NDArray[np.void], packets: NDArray[np.int64], by_byte: bool
) -> dict[str, NDArray[np.int64]]:
    numbers, frames = np.unique(packets, return_index=True)
    frames = np.sort(frames[(table["crc"][numbers] >= 0) & (frames > 0)]).astype(np.int64)
    keys = packets[frames]
    stamps = np.nan_to_num(np.where(np.isnan(table["pts"]), table["dts"], table["pts"]))
    goto = np.maximum.accumulate(table["pos"]) if by_byte else stamps.astype(np.int64)
    # An edit list may play a packet twice, and a still scene may repeat a keyframe's bytes.
    certain = _alone(table["crc"]) | (_alone(table[["pos", "crc"]]) & (table["pos"] >= 0))
    return {
        "key_frame": frames,
        "key_goto": goto[keys],
        "key_pos": table["pos"][keys],
        "key_crc": np.where(certain, table["crc"], -1)[keys],
    }


def _alone(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which] == 1
