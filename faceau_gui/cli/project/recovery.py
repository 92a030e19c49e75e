"""Commands for when something has gone wrong: backups, restoring, and moved media."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import HIDE_NAMES, fail_with, out, print_table, progress_bar

app = Typer()


@app.command()
def backups(
    project: Project,
    now: Annotated[bool, Option("--now", help="First make one that is never deleted.")] = False,
) -> None:
    """List the project's backups, newest first."""
    from faceau_gui.store.backups import HEADER, back_up, backups_of
    from faceau_gui.store.project_file import ProjectFile

    project = project.resolve()
    if now or not backups_of(project):
        ProjectFile(project, writable=False)
    if now:
        with progress_bar() as progress:
            back_up(project, "manual", progress)
    if rows := [
        (backup.id, *map(HIDE_NAMES.get(), backup.row())) for backup in backups_of(project)
    ]:
        print_table(("ID", *HEADER), rows)
    else:
        out.print("There is no backup yet. They are made as you code; `--now` makes one.")


@app.command()
def restore(
    project: Project,
    backup: Annotated[
        str, Argument(metavar="BACKUP", help="Its ID in `faceau backups`, or its file.")
    ],
) -> None:
    """Put a backup in the project's place. The project as it is becomes a backup."""
    from faceau_gui.store import restoring
    from faceau_gui.store.backups import contents_of
    from faceau_gui.study.names import counted

    project = project.resolve()
    chosen = restoring.chosen_backup(project, backup)
    with progress_bar() as progress:
        kept = restoring.restore(project, chosen, progress)
    held = contents_of(chosen)
    facts = f": {counted(held.codes, 'code')}, up to “{held.last_edit}”" if held else ""
    out.print(f"Restored {chosen.name}{HIDE_NAMES.get()(facts)}.")
    if kept:
        out.print(f"What it replaced is kept as {kept}")


@app.command()
def relink(
    project: Project,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to look, with its subfolders.")],
) -> None:
    """Find missing media by its content, even if it was renamed."""
    from faceau_gui.study.media import relinking
    from faceau_gui.study.project import Study

    with Study(project) as study, progress_bar() as progress:
        search = relinking.search(study, folder, progress)
        relinking.relink(study, search.found)
    for found in search.found:
        place = "" if study.labels.are_neutral else f" at {found.path}"
        out.print(f"{study.labels.of(found.media)}: found{place}")
    fail_with([str(search)] * bool(search.missing))
    out.print(str(search))
