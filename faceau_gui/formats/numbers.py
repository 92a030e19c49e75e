"""Numbers and times as people type them, and numbers as our tables write them."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.formats.table import MISSING, Chunk, Table, unguard_formula

_PLAIN = re.compile(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
# Only with both marks, or with spaces, is it certain which one groups the thousands.
_GROUPED = re.compile(
    r"-?\d{1,3}(?:([.,])\d{3})+(?!\1)[.,]\d+|-?\d{1,3}(?:([ '’])\d{3})+([.,]\d+)?"
)
_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
# Datavyu's. With two digits at the end it would be a timecode, which counts frames.
_COLONS_ONLY = re.compile(r"(\d+:\d\d:\d\d):(\d{3})", re.ASCII)
_WHOLE = re.compile(r"(\d+)[.,]0+")
MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_NOTHING = {*MISSING, "-", "–"}
_LARGEST = 1e15  # a float holds every whole number below it

Reader = Callable[[str], float]


def number(text: str) -> float:
    """With a decimal point or a decimal comma. Raises ValueError."""
    if not _PLAIN.fullmatch(text):
        text = re.sub("[\xa0\u202f]", " ", unguard_formula(text)).replace("−", "-")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1] or grouped[2], "")
    if not _PLAIN.fullmatch(text):
        raise ValueError("use a number")
    if abs(value := float(text.replace(",", "."))) >= _LARGEST:
        raise ValueError("use a smaller number")
    return value


def count(text: str) -> float:
    """Frames or milliseconds, where 1.000 could be one or a thousand."""
    if text.isascii() and text.isdigit() and len(text) < 15:
        return float(text)
    if MAYBE_THOUSANDS.fullmatch(text) or not (value := number(text)).is_integer():
        raise ValueError("use a whole number, in digits only")
    return value


def seconds(text: str) -> float:
    if datavyu := _COLONS_ONLY.fullmatch(text):
        text = f"{datavyu[1]}.{datavyu[2]}"
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + number(clock[3])
    try:
        return number(text.removesuffix("s").strip())
    except ValueError:
        raise ValueError("use seconds, mm:ss or h:mm:ss, with or without decimals") from None


def without_zero_decimals(text: str) -> str:
    """A column of numbers with a gap is saved as `12.0` or `12,0`, which is not AUs 12 and 0."""
    return match[1] if (match := _WHOLE.fullmatch(text)) else text


def number_cells(values: NDArray[np.floating], decimals: int = 6) -> list[str]:
    """NaN is an empty cell."""
    written = f"{{:z.{decimals}f}}".format
    return ["" if math.isnan(value) else written(value) for value in values.tolist()]


def value_at(
    table: Table, line: int, cells: Sequence[str], column: int | None, read: Reader = seconds
) -> float | None:
    """None for an empty cell or a missing column."""
    return None if column is None else _value(table, line, column, cells[column], read)


def required_at(
    table: Table, line: int, cells: Sequence[str], column: int | None, read: Reader = seconds
) -> float:
    if (value := value_at(table, line, cells, column, read)) is None:
        raise table.error(line, f"{table.header[column or 0]} is empty")
    return value


def values_in(
    table: Table, chunk: Chunk, column: int | None, read: Reader, *, required: bool = False
) -> NDArray[np.float64]:
    """`value_at` or `required_at` for a whole column of `number` or `count`, with NaN for None."""
    if column is None:
        return np.full(len(chunk.lines), np.nan)
    texts = chunk.column(column)
    # With only these characters, `float` reads as we do, and is ten times as quick.
    if not "".join(texts).encode().translate(None, b"0123456789" + b"+-.eE" * (read is number)):
        with suppress(ValueError):
            if np.abs(values := np.fromiter(map(float, texts), float)).max() < _LARGEST:
                return values
    known: dict[str, float | None] = {}
    for line, text in zip(chunk.lines, texts, strict=True):
        if text not in known:
            known[text] = _value(table, line, column, text, read)
            if required and known[text] is None:
                raise table.error(line, f"{table.header[column]} is empty")
    return np.array(list(map(known.get, texts)), float)


def times_in(
    table: Table, chunk: Chunk, column: int | None, *, required: bool = False
) -> NDArray[np.float64]:
    """Plain numbers, which are read much faster, or else clocks."""
    with suppress(FaceauError):
        return values_in(table, chunk, column, number, required=required)
    return values_in(table, chunk, column, seconds, required=required)


def _value(table: Table, line: int, column: int, text: str, read: Reader) -> float | None:
    try:
        return None if text.upper() in _NOTHING else read(text)
    except ValueError as error:
        raise table.error(line, f"{table.header[column]} is {text[:40]!r}; {error}") from None
