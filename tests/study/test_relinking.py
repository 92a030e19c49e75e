from faceau_gui.study import relinking
from tests.studies import new_study


def test_a_search_never_opens_the_project_file(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(relinking, "fingerprint", lambda path: opened.append(path.name))
    (tmp_path / "other.mp4").touch()
    with new_study(tmp_path, "a.mp4") as study:
        assert len(relinking.search(study, tmp_path).missing) == 1
    assert "other.mp4" in opened
    assert study.path.name not in opened
