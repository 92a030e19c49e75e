"""Landmarks in the cache, the crops that they level, and projects that were made without them."""

import shutil
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from faceau_gui.analysis.cache import read_block, read_grids, read_landmarks
from faceau_gui.analysis.faces.landmarker import MOST_HELD
from faceau_gui.analysis.packed_landmarks import pack, unpack
from faceau_gui.analysis.pipeline import AnalysisJob, analyse
from faceau_gui.analysis.upgrading import outdate_for_landmarks
from faceau_gui.learning.landmarks.mesh import BLENDSHAPES, Landmarks, face_crop
from faceau_gui.learning.landmarks.network import FaceNetworks
from faceau_gui.media.crops import crop_face
from faceau_gui.practice.person import make_person
from faceau_gui.practice.scene import film
from faceau_gui.progress import Cancelled
from faceau_gui.study.faces.following import redraw_box
from faceau_gui.study.overview import overview
from faceau_gui.study.project import Study
from tests.analysis.faces.clips import drawn_person, real_search
from tests.square_faces import SquareModels, add_images, cached, scene, track_boxes


@pytest.fixture
def study(tmp_path):
    with Study(tmp_path / "drawn.faceau", create=True) as study:
        yield study


def run(study, track, mesh=True, **options):
    models = SimpleNamespace(
        **real_search(mesh)._asdict(), encoder=SquareModels(), fetch_encoder=list
    )
    analyse(AnalysisJob.of(study, track), models, study.faces.save_boxes, **options)
    assert study.faces.is_analysed(track)
    return study.faces.feature_blocks(track.uuid)[0]


def test_packing_keeps_points_to_a_thousandth_and_gaps_as_gaps():
    rng, (points, blendshapes) = np.random.default_rng(0), Landmarks.unseen(6)
    points[1:4] = rng.uniform(900, 1100, points[1:4].shape)
    blendshapes[1:4] = rng.uniform(0, 1, blendshapes[1:4].shape)
    kept = unpack(*pack(Landmarks(points, blendshapes)).values())
    np.testing.assert_allclose(kept.points, points, atol=0.11)
    np.testing.assert_allclose(kept.blendshapes, blendshapes, atol=0.0006)
    assert unpack(*pack(None).values()) is None


def test_a_rolled_box_is_cropped_upright():
    image = scene()
    lying = np.ascontiguousarray(np.rot90(image, -1))
    level = crop_face(lying, (180 - 70, 100, 64, np.pi / 2), 64)
    np.testing.assert_allclose(level, crop_face(image, (100, 70, 64), 64), atol=1)


def test_every_frame_has_a_mesh_and_a_smile_does_not_move_the_crop(study):
    track = add_images(study, drawn_person(1))
    with patch.object(FaceNetworks, "mesh", autospec=True, side_effect=FaceNetworks.mesh) as mesh:
        points, blendshapes = read_landmarks(run(study, track))
    assert mesh.call_count < 40 and np.isfinite(points).all()
    smile = blendshapes[:, BLENDSHAPES.index("mouthSmileLeft")]
    assert smile[:20].max() + 0.3 < smile[25:].min()
    sides = np.array([face_crop(frame)[2] for frame in points])
    assert sides[25:].mean() == pytest.approx(sides[:20].mean(), rel=0.04)
    assert not study.faces.has_several_faces(track)
    assert "landmark" not in study.faces.working_without(track)


@pytest.mark.parametrize("cropped", [False, True])
def test_a_tilted_grey_still_is_levelled(study, cropped):
    image = np.dstack([drawn_person(1)[0][..., 1]] * 3)
    box = real_search(True).everywhere(image)[0].box
    stills = [crop_face(image, (*box[:3], box[3] + tilt), 128) for tilt in (0, 0.35)]
    block = run(study, add_images(study, stills, stills=True, cropped=cropped))
    rolls = [face_crop(points)[3] for points in read_landmarks(block).points]
    assert rolls == pytest.approx([0, -0.35], abs=0.06)
    upright, levelled = read_block(block, "thumbnails")[0][:, 10:-10, 10:-10]
    assert cv2.matchTemplate(upright, levelled, cv2.TM_CCOEFF_NORMED).item() > 0.9


