"""Indexing a video: from packets that are sure to be pictures, from headers, or by decoding."""

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.media.bitstream import h264_headers, one_picture_test
from faceau_gui.media.decoding import Packet, VideoDecoder, checksum, fingerprint, position
from faceau_gui.media.depth import FULL_BITS, bits_used
from faceau_gui.media.index import DEFAULT_FPS, MediaIndex
from faceau_gui.media.pictures import Orientation, check_size
from faceau_gui.media.timestamps import frame_stamps
from faceau_gui.progress import Progress, silent

# These containers store one picture to a packet, with the time at which it is shown.
_FRAMED = {"mov", "matroska"}
# More packets than the pictures that may lead a keyframe, or be reordered around it.
_HEAD_PACKETS = 24
# A smaller file is decoded in a few seconds, and that also finds damage within a picture.
_LARGE_BYTES = 50e6
_LOST_PICTURE = 1.75  # usual steps between pictures
# Sound may outlast the pictures by this many seconds with nothing missing.
_OVERHANG = 0.5
# One per packet. Missing stamps are NaN, and crc is -1 for all but keyframes.
_ROW = np.dtype([("pts", "f8"), ("dts", "f8"), ("pos", "i8"), ("crc", "i8"), ("shown", "?")])


def index_video(path: Path, progress: Progress) -> MediaIndex:
    with closing(_Scan(path, progress, careful=True)) as scan:
        if (packets := scan.from_packets()) is not None:
            return scan.index(packets)
    for count in (_Scan.from_headers, _Scan.decode):
        with suppress(av.FFmpegError), closing(_Scan(path, progress, careful=False)) as scan:
            if (packets := count(scan)) is not None and scan.reached_end(packets):
                return scan.index(packets)
    with closing(_Scan(path, progress, careful=True)) as scan:
        return scan.index(scan.decode())


def measure_lead_in(path: Path) -> int:
    """The index's `lead_in`, from the first picture alone."""
    with closing(_Scan(path, silent, careful=True)) as scan:
        return scan.lead_in(scan.first_packet())


