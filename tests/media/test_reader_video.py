"""Every way of reaching a frame shows the frame with that number drawn in."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from faceau_gui.media import scan, seeking, video
from faceau_gui.media.decoding import VideoDecoder
from faceau_gui.media.index import index_media
from faceau_gui.media.reader import open_reader
from faceau_gui.media.timestamps import frame_stamps
from tests.numbered_clips import decode_plainly, read_number, write_clip

SHARED = Path(__file__).parents[3] / "shared" / "data" / "videos"
COUNT = 60
UNEVEN = np.cumsum([0, *np.random.default_rng(0).integers(20, 120, COUNT - 1)]).tolist()


def x264(params=""):
    return {"options": {"x264-params": f"keyint=12:scenecut=0:bframes=3:b-adapt=0:{params}"}}


def other(codec, **options):
    return {"codec": codec, "options": {"g": "12", **options}}


HEVC = other("libx265", **{"x265-params": "log-level=none:keyint=12:scenecut=0:b-adapt=0"})
MPEG2 = other("mpeg2video", bf="2", qmax="2") | {"size": (192, 128)}
FROM_PACKETS = {
    "b_frames.mp4": x264(),
    "open_gop.mp4": x264("open-gop=1"),
    "edit_list.mp4": x264() | {"first_pts": -5, "count": COUNT + 5},
    "fragmented.mp4": x264() | {"muxer_options": {"movflags": "frag_keyframe+empty_moov"}},
    "intra_refresh.mp4": x264("intra-refresh=1:bframes=0"),
    "ntsc.mov": x264("cqm=jvt") | {"fps": Fraction(30000, 1001)},
    "ten_bit.mkv": x264() | {"pix_fmt": "yuv420p10le"},
    "variable.mkv": x264() | {"milliseconds": UNEVEN},
    "hevc.mp4": HEVC,
    "vp8.webm": other("libvpx"),
    "vp9.webm": other("libvpx-vp9", **{"cpu-used": "8"}) | {"size": (97, 65)},
    "mjpeg.mov": other("mjpeg") | {"pix_fmt": "yuvj420p"},
}
BY_DECODING = {
    "interlaced.mp4": x264("interlaced=1"),
    "mpeg4.mp4": other("mpeg4", bf="2"),
    "late_start.ts": x264("open-gop=1") | {"first_pts": 90_000},
    "hevc.ts": HEVC,
    "mpeg2.ts": MPEG2,
    "mpeg2.mpg": MPEG2,
    "small_packets.mpg": other("mpeg1video", bf="2"),
    "h264.avi": x264(),
    "mpeg4.avi": other("mpeg4", bf="2"),
    "dropped.avi": other("mpeg4", bf="0") | {"milliseconds": UNEVEN, "fps": 1000},
    "wmv2.wmv": other("wmv2"),
    "h264.flv": x264(),
    "animation.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "raw.h264": x264() | {"fps": 30},
}
CLIPS = FROM_PACKETS | BY_DECODING


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips") / "Zoë's vidéos 顔"
    folder.mkdir()
    return {name: write_clip(folder / name, **settings) for name, settings in CLIPS.items()}


@pytest.fixture
def calls(monkeypatch):
    """Records the arguments of each call to a method."""

    def watch(owner, name):
        seen, method = [], getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *args, **kw: seen.append(args[1:]) or method(*args, **kw)
        )
        return seen

    return watch


def assert_exact(path, jumps=None):
    """Check random access against a plain decode. Returns the number drawn in each frame."""
    expected, index = decode_plainly(path), index_media(path)
    assert len(index.times) == len(expected)
    assert index.times[0] == 0 and (np.diff(index.times) > 0).all()
    order = np.random.default_rng(1).permutation(len(expected))[:jumps]
    with open_reader(path, index) as reader:
        for n in order:  # frames() keeps nothing, so these really seek.
            assert np.array_equal(next(reader.frames(n, n + 1)), expected[n]), n
        for n in range(len(expected))[::-1][:jumps]:
            assert np.array_equal(reader.read(n), expected[n]), n
    return [read_number(picture) for picture in expected]


def remux(source, target, change):
    """Copy the packets that change(packets) gives."""
    with av.open(source) as old, av.open(target, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in change([packet for packet in old.demux() if packet.size]):
            packet.stream = stream
            new.mux(packet)
    return target


@pytest.mark.parametrize("name", CLIPS)
def test_any_order_gives_the_numbered_frame(clips, name):
    hidden = 5 if name == "edit_list.mp4" else 0
    assert assert_exact(clips[name]) == list(range(hidden, hidden + COUNT))


@pytest.mark.parametrize("name", CLIPS)
def test_times_are_the_containers(clips, name):
    settings = CLIPS[name]
    even = np.arange(COUNT) * 1000 / float(settings.get("fps", 25))
    expected = settings.get("milliseconds", even)
    assert index_media(clips[name]).times * 1000 == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", CLIPS)
def test_packets_give_the_same_index_as_decoding(clips, name, calls, monkeypatch):
    passes = calls(scan._Scan, "decode")
    quick = index_media(clips[name])
    assert (() not in passes) == (name in FROM_PACKETS)
    monkeypatch.setattr(scan._Scan, "from_packets", lambda self: None)
    slow = index_media(clips[name])
    np.testing.assert_equal(vars(quick), vars(slow))
    assert all(array.dtype == np.int64 and array.ndim == 1 for array in quick.seek.values())


@pytest.mark.parametrize("name", ["interlaced.mp4", "late_start.ts", "h264.avi", "raw.h264"])
def test_headers_give_a_large_file_the_same_index_as_decoding(clips, name, calls, monkeypatch):
    slow = index_media(clips[name])
    monkeypatch.setattr(scan, "_LARGE_BYTES", 0)
    monkeypatch.setattr("faceau_gui.media.bitstream._SLICE_HEAD", 32)  # these slices are tiny
    passes = calls(scan._Scan, "decode")
    np.testing.assert_equal(vars(index_media(clips[name])), vars(slow))
    assert () not in passes


def test_a_large_file_that_has_lost_a_picture_is_decoded(clips, tmp_path, calls, monkeypatch):
    path = remux(clips["late_start.ts"], tmp_path / "a.ts", lambda p: p[:30] + p[31:])
    monkeypatch.setattr(scan, "_LARGE_BYTES", 0)
    passes = calls(scan._Scan, "decode")
    assert len(index_media(path).times) == len(decode_plainly(path)) < COUNT
    assert () in passes


@pytest.mark.parametrize("name", sorted(CLIPS.keys() - {"animation.gif", "intra_refresh.mp4"}))
def test_a_jump_does_not_read_from_the_start(clips, name, calls):
    with open_reader(clips[name], index_media(clips[name])) as reader:
        landings, reopened = calls(seeking.Seeker, "_land"), calls(seeking.Seeker, "reopen")
        reader.read(COUNT - 1)
        reader.read(COUNT // 2 + 8)
    assert landings and not reopened


@pytest.mark.parametrize("ahead", [0, 20, 1000])
def test_a_seek_that_overshoots_is_noticed(clips, ahead):
    path = clips["b_frames.mp4"]
    index = index_media(path)
    index.seek["key_goto"][:] += 512 * ahead
    with open_reader(path, index) as reader:
        assert [read_number(reader.read(n)) for n in (50, 30, 13)] == [50, 30, 13]


@pytest.mark.parametrize("name", ["b_frames.mp4", "mpeg4.mp4"])
def test_false_keyframes_are_not_trusted(clips, name, tmp_path):
    def all_keys(packets):
        for packet in packets:
            packet.is_keyframe = True
        return packets

    assert assert_exact(remux(clips[name], tmp_path / name, all_keys)) == list(range(COUNT))


@pytest.mark.parametrize("name", ["open_gop.mp4", "hevc.mp4"])
def test_a_cut_at_an_open_gop_loses_its_leading_pictures(name, tmp_path):
    settings = x264("open-gop=1:keyint=14") if name == "open_gop.mp4" else HEVC

    def cut(packets):
        return packets[[i for i, packet in enumerate(packets) if packet.is_keyframe][1] :]

    path = remux(write_clip(tmp_path / name, **settings), tmp_path / "cut.mkv", cut)
    numbers = assert_exact(path)
    assert numbers == list(range(14 if name == "open_gop.mp4" else 12, COUNT))
    with av.open(path) as container:
        assert sum(packet.size > 0 for packet in container.demux()) > len(numbers)


def test_stamps_in_stored_order_do_not_reorder_frames(clips, tmp_path):
    def restamp(packets):
        for n, packet in enumerate(packets):
            packet.pts = packet.dts = 512 * n
        return packets

    path = remux(clips["b_frames.mp4"], tmp_path / "no_ctts.mp4", restamp)
    assert assert_exact(path) == list(range(COUNT))
    assert index_media(path).times == pytest.approx(np.arange(COUNT) / 25)


def test_joined_streams_whose_clock_restarts(clips, tmp_path):
    path = tmp_path / "joined.ts"
    path.write_bytes(clips["mpeg2.ts"].read_bytes() * 2)
    assert assert_exact(path) == 2 * list(range(COUNT))
    assert index_media(path).times == pytest.approx(np.arange(2 * COUNT) / 25)


@pytest.mark.parametrize("name", ["fragmented.mp4", "variable.mkv", "late_start.ts", "h264.avi"])
def test_a_truncated_file_keeps_what_it_has(clips, name, tmp_path):
    data = clips[name].read_bytes()
    path = tmp_path / name
    path.write_bytes(data[: len(data) * 3 // 4])
    index, expected = index_media(path), decode_plainly(path)
    assert 20 < len(index.times) == len(expected) < COUNT
    with open_reader(path, index) as reader:
        pictures = list(reader.frames(0, COUNT))
    assert sum(picture is None for picture in pictures) <= 1
    assert all(p is None or np.array_equal(p, e) for p, e in zip(pictures, expected, strict=True))


@pytest.mark.parametrize(
    ("pts", "expected"),
    [
        ([50, 60, 60, 80, 200], [0, 10, 20, 30, 150]),
        ([np.nan, 60, np.nan, 90, np.nan], [0, 10, 25, 40, 50]),
        ([900, 910, 0, 10, 30], [0, 10, 20, 30, 50]),
        ([np.nan] * 5, [0, 10, 20, 30, 40]),
    ],
)
def test_faulty_stamps_are_mended_without_moving_good_ones(pts, expected):
    stamps = frame_stamps(np.array(pts, float), np.full(5, np.nan), np.arange(5), step=10)
    assert stamps.tolist() == expected


def test_going_forward_never_seeks(clips, calls):
    path = clips["open_gop.mp4"]
    with open_reader(path, index_media(path)) as reader:
        starts = calls(VideoDecoder, "pictures")
        pictures = [*reader.frames(15, 30), *reader.frames(30, 45)]
        assert not reader._source._cache
        pictures += [reader.read(n) for n in range(45, COUNT)]
    assert [read_number(picture) for picture in pictures] == list(range(15, COUNT))
    assert len(starts) == 1


def test_stepping_back_decodes_once_per_cacheful(tmp_path, calls, monkeypatch):
    path = write_clip(tmp_path / "long_gop.mp4", 100, **x264("keyint=250"))
    with open_reader(path, index_media(path)) as reader:
        reader.read(0)
        monkeypatch.setattr(video, "CACHE_BYTES", 30 * reader._source._cached_bytes)
        reader.read(99)
        starts = calls(VideoDecoder, "pictures")
        for n in range(98, -1, -1):
            assert read_number(reader.read(n)) == n
            assert len(reader._source._cache) <= 30
    assert len(starts) == 3


def test_a_reader_withstands_misuse(tmp_path):
    path = write_clip(tmp_path / "rgb.mov", 5, codec="png", pix_fmt="rgb24", size=(128, 64))
    with open_reader(path, index_media(path)) as reader:
        reader.read(3)[:] = 0
        assert read_number(reader.read(3)) == 3
        for outside in (-1, 5):
            with pytest.raises(IndexError):
                reader.read(outside)
    reader.close()
    with pytest.raises(ValueError, match="closed"):
        reader.read(3)


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared videos")
@pytest.mark.parametrize("path", sorted(SHARED.glob("*")), ids=lambda path: path.name)
@pytest.mark.slow
def test_real_videos_match_a_plain_decode(path):
    index = index_media(path)
    with av.open(path) as container, open_reader(path, index) as reader:
        jumps = np.random.default_rng(2).integers(len(index.times), size=3).tolist()
        jumped = {n: reader.read(n) for n in jumps}
        pairs = zip(container.decode(video=0), reader.frames(0, len(index.times)), strict=True)
        times = []
        for n, (plain, ours) in enumerate(pairs):
            assert np.array_equal(plain.to_ndarray(format="rgb24"), ours)
            assert n not in jumped or np.array_equal(jumped[n], ours)
            times.append(plain.time)
    assert index.times == pytest.approx(np.subtract(times, times[0]), abs=1e-9)
