"""What the headers of a video's packets tell of its pictures, with no need to decode them."""

from collections.abc import Callable, Iterator
from functools import partial

# Every packet of these is one shown picture, by the format's definition.
_ALWAYS = {"av1", "cfhd", "dnxhd", "dvvideo", "ffv1", "huffyuv", "mjpeg", "png", "prores"}
_ALWAYS |= {"ffvhuff", "rawvideo", "utvideo", "v210"}
_H264_HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
_START_CODE = b"\0\0\1"
_SLICE_HEAD = 512  # bytes: several times the header of an H.264 slice with weight tables


def one_picture_test(codec: str, extradata: bytes) -> Callable[[memoryview], bool] | None:
    """Whether a packet of an MP4 or Matroska file holds one whole picture. None if in doubt."""
    if codec in _ALWAYS:
        return lambda packet: True
    if codec == "vp8":
        return lambda packet: bool(packet[0] & 0x10)  # show_frame
    if codec == "vp9":
        return _vp9_shows
    if len(extradata) < 23 or extradata[0] != 1:  # Neither an avcC nor an hvcC record.
        return None
    if codec == "h264" and extradata[5] & 31 == 1 and _frames_only(extradata[8:]):
        return partial(_h264_shows, (extradata[4] & 3) + 1)
    if codec == "hevc":
        return partial(_hevc_shows, (extradata[21] & 3) + 1)
    return None


def h264_headers(extradata: bytes, packet: bytes) -> bytes:
    """The packet with each slice cut short after its header.

    That is all that a decoder needs to pair fields, and to put pictures in order.
    """
    if len(extradata) < 5 or extradata[0] != 1:  # No avcC record, so no lengths.
        return _START_CODE.join(map(_cut_short, packet.split(_START_CODE)))
    prefix = (extradata[4] & 3) + 1
    heads = [_cut_short(bytes(unit)) for unit in _units(prefix, memoryview(packet))]
    # The decoder must meet any damage.
    return b"".join(len(h).to_bytes(prefix) + h for h in heads) if all(heads) else packet


def _cut_short(unit: bytes) -> bytes:
    return unit[:_SLICE_HEAD] if unit and unit[0] & 31 in (1, 5) else unit


def _vp9_shows(packet: memoryview) -> bool:
    superframe = packet[-1] >> 5 == 0b110  # Hidden frames, bundled with one that is shown.
    flags = packet[0] << (packet[0] & 0x30 == 0x30)  # Profile 3 has one more bit before them.
    return superframe or bool(flags & 0b1010)  # show_existing_frame, show_frame


def _h264_shows(prefix: int, packet: memoryview) -> bool:
    starts = 0
    for unit in _units(prefix, packet):
        if not unit or (unit[0] & 31 == 7 and not _frames_only(bytes(unit))):
            return False
        starts += unit[0] & 31 in (1, 5) and len(unit) > 1 and unit[1] >> 7  # A first slice.
    return starts == 1


def _hevc_shows(prefix: int, packet: memoryview) -> bool:
    starts = 0
    for unit in _units(prefix, packet):
        # After a broken link (16-18) or the end of a sequence (36, 37), pictures may be dropped.
        if len(unit) < 2 or (kind := unit[0] >> 1) in (16, 17, 18, 36, 37):
            return False
        base_layer = not unit[0] & 1 and not unit[1] >> 3
        starts += kind < 32 and base_layer and len(unit) > 2 and unit[2] >> 7
    return starts == 1


def _units(prefix: int, packet: memoryview) -> Iterator[memoryview]:
    """Length-prefixed NAL units. One that overruns the packet is given as empty."""
    while packet:
        end = prefix + int.from_bytes(packet[:prefix])
        yield packet[prefix : end if end <= len(packet) else 0]
        packet = packet[end:]


def _frames_only(sps: bytes) -> bool:
    """H.264's frame_mbs_only_flag (7.3.2.1.1). Without it, a packet may be half a picture."""
    bits = (byte >> i & 1 for byte in sps.replace(b"\0\0\3", b"\0\0") for i in range(7, -1, -1))

    def fixed(count: int) -> int:
        return sum(next(bits, 0) << i for i in reversed(range(count)))

    def golomb() -> int:
        zeros = next((i for i in range(32) if next(bits, 1)), 32)
        return (1 << zeros) - 1 + fixed(zeros)

    def skip(golombs: int) -> None:
        for _ in range(min(golombs, 256)):
            golomb()

    profile = fixed(32) >> 16 & 255
    skip(1)
    if profile in _H264_HIGH_PROFILES:
        full_chroma = golomb() == 3
        fixed(full_chroma)
        skip(2)
        if fixed(2) & 1:  # Scaling lists follow; each stops early at a scale of 0.
            for matrix in range(12 if full_chroma else 8):
                scale, left = 8, fixed(1) * (16 if matrix < 6 else 64)
                while scale and left:
                    code = golomb()
                    scale, left = (
                        (scale + (code + 1) // 2 * (1 if code & 1 else -1)) % 256,
                        left - 1,
                    )
    skip(1)
    order_type = golomb()
    if order_type == 0:
        skip(1)
    elif order_type == 1:
        fixed(1)
        skip(2)
        skip(golomb())
    skip(1)
    fixed(1)
    skip(2)
    return bool(fixed(1))
