"""The study's report: what a paper needs to say about its coding, on one page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.facs.independence import amounts
from faceau_gui.facs.spans import by_au
from faceau_gui.formats.report import Part, Plot, TextTable, write_page
from faceau_gui.learning.encoders.table import ENCODERS
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder
from faceau_gui.study.coders import coders_with_codes
from faceau_gui.study.design.scheme import other_lanes
from faceau_gui.study.final import coders_of, whose_codes
from faceau_gui.study.names import counted, listing
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.explore.dependency_chart import DependencyRequest
from faceau_gui.tools.explore.pattern_charts import combination_chart, onset_chart
from faceau_gui.tools.explore.scope import Filter, Scope
from faceau_gui.tools.results.report import counts
from faceau_gui.tools.results.report.reliability_section import reliability_section
from faceau_gui.tools.results.report.results_section import estimates_section, results_section
from faceau_gui.tools.results.rows import has_trials
from faceau_gui.tools.team.adjudication import USUAL_TOLERANCE
from faceau_gui.tools.team.coder_progress import coding_progress, progress_sheet
from faceau_gui.tools.team.conflicts import open_conflicts
from faceau_gui.tools.team.reliability import check_tolerance, people
from faceau_gui.tools.team.reliability_text import IMPORTS, ways_of_working

_CODERS_NAMED = 8


def report_path(project: Path) -> Path:
    return project.with_name(f"{project.stem}-report.html")


def write_report(
    study: Study,
    path: Path,
    tolerance: float = USUAL_TOLERANCE,
    *,
    assisted: bool = False,
    progress: Progress = silent,
) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise FaceauError(f"{path}: the name must end in .html")
    check_tolerance(tolerance)
    scope = Scope.of(study, Filter())
    coded = bool(coders_with_codes(study))
    nothing: list[Part] = ["Nothing is coded yet."]
    sections: dict[str, Sequence[Part]] = {
        "Methods": list(_methods(study, scope)),
        "Coverage": [
            counts.coverage_sheet(study, scope),
            _progress(study, progress),
        ],
        "Reliability": reliability_section(study, tolerance, assisted, progress),
        "Action units": counts.occurrence_sheets(study, scope, progress) if coded else nothing,
        "Trials and results": list(results_section(study, progress)),
        "Estimates": list(estimates_section(study, progress)),
        "Origin and time": [counts.origin_sheet(study), counts.time_sheet(study)]
        if coded
        else nothing,
        "The model": _model(study, progress),
        "Plots": list(_plots(study, scope, progress)) or ["Too little is coded to plot."],
    }
    sections = {title: parts for title, parts in sections.items() if parts}
    lead = f"Written on {date.today()} by faceau {version('faceau-gui')} from {study.path.name}."
    write_page(path, f"FACS coding of {study.path.stem}", lead, sections)


def _methods(study: Study, scope: Scope) -> Iterator[str]:
    media = {item.media for item in scope.tracks}
    moving = [m for m in media if not m.stills]
    stills = sum(m.frame_count for m in media if m.stills)
    parts = [counted(stills, "still")] if stills else []
    if moving:
        rates = listing(f"{rate:g}" for rate in sorted({round(m.fps, 2) for m in moving}))
        frames = counted(sum(m.frame_count for m in moving), "frame")
        minutes = sum(m.frame_count / m.fps for m in moving) / 60
        extent = f"{frames}, {minutes:.1f} minutes, at {rates} frames a second"
        parts.append(f"{counted(len(moving), 'recording')} ({extent})")
    subjects = {study.subject_of(item.track) for item in scope.tracks}
    sizes = Counter(subject.group for subject in subjects if subject.group)
    blind = study.labels.are_neutral
    groups = [f"{size:,} in the group {name}" for name, size in sorted(sizes.items())]
    yield (
        f"The study holds {listing(parts or ['no media'])} of"
        f" {counted(len(set(scope.subjects)), 'subject')}"
        + (f": {listing(groups)}." if groups and not blind else ".")
    )
    if blind and (groups or has_trials(study)):
        yield "Groups and conditions are left out, as the project is set to a blind coder."
    if synthetic := sum(m.synthetic for m in media):
        yield f"The faces are synthetic in {synthetic} of the {len(media)} media."
    aus = [f"{au} ({name})" for au, name in scope.names.items()]
    yield f"The coding scheme has {counted(len(aus), 'code')}: {listing(aus or ['none'])}."
    if lanes := other_lanes(study):
        yield f"Besides the face, it has {listing(lane.name for lane in lanes)}."
    if coders := people(study):
        yield from _coders(study, coders)
        yield " ".join([whose_codes(study, study.tracks), *scope.warnings])
    if finders := sorted(set(filter(None, (study.faces.finder_of(i.track) for i in scope.tracks)))):
        yield f"Faces were found by {listing(finders)}."
    if conflicts := open_conflicts(study):
        yield (
            f"Merging left {counted(len(conflicts), 'conflict')} open. The figures here use this"
            " copy's side of each."
        )


def _coders(study: Study, coders: Sequence[Coder]) -> Iterator[str]:
    """How each worked is read from their codes: blind mode can be switched at any time."""
    ways = {coder.uuid: Counter[str]() for coder in coders}
    for track in study.tracks:
        for coder in coders_of(study, track):
            for lane in by_au(study.spans(track.uuid, coder.uuid)).values():
                ways[coder.uuid] += amounts(lane)
    everyone = sum(ways.values(), Counter[str]())
    work = [f"{coder.name}'s is {ways_of_working(ways[coder.uuid])}" for coder in coders]
    if len(coders) > _CODERS_NAMED:
        work = [f"theirs is {ways_of_working(everyone)}"]
    yield (
        f"The codes are those of {counted(len(coders), 'coder')}. They are given frame by frame as"
        " present, absent or unscorable, with intensity A–E where it was graded. Of the work, by"
        f" frames and AUs, {'; '.join(work)}. A stretch is blind if none of it was coded with"
        " suggestions or another coder's codes showing. “Origin and time” counts code by code."
    )
    if everyone["imported"]:
        yield IMPORTS


def _progress(study: Study, progress: Progress) -> TextTable:
    """With no mark of blind mode, which says nothing of how the codes were made."""
    rows = coding_progress(study, progress)
    return progress_sheet([replace(row, coder=replace(row.coder, blind=False)) for row in rows])


def _model(study: Study, progress: Progress) -> list[Part]:
    # The learner is slow to import.
    from faceau_gui.tools.accuracy.evaluation import audited_accuracy
    from faceau_gui.tools.accuracy.evaluation_text import audit_cautions

    snapshot = Snapshot.of(study)
    learner = ENCODERS[study.faces.cache.encoder].description
    model = (
        f"Suggestions come from {learner}, trained on this study's codes"
        f" with the label prior set to “{snapshot.prior}”. A suggestion is never counted as a code."
    )
    waiting = [
        item for item in snapshot.tracks if item.spans and not study.faces.is_analysed(item.track)
    ]
    if waiting and any(item.audits for item in snapshot.tracks):
        why = f"{waiting[0].media.name} is not analysed in this copy; `faceau train` does that"
        return [model, f"Its accuracy has not been measured: {why}."]
    audit = audited_accuracy(snapshot, progress)
    if audit.mean_f1.value is None:
        return [model, f"Its accuracy has not been measured: {audit.mean_f1.reason}."]
    rows = [
        [
            f"AU{s.au}",
            s.verdict,
            f"{s.events:,}",
            *(e.text() for e in (s.precision, s.recall, s.f1)),
        ]
        for s in audit.aus
        if not s.f1.reason
    ]
    note = "\n".join(
        f"{listing(f'AU{s.au}' for s in audit.aus if s.f1.reason == reason)}: {reason}."
        for reason in dict.fromkeys(s.f1.reason for s in audit.aus if s.f1.reason)
    )
    return [
        model,
        f"Against {counted(audit.frames, 'frame')} that were drawn at random and never"
        f" trained on, its mean F1 is {audit.mean_f1.text()}. Brackets hold 95% intervals."
        f" Finished audit stretches: {audit.finished} of {audit.stretches}."
        + "".join(f" {caution}" for caution in audit_cautions(audit)),
        TextTable(
            "Audited accuracy",
            ["AU", "Verdict", "Events", "Precision", "Recall", "F1"],
            rows,
            note,
            2,
        ),
    ]


def _plots(study: Study, scope: Scope, progress: Progress) -> Iterator[Part]:
    for chart in (
        DependencyRequest.of(study, Filter()).chart(None, progress),
        combination_chart(scope, progress),
        onset_chart(scope, progress),
    ):
        if not chart.empty:
            yield Plot(chart.heatmap.title, chart.heatmap.save)
            yield from chart.warnings
