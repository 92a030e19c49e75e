"""Numbers and times as people type them."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from faceau_gui.formats.table import MISSING, Table, from_text

_PLAIN = re.compile(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?", re.ASCII)
# Only with both marks, or with spaces, is it certain which one groups the thousands.
_GROUPED = re.compile(
    r"-?\d{1,3}(?:([.,])\d{3})+(?!\1)[.,]\d+|-?\d{1,3}(?:([ '’])\d{3})+([.,]\d+)?"
)
_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_NOTHING = {*MISSING, "-", "–"}

Reader = Callable[[str], float]


@lru_cache(maxsize=4096)  # a detector's millions of cells hold a few hundred values
def number(text: str) -> float:
    """With a decimal point or a decimal comma. Raises ValueError."""
    text = re.sub("[\xa0\u202f]", " ", from_text(text)).replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or grouped[2], "")
    if not _PLAIN.fullmatch(text):
        raise ValueError("use a number")
    return float(text.replace(",", "."))


def count(text: str) -> float:
    """Frames or milliseconds, where 1.000 could be one or a thousand."""
    if MAYBE_THOUSANDS.fullmatch(text) or not (value := number(text)).is_integer():
        raise ValueError("use a whole number, in digits only")
    return value


def seconds(text: str) -> float:
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + number(clock[3])
    try:
        return number(text.removesuffix("s").strip())
    except ValueError:
        raise ValueError("use seconds, mm:ss or h:mm:ss, with or without decimals") from None


def value_at(
    table: Table, line: int, cells: Sequence[str], column: int | None, read: Reader = seconds
) -> float | None:
    """None for an empty cell or a missing column."""
    if column is None or cells[column].upper() in _NOTHING:
        return None
    try:
        return read(cells[column])
    except ValueError as error:
        raise table.error(line, f"{table.header[column]} is {cells[column]!r}; {error}") from None


def required_at(
    table: Table, line: int, cells: Sequence[str], column: int | None, read: Reader = seconds
) -> float:
    if (value := value_at(table, line, cells, column, read)) is None:
        raise table.error(line, f"{table.header[column or 0]} is empty")
    return value