@pytest.mark.slow
def test_resuming_gives_the_same_landmarks(study, tmp_path):
    there_and_back = drawn_person(4) + drawn_person(4)[::-1]
    track = add_images(study, there_and_back * 3 + drawn_person(5) + there_and_back[:20])
    shutil.copy(study.path, tmp_path / "stopped.faceau")
    run(study, track)
    with Study(tmp_path / "stopped.faceau") as stopped:
        with (
            pytest.raises(Cancelled),
            patch("faceau_gui.analysis.pipeline.adopt", side_effect=Cancelled),
        ):
            run(stopped, track)
        run(stopped, track)
        assert cached(stopped, track) == cached(study, track)
        pairs = zip(*(s.faces.feature_blocks(track.uuid) for s in (study, stopped)), strict=True)
        for whole, resumed in pairs:
            np.testing.assert_array_equal(
                read_landmarks(whole).points, read_landmarks(resumed).points
            )
    assert overview(study)["media"][0]["several_faces"]
    assert not list(tmp_path.rglob("*.measured"))


def test_a_track_made_without_the_model_is_made_again_once_and_keeps_its_boxes(study):
    real_search(True)
    track = add_images(study, drawn_person(1)[:10])
    plain, boxes = run(study, track, mesh=False), track_boxes(study, track)
    assert read_landmarks(plain) is None
    assert "without the landmark model" in overview(study)["media"][0]["working_without"]
    with patch("faceau_gui.analysis.upgrading.landmarker_is_here", return_value=False):
        assert outdate_for_landmarks(study) == []

    assert outdate_for_landmarks(study) == [track]
    assert not study.faces.is_analysed(track)
    assert np.isfinite(read_landmarks(run(study, track)).points).all()
    np.testing.assert_array_equal(track_boxes(study, track), boxes)
    assert (outdate_for_landmarks(study), plain.path.exists()) == ([], False)


def test_a_drawn_box_with_no_human_face_is_carried_and_the_track_says_so(study):
    track = add_images(study, [scene((80 + frame, 90, 60)) for frame in range(12)])
    redraw_box(study, track, 0, (80, 90, 60))
    assert np.isnan(read_landmarks(run(study, track)).points).all()
    assert track_boxes(study, track)[-1] == pytest.approx([91, 90, 60], abs=2)
    assert "no human face" in study.faces.working_without(track)


def test_an_old_recipes_folder_goes_once_its_last_track_is_analysed_again(study):
    track = add_images(study, drawn_person(1)[:2])
    old = study.faces.cache.folder / "dinov2-small-1"
    own, other = old / study.faces.cache.folder_of(track.uuid).name, old / ("0" * 32)
    for folder in (own, other):
        folder.mkdir(parents=True)
    run(study, track, mesh=False)
    assert list(old.iterdir()) == [other]
    other.rmdir()
    run(study, track, mesh=False)
    assert not old.exists()


def test_an_unmoved_face_keeps_its_mesh_briefly_and_never_through_a_blink():
    search, acting = real_search(True), [{}, {45: 0.4}]
    still, blinking = (next(iter(film(make_person(1), [a], (240, 180), 25, 0))) for a in acting)
    meshes = [search.everywhere(still)[0].mesh]
    assert search.landmarker.follow(blinking, meshes[0]).points is not meshes[0].points
    for _ in range(MOST_HELD + 1):
        meshes.append(search.landmarker.follow(still, meshes[-1]))
    assert [mesh.points is meshes[0].points for mesh in meshes[1:]] == [True] * MOST_HELD + [False]


def test_the_cache_gives_every_keyframe_its_features_and_picture(study):
    block = run(study, add_images(study, drawn_person(1)))
    keyframes, seen, pictures = read_block(block, "keyframes", "grids", "thumbnails")
    grids = read_grids(block)
    assert len(seen) < len(keyframes) == len(grids) == len(pictures)
    np.testing.assert_allclose(read_grids(block, np.array([3, 1])), grids[[3, 1]], rtol=1e-5)
    # These stand-in features are samples of the picture.
    np.testing.assert_allclose(grids.mean((1, 2, 3)), pictures.mean((1, 2)), rtol=0.15)
