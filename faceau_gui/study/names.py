"""Names as people type them: checking new ones and finding what they refer to."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain, count
from pathlib import Path, PurePosixPath

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Media, Track
from faceau_gui.study.project import Study

_LONGEST_PATH = 4096
# What Windows forbids in a file's name, and the names that it keeps for devices.
_FORBIDDEN = re.compile(r'[/\\:*?"<>|]')
_DEVICE = re.compile(r"^(CON|PRN|AUX|NUL|COM\d|LPT\d)(?= *(\.|$))", re.IGNORECASE)


def clean_name(name: str, what: str) -> str:
    """macOS spells accents in file names with two characters, and keyboards with one."""
    cleaned = unicodedata.normalize("NFC", name.strip())
    if not cleaned or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned):
        raise FaceauError(f"{name!r} cannot be the name of a {what}")
    return cleaned


def group_name(group: str) -> str:
    return clean_name(group, "group") if group.strip() else ""


def path_endings(path: str) -> list[str]:
    """`task1.mp4`, `p01/task1.mp4`, and so on up to the whole path."""
    parts = PurePosixPath(path[-_LONGEST_PATH:].replace("\\", "/").lstrip("/")).parts
    return ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]


def numbered(name: str) -> Iterator[str]:
    """`name`, `name (2)`, and so on."""
    return chain([name], (f"{name} ({number})" for number in count(2)))


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, one that any system can save and tell from the others, in any letter case."""
    safe, taken = {}, set()
    for name in dict.fromkeys(names):
        plain = _DEVICE.sub(r"\1_", _FORBIDDEN.sub("_", name))
        safe[name] = next(free for free in numbered(plain) if free.casefold() not in taken)
        taken.add(safe[name].casefold())
    return safe


class MediaNamer:
    """Gives each path the shortest ending that no other media's path shares."""

    def __init__(self, study: Study, new: Iterable[Path]) -> None:
        paths = {media.absolute_path for media in study.all(Media)} | set(map(str, new))
        self._shared = Counter(ending for path in paths for ending in path_endings(path))
        self._taken = {media.name for media in study.all(Media)}

    def take(self, path: Path) -> str:
        endings = [clean_name(e, "media") for e in path_endings(str(path)) if self._shared[e] == 1]
        shortest = endings[0] if endings else clean_name(path.name, "media")
        name = next(name for name in numbered(shortest) if name not in self._taken)
        self._taken.add(name)
        return name


class TrackFinder:
    """Finds a track by its media's name or, where that is unambiguous, by the end of its path."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._by_name: dict[str, list[Track]] = defaultdict(list)
        self._by_ending: dict[str, list[Track]] = defaultdict(list)
        for track in study.tracks:
            media = study.media_of(track)
            self._by_name[media.name].append(track)
            # Both, since the study's folder may have moved since the media was added.
            paths = media.absolute_path, os.path.normpath(study.path.parent / media.relative_path)
            endings = (ending for path in paths for ending in path_endings(path))
            for ending in set(map(_loose, (media.name, *endings))):
                self._by_ending[ending].append(track)

    def candidates(self, name: str) -> list[Track]:
        return self._by_name.get(name) or self._by_ending.get(_loose(name), [])

    def find_media(self, name: str) -> Media:
        """Unlike `find`, this needs no subject where a media shows two."""
        tracks = self.candidates(name)
        one_media = len({track.media for track in tracks}) == 1
        return self._study.media_of(tracks[0] if one_media else self.find(name))

    def find(self, name: str, subject: str = "") -> Track:
        alike = self._by_ending.get(_loose(name), [])
        of_subject = [t for t in alike if _loose(self._study.subject_of(t).name) == _loose(subject)]
        tracks = of_subject if len(of_subject) == 1 else self.candidates(name)
        if len(tracks) == 1:
            return tracks[0]
        if not tracks:
            close = get_close_matches(name, self._by_name, n=3, cutoff=0.5)
            hint = f"; did you mean {listing(close, 'or')}?" if close else ""
            raise FaceauError(f"{self._study.path.name} has no media named {name!r}{hint}")
        choices = [
            f"{self._study.media_of(track).name} (subject {self._study.subject_of(track).name})"
            for track in tracks
        ]
        raise FaceauError(f"{name!r} could be {listing(choices, 'or')}")


def listing(items: Iterable[object], joiner: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {joiner} {last}" if others else last


def short_listing(items: Iterable[object], most: int) -> str:
    """`a, b and 3 more`, if there are over `most`."""
    names = list(items)
    more = len(names) - most
    return listing([*names[:most], f"{more:,} more"] if more > 0 else names)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _loose(name: str) -> str:
    return (
        unicodedata.normalize("NFKC", name)
        .replace("\\", "/")
        .removeprefix("./")
        .strip("/")
        .casefold()
    )
