"""Commands that train and question the model."""

import json
from typing import Annotated, Literal

from typer import Option, Typer

from faceau_gui.cli.options import AsJson, Models, Project
from faceau_gui.cli.output import out, progress_bar, warn

app = Typer()


@app.command()
def train(
    project: Project,
    prior: Annotated[
        Literal["centred", "paper", "off"] | None,
        Option(
            help="How to use what AUs go together. The study keeps the choice; at first, centred."
        ),
    ] = None,
    models: Models = None,
) -> None:
    """Finish any analysis, and learn from the codes."""
    from faceau_gui.study import batch
    from faceau_gui.study.project import Study

    with Study(project) as study, progress_bar() as progress:
        suggestions, failures = batch.train(study, progress, models, prior)
    warn(failures)
    for au, readiness in suggestions.readiness.items():
        out.print(f"AU{au}: {readiness}")
    out.print(f"{suggestions.summary()}.")


@app.command("next")
def next_clips(
    project: Project,
    count: Annotated[int, Option(metavar="N", min=1, help="How many clips to list.")] = 10,
    as_json: AsJson = False,
    models: Models = None,
) -> None:
    """List the clips that would teach the model most, best first."""
    from faceau_gui.store.records import Track
    from faceau_gui.study import batch
    from faceau_gui.study.project import Study

    with Study(project, writable=False) as study:
        unfinished = not all(map(study.is_analysed, study.tracks))
    # Only analysis writes, so this works while the window has the project open.
    with Study(project, writable=unfinished) as study, progress_bar() as progress:
        queries, failures = batch.next_queries(study, count, progress, models)
        tracks = [study.get(Track, query.track) for query in queries]
        rows = [
            {"media": study.media_of(track).name}
            | {key: value for key, value in vars(query).items() if key != "track"}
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
