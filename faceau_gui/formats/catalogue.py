"""The one table of formats: how each is recognised and read, and which options it takes."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from faceau_gui import limits
from faceau_gui.formats import databases, detector_tables, detectors, events, frames, trials
from faceau_gui.formats.entries import EventFile, Layout, Unit
from faceau_gui.formats.players import boris, boris_project, datavyu, elan, observer
from faceau_gui.formats.table import TABLE_SUFFIXES, Table

Source = frames.FramesFile | EventFile | detectors.Detections | trials.TrialSheet
Keys = list[str]

SUFFIXES = (*TABLE_SUFFIXES, ".eaf", ".boris")
TRIALS = "trials"


# The options that bear on a format, by their fields in Layout and ImportOptions.
_PLACED = frozenset({"recording", "subject", "shift"})
_CODES = _PLACED | {"coder", "names"}
_LISTED = _CODES | {"rest", "rest_frames"}
_SHEET = frozenset({"columns", "unit", "frame_base"})


@dataclass(frozen=True)
class Format:
    title: str
    takes: frozenset[str]
    _: KW_ONLY
    unit: Unit | None = None  # of its times, where the format settles that


@dataclass(frozen=True)
class NamedFormat(Format):
    """A format that is known by its file's name."""

    is_name: Callable[[Path], object]
    read: Callable[[Path, Layout], Source]


@dataclass(frozen=True)
class TableFormat(Format):
    """A format that is known by its header."""

    is_header: Callable[[Keys], bool]
    read: Callable[[Table, Path, Layout], Sequence[Source]]
    expected: str
    could_be: Callable[[Keys, Layout], bool] | None = None  # if the user says that it is
    lines: int = limits.EVENT_LINES
    machine: bool = False

    def accepts(self, keys: Keys, layout: Layout) -> bool:
        return self.could_be(keys, layout) if self.could_be else self.is_header(keys)


def _detector(tool: detectors.Tool, is_header: Callable[[Keys], bool], example: str) -> TableFormat:
    return TableFormat(
        tool.name,
        _PLACED | {"frame_base"} if tool.frame else _PLACED,
        is_header,
        lambda table, _, layout: detector_tables.read(tool, table, layout),
        f"columns such as {example}",
        lambda keys, _: is_header(keys) or detectors.has_aus(keys, tool),
        limits.FRAME_LINES,
        machine=True,
    )


def _is_disfa(path: Path) -> bool:
    name = databases.DISFA_NAME.fullmatch(path.name)
    return bool(name and name[1].upper().startswith("SN"))


def _is_sheet(keys: Keys) -> bool:
    return events.is_header(keys, {}) and not ("frame" in keys and detectors.has_aus(keys))


# The first that fits a file is taken.
BY_NAME = {
    "elan": NamedFormat(
        "ELAN",
        _LISTED,
        lambda path: path.suffix.lower() == ".eaf",
        lambda path, _: elan.read(path),
        unit="milliseconds",
    ),
    "boris-project": NamedFormat(
        "BORIS project",
        _LISTED,
        lambda path: path.suffix.lower() == ".boris",
        lambda path, _: boris_project.read(path),
        unit="seconds",
    ),
    "ck+": NamedFormat(
        "CK+",
        _LISTED - {"shift", "rest_frames"},
        lambda path: databases.CK_NAME.fullmatch(path.name),
        lambda path, _: databases.read_ck(path),
    ),
    "disfa": NamedFormat(
        "DISFA",
        _CODES | {"frame_base", "threshold"},
        _is_disfa,
        databases.read_disfa,
        unit="frames",
    ),
}
BY_HEADER = {
    "openface": _detector(detectors.OPENFACE, detectors.is_openface_header, "`AU12_r` or `AU12_c`"),
    "py-feat": _detector(detectors.PY_FEAT, detectors.is_py_feat_header, "`AU12`"),
    "libreface": _detector(detectors.LIBREFACE, detectors.is_libreface_header, "`au_12_intensity`"),
    "facereader": _detector(
        detectors.FACEREADER, detectors.is_facereader_header, "`Action Unit 12 - Lip Corner Puller`"
    ),
    "observer": TableFormat(
        "Observer XT",
        _LISTED,
        observer.is_header,
        lambda table, *_: [observer.read(table)],
        "`Time_Relative_sf` and `Behavior`",
        unit="seconds",
    ),
    "boris": TableFormat(
        "BORIS",
        _LISTED,
        boris.is_header,
        lambda table, *_: [boris.read(table)],
        "`Behavior`, and `Start (s)` and `Stop (s)` or `Time` and `Status`",
        unit="seconds",
    ),
    "datavyu": TableFormat(
        "Datavyu",
        _LISTED,
        datavyu.is_header,
        lambda table, *_: [datavyu.read(table)],
        "`NAME.ordinal`, `NAME.onset` and `NAME.offset`",
        unit="milliseconds",
    ),
    "events": TableFormat(
        "Events table or coder's sheet",
        _LISTED | _SHEET,
        _is_sheet,
        lambda table, _, layout: [events.read(table, layout)],
        "an onset and a code column (--column)",
        lambda keys, layout: events.is_header(keys, layout.columns),
    ),
    TRIALS: TableFormat(
        "Sheet of trials",
        _SHEET | {"recording", "shift", "add_trials"},
        lambda keys: trials.is_header(keys, {}),
        lambda table, _, layout: [trials.read(table, layout)],
        "a trial or a condition, an onset, and an offset or a duration (--column)",
        lambda keys, layout: trials.is_header(keys, layout.columns),
    ),
    "frames": TableFormat(
        "Frames file",
        _LISTED - {"names"} | {"frame_base"},
        frames.is_header,
        lambda table, _, layout: [frames.read(table, layout.lanes)],
        "a `frame` column and AU columns such as `AU12`",
        lines=limits.FRAME_LINES,
        unit="frames",
    ),
    "bp4d": TableFormat(
        "BP4D",
        _CODES | {"frame_base"},
        databases.is_bp4d_header,
        lambda *file: [databases.read_bp4d(*file)],
        "0,1,2,…",
        unit="frames",
    ),
}
FORMATS: dict[str, Format] = {**BY_NAME, **BY_HEADER}

_OTHER_DETECTOR = "run OpenFace 2, py-feat, LibreFace or FaceReader on the video, and import that"
_FROM_DATAVYU = "export it from Datavyu as CSV, by cell, and import that"
# What is recognised and not read: by a suffix or by its header's keys, with the way in.
NOT_READ: list[tuple[str | Callable[[Keys], bool], str, str]] = [
    (".opf", "a Datavyu project", _FROM_DATAVYU),
    (datavyu.is_saved_project, "a Datavyu project saved as text", _FROM_DATAVYU),
    (".boris.gz", "a packed BORIS project", "unpack it, or save it from BORIS as .boris"),
    (".textgrid", "a Praat TextGrid", "import it into ELAN, and import the .eaf file from there"),
    ({"eventsource", "timestamp"}.issubset, "an iMotions export", _OTHER_DETECTOR),
    ({"sourcestimuliname", "timestamp"}.issubset, "an iMotions export", _OTHER_DETECTOR),
    (
        {"detected aus", "au intensities"}.issubset,
        "LibreFace's result with all AUs in one column",
        "have LibreFace save it (output_save_path), which gives each AU a column",
    ),
    ({"eye aspect ratio", "mouth aspect ratio"}.issubset, "PyAFAR's output", _OTHER_DETECTOR),
    ({"action units", "gaze yaw"}.issubset, "the output of OpenFace 3", _OTHER_DETECTOR),
]
