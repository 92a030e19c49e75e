"""Basis images as pictures and as a table, alike for the window and for `faceau basis`."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from faceau_gui.formats.figures import PRINT_DPI, drawing
from faceau_gui.learning.bases.mean_face import CREDIT, Images, mean_face
from faceau_gui.study.names import listing
from faceau_gui.tools.explore.basis_contrast import FEWEST_EVENTS
from faceau_gui.tools.explore.basis_images import BasisImages

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

LEGEND = "▲ Orange rises with the AU and ▼ blue falls, by d′. Brighter or darker than without it."
EVERY_AU = "Where each AU lives in the face: its GDONTF bases, weighted by separation"
_TINTS = np.array([[0, 140, 255], [255, 120, 0]], np.uint8)  # for what falls, and rises
_SIZE = (168, 168)
_MOST_ACROSS = 7


@dataclass(frozen=True)
class Tile:
    pixels: NDArray[np.uint8]  # RGB
    title: str


def face_tile(face: Images, title: str, like: Images | None = None) -> Tile:
    """A face in grey, with the contrast of `like` if given."""
    low, high = np.percentile(face if like is None else like, [0.5, 99.5])
    grey = (_enlarged(face) - low) / max(high - low, 1e-6)
    return Tile(np.dstack([(10 + 225 * grey).clip(0, 255).astype(np.uint8)] * 3), title)


def basis_tiles(fit: BasisImages) -> list[Tile]:
    tiles = []
    for basis in fit.bases:
        mark = f"{'▲' if basis.separation >= 0 else '▼'} {abs(basis.separation):.1f}"
        title = f"{mark} {basis.against if fit.au is None else basis.tone}"
        tiles.append(_over_face(np.copysign(basis.image, basis.separation), title))
    return tiles


def summary_tile(fit: BasisImages) -> Tile:
    return _over_face(fit.summary(), ("Summary" if fit.au is None else fit.name) + _mark(fit))


def basis_table(fits: Sequence[BasisImages]) -> tuple[list[str], list[list[object]]]:
    """A row for each basis. Its three factors rebuild it: tone × row × column."""
    size = range(len(fits[0].weights))
    header = ["au", "rank", "class", "separation", "brighter", "darker"]
    header += [f"{axis}{place}" for axis in ("row", "column") for place in size]
    marked = [int(bool(fit.cautions())) for fit in fits]
    return [*header, "doubtful"], [
        [
            *("" if fit.au is None else fit.au, rank, basis.against, f"{basis.separation:.4f}"),
            *(f"{v:.5f}" for factor in fit.model.factors_ for v in factor[:, basis.column]),
            doubtful,
        ]
        for fit, doubtful in zip(fits, marked, strict=True)
        for rank, basis in enumerate(fit.bases, 1)
    ]


def cautions(fits: Sequence[BasisImages]) -> list[str]:
    """For several AUs together, each caution is said once."""
    if len(fits) == 1:
        return fits[0].cautions()
    few = [fit for fit in fits if fit.doubts.events < FEWEST_EVENTS]
    names = listing(fit.name for fit in few) if few else ""
    said = [f"Too few codes for {names}: each needs {FEWEST_EVENTS} events."] * bool(few)
    enough = (fit for fit in fits if fit.doubts.events >= FEWEST_EVENTS)
    return said + list(dict.fromkeys(line for fit in enough for line in fit.cautions()))


def save_tiles(
    path: Path,
    tiles: Sequence[Tile],
    title: str,
    notes: Sequence[str],
    *,
    selected: int | None = None,
    objective: Sequence[float] = (),
) -> None:
    """Below the tiles come the legend, the `notes` and the objective."""
    lines = math.ceil(len(tiles) / _MOST_ACROSS)
    legend = [LEGEND, *textwrap.wrap(" ".join(notes), 125), CREDIT]
    heights = [0.08 + 0.12 * len(legend) + 1.2 * lines, *[1.2] * bool(objective)]
    with drawing(path, 7, 0.35 + sum(heights), PRINT_DPI) as figure:
        figure.suptitle(textwrap.fill(title, 84), size=9, weight="bold")
        bands = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        bands[0].supxlabel("\n".join(legend), size=7, color="dimgrey")
        panels = _draw_tiles(bands[0], tiles, lines)
        if selected is not None:
            panels[selected].set_frame_on(True)
            panels[selected].spines[:].set_linewidth(2.5)
        if objective:
            axes = bands[-1].subplots()
            axes.plot(range(1, len(objective) + 1), objective, color="black")
            axes.set(xlabel="Iteration", ylabel="Objective", box_aspect=0.25)
            axes.spines[["top", "right"]].set_visible(False)


def _draw_tiles(part: "SubFigure", tiles: Sequence[Tile], lines: int) -> list["Axes"]:
    panels = []
    for number, tile in enumerate(tiles, 1):
        panels.append(axes := part.add_subplot(lines, math.ceil(len(tiles) / lines), number))
        axes.imshow(tile.pixels, interpolation="none")  # an SVG then holds only these pixels
        axes.set_xlabel(textwrap.fill(tile.title, 14), size=8, labelpad=2)
        axes.set(xticks=[], yticks=[], frame_on=False)
    return panels


def _mark(fit: BasisImages) -> str:
    if companions := fit.doubts.companions:
        return "".join(f"+{au}" for au in companions) + " ?"
    return " ?" * bool(fit.cautions())


def _over_face(signed: Images, title: str) -> Tile:
    signed = _enlarged(signed / max(float(np.abs(signed).max()), 1e-12))
    # Eased, so that a basis shows its whole extent and not only its peak.
    strength = 0.9 * np.tanh(1.6 * np.abs(signed))
    tints = _TINTS.take(signed >= 0, axis=0)
    return Tile(
        np.asarray(cv2.blendLinear(_ground(), tints, 1 - strength, strength), np.uint8), title
    )


@cache
def _ground() -> NDArray[np.uint8]:
    return face_tile(mean_face().picture, "").pixels


def _enlarged(image: Images) -> Images:
    return np.asarray(cv2.resize(image, _SIZE, interpolation=cv2.INTER_CUBIC), np.float32)
