"""The `faceau` commands. Each imports what it needs, so that the quick ones start quickly."""

import io
import sys
from typing import Annotated

import typer

from faceau_gui.cli import blind
from faceau_gui.cli.model import download, evaluation, training
from faceau_gui.cli.output import HIDE_NAMES, errors
from faceau_gui.cli.project import (
    contents,
    import_export,
    media_display,
    media_table,
    recovery,
    scheme,
    trials,
)
from faceau_gui.cli.results import basis, dependencies, reproduce, summary
from faceau_gui.cli.team import assign_merge, exercises, primary, reliability
from faceau_gui.study.log import explained, start_log

app = typer.Typer(
    help="Code facial action units with a model that learns from you. `faceau-gui` is the window.",
    cls=blind.Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# In the order of `faceau --help`.
app.add_typer(contents.app)
app.add_typer(scheme.app)
app.add_typer(media_table.app)
app.add_typer(media_display.app)
app.add_typer(trials.app)
app.add_typer(import_export.app)
app.add_typer(primary.app)
app.add_typer(summary.app)
app.add_typer(training.app)
app.add_typer(evaluation.app)
app.add_typer(assign_merge.app)
app.add_typer(exercises.app)
app.add_typer(reliability.app)
app.add_typer(dependencies.app)
app.add_typer(basis.app)
app.add_typer(reproduce.app)
app.add_typer(recovery.app)
app.add_typer(download.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"faceau-gui {version('faceau-gui')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    unblind: Annotated[
        bool,
        typer.Option(
            blind.UNBLIND, help="For the lab's lead: show real names though the coder is blind."
        ),
    ] = False,
) -> None:
    """Typer takes the options that come before a command from here."""
    if unblind:
        blind.unblind(context)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot spell every name, and the work is done by the time one is shown.
        sys.stdout.reconfigure(errors="backslashreplace")
    start_log()
    try:
        app(prog_name="faceau")
    except Exception as error:
        errors.print(f"Error: {HIDE_NAMES.get()(explained(error))}")
        sys.exit(1)
