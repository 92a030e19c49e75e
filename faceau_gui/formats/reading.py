"""Choosing the reader for a file: by the user's word, by its name, or by its header."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.formats import boris, databases, detectors, elan, events, frames, observer
from faceau_gui.formats.delimited import check_lines
from faceau_gui.formats.entries import EventFile, Layout
from faceau_gui.formats.table import TABLE_SUFFIXES, NoHeader, Table, read_tables
from faceau_gui.progress import Progress, silent

Source = frames.FramesFile | EventFile | detectors.Detections

SUFFIXES = (*TABLE_SUFFIXES, ".eaf")
FORMATS = {
    "frames": "Frames file",
    "events": "Events table or coder's sheet",
    "elan": "ELAN",
    "boris": "BORIS",
    "observer": "Observer XT",
    "disfa": "DISFA",
    "bp4d": "BP4D",
    "ck+": "CK+",
    "openface": "OpenFace",
    "py-feat": "py-feat",
}
_EXPECTED = {
    "frames": "a `frame` column and AU columns such as `AU12`",
    "events": "an onset and a code column (--column)",
    "boris": "`Behavior`, and `Start (s)` and `Stop (s)` or `Time` and `Status`",
    "observer": "`Time_Relative_sf` and `Behavior`",
    "bp4d": "0,1,2,…",
    "openface": "columns such as `AU12_r` or `AU12_c`",
    "py-feat": "columns such as `AU12`",
}


def read_file(path: Path, layout: Layout, progress: Progress = silent) -> list[tuple[str, Source]]:
    """What the file holds, each part with the name of its format."""
    kind = layout.format or _by_name(path)
    if kind == "elan":
        return [(kind, elan.read(path))]
    if kind == "disfa":
        return [(kind, databases.read_disfa(path, layout))]
    if kind == "ck+":
        return [(kind, databases.read_ck(path))]
    tests: dict[str, Callable[[list[str]], bool]] = {
        "openface": detectors.is_openface_header,
        "py-feat": detectors.has_aus if kind else detectors.is_py_feat_header,
        "observer": observer.is_header,
        "boris": boris.is_header,
        "events": lambda keys: (
            events.is_header(keys, layout.columns)
            and bool(kind or not ("frame" in keys and detectors.has_aus(keys)))
        ),
        "frames": frames.is_header,
        "bp4d": databases.is_bp4d_header,
    }
    kind = kind or ("events" if layout.columns else None)

    def kind_of(keys: list[str]) -> str:
        return next((name for name in ([kind] if kind else tests) if tests[name](keys)), "")

    expected = _EXPECTED[kind] if kind else f"{_EXPECTED['frames']}, or {_EXPECTED['events']}"
    if layout.columns:
        expected += f", among them {', '.join(filter(None, layout.columns.values()))}"

    found = read_tables(path, kind_of, expected)
    tick = partial(progress, f"Reading {path.name}", 0, 0)
    tables = [(kind_of(table.keys), replace(table, tick=tick)) for table in found]
    return [(name, part) for name, table in tables for part in _read(name, table, path, layout)]


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the files below it that could hold codes."""
    files = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(
                p for p in path.rglob("[!.~]*") if p.suffix.lower() in SUFFIXES and p.is_file()
            )
        if not found:
            raise FaceauError(f"{path}: this folder holds no file to import")
        files += found
    return files


def column_titles(path: Path) -> list[str]:
    """What a sheet's header probably is, for the user to choose columns from."""
    for test in (lambda keys: events.is_header(keys, {}), lambda keys: sum(map(bool, keys)) > 2):
        with suppress(NoHeader):
            return list(filter(None, read_tables(path, test, "")[0].header))
    return []


def _by_name(path: Path) -> str | None:
    if path.suffix.lower() == ".eaf":
        return "elan"
    if databases.CK_NAME.fullmatch(path.name):
        return "ck+"
    disfa = databases.DISFA_NAME.fullmatch(path.name)
    return "disfa" if disfa and disfa[1].upper().startswith("SN") else None


def _read(kind: str, table: Table, path: Path, layout: Layout) -> Sequence[Source]:
    by_frame = kind in ("frames", "openface", "py-feat")
    if table.text:
        check_lines(path, table.text.text, limits.FRAME_LINES if by_frame else limits.EVENT_LINES)
    match kind:
        case "frames":
            return [frames.read(table)]
        case "events":
            return [events.read(table, layout)]
        case "boris":
            return [boris.read(table)]
        case "observer":
            return [observer.read(table)]
        case "bp4d":
            return [databases.read_bp4d(table, path, layout)]
    return detectors.read(table, FORMATS[kind], layout)
