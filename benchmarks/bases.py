"""The share of the basis images' energy that lies in each AU's own half of the face."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import posed_studies as studies
from faceau_gui.facs.codes import action_unit
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.explore.basis_images import BasisImages, fit_every_au
from faceau_gui.tools.explore.basis_pictures import basis_table


def shares(fits: list[BasisImages]) -> pd.DataFrame:
    """For each AU, from the CSV: over all of its bases alike, the best three, and by d′²."""
    header, rows = basis_table(fits)
    table = pd.DataFrame(rows, columns=header).drop(columns="class").astype(float)
    group = table.au.map(lambda au: action_unit(int(au)).group)
    energy = table.filter(regex=r"^row\d").pow(2)
    upper = energy.iloc[:, : energy.shape[1] // 2].sum(axis=1) / energy.sum(axis=1)
    own = upper.where(group == "Upper face", 1 - upper)
    table = table[["au", "rank", "separation"]].assign(own=own)
    table = table[group.isin(["Upper face", "Lower face"])].astype({"au": int})
    weight = table.separation.pow(2)
    return pd.DataFrame(
        {
            "all bases": table.groupby("au").own.mean(),
            "best three": table[table["rank"] <= 3].groupby("au").own.mean(),
            "by d′²": (table.own * weight).groupby(table.au).sum() / weight.groupby(table.au).sum(),
        }
    )


def describe(fits: list[BasisImages]) -> str:
    found, marked = shares(fits), {fit.au for fit in fits if fit.cautions()}
    means = ", ".join(f"{name} {share:.0%}" for name, share in found.mean().items())
    low = found["all bases"][found["all bases"] < 0.5]
    under = (
        ", ".join(f"AU{au} {share:.0%}" + " ?" * (au in marked) for au, share in low.items())
        or "none"
    )
    return f"{means}; of {len(found)} AUs, under half: {under}; {len(marked)} have a ?"


def run(shared: Path) -> Iterator[str]:
    warped = studies.warped_actors(shared)
    makers: dict[str, Callable[[Path], None]] = {
        "Real video, model-labelled": lambda to: studies.clips(to, shared),
        "GENKI, mostly model-labelled": lambda to: studies.genki(to, shared),
        "London set": lambda to: studies.london(to, shared),
        "Synthetic: 52 warped photographs × 6": lambda to: studies.posed(to, warped, 6),
        "Synthetic: 10 warped photographs × 18": lambda to: studies.posed(to, warped[:50:5], 18),
        "Synthetic: 20 × 9, with no neutral": lambda to: studies.posed(
            to, warped[1:41:2], 9, neutral=False
        ),
        "Synthetic: 52 × 7, AUs tied to effort": lambda to: studies.posed(to, warped, 7, tied=True),
        "Synthetic: 10 × 20, AUs tied to effort": lambda to: studies.posed(
            to, warped[2:52:5], 20, tied=True
        ),
        "Synthetic: 30 × 8, AUs tied to effort, not tuned on": lambda to: studies.posed(
            to, warped[20:50], 8, tied=True
        ),
        "Synthetic: 40 drawings × 6": lambda to: studies.posed(to, studies.drawn_actors(40), 6),
    }
    for name, make in makers.items():
        with TemporaryDirectory() as folder:
            make(Path(folder))
            with Study(Path(folder) / "study.faceau", writable=False) as study:
                yield f"{name}: {describe(fit_every_au(Snapshot.of(study)))}"
