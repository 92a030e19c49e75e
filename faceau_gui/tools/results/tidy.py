"""A table as R and SPSS like it: one header row, and an empty cell for what is not known."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui.files import require_suffix
from faceau_gui.formats.table import TABLE_SUFFIXES, guard_formula, write_table
from faceau_gui.formats.workbook import check_room

Column = Sequence[str] | NDArray[np.float64]
Columns = Mapping[str, Column]
"""A number that is not known is NaN."""

DECIMALS = 6
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def lines_where(columns: Columns, name: str, value: str) -> Columns:
    kept = [number for number, cell in enumerate(columns[name]) if cell == value]
    return {
        title: cells[kept] if isinstance(cells, np.ndarray) else [cells[n] for n in kept]
        for title, cells in columns.items()
    }


def check_table_name(path: Path) -> None:
    require_suffix(path, TABLE_SUFFIXES)


def write_columns(path: Path, columns: Columns) -> None:
    check_table_name(path)
    check_room(path, max(map(len, columns.values())))
    cells = (_cells(column, path.suffix.lower() == ".xlsx") for column in columns.values())
    write_table(path, list(map(guard_formula, columns)), zip(*cells, strict=True))


def _cells(column: Column, workbook: bool) -> Iterator[object]:
    if not isinstance(column, np.ndarray):
        # A factor's level of -1 is no formula, and R would read a guard as part of it.
        return map(
            cache(lambda text: text if _NUMBER.fullmatch(text) else guard_formula(text)), column
        )
    values, places = np.unique(column.round(DECIMALS) + 0.0, return_inverse=True)
    cells = [_number(value, workbook) for value in values.tolist()]
    return map(cells.__getitem__, places.tolist())


def _number(value: float, workbook: bool) -> object:
    if math.isnan(value):
        return ""
    return value if workbook else f"{value:.{DECIMALS}f}".rstrip("0").rstrip(".")
