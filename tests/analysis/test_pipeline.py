"""Analysis gives the same result however it is interrupted, and its cache is disposable."""

import shutil
import threading
from contextlib import suppress
from itertools import count
from unittest.mock import patch

import numpy as np
import pytest

from faceau_gui.analysis.cache import (
    CacheMiss,
    read_block,
    read_grids,
    read_landmarks,
    read_thumbnail,
)
from faceau_gui.analysis.faces.past import RECENT_FRAMES, SPREAD_FRAMES
from faceau_gui.analysis.pipeline import AnalysisJob, analyse
from faceau_gui.analysis.pretrained import Pretrained
from faceau_gui.learning.encoders.recipe import THUMBNAIL_SIZE
from faceau_gui.learning.landmarks.mesh import face_crop
from faceau_gui.media.crops import crop_face
from faceau_gui.media.reader import FrameReader, open_reader
from faceau_gui.progress import Cancelled, silent
from faceau_gui.study.faces.blocks import FeatureBlock
from faceau_gui.study.project import Study
from tests.square_faces import SquareModels, add_images, analysed, cached, scene, track_boxes

pytestmark = pytest.mark.slow

FRAMES, AWAY = 300, range(240, 280)


def picture(frame):
    return scene(*([] if frame in AWAY else [(30 + frame // 10, 36, 36)]), size=(72, 144))


def stop_after(reports):
    calls = count()

    def progress(*_):
        if next(calls) == reports:
            raise Cancelled

    return progress


@pytest.fixture
def study(tmp_path):
    with Study(tmp_path / "walk.faceau", create=True) as study:
        add_images(study, map(picture, range(FRAMES)))
        yield study


def test_cancelling_and_resuming_changes_nothing(study, tmp_path):
    (track,) = study.tracks
    shutil.copy(study.path, tmp_path / "stopped.faceau")
    analysed(study, track)
    done = []
    for reports in (100, 280, 100, 280):
        with Study(tmp_path / "stopped.faceau") as stopped, pytest.raises(Cancelled):
            done.append((stopped.faces.frames_tracked(track), stopped.faces.frames_analysed(track)))
            analysed(stopped, track, stop_after(reports))
    assert done == [(0, 0), (0, 0), (256, 0), (300, 0)]
    with Study(tmp_path / "stopped.faceau") as stopped:
        assert stopped.faces.frames_analysed(track) == 256
        analysed(stopped, track)
        np.testing.assert_array_equal(track_boxes(stopped, track), track_boxes(study, track))
        assert cached(stopped, track) == cached(study, track)


def test_a_deleted_or_damaged_cache_loses_nothing(study):
    (track,) = study.tracks
    embedded = analysed(study, track)
    features = cached(study, track)
    assert analysed(study, track) == 0

    shutil.rmtree(study.faces.cache.folder)
    assert (study.faces.frames_tracked(track), study.faces.frames_analysed(track)) == (FRAMES, 0)
    assert analysed(study, track) == embedded
    assert cached(study, track) == features

    block = study.faces.feature_blocks(track.uuid)[1]
    good = block.path.read_bytes()
    for damaged in (b"", good[:-100], good[:500] + bytes(200) + good[700:]):
        block.path.write_bytes(damaged)
        with pytest.raises(CacheMiss):
            cached(study, track)
        assert analysed(study, track) == len(read_grids(block))
        assert cached(study, track) == features


def test_a_damaged_block_that_cannot_be_deleted_is_still_a_miss(tmp_path):
    block = FeatureBlock(tmp_path / "0.npz", 0, has_faces=True)
    block.path.write_bytes(b"damaged")
    with patch("pathlib.Path.unlink", side_effect=PermissionError), pytest.raises(CacheMiss):
        read_grids(block)


def test_an_error_in_an_encoders_thread_is_raised_and_saves_no_features(study):
    (track,) = study.tracks
    with patch.object(SquareModels, "encode", side_effect=MemoryError), pytest.raises(MemoryError):
        analysed(study, track)
    assert (study.faces.frames_tracked(track), study.faces.frames_analysed(track)) == (FRAMES, 0)
    assert not any(thread.name.startswith("encoder") for thread in threading.enumerate())


def test_a_first_analysis_decodes_each_frame_once(study, monkeypatch):
    decoded, frames = [], FrameReader.frames

    def counted(reader, first, stop):
        decoded.extend(range(first, min(stop, FRAMES)))
        return frames(reader, first, stop)

    monkeypatch.setattr(FrameReader, "frames", counted)
    analysed(study, study.tracks[0])
    assert set(decoded) == set(range(FRAMES))
    # A few are read again, to recognise the face that comes back in the second block.
    assert len(decoded) <= FRAMES + SPREAD_FRAMES + len(RECENT_FRAMES)


def test_pictures_too_large_to_hold_give_the_same_features(study, monkeypatch, tmp_path):
    (track,) = study.tracks
    shutil.copy(study.path, tmp_path / "large.faceau")
    analysed(study, track)
    monkeypatch.setattr("faceau_gui.analysis.embedding._WAITING_BYTES", 1000)
    with Study(tmp_path / "large.faceau") as large:
        analysed(large, track)
        assert cached(large, track) == cached(study, track)


def test_frames_without_a_face_get_no_features(study):
    (track,) = study.tracks
    analysed(study, track)
    blocks = study.faces.feature_blocks(track.uuid)
    has_face, keyframes = map(
        np.concatenate, zip(*(read_block(b, "has_face", "keyframes") for b in blocks), strict=True)
    )
    assert np.flatnonzero(~has_face).tolist() == list(AWAY)
    assert {239, 280} <= set(keyframes) and not set(AWAY) & set(keyframes)
    assert read_thumbnail(blocks[0], 240) is None
    assert study.faces.frames_with_face(track) == FRAMES - len(AWAY)


def test_a_frame_alone_and_in_a_batch_agree(practice):
    with Study(practice) as study:
        track = study.tracks[0]
        media, block = study.media_of(track), study.faces.feature_blocks(track.uuid)[1]
        with open_reader(study.locate(media), study.frame_index(media)) as reader:
            image = reader.read(block.first)
    (squares,) = read_block(block, "squares")
    # A block's first crop owes nothing to the frame before.
    landmarks = read_landmarks(block)
    box = face_crop(landmarks.points[0]) if landmarks else squares[0]
    crop = crop_face(image, box, 168)
    (alone,) = Pretrained(silent).encoder.encode(crop[None])
    # The cache rounds the cells and the landmarks, which moves the crop by a fraction of a pixel.
    errors = np.linalg.norm((read_grids(block) - alone).reshape(-1, alone.size), axis=1)
    assert errors.argmin() == 0
    assert errors[0] < 0.1 * np.linalg.norm(alone)


@pytest.mark.parametrize("stopped", [0, 1, 2])
def test_a_preview_comes_early_stays_until_its_successor_and_changes_nothing(
    study, tmp_path, stopped
):
    (track,) = study.tracks
    shutil.copy(study.path, tmp_path / "plain.faceau")
    shown = []

    def save_boxes(*block):
        study.faces.save_boxes(*block)
        assert not shown or study.faces.feature_blocks(track.uuid)[0].path.exists()

    def block_done():
        (has_face,) = read_block(study.faces.feature_blocks(track.uuid)[0], "has_face")
        shown.append((study.faces.frames_tracked(track), has_face.sum()))
        if len(shown) == stopped:
            raise Cancelled

    job = AnalysisJob.of(study, track)
    with suppress(Cancelled), patch("faceau_gui.analysis.embedding.CROP_SIZE", THUMBNAIL_SIZE):
        analyse(job, SquareModels(), save_boxes, silent, block_done, preview=lambda: True)
    assert shown[:2] == [(256, 96), (256, 216)][: stopped or 2]
    assert study.faces.is_analysed(track) != bool(stopped)
    if stopped:
        analysed(study, track)
    assert len(list(study.faces.cache.folder_of(track.uuid).glob("*.npz"))) == 2
    with Study(tmp_path / "plain.faceau") as plain:
        analysed(plain, track)
        assert cached(plain, track) == cached(study, track)
