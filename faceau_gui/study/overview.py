"""What a project holds, as plain data."""

from collections import Counter
from typing import Any

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.spans import State, frame_count
from faceau_gui.store.records import Coder, Track
from faceau_gui.study.design.scheme import other_lanes
from faceau_gui.study.faces.turned import shown_size
from faceau_gui.study.media.companions import companion_facts
from faceau_gui.study.project import Study


def overview(study: Study) -> dict[str, Any]:
    """The content of `faceau info --json`, described in docs/commands.md."""
    spans = [span for track in study.tracks for span in study.spans(track.uuid)]
    by_coder = Counter(span.coder for span in spans)
    by_state = Counter((span.au, span.state) for span in spans)
    return {
        "project": str(study.path),
        "format": int(study.file.format),
        "media": [_track_overview(study, track) for track in study.shown_tracks],
        "coders": [{"name": c.name, "codes": by_coder[c.uuid]} for c in study.all(Coder)],
        "aus": [
            {"au": entry.au, "name": entry.name} | {str(s): by_state[entry.au, s] for s in State}
            for entry in study.scheme
            if is_au(entry.au)
        ],
        "lanes": [
            {"name": entry.name} | {str(s): by_state[entry.au, s] for s in State}
            for entry in other_lanes(study)
        ],
    }


def _track_overview(study: Study, track: Track) -> dict[str, Any]:
    media, subject = study.media_of(track), study.subject_of(track)
    width, height = shown_size(media)
    skipped = frame_count(study.faces.skipped(track))
    return {
        "name": study.labels.of(media),
        "subject": study.labels.of(subject),
        "group": None if study.labels.are_neutral else subject.group or None,
        "kind": media.kind,
        "path": None if study.labels.are_neutral else str(study.locate(media).resolve()),
        "missing": not study.locate(media).exists(),
        "synthetic": media.synthetic,
        "width": width,
        "height": height,
        "turn": media.turn,
        "beside": companion_facts(study, media),
        "fps": None if media.stills else round(media.fps, 4),
        "neutral": track.neutral_frame,
        "frames": media.frame_count,
        "frames_analysed": max(study.faces.frames_analysed(track) - skipped, 0),
        "frames_with_face": study.faces.frames_with_face(track),
        "face_finder": study.faces.finder_of(track),
        "several_faces": study.faces.has_several_faces(track),
        "working_without": study.faces.working_without(track) or None,
    }
