"""Bad media is named with its cause, and nothing is written to stderr."""

import os
import struct
import subprocess
import sys
import zlib

import av
import cv2
import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader
from faceau_gui.progress import Cancelled
from tests.numbered_clips import draw_number, read_number, write_clip

PNG, JPEG = (cv2.imencode(suffix, draw_number(1))[1].tobytes() for suffix in (".png", ".jpg"))
HUGE = b"IHDR" + struct.pack(">II", 14_000, 14_000) + PNG[24:29]
BAD_FILES = {
    "empty.mp4": (b"", "is empty"),
    "empty.png": (b"", "is empty"),
    "text.mp4": (b"onset,offset\n" * 500, "not a video"),
    "notes.txt": (b"Some notes on the session.\n" * 500, "not a video"),
    "noise.avi": (np.random.default_rng(0).bytes(50_000), "not a video"),
    "text.png": (b"not a picture", "not an image"),
    "half.png": (PNG[: len(PNG) // 2], "damaged"),
    "half.jpg": (JPEG[: len(JPEG) // 2], "damaged"),
    "huge.png": (PNG[:12] + HUGE + struct.pack(">I", zlib.crc32(HUGE)) + PNG[33:], "too large"),
    "huge.y4m": (b"YUV4MPEG2 W14000 H14000 F25:1 C420\nFRAME\n", "too large"),
}
PLAYLISTS = {
    "list.ffconcat": "ffconcat version 1.0\nfile real.ts\n",
    "disguised.mp4": "ffconcat version 1.0\nfile real.ts\n",
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n",
}


@pytest.fixture(autouse=True)
def quiet(capfd):
    yield
    assert capfd.readouterr().err == ""


def refused(path, cause, **options):
    with pytest.raises(FaceauError, match=cause) as caught:
        index_media(path, **options)
    assert path.name in str(caught.value)


def write_song(path, *, cover=False, frames=0):
    """Sound, with a large cover and some small numbered frames if asked."""
    with av.open(path, "w") as container:
        sound = container.add_stream("aac", rate=8000, layout="mono")
        tracks = []
        if cover:
            art = container.add_stream("png", width=192, height=128, pix_fmt="rgb24")
            art.disposition = av.stream.Disposition.attached_pic
            tracks.append((art, [draw_number(99, (192, 128))]))
        if frames:
            footage = container.add_stream("libx264", width=96, height=64)
            tracks.append((footage, map(draw_number, range(frames))))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(sound.encode(silence) + sound.encode(None))
        for stream, pictures in tracks:
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
            container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files(tmp_path, name):
    content, cause = BAD_FILES[name]
    (tmp_path / name).write_bytes(content)
    refused(tmp_path / name, cause)


@pytest.mark.parametrize("name", PLAYLISTS)
def test_playlists_are_refused(tmp_path, name):
    write_clip(tmp_path / "real.ts", 25)
    (tmp_path / name).write_text(PLAYLISTS[name])
    av.open(tmp_path / name).close()  # FFmpeg left to itself follows it.
    refused(tmp_path / name, "Playlists are not opened")


def test_missing_and_unfinished_files(tmp_path):
    refused(tmp_path / "gone.mp4", "does not exist")
    refused(tmp_path / "gone.png", "does not exist")
    path = write_clip(tmp_path / "unfinished.mp4")
    path.write_bytes(path.read_bytes()[:3000])
    refused(path, "damaged")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    refused(tmp_path / "pipe.mp4", "not a file")


def test_cover_art_is_not_video(tmp_path):
    refused(write_song(tmp_path / "song.m4a"), "no video")
    refused(write_song(tmp_path / "album.mp4", cover=True), "no video")
    path = write_song(tmp_path / "film.mp4", cover=True, frames=5)
    with open_reader(path, index_media(path)) as reader:
        assert [read_number(picture) for picture in reader.frames(0, 9)] == [0, 1, 2, 3, 4]


def test_bad_folders(tmp_path):
    refused(tmp_path, "holds no images")
    (tmp_path / "1.png").write_bytes(PNG)
    for fps in (0, -25, float("nan"), float("inf")):
        refused(tmp_path, "frame rate", fps=fps)
    (tmp_path / "2.png").write_bytes(PNG[:200])
    refused(tmp_path, r"2\.png is damaged")


def test_an_image_that_went_missing_leaves_a_gap(tmp_path):
    for name in ("1.png", "2.png", "3.png"):
        (tmp_path / name).write_bytes(PNG)
    index = index_media(tmp_path)
    (tmp_path / "2.png").unlink()
    with open_reader(tmp_path, index) as reader:
        assert [picture is None for picture in reader.frames(0, 3)] == [False, True, False]
        with pytest.raises(FaceauError, match=r"2\.png is missing"):
            reader.read(1)
    with pytest.raises(FaceauError, match="moved does not exist"):
        open_reader(tmp_path / "moved", index)


def test_a_replaced_or_missing_video_is_refused(tmp_path):
    path = write_clip(tmp_path / "task.mp4", 10)
    index = index_media(path)
    with pytest.raises(FaceauError, match=r"task\.mp4 is not the video"):
        open_reader(write_clip(path, 11), index)
    path.unlink()
    with pytest.raises(FaceauError, match=r"task\.mp4 does not exist"):
        open_reader(path, index)


def test_damaged_frames_are_gaps_that_shift_nothing(tmp_path):
    path = write_clip(tmp_path / "scratched.mov", codec="mjpeg", pix_fmt="yuvj420p")
    damaged = [30, 31, 57]
    with av.open(path) as container, path.open("r+b") as file:
        packets = list(container.demux())
        for n in damaged:
            file.seek(packets[n].pos)
            file.write(bytes(packets[n].size))
    index = index_media(path)
    with open_reader(path, index) as reader:
        numbers = [None if p is None else read_number(p) for p in reader.frames(0, 60)]
    assert numbers == [None if n in damaged else n for n in range(60)]
    with open_reader(path, index) as reader:
        with pytest.raises(FaceauError, match=r"scratched\.mov: frame 31"):
            reader.read(31)
        assert [read_number(reader.read(n)) for n in (32, 29, 59)] == [32, 29, 59]


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts"])
def test_indexing_reports_progress_and_can_be_cancelled(tmp_path, name):
    path = write_clip(tmp_path / name, 100)
    reports = []
    index_media(path, progress=lambda what, done, total: reports.append(done / total))
    assert reports == sorted(reports) and reports[0] < 0.2 and 0.7 < reports[-1] <= 1

    def cancel(what, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        index_media(path, progress=cancel)


def test_the_index_class_loads_no_decoder():
    check = "import sys, faceau_gui.media.index; sys.exit(bool({'av', 'cv2'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
