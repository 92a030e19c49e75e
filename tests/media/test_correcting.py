"""Interlaced, HDR, very large and cut videos show what was filmed, or say what is wrong."""

import av
import numpy as np
import pytest

from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader
from tests.numbered_clips import decode_plainly, draw_number, read_number, write_clip


def top_first(stream):
    stream.codec_context.field_order = 4


@pytest.mark.parametrize(
    ("name", "settings", "first_row"),
    [
        ("bottom.mp4", {"options": {"x264-params": "bff=1:crf=8"}}, 1),
        ("bottom.ts", {"options": {"x264-params": "bff=1:crf=8"}}, 1),
        ("tape.mov", {"codec": "v210", "pix_fmt": "yuv422p10le", "prepare": top_first}, 0),
    ],
)
def test_interlaced_video_shows_each_frames_earlier_field(tmp_path, name, settings, first_row):
    def woven(number, size):
        picture = 255 - draw_number(number, size)
        picture[first_row::2] = draw_number(number, size)[first_row::2]
        return picture

    path = write_clip(tmp_path / name, 12, draw=woven, **settings)
    index = index_media(path)
    assert len(index.times) == len(decode_plainly(path)) == 12
    with open_reader(path, index) as reader:
        in_order = list(reader.frames(0, 12))
        assert all(np.array_equal(reader.read(n), in_order[n]) for n in (9, 0, 11, 4))
    for number, picture in enumerate(in_order):
        # Combing would leave half of these rows wrong by 255.
        assert np.abs(picture[:28].astype(int) - draw_number(number)[:28]).mean() < 6


@pytest.mark.parametrize("name", ["adam7.png", "adam7.mov"])
def test_a_png_that_is_stored_interlaced_keeps_every_row(tmp_path, name):
    settings = {"codec": "png", "pix_fmt": "rgb24", "options": {"flags": "+ildct"}}
    path = write_clip(tmp_path / name, 1, **settings)
    with av.open(path) as container:
        assert next(container.decode()).interlaced_frame
    with open_reader(path, index_media(path)) as reader:
        assert np.array_equal(reader.read(0), draw_number(0))


# Signal levels of black, an 18% grey card, white paper and the peak, from ITU-R BT.2408.
@pytest.mark.parametrize(
    ("transfer", "levels"), [(16, (0, 0.38, 0.58, 1)), (18, (0, 0.38, 0.75, 1))]
)
def test_hdr_is_shown_at_an_ordinary_screens_contrast(tmp_path, transfer, levels):
    with av.open(tmp_path / "hdr.mp4", "w") as container:
        stream = container.add_stream("libx264", width=64, height=64, pix_fmt="yuv420p10le")
        stream.codec_context.color_trc, stream.codec_context.colorspace = transfer, 9
        for level in levels:
            frame = av.VideoFrame(64, 64, "yuv420p10le")
            for plane, value in zip(frame.planes, (64 + 876 * level, 512, 512), strict=True):
                plane.update(np.full(plane.buffer_size // 2, round(value), "<u2"))
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    with open_reader(tmp_path / "hdr.mp4", index_media(tmp_path / "hdr.mp4")) as reader:
        shown = [picture.mean() for picture in reader.frames(0, 4)]
    assert shown == pytest.approx([0, 255 * (26 / 203) ** (1 / 2.4), 238, 254], abs=4)


def test_4k(tmp_path):
    def draw(number, size):
        return draw_number(number + 5, (96, 54)).repeat(40, 0).repeat(40, 1)

    fast = {"preset": "ultrafast"}
    path = write_clip(tmp_path / "4k.mp4", 2, size=(3840, 2160), draw=draw, options=fast)
    with open_reader(path, index_media(path)) as reader:
        assert (reader.read(1).shape, read_number(reader.read(1))) == ((2160, 3840, 3), 6)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi"])
def test_a_cut_video_keeps_its_start_and_says_that_it_is_short(tmp_path, name):
    muxer = {"movflags": "faststart"} if name == "cut.mp4" else None
    path = write_clip(tmp_path / name, 100, codec="mpeg4", muxer_options=muxer)
    assert index_media(path).flaws == ()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    index = index_media(path)
    assert index.flaws[-1].endswith(f"its pictures end at {index.times[-1]:.1f} s of 4.0 s")
    with open_reader(path, index) as reader:
        assert [read_number(picture) for picture in reader.frames(0, 20)] == list(range(20))


def test_damage_that_indexing_meets_is_told(tmp_path):
    path = write_clip(tmp_path / "scratched.avi", codec="mjpeg", pix_fmt="yuvj420p")
    with av.open(path) as container, path.open("r+b") as file:
        packet = list(container.demux())[30]
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    index = index_media(path)
    assert (len(index.times), index.times[30]) == (59, 31 / 25)
    assert index.flaws == ("it is damaged near frame 30, where pictures are lost",)
