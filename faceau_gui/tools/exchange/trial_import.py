"""From sheets of trials to the study's design. A sheet replaces the trials of its media."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.formats.entries import Recording
from faceau_gui.formats.trials import TrialRow, TrialSheet
from faceau_gui.store.records import Change, Trial
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.trials import trials_by_media
from faceau_gui.study.names import counted, short_listing
from faceau_gui.study.project import Study, differences
from faceau_gui.tools.exchange.entry_frames import frames_of
from faceau_gui.tools.exchange.frame_times import check_rate
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.recordings import Placer

_MOST_NAMES = 8


def trial_changes(
    study: Study,
    sheets: Sequence[tuple[Path, TrialSheet]],
    options: ImportOptions,
    plan: ImportPlan,
    placer: Placer,
) -> list[Change]:
    refuse_if_blind(study, "the trials")
    given: dict[str, dict[object, tuple[Trial, str]]] = defaultdict(dict)
    for path, sheet in sheets:
        if not sheet.rows and len(sheets) == 1:
            raise FaceauError(f"{sheet.place}: it holds no trials")
        plan.notes += sheet.notes
        plan.ignored_columns += sheet.unused
        for trial, where in _placed(study, path, sheet, plan, placer):
            # A sheet may have a row for each of two people in one trial.
            key = trial.name, trial.first, trial.last
            same, there = given[trial.media].setdefault(key, (trial, where))
            if (same.condition, same.factors) != (trial.condition, trial.factors):
                raise FaceauError(
                    f"{where}: this trial is also in {there}, with another condition or factor"
                )
            plan.notes += ["Rows that repeat a trial count once."] * (same is not trial)
    changes, known = [], trials_by_media(study)
    for media, rows in given.items():
        new = _carried_over(known[media], [trial for trial, _ in rows.values()], options.add_trials)
        uuids = {trial.uuid for trial in new}
        old = [trial for trial in known[media] if trial.uuid in uuids or not options.add_trials]
        changes += differences(old, new)
        plan.trials += new
    plan.notes[:0] = _design(plan.trials, changes)
    return changes


def _placed(
    study: Study, path: Path, sheet: TrialSheet, plan: ImportPlan, placer: Placer
) -> Iterator[tuple[Trial, str]]:
    shown_in: dict[str, set[str]] = defaultdict(set)
    for track in study.tracks:
        shown_in[study.subject_of(track).name.casefold()].add(study.media_of(track).name)

    def recording_of(row: TrialRow) -> Recording:
        """With no media, a row is for its subject's only one."""
        recording, subject = row.entry.recording, row.entry.subject
        if recording.media or not subject:
            return recording
        if len(media := shown_in[subject.casefold()]) == 1:
            return replace(recording, media=next(iter(media)))
        return replace(recording, session=recording.session or subject)

    recordings = list(map(recording_of, sheet.rows))
    placed, cut = placer.place(dict.fromkeys(recordings), path.stem), 0
    rows = [(row, placed[r]) for row, r in zip(sheet.rows, recordings, strict=True)]
    check_rate(sheet.place, ((row.entry, at) for row, at in rows if not isinstance(at, str)))
    for row, at in rows:
        where = f"{path.name}, {row.entry.where}"
        if isinstance(at, str):
            plan.skipped[at].append(where)
            continue
        frames, stretch, fault = frames_of(sheet.place, row.entry, at)
        if fault:
            plan.skipped[fault].append(where)
            continue
        cut += stretch != (frames.onset, frames.offset)
        yield Trial(at.media.uuid, row.entry.name, row.condition, *stretch, {**row.factors}), where
    if cut:
        plan.notes.append(f"{counted(cut, 'trial')} reached outside the media, and had to be cut.")


def _carried_over(old: Sequence[Trial], new: Sequence[Trial], adding: bool) -> list[Trial]:
    """One media's trials, each with a name. A corrected one stays the same record, for merging."""
    ordered = sorted(new, key=lambda trial: (trial.first, trial.last))
    trials = [replace(t, name=t.name or str(number)) for number, t in enumerate(ordered, 1)]
    free, matched = {trial.uuid: trial for trial in old}, {}
    # Among added trials, a name may come again at another time, as in a second block.
    keys = [attrgetter("name", "first", "last"), attrgetter("name"), attrgetter("first", "last")]
    for key in keys[:1] if adding else keys:
        alike = {key(trial): trial.uuid for trial in reversed(free.values())}
        for n, trial in enumerate(trials):
            if n not in matched and key(trial) in alike:
                matched[n] = free.pop(alike.pop(key(trial))).uuid
    return [replace(trial, uuid=matched.get(n, trial.uuid)) for n, trial in enumerate(trials)]


def _design(trials: Sequence[Trial], changes: Sequence[Change]) -> Iterator[str]:
    conditions = sorted({trial.condition for trial in trials} - {""})
    factors = list(dict.fromkeys(name for trial in trials for name in trial.factors))
    for title, names in (("Conditions", conditions), ("Factors", factors)):
        if names:
            yield f"{title}: {short_listing(names, _MOST_NAMES)}."
    if len({name.casefold() for name in conditions}) < len(conditions):
        yield "Some conditions differ only in their capitals, and count as different ones."
    if (nameless := sum(not trial.condition for trial in trials)) and conditions:
        yield f"Trials with no condition: {nameless:,}."
    if corrected := sum(bool(change.before and change.after) for change in changes):
        yield f"This corrects {counted(corrected, 'earlier trial')}."
    if gone := sum(change.after is None for change in changes):
        yield f"It removes {counted(gone, 'earlier trial')} that it lacks (--add keeps them)."
