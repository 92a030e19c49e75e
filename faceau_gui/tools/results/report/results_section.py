"""The report's section on trials, definitions and results."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from natsort import natsorted

from faceau_gui.analysis.cache import CacheMiss
from faceau_gui.errors import FaceauError
from faceau_gui.formats.report import Part, Plot, TextTable
from faceau_gui.progress import Progress
from faceau_gui.store.records import Audit, Trial
from faceau_gui.study.design.definitions import definitions, shown_expression
from faceau_gui.study.design.trials import keeps_to_trials
from faceau_gui.study.names import counted, listing
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.results.course_figure import MOST_PANELS, save_time_course
from faceau_gui.tools.results.rows import has_trials
from faceau_gui.tools.results.time_course import time_course


def results_section(study: Study, progress: Progress) -> Iterator[Part]:
    """Empty for a blind coder, and for a study with no trials or definitions."""
    if study.labels.are_neutral:
        return
    if defined := definitions(study):
        rows = [[each.name, shown_expression(study, each)] for each in defined]
        note = (
            "Each is worked out frame by frame, and counts where all its AUs are coded, or wherever"
            " it is known if one of them was coded only where it matters."
            " “+” means at once, a letter is the least intensity, and a score takes A–E as 1–5."
        )
        yield TextTable("Combinations and scores", ["Name", "Meaning"], rows, note, 2)
    if has_trials(study):
        yield _design(study)
        yield from _time_course(study, progress)


def estimates_section(study: Study, progress: Progress) -> Iterator[Part]:
    """Empty for a blind coder, and for a study with no audit."""
    if study.labels.are_neutral or not study.all(Audit):
        return
    # The learner is slow to import.
    from faceau_gui.analysis.batch import is_finished
    from faceau_gui.suggest.batch import saved_suggestions
    from faceau_gui.suggest.training import Trainer
    from faceau_gui.tools.results.estimates.comparison import METHOD, compare
    from faceau_gui.tools.results.estimates.row_estimates import require_audit
    from faceau_gui.tools.results.estimates.tables import estimate_sheets

    try:
        require_audit(study)
        if not is_finished(study):
            raise FaceauError("Some video is not analysed in this copy; `faceau train` does that")
        suggestions = saved_suggestions(study) or Trainer().train(Snapshot.of(study), progress)
        found = compare(study, suggestions, progress=progress)
    except CacheMiss:
        raise
    except FaceauError as error:
        yield f"Nothing is estimated. {error}."
        return
    yield METHOD
    yield from (sheet for sheet in estimate_sheets(found) if sheet.rows)
    yield from found.warnings


def _design(study: Study) -> str:
    media = {track.media for track in study.tracks}
    sizes = Counter(trial.condition for trial in study.all(Trial) if trial.media in media)
    named = [f"{sizes[name]:,} of {name}" for name in natsorted(sizes) if name]
    return (
        f"The study has {counted(sizes.total(), 'trial')}"
        + (f": {listing(named)}." if named else ".")
        + " Coding keeps to them." * keeps_to_trials(study)
    )


def _time_course(study: Study, progress: Progress) -> Iterator[Part]:
    try:
        found = time_course(study, progress=progress)
    except FaceauError as error:
        yield f"There is no time course. {error}."
        return
    if shown := [item for item in found.courses.items() if item[1].occurs][:MOST_PANELS]:
        save = partial(save_time_course, replace(found, courses=dict(shown)))
        yield Plot("Each code from the trial's onset, by condition", save)
