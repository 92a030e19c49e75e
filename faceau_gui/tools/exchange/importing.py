"""Importing files of any format as one edit. The window previews the plan that the CLI saves."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import NEUTRAL, is_au
from faceau_gui.facs.spans import State
from faceau_gui.formats.catalogue import FORMATS, TRIALS, Source
from faceau_gui.formats.detectors import Detections
from faceau_gui.formats.entries import EventFile, Layout
from faceau_gui.formats.frames import FramesFile
from faceau_gui.formats.reading import files_in, read_file
from faceau_gui.formats.table import key_of
from faceau_gui.formats.trials import TrialSheet
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Change, Coder
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.scheme import other_lanes, scheme_changes
from faceau_gui.study.design.trials import KEEP_TO_TRIALS, keeps_to_trials
from faceau_gui.study.names import counted, listing
from faceau_gui.study.project import Study, differences
from faceau_gui.tools.exchange.event_import import EventGatherer
from faceau_gui.tools.exchange.event_lanes import lay_events
from faceau_gui.tools.exchange.frame_import import lay_frames
from faceau_gui.tools.exchange.import_plan import CHOICES, ImportOptions, ImportPlan
from faceau_gui.tools.exchange.machine_import import machine_changes
from faceau_gui.tools.exchange.recordings import Placer
from faceau_gui.tools.exchange.trial_import import trial_changes

Read = Sequence[tuple[Path, str, Source]]

_OF_CODES = ("coder", "names", "rest")
_NO_AU_NAMED = (
    ", and so names no AU that could be absent; import it with the other videos' rows in one"
    " sheet, or give it a row such as `AU12 absent`"
)
_NO_ABSENCES = (
    "Other frames stay unknown. With no absences there is no kappa and no meaningful matrix;"
    " if the coder looked at the rest, import it as absent (--rest absent)."
)


def import_files(
    study: Study,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress = silent,
    *,
    dry_run: bool = False,
) -> ImportPlan:
    read = read_files(paths, with_lanes(study, options.layout), progress)
    plan = plan_import(study, read, options, progress)
    if not dry_run:
        carry_out(study, plan)
    return plan


def import_trials(
    study: Study,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress = silent,
    *,
    dry_run: bool = False,
) -> ImportPlan:
    refuse_if_blind(study, "the trials")
    options = replace(options, layout=replace(options.layout, format=TRIALS))
    return import_files(study, paths, options, progress, dry_run=dry_run)


def with_lanes(study: Study, layout: Layout) -> Layout:
    return replace(layout, lanes={lane.name: lane.au for lane in other_lanes(study)})


def read_files(paths: Sequence[Path], layout: Layout, progress: Progress = silent) -> Read:
    files, read = files_in(paths), []
    for done, path in enumerate(files):
        progress("Reading", done, len(files))
        read += [(path, kind, source) for kind, source in read_file(path, layout, progress)]
    return read


def plan_import(
    study: Study, read: Read, options: ImportOptions, progress: Progress = silent
) -> ImportPlan:
    """What importing would change. The study may be read-only."""
    paths = list(dict.fromkeys(path for path, _, _ in read))
    plan = ImportPlan(f"Import {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}")
    plan.scheme = {entry.au: entry for entry in study.scheme}
    plan.formats = list(dict.fromkeys(kind for _, kind, _ in read))
    _check_options(read, options, plan)
    tables = [source for _, _, source in read if isinstance(source, FramesFile)]
    listed = [(path, source) for path, _, source in read if isinstance(source, EventFile)]
    detected = [(path, source) for path, _, source in read if isinstance(source, Detections)]
    designs = [(path, source) for path, _, source in read if isinstance(source, TrialSheet)]
    named = {rows.media for table in tables for rows in table.groups}
    named |= {entry.recording.media for _, file in listed for entry in file.entries}
    named |= {source.media for _, source in detected}
    named |= {row.entry.recording.media for _, sheet in designs for row in sheet.rows}
    # Two coders' files may reach one video through different folders.
    names = {PureWindowsPath(name).name.casefold() for name in named if name}
    placer = Placer(study, options, plan, files=len(paths), names=len(names))
    if designs:
        plan.changes = trial_changes(study, designs, options, plan, placer)
        if options.keep_to_trials not in (None, keeps_to_trials(study)):
            plan.changes.append(study.setting_change(KEEP_TO_TRIALS, options.keep_to_trials))
        return plan
    gatherer = EventGatherer(study, options, plan, placer)
    lanes = {}
    if tables:
        lanes = lay_frames(study, tables, gatherer, options, plan, placer, several=len(names) > 1)
    for done, (path, file) in enumerate(listed):
        progress("Placing codes", done, len(listed))
        if not file.entries and len(read) == 1:
            hint = _NO_AU_NAMED * (options.rest == "absent")
            raise FaceauError(f"{file.place}: it holds no codes{hint}")
        gatherer.add(path, file)
    plan.notes += _idle_names(options, [file for _, file in listed])
    lay_events(gatherer.lanes, lanes, plan)
    plan.notes += gatherer.notes()
    if plan.spans and not plan.filled and options.rest == "unknown":
        plan.notes += [_NO_ABSENCES] * all(span.state is not State.ABSENT for span in plan.spans)

    plan.changes = [c for lane, spans in lanes.items() for c in differences(lane.spans, spans)]
    used = {lane.coder for lane, spans in lanes.items() if spans}
    coders = [coder for coder in gatherer.coders.values() if coder.uuid in used]
    plan.coders = [coder.name for coder in coders]
    plan.changes += [Change(None, coder) for coder in coders if coder not in study.all(Coder)]
    known = {entry.au for entry in study.scheme}
    plan.new_aus = sorted({lane.au for lane in lanes} - known - {NEUTRAL})
    plan.changes += scheme_changes(study, [*known, *filter(is_au, plan.new_aus)])
    plan.changes += [Change(None, plan.scheme[au]) for au in plan.new_aus if not is_au(au)]
    plan.changes += machine_changes(study, detected, options, plan, placer)
    return plan


def _check_options(read: Read, options: ImportOptions, plan: ImportPlan) -> None:
    """An option that none of the files can follow is refused, so that it is never ignored."""
    for name in options.given():
        option, noun = CHOICES[name]
        idle = [part for part in read if not _takes(part[1], part[2], name, options)]
        titles = listing(dict.fromkeys(FORMATS[kind].title for _, kind, _ in idle)) if idle else ""
        if len(idle) == len(read):
            path, _, source = idle[0]
            of_codes = isinstance(source, Detections) and name in _OF_CODES
            why = ", as it is a model's output and never a person's codes" * of_codes
            why += ", as its times are not frame numbers" * (name == "frame_base")
            raise FaceauError(f"{path}: this format ({titles}) takes no {noun} ({option}){why}")
        if idle:
            plan.notes.append(f"Some of the files ({titles}) take no {noun} ({option}).")


def _idle_names(options: ImportOptions, files: Sequence[EventFile]) -> list[str]:
    """One list of names may serve many imports, so a name that these files lack is only noted."""
    entries = (entry for file in files for entry in file.entries) if options.names else ()
    used = {
        name.casefold()
        for title, tier, details in {(e.name, e.tier, e.details) for e in entries}
        for name in (title, tier, f"{tier}: {title}", *(f"{title}: {d}" for d in details))
    }
    idle = [name for name in options.names if name.strip().casefold() not in used]
    return [f"No row has the name {listing(idle, 'or')} (--map)."] if idle else []


def _takes(kind: str, source: Source, name: str, options: ImportOptions) -> bool:
    """An option that asks for what the file does anyway is followed."""
    known, layout = FORMATS[kind], options.layout
    match name, source:
        case "frame_base", _ if not layout.frame_base and kind != "ck+":
            return True
        case "frame_base", EventFile() if name in known.takes:
            return all(entry.frames for entry in source.entries)
        case "frame_base", TrialSheet():
            return all(row.entry.frames for row in source.rows)
        case "rest" | "rest_frames", EventFile(rest="stated"):
            return True
        case "unit", EventFile(unit=str(unit)):
            return layout.unit == unit
        case "names", FramesFile():
            titles = {*source.unused, *(f"AU{au}" for au in source.groups[0].cells)}
            names = {*map(key_of, options.names)}
            return all(map(is_au, source.groups[0].cells)) and names.isdisjoint(map(key_of, titles))
    return name in known.takes or (name == "unit" and layout.unit == known.unit)


def carry_out(study: Study, plan: ImportPlan) -> None:
    """Save the plan as one edit, which one undo takes back."""
    if plan.is_empty and plan.skipped:
        raise FaceauError("\n".join(["Nothing was imported.", *plan.warnings]))
    study.commit(plan.description, plan.changes)
