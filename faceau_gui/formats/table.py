"""Tables as people and spreadsheets save them: delimited text and workbooks."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.files import replacing
from faceau_gui.formats import workbook
from faceau_gui.formats.delimited import Delimited, Row, as_utf8, read_bytes

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MISSING = ("", "NA", "N/A", "#N/A", "NAN", "<NA>", "NULL")
"""How R, pandas and spreadsheets spell an empty cell, in upper case."""
_TITLE_ROWS = 200
_TITLE_BYTES = 2**17
# Rows become arrays this many cells at a time, as Python strings are twenty times the size.
_CHUNK_CELLS = 2**15
_ROWS_PER_TICK = 1000
# Spreadsheets run a cell that starts with one of these as a formula.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_LINE_END = re.compile(r"\r\n?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class NoHeader(FaceauError):
    """The file is a table, but not of the kind that was looked for."""


@dataclass(frozen=True)
class Chunk:
    """Some rows, end to end in `cells`, each `stride` long."""

    lines: Sequence[int]
    cells: list[str]
    stride: int

    def column(self, place: int) -> list[str]:
        return list(map(str.strip, self.cells[place :: self.stride]))

    def groups(self, *places: int | None) -> dict[tuple[str, ...], NDArray[np.intp]]:
        """Which rows share their text in these columns. A missing column counts as empty."""
        texts = (("",) * len(self.lines) if n is None else self.column(n) for n in places)
        keys = list(zip(*texts, strict=True))
        numbers = {key: n for n, key in enumerate(dict.fromkeys(keys))}
        which = np.fromiter(map(numbers.__getitem__, keys), np.intp)
        rows = np.split(which.argsort(kind="stable"), np.bincount(which).cumsum()[:-1])
        return dict(zip(numbers, rows, strict=True))


@dataclass(frozen=True)
class Table:
    """`place` names the file in messages. `sheet` is "" unless a workbook has several tables."""

    place: str
    sheet: str
    above: list[list[str]]
    header: list[str]
    below: Iterator[Row]
    text: Delimited | None = None  # what `below` reads, unless this is a workbook
    tick: Callable[[], None] = lambda: None  # called now and then while the rows are read

    def __post_init__(self) -> None:
        if len(self.header) > limits.COLUMNS:
            raise FaceauError(f"{self.place}: more than the limit of {limits.COLUMNS:,} columns")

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
        """The rows that are not empty, each as long as the header. Read them once."""
        header, width = self.header, len(self.header)
        for number, row in enumerate(self.below, 1):
            if number % _ROWS_PER_TICK == 0:
                self.tick()
            line, cells = row
            if len(cells) != width:
                if any(cells[width:]):
                    raise self.error(line, "more cells than the header has columns")
                cells[width:] = [""] * (width - len(cells))
            if cells != header:  # files joined end to end repeat their header
                yield row

    def chunks(self) -> Iterator[Chunk]:
        """The same rows, many at a time and by column, for files with a row per frame."""
        width = len(self.header)
        for block in self.text.blocks() if self.text else [None]:
            if block and (cells := block.grid(width)):
                self.tick()
                first = block.before + 1
                chunk = Chunk(range(first, first + len(cells) // (width + 1)), cells, width + 1)
                # One full column without its title shows that no row is empty or a header.
                if any({"", t}.isdisjoint(chunk.column(n)) for n, t in enumerate(self.header)):
                    yield chunk
                    continue
            rows = replace(self, below=block.rows()).rows() if block else self.rows()
            while some := list(islice(rows, _CHUNK_CELLS // width)):
                cells = list(chain.from_iterable(row for _, row in some))
                yield Chunk([line for line, _ in some], cells, width)

    def unused(
        self, used: Collection[int | None], rows: Sequence[Row], titles: Sequence[str] = ()
    ) -> list[str]:
        """The other columns that have a title or content."""
        return [
            title or f"column {n + 1}"
            for n, title in enumerate(titles or self.header)
            if n not in used and (title or any(cells[n] for _, cells in rows))
        ]

    def error(self, line: int, cause: object) -> FaceauError:
        return FaceauError(f"{self.place}, line {line}: {cause}")


def key_of(title: str) -> str:
    """A title without its case and punctuation: `Start (s)` is `start s`."""
    return re.sub(r"[\W_]+", " ", title.casefold()).strip()


def text_at(cells: Sequence[str], column: int | None) -> str:
    return "" if column is None else unguard_formula(cells[column])


def read_tables(path: Path, is_header: Callable[[list[str]], object], expected: str) -> list[Table]:
    """The table of a text file, or of each sheet that has one. `is_header` is given keys."""

    def find(rows: Iterator[Row]) -> tuple[list[list[str]], Row] | None:
        above: list[list[str]] = []
        for line, cells in islice(rows, _TITLE_ROWS):
            if is_header(list(map(key_of, cells))):
                return above, (line, cells)
            above.append(cells)
        return None

    content = read_bytes(path, limits.TABLE_BYTES)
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
        text = as_utf8(path, content)
        for delimiter in ",;\t|":
            if found := find(Delimited(path, text[:_TITLE_BYTES], delimiter).rows()):
                above, (line, header) = found
                body = Delimited(path, text, delimiter, line, line)
                return [Table(str(path), "", above, header, body.rows(), body)]
    raise NoHeader(f"{path}: found no header row with {expected}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write `.xlsx`, or UTF-8 with tabs for `.tsv`. Users' text needs `guard_formula` first."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".xlsx":
            titles = list(map(unguard_formula, header))
            workbook.write_sheet(draft, titles, _sheet_cells(path, rows))
            return
        with draft.open("w", encoding="utf-8", newline="") as file:
            delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
            writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
            writer.writerow(header)
            writer.writerows(rows)


def guard_formula(name: str) -> str:
    """Guard a cell with an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unguard_formula(cell: str) -> str:
    """Undo `guard_formula`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def xml_text(text: str) -> str:
    """XML, and so a workbook, cannot hold most control characters."""
    return _NOT_IN_XML.sub(" ", text)


def _sheet_cells(path: Path, rows: Iterable[Sequence[object]]) -> Iterator[list[object]]:
    plain = lru_cache(lambda text: xml_text(_LINE_END.sub("\n", unguard_formula(text))))
    for count, row in enumerate(rows, 1):
        workbook.check_room(path, count)
        yield [plain(cell) if isinstance(cell, str) else cell for cell in row]


def _sheet_rows(rows: Iterator[list[str]]) -> Iterator[Row]:
    for line, row in enumerate(rows, 1):
        # A workbook needs no guard, so its apostrophes are the user's and must stay.
        if any(
            cells := [guard_formula(c) if c.startswith("'") else c for c in map(str.strip, row)]
        ):
            yield line, cells
