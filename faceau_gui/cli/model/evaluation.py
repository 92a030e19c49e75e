"""Commands that measure the model: its accuracy, and the work that it saves."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from typer import Option, Typer

from faceau_gui.cli.options import AsJson, CodeNames, Models, OneCoder, Project
from faceau_gui.cli.output import out, print_table, progress_bar, warn
from faceau_gui.errors import FaceauError
from faceau_gui.formats.figures import check_suffix
from faceau_gui.progress import Progress

if TYPE_CHECKING:
    from faceau_gui.study.snapshot import Snapshot

app = Typer()
Result = TypeVar("Result")
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw a figure, as .png or .svg.")]


@app.command()
def evaluate(
    project: Project,
    by: Annotated[
        Literal["subjects", "events"] | None,
        Option(help="What is held out whole. By default subjects, if three or more are coded."),
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
    models: Models = None,
) -> None:
    """Measure the suggestions on held-out codes, and on the random audit."""
    from faceau_gui.tools.accuracy import evaluation
    from faceau_gui.tools.accuracy import evaluation_text as text
    from faceau_gui.tools.accuracy.evaluation_plots import plot_evaluation

    result, title = _measured(
        project, plot, models, lambda snapshot, report: evaluation.evaluate(snapshot, by, report)
    )
    if plot:
        plot_evaluation(result, plot, title)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
        return
    out.print(text.held_out_line(result))
    if result.held_out.frames:
        print_table(text.HEADER, text.rows(result.held_out))
        out.print(text.prior_line(result))
        for point in result.curve:
            out.print(f"Learning from {point.events:,.0f} events: mean F1 {point.mean_f1.text()}")
        out.print(f"{text.LEGEND} {text.CAUTION}\n")
    out.print(text.audit_line(result.audit))
    if result.audit.frames:
        print_table(text.HEADER, text.rows(result.audit))
    elif not result.audit.stretches:
        out.print("`faceau audit PROJECT --draw 20` draws one.")


@app.command()
def audit(
    project: Project,
    draw: Annotated[int, Option(metavar="N", min=0, help="Add this many random clips.")] = 0,
    seconds: Annotated[float, Option(min=0.1, max=3600, help="The length of each.")] = 3.0,
    seed: Annotated[int | None, Option(min=0, help="Makes the draw repeatable.")] = None,
    release: Annotated[
        bool, Option("--release", help="End the audit, and let the model learn from its codes.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the random clips that are coded blind and never trained on, or draw more."""
    from faceau_gui.study.names import counted, listing
    from faceau_gui.study.project import Study
    from faceau_gui.tools.accuracy.audit import clips_in_turn, draw_audit, release_audit

    if draw and release:
        raise FaceauError(f"{project}: give --draw or --release, not both")
    with Study(project, writable=bool(draw or release)) as study:
        if release:
            release_audit(study)
        elif draw and (drawn := len(draw_audit(study, draw, seconds, seed))) < draw:
            warn([f"There was room for only {counted(drawn, 'clip')}"])
        clips = [replace(c, media=study.labels.hide(c.media)) for c in clips_in_turn(study)]
    if as_json:
        rows = [{k: v for k, v in asdict(clip).items() if k != "track"} for clip in clips]
        print(json.dumps(rows, indent=2))
        return
    for clip in clips:
        state = f"needs AU {listing(clip.left)}" if clip.left else "coded"
        out.print(f"{clip.media}, frames {clip.first}–{clip.last}: {state}")
    if not clips:
        out.print("There is no audit. `--draw 20` draws one.")


