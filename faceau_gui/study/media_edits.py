"""Renaming and removing media."""

from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Change, Media, Subject, Track
from faceau_gui.study.names import clean_name, group_name
from faceau_gui.study.project import Study


def describe_track(study: Study, track: Track, name: str, subject: str, group: str) -> None:
    """Rename a track's media, and say whom it shows."""
    media = study.media_of(track)
    name, subject = clean_name(name, "media"), clean_name(subject, "subject")
    if name != media.name and any(other.name == name for other in study.all(Media)):
        raise FaceauError(f"There is already media named {name}")
    known = next((s for s in study.all(Subject) if s.name == subject), None)
    person = replace(known or Subject(subject), group=group_name(group))
    changes = [
        Change(known, person),
        Change(media, replace(media, name=name)),
        Change(track, replace(track, subject=person.uuid)),
    ]
    study.commit(f"Edit details of {name}", changes)


def remove_media(study: Study, media: Media) -> None:
    """Hide media and delete its cached faces. Its codes stay in the file."""
    study.alter(f"Remove {media.name}", media, removed=True)
    for track in study.tracks_of(media.uuid):
        study.faces.cache.forget(track.uuid)
