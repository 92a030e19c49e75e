"""Second cameras and stimuli, which play beside a media and are neither coded nor analysed.

A companion's start is when its first frame shows, in seconds on the clock of the coded media.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.media.index import MediaIndex
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Change, Companion, Media, Track
from faceau_gui.study.media.adding import AddOptions, Source, add_trackless, inspect_sources
from faceau_gui.study.names import TrackFinder
from faceau_gui.study.project import Study

LONGEST_START = 1e6


class NoMatch(FaceauError):
    """The sound does not say how two recordings line up."""


@dataclass(frozen=True)
class Recording:
    """All that a worker needs to hear a media."""

    path: Path
    index: MediaIndex

    @classmethod
    def of(cls, study: Study, media: Media) -> "Recording":
        return cls(study.locate(media), study.frame_index(media))

    @property
    def seconds(self) -> float:
        """The last frame lasts as long as an average one."""
        return float(self.index.times[-1]) * (1 + 1 / max(len(self.index.times) - 1, 1))

    def frame_at(self, time: float) -> int | None:
        """None before the recording and after it."""
        # Stamps are often whole milliseconds.
        frame = int(np.searchsorted(self.index.times, time + 1e-3)) - 1
        return frame if frame >= 0 and time + 1e-3 < self.seconds else None


def start_of(companion: Companion) -> float:
    return 0.0 - companion.offset


def find_media(study: Study, name: str) -> Media:
    """By its name in the project, whether it is coded or only shown."""
    shown = next((media for media in media_in_use(study) if media.name == name), None)
    return shown or TrackFinder(study).find_media(name)


def companion_facts(study: Study, media: Media) -> list[dict[str, Any]]:
    """Its companions as plain data."""
    return [
        {"name": study.labels.of(shown), "start": start_of(each), "stimulus": each.stimulus}
        | {"path": None if study.labels.are_neutral else str(study.locate(shown))}
        | {"missing": not study.locate(shown).exists()}
        for each in companions_of(study, media)
        for shown in [study.get(Media, each.shown)]
    ]


def companions_of(study: Study, media: Media) -> list[Companion]:
    """The cameras, and then the stimuli, each in the order of their start."""
    own = (each for each in study.all(Companion) if each.media == media.uuid)
    return sorted(own, key=lambda each: (each.stimulus, start_of(each), each.uuid))


def media_in_use(study: Study) -> list[Media]:
    """What is coded, and what plays beside it."""
    used = {track.media for track in study.all(Track) if not study.media_of(track).removed}
    used |= {each.shown for each in study.all(Companion) if each.media in used}
    return [media for media in study.all(Media) if media.uuid in used]


def read_companion(path: Path, progress: Progress = silent) -> Source:
    """The slow half of `put_beside`, which needs no project."""
    sources, refusals = inspect_sources([path], AddOptions(), progress)
    if refusals:
        raise FaceauError(refusals[0])
    if len(sources[0].index.times) < 2:
        raise FaceauError(f"{path} is one picture, and only a video can play beside the face")
    return sources[0]


def check_pair(media: Media, source: Source) -> None:
    if media.stills:
        raise FaceauError(f"{media.name} holds stills, which have no time to keep in step with")
    if source.index.fingerprint == media.fingerprint:
        raise FaceauError(f"{source.path} is {media.name} itself")


def put_beside(
    study: Study, media: Media, source: Source, start: float, *, stimulus: bool = False
) -> Companion:
    """A file that is beside this media already gets the new start, and stays a stimulus."""
    check_pair(media, source)
    _check_start(start)
    shown = add_trackless(study, source)
    known = next((c for c in companions_of(study, media) if c.shown == shown.uuid), None)
    made = replace(known or Companion(media.uuid, shown.uuid, 0.0), offset=0.0 - start)
    made = replace(made, stimulus=stimulus or made.stimulus)
    study.commit(f"Play {shown.name} beside {media.name}", [Change(known, made)])
    return made


def show_beside(
    study: Study,
    media: Media,
    path: Path,
    start: float | None = None,
    *,
    stimulus: bool = False,
    progress: Progress = silent,
) -> Companion:
    """Read a file and put it beside a media. With no `start`, the sound must give one."""
    source = read_companion(path, progress)
    check_pair(media, source)
    if start is None:
        start = start_by_sound(Recording.of(study, media), Recording(path, source.index), progress)
    return put_beside(study, media, source, start, stimulus=stimulus)


def named_companion(study: Study, media: Media, name: str) -> Companion:
    """By its name in the project, or its path."""
    for each in companions_of(study, media):
        shown = study.get(Media, each.shown)
        if name == shown.name or Path(name).resolve() == study.locate(shown).resolve():
            return each
    raise FaceauError(f"{name} does not play beside {media.name}")


def move_start(study: Study, companion: Companion, start: float) -> None:
    _check_start(start)
    name = study.get(Media, companion.shown).name
    study.alter(f"Start {name} at {start:.3f} s", companion, offset=0.0 - start)


def remove_companion(study: Study, companion: Companion) -> None:
    name = study.get(Media, companion.shown).name
    study.commit(f"Stop playing {name} beside the face", [Change(companion, None)])


def start_by_sound(coded: Recording, other: Recording, progress: Progress = silent) -> float:
    """When `other` starts. Raises NoMatch unless one moment fits far better than any other."""
    from faceau_gui.media.decoding import fingerprint, naming
    from faceau_gui.media.sound_match import Heard, matching_start, sound_pattern

    heard = []
    for each in (other, coded):
        pattern = None
        if each.index.kind == "video":
            with naming(each.path):
                if fingerprint(each.path) != each.index.fingerprint:
                    raise FaceauError(f"{each.path} is not the video that was added.")
            pattern = sound_pattern(each.path, each.seconds, progress)
        if pattern is None:
            raise NoMatch(f"{each.path.name} has no sound to line it up by.")
        heard.append(Heard(each.path, pattern))
    if (start := matching_start(heard[1], heard[0])) is None:
        raise NoMatch(
            f"The sound of {other.path.name} gives no clear match with {coded.path.name}:"
            " they share too little sound, or it repeats."
        )
    return start


def _check_start(start: float) -> None:
    if not math.isfinite(start) or abs(start) > LONGEST_START:
        raise FaceauError(f"The start must be within {LONGEST_START:,.0f} seconds, not {start}")