@app.command()
def estimate(
    project: Project,
    by: Annotated[
        Literal["study", "group", "condition", "both", "subject"] | None,
        Option(help="`both` is group and condition. By default condition, or else group."),
    ] = None,
    code: CodeNames = None,
    precision: Annotated[
        float, Option(min=0.0001, max=0.5, help="The margin wanted: 0.02 is ±2 percentage points.")
    ] = 0.02,
    coder: OneCoder = None,
    as_json: AsJson = False,
    models: Models = None,
) -> None:
    """Estimate each code's share of time from the suggestions and the audit, and compare groups."""
    from faceau_gui.study.project import Study
    from faceau_gui.suggest.batch import current_suggestions
    from faceau_gui.tools.results.estimates import comparison
    from faceau_gui.tools.results.estimates.row_estimates import require_audit
    from faceau_gui.tools.results.estimates.tables import estimate_sheets

    with Study(project, writable=False) as study, progress_bar() as progress:
        require_audit(study)
        comparison.pooled_rows(study, by)  # refuses before any analysis
        suggestions, failures = current_suggestions(study, progress, models)
        found = comparison.compare(study, suggestions, by, precision, code or (), coder, progress)
    warn([*failures, *found.warnings])
    if as_json:
        print(json.dumps(asdict(found), indent=2))
        return
    for sheet in estimate_sheets(found):
        if sheet.rows:
            print_table(sheet.header, sheet.rows, sheet.labels)
            out.print()
    out.print(found.legend)


@app.command()
def simulate(
    project: Project,
    agreement: Annotated[float, Option(min=0.01, max=1, help="The agreement to reach.")] = 0.9,
    tolerance: Annotated[
        float, Option(min=0, max=60, help="Seconds by which an onset or offset may differ.")
    ] = 0.25,
    queries: Annotated[
        int | None,
        Option(min=0, help="Queries to answer first; by default none if the model can suggest."),
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
    models: Models = None,
) -> None:
    """Replay a coded project by hand and with the model, and count the actions. No code changes."""
    from faceau_gui.tools.accuracy import simulation
    from faceau_gui.tools.accuracy.evaluation_plots import plot_simulation
    from faceau_gui.tools.accuracy.simulation_coder import COSTS

    def replay(snapshot: "Snapshot", progress: Progress) -> simulation.Simulation:
        return simulation.simulate(snapshot, project.name, agreement, tolerance, queries, progress)

    result, title = _measured(project, plot, models, replay)
    if result.coded_share < 1:
        warn([f"Only the coded {int(100 * result.coded_share)}% of {project.name} is replayed"])
    if plot:
        plot_simulation(result, plot, title)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
        return
    learned = [(f"{p.labels:,}", f"{p.actions:,.0f}", f"{p.f1:.2f}") for p in result.learning]
    if learned:
        print_table(("Frames coded per AU", "Actions so far", "Mean F1 on the rest"), learned)
    hand, helped = result.by_hand, result.assisted
    out.print(f"\n{result.events:,} events; edges agree within {tolerance:g} s.")
    if not (hand.deeds and helped.deeds):
        out.print(f"The simulated coder does not reach agreement {agreement:g}.")
        return
    deeds = [
        (deed, str(cost), *(f"{side.get(deed, 0):,.0f}" for side in (hand.deeds, helped.deeds)))
        for deed, cost in COSTS.items()
        if deed in hand.deeds or deed in helped.deeds
    ]
    print_table(("Deed", "Actions each", "By hand", "With the model"), deeds)
    out.print(
        f"Agreement {agreement:g} takes {hand.actions:,.0f} actions by hand, and"
        f" {helped.actions:,.0f} with the model: {result.share_of_actions:.0%} as many."
    )


def _measured(
    project: Path,
    plot: Path | None,
    models: Path | None,
    measure: Callable[["Snapshot", Progress], Result],
) -> tuple[Result, str]:
    """The result, and a title for its plot."""
    from faceau_gui.analysis import batch
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite

    if plot:
        check_suffix(plot)
    with batch.opened_for_analysis(project) as study, progress_bar() as progress:
        if plot:
            refuse_to_overwrite(study, plot)
        result, failures = batch.analysed(study, measure, progress, models)
    warn(failures)
    synthetic = any(study.media_of(track).synthetic for track in study.tracks)
    return result, project.name + " (synthetic faces)" * synthetic
