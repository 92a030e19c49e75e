"""Which of another copy's media and subjects are which of ours."""

import re
from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.store.project_file import StoredFrames
from faceau_gui.store.records import Companion, Media, Subject, Track
from faceau_gui.study.media.media_paths import media_paths
from faceau_gui.study.names import path_endings
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.same_face import choices, same_face

_BLIND_LABEL = re.compile(r"Person \d+")


class WhoIsShown(FaceauError):
    """The faces do not tell whether the two copies coded one person or two."""


class TrackMatching:
    """`tracks` and `media` map their UUIDs to ours. `same_person` answers `WhoIsShown`."""

    def __init__(self, draft: Draft, same_person: bool | None) -> None:
        self._draft, self._study, self._other = draft, draft.study, draft.other
        self._answer = same_person
        self._blind = self._other.is_blind_copy
        self._questions: list[str] = []
        self.tracks: dict[str, str] = {}
        self.media: dict[str, str] = {}
        self.frames: dict[str, StoredFrames] = {}
        self.parted: list[tuple[Track, Track]] = []  # ours and theirs: one UUID, but two faces
        known = {media.fingerprint: media for media in self._study.all(Media)}
        for media in self._other.all(Media):
            self._match_media(media, known.get(media.fingerprint))
        if self._questions:
            raise WhoIsShown(
                f"{self._other.path}: nothing was merged. {'. '.join(self._questions)}."
                " Say whether that is one person or two"
            )

    def turned(self, ours: Track, theirs: Track) -> tuple[bool, bool]:
        """For each copy, whether it has chosen a face on this track without the other's knowing."""

        def has_news(history: History, track: Track, other: History) -> bool:
            known = (other.versions[a.uuid] for a in history.study.faces.anchors(track.uuid).all)
            return not all(past and past[0].track == track.uuid for past in known)

        draft = self._draft
        return has_news(draft.ours, ours, draft.theirs), has_news(draft.theirs, theirs, draft.ours)

    def _match_media(self, theirs: Media, media: Media | None) -> None:
        draft, tracks = self._draft, self._other.tracks_of(theirs.uuid)
        is_shown = any(each.shown == theirs.uuid for each in self._other.all(Companion))
        if media is None and theirs.removed and not is_shown:
            if any(self._other.spans(track.uuid) for track in tracks):
                draft.notes.append(
                    f"{theirs.name} is removed in that copy, so its codes stay there"
                )
            return
        if media is None:
            path = self._other.locate(theirs).resolve()
            paths = media_paths(self._study.path, path) if path.exists() else {}
            media = replace(theirs, name=draft.free_name(Media, theirs.name), **paths)
            self.frames[draft.add(media)] = self._other.file.frames(theirs.uuid)
        elif media.frame_count != theirs.frame_count:
            raise FaceauError(
                f"{self._other.path}: its {theirs.name} has {theirs.frame_count:,} frames and"
                f" our {media.name} has {media.frame_count:,}, so their codes cannot be joined"
            )
        elif media.removed != theirs.removed:
            where = "this" if media.removed else "the other"
            draft.notes.append(f"{media.name} is removed in {where} copy only; its codes are kept")
        self.media[theirs.uuid] = media.uuid
        self._carry_turn(media, theirs)
        ours = self._study.tracks_of(media.uuid)
        free = list(ours)
        for same in (self._is_unchanged, self._is_known_face, self._is_same_track, self._is_alike):
            for track in (track for track in tracks if track.uuid not in self.tracks):
                if match := next((mine for mine in free if same(mine, track)), None):
                    free.remove(match)
                    self.tracks[track.uuid] = match.uuid
                    self._carry_details(match, track, media)
        for track in tracks:
            if track.uuid not in self.tracks:
                self._add_track(track, media, theirs, free)
            self.parted += [(t, track) for t in ours if t.uuid == track.uuid != self.tracks[t.uuid]]

    def _carry_turn(self, ours: Media, theirs: Media) -> None:
        mine, other = (f"{media.turn}°" if media.turn else None for media in (ours, theirs))
        if self._draft.prefers_theirs(ours, theirs, "turn", (mine, other), f"turn of {ours.name}"):
            self._draft.alter(ours, turn=theirs.turn)

    def _is_unchanged(self, ours: Track, theirs: Track) -> bool:
        """The usual case, which needs no look at the boxes."""
        return (
            ours.uuid == theirs.uuid
            and choices(self._study, ours) == choices(self._other, theirs)
            and not self._are_named_apart(ours, theirs)
        )

    def _is_known_face(self, ours: Track, theirs: Track) -> bool:
        """A track that has another UUID here, but the same chosen face, boxes or work."""
        if ours.uuid == theirs.uuid or (same := self._same_face(ours, theirs)) is False:
            return False
        draft = self._draft
        shared = draft.ours.edits_on(ours.uuid) & draft.theirs.edits_on(theirs.uuid)
        # One edit, such as an import, may have coded two people.
        for history, own in ((draft.ours, ours), (draft.theirs, theirs)):
            for other in history.study.tracks_of(own.media):
                shared -= history.edits_on(other.uuid) if other != own else set()
        if shared or choices(self._study, ours) & choices(self._other, theirs):
            return True
        return bool(same) and not self._are_named_apart(ours, theirs)

    def _is_same_track(self, ours: Track, theirs: Track) -> bool:
        """Copies share a track, but each coder may have turned it to someone else in the video."""
        if ours.uuid != theirs.uuid:
            return False
        draft, named_apart = self._draft, self._are_named_apart(ours, theirs)
        same, (we_turned, they_turned) = self._same_face(ours, theirs), self.turned(ours, theirs)
        picks = [
            {choice for choice in choices(study, track) if choice[-1]}
            for study, track in ((self._study, ours), (self._other, theirs))
        ]
        picked_alike = picks[0] == picks[1] or bool(picks[0] & picks[1])
        if same or (same is None and picked_alike):
            if not (named_apart and all(draft.changed(ours, theirs, "subject"))):
                return True
            others = (t for t in self._study.tracks_of(ours.media) if t != ours)
            taken = any(self._names(t, theirs)[0] == self._names(t, theirs)[1] for t in others)
            return False if taken and not same else self._ask(ours, theirs)
        unseen = draft.theirs.edits_on(theirs.uuid) - draft.ours.edits_on(ours.uuid)
        if not (they_turned or unseen or draft.changed(ours, theirs, "subject")[1]):
            return True  # their copy is only behind
        if not (we_turned or self._names(ours, theirs)[0] or self._study.spans(ours.uuid)):
            return True  # they put right a track that no one has named or coded here
        both_named = None not in self._names(ours, theirs)
        if same is False and (named_apart or not (both_named or picked_alike)):
            return False
        return self._ask(ours, theirs)

    def _is_alike(self, ours: Track, theirs: Track) -> bool:
        """Tracks that were made apart, and have only their names to go by."""
        if ours.uuid == theirs.uuid:
            return False
        same, (mine, other) = self._same_face(ours, theirs), self._names(ours, theirs)
        if mine and mine == other:
            return same is not False or self._ask(ours, theirs)
        if same is not None or (mine and other):
            return bool(same) and self._ask(ours, theirs)
        if choices(self._study, ours) or choices(self._other, theirs):
            return self._ask(ours, theirs)
        return True

    def _same_face(self, ours: Track, theirs: Track) -> bool | None:
        return same_face(self._study, ours, self._other, theirs)

    def _ask(self, ours: Track, theirs: Track) -> bool:
        if self._answer is None:
            here, there = self._study.subject_of(ours).name, self._their_subject(theirs).name
            doubt = f"{here} is called {there} in the other copy"
            if not self._are_named_apart(ours, theirs):
                doubt = f"the other copy may follow another face than {here}’s"
            self._questions.append(f"{self._study.media_of(ours).name}: {doubt}")
        return self._answer is not False

    def _their_subject(self, track: Track) -> Subject:
        """A blind handout's labels stand for our own subjects."""
        subject = self._other.subject_of(track)
        ours = (s for s in self._study.all(Subject) if self._blind and s.uuid == subject.uuid)
        return next(ours, subject)

    def _names(self, ours: Track, theirs: Track) -> tuple[str | None, str | None]:
        """In one letter case. A subject whom no one has named has the media's name, or a label."""
        draft = self._draft
        versions = *draft.ours.versions[ours.media], *draft.theirs.versions[theirs.media]
        unnamed = {name for m in versions for name in (m.name, *path_endings(m.absolute_path))}

        def given(name: str) -> str | None:
            plain = re.sub(r"( \(\d+\))+$", "", name)
            label = self._blind and _BLIND_LABEL.fullmatch(plain)
            return None if label or {name, plain} & unnamed else name.casefold()

        return given(self._study.subject_of(ours).name), given(self._their_subject(theirs).name)

    def _are_named_apart(self, ours: Track, theirs: Track) -> bool:
        mine, other = self._names(ours, theirs)
        return bool(mine and other and mine != other)

    def _carry_details(self, ours: Track, theirs: Track, media: Media) -> None:
        draft, frames = self._draft, (ours.neutral_frame, theirs.neutral_frame)
        if draft.prefers_theirs(
            ours, theirs, "neutral_frame", frames, f"neutral frame of {media.name}"
        ):
            draft.alter(ours, neutral_frame=theirs.neutral_frame)
        subject, other = self._study.subject_of(ours), self._their_subject(theirs)
        names = self._names(ours, theirs)
        if self._blind and (names[0] or not names[1]):
            return  # it does not know who is shown
        if draft.prefers_theirs(ours, theirs, "subject", names, f"subject of {media.name}"):
            named = self._subject_for(other)
            if any(
                t.media == media.uuid and t.subject == named.uuid
                for t in draft.all(Track)
                if t.uuid != ours.uuid
            ):
                draft.notes.append(
                    f"{media.name}: {subject.name} is {named.name} in the other copy"
                )
                return
            draft.notes.append(f"{media.name}: {subject.name} is now called {named.name}")
            draft.alter(ours, subject=named.uuid)
            subject = named
        elif names[0] != names[1]:
            return
        groups = subject.group or None, other.group or None
        if not self._blind and draft.prefers_theirs(
            subject, other, "group", groups, f"group of {subject.name}"
        ):
            draft.alter(subject, group=other.group)

    def _subject_for(self, subject: Subject) -> Subject:
        draft = self._draft
        known = draft.all(Subject)
        same = [s for s in known if s.uuid == subject.uuid]
        # Two handouts may give one label to two people.
        if not (self._blind and _BLIND_LABEL.fullmatch(subject.name)):
            same += [s for s in known if s.name == subject.name]
        if not same:
            draft.add(subject := replace(subject, name=draft.free_name(Subject, subject.name)))
        return same[0] if same else subject

    def _add_track(self, track: Track, media: Media, theirs: Media, free: list[Track]) -> None:
        draft, subject = self._draft, self._their_subject(track)
        name = media.name if subject.name == theirs.name else subject.name
        subject, tracks = self._subject_for(replace(subject, name=name)), draft.all(Track)
        if any((t.media, t.subject) == (media.uuid, subject.uuid) for t in tracks):
            draft.add(subject := Subject(draft.free_name(Subject, media.name)))
        added = replace(track, media=media.uuid, subject=subject.uuid)
        if shared := next((t for t in tracks if t.uuid == track.uuid), None):
            own_neutral = (
                draft.changed(shared, track, "neutral_frame")[1]
                or not self.turned(shared, track)[1]
            )
            added = Track(media.uuid, subject.uuid, track.neutral_frame if own_neutral else None)
        self.tracks[track.uuid] = draft.add(added)
        for detail in ("subject", "neutral_frame"):
            draft.learn(added, track, detail)
        if free:
            other = self._study.subject_of(free[0]).name
            who = "an unnamed face" if subject.name.startswith(media.name) else subject.name
            draft.notes.append(f"{media.name}: {who} came as another person than {other}")
