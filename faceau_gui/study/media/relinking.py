"""Finding moved media again by its content, whatever it is called now."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.media import images
from faceau_gui.media.decoding import fingerprint
from faceau_gui.progress import Progress, silent
from faceau_gui.store.project_file import StoredFrames
from faceau_gui.store.records import Change, Media
from faceau_gui.study.media.companions import media_in_use
from faceau_gui.study.media.media_paths import media_paths
from faceau_gui.study.names import counted, short_listing
from faceau_gui.study.project import Study

_MOST_NAMED = 5


@dataclass(frozen=True)
class Found:
    media: Media
    path: Path
    images: StoredFrames | None = None


@dataclass(frozen=True)
class Search:
    folder: Path
    found: Sequence[Found]
    missing: Sequence[Media]

    def __str__(self) -> str:
        if not self.missing:
            return f"Relinked {counted(len(self.found), 'media file')}; none is missing."
        names = short_listing((media.name for media in self.missing), _MOST_NAMED)
        return (
            f"Relinked {counted(len(self.found), 'media file')}. Nothing in {self.folder} has the"
            f" content of {names}; try another folder. A re-encoded copy does not count."
        )


def search(study: Study, folder: Path, progress: Progress = silent) -> Search:
    """Look in `folder` and below it for all missing media. The study may be read-only."""
    if not folder.is_dir():
        raise FaceauError(f"{folder}: there is no such folder")
    wanted = {media.fingerprint: media for media in _missing(study, progress)}
    names = {Path(media.relative_path).name for media in wanted.values()}
    # Most files keep their names, so a large drive need not be read.
    places = sorted(_places(folder, progress) if wanted else (), key=lambda p: p.name not in names)
    # On Unix, closing the project's file would drop the locks of an edit that is being saved.
    places = [place for place in places if place.name != study.path.name]
    stored = {m: study.frame_index(m).files for m in wanted.values() if m.kind != "video"}
    found = []
    for done, place in enumerate(places):
        if not wanted:
            break
        progress("Comparing files", done, len(places))
        lists = {files for media, files in stored.items() if media.fingerprint in wanted}
        videos = any(media.kind == "video" for media in wanted.values())
        with suppress(FaceauError, OSError):
            if videos and not place.is_dir() and not images.is_image(place):
                if media := wanted.pop(fingerprint(place), None):
                    found.append(Found(media, place))
                continue
            for files in _image_lists(place, lists):
                index = images.index_images(files, None, progress)
                if media := wanted.pop(index.fingerprint, None):
                    found.append(Found(media, place, StoredFrames(index.seek, index.files)))
    return Search(folder, found, list(wanted.values()))


def relink(study: Study, found: Sequence[Found]) -> None:
    """Like adding media, it is no step of undo: that could only lose the media again."""
    changes = []
    for each in found:
        media = study.get(Media, each.media.uuid)
        changes.append(Change(media, replace(media, **media_paths(study.path, each.path))))
        if each.images:
            study.file.recognise_images(media.uuid, each.images)
    study.commit("Relink media", changes, undoable=False)


def is_in_place(study: Study, media: Media, progress: Progress = silent) -> bool:
    """Not if other content has taken its place."""
    path = study.locate(media)
    with suppress(FaceauError, OSError):
        if media.kind == "video":
            return fingerprint(path) == media.fingerprint
        return images.holds_its_images(path, study.frame_index(media), progress)
    return False


def _missing(study: Study, progress: Progress) -> Iterator[Media]:
    shown = media_in_use(study)
    for done, media in enumerate(shown):
        progress("Checking the media", done, len(shown))
        if not is_in_place(study, media, progress):
            yield media


def _places(folder: Path, progress: Progress) -> Iterator[Path]:
    for parent, folders, files in os.walk(os.path.normpath(folder.absolute())):
        progress(f"Searching {folder.name}", 0, 0)
        folders[:] = sorted(name for name in folders if not name.endswith(".faceau-cache"))
        yield Path(parent)
        yield from (Path(parent, name) for name in sorted(files))


def _image_lists(place: Path, lists: set[tuple[str, ...]]) -> list[list[Path]]:
    """What could be one of the missing lists of images: the same names, or as many others."""
    if not lists or not (place.is_dir() or images.is_image(place)):
        return []
    here = images.list_images(place) if place.is_dir() else [place]
    names = {file.name for file in here} if place.is_dir() else set()
    same = [[place / name for name in files] for files in lists if names.issuperset(files)]
    return same + [here] * (len(here) in map(len, lists) and here not in same)
