"""`faceau scheme`: the AUs and other lanes that a study codes."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import errors, print_table, warn

app = Typer()


@app.command()
def scheme(
    project: Project,
    aus: Annotated[
        list[str] | None, Argument(metavar="[AU...]", help="Numbers, such as 1 2 4 12.")
    ] = None,
    preset: Annotated[
        str | None,
        Option(metavar="NAME", help="DISFA, BP4D, “Upper face” or “Lower face”. AUs add to it."),
    ] = None,
    lanes: Annotated[
        list[str] | None,
        Option("--lane", metavar="NAME", help="Add a lane that is no AU, such as a task."),
    ] = None,
    dropped: Annotated[
        list[str] | None,
        Option("--drop-lane", metavar="NAME", help="Remove such a lane, if it has no codes."),
    ] = None,
    load: Annotated[
        Path | None, Option(metavar="FILE", help="Take the scheme from a .toml file.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the scheme as a .toml file.")
    ] = None,
) -> None:
    """Set the study's AUs and lanes, or list them. The codes of an AU that is left out are kept."""
    from faceau_gui.facs.codes import is_au
    from faceau_gui.study.design import scheme, scheme_file
    from faceau_gui.study.media.adding import check_project_path
    from faceau_gui.study.project import Study

    wanted = scheme.named_aus(aus or [], preset)
    added = [scheme.lane_name(name) for name in lanes or ()]
    if load and (wanted or added or dropped):
        raise BadParameter("give --load by itself, and change the scheme afterwards")
    if load:
        scheme_file.read_scheme(load)  # before a project is made for it
    if creating := bool(wanted or added or load):
        check_project_path(project)
    is_new = not project.exists()
    with Study(project, writable=creating or bool(dropped), create=creating) as study:
        warn([f"{project} did not exist, so it is a new project."] * is_new)
        if save:
            from faceau_gui.tools.exchange.exporting import refuse_to_overwrite

            refuse_to_overwrite(study, save)
        if load:
            warn(scheme_file.load_scheme(study, load))
        elif creating or dropped:
            scheme.choose_lanes(study, wanted or scheme.scheme_aus(study), added, dropped or ())
        if save:
            scheme_file.save_scheme(study, save)
            errors.print(f"Wrote {save}.")
        rows = [[str(entry.au), entry.name] for entry in study.scheme if is_au(entry.au)]
        print_table(["au", "name"], rows + [["–", e.name] for e in scheme.other_lanes(study)])