class _Scan(VideoDecoder):
    """One pass over a video, which notes every packet and the first picture."""

    def __init__(self, path: Path, progress: Progress, *, careful: bool) -> None:
        super().__init__(path, careful=careful)
        self._path = path
        self._progress = progress
        self._framed = not _FRAMED.isdisjoint(self.container.format.name.split(","))
        self._rows: list[tuple[float | None, float | None, int, int, bool]] = []
        self._first: av.VideoFrame | None = None
        self._spoiled: set[int] = set()
        self._bits = 0

    def decode(self, packets: Iterator[tuple[int, Packet]] | None = None) -> NDArray[np.int64]:
        """The packet number of every picture that decoding gives."""
        numbers = []
        for number, picture in self.pictures(packets or self._noted()):
            self._first = self._first or picture
            numbers.append(number)
            if self._bits < FULL_BITS:
                self._bits = max(self._bits, bits_used(picture))
            if picture.is_corrupt:
                self._spoiled.add(number)
        return np.array(numbers, np.int64)

    def first_packet(self) -> int:
        for number, _ in self.pictures(self._noted()):
            return number
        raise FaceauError(f"{self._path} is damaged: no picture can be decoded.")

    def lead_in(self, packet: int) -> int:
        """Microseconds from the start of the earliest stream to this packet's picture."""
        pts, dts = self._rows[packet][:2]
        stamp = dts if pts is None or self.container.format.name == "avi" else pts
        if stamp is None or not self.stream.time_base or not self.has_timestamps:
            return 0
        # What comes before 0 is a sound codec's run-up, which players leave out.
        start = max(self.container.start_time or 0, 0)
        return max(round(stamp * self.stream.time_base * av.time_base) - start, 0)

    def reached_end(self, packets: NDArray[np.int64]) -> bool:
        """PyAV hides an error in the last few packets, and drops the pictures after it."""
        fields = 2 if self._first and self._first.interlaced_frame else 1
        return bool((packets >= len(self._rows) - fields).any())

    def from_packets(self) -> NDArray[np.int64] | None:
        """What decode() would return, having decoded only the start; None if that is in doubt."""
        test = one_picture_test(self.codec.codec.canonical_name, self.codec.extradata or b"")
        if test is None or not self._framed:
            return None
        packets = self._noted()
        head = self.decode(_head(packets))
        head_size = len(self._rows)
        if 0 < self._bits < FULL_BITS:  # A later picture may be brighter.
            return None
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

    def from_headers(self) -> NDArray[np.int64] | None:
        """As `from_packets`, for the H.264 of camcorders. A sign of damage is left to decoding."""
        if self.codec.codec.canonical_name != "h264" or self._path.stat().st_size < _LARGE_BYTES:
            return None
        extradata = self.codec.extradata or b""

        def heads() -> Iterator[tuple[int, Packet]]:
            for number, packet in self._noted():
                head = cast(Packet, av.Packet(h264_headers(extradata, bytes(packet))))
                head.is_keyframe = packet.is_keyframe
                # An edit list hides packets by a flag that cannot be set.
                yield number, packet if packet.is_corrupt or packet.is_discard else head

        self.codec.options |= {"ec": "0", "skip_loop_filter": "all"}  # Nothing is patched up.
        packets = self.decode(heads())
        if self._spoiled or len(packets) < 2:
            return None
        steps = np.diff(self._times(np.array(self._rows, _ROW), packets))
        return packets if steps.max() < _LOST_PICTURE * np.median(steps) else None

    def index(self, packets: NDArray[np.int64]) -> MediaIndex:
        if self._first is None:
            raise FaceauError(f"{self._path} is damaged or too large: no picture can be decoded.")
        orientation = Orientation.of(self._first)
        square_width = max(round(self._first.width * (self.stream.sample_aspect_ratio or 1)), 1)
        width, height = orientation.turned(square_width, self._first.height)
        check_size(self._path, width, height)
        table = np.array(self._rows, _ROW)
        seek = {"packet": packets, "orientation": np.array(orientation, np.int64)}
        seek["lead_in"] = np.array([self.lead_in(packets[0])], np.int64)
        if self._bits:
            seek["bits"] = np.array([self._bits], np.int64)
        times = self._times(table, packets)
        return MediaIndex(
            kind="video",
            fingerprint=fingerprint(self._path),
            width=width,
            height=height,
            times=times,
            seek=seek | _keyframes(table, packets, self.seeks_by_byte),
            files=(),
            flaws=tuple(self._flaws(times, packets)),
        )

    def _flaws(self, times: NDArray[np.float64], packets: NDArray[np.int64]) -> Iterator[str]:
        # What fails before the first picture only lacks references that were cut away.
        if damaged := [n for n in {*self.failed, *self._spoiled} if n > packets[0]]:
            frame = min(int(np.count_nonzero(packets < min(damaged))), len(times) - 1)
            yield f"it is damaged near frame {frame}, where pictures are lost"
        stream = self.stream
        if self.container.format.name == "avi":  # FFmpeg scales its duration to the file's size.
            stated = float(stream.frames * (stream.time_base or 0))
        elif stream.duration:
            stated = float(stream.duration * (stream.time_base or 0))
        else:
            stated = ((self.container.duration or 0) - (self.container.start_time or 0)) / 1e6
        if stated > times[-1] + np.diff(times).max(initial=0) + _OVERHANG and len(times) > 1:
            yield f"it may be cut short, as its pictures end at {times[-1]:.1f} s of {stated:.1f} s"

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
            if max(number + 1, self.stream.frames if self._framed else 0) > limits.FRAMES:
                raise FaceauError(f"{self._path} is too long: over {limits.FRAMES:,} frames.")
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
