import av
import numpy as np
import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.practice.clips import write_clip
from faceau_gui.practice.script import ScriptedEvent
from faceau_gui.progress import Cancelled

SMALL = (160, 120)


def test_a_clip_shows_an_event_on_exactly_its_frames(tmp_path):
    path = tmp_path / "séance 1.mp4"
    write_clip(path, 0, [ScriptedEvent(25, 3, 4, 6, "E")], 10, fps=30, size=(240, 320), motion=0)
    with av.open(path) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / 30)
    greys = np.array([frame.to_ndarray(format="gray") for frame in frames], int)
    assert greys.shape == (10, 320, 240)
    changed = (abs(greys - greys[0]) > 30).sum(axis=(1, 2)) > 10
    assert np.flatnonzero(changed).tolist() == [3, 4, 5, 6]


def test_the_person_decides_the_bytes(tmp_path):
    def written(person):
        write_clip(tmp_path / "clip.mp4", person, [], 4, size=SMALL)
        return (tmp_path / "clip.mp4").read_bytes()

    assert written(1) == written(1) != written(2)


def test_progress_counts_every_frame(tmp_path):
    calls = []
    write_clip(tmp_path / "a.mp4", 0, [], 3, size=SMALL, progress=lambda *call: calls.append(call))
    assert calls == [("Drawing a.mp4", done, 3) for done in range(4)]


def test_cancelling_leaves_the_folder_as_it_was(tmp_path):
    def cancel(what, done, total):
        if done == 3:
            raise Cancelled

    path = tmp_path / "clip.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(Cancelled):
        write_clip(path, 0, [], 9, size=SMALL, progress=cancel)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FaceauError, match=r"clip\.mp4: cannot be written"):
        write_clip(tmp_path / "file" / "clip.mp4", 0, [], 1, size=SMALL)


@pytest.mark.parametrize(("frames", "size"), [(0, SMALL), (1, (161, 120))])
def test_an_impossible_clip_is_refused(tmp_path, frames, size):
    with pytest.raises(ValueError, match="frames and an even size"):
        write_clip(tmp_path / "clip.mp4", 0, [], frames, size=size)
