"""Writing the copy in which one coder works."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES
from faceau_gui.files import drafting, writing
from faceau_gui.progress import Progress, silent
from faceau_gui.store.backups import copy_database
from faceau_gui.store.project_file import ProjectFile
from faceau_gui.store.records import (
    Anchor,
    Assignment,
    Audit,
    Change,
    Coder,
    Companion,
    Media,
    Merge,
    Project,
    Record,
    Setting,
    Subject,
    Track,
    Trial,
)
from faceau_gui.study.coders import refuse_consensus
from faceau_gui.study.design.trials import KEEP_TO_TRIALS, trials_by_media
from faceau_gui.study.faces.blocks import Cache
from faceau_gui.study.labels import neutral_labels
from faceau_gui.study.media.media_paths import media_paths
from faceau_gui.study.names import counted
from faceau_gui.study.project import SUFFIX, Study
from faceau_gui.tools.team.history import (
    DELETABLE,
    DETAILS,
    EXISTS,
    History,
    detail_key,
)
from faceau_gui.tools.team.merge_steps.design import SAME
from faceau_gui.tools.team.merge_steps.own_codes import named_codes

# Only what is known to tell nothing of other coders or of the subjects. A starting model could.
_BLIND_SETTINGS = ("encoder", "exclusive", "prior", "built_in", KEEP_TO_TRIALS)


def write_handout(study: Study, coder: Coder, path: Path, progress: Progress = silent) -> str:
    """The study may be read-only. Returns a sentence on what was written."""
    refuse_consensus(coder)
    path, coder = path.resolve(), study.get(Coder, coder.uuid)  # they may be blind by now
    is_blind = coder.blind or study.is_blind_copy
    tracks = _tracks_for(study, coder) if is_blind else study.tracks
    with publishing(study, path, tracks, progress) as made:
        if is_blind:
            write_blind_copy(study, coder, made, path, progress)
        else:
            from faceau_gui.store.upgrade import copy_upgraded  # Alembic is slow to import

            copy_upgraded(study.path, made, progress)
            _make_over(study, coder, made, path)
    media = counted(len({track.media for track in tracks}), "media file")
    kind = "blind copy" if coder.blind else "copy"
    return f"Wrote {path}: {coder.name}’s {kind}, with {media}"


@contextmanager
def publishing(study: Study, path: Path, tracks: list[Track], progress: Progress) -> Iterator[Path]:
    """Gives a place for a new project, and then puts it at `path` with these tracks' features."""
    if path.suffix != SUFFIX:
        raise FaceauError(f"{path}: the name of a project must end in {SUFFIX}")
    if path.exists():
        raise FaceauError(f"{path}: this exists, and may hold a coder's work; choose another name")
    with TemporaryDirectory(prefix="faceau-") as folder:
        yield (made := Path(folder, path.name))
        with drafting(path) as draft:
            copy_database(made, draft, progress)
    _share_cache(study, tracks, path.resolve(), progress)


def label_key(study: Study, coder: Coder) -> list[str]:
    """For the lead: which media a blind coder knows by which label."""
    labels = neutral_labels(study.all(Media), (), coder.uuid)
    media = dict.fromkeys(map(study.media_of, _tracks_for(study, coder)))
    return [f"{each.name} is “{labels[each.uuid]}”" for each in media if coder.blind]


