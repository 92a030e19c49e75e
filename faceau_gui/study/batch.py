"""Whole jobs that return when they are done, for the commands and for notebooks."""

from collections.abc import Sequence
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Track
from faceau_gui.study.analysis import AnalysisJob, analyse
from faceau_gui.study.cache import CacheMiss
from faceau_gui.study.pretrained import ModelUnavailable, Pretrained
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.study.suggestions import Suggestions
from faceau_gui.study.training import Trainer


def analyse_tracks(
    study: Study, tracks: Sequence[Track], progress: Progress = silent, models: Path | None = None
) -> list[str]:
    """Finish analysing these tracks. Returns a message for each one that could not be read."""
    pretrained = Pretrained(progress, models)
    failures = []
    for track in tracks:
        try:
            if not study.is_analysed(track):
                analyse(AnalysisJob.of(study, track), pretrained, study.save_boxes, progress)
        except ModelUnavailable:
            raise
        except FaceauError as error:
            failures.append(str(error))
    return failures


def train(
    study: Study, progress: Progress = silent, models: Path | None = None
) -> tuple[Suggestions, list[str]]:
    """Finish any analysis, fit, and save the suggestions in the cache."""
    damaged = set()
    while True:
        failures = analyse_tracks(study, study.tracks, progress, models)
        snapshot = Snapshot.of(study)
        try:
            suggestions = Trainer().train(snapshot, progress)
            break
        except CacheMiss as miss:
            if str(miss) in damaged:
                raise
            damaged.add(str(miss))
    tracks = [item.track.uuid for item in snapshot.tracks]
    suggestions.save(study.cache.suggestions, snapshot.digest(), tracks)
    return suggestions, failures


def saved_suggestions(study: Study) -> Suggestions | None:
    """Those of the last `train`, if nothing that they depend on has changed since."""
    return Suggestions.load(study.cache.suggestions, Snapshot.of(study).digest())
