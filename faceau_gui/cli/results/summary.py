"""`faceau define`, `summary` and `time-course`: from the codes to results."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import CodeNames, Models, OneCoder, Project
from faceau_gui.cli.output import out, print_table, progress_bar, warn

app = Typer()

RowName = Literal["study", "group", "subject", "media", "condition", "trial"]


@app.command()
def define(
    project: Project,
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Alone, a preset such as Duchenne or PSPI.")
    ] = None,
    expression: Annotated[
        str | None,
        Argument(
            metavar="[EXPRESSION]",
            help="Such as 6+12 (both at once), '6 or 7', '12 without 6', 12C (C or stronger), L12,"
            " or 'sum(4, max(6, 7))'.",
        ),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the definition NAME.")] = False,
    presets: Annotated[bool, Option("--presets", help="List the presets.")] = False,
) -> None:
    """Name a combination or a score. With no name, list the definitions."""
    from faceau_gui.facs.formula_text import PRESET_FORMULAS
    from faceau_gui.study.design import definitions
    from faceau_gui.study.project import Study

    if remove and (name is None or expression is not None):
        raise BadParameter("give it a name, and no expression", param_hint="--remove")
    if presets and name is not None:
        raise BadParameter("to add a preset, give its name alone", param_hint="--presets")
    if presets:
        rows = [[each.name, each.expression, each.about] for each in PRESET_FORMULAS]
        print_table(["name", "expression", "about"], rows)
        return
    with Study(project, writable=name is not None) as study:
        shown = definitions.definitions(study)
        if name is not None and remove:
            definitions.remove_definition(study, name)
            out.print(f"Removed {name}")
            return
        if name is not None:
            shown = [definitions.define(study, name, expression)]
        if shown:
            rows = [[each.name, definitions.shown_expression(study, each)] for each in shown]
            print_table(["name", "expression"], rows)
        else:
            out.print("Nothing is defined. Try `faceau define PROJECT Duchenne 6+12`.")
        names, read = {each.name for each in shown}, definitions.formulas(study)
        warn(definitions.scheme_warnings(study, {n: f for n, f in read.items() if n in names}))


@app.command()
def summary(
    project: Project,
    target: Annotated[Path, Argument(metavar="OUT", help="A .csv, .tsv or .xlsx.")],
    by: Annotated[
        RowName | None,
        Option(
            help="`condition` is by subject and condition, and `group` by group and condition."
            " By default condition, or with no trials subject."
        ),
    ] = None,
    coder: OneCoder = None,
    estimate: Annotated[
        bool,
        Option(
            "--estimate",
            help="Add each share of all the footage, from the suggestions and the audit. It is by"
            " group unless you say otherwise.",
        ),
    ] = False,
    models: Models = None,
) -> None:
    """Write how often, how long, how strong and how soon each code occurs."""
    from faceau_gui.study.names import counted
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
    from faceau_gui.tools.results.summary import summarise
    from faceau_gui.tools.results.tidy import check_table_name, write_columns

    with Study(project, writable=False) as study, progress_bar() as progress:
        refuse_to_overwrite(study, target)
        check_table_name(target)
        model = None
        if estimate:
            from faceau_gui.suggest.batch import current_suggestions

            model = partial(current_suggestions, models=models)
        table = summarise(study, by, coder, progress, model)
        progress(f"Writing {target.name}", 0, 0)
        write_columns(target, table.columns)
    warn(table.warnings)
    out.print(f"Wrote {counted(len(table.columns['code']), 'row')} by {table.by} to {target}")
    out.print(table.source)


@app.command()
def time_course(
    project: Project,
    target: Annotated[
        Path, Argument(metavar="OUT", help="A figure (.png, .svg), or its numbers (.csv, .xlsx).")
    ],
    code: CodeNames = None,
    before: Annotated[float, Option(metavar="SECONDS", help="Start before the onset.")] = 0,
    until: Annotated[
        float | None, Option(metavar="SECONDS", help="By default, the trials' median length.")
    ] = None,
    step: Annotated[float | None, Option(metavar="SECONDS", help="The width of a step.")] = None,
    by_group: Annotated[
        bool, Option("--by-group", help="A line for each group and condition.")
    ] = False,
    coder: OneCoder = None,
) -> None:
    """Plot each code from the trial's onset, by condition, with intervals over subjects."""
    from faceau_gui.formats.figures import check_suffix
    from faceau_gui.formats.table import TABLE_SUFFIXES
    from faceau_gui.study.project import Study
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
    from faceau_gui.tools.results import time_course as courses
    from faceau_gui.tools.results.course_figure import save_time_course

    with Study(project, writable=False) as study, progress_bar() as progress:
        refuse_to_overwrite(study, target)
        check_suffix(target, *TABLE_SUFFIXES)
        options = courses.CourseOptions(before, until, step, by_group)
        found = courses.time_course(study, code or (), coder, options, progress)
        progress(f"Writing {target.name}", 0, 0)
        save_time_course(found, target, every_code=bool(code))
    warn(found.warnings)
    out.print(f"Wrote {target}\n{found.source}")
