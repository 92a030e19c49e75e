"""`faceau reproduce`: the papers' experiments, on data that the user holds."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from faceau_gui.cli.options import EncoderName, Models
from faceau_gui.cli.output import out, progress_bar, warn
from faceau_gui.errors import FaceauError

app = Typer()

_DIMENSIONS = (16, 40, 64, 96, 128, 160)


@app.command()
def reproduce(
    source: Annotated[
        Path,
        Argument(
            metavar="PROJECT|FOLDER",
            help="A coded project; or JAFFE-named images, or a folder for each class.",
        ),
    ],
    target: Annotated[
        Path,
        Option("--out", metavar="FILE", help="The plot, PNG or SVG. A CSV is written beside it."),
    ] = Path("reproduce.png"),
    splits: Annotated[int, Option(metavar="N", min=2, help="How many random splits.")] = 5,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds the splits and the fits.")] = 0,
    dimension: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, max=1024, help="Repeat for several. By default 16 to 160."),
    ] = None,
    per_class: Annotated[
        int, Option(metavar="N", min=1, help="Training images of each class.")
    ] = 20,
    iterations: Annotated[int, Option(metavar="N", min=1, help="Of each factorization.")] = 100,
    protocol: Annotated[
        Literal["subjects", "disfa", "bp4d"],
        Option(help="For a project: --splits folds by subject, or as in the paper."),
    ] = "subjects",
    missing: Annotated[
        list[int] | None,
        Option(metavar="PERCENT", min=0, max=99, help="Labels to remove. By default 0, 10 … 50."),
    ] = None,
    rbm: Annotated[
        Literal["exact", "cd"], Option(help="Train the prior exactly or by contrastive divergence.")
    ] = "exact",
    encoder: Annotated[
        EncoderName | None,
        Option(help="For this run only. By default, the project's."),
    ] = None,
    models: Models = None,
) -> None:
    """Run a paper's experiment.

    On a project: F1 with and without the label prior, as labels are removed. On a folder: GDONTF
    against five other factorizations.
    """
    from faceau_gui.formats.figures import check_suffix

    check_suffix(target, ".csv")
    table = target.with_suffix(".csv")
    plot = target.with_suffix(".png") if target.suffix.lower() == ".csv" else target
    if source.is_dir():
        _on_folder(source, table, plot, dimension, splits, per_class, iterations, seed)
    elif source.is_file():
        _on_project(source, table, plot, protocol, splits, missing, rbm, seed, encoder, models)
    else:
        raise FaceauError(f"{source}: not a folder of images or a project")
    out.print(f"Wrote {table} and {plot}.")


def _on_project(
    project: Path,
    table: Path,
    plot: Path,
    protocol: str,
    folds: int,
    missing: list[int] | None,
    rbm: Literal["exact", "cd"],
    seed: int,
    encoder: str | None,
    models: Path | None,
) -> None:
    from faceau_gui.analysis import batch
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
    from faceau_gui.tools.papers import prior_report
    from faceau_gui.tools.papers.prior_experiment import MISSING_PERCENT, run_experiment
    from faceau_gui.tools.papers.protocols import PROTOCOLS, Protocol

    run = partial(
        run_experiment,
        protocol=Protocol(folds=folds) if protocol == "subjects" else PROTOCOLS[protocol],
        missing=sorted(set(missing or MISSING_PERCENT)),
        rbm=rbm,
        seed=seed,
    )
    with batch.opened_for_analysis(project, encoder) as study, progress_bar() as progress:
        refuse_to_overwrite(study, plot)
        result, failures = batch.analysed(study, run, progress, models)
    warn(failures)
    out.print("\n".join(prior_report.lines(result)))
    prior_report.save(result, table, plot)


def _on_folder(
    folder: Path, table: Path, plot: Path, dimensions: list[int] | None, *protocol: int
) -> None:
    from faceau_gui.tools.papers.recognition import PAPER_PERCENT, recognise

    splits, per_class, iterations, seed = protocol
    with progress_bar() as progress:
        result = recognise(
            folder, dimensions or _DIMENSIONS, splits, per_class, iterations, seed, progress
        )
    out.print(f"{result.description}.")
    out.print("Method     Best rate, %  Dimension  The paper's, on JAFFE")
    for rate in result.best():
        measured = f"{rate.mean:5.1f} ± {rate.spread:4.1f}"
        quoted = PAPER_PERCENT.get(rate.method, "")
        out.print(f"{rate.method:<10} {measured}  {rate.dimension:>9}  {quoted}".rstrip())
    result.save(table, plot)
