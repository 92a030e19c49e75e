import pytest

from faceau_gui.facs.spans import State
from faceau_gui.practice.script import AUS
from faceau_gui.progress import Cancelled
from faceau_gui.study.overview import overview
from faceau_gui.study.practice import practice_project
from faceau_gui.study.project import Study
from tests.studies import drawn, lane_of


def test_the_practice_project_survives_a_cancel_and_keeps_the_users_work(tmp_path):
    def cancel(_, done, total):
        if done > total / 3:
            raise Cancelled

    folder = tmp_path / "practice"
    with pytest.raises(Cancelled):
        practice_project(folder, cancel, frames=10)
    assert [path.name for path in folder.iterdir()] == ["synthetic-1.mp4"]
    with Study(practice_project(folder, frames=10)) as study:
        assert [row["synthetic"] for row in overview(study)["media"]] == [True] * 4
        assert tuple(entry.au for entry in study.scheme) == AUS
        assert [drawn(lane_of(study, 9, track)).count(".") for track in range(4)] == [6, 0, 5, 10]
        lane_of(study, track=3).mark((0, 1), State.UNSCORABLE)
    (folder / "synthetic-4.mp4").unlink()
    with Study(practice_project(folder, frames=10)) as study:
        assert drawn(lane_of(study, track=3)) == "XX........"
        assert [row["missing"] for row in overview(study)["media"]] == [False] * 4
