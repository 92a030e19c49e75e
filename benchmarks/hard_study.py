"""A generated, fully coded study that is hard to learn, for measuring the simulated coder."""

from pathlib import Path

from faceau_gui.practice.clips import write_clip
from faceau_gui.practice.script import write_crowded_script
from faceau_gui.progress import Progress, silent
from faceau_gui.study.practice import fill_project
from faceau_gui.study.project import SUFFIX, Study

_FIRST_PERSON = 20  # no one from the practice project
_SIZE = (480, 360)
_MOTION, _LIGHT, _STRENGTH = 2.0, 2.0, 0.75


def hard_project(
    folder: Path, people: int = 10, frames: int = 1500, progress: Progress = silent
) -> Path:
    """Make the project unless it is there already. By default it lasts ten minutes.

    Against the practice clips, heads move twice as far, the light drifts four times as far, AUs
    are a quarter weaker, and unrelated AUs overlap.
    """
    folder.mkdir(parents=True, exist_ok=True)
    path, numbers = folder / f"hard{SUFFIX}", range(_FIRST_PERSON, _FIRST_PERSON + people)
    clips = [folder / f"synthetic-{person}.mp4" for person in numbers]
    scripts = [write_crowded_script(person, frames) for person in numbers]
    for person, clip, script in zip(numbers, clips, scripts, strict=True):
        if not clip.exists():
            write_clip(
                *(clip, person, script, frames),
                size=_SIZE,
                motion=_MOTION,
                light=_LIGHT,
                strength=_STRENGTH,
                progress=progress,
            )
    with Study(path, create=True) as study:
        if study.project.coder is None:
            fill_project(study, clips, scripts, [frames] * people)
    return path
