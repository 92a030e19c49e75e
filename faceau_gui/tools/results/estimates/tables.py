"""Estimated shares and their differences, as tables to read and to save."""

import numpy as np

from faceau_gui.formats.report import TextTable
from faceau_gui.tools.results.estimates.comparison import HEADER, Comparison
from faceau_gui.tools.results.tidy import Columns


def estimate_sheets(found: Comparison) -> tuple[TextTable, TextTable]:
    shares = [line.cells() for line in found.shares]
    differences = [line.cells() for line in found.differences]
    header = ["difference" if name == "share" else name for name in HEADER]
    return (
        TextTable("Estimated shares of time", HEADER, shares, found.legend, 2),
        TextTable("Estimated differences", header, differences, "", 2),
    )


def estimate_columns(found: Comparison) -> Columns:
    lines = [*found.shares, *found.differences]
    fields = {"estimate": "share"} | {name: name for name in ("low", "high", "clips", "more_clips")}
    return {
        "code": [line.code for line in lines],
        "kind": ["share"] * len(found.shares) + ["difference"] * len(found.differences),
        "of": [line.of for line in lines],
        **{
            title: np.array([getattr(line, name) for line in lines], float)
            for title, name in fields.items()
        },
    }
