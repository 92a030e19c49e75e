"""The open project: its records in memory, and the one way to change them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
from natsort import natsorted, ns
from numpy.typing import NDArray

from faceau_gui.facs.codes import DEFAULT_PRESET, PRESETS, action_unit
from faceau_gui.facs.spans import Span, in_order
from faceau_gui.files import delete_abandoned_drafts
from faceau_gui.media.index import MediaIndex
from faceau_gui.store.project_file import ProjectFile, StoredFrames
from faceau_gui.store.records import (
    Anchor,
    Change,
    Coder,
    FaceBlock,
    Media,
    Project,
    Record,
    SchemeEntry,
    Setting,
    Subject,
    Track,
)
from faceau_gui.study import places
from faceau_gui.study.edits import Edit
from faceau_gui.study.faces.anchors import Anchors, unstamped
from faceau_gui.study.faces.cache import BLOCK_FRAMES, Cache, FeatureBlock

SUFFIX = ".faceau"
AnyRecord = TypeVar("AnyRecord", bound=Record)


class Study:
    """An open project. Memory changes only after the file has, so nothing unsaved looks saved.

    Records are immutable, so workers are handed records and never the Study.
    """

    def __init__(self, path: Path, *, writable: bool = True, create: bool = False) -> None:
        self.path = path.resolve()
        self.file = ProjectFile(self.path, writable=writable, create=create)
        self.cache = Cache(self.path)
        self.revision = 0
        self.listeners: list[Callable[[Sequence[Change]], None]] = []
        self.undo_stack: list[Edit] = []
        self.redo_stack: list[Edit] = []
        self._records: dict[type, dict[str, Any]] = defaultdict(dict)
        self._lanes: dict[str, dict[tuple[str, int], tuple[Span, ...]]] = defaultdict(dict)
        self._face_blocks: dict[str, dict[int, FaceBlock]] = defaultdict(dict)
        self._current: dict[str, tuple[list[FaceBlock], list[FeatureBlock]]] = {}
        try:
            if self.file.lock.after_crash:
                delete_abandoned_drafts(self.cache.folder, deep=True)
            records, blocks = self.file.load()
            self._remember([Change(None, record) for record in records])
            for block in blocks:
                self._face_blocks[block.track][block.first] = block
            if not self.all(Project):
                made: list[Record] = [Project(), *map(scheme_entry, PRESETS[DEFAULT_PRESET])]
                self.commit("New project", [Change(None, new) for new in made], undoable=False)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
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
    def scheme(self) -> list[SchemeEntry]:
        return sorted(self.all(SchemeEntry), key=lambda entry: entry.au)

    @property
    def tracks(self) -> list[Track]:
        """The tracks of all media that has not been removed, in natural order of name."""
        tracks = [track for track in self.all(Track) if not self.media_of(track).removed]
        return natsorted(tracks, key=lambda track: self.media_of(track).name, alg=ns.IGNORECASE)

    def setting(self, name: str, default: Any) -> Any:
        return next((s.value for s in self.all(Setting) if s.name == name), default)

    def setting_change(self, name: str, value: Any) -> Change:
        known = next((s for s in self.all(Setting) if s.name == name), None)
        return Change(known, replace(known or Setting(name, value), value=value))

    def use_cache_of(self, encoder: object) -> None:
        """Until the setting next changes, or the study is closed."""
        self.cache, self._current = Cache(self.path, encoder), {}

    def media_of(self, track: Track) -> Media:
        return self.get(Media, track.media)

    def subject_of(self, track: Track) -> Subject:
        return self.get(Subject, track.subject)

    def lane(self, track: str, coder: str, au: int) -> tuple[Span, ...]:
        return self._lanes[track].get((coder, au), ())

    def spans(self, track: str, coder: str | None = None) -> list[Span]:
        """One coder's codes on a track, or else everyone's."""
        lanes = self._lanes[track].items()
        return [span for (owner, _), lane in lanes if coder in (None, owner) for span in lane]

    def locate(self, media: Media) -> Path:
        return places.locate(self.path, media)

    def frame_index(self, media: Media) -> MediaIndex:
        stored = self.file.frames(media.uuid)
        seek = dict(stored.arrays)
        times = seek.pop("times")
        kind = cast(Any, media.kind)
        files = tuple(stored.files)
        return MediaIndex(kind, media.fingerprint, media.width, media.height, times, seek, files)

    def feature_blocks(self, track: str) -> list[FeatureBlock]:
        """Where the features of each tracked block belong; they may not be there yet."""
        return self._current_blocks(track)[1]

    def anchors(self, track: str) -> Anchors:
        own = (anchor for anchor in self.all(Anchor) if anchor.track == track)
        known = self._records[Track].get(track)
        return Anchors(own, stills=known is not None and self.media_of(known).stills)

    def saved_boxes(self, track: str) -> dict[int, tuple[FaceBlock, NDArray[np.float32]]]:
        """Each saved block by its first frame, including those that an anchor has outdated."""
        return self.box_reader(track)()

    def box_reader(
        self, track: str
    ) -> Callable[[], dict[int, tuple[FaceBlock, NDArray[np.float32]]]]:
        """`saved_boxes`, as a job for any thread."""
        blocks = dict(self._face_blocks[track])

        def read() -> dict[int, tuple[FaceBlock, NDArray[np.float32]]]:
            rows = {FaceBlock.checksum_of(boxes): boxes for boxes in self.file.boxes(track)}
            return {n: (b, rows[b.checksum]) for n, b in blocks.items() if b.checksum in rows}

        return read

    def frames_tracked(self, track: Track) -> int:
        """How many frames from the start have boxes, or known gaps, that are up to date."""
        blocks = len(self.feature_blocks(track.uuid))
        return min(blocks * BLOCK_FRAMES, self.media_of(track).frame_count)

    def frames_with_face(self, track: Track) -> int:
        return sum(block.faces for block in self._current_blocks(track.uuid)[0])

    def finder_of(self, track: Track) -> str | None:
        blocks = self._current_blocks(track.uuid)[0]
        return ", ".join(dict.fromkeys(block.finder for block in blocks)) or None

    def frames_analysed(self, track: Track) -> int:
        frame_count = self.media_of(track).frame_count
        cached = (block for block in self.feature_blocks(track.uuid) if block.path.exists())
        return sum(min(BLOCK_FRAMES, frame_count - block.first) for block in cached)

    def is_analysed(self, track: Track) -> bool:
        return self.frames_analysed(track) == self.media_of(track).frame_count

    def save_boxes(self, track: str, first: int, finder: str, boxes: NDArray[np.float32]) -> None:
        """Boxes from a job that began before the track's anchors last changed are dropped."""
        rows, stamp = unstamped(boxes)
        if track in self._records[Track] and stamp == self.anchors(track).stamp(first):
            self._face_blocks[track][first] = self.file.save_boxes(
                track, first, finder, rows, stamp
            )
            self._current.pop(track, None)

    def _current_blocks(self, track: str) -> tuple[list[FaceBlock], list[FeatureBlock]]:
        """The blocks up to the first that is missing or outdated."""
        if track not in self._current:
            anchors = self.anchors(track)
            saved = self._face_blocks[track].items()
            current = {n: block for n, block in saved if block.stamp == anchors.stamp(n)}
            boxes = [current[n] for n in takewhile(current.__contains__, count(0, BLOCK_FRAMES))]
            features = [self.cache.feature_block(track, boxes, n) for n in range(len(boxes))]
            self._current[track] = boxes, features
        return self._current[track]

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
        coder = next((c.record.coder for c in changes if isinstance(c.record, Span)), None)
        coder = coder or (self.project.coder if self.all(Project) else None)
        uuid = self.file.commit(description, changes, coder=coder, frames=frames)
        if undoable:
            # Undo leaves people in place: the log and later edits refer to them.
            undone = [c for c in changes if c.before or not isinstance(c.after, Coder | Subject)]
            self.undo_stack.append(Edit(uuid, description, undone))
            self.redo_stack.clear()
        self._remember(changes)

    def alter(self, description: str, record: Record, **fields: Any) -> None:
        self.commit(description, [Change(record, replace(record, **fields))])

    def undo(self) -> Edit | None:
        return self._revert("Undo", self.undo_stack, self.redo_stack)

    def redo(self) -> Edit | None:
        return self._revert("Redo", self.redo_stack, self.undo_stack)

    def _revert(self, verb: str, source: list[Edit], target: list[Edit]) -> Edit | None:
        """Undoing is a new edit, so the log only grows and copies can be merged."""
        if not source:
            return None
        edit = source[-1]
        changes = edit.reversal(self._records)
        uuid = self.file.commit(
            f"{verb}: {edit.description}", changes, coder=self.project.coder, reverts=edit.uuid
        )
        source.pop()
        target.append(Edit(uuid, edit.description, changes))
        self._remember(changes)
        return edit

    def _remember(self, changes: Sequence[Change]) -> None:
        touched: dict[tuple[str, str, int], set[str]] = defaultdict(set)
        for change in changes:
            records = self._records[type(change.record)]
            if change.after is None:
                del records[change.record.uuid]
            else:
                records[change.after.uuid] = change.after
            if isinstance(change.record, Setting) and change.record.name == "encoder":
                self.use_cache_of(self.setting("encoder", None))
            if isinstance(change.record, Anchor):
                self._current.pop(change.record.track, None)
            if isinstance(change.before, Track) and change.after is None:
                self._face_blocks.pop(change.before.uuid, None)
                self._current.pop(change.before.uuid, None)
                self.cache.forget(change.before.uuid)
            for span in (change.before, change.after):
                if isinstance(span, Span):
                    touched[span.track, span.coder, span.au].add(span.uuid)
        for lane, uuids in touched.items():
            track, coder, au = lane
            uuids.update(span.uuid for span in self.lane(*lane))
            spans = filter(None, map(self._records[Span].get, uuids))
            self._lanes[track][coder, au] = tuple(
                in_order(span for span in spans if (span.track, span.coder, span.au) == lane)
            )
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
