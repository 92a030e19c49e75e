"""A study's trials, and the stretches to which its work keeps."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Stretch, united
from faceau_gui.store.records import Change, Media, Trial
from faceau_gui.study.faces.wanted import KEEP_TO_TRIALS as KEEP_TO_TRIALS
from faceau_gui.study.names import clean_name
from faceau_gui.study.project import Study


def trials_by_media(study: Study) -> dict[str, list[Trial]]:
    """Each in order of onset, and empty for a media that has none. Trials may overlap."""
    found = defaultdict(list)
    for trial in sorted(study.all(Trial), key=lambda trial: (trial.first, trial.last, trial.name)):
        found[trial.media].append(trial)
    return found


def trials_of(study: Study, media: str) -> list[Trial]:
    return trials_by_media(study)[media]


def trial_labels(study: Study, trials: list[Trial]) -> list[str]:
    """What the window calls one media's trials. Even a trial's name can tell its condition."""
    if study.labels.are_neutral:
        return [f"Trial {number}" for number in range(1, len(trials) + 1)]
    return [" · ".join(filter(None, (trial.name, trial.condition))) for trial in trials]


def new_trial(study: Study, media: str, first: int, last: int) -> Trial:
    """With the next free number as its name. It is not saved."""
    names = {trial.name for trial in trials_of(study, media)}
    free = (str(n) for n in range(len(names) + 1, 2 * len(names) + 2) if str(n) not in names)
    return Trial(media, next(free), "", first, last)


def save_trial(study: Study, trial: Trial) -> None:
    """Add or change one. The edit's description names no trial, since a name can tell."""
    study.get(Media, trial.media).require_frames(trial.first, trial.last)
    condition = trial.condition.strip() and clean_name(trial.condition, "condition")
    trial = replace(trial, name=clean_name(trial.name, "trial"), condition=condition)
    others = {other.uuid: other for other in trials_of(study, trial.media)}
    before = others.pop(trial.uuid, None)
    is_renamed = before is None or before.name != trial.name
    if is_renamed and any(other.name == trial.name for other in others.values()):
        raise FaceauError(f"This media already has a trial named {trial.name}")
    study.commit("Change a trial" if before else "Add a trial", [Change(before, trial)])


def delete_trial(study: Study, trial: Trial) -> None:
    study.commit("Delete a trial", [Change(trial, None)])


def keeps_to_trials(study: Study) -> bool:
    return study.setting(KEEP_TO_TRIALS, False) is True


def keep_to_trials(study: Study, keep: bool) -> None:
    description = "Keep to the trials" if keep else "Work on whole videos"
    study.commit(description, [study.setting_change(KEEP_TO_TRIALS, keep)])


def work_stretches(study: Study, only: Iterable[Media] | None = None) -> dict[str, list[Stretch]]:
    """By media, what is to be analysed and coded. A media with no trials is worked on whole."""
    trials = trials_by_media(study) if keeps_to_trials(study) else {}
    return {
        media.uuid: trial_stretches(trials.get(media.uuid, [])) or [(0, media.frame_count - 1)]
        for media in (study.all(Media) if only is None else only)
    }


def trial_stretches(trials: list[Trial]) -> list[Stretch]:
    """The frames of these trials, as sorted stretches that do not touch."""
    return united((trial.first, trial.last) for trial in trials)
