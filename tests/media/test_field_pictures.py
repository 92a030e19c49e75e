"""Camcorders store each field as a picture, which no encoder at hand does. So these write one."""

import re

import numpy as np
import pytest

from faceau_gui.media import scan
from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader

FRAMES, ACROSS, DOWN = 20, 4, 2  # a field's size is in macroblocks


def golomb(*numbers):
    return "".join(f"{n + 1:b}".zfill(2 * (n + 1).bit_length() - 1) for n in numbers)


def aligned(bits):
    return bits + "0" * (-len(bits) % 8)


def unit(kind, bits):
    bits = aligned(bits + "1")
    body = int(bits, 2).to_bytes(len(bits) // 8)
    return bytes([0, 0, 0, 1, 0x60 | kind]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", body)


def field(frame, bottom):
    """An intra slice of raw samples, all of one grey (H.264, 7.3.3)."""
    bits = golomb(0, 7, 0) + "0000" + f"1{bottom}"
    bits += "0001" + "0" if bottom else golomb(frame % 2) + "0000" + "00"
    bits += golomb(0)
    for _ in range(ACROSS * DOWN):
        bits = aligned(bits + golomb(25)) + f"{30 + 10 * frame:08b}" * 256 + "10000000" * 128
    return unit(1 if bottom else 5, bits)


def write_fields(path):
    sizes = golomb(0, 0, 0, 0, 1) + "0" + golomb(ACROSS - 1, DOWN - 1)
    sequence = unit(7, f"{77:08b}{0:08b}{30:08b}" + sizes + "00100")
    picture = unit(8, golomb(0, 0) + "00" + golomb(0, 0, 0) + "000" + golomb(0, 0, 0) + "000")
    frames = (sequence + picture + field(n, 0) + field(n, 1) for n in range(FRAMES))
    path.write_bytes(b"".join(frames))
    return path


@pytest.mark.parametrize("large_bytes", [0, 1e9])
def test_two_fields_are_one_frame(tmp_path, monkeypatch, large_bytes):
    monkeypatch.setattr(scan, "_LARGE_BYTES", large_bytes)
    index = index_media(path := write_fields(tmp_path / "fields.h264"))
    assert index.seek["packet"].tolist() == list(range(0, 2 * FRAMES, 2))
    assert not index.flaws
    order = np.random.default_rng(0).permutation(FRAMES)
    with open_reader(path, index) as reader:
        greys = [next(reader.frames(n, n + 1)).mean() for n in order]
    assert greys == pytest.approx((14 + 10 * order) * 255 / 219, abs=2)
