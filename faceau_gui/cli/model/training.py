"""Commands that train and question the model."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option, Typer

from faceau_gui.cli.options import AsJson, Device, Encoder, Models, Project
from faceau_gui.cli.output import fail_with, out, progress_bar, warn

app = Typer()


@app.command()
def analyse(project: Project, models: Models = None, device: Device = "") -> None:
    """Finish analysing the media: only their trials, if the study keeps to them."""
    from faceau_gui.analysis.batch import analyse_tracks
    from faceau_gui.facs.spans import frame_count
    from faceau_gui.learning.devices import usable_device
    from faceau_gui.study.project import Study

    device = device and usable_device(device)
    with Study(project) as study:
        with progress_bar() as progress:
            failures = analyse_tracks(study, study.tracks, progress, models, device)
        for track in filter(study.faces.is_analysed, study.shown_tracks):
            skipped = frame_count(study.faces.skipped(track))
            seen = study.faces.frames_not_skipped(track)
            faces = f"a face on {study.faces.frames_with_face(track):,} of {seen:,} frames"
            rest = f"; {skipped:,} outside the trials were skipped" * bool(skipped)
            out.print(f"{study.label(track)}: {faces}{rest}")
    fail_with(failures)


@app.command()
def train(
    project: Project,
    prior: Annotated[
        Literal["centred", "paper", "off"] | None,
        Option(
            help="How to use what AUs go together. The study keeps the choice; at first, centred."
        ),
    ] = None,
    encoder: Encoder = None,
    start_from: Annotated[
        Path | None,
        Option(metavar="FILE", help="A saved model to start from. The study keeps a copy."),
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Drop the study's starting model.")
    ] = False,
    built_in: Annotated[
        bool | None,
        Option(help="Start from the built-in knowledge. The study keeps the choice; at first, on."),
    ] = None,
    save_model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save the model, as FILE.safetensors, for other studies."),
    ] = None,
    models: Models = None,
    device: Device = "",
) -> None:
    """Finish any analysis, and learn from the codes."""
    from faceau_gui.learning.devices import usable_device
    from faceau_gui.study import model_choices
    from faceau_gui.study.project import Study
    from faceau_gui.suggest import batch

    if start_from and from_scratch:
        raise BadParameter("give --start-from or --from-scratch, not both")
    device = device and usable_device(device)
    if save_model:
        model_choices.check_model_path(save_model)
    with Study(project) as study, progress_bar() as progress:
        chosen = encoder or study.faces.cache.encoder
        starter = model_choices.checked_starter(study, start_from, chosen) if start_from else None
        model_choices.choose_encoder(study, chosen)
        if built_in is not None:
            model_choices.choose_built_in(study, built_in)
        if starter or from_scratch:
            model_choices.start_from(study, starter)
        suggestions, failures = batch.train(study, progress, models, prior, save_model, device)
        failures += model_choices.starter_warnings(study)
    warn(failures)
    for au, readiness in suggestions.readiness.items():
        out.print(f"AU{au}: {readiness}")
    out.print(f"{suggestions.summary()}.")
    if save_model:
        out.print(f"Wrote {save_model}.")


@app.command("next")
def next_clips(
    project: Project,
    count: Annotated[int, Option(metavar="N", min=1, help="How many clips to list.")] = 10,
    as_json: AsJson = False,
    models: Models = None,
) -> None:
    """List the clips that would teach the model most, best first."""
    from faceau_gui.analysis.batch import opened_for_analysis
    from faceau_gui.store.records import Track
    from faceau_gui.suggest import batch

    with opened_for_analysis(project) as study, progress_bar() as progress:
        queries, failures = batch.next_queries(study, count, progress, models)
        tracks = [study.get(Track, query.track) for query in queries]
        rows = [
            {"media": study.labels.of(study.media_of(track))}
            | {key: value for key, value in vars(query).items() if key not in ("track", "event")}
            for track, query in zip(tracks, queries, strict=True)
        ]
    warn(failures)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    for row in rows:
        ends = "frame {frame}" if row["first"] == row["last"] else "frames {first}–{last}"
        out.print(f"{{media}}, {ends}: {{reason}}".format_map(row))
    if not rows:
        out.print("No uncoded face is left to ask about.")
