"""Tables as people and spreadsheets save them: delimited text and workbooks."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from faceau_gui.errors import FaceauError
from faceau_gui.files import replacing
from faceau_gui.formats import workbook

LARGEST_FILE = 2**30
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MISSING = ("", "NA", "N/A", "#N/A", "NAN", "<NA>", "NULL")
"""How R, pandas and spreadsheets spell an empty cell, in upper case."""
_TITLE_ROWS = 200
_TITLE_CHARACTERS = 2**17
# Spreadsheets run a cell that starts with one of these as a formula.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Row = tuple[int, list[str]]
"""A row's last line number, and its cells."""


class NoHeader(FaceauError):
    """The file is a table, but not of the kind that was looked for."""


@dataclass(frozen=True)
class Table:
    """`place` names the file in messages. `sheet` is "" unless a workbook has several tables."""

    place: str
    sheet: str
    above: list[list[str]]
    header: list[str]
    below: Iterator[Row]

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.header))

    def column(self, *keys: str) -> int | None:
        """The position of the first of these columns that the table has."""
        for key in keys:
            if self.keys.count(key) > 1:
                title = self.header[self.keys.index(key)]
                raise FaceauError(f"{self.place}: there are two columns named {title}")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, each at least as long as the header. Read them once."""
        width = len(self.header)
        for line, cells in self.below:
            if any(cells[width:]):
                raise self.error(line, "more cells than the header has columns")
            if cells != self.header:  # files joined end to end repeat their header
                yield line, cells + [""] * (width - len(cells))

    def error(self, line: int, cause: object) -> FaceauError:
        return FaceauError(f"{self.place}, line {line}: {cause}")


def key_of(title: str) -> str:
    """A title without its case and punctuation: `Start (s)` is `start s`."""
    return re.sub(r"[\W_]+", " ", title.casefold()).strip()


def text_at(cells: Sequence[str], column: int | None) -> str:
    return "" if column is None else from_text(cells[column])


def read_tables(path: Path, is_header: Callable[[list[str]], object], expected: str) -> list[Table]:
    """The table of a text file, or of each sheet that has one. `is_header` is given keys."""

    def find(rows: Iterator[Row]) -> tuple[list[list[str]], Row] | None:
        above: list[list[str]] = []
        for line, cells in islice(rows, _TITLE_ROWS):
            if is_header(list(map(key_of, cells))):
                return above, (line, cells)
            above.append(cells)
        return None

    content = read_bytes(path, LARGEST_FILE)
    if content.startswith(b"PK\x03\x04"):
        sheets = ((name, _sheet_rows(rows)) for name, rows in workbook.read_sheets(path, content))
        tables = [(name, found, rows) for name, rows in sheets if (found := find(rows))]
        if len(tables) == 1:
            _, (above, (_, header)), rows = tables[0]
            return [Table(str(path), "", above, header, rows)]
        if tables:
            return [
                Table(f"{path}, sheet {name}", name, above, header, rows)
                for name, (above, (_, header)), rows in tables
            ]
    else:
        text = decoded(path, content)
        for delimiter in ",;\t|":
            if found := find(_rows(path, text[:_TITLE_CHARACTERS], delimiter, 0)):
                above, (line, header) = found
                return [Table(str(path), "", above, header, _rows(path, text, delimiter, line))]
    raise NoHeader(f"{path}: found no header row with {expected}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write `.xlsx`, or UTF-8 with tabs for `.tsv`. Pass users' text through `as_text` first."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".xlsx":
            plain = ([xml_text(from_text(c)) if isinstance(c, str) else c for c in r] for r in rows)
            if len(kept := list(islice(plain, workbook.MOST_ROWS))) == workbook.MOST_ROWS:
                raise FaceauError(f"{path}: more rows than a sheet can hold; write a .csv")
            workbook.write_sheet(draft, header, kept)
            return
        with draft.open("w", encoding="utf-8", newline="") as file:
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


def xml_text(text: str) -> str:
    """XML, and so a workbook, cannot hold most control characters."""
    return _NOT_IN_XML.sub(" ", text)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise FaceauError(f"{path}: larger than the limit of {limit >> 20:,} MB")
        return path.read_bytes()
    except OSError as error:
        raise FaceauError(f"{path}: {error.strerror}") from error


def decoded(path: Path, content: bytes) -> str:
    # Left to itself, the detector takes a short UTF-8 table with a Chinese name for Windows-1252.
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    text = from_bytes(content, cp_isolation=["utf_16", "cp1252"]).best()
    if text is None:
        raise FaceauError(f"{path}: this is not a text table; save it as CSV UTF-8 or .xlsx")
    return str(text)


def _sheet_rows(rows: Iterator[list[str]]) -> Iterator[Row]:
    for line, row in enumerate(rows, 1):
        # A workbook needs no guard, so its apostrophes are the user's and must outlast from_text.
        if any(cells := [as_text(c) if c.startswith("'") else c for c in map(str.strip, row)]):
            yield line, cells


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
