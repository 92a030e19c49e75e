"""A lab that is offline: the paper's encoder and a saved model, by command and in the window."""

import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from faceau_gui.cli.main import app
from faceau_gui.facs.labels import runs
from faceau_gui.learning.encoders import dinov2
from faceau_gui.practice.clips import write_clip
from faceau_gui.practice.script import expressions, write_script
from faceau_gui.suggest.features import bank
from faceau_gui.ui.coding.descriptions import short_need

FRAMES = 250


def faceau(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.slow
def test_a_second_study_starts_from_the_papers_network(open_window, tmp_path, monkeypatch):
    asked, pretrainings, pretrain = [], [], bank.pretrain
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *a, **_: asked.append(a))
    monkeypatch.setattr(dinov2, "load_encoder", lambda *_: pytest.fail("loaded DINOv2"))
    monkeypatch.setattr(
        bank, "pretrain", lambda *a, **k: pretrainings.append(1) or pretrain(*a, **k)
    )
    clip, script = tmp_path / "clip.mp4", write_script(0, FRAMES)
    write_clip(clip, 0, script, FRAMES, size=(320, 240))
    lips = [int(row[25] > 0) for row in expressions(script, FRAMES)]
    table = "frame,AU25\n" + "".join(f"{n},{value}\n" for n, value in enumerate(lips))
    (tmp_path / "codes.csv").write_text(table)
    first, model = tmp_path / "a" / "study.faceau", tmp_path / "model.safetensors"
    faceau("add", first, clip, "--encoder", "paper")
    faceau("train", first, "--no-built-in")
    second = shutil.copytree(first.parent, tmp_path / "b") / first.name
    faceau("import", first, tmp_path / "codes.csv", "--media", "clip.mp4")
    assert "Suggesting 1 of" in faceau("train", first, "--save-model", model)

    coder = open_window(second)
    window, learner = coder.window, coder.session.jobs.learner
    assert window.commands["paper_encoder"].isChecked()
    window.choices.start_from(model)
    coder.wait_for_rest()
    found = [(event.first, event.last) for event in window.assistant.events(25)]
    assert sum(found, ()) == pytest.approx(sum(runs(np.array(lips, bool)), ()), abs=6)
    assert short_need(learner.suggestions.readiness[25]) == "saved model"

    before = len(pretrainings)
    coder.choose_au(25)
    coder.select(*found[0])
    coder.press("P")
    window.choices.save(tmp_path / "again.safetensors")
    coder.wait_for_rest()
    assert "the starting model and 1 present" in str(learner.suggestions.readiness[25])
    assert (tmp_path / "again.safetensors").stat().st_size == model.stat().st_size
    assert len(pretrainings) == before
    coder.press("Ctrl+Shift+F8")
    coder.wait_for_rest()
    assert str(learner.suggestions.readiness[25]) == "learned from 1 present, 0 absent"
    assert (asked, coder.errors) == ([], [])
