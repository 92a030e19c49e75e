"""A coder's commands show no real name while the project is set to a blind coder."""

import sys

import pytest

from faceau_gui.cli.main import main
from faceau_gui.study.coders import choose_coder
from faceau_gui.study.media.media_edits import remove_media
from faceau_gui.study.project import Study
from faceau_gui.tools.team import assignments
from faceau_gui.tools.team.handout import write_handout
from tests.result_studies import draw
from tests.studies import describe_track, new_study


@pytest.fixture
def faceau(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["faceau", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def project(tmp_path):
    with new_study(tmp_path, "ache_1.mp4", "ache_2.mp4", "ache_3.mp4", frames=200) as study:
        describe_track(study, study.tracks[0], "ache_1.mp4", "Rachel", "aches")
        draw(study, 12, "0110", coder="Bob")
        bob = assignments.assign(study, "Bob", assignments.whole(study, study.tracks), blind=True)
        choose_coder(study, "Bob")
        remove_media(study, study.media_of(study.tracks[2]))
        write_handout(study, bob, tmp_path / "bob.faceau")
    return study.path


@pytest.mark.parametrize("file", ["study.faceau", "bob.faceau"])
def test_lists_and_errors_use_the_labels(faceau, project, file):
    lines = "info", "info --json", "progress", "progress --json", "audit --draw 3", "audit --json"
    for line in (*lines, f"relink {project.parent}"):
        command, *words = line.split()
        said = faceau(command, project.with_name(file), *words)[1]
        assert "Video" in said and "ache" not in said, line
    assert "ache" not in faceau("backups", project.with_name(file), "--now")[1]


def test_the_leads_exports_have_the_names_and_only_unblind_shows_groups(faceau, project, tmp_path):
    assert faceau("export", project, tmp_path / "codes.csv")[0] == 0
    assert "ache_1.mp4" in (tmp_path / "codes.csv").read_text()
    code, said = faceau("media", project)
    assert code == 1 and "--unblind" in said and "ache" not in said
    assert "aches" in faceau("--unblind", "media", project)[1]
    assert "ache" not in faceau("info", project)[1]
    assert "ache" not in faceau("info", tmp_path / "bob.faceau", "--json", "--unblind")[1]


def test_an_elan_file_from_a_blind_copy_has_the_codes_and_no_link(faceau, project, tmp_path):
    code, said = faceau("export", tmp_path / "bob.faceau", tmp_path / "bob.eaf")
    written = (tmp_path / "bob.eaf").read_text()
    assert code == 0 and "not linked" in said
    assert "AU12" in written and "ache" not in written + said


@pytest.mark.slow
def test_the_models_commands_use_the_labels(faceau, practice):
    with Study(practice) as study:
        names = {study.media_of(t).name for t in study.tracks}
        names |= {study.subject_of(t).name for t in study.tracks}
        study.alter("Blind", choose_coder(study), blind=True)
    for command in ("analyse", "next"):
        code, said = faceau(command, practice)
        assert code == 0 and "Video" in said and not any(name in said for name in names)
