"""The open project: its records in memory, and the one way to change them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from natsort import natsorted, ns

from faceau_gui.facs.codes import DEFAULT_PRESET, PRESETS, action_unit
from faceau_gui.facs.rules import VISIBILITY, hides_own_code
from faceau_gui.facs.spans import Span, in_order
from faceau_gui.files import delete_abandoned_drafts
from faceau_gui.media.index import MediaIndex
from faceau_gui.store.project_file import ProjectFile, StoredFrames
from faceau_gui.store.records import (
    Change,
    Coder,
    Media,
    Project,
    Record,
    SchemeEntry,
    Setting,
    Subject,
    Track,
)
from faceau_gui.study.edits import Edit
from faceau_gui.study.faces.tracked import TrackedFaces
from faceau_gui.study.labels import UNBLINDED, Labels, neutral_labels
from faceau_gui.study.media import media_paths
from faceau_gui.study.saving import Saving

SUFFIX = ".faceau"
_LANE = attrgetter("track", "coder", "au")
AnyRecord = TypeVar("AnyRecord", bound=Record)


class Study:
    """An open project. Memory changes only after the file has, so nothing unsaved looks saved.

    Records are immutable, so workers are handed records and never the Study.
    """

    def __init__(self, path: Path, *, writable: bool = True, create: bool = False) -> None:
        self.path = path.resolve()
        self.file = ProjectFile(self.path, writable=writable, create=create)
        self.saving = Saving()
        self.revision = 0
        self.listeners: list[Callable[[Sequence[Change]], None]] = []
        self.undo_stack: list[Edit] = []
        self.redo_stack: list[Edit] = []
        self._records: dict[type, dict[str, Any]] = defaultdict(dict)
        self._lanes: dict[str, dict[tuple[str, int], tuple[Span, ...]]] = defaultdict(dict)
        self._labels: Labels | None = None
        self._unblinded = UNBLINDED.get()
        try:
            records, spans, blocks = self.file.load()
            self.faces = TrackedFaces(self.file, self._records, blocks)
            if self.file.lock.after_crash:
                delete_abandoned_drafts(self.faces.cache.folder, deep=True)
            self._remember([Change(None, record) for record in records])
            self._take_in(spans)
            if not self.all(Project):
                made: list[Record] = [Project(), *map(scheme_entry, PRESETS[DEFAULT_PRESET])]
                self.commit("New project", [Change(None, new) for new in made], undoable=False)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.saving.close()
        self.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def all(self, kind: type[AnyRecord]) -> list[AnyRecord]:
        return list(self._records[kind].values())

    def get(self, kind: type[AnyRecord], uuid: str) -> AnyRecord:
        return self._records[kind][uuid]

    @property
    def project(self) -> Project:
        return self.all(Project)[0]

    @property
    def is_blind_copy(self) -> bool:
        """Whether this file was written for a blind coder, and so holds only neutral names."""
        return self.project.handout == "blind"

    @property
    def scheme(self) -> list[SchemeEntry]:
        return sorted(self.all(SchemeEntry), key=lambda entry: entry.au)

    @property
    def tracks(self) -> list[Track]:
        """The tracks of all media that has not been removed, in natural order of name."""
        tracks = [track for track in self.all(Track) if not self.media_of(track).removed]
        return natsorted(tracks, key=lambda track: self.media_of(track).name, alg=ns.IGNORECASE)

    @property
    def labels(self) -> Labels:
        """The names of media and subjects for whoever is coding: neutral ones if they are blind."""
        if self._labels is None:
            media, coder, neutral = self.all(Media), self.project.coder, {}
            if self.is_blind_copy:
                neutral = {each.uuid: each.name for each in media}
            elif coder and self.get(Coder, coder).blind and not self._unblinded:
                neutral = neutral_labels(media, self.all(Subject), coder)
            self._labels = Labels(media, neutral)
        return self._labels

    def label(self, track: Track) -> str:
        """What the window calls a track: its media, and its subject where that shows two."""
        media, subject = (
            self.labels.of(self.media_of(track)),
            self.labels.of(self.subject_of(track)),
        )
        return media + f" ({subject})" * (len(self.tracks_of(track.media)) > 1)

    @property
    def shown_tracks(self) -> list[Track]:
        """`tracks`, in the order of their labels."""
        tracks, label = self.tracks, self.labels.of
        if not self.labels.are_neutral:
            return tracks
        return natsorted(tracks, key=lambda track: label(self.media_of(track)))

    @property
    def owner(self) -> str | None:
        """The coder whose copy this is, unless it has been copied or moved since anyone said."""
        project = next(iter(self.all(Project)), Project())
        return project.owner if project.handout or project.place == self.file.place else None

    def setting(self, name: str, default: Any) -> Any:
        return next((s.value for s in self.all(Setting) if s.name == name), default)

    def setting_change(self, name: str, value: Any) -> Change:
        known = next((s for s in self.all(Setting) if s.name == name), None)
        return Change(known, replace(known or Setting(name, value), value=value))

    def media_of(self, track: Track) -> Media:
        return self.get(Media, track.media)

    def tracks_of(self, media: str) -> list[Track]:
        """One for each person who is followed in it, even if it has been removed."""
        return [track for track in self.all(Track) if track.media == media]

    def subject_of(self, track: Track) -> Subject:
        return self.get(Subject, track.subject)

    def lane(self, track: str, coder: str, au: int) -> tuple[Span, ...]:
        return self._lanes[track].get((coder, au), ())

    def own_codes_under(self, mask: int) -> frozenset[int]:
        """The lab's own codes that this visibility code hides, by their region."""
        scheme = self.all(SchemeEntry) if mask in VISIBILITY else ()
        return frozenset(e.au for e in scheme if hides_own_code(mask, e.au, e.region))

    def spans(self, track: str, coder: str | None = None) -> list[Span]:
        """One coder's codes on a track, or else everyone's."""
        lanes = self._lanes[track].items()
        return [span for (owner, _), lane in lanes if coder in (None, owner) for span in lane]

    def locate(self, media: Media) -> Path:
        return media_paths.locate(self.path, media)

    def frame_index(self, media: Media) -> MediaIndex:
        stored = self.file.frames(media.uuid)
        seek = dict(stored.arrays)
        times = seek.pop("times")
        kind = cast(Any, media.kind)
        files = tuple(stored.files)
        size = media.width, media.height
        return MediaIndex(kind, media.fingerprint, *size, times, seek, files, turn=media.turn)

    def commit(
        self,
        description: str,
        changes: Sequence[Change],
        *,
        undoable: bool = True,
        frames: Mapping[str, StoredFrames] | None = None,
    ) -> None:
        """Save one edit, whole or not at all, and then show it."""
        changes = [change for change in changes if change.before != change.after]
        if not changes:
            return
        self.saving.make_way(description, changes)
        coder = next((c.record.coder for c in changes if isinstance(c.record, Span)), None)
        coder = coder or (self.project.coder if self.all(Project) else None)
        uuid = self.file.commit(description, changes, coder=coder, owner=self.owner, frames=frames)
        # Undo leaves people in place: the log and later edits refer to them.
        undone = [c for c in changes if c.before or not isinstance(c.after, (Coder, Subject))]

        def show() -> None:
            if undoable:
                self.undo_stack.append(Edit(uuid, description, undone))
            self.redo_stack.clear()
            self._remember(changes)

        self.saving.saved(changes, show)

    def alter(self, description: str, record: Record, **fields: Any) -> None:
        self.commit(description, [Change(record, replace(record, **fields))])

    def undo(self) -> Edit | None:
        return self._revert("Undo", self.undo_stack, self.redo_stack)

    def redo(self) -> Edit | None:
        return self._revert("Redo", self.redo_stack, self.undo_stack)

    def _revert(self, verb: str, source: list[Edit], target: list[Edit]) -> Edit | None:
        """Undoing is a new edit, so the log only grows and copies can be merged."""
        self.saving.finish()
        if not source:
            return None
        edit = source[-1]
        changes = edit.reversal(self._records.copy())
        uuid = self.file.commit(
            f"{verb}: {edit.description}",
            changes,
            coder=self.project.coder,
            owner=self.owner,
            reverts=edit.uuid,
        )

        def show() -> None:
            source.pop()
            target.append(Edit(uuid, edit.description, changes))
            self._remember(changes)

        self.saving.saved(changes, show)
        return edit

    def _take_in(self, spans: Sequence[Span]) -> None:
        """The file's codes, which are too many to pass one by one as changes."""
        self._records[Span].update({span.uuid: span for span in spans})
        lanes: dict[tuple[str, str, int], list[Span]] = defaultdict(list)
        for lane, run in groupby(spans, _LANE):
            lanes[lane] += run
        for lane, own in lanes.items():
            self._set_lane(*lane, own)

    def _set_lane(self, track: str, coder: str, au: int, spans: Iterable[Span]) -> None:
        if au in VISIBILITY:
            hides = self.own_codes_under(au)
            spans = (replace(span, hides=hides) for span in spans)
        self._lanes[track][coder, au] = tuple(in_order(spans))

    def _remember(self, changes: Sequence[Change]) -> None:
        touched: dict[tuple[str, str, int], set[str]] = defaultdict(set)
        masks_moved = False
        for change in changes:
            record = change.record
            if change.after is None:
                del self._records[type(record)][record.uuid]
            else:
                self._records[type(record)][record.uuid] = record
            if not isinstance(record, Span):
                self.faces.follow(change)
                self._labels = None
                masks_moved |= isinstance(record, SchemeEntry)
            for span in (change.before, change.after):
                if isinstance(span, Span):
                    touched[span.track, span.coder, span.au].add(span.uuid)
        for track, lanes in self._lanes.items() if masks_moved else ():
            for coder, au in lanes:
                if au in VISIBILITY:
                    touched.setdefault((track, coder, au), set())
        for lane, uuids in touched.items():
            uuids.update(span.uuid for span in self.lane(*lane))
            spans = filter(None, map(self._records[Span].get, uuids))
            self._set_lane(*lane, (span for span in spans if _LANE(span) == lane))
        self.revision += 1
        for listener in self.listeners:
            listener(changes)


def scheme_entry(au: int) -> SchemeEntry:
    unit = action_unit(au)
    return SchemeEntry(au, unit.name, unit.region)


def differences(before: Iterable[Record], after: Iterable[Record]) -> list[Change]:
    """The changes that turn one set of records into another."""
    old = {record.uuid: record for record in before}
    changes = [Change(old.pop(record.uuid, None), record) for record in after]
    changes = [change for change in changes if change.before != change.after]
    return changes + [Change(record, None) for record in old.values()]
