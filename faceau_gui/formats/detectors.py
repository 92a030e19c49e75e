"""Automatic detectors, and the form of their output: a machine's view, and never a code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.formats.entries import Recording

PY_FEAT_COLUMNS = ("facerectx", "facescore", "input")
_AU = re.compile(r"au ?0*(\d{1,3})(?: ([rc]))?")
_GRADES = {"notactive": 0.0, "not active": 0.0} | {
    letter.lower(): n / len(INTENSITIES) for n, letter in enumerate(INTENSITIES, 1)
}

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Tool:
    """How one tool writes its table. Columns are given by their keys."""

    name: str
    au: re.Pattern[str]  # gives the AU's number, and an ending
    endings: Mapping[str | None, str]  # what each holds: graded, stated or probability
    top: float = 5  # of the graded scale
    trace: float = 1  # the lowest grade that is present, where presence is not stated
    frame: tuple[str, ...] = ("frame",)
    base: int = 0
    time: str = "timestamp"
    words: Mapping[str, float] = field(default_factory=dict)


OPENFACE = Tool("OpenFace", _AU, {"r": "graded", "c": "stated", None: "probability"}, base=1)
PY_FEAT = replace(OPENFACE, name="py-feat", base=0)
LIBREFACE = Tool(
    "LibreFace",
    re.compile(r"au ?0*(\d{1,3})(?: (intensity))?"),
    {"intensity": "graded", None: "stated"},
    frame=("frame idx", "frame"),
    time="frame time in ms",
)
FACEREADER = Tool(
    "FaceReader",
    # Not the column of one side, nor of two AUs together.
    re.compile(r"action unit 0*(\d{1,3})( )(?!left |right |\d).+"),
    {" ": "graded"},
    top=1,
    trace=0.1,
    frame=(),
    time="video time",
    words=_GRADES,
)


@dataclass(frozen=True)
class Detections:
    """A row for each face on each frame of one media. NaN where the file gives nothing."""

    place: str
    tool: Tool
    media: str
    sheet: str  # if it is one of several
    aus: list[int]
    unused: list[str]  # columns
    one_picture: bool  # the file is named after the picture that it describes
    numbers: Values  # the tool's count of the frames, from 0
    times: Values  # in seconds from the first picture
    seconds: Values  # py-feat's times, which are cut to whole seconds
    faces: Values  # the tool's number for the face
    centres: Values  # rows × 2, in stored pixels
    levels: Values  # rows × AUs, from 0 to 1
    scores: Values  # the same, and from one half up where the tool says present

    @property
    def recording(self) -> Recording:
        return Recording(self.media, self.sheet)

    def rows(self, which: NDArray[np.int64]) -> Self:
        arrays = {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: values[which] for name, values in arrays.items()})  # type: ignore[arg-type]


def is_openface_header(keys: list[str]) -> bool:
    return any((au := _AU.fullmatch(key)) and au[2] for key in keys)


def is_py_feat_header(keys: list[str]) -> bool:
    return has_aus(keys) and any(key in keys for key in PY_FEAT_COLUMNS)


def is_libreface_header(keys: list[str]) -> bool:
    endings = {au[2] for au in map(LIBREFACE.au.fullmatch, keys) if au}
    if LIBREFACE.time in keys:
        return bool(endings)
    return "intensity" in endings and not {"frame idx", "facial expression"}.isdisjoint(keys)


def is_facereader_header(keys: list[str]) -> bool:
    emotions = {"neutral", "happy", "scared"} <= {*keys} or "dominant expression" in keys
    return FACEREADER.time in keys and (emotions or has_aus(keys, FACEREADER))


def has_aus(keys: list[str], tool: Tool = PY_FEAT) -> bool:
    return any(map(tool.au.fullmatch, keys))
