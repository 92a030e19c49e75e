"""Commands that put media into a project and show what it holds."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option, Typer

from faceau_gui.cli.options import AsJson, Device, Encoder, MediaName, Models, Project
from faceau_gui.cli.output import fail_with, out, print_table, progress_bar, warn

app = Typer()

_SHOWN = {
    "media": ("name", "subject", "frames", "frames_analysed", "frames_with_face", "face_finder"),
    "coders": ("name", "codes"),
    "aus": ("au", "name", "present", "absent", "unscorable"),
    "lanes": ("name", "present", "absent", "unscorable"),
}


@app.command()
def add(
    context: Context,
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
        bool,
        Option(
            "--no-analysis",
            help="Leave analysis to the window or to `analyse`, as when trials are to come.",
        ),
    ] = False,
    encoder: Encoder = None,
    models: Models = None,
    device: Device = "",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Analyse on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Add media, creating the project if needed, and analyse it."""
    from faceau_gui.analysis.batch import analyse_tracks
    from faceau_gui.analysis.cluster import analyse_on_cluster, connected
    from faceau_gui.analysis.pretrained import models_folder
    from faceau_gui.analysis.upgrading import outdate_for_landmarks
    from faceau_gui.learning.devices import check_device_name, usable_device
    from faceau_gui.study.media import adding
    from faceau_gui.study.model_choices import choose_encoder
    from faceau_gui.study.project import Study

    options = adding.AddOptions(subject, subject_from, group, neutral, stills, fps, cropped)
    adding.check_project_path(project)
    if models or not no_analysis:
        models_folder(models)
    analyse: Callable[..., list[str]] = analyse_tracks
    if scheduler and no_analysis:
        raise BadParameter("give --scheduler or --no-analysis, not both")
    if device:
        (check_device_name if scheduler else usable_device)(device)
    if scheduler:
        analyse = partial(analyse_on_cluster, context.with_resource(connected(scheduler)))
    with progress_bar() as progress:
        sources, refusals = adding.inspect_sources(media, options, progress)
    if (unused := adding.unused_options(sources)) or not sources:
        fail_with(refusals + unused, "Nothing was added.")
    with Study(project, create=True) as study:
        sources, unfit = adding.admissible(study, sources)
        refusals += unfit
        fail_with([] if sources else refusals, "Nothing was added.")
        added = adding.add_sources(study, sources)
        choose_encoder(study, encoder or study.faces.cache.encoder)
        for _, outcome in added:
            out.print(outcome)
        if refusals:
            refusals.append(f"{len(media) - len(sources)} of {len(media)} were not added.")
        if no_analysis:
            fail_with(refusals)
            return
        warn(refusals[:-1])  # now as well, since analysis may take hours
        tracks = list(dict.fromkeys(track for track, _ in added))
        with progress_bar() as progress:
            failures = analyse(study, tracks, progress, models, device)
            # The landmark model may have come since other media was analysed.
            if outdated := outdate_for_landmarks(study, models):
                failures += analyse(study, outdated, progress, models, device)
        for track in filter(study.faces.is_analysed, tracks):
            found = study.media_of(track)
            looked_at = study.faces.frames_not_skipped(track)
            faces = f"{study.faces.frames_with_face(track):,} of {looked_at:,}"
            out.print(
                f"{found.name}: a face on {faces} frames, found by {study.faces.finder_of(track)}"
            )
            several = study.faces.has_several_faces(track)
            _remark(found.name, several, study.faces.working_without(track))
        fail_with([*failures, *refusals])


# So that -1 is refused as a frame number, and not as an option.
@app.command(context_settings={"ignore_unknown_options": True})
def frame(
    project: Project,
    media: MediaName,
    numbers: Annotated[list[int], Argument(metavar="N...", help="Frame numbers, from 0.")],
    folder: Annotated[Path, Option("--out", metavar="DIR", help="Where to write N.png.")],
) -> None:
    """Save frames as the player shows them."""
    from faceau_gui.study.names import counted
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.exporting import export_pictures

    with Study(project, writable=False) as study:
        export_pictures(study, media, numbers, folder)
    out.print(f"Wrote {counted(len(set(numbers)), 'picture')} to {folder}.")


@app.command()
def info(project: Project, as_json: AsJson = False) -> None:
    """List the project's media, coders and AUs."""
    from faceau_gui.study.overview import overview
    from faceau_gui.study.project import Study

    with Study(project, writable=False) as study:
        facts = overview(study)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for part, keys in _SHOWN.items():
        if rows := [["–" if row[k] is None else str(row[k]) for k in keys] for row in facts[part]]:
            print_table([key.replace("_", " ") for key in keys], rows)
            out.print()
    for row in facts["media"]:
        _remark(row["name"], row["several_faces"], row["working_without"])
        for other in row["beside"]:
            out.print(f"{row['name']}: {other['name']} plays beside it from {other['start']:g} s.")
    files = [each for row in facts["media"] for each in (row, *row["beside"]) if each["missing"]]
    places = {each["name"]: f" at {each['path']}" if each["path"] else "" for each in files}
    warn([f"{name}: not found{place}" for name, place in places.items()])


def _remark(name: str, several_faces: bool, working_without: str | None) -> None:
    if several_faces:
        out.print(
            f"{name}: It shows several faces. Check in the window that the right one is followed."
        )
    if working_without:
        out.print(f"{name}: {working_without}")
