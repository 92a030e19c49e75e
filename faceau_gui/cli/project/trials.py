"""`faceau trials`: the stretches that a study codes, and their conditions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import out, print_table, progress_bar, warn
from faceau_gui.cli.project import import_export as file

if TYPE_CHECKING:
    from faceau_gui.study.project import Study

app = Typer()


@app.command()
def trials(
    project: Project,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Sheets with media, trial, condition, onset, offset."),
    ] = None,
    keep: Annotated[
        bool | None,
        Option(
            "--keep-to-trials/--whole-videos",
            help="Analyse, assign, ask and audit only inside the trials, or everywhere.",
            show_default=False,
        ),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Keep the trials that a media has, and add the sheet's.")
    ] = False,
    media: file.Media = None,
    columns: file.Columns = None,
    unit: file.Unit = None,
    frame_base: file.FrameBase = None,
    shift: file.Shift = None,
    recording: file.Recording = None,
    dry_run: file.DryRun = False,
) -> None:
    """Import a sheet of trials, in place of its media's earlier ones. With no file, list them."""
    from faceau_gui.formats.entries import Layout
    from faceau_gui.formats.trials import ROLES
    from faceau_gui.study.design.trials import keep_to_trials
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.import_plan import CHOICES, ImportOptions
    from faceau_gui.tools.exchange.importing import import_trials

    layout = Layout(None, file.column_roles(columns, ROLES), unit, frame_base)
    options = ImportOptions(
        layout, media=media, recording=recording, shift=shift, add_trials=add, keep_to_trials=keep
    )
    idle = [CHOICES[name][0] for name in options.given()] + ["--dry-run"] * dry_run
    if not files and (idle := idle + ["--media"] * (media is not None and keep is not None)):
        raise BadParameter("it needs a FILE", param_hint=idle[0])
    writes = not dry_run and (bool(files) or keep is not None)
    with Study(project, writable=writes) as study, progress_bar() as progress:
        if files:
            plan = import_trials(study, files, options, progress, dry_run=dry_run)
            warn(plan.warnings)
            out.print(plan.summary("Would import" if dry_run else "Imported"))
        elif keep is not None:
            keep_to_trials(study, keep)
        else:
            _list(study, media)
        if not dry_run:
            out.print(_coverage_note(study))


def _list(study: "Study", only: str | None) -> None:
    from faceau_gui.study.blind import refuse_if_blind
    from faceau_gui.study.design.trials import trials_by_media
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.tools.exchange.frame_clock import FrameClock

    refuse_if_blind(study, "the trials")
    found, rows = trials_by_media(study), []
    shown = [TrackFinder(study).find_media(only)] if only else map(study.media_of, study.tracks)
    listed = [media for media in dict.fromkeys(shown) if found[media.uuid]]
    factors = list({name: None for m in listed for t in found[m.uuid] for name in t.factors})
    for media in listed:
        clock = FrameClock(study, media)
        for trial in found[media.uuid]:
            when = clock.seconds(trial.first, trial.last)
            times = ["" if media.stills else f"{t:.3f}" for t in (when.onset, when.offset)]
            names = media.name, trial.name, trial.condition
            levels = (trial.factors.get(name, "") for name in factors)
            rows.append([*names, *levels, *times, f"{trial.first}–{trial.last}"])
    if rows:
        header = ["Media", "Trial", "Condition", *factors, "Onset (s)", "Offset (s)", "Frames"]
        print_table(header, rows, labels=len(header) - 3)


def _coverage_note(study: "Study") -> str:
    from faceau_gui.facs.spans import frame_count
    from faceau_gui.study.design.trials import keeps_to_trials, trial_stretches, trials_by_media

    media, found = set(map(study.media_of, study.tracks)), trials_by_media(study)
    if not (having := [each for each in media if found[each.uuid]]):
        return "There are no trials. Import a sheet of them: faceau trials PROJECT FILE"
    inside = sum(frame_count(trial_stretches(found[each.uuid])) for each in having)
    share = (
        f"The trials cover {inside / sum(each.frame_count for each in having):.0%} of their media."
    )
    if not keeps_to_trials(study):
        return f"{share} Work goes on over whole videos; --keep-to-trials keeps it to the trials."
    rest = len(media) - len(having)
    whole = f", and takes whole the {rest:,} media with none" if rest else ""
    return f"{share} Work keeps to them{whole}; --whole-videos turns that off."
