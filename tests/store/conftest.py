import pytest

from faceau_gui.facs.spans import State
from tests.studies import lane_of, new_study


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, "a.mp4") as study:
        lane_of(study).mark((2, 4), State.PRESENT)
        yield study
