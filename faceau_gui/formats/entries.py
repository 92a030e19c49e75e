"""The form that every event format is read into and written from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.notation import Term
from faceau_gui.facs.spans import Origin, State, joined_comments

Unit = Literal["frames", "seconds", "milliseconds"]
Mark = tuple[float, float]
"""A frame number, and the seconds that the file gives for it."""
APEX, INTENSITY = "apex", "intensity"
"""A name such as `AU12 apex` marks a part of the event around it, and no event of its own."""
DESIGN = ("group", "trial", "condition")
"""The columns that end an export, where the study has any of these."""
GRADE_OF_DIGIT = dict(zip("12345", INTENSITIES, strict=True))
ORIGINS = {str(origin): origin for origin in Origin}
SIDE_WORDS = {
    "L": "left",
    "R": "right",
    "U": "unilateral",
    "A": "asymmetric",
    "T": "top",
    "B": "bottom",
}


@dataclass(frozen=True)
class Layout:
    """What the user says about a file, where the file does not."""

    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # a sheet's title for each role
    unit: Unit | None = None
    frame_base: int | None = None
    threshold: int | None = None  # the lowest DISFA intensity that counts as present
    lanes: Mapping[str, int] = field(default_factory=dict)  # the study's that are no AUs, by name


@dataclass(frozen=True)
class Recording:
    """What a file says of the media that some of its entries belong to."""

    media: str = ""  # a name or a path
    session: str = ""  # an observation or a sheet
    partial: bool = False  # `media` is only a part of the media's path, as `SN001` is
    shift: float = 0  # seconds to add to the file's times
    others: tuple["Recording", ...] = ()  # further cameras on the same clock
    playlist: tuple[str, ...] = ()  # media that were played in a row, on one clock
    length: float | None = None  # of all that was played, in seconds

    def __str__(self) -> str:
        return ": ".join(dict.fromkeys(filter(None, (self.session, self.media))))


@dataclass(frozen=True)
class Timing:
    """In frames, from 0, `offset` is the last frame. In seconds it is that frame's end.

    An edge that the file leaves open is infinite.
    """

    onset: float
    offset: float
    apex: float | None = None


@dataclass(frozen=True)
class Entry:
    """One stretch with a name. A reader gives frames or seconds; a writer is given both."""

    name: str  # notation, or a name for the user to map
    frames: Timing | None = None
    seconds: Timing | None = None
    where: str = ""  # "line 7"
    details: tuple[str, ...] = ()  # side, intensity or state, in the file's words
    tier: str = ""  # of a name that says nothing by itself; it can be mapped in the name's place
    grades: str = ""  # a letter or "-" for each frame
    estimated: bool = False  # the times are a share of a longer stretch
    numbered: bool = False  # if pictures have numbers for names, its frames are those, less one
    image: str = ""  # the coded picture's name, without its suffix
    recording: Recording = Recording()
    subject: str = ""
    coder: str = ""
    origin: Origin | None = None
    comment: str = ""
    marks: tuple[Mark, ...] = ()  # where a sheet times its frame numbers


@dataclass(frozen=True)
class Code:
    """An entry on its way out, with its meaning. `parts` are its apex and changes of intensity."""

    entry: Entry
    term: Term
    state: State
    frames: Timing
    seconds: Timing | None  # None for stills
    parts: Sequence[tuple[str, Term, Timing]] = ()
    lane: str = ""  # the name of a lane that is no AU
    design: Mapping[str, str] = field(default_factory=dict)  # by the titles in DESIGN

    @property
    def name(self) -> str:
        return self.lane or f"AU{self.term.au}"

    @property
    def notation(self) -> str:
        """A bare 0 would be read as absent, or as a neutral face."""
        if self.lane:
            return self.lane
        return str(self.term) if self.term.au else f"{self.term.side}AU0{self.term.intensity}"


@dataclass(frozen=True)
class EventFile:
    """`rest` says what an unlisted AU can mean: on any frame, on the listed frames, or nothing."""

    place: str
    entries: Sequence[Entry]
    notes: Sequence[str] = ()
    unused: Sequence[str] = ()  # columns
    rest: Literal["anywhere", "listed", "stated"] = "anywhere"
    sheet: str = ""  # if it is one of several, and the user has not said that all are one coder's
    unit: Unit | None = None  # of its times, where the file settles that and its format does not
    lanes: Sequence[str] = ()  # names that the file declares to be lanes, and no AUs


def whole_milliseconds(seconds: float) -> int:
    """Rounded up, so that a player which goes there shows the frame that starts there."""
    return math.ceil(round(seconds * 1000, 3))


def pair_edges(edges: Iterable[tuple[bool, Entry]]) -> list[Entry]:
    """Join each start (True) to the next stop of its kind. Each edge's time is in `seconds`."""
    entries: list[Entry] = []
    running: dict[object, tuple[int, float]] = {}
    for starts, edge in edges:
        assert edge.seconds is not None
        time = edge.seconds.onset
        # Without the media: an event may run on into the next one of a playlist.
        kind = edge.recording.session, edge.subject, edge.name, edge.details
        if starts:
            running[kind] = len(entries), time
            entries.append(replace(edge, seconds=Timing(time, math.inf)))
        elif kind in running:
            index, onset = running.pop(kind)
            comment = joined_comments(entries[index].comment, edge.comment)
            entries[index] = replace(entries[index], seconds=Timing(onset, time), comment=comment)
        else:
            entries.append(replace(edge, seconds=Timing(-math.inf, time)))
    return entries
