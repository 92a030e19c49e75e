"""How far each track's analysis has got: its saved boxes, and where their features are."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain, count, repeat, takewhile
from typing import Any

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Stretch, frame_count
from faceau_gui.media.crops import Boxes
from faceau_gui.store.project_file import ProjectFile
from faceau_gui.store.records import Anchor, Audit, Change, FaceBlock, Media, Setting, Track, Trial
from faceau_gui.study.faces.anchors import Anchors, stamped, unstamped
from faceau_gui.study.faces.blocks import BLOCK_FRAMES, Cache, FeatureBlock
from faceau_gui.study.faces.notes import (
    Note,
    finder_name,
    is_noted,
    labelled,
    notes_of,
    shortfall,
    skips_of,
)
from faceau_gui.study.faces.turned import as_shown
from faceau_gui.study.faces.wanted import KEEP_TO_TRIALS, block_skips, skipped_frames

SavedBoxes = dict[int, tuple[FaceBlock, Boxes]]
"""Each block by its first frame."""


def moves_analysis(change: Change) -> bool:
    """Whether it can change which frames are to be analysed."""
    if isinstance(change.record, Setting):
        return change.record.name == KEEP_TO_TRIALS
    return isinstance(change.record, Trial | Track | Media | Anchor | Audit)


class TrackedFaces:
    """A study's `faces`. They are computed, so they are outside its log and its undo history."""

    def __init__(
        self,
        file: ProjectFile,
        records: Mapping[type, Mapping[str, Any]],
        blocks: Iterable[FaceBlock],
    ) -> None:
        self.cache = Cache(file.path)
        self._file, self._records = file, records
        self._saved: dict[str, dict[int, FaceBlock]] = defaultdict(dict)
        self._current: dict[str, tuple[list[FaceBlock], list[FeatureBlock]]] = {}
        self._skips: dict[str, list[int]] | None = None
        for block in blocks:
            self._saved[block.track][block.first] = block

    def follow(self, change: Change) -> None:
        """Drop whatever an edit has outdated."""
        record = change.record
        if moves_analysis(change):
            self._skips = None
        if isinstance(record, Setting) and record.name == "encoder":
            self.use_cache_of(record.value if change.after else None)
        elif isinstance(record, Anchor):
            self._current.pop(record.track, None)
        elif isinstance(record, Track) and change.after is None:
            self._saved.pop(record.uuid, None)
            self._current.pop(record.uuid, None)
            self.cache.forget(record.uuid)
        elif isinstance(record, Track | Media):
            self._follow_turn(change)

    def use_cache_of(self, encoder: object) -> None:
        """Until the setting next changes, or the study is closed."""
        self.cache, self._current = Cache(self._file.path, encoder, self.cache.turns), {}

    def feature_blocks(self, track: str) -> list[FeatureBlock]:
        """Where the features of each tracked block belong; they may not be there yet."""
        return self._current_blocks(track)[1]

    def anchors(self, track: str) -> Anchors:
        own = self.stored_anchors(track)
        if (known := self._records[Track].get(track)) is None:
            return Anchors(own, stills=False)
        media = self._media_of(known)
        places = as_shown(self._file, media, [a.frame for a in own], [(a.x, a.y) for a in own])
        shown = (replace(a, x=x, y=y) for a, (x, y) in zip(own, places.tolist(), strict=True))
        return Anchors(shown, stills=media.stills, turn=media.turn)

    def stored_anchors(self, track: str) -> list[Anchor]:
        """As the project holds them, which is before any turn."""
        return [anchor for anchor in self._records[Anchor].values() if anchor.track == track]

    def saved_boxes(self, track: str) -> SavedBoxes:
        """Including those that an anchor has outdated."""
        return self.box_reader(track)()

    def box_reader(self, track: str) -> Callable[[], SavedBoxes]:
        """`saved_boxes`, as a job for any thread."""
        blocks = dict(self._saved[track])

        def read() -> SavedBoxes:
            rows = {FaceBlock.checksum_of(boxes): boxes for boxes in self._file.boxes(track)}
            return {n: (b, rows[b.checksum]) for n, b in blocks.items() if b.checksum in rows}

        return read

    def frames_tracked(self, track: Track) -> int:
        """How many frames from the start have boxes, or known gaps, that are up to date."""
        blocks = len(self.feature_blocks(track.uuid))
        return min(blocks * BLOCK_FRAMES, self._media_of(track).frame_count)

    def may_skip(self, track: str) -> list[int]:
        """For each block, the frames that the study has no need of. Empty if it needs them all."""
        if self._skips is None:
            self._skips = self._all_skips()
        return self._skips.get(track, [])

    def skipped(self, track: Track) -> list[Stretch]:
        """The tracked frames that were not looked at, as they lay outside the trials."""
        skips = list(map(skips_of, self._current_blocks(track.uuid)[0]))
        return (
            runs(skipped_frames(skips)[: self._media_of(track).frame_count]) if any(skips) else []
        )

    def frames_not_skipped(self, track: Track) -> int:
        return self._media_of(track).frame_count - frame_count(self.skipped(track))

    def frames_with_face(self, track: Track) -> int:
        return sum(block.faces for block in self._current_blocks(track.uuid)[0])

    def finder_of(self, track: Track) -> str | None:
        blocks = self._current_blocks(track.uuid)[0]
        return ", ".join(dict.fromkeys(map(finder_name, blocks))) or None

    def working_without(self, track: Track) -> str:
        """A sentence on what the track was analysed without, or nothing."""
        return shortfall(self._current_blocks(track.uuid)[0])

    def has_several_faces(self, track: Track) -> bool:
        """Whether analysis has seen another face than the one that it follows."""
        return self._is_noted(track, Note.SEVERAL_FACES)

    def lacks_landmark_model(self, track: Track) -> bool:
        return self._is_noted(track, Note.NO_MODEL)

    def expect_landmarks(self, track: Track) -> None:
        """Features that were made without the landmark model no longer count."""
        for first, (block, rows) in self.saved_boxes(track.uuid).items():
            finder = labelled(
                finder_name(block), notes_of(block) - {Note.NO_MODEL}, skips_of(block)
            )
            if finder != block.finder:
                self.save_boxes(track.uuid, first, finder, stamped(rows, block.stamp))

    def frames_analysed(self, track: Track) -> int:
        """Those of the blocks that need no more work, `skipped` ones included."""
        frame_count = self._media_of(track).frame_count
        allowed = chain(self.may_skip(track.uuid), repeat(0))
        cached = (
            block
            for boxes, block, skips in zip(*self._current_blocks(track.uuid), allowed, strict=False)
            if not skips_of(boxes) & ~skips and block.path.exists()
        )
        return sum(min(BLOCK_FRAMES, frame_count - block.first) for block in cached)

    def is_analysed(self, track: Track) -> bool:
        return self.frames_analysed(track) == self._media_of(track).frame_count

    def save_boxes(self, track: str, first: int, finder: str, boxes: Boxes) -> None:
        """Boxes from a job that began before the track's anchors last changed are dropped."""
        rows, stamp = unstamped(boxes)
        if track in self._records[Track] and stamp == self.anchors(track).stamp(first):
            self._saved[track][first] = self._file.save_boxes(track, first, finder, rows, stamp)
            self._current.pop(track, None)

    def _all_skips(self) -> dict[str, list[int]]:
        settings = self._records[Setting].values()
        if not any(each.name == KEEP_TO_TRIALS and each.value is True for each in settings):
            return {}
        needed, chosen = defaultdict(list), defaultdict(list)
        for trial in self._records[Trial].values():
            needed[trial.media].append((trial.first, trial.last))
        for audit in self._records[Audit].values():
            needed[audit.track].append((audit.first, audit.last))
        for anchor in self._records[Anchor].values():
            chosen[anchor.track].append(anchor.frame)
        for uuid, track in self._records[Track].items():
            chosen[uuid] += [] if track.neutral_frame is None else [track.neutral_frame]
        return {
            uuid: block_skips(self._media_of(track), trials + needed[uuid], chosen[uuid])
            for uuid, track in self._records[Track].items()
            if (trials := needed[track.media])
        }

    def _follow_turn(self, change: Change) -> None:
        """A running job keeps the Cache that it began with, so a new one is made."""
        record = change.record
        if isinstance(record, Track):
            media, tracks = self._records[Media].get(record.media), [record]
        elif any(isinstance(m, Media) and m.turn for m in (change.before, change.after)):
            media = record
            tracks = [t for t in self._records[Track].values() if t.media == record.uuid]
        else:
            return
        turns = {track.uuid: media.turn if media else 0 for track in tracks}
        if any(self.cache.turns.get(track, 0) != turn for track, turn in turns.items()):
            self.cache = Cache(self._file.path, self.cache.encoder, {**self.cache.turns, **turns})
            self._current = {}

    def _is_noted(self, track: Track, note: Note) -> bool:
        """Every track is asked on opening, and working out its current blocks takes a while."""
        saved = self._saved[track.uuid].values()
        return is_noted(saved, note) and is_noted(self._current_blocks(track.uuid)[0], note)

    def _media_of(self, track: Track) -> Media:
        return self._records[Media][track.media]

    def _current_blocks(self, track: str) -> tuple[list[FaceBlock], list[FeatureBlock]]:
        """The blocks up to the first that is missing or outdated."""
        if track not in self._current:
            anchors = self.anchors(track)
            saved = self._saved[track].items()
            current = {n: block for n, block in saved if block.stamp == anchors.stamp(n)}
            boxes = [current[n] for n in takewhile(current.__contains__, count(0, BLOCK_FRAMES))]
            features = [self.cache.feature_block(track, boxes, n) for n in range(len(boxes))]
            self._current[track] = boxes, features
        return self._current[track]
