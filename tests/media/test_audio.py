import av
import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.media.audio import RATE, Soundtrack
from faceau_gui.media.index import index_media
from tests.beep_clips import FLASHES, FPS, PITCH, beeps, write_beep_clip
from tests.numbered_clips import decode_plainly, write_clip

EARLY, LATE_WITH_GAP = [(-0.5, 4)], [(0.3, 1), (1.7, 4)]
CLIPS = {
    "priming.mp4": {},
    "edit-list.mp4": {"first": -0.2},
    "early.mp4": {"first": 1, "sound": EARLY, "rate": 44_100, "layout": "mono"},
    "late.mp4": {"sound": [(0.3, 4)]},
    "early.mkv": {"first": 1, "sound": EARLY},
    "gap.mkv": {"audio": "libopus", "sound": LATE_WITH_GAP},
    "gap.ts": {"first": 100, "sound": LATE_WITH_GAP, "audio": "mp2"},
    "early.ts": {"first": 100, "sound": EARLY},
    "surround.ts": {"video": "mpeg2video", "audio": "ac3", "layout": "5.1"},
    "offset.mpg": {"video": "mpeg2video", "audio": "mp2", "first": 3, "sound": EARLY},
    "b-frames.avi": {"audio": "pcm_s16le"},
}


@pytest.fixture
def sound_of():
    tracks = []
    yield lambda path: tracks.append(Soundtrack(path)) or tracks[-1]
    for track in tracks:
        track.close()


def heard(track, *arguments):
    return np.concatenate(list(track.read(*arguments)))


def flashes(path):
    return index_media(path).times[[picture.mean() > 128 for picture in decode_plainly(path)]]


@pytest.mark.parametrize("name", CLIPS)
def test_each_beep_is_at_its_flash(tmp_path, sound_of, name):
    path = write_beep_clip(tmp_path / name, **CLIPS[name])
    track, times = sound_of(path), flashes(path)
    assert len(times) == 3
    for speed, within in {1: 0.002, 0.5: 0.5 / FPS, 2: 0.5 / FPS}.items():
        for start in (0, 2.9, 1.3, 0):
            found = start + speed * beeps(heard(track, start, speed))
            assert found == pytest.approx(times[times > start], abs=within), (speed, start)


@pytest.mark.parametrize("speed", [0.1, 0.25, 0.75, 1, 1.5, 4])
def test_every_speed_keeps_pitch_and_time_and_ends_at_the_stop(tmp_path, sound_of, speed):
    samples = heard(sound_of(write_beep_clip(tmp_path / "a.mp4")), 1.6, speed, 2.4)
    assert len(samples) == round(0.8 / speed * RATE)
    assert 1.6 + speed * beeps(samples) == pytest.approx([2], abs=1 / FPS)
    pitch = np.abs(np.fft.rfft(samples[:, 0])).argmax() * RATE / len(samples)
    assert pitch == pytest.approx(PITCH, rel=0.02)


def test_time_counts_from_the_first_picture_that_can_be_decoded(tmp_path, sound_of):
    path = write_beep_clip(tmp_path / "cut.ts", flashes=[2, 3])
    data = path.read_bytes()
    path.write_bytes(data[len(data) // 188 // 6 * 188 :])
    assert flashes(path)[0] < 1.6
    assert beeps(heard(sound_of(path), 0)) == pytest.approx(flashes(path), abs=0.002)


def test_sound_plays_through_a_clock_that_starts_again(tmp_path, sound_of):
    path = write_beep_clip(tmp_path / "joined.ts", audio="mp2", seconds=2.4, flashes=[1])
    path.write_bytes(path.read_bytes() * 2)
    assert beeps(heard(sound_of(path), 0)) == pytest.approx(flashes(path), abs=1 / FPS)


@pytest.mark.parametrize("suffix", ["mkv", "ts"])
def test_a_long_gap_and_a_short_track_are_silent(tmp_path, sound_of, suffix):
    clip = {"seconds": 30, "flashes": [0.6, 16], "sound": [(0, 1), (15, 17)], "audio": "mp2"}
    track = sound_of(write_beep_clip(tmp_path / f"a.{suffix}", **clip))
    for start in (8, 14, 3):
        assert start + beeps(heard(track, start)) == pytest.approx([16], abs=0.002)
    assert not any(piece.any() for piece in track.read(24))


def test_damage_moves_nothing_after_it(tmp_path, sound_of):
    path = write_beep_clip(tmp_path / "a.mp4")
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        for packet in container.demux(audio=0):
            if packet.size and 1.5 < packet.pts * packet.time_base < 2.5:
                data[packet.pos : packet.pos + packet.size] = b"\x55" * packet.size
    path.write_bytes(data)
    assert beeps(heard(sound_of(path), 0)) == pytest.approx(FLASHES[::2], abs=0.002)


def test_a_silent_video_has_no_sound(tmp_path, sound_of):
    track = sound_of(write_clip(tmp_path / "a.mp4", 3))
    assert not track.exists
    assert list(track.read(0)) == []


def test_a_playlist_is_not_followed(tmp_path):
    write_beep_clip(tmp_path / "a.mp4", seconds=0.2)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(FaceauError, match="Playlists are not opened"):
        Soundtrack(tmp_path / "list.mp4")
