"""The faces that basis images are fitted on: an equal share for each subject, class and stretch."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import NEUTRAL, is_au
from faceau_gui.facs.labels import Labels
from faceau_gui.facs.rules import VISIBILITY, is_facial_action, masking_events
from faceau_gui.facs.spans import State
from faceau_gui.learning.bases.mean_face import Images
from faceau_gui.learning.features.examples import evenly
from faceau_gui.progress import Progress
from faceau_gui.study.faces.blocks import BLOCK_FRAMES
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, covered
from faceau_gui.tools.explore.basis_faces import read_faces

UNKNOWN, REST = -1, 0
_FACES, _MOST_SUBJECTS, _COMBINATIONS = 900, 120, 6
_LEAST_PER_CLASS, _USUAL_PER_CLASS, _RESTING = 3, 32, 8

Classes = NDArray[np.int8]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    """One subject's faces, each from one of the study's stretches."""

    places: list[tuple[str, int]]  # track and frame
    stretches: Rows
    faces: Images
    points: Images


def coded_aus(snapshot: Snapshot) -> list[int]:
    """The scheme's AUs that have an event."""
    present = {s.au for item in snapshot.tracks for s in item.spans if s.state is State.PRESENT}
    return [au for au in snapshot.aus if au in present and au != NEUTRAL and is_au(au)]


