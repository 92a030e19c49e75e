"""Commands that put media and codes into a project and take them out."""

import json
from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Argument, Option, Typer

from faceau_gui.cli.options import AsJson, Coder, Models, Project
from faceau_gui.cli.output import fail_with, out, progress_bar, warn

app = Typer()


@app.command()
def add(
    project: Project,
    media: Annotated[list[Path], Argument(metavar="MEDIA...", help="Videos or image folders.")],
    subject: Annotated[
        str | None, Option(metavar="NAME", help="Who is shown; by default the media's name.")
    ] = None,
    subject_from: Annotated[
        str | None,
        Option(
            metavar="folder|REGEX", help="Name each subject after its folder or part of its path."
        ),
    ] = None,
    group: Annotated[str | None, Option(metavar="NAME", help="The subjects' group.")] = None,
    neutral: Annotated[
        int | None, Option(metavar="FRAME", help="A frame, from 0, that shows the neutral face.")
    ] = None,
    stills: Annotated[bool, Option("--stills", help="The images are unrelated stills.")] = False,
    fps: Annotated[
        float | None, Option(metavar="RATE", help="An image sequence's rate; by default 25.")
    ] = None,
    cropped: Annotated[bool, Option("--cropped", help="The pictures are face crops.")] = False,
    no_analysis: Annotated[
        bool, Option("--no-analysis", help="Leave analysis to the window or to `train`.")
    ] = False,
    models: Models = None,
) -> None:
    """Add media, creating the project if needed, and analyse it."""
    from faceau_gui.study import adding
    from faceau_gui.study.batch import analyse_tracks
    from faceau_gui.study.pretrained import models_folder
    from faceau_gui.study.project import Study

    options = adding.AddOptions(subject, subject_from, group, neutral, stills, fps, cropped)
    adding.check_project_path(project)
    if models or not no_analysis:
        models_folder(models)
    with progress_bar() as progress:
        sources, refusals = adding.inspect_sources(media, options, progress)
    fail_with(refusals or adding.unused_options(sources), "Nothing was added.")
    with Study(project, create=True) as study:
        added = adding.add_sources(study, sources)
        for _, outcome in added:
            out.print(outcome)
        if no_analysis:
            return
        tracks = list(dict.fromkeys(track for track, _ in added))
        with progress_bar() as progress:
            failures = analyse_tracks(study, tracks, progress, models)
        for track in filter(study.is_analysed, tracks):
            found = study.media_of(track)
            faces = f"{study.frames_with_face(track):,} of {found.frame_count:,}"
            out.print(f"{found.name}: a face on {faces} frames, found by {study.finder_of(track)}")
        fail_with(failures)


@app.command("import")
def import_codes(
    project: Project,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Frames files.")],
    coder: Coder = None,
    media: Annotated[
        str | None, Option(metavar="NAME", help="The media, for a file with no `media` column.")
    ] = None,
) -> None:
    """Import codes from frames files, all or nothing."""
    from faceau_gui.study.importing import import_frames
    from faceau_gui.study.project import Study

    with Study(project) as study:
        out.print(str(import_frames(study, files, coder=coder, media=media)))


@app.command()
def export(
    project: Project,
    target: Annotated[Path, Argument(metavar="OUT", help="The frames file to write.")],
    suggestions: Annotated[
        bool, Option("--suggestions", help="Write the model's suggestions in place of codes.")
    ] = False,
    coder: Coder = None,
    models: Models = None,
) -> None:
    """Write a row for every frame."""
    from faceau_gui.study import batch, exporting
    from faceau_gui.study.project import Study

    with Study(project, writable=False) as study, progress_bar() as progress:
        exporting.check_table_target(study, target)
        if coder is not None or not suggestions:
            person = exporting.exported_coder(study, coder)
        if not suggestions:
            exporting.export_codes(study, target, person, progress)
        else:
            if (found := batch.saved_suggestions(study)) is None:
                with Study(project) as writer:
                    found, failures = batch.train(writer, progress, models)
                warn(failures)
            if not found.aus:
                warn([f"The suggestions are empty. {found.summary()}."])
            exporting.export_suggestions(study, target, found, progress)
    out.print(
        f"Wrote {'suggestions' if suggestions else f'the codes of {person.name}'} to {target}"
    )


# So that -1 is refused as a frame number, and not as an option.
@app.command(context_settings={"ignore_unknown_options": True})
def frame(
    project: Project,
    media: Annotated[str, Argument(metavar="MEDIA", help="The media's name in the project.")],
    numbers: Annotated[list[int], Argument(metavar="N...", help="Frame numbers, from 0.")],
    folder: Annotated[Path, Option("--out", metavar="DIR", help="Where to write N.png.")],
) -> None:
    """Save frames as the player shows them."""
    from faceau_gui.study.exporting import export_pictures
    from faceau_gui.study.project import Study

    with Study(project, writable=False) as study:
        export_pictures(study, media, numbers, folder)


@app.command()
def info(
    project: Project,
    as_json: AsJson = False,
) -> None:
    """List the project's media, coders and AUs."""
    from faceau_gui.study.overview import overview
    from faceau_gui.study.project import Study

    with Study(project, writable=False) as study:
        facts = overview(study)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    shown = {
        "media": (
            "name",
            "subject",
            "frames",
            "frames_analysed",
            "frames_with_face",
            "face_finder",
        ),
        "coders": ("name", "codes"),
        "aus": ("au", "name", "present", "absent", "unscorable"),
    }
    for part, keys in shown.items():
        table = Table(*(key.replace("_", " ") for key in keys), box=None)
        for column in table.columns:
            column.overflow = "fold"
        for row in facts[part]:
            table.add_row(*("–" if row[key] is None else str(row[key]) for key in keys))
        if facts[part]:
            out.print(table, "", soft_wrap=False)
    warn([f"{row['name']}: not found at {row['path']}" for row in facts["media"] if row["missing"]])
