"""Choosing the reader for a file: by the user's word, by its name, or by its header."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from faceau_gui.errors import FaceauError
from faceau_gui.formats import events, trials
from faceau_gui.formats.catalogue import (
    BY_HEADER,
    BY_NAME,
    FORMATS,
    NOT_READ,
    SUFFIXES,
    TRIALS,
    Keys,
    Source,
)
from faceau_gui.formats.delimited import check_lines
from faceau_gui.formats.entries import Layout
from faceau_gui.formats.table import NoHeader, read_tables
from faceau_gui.progress import Progress, silent

_USUAL = ("frames", "events")


def read_file(path: Path, layout: Layout, progress: Progress = silent) -> list[tuple[str, Source]]:
    """What the file holds, each part with the name of its format."""
    if layout.format not in (None, *FORMATS):
        raise FaceauError(f"There is no format {layout.format}; use one of {', '.join(FORMATS)}")
    for sign, what, way_in in NOT_READ:
        if isinstance(sign, str) and path.name.lower().endswith(sign):
            _refuse(path, what, way_in)
    named = next((name for name, known in BY_NAME.items() if known.is_name(path)), None)
    kind = named if layout.format in (None, named and named.split("-")[0]) else layout.format
    if kind in BY_NAME:
        return [(kind, BY_NAME[kind].read(path, layout))]
    kind = kind or ("events" if layout.columns else None)
    expected = ", or ".join(BY_HEADER[n].expected for n in ([kind] if kind else _USUAL))
    if layout.columns:
        expected += f", among them {', '.join(filter(None, layout.columns.values()))}"
    kind_of = partial(_kind_of, path, kind, layout)
    tick = partial(progress, f"Reading {path.name}", 0, 0)
    parts = []
    for table in read_tables(path, kind_of, expected):
        known = BY_HEADER[name := kind_of(table.keys)]
        if table.text:
            check_lines(path, table.text.text, known.lines)
        parts += [(name, part) for part in known.read(replace(table, tick=tick), path, layout)]
    return parts


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the files below it that could hold codes."""
    files = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(
                p for p in path.rglob("*") if _is_offered(p.relative_to(path)) and p.is_file()
            )
        if not found:
            raise FaceauError(f"{path}: this folder holds no file to import")
        files += found
    return files


def column_titles(path: Path) -> list[str]:
    """What a sheet's header probably is, for the user to choose columns from."""
    for test in (_is_known_sheet, _has_three_words):
        with suppress(NoHeader):
            first = read_tables(path, test, "")[0]
            return [*filter(None, first.header), *[events.SHEET] * bool(first.sheet)]
    return []


def _is_offered(below: Path) -> bool:
    """Jupyter and sync tools keep old copies in hidden folders, and Excel its locks under `~`."""
    hidden = any(part.startswith(".") for part in below.parts) or below.name.startswith("~")
    return below.suffix.lower() in SUFFIXES and not hidden


def _is_known_sheet(keys: Keys) -> bool:
    """A row of numbers can pass for ELAN's text with no header, but it holds no titles."""
    return events.is_sheet(keys, {}) or trials.is_header(keys, {})


def _has_three_words(keys: Keys) -> bool:
    words = sum(key[:1].isalpha() for key in keys)
    return words > 2 and words > sum(key[:1].isdigit() for key in keys)


def _kind_of(path: Path, chosen: str | None, layout: Layout, keys: Keys) -> str:
    """The format that has this header, or "". No choice makes a machine's output a person's."""
    for sign, what, way_in in NOT_READ:
        if callable(sign) and sign(keys):
            _refuse(path, what, way_in)
    seen = next((name for name, known in BY_HEADER.items() if known.is_header(keys)), "")
    if not chosen and seen == TRIALS:
        raise trials.HoldsTrials(
            f"{path}: this looks like a sheet of trials. Import it as one (faceau trials), or"
            " choose the column that holds its codes (--column code=TITLE)"
        )
    if not chosen:
        return seen
    if seen and BY_HEADER[seen].machine and not BY_HEADER[chosen].machine:
        raise FaceauError(
            f"{path}: this is a model's output ({FORMATS[seen].title}), which cannot be imported"
            " as a person's codes; choose no format or columns (--format, --column)"
        )
    return chosen if BY_HEADER[chosen].accepts(keys, layout) else ""


def _refuse(path: Path, what: str, way_in: str) -> NoReturn:
    raise FaceauError(f"{path}: this is {what}, which is not read; {way_in}")