class CodedFaces:
    """A study's analysed frames, cut into stretches on which no code changes. A still is its own.

    The arrays have a row for each stretch. `labels` has a column for each of `aus`, and `hidden`
    one for each visibility code.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.aus, self._items = coded_aus(snapshot), snapshot.tracks
        self._actions = np.array([is_facial_action(au) for au in self.aus], bool)
        self._read: dict[tuple[int, int], tuple[Images, Images] | None] = {}
        width = len(self.aus)
        parts = [self._cut(number, item) for number, item in enumerate(self._items)]
        table = np.vstack([np.zeros((0, 3 + width + len(VISIBILITY)), np.int64), *parts])
        self._tracks, self._firsts, self.lengths = table[:, :3].T
        self.labels: Labels = table[:, 3 : 3 + width].astype(np.int8)
        self.hidden: NDArray[np.bool_] = table[:, 3 + width :] > 0
        subjects = [item.track.subject for item in self._items]
        self.subjects: Rows = np.array(list(map(subjects.index, subjects)), np.intp)[self._tracks]
        self._stills = np.array([item.media.stills for item in self._items], bool)[self._tracks]

    def classify(self, au: int | None) -> tuple[list[str], Classes]:
        """The classes' names and each stretch's class, for an AU or the commonest combinations.

        A combination counts only where all of its AUs are known. REST is the one with fewest AUs.
        """
        if au is not None:
            own = self.labels[:, self.aus.index(au)] if au in self.aus else 0 * self.lengths
            return ["absent", "present"], np.array([UNKNOWN, 1, REST], np.int8)[own]
        shown = [
            tuple(np.compress(row > 0, self.aus).tolist())
            if row.all() and not hidden.any()
            else None
            for row, hidden in zip(self.labels, self.hidden, strict=True)
        ]
        counts = Counter[tuple[int, ...]]()
        for combination, length in zip(shown, self.lengths.tolist(), strict=True):
            if combination is not None:
                counts[combination] += length
        chosen = sorted((each for each, _ in counts.most_common(_COMBINATIONS)), key=len)
        classes = [chosen.index(each) if each in chosen else UNKNOWN for each in shown]
        return ["+".join(map(str, each)) or "none" for each in chosen], np.array(classes, np.int8)

    def events(self, classes: Classes) -> Rows:
        """A number for each stretch, which those that continue one class without a break share."""
        follows = (np.diff(self._firsts) == self.lengths[:-1]) & (np.diff(self._tracks) == 0)
        return np.cumsum(np.r_[True, ~follows | self._stills[1:] | (np.diff(classes) != 0)])

    def groups(self, classes: Classes) -> list[Rows]:
        """Each subject's stretches, those who are coded both ways first.

        Comparing people with themselves shows action. Only if nobody can be, all are taken as one.
        """
        known = np.flatnonzero(classes > UNKNOWN)
        own = [known[self.subjects[known] == each] for each in dict.fromkeys(self.subjects[known])]
        both = [rows for rows in own if compares(classes[rows])]
        if not both:
            return [known] if compares(classes[known]) else []
        # The rest show what the other AUs look like without this one.
        more = [r for r in own if not compares(classes[r]) and np.ptp(self.labels[r], axis=0).any()]
        both = [both[n] for n in evenly(np.arange(len(both)), _MOST_SUBJECTS)]
        return both + more[: _MOST_SUBJECTS - len(both)]

    def draw(self, groups: Sequence[Rows], classes: Classes, progress: Progress) -> list[Sample]:
        """Faces of each class. At REST, those count most whose codes are like an active face's."""
        if not groups:
            return []
        active = np.unique(self.labels[classes > REST] > 0, axis=0).astype(np.float32)
        shown = (self.labels > 0).astype(np.float32)
        apart = (shown @ (1 - active.T) + (1 - shown) @ active.T).min(1)
        weights = 1 / np.maximum(apart, 1)
        share = _FACES // sum(len(np.unique(classes[rows])) for rows in groups)
        samples = []
        for done, rows in enumerate(groups):
            progress("Reading faces", done, len(groups))
            picks = []
            for kind in np.unique(classes[rows]):
                own = rows[classes[rows] == kind]
                count = min(max(share, _LEAST_PER_CLASS), max(len(own), _USUAL_PER_CLASS))
                picks += self.spread(own, count, weights[own])
            samples.append(self.read(picks))
        return samples

    def at_rest(self, rows: Rows) -> Sample:
        """Faces in full view that have an AU coded absent, and none present."""
        labels = self.labels[rows][:, self._actions]
        resting = (labels < 0).any(1) & ~(labels > 0).any(1) & ~self.hidden[rows].any(1)
        return self.read(self.spread(rows[resting], _RESTING))

    def spread(
        self, rows: Rows, count: int, weights: NDArray[np.floating] | None = None
    ) -> list[tuple[int, int]]:
        """Up to `count` distinct frames, each with its stretch, which share them by weight."""
        if self.lengths[rows].sum() <= count:
            return [(r, self._firsts[r] + n) for r in rows for n in range(self.lengths[r])]
        # Short stretches are mostly the edges of events, where the codes are least sure.
        sizes = np.sqrt(self.lengths[rows].clip(max=25)) * (1 if weights is None else weights)
        places = np.interp(
            (np.arange(count) + 0.5) / count * sizes.sum(),
            np.r_[0, sizes.cumsum()],
            np.arange(len(rows) + 1),
        )
        chosen = rows[places.astype(int)]
        offsets = self.lengths[chosen] * (0.1 + 0.8 * (places % 1))
        frames = self._firsts[chosen] + offsets.astype(int)
        return list(dict.fromkeys(zip(chosen.tolist(), frames.tolist(), strict=True)))

    def read(self, picks: Sequence[tuple[int, int]]) -> Sample:
        """Those that have a face. They are remembered, as several AUs draw the same ones."""
        keys = [(int(self._tracks[row]), int(frame)) for row, frame in picks]
        wanted = defaultdict(list)
        for track, frame in set(keys) - set(self._read):
            wanted[track, frame - frame % BLOCK_FRAMES].append(frame)
        for (track, first), frames in wanted.items():
            item = self._items[track]
            block = next(block for block in item.blocks if block.first == first)
            faces = read_faces(block, frames, stills=item.media.stills)
            self._read |= {(track, frame): faces.get(frame) for frame in frames}
        found = [
            (key, row, face)
            for key, (row, _) in zip(keys, picks, strict=True)
            if (face := self._read[key])
        ]
        return Sample(
            [(self._items[track].track.uuid, frame) for (track, frame), _, _ in found],
            np.array([row for _, row, _ in found], np.intp),
            np.array([face for _, _, (face, _) in found], np.float32),
            np.array([points for _, _, (_, points) in found], np.float32),
        )

    def _cut(self, number: int, item: TrackSnapshot) -> NDArray[np.int64]:
        """Rows of track, first frame, length, the labels, and what is hidden."""
        frames, labels = item.media.frame_count, item.labels(self.aus)
        neutral = item.labels([NEUTRAL])[:, 0] > 0
        if item.track.neutral_frame is not None:
            neutral[item.track.neutral_frame] = True
        masks = masking_events(item.spans)
        hidden = [covered((mask for mask in masks if mask.au == au), frames) for au in VISIBILITY]
        labels[(neutral & ~np.any(hidden, axis=0))[:, None] & self._actions & (labels == 0)] = -1
        analysed = np.zeros(frames, bool)
        for block in item.cached_blocks():
            analysed[block.first : block.first + BLOCK_FRAMES] = block.has_faces
        rows = np.column_stack([labels, *hidden, analysed])
        firsts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(1) | item.media.stills])
        table = np.column_stack(
            [0 * firsts + number, firsts, np.diff(firsts, append=frames), rows[firsts, :-1]]
        )
        return table[analysed[firsts]]


def compares(classes: Classes) -> bool:
    return bool((classes == REST).any() and (classes > REST).any())
