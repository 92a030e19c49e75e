"""Delimited text as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from faceau_gui.errors import FaceauError
from faceau_gui.files import replacing

LARGEST_FILE = 2**30
_TITLE_ROWS = 50
# Spreadsheets run a cell that starts with one of these as a formula.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Row = tuple[int, list[str]]
"""A row's last line number, and its cells."""


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], Iterator[Row]]:
    """The header, and the rows below it that are not empty. A title above the header is skipped."""
    text = _read_text(path)
    for delimiter in ",;\t|":
        for line, cells in islice(_rows(path, text, delimiter, 0), _TITLE_ROWS):
            if is_header(cells):
                return cells, _rows(path, text, delimiter, line)
    raise FaceauError(f"{path}: found no header row with {expected}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8, tab-separated for `.tsv`. Pass users' text through `as_text` first."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def as_text(name: str) -> str:
    """Guard a cell with an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise FaceauError(f"{path}: larger than the limit of {LARGEST_FILE >> 30} GB")
        content = path.read_bytes()
    except OSError as error:
        raise FaceauError(f"{path}: {error.strerror}") from error
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise FaceauError(f"{path}: this is not a text table; save a spreadsheet as CSV UTF-8")
    return str(text)


def _rows(path: Path, text: str, delimiter: str, header_line: int) -> Iterator[Row]:
    """Strict below the header, where a quote that never closes would swallow every later row."""
    lines = islice(io.StringIO(text, newline=""), header_line, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=header_line > 0)
    line = header_line
    try:
        for row in reader:
            line = header_line + reader.line_num
            if any(cells := list(map(str.strip, row))):
                yield line, cells
    except csv.Error as error:
        message = f"a quotation mark is out of place or never closed ({error})"
        raise FaceauError(f"{path}, line {line + 1}: {message}") from error
