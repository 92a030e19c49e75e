"""`faceau basis`: where AUs live in the face."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option, Typer

from faceau_gui.cli.options import Models, Project
from faceau_gui.cli.output import out, progress_bar, warn
from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress

app = Typer()


def _weight(name: str, what: str) -> object:
    return Option(name, metavar="X", min=0, max=100, help=f"The weight of {what}.")


@app.command()
def basis(
    project: Project,
    target: Annotated[
        Path, Option("--out", metavar="FILE", help="A PNG or SVG figure, or a CSV of the factors.")
    ],
    au: Annotated[
        int | None, Option(metavar="N", help="The AU. Without it, a summary map of every AU.")
    ] = None,
    combinations: Annotated[
        bool, Option("--combinations", help="Take the commonest combinations as the classes.")
    ] = False,
    rank: Annotated[int, Option(metavar="N", min=1, max=48, help="How many bases.")] = 12,
    alpha: Annotated[float, _weight("--alpha", "scatter within classes")] = 1.0,
    beta: Annotated[float, _weight("--beta", "scatter between classes")] = 4.0,
    orthogonality: Annotated[float, _weight("--lambda", "orthogonality")] = 3.0,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds where the bases start.")] = 0,
    models: Models = None,
) -> None:
    """Draw GDONTF basis images, which show where an AU lives in the face."""
    from faceau_gui.analysis import batch
    from faceau_gui.formats.figures import check_suffix
    from faceau_gui.formats.table import write_table
    from faceau_gui.study.design.scheme import scheme_aus
    from faceau_gui.study.names import listing
    from faceau_gui.study.snapshot import Snapshot
    from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
    from faceau_gui.tools.explore import basis_pictures as pictures
    from faceau_gui.tools.explore.basis_images import (
        BasisImages,
        BasisSettings,
        fit_basis_images,
        fit_every_au,
    )
    from faceau_gui.tools.explore.basis_sample import coded_aus

    if combinations and au is not None:
        raise BadParameter("give --au or --combinations, not both")
    suffix = check_suffix(target, ".csv")
    every = au is None and not combinations
    settings = BasisSettings(rank, alpha, beta, orthogonality, seed)

    def fitted(snapshot: Snapshot, progress: Progress) -> Sequence[BasisImages | None]:
        if every:
            return fit_every_au(snapshot, settings, progress)
        return [fit_basis_images(snapshot, au, settings, progress)]

    with batch.opened_for_analysis(project) as study, progress_bar() as progress:
        refuse_to_overwrite(study, target)
        if au is not None and au not in scheme_aus(study):
            raise FaceauError(f"{project}: AU{au} is not among the study's AUs")
        coded = coded_aus(Snapshot.of(study))
        found, failures = batch.analysed(study, fitted, progress, models)
    warn(failures)
    if not (fits := [fit for fit in found if fit]):
        needed = f"{'an AU' if every else f'AU{au}'} coded both present and absent"
        needed = "two combinations with every AU coded" if combinations else needed
        raise FaceauError(f"{project}: basis images need faces with {needed}")
    if suffix == ".csv":
        write_table(target, *pictures.basis_table(fits))
    elif every:
        tiles = list(map(pictures.summary_tile, fits))
        pictures.save_tiles(target, tiles, pictures.EVERY_AU, pictures.cautions(fits))
    else:
        tiles = [pictures.summary_tile(fits[0]), *pictures.basis_tiles(fits[0])]
        pictures.save_tiles(target, tiles, fits[0].describe(), fits[0].cautions())
    for fit in fits:
        out.print(f"{fit.describe()}; best d′ {abs(fit.bases[0].separation):.1f}.", *fit.cautions())
    if every and (missing := sorted(set(coded) - {fit.au for fit in fits})):
        names = listing(f"AU{number}" for number in missing)
        out.print(f"No bases for {names}: they need faces coded both present and absent.")
    out.print(f"Wrote {target}.")
