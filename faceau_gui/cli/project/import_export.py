"""Commands that bring codes in from files, and write them out."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Coder, MediaName, Models, Project
from faceau_gui.cli.output import out, progress_bar, warn
from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress

if TYPE_CHECKING:
    from faceau_gui.store.records import Track
    from faceau_gui.study.project import Study

app = Typer()

Media = Annotated[
    str | None, Option(metavar="NAME", help="The project's media that the rows are for.")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=TITLE", help="A sheet's column, e.g. onset=Beginn."),
]
Unit = Annotated[
    Literal["frames", "seconds", "milliseconds"] | None, Option(help="Of a sheet's times.")
]
FrameBase = Annotated[
    int | None, Option(metavar="0|1", min=0, max=1, help="The file's first frame number.")
]
Recording = Annotated[
    str | None, Option(metavar="NAME", help="Take only this observation, media or sheet.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Report, and change nothing.")]


def _seconds(shift: float | None) -> float | None:
    if shift is not None and not abs(shift) < 1e9:
        raise BadParameter("give a number of seconds")
    return shift


Shift = Annotated[
    float | None, Option(metavar="SECONDS", callback=_seconds, help="Add this to the file's times.")
]


@app.command("import")
def import_codes(
    project: Project,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files, or folders of them.")],
    coder: Coder = None,
    media: Media = None,
    kind: Annotated[
        str | None,
        Option(
            "--format", metavar="NAME", help="E.g. frames or openface. By default, as it looks."
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--map", metavar="NAME=CODE", help="What a foreign name means, e.g. smile=6+12."),
    ] = None,
    columns: Columns = None,
    unit: Unit = None,
    frame_base: FrameBase = None,
    shift: Shift = None,
    recording: Recording = None,
    subject: Annotated[
        str | None, Option(metavar="NAME", help="Take only this subject's rows.")
    ] = None,
    rest: Annotated[
        Literal["unknown", "absent"], Option(help="What the file's AUs are where it lists nothing.")
    ] = "unknown",
    rest_frames: Annotated[
        str | None,
        Option(
            metavar="FIRST-LAST",
            help="What --rest absent covers: ranges, or `audit` for its clips.",
        ),
    ] = None,
    threshold: Annotated[
        int | None,
        Option(metavar="N", min=1, max=5, help="The lowest DISFA intensity that is present; 2."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Import codes, or the output of a detector such as OpenFace, as one edit."""
    from faceau_gui.formats.entries import Layout
    from faceau_gui.formats.events import ROLES
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.import_plan import ImportOptions
    from faceau_gui.tools.exchange.importing import import_files

    options = ImportOptions(
        Layout(kind and kind.lower(), column_roles(columns, ROLES), unit, frame_base, threshold),
        coder,
        media,
        recording=recording,
        subject=subject,
        names=_pairs("--map", names, first=False),
        shift=shift,
        rest=rest,
        rest_frames=_stretches(rest_frames, rest),
    )
    with Study(project, writable=not dry_run) as study, progress_bar() as progress:
        plan = import_files(study, files, options, progress, dry_run=dry_run)
    warn(plan.warnings)
    out.print(plan.summary("Would import" if dry_run else "Imported"))


@app.command("remove-machine")
def remove_machine(
    project: Project,
    media: MediaName,
) -> None:
    """Remove the machine tracks that were imported for a media."""
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.machine_import import remove_machine_tracks

    with Study(project) as study:
        out.print(remove_machine_tracks(study, TrackFinder(study).find_media(media)))


@app.command()
def export(
    project: Project,
    target: Annotated[Path, Argument(metavar="OUT", help="A .csv, .tsv, .xlsx or .eaf file.")],
    kind: Annotated[
        Literal["frames", "events", "elan", "boris"] | None,
        Option(
            "--format",
            case_sensitive=False,
            help="By default events for .xlsx, elan for .eaf, and otherwise frames.",
        ),
    ] = None,
    suggestions: Annotated[
        bool, Option("--suggestions", help="Write the model's suggestions in place of codes.")
    ] = False,
    measures: Annotated[
        bool, Option("--measures", help="Write head pose, gaze and the face's geometry.")
    ] = False,
    coder: Coder = None,
    all_coders: Annotated[bool, Option("--all-coders", help="Write everyone's codes.")] = False,
    final: Annotated[
        bool,
        Option("--final", help="Write the consensus, and elsewhere the primary coder's codes."),
    ] = False,
    media: Annotated[str | None, Option(metavar="NAME", help="Write only this media.")] = None,
    models: Models = None,
) -> None:
    """Write codes: a row for every frame, an events table, or a file for ELAN or BORIS."""
    from faceau_gui.study.coders import coder_for, coders_with_codes
    from faceau_gui.study.final import whose_codes
    from faceau_gui.study.names import TrackFinder, counted, listing
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange import code_export, exporting
    from faceau_gui.tools.exchange.design_columns import DesignColumns
    from faceau_gui.tools.results.omissions import omissions

    if all_coders and coder is not None:
        raise BadParameter("it cannot go with --coder", param_hint="--all-coders")
    if suggestions and measures:
        raise BadParameter("it cannot go with --suggestions", param_hint="--measures")
    if final and (coder is not None or all_coders or suggestions or measures):
        others = "--coder, --all-coders, --suggestions or --measures"
        raise BadParameter(f"it cannot go with {others}", param_hint="--final")
    computed = "suggestions" * suggestions + "measures" * measures
    with Study(project, writable=False) as study, progress_bar() as progress:
        chosen = code_export.format_for(study, target, kind or ("frames" if computed else None))
        only = None if media is None else TrackFinder(study).find_media(media)
        people = coders_with_codes(study)
        # With no coder to prefer, a format that names each code's coder takes them all.
        everyone = all_coders or (chosen != "frames" and coder_for(study, None) not in people)
        if coder is not None or not (computed or final or (everyone and people)):
            people = [exporting.exported_coder(study, coder)]
        tracks = [track for track in study.tracks if only in (None, study.media_of(track))]
        if not computed:
            whose: exporting.Whose = exporting.FINAL if final else people
            written, notes = code_export.export(study, target, whose, kind, only, progress)
            notes = omissions(study, tracks, whose, progress) + notes
            where = written[0] if len(written) == 1 else counted(len(written), "file")
            outcome = (
                f"the final data to {where}\n{whose_codes(study, tracks)}"
                if final
                else f"the codes of {listing(person.name for person in people)} to {where}"
            )
        elif kind not in (None, "frames"):
            raise FaceauError(
                f"{computed.title()} are not codes, so they are written only as frames"
            )
        else:
            write = _write_suggestions if suggestions else _write_measures
            notes, outcome = (
                write(study, target, tracks, progress, models),
                f"{computed} to {target}",
            )
        if chosen in ("frames", "events") and DesignColumns(study).withheld:
            notes.append("Groups, trials and conditions are left out, as the coder is blind.")
    warn(notes)
    out.print(f"Wrote {outcome}")


