"""Figures as PNG or SVG files, for the commands and the window's exports. No Qt is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from faceau_gui.files import replacing, require_suffix

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".png", ".svg")
PRINT_DPI = 384


def check_suffix(path: Path, *others: str) -> str:
    """The lower-case suffix, if it is a figure's or one of `others`. Call it before long work."""
    return require_suffix(path, (*FIGURE_SUFFIXES, *others))


@contextmanager
def drawing(path: Path, width: float, height: float, dpi: int = 150) -> Iterator["Figure"]:
    """Give a figure of this size in inches. It is saved once the block has finished.

    Wrap users' text with `textwrap`: matplotlib's `wrap=True` reads it as mathematics.
    """
    from matplotlib import style
    from matplotlib.figure import Figure

    kind = check_suffix(path)[1:]
    # A `$` in a name is not mathematics, an SVG's text stays editable, and its bytes repeat.
    settings = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "faceau"}
    with style.context(["default", settings | {"font.size": 9}]):
        figure = Figure((width, height), dpi, layout="constrained")
        yield figure
        with replacing(path) as draft:
            figure.savefig(draft, format=kind, metadata={"Date": None})
