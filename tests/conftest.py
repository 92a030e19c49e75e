import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True, scope="session")
def _own_home(tmp_path_factory):
    """Tests never read or change the user's settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAU_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def _analysed_practice(tmp_path_factory):
    from faceau_gui.study.batch import analyse_tracks
    from faceau_gui.study.practice import practice_project
    from faceau_gui.study.project import Study

    path = practice_project(tmp_path_factory.mktemp("practice"))
    with Study(path) as study:
        assert analyse_tracks(study, study.tracks) == []
    return path


@pytest.fixture
def practice(_analysed_practice, tmp_path):
    """The path of a fresh copy of the practice project, already analysed with the real models."""
    return shutil.copytree(_analysed_practice.parent, tmp_path / "practice") / "practice.faceau"
