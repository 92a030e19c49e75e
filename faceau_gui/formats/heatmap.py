"""A matrix as a picture: what its cells look like, whether the window or a command draws it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui.formats.figures import drawing

# Both keep their order in grey print, or to either side of the middle, and suit colour blindness.
_BLUES = ((236, 243, 250), (150, 196, 226), (52, 130, 190), (10, 48, 108))
_BLUE_TO_RED = ((28, 92, 164), (140, 190, 222), (238, 238, 238), (242, 160, 126), (172, 28, 44))
THIN_HEIGHT = 0.45
EMPTY = "–"


@dataclass(frozen=True)
class Scale:
    """`ticks` are evenly spaced along the colour bar; values beyond its ends take their colour."""

    title: str
    ticks: Sequence[float]
    diverging: bool = False
    logarithmic: bool = False

    @property
    def stops(self) -> Sequence[tuple[int, int, int]]:
        return _BLUE_TO_RED if self.diverging else _BLUES

    @property
    def tick_labels(self) -> list[str]:
        return [f"{tick:g}".replace("-", "−") for tick in self.ticks]

    def colours(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        """Red, green and blue on a new last axis."""
        ends = np.array([self.ticks[0], self.ticks[-1]])
        values = np.nan_to_num(values).clip(*ends)
        if self.logarithmic:
            values, ends = np.log(values), np.log(ends)
        places = np.linspace(ends[0], ends[1], len(self.stops))
        channels = [np.interp(values, places, stops) for stops in np.transpose(self.stops)]
        return np.stack(channels, -1).round().astype(np.int64)


@dataclass(frozen=True)
class Heatmap:
    """`values` is NaN in empty cells. A `thin` cell rests on little evidence, and is drawn thin."""

    title: str
    note: str
    rows: Sequence[str]
    row_names: Sequence[str]
    columns: Sequence[str]
    row_title: str
    column_title: str
    values: NDArray[np.float64]
    thin: NDArray[np.bool_]
    scale: Scale
    blank: str = EMPTY

    def save(self, path: Path) -> None:
        from matplotlib.cm import ScalarMappable
        from matplotlib.colors import LinearSegmentedColormap

        rows, columns = self.values.shape
        size = min(0.5, 4.4 / columns)
        width = 3 + max(size * columns, 3)
        with drawing(path, width, 1.3 + max(size * rows, 1.5), 384) as figure:
            axes = figure.subplots()
            colours = self.scale.colours(self.values)
            for (row, column), value in np.ndenumerate(self.values):
                colour, ink = colours[row, column], "grey"
                if np.isfinite(value):
                    height = THIN_HEIGHT if self.thin[row, column] else 0.96
                    axes.bar(column, height, 0.96, row - height / 2, color=colour / 255)
                    ink = text_colour(colour)
                points = min(9, 28 * size)
                text = cell_text(value) or self.blank
                axes.text(column, row, text, c=ink, size=points, ha="center", va="center")
            names = [f"{row} {name}" for row, name in zip(self.rows, self.row_names, strict=True)]
            axes.set_xticks(range(columns), self.columns)
            axes.set_yticks(range(rows), names)
            axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), frame_on=False)
            axes.set(xlabel=self.column_title, ylabel=self.row_title)
            axes.tick_params(length=0)
            shades = LinearSegmentedColormap.from_list("", np.divide(self.scale.stops, 255))
            bar = figure.colorbar(ScalarMappable(cmap=shades), ax=axes, label=self.scale.title)
            bar.set_ticks(np.linspace(0, 1, len(self.scale.ticks)).tolist())
            bar.set_ticklabels(self.scale.tick_labels)
            figure.suptitle(textwrap.fill(self.title, int(12 * width)), weight="bold", size=9)
            figure.supxlabel(self.note, size=8, color="dimgrey", wrap=True)


def cell_text(value: float) -> str:
    """At most three digits, and no leading zero."""
    if np.isnan(value):
        return ""
    size = round(abs(value), 2)
    digits = f"{size:.2f}"[1:] if 0 < size < 1 else f"{round(size, 1 if size < 10 else 0):g}"
    return "−" * bool(value < 0 < size) + digits


def text_colour(ground: NDArray[np.int64]) -> str:
    return "white" if ground @ (0.299, 0.587, 0.114) < 135 else "black"