@app.command()
def clip(
    project: Project,
    media: MediaName,
    au: Annotated[str, Argument(metavar="AU", help="The event's AU, e.g. 12, or its lane.")],
    frame: Annotated[int, Argument(metavar="FRAME", help="Any frame of the event, from 0.")],
    target: Annotated[
        Path, Option("--out", metavar="FILE", help="A clip (.mp4) or a strip (.png, .svg).")
    ],
    margin: Annotated[
        float, Option(metavar="SECONDS", min=0, help="Context on either side of a clip.")
    ] = 0,
    subject: Annotated[str, Option(metavar="NAME", help="Where a media shows two.")] = "",
    coder: Coder = None,
) -> None:
    """Save an event as a video clip, or as a strip of its onset, apex and offset."""
    from faceau_gui.facs.notation import Term, parse
    from faceau_gui.study.coding import Lane
    from faceau_gui.study.design.scheme import code_name, other_lanes
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.excerpts import event_at, export_event
    from faceau_gui.tools.exchange.exporting import exported_coder

    with Study(project, writable=False) as study, progress_bar() as progress:
        lanes = [Term(e.au) for e in other_lanes(study) if e.name.casefold() == au.casefold()]
        if len(terms := lanes or parse(au)) != 1:
            raise BadParameter("give one AU, such as 12 or L12", param_hint="AU")
        track = TrackFinder(study).find(media, subject)
        lane = Lane(study, track, exported_coder(study, coder).uuid, terms[0].au)
        event = event_at(lane, frame, terms[0].side)
        export_event(study, event, target, margin, progress)
        name = code_name(study, event.au)
    out.print(f"Wrote {name}, frames {event.first}–{event.last}, to {target}")


def _write_suggestions(
    study: "Study", target: Path, tracks: list["Track"], progress: Progress, models: Path | None
) -> list[str]:
    from faceau_gui.suggest.batch import current_suggestions
    from faceau_gui.tools.exchange.exporting import export_suggestions

    found, notes = current_suggestions(study, progress, models)
    export_suggestions(study, target, found, progress, tracks)
    return notes if found.aus else [*notes, f"The suggestions are empty. {found.summary()}."]


def _write_measures(
    study: "Study", target: Path, tracks: list["Track"], progress: Progress, models: Path | None
) -> list[str]:
    from faceau_gui.analysis.batch import analysed, opened_for_analysis
    from faceau_gui.tools.exchange.exporting import export_measures

    with opened_for_analysis(study.path) as fresh:
        notes = analysed(
            fresh, lambda *_: export_measures(fresh, target, progress, tracks), progress, models
        )[1]
        lacks = ((fresh.media_of(track), fresh.faces.working_without(track)) for track in tracks)
        return notes + [f"{media.name}: {lack}" for media, lack in lacks if lack]


def column_roles(columns: list[str] | None, known: Sequence[str]) -> dict[str, str]:
    roles = {role.lower(): title for role, title in _pairs("--column", columns, first=True).items()}
    if roles.keys() - known:
        raise BadParameter(f"a column's role is one of {', '.join(known)}", param_hint="--column")
    return roles


def _pairs(option: str, texts: list[str] | None, *, first: bool) -> dict[str, str]:
    """Split at the first or the last `=`, as the user's own text may hold one."""
    parts = [text.partition("=") if first else text.rpartition("=") for text in texts or ()]
    if not all(name for name, _, _ in parts) or not all(sign for _, sign, _ in parts):
        raise BadParameter("write it with =, as in smile=12 or onset=Beginn", param_hint=option)
    return {name.strip(): value.strip() for name, _, value in parts}


def _stretches(text: str | None, rest: str) -> list[tuple[int, int]] | Literal["audit"] | None:
    if text is None:
        return None
    if text.lower() == "audit" and rest == "absent":
        return "audit"
    ends = [re.fullmatch(r"(\d{1,12})[-–:](\d{1,12})", part.strip()) for part in text.split(",")]
    found = [(int(end[1]), int(end[2])) for end in ends if end and int(end[1]) <= int(end[2])]
    if len(found) < len(ends) or rest != "absent":
        cause = "write it like 0-499, 0-49,96-143 or audit, with --rest absent"
        raise BadParameter(cause, param_hint="--rest-frames")
    return found