def write_blind_copy(
    study: Study,
    coder: Coder,
    file: Path,
    destination: Path,
    progress: Progress = silent,
    only: list[Track] | None = None,
) -> None:
    """A new file that is given only what may be seen, so no page or log entry holds anything else.

    Its paths lead from `destination`. Its tracks are the coder's, or `only` these.
    """
    tracks = only or _tracks_for(study, coder)
    labels = neutral_labels(study.all(Media), study.all(Subject), coder.uuid)
    uuids, history = {track.uuid for track in tracks}, History(study)
    coded = {track.media for track in tracks}
    cameras = [c for c in study.all(Companion) if c.media in coded and not c.stimulus]
    media = [study.get(Media, uuid) for uuid in coded | {camera.shown for camera in cameras}]
    trials = [
        Trial(trial.media, f"Trial {number}", "", trial.first, trial.last, uuid=trial.uuid)
        for uuid, own in trials_by_media(study).items()
        for number, trial in enumerate(own if uuid in coded else (), 1)
    ]
    subjects = dict.fromkeys(map(study.subject_of, tracks))
    kinds: tuple[Any, ...] = (Anchor, Audit, Assignment)
    markers = [
        record
        for kind in kinds
        for record in study.all(kind)
        if record.track in uuids and getattr(record, "coder", coder.uuid) == coder.uuid
    ]
    lanes = {k: v for k, v in history.lanes.items() if k.coder == coder.uuid and k.track in uuids}
    own = {key.au for key in lanes} - FACS_CODES.keys() | {entry.au for entry in study.scheme}
    scheme = [entry for au, entry in named_codes(history).items() if au in own]
    details = _seen_details(history, [coder, *media, *tracks, *markers, *scheme, *trials, *cameras])
    named: list[Any] = [
        *(replace(each, **_paths(study, each, destination)) for each in media),
        *(replace(subject, group="") for subject in subjects),
    ]
    # By label, as the order in which media was added may follow the groups.
    named = sorted((replace(r, name=labels[r.uuid]) for r in named), key=lambda r: r.name)
    records: list[Record] = [
        coder,
        Project(coder.uuid, study.project.uuid, coder.uuid, handout="blind"),
        *named,
        *sorted([*tracks, *markers, *trials, *cameras], key=lambda record: record.uuid),
        *scheme,
        *(setting for setting in study.all(Setting) if setting.name in _BLIND_SETTINGS),
        *(span for key in lanes for span in study.lane(*key)),
        # What it has seen, so that a merge can tell the coder's changes from ours.
        Merge(
            "",
            {str(key): lane.edits for key, lane in lanes.items()},
            details=details,
            settled={str(key): lane.settled for key, lane in lanes.items() if lane.settled},
        ),
    ]
    frames = {each.uuid: study.file.frames(each.uuid) for each in named if isinstance(each, Media)}
    copy = ProjectFile(file, writable=True, create=True)
    try:
        copy.backs_up = False
        changes = [Change(None, record) for record in records]
        copy.commit(f"Hand out to {coder.name}", changes, coder=None, frames=frames)
        for done, track in enumerate(sorted(uuids)):
            progress("Copying the face boxes", done, len(uuids))
            copy.save_blocks(study.faces.saved_boxes(track).values())
    finally:
        copy.close()


def _seen_details(history: History, given: list[Record]) -> dict[str, list[str]]:
    """The edits behind what a blind copy holds, and behind what it must no longer hold."""
    study = history.study
    known: dict[type, tuple[str, ...]] = {Track: ("neutral_frame",), Trial: ("first last",)}
    keys = [
        detail_key(record, name)
        for record in given
        for name in (*(DETAILS | known).get(type(record), ()), EXISTS, SAME)
    ]
    standing = {detail_key(record, EXISTS) for kind in DELETABLE for record in study.all(kind)}
    keys += [key for key in history.details if key.endswith(EXISTS) and key not in standing]
    keys += [detail_key(each, "stimulus") for each in study.all(Companion)]
    return {key: sorted(history.details[key]) for key in sorted(keys) if history.details.get(key)}


def _tracks_for(study: Study, coder: Coder) -> list[Track]:
    """Everyone in the media that the coder was given or has coded; with no assignment, all."""
    given = {each.track for each in study.all(Assignment) if each.coder == coder.uuid}
    own = (t for t in study.tracks if t.uuid in given or study.spans(t.uuid, coder.uuid))
    media = {track.media for track in own}
    return [track for track in study.tracks if not given or track.media in media]


def _make_over(study: Study, coder: Coder, file: Path, destination: Path) -> None:
    with Study(file) as copy:
        copy.file.backs_up = False
        own = replace(copy.project, coder=coder.uuid, owner=coder.uuid, place="", handout="whole")
        moved = [Change(m, replace(m, **_paths(study, m, destination))) for m in copy.all(Media)]
        copy.commit(f"Hand out to {coder.name}", [Change(copy.project, own), *moved])


def _paths(study: Study, media: Media, destination: Path) -> dict[str, Any]:
    path = study.locate(media)
    return media_paths(destination, path) if path.exists() else {}


def _share_cache(study: Study, tracks: list[Track], path: Path, progress: Progress) -> None:
    """Only the features: the rest of the cache is made from everyone's codes, or quickly."""
    cache = Cache(path, study.faces.cache.encoder)
    for done, track in enumerate(tracks):
        progress("Copying the analysis", done, len(tracks))
        for block in study.faces.feature_blocks(track.uuid):
            target = cache.folder_of(track.uuid) / block.path.name
            if target.exists() or not block.path.exists():
                continue
            # A link takes no room, and is safe as cached files are replaced, never changed.
            with writing(target), suppress(OSError):
                os.link(block.path, target)
            if not target.exists():
                with drafting(target) as draft:
                    shutil.copyfile(block.path, draft)
