"""Pictures that change shape, use few of their bits, or come in a format that cannot be read."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader
from tests.numbered_clips import draw_number, read_number, write_clip

TILED = Path(__file__).parents[3] / "shared/cases/media/tiled.HEIC"


def pictures(path, index=None, **options):
    index = index or index_media(path, **options)
    with open_reader(path, index) as reader:
        return list(reader.frames(0, len(index.times)))


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
@pytest.mark.parametrize(
    ("size", "pixel", "shown"),
    [
        ((72, 144), 1, (48, 96)),  # a phone is turned
        ((384, 192), 1, (192, 96)),  # a call gets a better line
        ((96, 96), Fraction(16, 9), (171, 96)),  # fewer but wider pixels
        ((192, 96), Fraction(2, 3), (128, 96)),  # a broadcast goes to 4:3
        ((384, 96), 1, (192, 48)),
    ],
)
def test_a_later_part_keeps_its_own_shape(tmp_path, codec, size, pixel, shown):
    def part(name, size, pixel):
        def prepare(stream):
            stream.codec_context.sample_aspect_ratio = Fraction(pixel)

        return write_clip(tmp_path / name, 30, codec=codec, size=size, prepare=prepare).read_bytes()

    path = tmp_path / "joined.ts"
    path.write_bytes(part("a.ts", (192, 96), 1) + part("b.ts", size, pixel))
    index = index_media(path)
    with open_reader(path, index) as reader:
        late, early = reader.read(len(index.times) - 3), reader.read(3)
    assert late.shape == early.shape == (96, 192, 3)
    left, top = (192 - shown[0]) // 2, (96 - shown[1]) // 2
    inside = late[top : top + shown[1], left : left + shown[0]]
    assert (read_number(early), read_number(inside)) == (3, 27)
    assert inside[-1].all() and late.sum() == inside.sum()


def dim(peak):
    return np.round(draw_number(5)[..., 0] * (peak / 255)).astype(np.uint16)


@pytest.mark.parametrize("suffix", [".tif", ".png", ".pgm"])
@pytest.mark.parametrize(("peak", "white"), [(1023, 255), (3232, 201), (16000, 249), (40000, 156)])
def test_few_bits_in_a_deep_image_are_visible(tmp_path, suffix, peak, white):
    pixels = dim(peak)
    pixels[0, 0] = 65535  # a faulty pixel
    cv2.imwrite(path := tmp_path / f"a{suffix}", pixels)
    assert pictures(path)[0][10, 2] == pytest.approx([white] * 3, abs=1)


def test_a_sequence_has_one_scale_and_stills_their_own(tmp_path):
    for number, peak in enumerate([1000, 4000, 2000]):
        cv2.imwrite(tmp_path / f"{number}.tif", np.dstack([dim(peak)] * 3))
    index = index_media(tmp_path)
    older = replace(index, seek={"checksum": index.seek["checksum"]})
    for each in (index, older):
        assert [picture.max() for picture in pictures(tmp_path, each)] == [62, 249, 125]
    assert [picture.max() for picture in pictures(tmp_path, stills=True)] == [249] * 3


def test_a_deep_video_is_scaled_by_its_brightest_frame(tmp_path):
    with av.open(path := tmp_path / "camera.mkv", "w") as container:
        stream = container.add_stream("ffv1", rate=25, width=96, height=64, pix_fmt="gray16le")
        for peak in [1000] * 40 + [4000]:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(dim(peak), "gray16le")))
        container.mux(stream.encode(None))
    index = index_media(path)
    older = replace(index, seek={k: v for k, v in index.seek.items() if k != "bits"})
    for each in (index, older):
        peaks = [picture.max() for picture in pictures(path, each)]
        assert peaks == pytest.approx([62] * 40 + [249], abs=1)


def test_a_folder_never_loses_a_photo_without_a_word(tmp_path):
    cv2.imwrite(tmp_path / "1.png", draw_number(1))
    for name in ("2.HEIC", "3.nef", "preview.gif", "._4.HEIC", "notes.txt"):
        (tmp_path / name).write_bytes(b"x")
    with pytest.raises(FaceauError, match=r"cannot be read: 2\.HEIC, 3\.nef\. Save a JPEG"):
        index_media(tmp_path)
    with pytest.raises(FaceauError, match=r"3\.nef is a camera's raw file"):
        index_media(tmp_path / "3.nef")
    for number in (2, 3):
        cv2.imwrite(tmp_path / f"{number}.jpg", draw_number(number))
    index = index_media(tmp_path)
    assert index.files == ("1.png", "2.jpg", "3.jpg")
    assert index.flaws == ("it is added without preview.gif",)


@pytest.mark.skipif(not TILED.exists(), reason="FFmpeg cannot write a photo in tiles")
def test_one_tile_is_never_taken_for_the_photo(tmp_path):
    (path := tmp_path / "renamed.mp4").write_bytes(TILED.read_bytes())
    with pytest.raises(FaceauError, match=r"renamed\.mp4 is a photo in tiles"):
        index_media(path)
