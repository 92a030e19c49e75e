"""The map as a picture: the colour of each face, alike for the window and for a file."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.formats.figures import PRINT_DPI, drawing
from faceau_gui.formats.heatmap import Scale
from faceau_gui.tools.explore.face_map import FaceMap

SUBJECT, AU, UNCERTAINTY = "Subject", "AU", "Uncertainty"

# Okabe and Ito's colours, which stay apart with colour blindness. Grey stands in for their black.
_SUBJECTS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#666666")
_MOST_NAMED = 40  # subjects; more names would cover the map
_UNSURE = Scale("Uncertainty", (0, 0.5, 1))
_STATES = {1: ("present", "#d9480f"), -1: ("absent", "#3b82c4"), 0: ("unknown", None)}
OUTLINE = "#8e9299"  # of a dot; also the colour of a cross


@dataclass(frozen=True)
class MapPicture:
    """A face with no value has the fill None, and is drawn as a cross, under the dots.

    Subjects that are too many for a key are `named` in the middle of their faces.
    """

    map: FaceMap
    coloured_by: str
    fills: list[str | None]
    layers: list[float]  # higher ones are drawn on top
    key: dict[str, str | None]
    named: dict[str, list[int]] = field(default_factory=dict)
    scale: Scale | None = None

    @property
    def note(self) -> str:
        about = f"t-SNE of {len(self.fills):,} faces by {self.coloured_by}"
        return "; ".join(filter(None, (about, self.map.scope.description)))

    def crosses_and_dots(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """In the order of drawing. A layer is shuffled, so that no colour always covers another."""
        shuffle = np.random.default_rng(0).random(len(self.fills))
        order = np.lexsort(np.array([shuffle, self.layers]))
        filled = np.array([self.fills[face] is not None for face in order])
        return order[~filled], order[filled]

    def save(self, path: Path) -> None:
        crosses, dots = self.crosses_and_dots()
        cross: dict[str, Any] = {"marker": "x", "color": OUTLINE, "linewidths": 0.6}
        with drawing(path, 7, 4.2, PRINT_DPI) as figure:
            picture, footer = figure.subfigures(2, height_ratios=(6, 1), squeeze=False)[:, 0]
            panels = picture.subplots(1, len(self.map.layouts), squeeze=False)[0]
            for axes, (title, layout) in zip(panels, self.map.layouts.items(), strict=True):
                axes.scatter(*layout[crosses].T, 6, **cross)
                fills = [self.fills[face] for face in dots]
                axes.scatter(*layout[dots].T, 12, fills, edgecolors=OUTLINE, linewidths=0.25)
                for name, faces in self.named.items():
                    axes.text(*np.median(layout[faces], axis=0), name, size=7, ha="center")
                axes.set_title(title, weight="bold", size=9)
                axes.set(xticks=[], yticks=[], xlim=(-0.03, 1.03), ylim=(1.03, -0.03), aspect=1)
                axes.spines[:].set_color("lightgrey")
            if self.scale:
                self.scale.draw_bar(picture, list(panels))
            marks = [
                axes.scatter([], [], 24, fill) if fill else axes.scatter([], [], 16, **cross)
                for fill in self.key.values()
            ]
            names = [textwrap.fill(name, 24) for name in self.key]
            footer.legend(marks, names, loc="upper center", ncols=4, frameon=False)
            footer.supxlabel(textwrap.fill(self.note, 110), size=8, color="dimgrey")


def picture_of(found: FaceMap, by: str) -> MapPicture:
    assert found.labels is not None and found.uncertainty is not None
    if by == AU:
        fills = [_STATES[label][1] for label in found.labels.tolist()]
        key = {f"AU{found.au} {name}": fill for name, fill in _STATES.values()}
        return MapPicture(found, f"AU{found.au}", fills, np.abs(found.labels).tolist(), key)
    if by == UNCERTAINTY:
        unknown = np.isnan(found.uncertainty)
        shades = zip(_UNSURE.colours(found.uncertainty).tolist(), unknown, strict=True)
        fills = [None if missing else f"#{bytes(shade).hex()}" for shade, missing in shades]
        key = {"no suggestion": None} if unknown.any() else {}
        layers = np.nan_to_num(found.uncertainty).tolist()
        about = f"uncertainty about AU{found.au}"
        return MapPicture(found, about, fills, layers, key, scale=_UNSURE)
    faces = defaultdict(list)
    for face, name in enumerate(found.subjects):
        faces[name].append(face)
    key = dict(zip(faces, cycle(_SUBJECTS), strict=False))
    fills, layers = [key[name] for name in found.subjects], [0.0] * len(found.frames)
    if len(key) > _MOST_NAMED:
        about = f"subject ({len(key)} subjects share {len(_SUBJECTS)} colours)"
        return MapPicture(found, about, fills, layers, {})
    if len(key) > len(_SUBJECTS):
        return MapPicture(found, "subject", fills, layers, {}, named=faces)
    return MapPicture(found, "subject", fills, layers, key)
