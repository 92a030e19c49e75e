"""Decoding from a keyframe, with every picture's frame number known for certain."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import PictureType

from faceau_gui.media.decoding import Packet, VideoDecoder, checksum, position
from faceau_gui.media.depth import is_deep
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.shapes import Shapes

_KEYFRAMES_BACK = (0, 1, 2, 4, 16)


class _Key(NamedTuple):
    frame: int
    packet: int
    goto: int
    pos: int
    crc: int


class Seeker:
    """A video's keyframes, numbered from 0, which stands for the start of the file."""

    def __init__(self, path: Path, index: MediaIndex) -> None:
        seek = index.seek
        frames = seek["key_frame"]
        columns = frames, seek["packet"][frames], *(seek[f"key_{n}"] for n in _Key._fields[2:])
        self._keys = [_Key(0, 0, 0, -1, -1), *map(_Key._make, np.transpose(columns).tolist())]
        self._landmarks = {(key.pos, key.crc): key.packet for key in self._keys}
        # Packet p gives the frames _by_packet[_bounds[p] : _bounds[p + 1]]: nearly always one.
        self._by_packet = np.argsort(seek["packet"], kind="stable")
        self._bounds = np.append(0, np.cumsum(np.bincount(seek["packet"])))
        self._path = path
        self._decoder = VideoDecoder(path, careful=False)
        self.interlaced = self._decoder.interlaced
        self.shapes = Shapes(self._decoder.stream)
        self.deep = is_deep(self._decoder.codec.format)
        self._unread = True

    @property
    def careful(self) -> bool:
        return self._decoder.careful

    def key_before(self, frame: int) -> int:
        return bisect_right(self._keys, frame, key=lambda key: key.frame) - 1

    def pictures(self, key: int, needed: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """(frame, picture) from a keyframe on, less damaged ones and some before frame `needed`.

        May raise FFmpegError unless careful: see VideoDecoder.
        """
        start = self._keys[key]
        packets = self._sparing(self._packets_from(key), needed)
        repeats: Counter[int] = Counter()
        trusted = key == 0
        for number, picture in self._decoder.pictures(packets):
            frames = self._frames_of(number)[repeats[number] :]
            if len(frames) > 1:
                repeats[number] += 1
            # Pictures that lead an open GOP's keyframe refer to ones that were not decoded.
            if not frames or frames[0] < start.frame:
                continue
            # Containers also mark as keyframes pictures that depend on earlier ones.
            trusted = trusted or (number == start.packet and _is_intra(picture))
            if not trusted:
                return
            if not picture.is_corrupt:
                yield frames[0], picture

    def reopen(self, *, careful: bool) -> None:
        old, self._decoder = self._decoder, VideoDecoder(self._path, careful=careful)
        old.close()
        self._unread = True

    def close(self) -> None:
        self._decoder.close()

    def _frames_of(self, packet: int) -> list[int]:
        if not 0 <= packet < len(self._bounds) - 1:
            return []
        return self._by_packet[self._bounds[packet] : self._bounds[packet + 1]].tolist()

    def _sparing(
        self, packets: Iterator[tuple[int, Packet]], needed: int
    ) -> Iterator[tuple[int, Packet]]:
        """Pass packets on, having the decoder skip pictures that nobody and nothing needs."""
        codec = self._decoder.codec
        # HEVC's "non-reference" pictures may be referred to, and fields are skipped only in pairs.
        safe = codec.name == "h264"
        for number, packet in packets:
            frames = self._frames_of(number)
            skip = safe and frames and frames[-1] < needed and self._frames_of(number + 1)
            codec.skip_frame = "NONREF" if skip else "DEFAULT"
            yield number, packet

    def _packets_from(self, key: int) -> Iterator[tuple[int, Packet]]:
        """Numbered packets from a keyframe's on. Where a seek lands is never taken on trust."""
        goal = self._keys[key].packet
        for back in _KEYFRAMES_BACK:
            if back < key and (landing := self._land(self._keys[key - back], goal)):
                number, packets = landing
                break
        else:
            if not self._unread:
                self.reopen(careful=self.careful)
            number, packets = 0, self._decoder.packets()
        self._unread = False
        return islice(enumerate(packets, number), goal - number, None)

    def _land(self, key: _Key, goal: int) -> tuple[int, Iterator[Packet]] | None:
        """Seek, and read on to a packet that is known. None if that is past packet `goal`."""
        self._unread = False
        decoder = self._decoder
        try:
            decoder.container.seek(
                key.goto, stream=decoder.stream, unsupported_byte_offset=decoder.seeks_by_byte
            )
        except av.FFmpegError:
            return None
        packets = decoder.packets()
        for packet in packets:
            if (number := self._landmarks.get((position(packet), checksum(packet)))) is not None:
                return (number, chain([packet], packets)) if number <= goal else None
        return None


def _is_intra(picture: av.VideoFrame) -> bool:
    kind = picture.pict_type
    return kind == PictureType.I or (kind == PictureType.NONE and picture.key_frame)
