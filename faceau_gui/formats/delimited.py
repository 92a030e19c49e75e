"""Text files, and the rows of those that hold a table. Readers reach rows through `table`."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from charset_normalizer import from_bytes

from faceau_gui import limits
from faceau_gui.errors import FaceauError

_BLOCK_CHARACTERS = 2**16

# An event has a letter for each frame in one cell, which can pass the module's own limit.
csv.field_size_limit(limits.ROW_CHARACTERS)

Row = tuple[int, list[str]]
"""A row's last line number, and its cells."""


@dataclass(frozen=True)
class Delimited:
    """UTF-8 that follows `before` lines of its file, of which it still holds `skipped`."""

    path: Path
    text: bytes
    delimiter: str
    before: int = 0
    skipped: int = 0

    def rows(self) -> Iterator[Row]:
        """Strict below the header, where a quote that never closes would swallow all later rows."""
        file, line, room = self._open(newline=""), self.before, limits.ROW_CHARACTERS

        def lines() -> Iterator[str]:
            nonlocal room
            while more := file.readline(room + 1):
                if (room := room - len(more)) < 0:
                    raise FaceauError(
                        f"{self.path}, line {line + 1}: a quotation mark is never closed, or the"
                        f" row is longer than the limit of {limits.ROW_CHARACTERS:,} characters"
                    )
                yield more

        strict = self.before > 0
        reader = csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        try:
            for row in reader:
                line, room = self.before + reader.line_num, limits.ROW_CHARACTERS
                if any(cells := list(map(str.strip, row))):
                    yield line, cells
        except csv.Error as error:
            message = f"a quotation mark is out of place or never closed ({error})"
            raise FaceauError(f"{self.path}, line {line + 1}: {message}") from error

    def blocks(self) -> Iterator["Delimited"]:
        """Pieces of whole rows. Only quotes can hide a line's end, so text with any stays whole."""
        if b'"' in self.text:
            yield self
            return
        file, before = self._open(newline=None), self.before
        while block := file.read(_BLOCK_CHARACTERS) + file.readline(limits.ROW_CHARACTERS + 1):
            text = block.removesuffix("\n").encode() + b"\n"
            yield replace(self, text=text, before=before, skipped=0)
            before += block.count("\n")

    def grid(self, width: int) -> list[str] | None:
        """A block's cells, unstripped, with one more to end each row, if every line has `width`.

        This makes no object for each row, and so is several times as quick as `rows`.
        """
        if self.skipped or len(self.text) > limits.ROW_CHARACTERS:
            return None
        mark, lines = self.delimiter, self.text.count(b"\n")
        cells = self.text.decode().replace("\n", f"{mark}\n{mark}").split(mark)[:-1]
        return cells if cells[width :: width + 1] == ["\n"] * lines else None

    def _open(self, newline: str | None) -> io.TextIOWrapper:
        # The search for the header may have cut the text inside a character.
        file = io.TextIOWrapper(io.BytesIO(self.text), "utf-8", "replace", newline)
        for _ in range(self.skipped):
            file.readline(limits.ROW_CHARACTERS)
        return file


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size <= limit:
            # A pipe or a device has no size, and may have no end.
            with path.open("rb") as file, io.BytesIO() as content:
                while content.tell() <= limit and content.write(file.read(limits.MB)):
                    pass
                if content.tell() <= limit:
                    return content.getvalue()
    except OSError as error:
        raise FaceauError(f"{path}: {error.strerror}") from error
    raise FaceauError(f"{path}: larger than the limit of {limit // limits.MB:,} MB")


def as_utf8(path: Path, content: bytes) -> bytes:
    # Left to itself, the detector takes a short UTF-8 table with a Chinese name for Windows-1252.
    with suppress(UnicodeDecodeError):
        return content if content.isascii() else content.decode("utf-8-sig").encode()
    text = from_bytes(content, cp_isolation=["utf_16", "cp1252"]).best()
    if text is None:
        raise FaceauError(f"{path}: this is not a text table; save it as CSV UTF-8 or .xlsx")
    return str(text).encode()


def check_lines(path: Path, text: bytes, limit: int) -> None:
    if max(text.count(b"\n"), text.count(b"\r")) > limit:
        raise FaceauError(f"{path}: more than the limit of {limit:,} lines; split it")
