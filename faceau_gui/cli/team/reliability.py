"""Commands that say how far coders agree, and report on a study."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import AsJson, Project
from faceau_gui.cli.output import out, print_text_table, progress_bar

app = Typer()

Tolerance = Annotated[
    float, Option(metavar="SECONDS", help="How far apart two coders' edges may lie, for kappa.")
]
Assisted = Annotated[
    bool, Option("--include-assisted", help="Also count stretches that were not independent.")
]


@app.command()
def agreement(
    project: Project,
    first: Annotated[str, Argument(metavar="A", help="A coder's name.")],
    second: Annotated[str, Argument(metavar="B", help="Another coder's name.")],
    tolerance: Tolerance = 0,
    assisted: Assisted = False,
    by: Annotated[
        Literal["subject", "media"] | None, Option(help="Also print kappa for each of these.")
    ] = None,
    table: Annotated[
        Path | None,
        Option("--out", metavar="FILE", help="Also write every figure, as .csv, .tsv or .xlsx."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the reliability of two coders."""
    from faceau_gui.study.coders import require_coder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.results.reliability_table import write_reliability
    from faceau_gui.tools.team import reliability_text as text
    from faceau_gui.tools.team.reliability import BREAKDOWNS, reliability

    with Study(project, writable=False) as study, progress_bar() as bar:
        pair = require_coder(study, first), require_coder(study, second)
        parts = [kind for kind in BREAKDOWNS if as_json or table or kind == by]
        facts = reliability(study, pair, tolerance, assisted=assisted, by=parts, progress=bar)
        if table:
            write_reliability(study, table, facts)
    if as_json:
        print(json.dumps(facts, indent=2, allow_nan=False))
        return
    out.print("\n".join(text.summary(facts)))
    for sheet in text.reliability_sheets(facts) + ([text.breakdown_sheet(facts, by)] if by else []):
        out.print()
        print_text_table(sheet)
    if table:
        out.print(f"Wrote {table}")


@app.command()
def report(
    project: Project,
    target: Annotated[
        Path | None, Argument(metavar="[OUT]", help="The page; by default PROJECT-report.html.")
    ] = None,
    named: Annotated[Path | None, Option("--out", metavar="FILE", help="The same as OUT.")] = None,
    tolerance: Tolerance = 0.5,
    assisted: Assisted = False,
) -> None:
    """Write the study's coverage, counts, reliability and methods as one page."""
    from faceau_gui.study.project import Study
    from faceau_gui.tools.results.report.page import report_path, write_report

    if target and named:
        raise BadParameter("name the page once", param_hint="--out")
    target = target or named or report_path(project)
    with Study(project, writable=False) as study, progress_bar() as bar:
        write_report(study, target, tolerance, assisted=assisted, progress=bar)
    out.print(f"Wrote {target}")
