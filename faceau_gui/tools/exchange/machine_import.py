"""Importing a detector's output as machine tracks. Missing frames stay missing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from faceau_gui.analysis.machine_tracks import Curve
from faceau_gui.errors import FaceauError, NotHere
from faceau_gui.formats.detectors import Detections
from faceau_gui.media.decoding import VideoDecoder, naming
from faceau_gui.store.records import Change, MachineTrack, Media, Track
from faceau_gui.study.faces.following import boxes_job
from faceau_gui.study.faces.turned import as_shown
from faceau_gui.study.names import counted, listing, path_endings
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.machine_frames import on_frames
from faceau_gui.tools.exchange.recordings import Placer

Rows = NDArray[np.int64]
_Pictures = dict[str, list[tuple[Media, int]]]
"""The frames that each ending of a path, or a name without its suffix, could be."""


def machine_changes(
    study: Study,
    read: Sequence[tuple[Path, Detections]],
    options: ImportOptions,
    plan: ImportPlan,
    placer: Placer,
) -> list[Change]:
    """A tool's new output for a track takes the place of its earlier output.

    Files that each describe one picture add to it.
    """
    files: dict[Path, list[Detections]] = defaultdict(list)
    for path, found in read:
        files[path].append(found)
        plan.ignored_columns += found.unused
    curves: dict[tuple[Track, str], dict[int, Curve]] = defaultdict(dict)
    sources: dict[tuple[Track, str], dict[str, None]] = defaultdict(dict)
    earlier = {(known.track, known.tool): known for known in study.all(MachineTrack)}
    pictures = _pictures(placer) if any(f.media or f.one_picture for _, f in read) else {}
    for path, parts in files.items():
        for media, found in _placed(pictures, path, parts, options, plan, placer):
            tool = found.tool.name
            frames = found.numbers.astype(np.int64)
            people = _by_person(study, media, found, options, plan, placer, path.name)
            for track, rows in people.items():
                old = earlier.get((track.uuid, tool))
                if old and found.one_picture and (track, tool) not in curves:
                    for au_text, text in old.curves.items():
                        curves[track, tool][int(au_text)] = Curve.unpacked(text, media.frame_count)
                sources[track, tool][path.name] = None
                for column, au in enumerate(found.aus):
                    if (curve := curves[track, tool].get(au)) is None:
                        curve = curves[track, tool][au] = Curve.unknown(media.frame_count)
                    curve.level[frames[rows]] = found.levels[rows, column]
                    curve.score[frames[rows]] = found.scores[rows, column]
    changes = []
    for (track, tool), lanes in curves.items():
        media, old = study.media_of(track), earlier.get((track.uuid, tool))
        seen = int(np.isfinite([curve.level for curve in lanes.values()]).any(0).sum())
        plan.curves.append(
            f"{tool}'s curves of {counted(len(lanes), 'AU')} on {seen:,} of the"
            f" {counted(media.frame_count, 'frame')} of {media.name}"
        )
        if seen < media.frame_count:
            plan.notes.append("Frames with no row or no face stay empty; nothing is padded.")
        packed = {str(au): curve.packed() for au, curve in lanes.items()}
        new = MachineTrack(track.uuid, tool, listing(sources[track, tool]), packed)
        changes.append(Change(old, replace(new, uuid=old.uuid) if old else new))
    if curves:
        plan.notes.append("They are a machine's view, and never codes.")
        having = {(track.uuid, tool) for track, tool in curves} | earlier.keys()
        for tool in {tool for _, tool in curves}:
            if lacking := sum((track.uuid, tool) not in having for track in study.tracks):
                plan.notes.append(
                    f"The model learns from them once all media has them; {lacking:,} to go."
                )
    return changes


def _pictures(placer: Placer) -> _Pictures:
    """A tool may name each picture that it was given, and a folder of pictures is one media."""
    pictures: _Pictures = defaultdict(list)
    for media in placer.tracks:
        if media.kind != "video" and placer.chosen in (None, media):
            for frame, name in enumerate(placer.clock(media).images):
                for ending in (*path_endings(f"{media.name}/{name}"), PurePosixPath(name).stem):
                    pictures[ending].append((media, frame))
    return pictures


def _placed(
    pictures: _Pictures,
    path: Path,
    parts: Sequence[Detections],
    options: ImportOptions,
    plan: ImportPlan,
    placer: Placer,
) -> list[tuple[Media, Detections]]:
    placed, others = [], {}
    in_folder = placer.chosen and placer.chosen.kind != "video" and placer.chosen.frame_count > 1
    for found in parts:
        endings = path_endings(found.media or (path.stem if found.one_picture else ""))
        if found.one_picture and not found.media:  # people also save it as NAME_results.csv
            endings.insert(0, re.sub(r"[_-][^\W\d_]+$", "", path.stem))
        fits = next(filter(None, map(pictures.get, reversed(endings))), [])
        if len(fits) == 1:
            if options.shift:
                raise FaceauError(f"{path}: it names its pictures, so it cannot be moved (--shift)")
            frames = np.full_like(found.numbers, fits[0][1])
            placed.append((fits[0][0], replace(found, numbers=frames)))
        elif found.one_picture and not found.media and (fits or in_folder):
            why = "several pictures have its name (--media)" if fits else "no picture has its name"
            plan.skipped[why] += [path.name] * len(found.numbers)
        else:
            others[found.recording] = found
    # Beside pictures that were found, one that was not cannot stand in for the chosen media.
    names = [found.recording for found in parts]
    places = placer.place(names, path.stem) if others else {}
    for recording, found in others.items():
        if isinstance(at := places[recording], str):
            plan.skipped[at] += [path.name] * len(found.numbers)
        else:
            clock = placer.clock(at.media)
            placed.append((at.media, on_frames(found, at.media, clock, options, plan)))
    return placed


def _pixel_shape(study: Study, media: Media, plan: ImportPlan) -> tuple[float, float]:
    """A detector counts stored pixels, which anamorphic video stretches for display."""
    if media.kind != "video":
        return 1, 1
    try:
        path = study.locate(media)
        with naming(path), closing(VideoDecoder(path, careful=True)) as decoder:
            stretch = float(decoder.stream.sample_aspect_ratio or 1)
    except FaceauError:
        plan.notes.append(f"{media.name} cannot be opened, so its pixels are taken to be square.")
        return 1, 1
    turned = stretch != 1 and study.frame_index(media).seek["orientation"][0]
    return (1, stretch) if turned else (stretch, 1)


def _by_person(
    study: Study,
    media: Media,
    found: Detections,
    options: ImportOptions,
    plan: ImportPlan,
    placer: Placer,
    name: str,
) -> dict[Track, Rows]:
    """Of several faces, each track takes the one inside its own face box."""
    frames = found.numbers.astype(np.int64)
    inside = (frames >= 0) & (frames < media.frame_count)
    for frame in frames[~inside]:
        why = f"it lies outside the {counted(media.frame_count, 'frame')} of {media.name}"
        plan.skipped[f"{why}; is this the right video?"].append(f"{name}, frame {frame}")
    faces = [f"face {face:g}" for face in np.unique(found.faces[np.isfinite(found.faces)])]
    if len(faces) > 1:
        plan.subjects |= dict.fromkeys(faces)
    wanted = (options.subject or "").casefold()
    if wanted in faces:
        inside &= found.faces == float(wanted.split()[1])
    if isinstance(tracks := placer.people(media, faces), str):
        plan.skipped[tracks] += [name] * int(inside.sum())
        return {}
    rows = np.flatnonzero(inside)
    one_face = len(np.unique(frames[rows])) == len(rows) and (len(faces) < 2 or wanted in faces)
    if one_face and len(tracks) == 1:
        return {tracks[0]: rows} if len(rows) else {}
    centres = as_shown(study.file, media, frames, found.centres * _pixel_shape(study, media, plan))
    chosen = {}
    for track in tracks:
        own = boxes_job(study, track)()[frames[rows]]
        distance = np.abs(centres[rows] - own[:, :2]).max(1) / own[:, 2]
        near = rows[np.argsort(distance)][np.sort(distance) < 0.5]
        if len(near):
            chosen[track] = near[np.unique(frames[near], return_index=True)[1]]
    left = np.setdiff1d(rows, np.concatenate([rows[:0], *chosen.values()]))
    for frame in frames[left]:
        why = f"it is not a face that is followed in {media.name}; analyse that first"
        hint = ", or choose the face (--subject)" * (len(faces) > 1)
        plan.skipped[why + hint].append(f"{name}, frame {frame}")
    return chosen


def remove_machine_tracks(study: Study, media: Media) -> str:
    tracks = {track.uuid for track in study.tracks if track.media == media.uuid}
    if not (found := [known for known in study.all(MachineTrack) if known.track in tracks]):
        raise NotHere(f"{media.name} has no machine tracks")
    study.commit("Remove machine tracks", [Change(known, None) for known in found])
    tools = listing(sorted({known.tool for known in found}))
    return f"Removed the curves of {tools} from {media.name}"
