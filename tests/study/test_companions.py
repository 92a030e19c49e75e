"""A second camera or a stimulus: lining it up, and media that has no track."""

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from faceau_gui.cli.main import app
from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Companion, Media
from faceau_gui.study.media import companions, relinking
from faceau_gui.study.media.adding import AddOptions, add_sources, admissible, inspect_sources
from faceau_gui.study.overview import overview
from faceau_gui.study.project import Study
from tests.numbered_clips import write_clip

RATE = 16_000


def chatter(seed, seconds, rhythm=None):
    """Noise that comes and goes like syllables."""
    loud = np.random.default_rng(rhythm or seed).random(8 * seconds) ** 3
    return np.random.default_rng(seed).normal(size=RATE * seconds) * loud.repeat(RATE // 8) / 5


def film(path, sound):
    with av.open(path, "w") as container:
        pictures = container.add_stream("mpeg4", rate=10, width=32, height=32)
        track = container.add_stream("aac", rate=RATE, layout="mono")
        black = np.zeros((32, 32, 3), np.uint8)
        for _ in range(10 * len(sound) // RATE):
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(black, "rgb24")))
        frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
        frame.rate, frame.pts = RATE, 0
        container.mux(pictures.encode(None) + track.encode(frame) + track.encode(None))
    return path


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture
def project(tmp_path):
    heard = chatter(1, 12)
    heard[8 * RATE : 10 * RATE] = heard[10 * RATE :] = chatter(2, 2)
    with Study(tmp_path / "study.faceau", create=True) as study:
        add_sources(study, inspect_sources([film(tmp_path / "face.mp4", heard)], AddOptions())[0])
    return study.path


@pytest.mark.parametrize("start", [2.34, -1.5])
def test_the_sound_gives_the_start(project, start):
    room = np.concatenate([chatter(3, 2), chatter(1, 12)])[round((2 + start) * RATE) :][: 5 * RATE]
    echoing = 0.3 * room + 0.15 * np.roll(room, 700) + chatter(4, 5) / 15
    printed = run("beside", project, "face.mp4", film(project.with_name("side.mov"), echoing))
    assert printed.split()[-3:] == ["side.mov", "camera", f"{start:.3f}"]


@pytest.mark.parametrize(
    ("sound", "why"),
    [
        (chatter(5, 5), "no clear match"),
        (chatter(2, 2), "no clear match"),  # it was played twice
        (chatter(6, 5, rhythm=1), "no clear match"),  # another take of the same words
        (np.zeros(RATE), "has no sound"),
    ],
)
def test_doubtful_sound_changes_nothing(project, sound, why):
    with pytest.raises(FaceauError, match=f"{why}.*--start"):
        run("beside", project, "face.mp4", film(project.with_name("other.mp4"), sound))
    with Study(project) as study:
        assert len(study.all(Media)) == 1


def test_a_shown_media_is_relinked_but_not_coded_until_it_is_added(project, tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", 10)
    run("beside", project, "face.mp4", clip, "--start", 3, "--stimulus")
    assert "stimulus -1.000" in " ".join(
        run("beside", project, "face.mp4", clip, "--start", -1).split()
    )
    run("turn", project, "clip.mp4", "--degrees", 90)
    with Study(project) as study:
        (companion,) = study.all(Companion)
        assert companion.offset == 1 and study.get(Media, companion.shown).turn == 90
        assert [(row["name"], len(row["beside"])) for row in overview(study)["media"]] == [
            ("face.mp4", 1)
        ]
        companions.remove_companion(study, companion)
        moved = clip.rename(tmp_path / "moved.mp4")
        assert relinking.search(study, tmp_path).found == []
        study.undo()
        assert overview(study)["media"][0]["beside"][0]["missing"]
        relinking.relink(study, relinking.search(study, tmp_path).found)
        assert study.locate(study.get(Media, companion.shown)) == moved

        sources, refusals = admissible(study, inspect_sources([moved], AddOptions(cropped=True))[0])
        ((track, outcome),) = add_sources(study, sources)
        assert (track.media, outcome[:15], refusals) == (companion.shown, "clip.mp4: added", [])
    assert "Nothing plays" in run("beside", project, "face.mp4", moved, "--remove")
    for file, start in ((tmp_path / "face.mp4", 0), (moved, "nan")):
        with pytest.raises(FaceauError, match=r"itself|must be within"):
            run("beside", project, "face.mp4", file, "--start", start)
