"""What a project holds. Each record is one row, keyed by a UUID that copies of a project share."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Span, new_uuid


@dataclass(frozen=True)
class Coder:
    name: str
    blind: bool = False  # sees neither the model nor other coders
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Project:
    coder: str | None = None  # who is coding in this copy
    uuid: str = field(default_factory=new_uuid)
    owner: str | None = None  # whose copy it is, while it stays at `place`
    place: str = ""  # where someone last said who is coding
    handout: str = ""  # "whole" or "blind", for a copy that was written for its owner


@dataclass(frozen=True)
class Subject:
    name: str
    group: str = ""
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Media:
    name: str
    kind: str  # video, sequence or stills
    fingerprint: str
    relative_path: str  # from the project's folder
    absolute_path: str
    frame_count: int
    width: int
    height: int
    fps: float  # the mean rate, for durations; times come from the frame index
    cropped: bool = False
    synthetic: bool = False
    removed: bool = False  # its codes are kept, and come back if it is added again
    uuid: str = field(default_factory=new_uuid)
    turn: int = 0  # degrees clockwise that set its pictures upright, besides the file's own

    @property
    def stills(self) -> bool:
        return self.kind == "stills"

    def require_frames(self, *ends: int) -> None:
        """Refuse a frame, or a first and a last one, that this media does not have."""
        if not 0 <= ends[0] <= ends[-1] < self.frame_count:
            given = "–".join(map(str, ends))
            raise FaceauError(f"{self.name} has frames 0–{self.frame_count - 1}, not {given}")


@dataclass(frozen=True)
class Track:
    """One subject in one media."""

    media: str
    subject: str
    neutral_frame: int | None = None
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class SchemeEntry:
    """An AU that this study codes."""

    au: int
    name: str
    region: str  # NO_REGION for a lane that is no AU, such as a task
    uuid: str = field(default_factory=new_uuid)
    notes: str = ""  # the lab's own, for the guide


@dataclass(frozen=True)
class Trial:
    """A stretch that is tied to a stimulus or a task. It holds for everyone in the media."""

    media: str
    name: str
    condition: str
    first: int
    last: int
    factors: dict[str, str] = field(default_factory=dict, hash=False)
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Definition:
    """A named combination or score, which is worked out from the codes whenever it is read."""

    name: str
    expression: str
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Companion:
    """A second camera, or the stimulus, that plays beside a media."""

    media: str
    shown: str  # a media too, which needs no track
    offset: float  # its own time, in seconds, at the first frame of `media`
    stimulus: bool = False  # it may tell the condition
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Audit:
    """A stretch that is set aside to measure the model, and so is never trained on."""

    track: str
    first: int
    last: int
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Skip:
    """A query that a coder passed over, and that is not asked again."""

    track: str
    first: int
    last: int
    au: int | None = None  # of a second look; None for a query
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Anchor:
    """A face box that a coder chose or drew. Tracking goes on from it."""

    track: str
    frame: int
    x: float
    y: float
    side: float
    whole: bool = False  # it also says whom to follow before its frame
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class MachineTrack:
    """Another tool's output for a track. It is never a code."""

    track: str
    tool: str
    source: str  # the names of the files that it came from
    curves: dict[str, str]  # by AU, packed by analysis.machine_tracks
    uuid: str = field(default_factory=new_uuid)


AUDIT_DRAW = "audit draw "
"""Starts the name of each setting that records what an audit's clips were drawn from."""


@dataclass(frozen=True)
class Setting:
    """A choice that holds for the whole study. `value` is anything that JSON can hold."""

    name: str
    value: Any
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Assignment:
    """A stretch that a coder has been asked to code."""

    track: str
    coder: str
    first: int
    last: int
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Merge:
    """What one merge took account of. Undoing the merge deletes this, so it can be done again."""

    source: str
    edits: dict[str, dict[str, str]]  # by lane, the time of each edit that was made elsewhere
    uuid: str = field(default_factory=new_uuid)
    details: dict[str, list[str]] = field(default_factory=dict)  # the same, for all but codes
    # By lane and edit, the disputes that it had a part in; see merge_steps.lane_history.Settled.
    settled: dict[str, dict[str, list[list[int]]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Transfer:
    """Work that was done under one coder's name belongs to another, in every copy."""

    former: str
    name: str  # the former coder's
    coder: str
    edits: list[str]  # those that belong to `coder`; with none, the two are one person
    uuid: str = field(default_factory=new_uuid)


@dataclass(frozen=True)
class Conflict:
    """Another copy's version of a stretch that both copies changed, kept until someone chooses."""

    track: str
    coder: str
    au: int
    first: int
    last: int
    source: str
    spans: list[dict[str, Any]]
    uuid: str = field(default_factory=new_uuid)


Record = (
    Coder
    | Project
    | Setting
    | Subject
    | Media
    | Track
    | SchemeEntry
    | Trial
    | Definition
    | Companion
    | Anchor
    | Audit
    | Skip
    | MachineTrack
    | Assignment
    | Merge
    | Transfer
    | Conflict
    | Span
)


@dataclass(frozen=True)
class Change:
    """One record made (no `before`), altered, or deleted (no `after`)."""

    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record is not None
        return record

    def reversed(self) -> "Change":
        return Change(self.after, self.before)


@dataclass(frozen=True)
class FaceBlock:
    """A summary of the face boxes of one block of frames; the boxes are loaded on demand."""

    track: str
    first: int
    finder: str
    faces: int
    checksum: int
    stamp: int = 0  # of the anchors that the boxes were made from; 0 for none

    @classmethod
    def of(
        cls, track: str, first: int, finder: str, boxes: NDArray[np.float32], stamp: int = 0
    ) -> "FaceBlock":
        faces = int(np.isfinite(boxes[:, 0]).sum())
        return cls(track, first, finder, faces, cls.checksum_of(boxes), stamp)

    @staticmethod
    def checksum_of(boxes: NDArray[np.float32]) -> int:
        return zlib.crc32(boxes.tobytes())
