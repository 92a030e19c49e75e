"""Where an AU lives in the face: a GDONTF fit on the study's coded frames."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.examples import evenly, labelled_runs
from faceau_gui.progress import Progress, silent
from faceau_gui.study.cache import BLOCK_FRAMES, FeatureBlock
from faceau_gui.study.snapshot import Snapshot

_PER_CLASS = 120
_PER_RUN = 6

Image = NDArray[np.float32]
_Pick = tuple[str, FeatureBlock, int]  # subject, block, frame


@dataclass(frozen=True)
class BasisImages:
    """Bases, best first. `separation` is d′: above 0 where the face brightens with the AU."""

    au: int
    mean_face: Image
    bases: Image
    separation: NDArray[np.floating]
    present: int
    absent: int


def fit_basis_images(
    snapshot: Snapshot, au: int, progress: Progress = silent
) -> BasisImages | None:
    """None until the AU is coded both present and absent on analysed faces."""
    faces: dict[str, tuple[list[Image], list[Image]]] = defaultdict(lambda: ([], []))
    for present, picks in enumerate(_pick_frames(snapshot, au)):
        for subject, block, frame in picks:
            progress("Fitting basis images", 0, 0)
            if (face := _face(block, frame)) is not None:
                faces[subject][present].append(face)
    # Comparing each person with themself shows action; comparing people would show identity.
    groups = [pair for pair in faces.values() if all(pair)]
    groups = groups or [
        (
            [f for pair in faces.values() for f in pair[0]],
            [f for pair in faces.values() for f in pair[1]],
        )
    ]
    if not all(groups[0]):
        return None
    resting = [np.mean(absent, axis=0) for absent, _ in groups]
    mean_face = np.mean(resting, axis=0)
    samples = np.concatenate(
        [np.stack(a + p) - own + mean_face for (a, p), own in zip(groups, resting, strict=True)]
    ).clip(0, None)
    classes = np.concatenate([np.repeat([0, 1], [len(a), len(p)]) for a, p in groups])

    from faceau_gui.learning.gdontf import GDONTF

    model = GDONTF().fit(samples, classes, progress)
    features = model.transform(samples)
    without, with_au = features[classes == 0], features[classes == 1]
    spread = np.sqrt((without.var(0) + with_au.var(0)) / 2 + 0.01 * features.var(0).mean() + 1e-12)
    separation = (with_au.mean(0) - without.mean(0)) / spread
    order = np.argsort(-np.abs(separation))
    bases = model.bases_[order].astype(np.float32)
    return BasisImages(au, mean_face, bases, separation[order], len(with_au), len(without))


def _pick_frames(snapshot: Snapshot, au: int) -> list[list[_Pick]]:
    """A few frames from every absent run, then from every present run."""
    picks: tuple[list[_Pick], list[_Pick]] = ([], [])
    for item in snapshot.tracks:
        labels = item.labels([au])[:, 0]
        if not labels.any():
            continue
        blocks = {block.first: block for block in item.cached_blocks() if block.has_faces}
        for first, length in zip(*labelled_runs(labels, item.media.stills), strict=True):
            inside = first + (np.arange(count := min(length, _PER_RUN)) + 0.5) * length // count
            for frame in inside.astype(int).tolist():
                if block := blocks.get(frame - frame % BLOCK_FRAMES):
                    picks[int(labels[first] > 0)].append((item.track.subject, block, frame))
    return [[found[i] for i in evenly(np.arange(len(found)), _PER_CLASS)] for found in picks]


def _face(block: FeatureBlock, frame: int) -> Image | None:
    """The frame's thumbnail, scaled to a common brightness so that lighting counts for little."""
    face = block.thumbnail(frame)
    return None if face is None else face / max(float(face.mean()), 1.0) / 2
