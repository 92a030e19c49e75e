"""The partial-labels experiment as text, a table and a figure."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from faceau_gui.formats.figures import drawing
from faceau_gui.formats.numbers import number_cells
from faceau_gui.formats.table import write_table
from faceau_gui.tools.papers.prior_experiment import Experiment

_LOOKS = {
    "paper": ("Prior as printed", "#d9730d", "s"),
    "centred": ("Centred prior", "#2f6fdb", "o"),
    "off": ("No prior", "#666a73", "^"),
}


def lines(result: Experiment) -> list[str]:
    """The paper's figures stand beside ours only under their database's protocol."""
    protocol = result.protocol
    heading = f"   The paper's, on {protocol.database}: with, without" * bool(protocol.database)
    text = [f"{result.description}.", f"F1 with {result.missing[0]}% of labels removed:"]
    text.append(_row("AU", result.priors) + heading)
    for au, f1 in zip(result.aus, result.f1[0].T, strict=True):
        if np.isfinite(f1).any() or protocol.database:
            text.append(_row(au, _cells([*f1, *protocol.reported.get(au, ())])))
    quoted = np.mean(list(protocol.reported.values()), 0) if protocol.database else ()
    text.append(_row("Mean", _cells([*result.means[0], *quoted])))
    measured = {au for au, f1 in zip(result.aus, result.f1[0, 0], strict=True) if np.isfinite(f1)}
    if lacking := [f"AU{au}" for au in protocol.aus if au not in measured]:
        text.append(f"The paper's mean also has {', '.join(lacking)}, not coded both ways here.")
    text += ["Mean F1 by the share of labels removed:", _row("", result.priors)]
    rows = zip(result.missing, result.means, strict=True)
    return text + [_row(f"{percent}%", _cells(means)) for percent, means in rows]


def save(result: Experiment, table: Path, plot: Path) -> None:
    rows = []
    for m, p in np.ndindex(result.means.shape):
        cells = number_cells(np.r_[result.f1[m, p], result.means[m, p]], 3)
        rows.append([result.missing[m], result.priors[p], *cells])
    write_table(
        table, ["missing_percent", "prior", *(f"AU{au}" for au in result.aus), "mean"], rows
    )
    with drawing(plot, 9, 3.6) as figure:
        figure.suptitle(textwrap.fill(result.description, 110))
        by_au, by_rate = figure.subplots(1, 2, width_ratios=(3, 2))
        shown, width = np.isfinite(result.f1[0]).any(0), 0.8 / len(result.priors)
        places = np.arange(shown.sum())
        for p, prior in enumerate(result.priors):
            name, tint, marker = _LOOKS[prior]
            by_au.bar(places - 0.4 + (p + 0.5) * width, result.f1[0, p, shown], width, color=tint)
            by_rate.plot(result.missing, result.means[:, p], color=tint, marker=marker, label=name)
        by_au.set_xticks(places, np.array(result.aus)[shown].astype(str))
        by_au.set(xlabel="AU", ylabel=f"F1, {result.missing[0]}% removed", ylim=(0, 1))
        by_rate.set(xlabel="Labels removed, %", ylabel="Mean F1", xticks=result.missing)
        figure.legend(loc="outside lower center", ncols=3, frameon=False)


def _cells(values: Iterable[float]) -> list[str]:
    return [f"{value:.3f}" if np.isfinite(value) else "–" for value in values]


def _row(name: object, cells: Iterable[str]) -> str:
    return f"{name!s:<5}" + "".join(f"{cell:>9}" for cell in cells)
