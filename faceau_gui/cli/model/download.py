"""`faceau models`: the pretrained models, fetched ahead of need."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from faceau_gui.cli.output import fail_with, out, progress_bar

app = Typer()


@app.command()
def models(
    to: Annotated[
        Path | None, Option(metavar="DIR", help="Also copy them here, for an offline computer.")
    ] = None,
) -> None:
    """Download any model that is missing, and list where each one is."""
    from faceau_gui.analysis.pretrained import fetch_models

    with progress_bar() as progress:
        files, failures = fetch_models(progress, to)
    for file in files:
        out.print(str(file))
    fail_with(failures, "Check the connection, and run this again.")
