"""Commands that describe a study's codes."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from faceau_gui.cli.options import Models, OneCoder, Project
from faceau_gui.cli.output import out, progress_bar, warn
from faceau_gui.errors import FaceauError

app = Typer()

SourceName = Literal["codes", "suggestions", "rbm"]


@app.command()
def dependencies(
    project: Project,
    target: Annotated[Path, Option("--out", metavar="FILE", help="A .csv, .tsv, .png or .svg.")],
    source: Annotated[
        SourceName, Option(help="Count codes, or codes with suggestions, or ask the RBM.")
    ] = "codes",
    minus: Annotated[SourceName | None, Option(help="Subtract another source.")] = None,
    subject: Annotated[str | None, Option(metavar="NAME", help="Only this subject.")] = None,
    media: Annotated[str | None, Option(metavar="NAME", help="Only this media.")] = None,
    group: Annotated[str | None, Option(metavar="NAME", help="Only this group.")] = None,
    minus_group: Annotated[
        str | None, Option(metavar="NAME", help="Subtract this group from --group.")
    ] = None,
    condition: Annotated[
        str | None, Option(metavar="NAME", help="Only the trials of this condition.")
    ] = None,
    minus_condition: Annotated[
        str | None, Option(metavar="NAME", help="Subtract this condition from --condition.")
    ] = None,
    coder: OneCoder = None,
    lift: Annotated[bool, Option("--lift", help="Divide by each column's base rate.")] = False,
    cluster: Annotated[bool, Option("--cluster", help="Put related AUs side by side.")] = False,
    models: Models = None,
) -> None:
    """Write the matrix P(AU j | AU i)."""
    from faceau_gui.formats.figures import FIGURE_SUFFIXES, check_suffix
    from faceau_gui.formats.table import write_table
    from faceau_gui.study.blind import refuse_if_blind
    from faceau_gui.study.project import Study
    from faceau_gui.suggest import batch
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
    from faceau_gui.tools.explore.dependencies import Source
    from faceau_gui.tools.explore.dependency_chart import DependencyRequest
    from faceau_gui.tools.explore.scope import named_filter

    if minus_group is not None and group is None:
        raise FaceauError("--minus-group needs --group, the group to subtract it from")
    if minus_condition is not None and condition is None:
        raise FaceauError("--minus-condition needs --condition, the one to subtract it from")
    with Study(project, writable=False) as study, progress_bar() as progress:
        if condition is not None or group is not None:
            refuse_if_blind(study, "conditions and groups")
        picture = check_suffix(target, ".csv", ".tsv", ".txt") in FIGURE_SUFFIXES
        refuse_to_overwrite(study, target)
        request = DependencyRequest.of(
            study,
            named_filter(study, subject, media, group, coder, condition),
            Source(source),
            Source(minus) if minus else None,
            named_filter(study, group=minus_group).group,
            minus_condition=named_filter(study, condition=minus_condition).condition,
            lift=lift,
            clustered=cluster,
        )
        suggestions = None
        if request.uses(Source.SUGGESTIONS) and not (suggestions := batch.saved_suggestions(study)):
            with Study(project) as writer:
                suggestions, failures = batch.train(writer, progress, models)
            warn(failures)
        chart = request.chart(suggestions, progress)
    if suggestions and not suggestions.aus:
        warn([f"The suggestions are empty. {suggestions.summary()}."])
    warn(chart.warnings)
    if chart.empty:
        cause = f"{project}: no cell has a value; code some events, or choose more of the study"
        if picture:
            raise FaceauError(cause)
        warn([cause])
    if picture:
        chart.heatmap.save(target)
    else:
        write_table(target, *chart.table)
    out.print(f"Wrote {target}")
