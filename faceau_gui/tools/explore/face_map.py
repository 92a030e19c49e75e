"""A sample of faces laid out by t-SNE, from their pixels and from the learner's features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from faceau_gui.analysis.cache import read_block
from faceau_gui.formats.numbers import number_cells
from faceau_gui.formats.table import guard_formula
from faceau_gui.learning.features.examples import Frames, TrackData, sample_frames
from faceau_gui.learning.priors.inference import Array, sigmoid
from faceau_gui.learning.tsne import embed
from faceau_gui.progress import Progress, silent
from faceau_gui.study.faces.blocks import BLOCK_FRAMES
from faceau_gui.study.snapshot import TrackSnapshot
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.explore.charts import Table
from faceau_gui.tools.explore.scope import Scope

MOST_FACES, LEAST_FACES = 800, 10
PIXELS, LEARNED = "Raw pixels", "Learned features"


@dataclass(frozen=True)
class FaceMap:
    """`tracks` (positions in `scope.tracks`), `frames`, `faces` and each layout have a row a face.

    `labels` and `uncertainty` are for `au`, and are filled in by `coloured`.
    """

    scope: Scope
    tracks: Frames
    frames: Frames
    faces: NDArray[np.uint8]
    layouts: Mapping[str, Array]
    au: int | None = None
    labels: NDArray[np.int8] | None = None
    uncertainty: NDArray[np.float64] | None = None

    @property
    def subjects(self) -> list[str]:
        return [self.scope.subjects[number] for number in self.tracks.tolist()]

    def coloured(
        self, scope: Scope, au: int | None, suggestions: Suggestions | None, progress: Progress
    ) -> "FaceMap":
        """`scope` has the same tracks, with the latest codes. Uncertainty is 1 − |2p − 1|."""
        labels, uncertainty = np.zeros(len(self.frames), np.int8), np.full(len(self.frames), np.nan)
        for number, item in enumerate(scope.tracks if au is not None else ()):
            progress("Colouring the map", number, len(scope.tracks))
            own = self.tracks == number
            frames = self.frames[own]
            labels[own] = scope.coded(item).labels([au or 0])[frames, 0]
            learned = suggestions and au in suggestions.aus and len(frames)
            if suggestions and learned and (found := suggestions.predict(item.track.uuid)):
                chance = sigmoid(found.logits[frames, suggestions.aus.index(au or 0)])
                # Audits are coded blind.
                uncertainty[own] = np.where(item.audited()[frames], np.nan, 1 - abs(2 * chance - 1))
        return replace(self, scope=scope, au=au, labels=labels, uncertainty=uncertainty)

    def clip(self, face: int) -> Query:
        track, frame = self.scope.tracks[self.tracks[face]].track.uuid, int(self.frames[face])
        return Query(track, frame, frame, frame, [], "Chosen on the map")

    def table(self) -> Table:
        assert self.labels is not None and self.uncertainty is not None
        columns: dict[str, Sequence[object]] = {
            "media": [guard_formula(self.scope.tracks[n].media.name) for n in self.tracks.tolist()],
            "subject": list(map(guard_formula, self.subjects)),
            "frame": self.frames.tolist(),
        }
        for name, layout in self.layouts.items():
            stem = "pixels" if name == PIXELS else "learned"
            columns |= {
                f"{stem}_{axis}": number_cells(v) for axis, v in zip("xy", layout.T, strict=True)
            }
        if self.au is not None:
            columns[f"AU{self.au}"] = np.array(["", "1", "0"])[self.labels].tolist()
        if np.isfinite(self.uncertainty).any():
            columns["uncertainty"] = number_cells(self.uncertainty)
        return list(columns), zip(*columns.values(), strict=True)


def lay_out(
    scope: Scope,
    regions: Sequence[str],
    data: Mapping[str, TrackData],
    progress: Progress = silent,
) -> FaceMap | None:
    """`data` and `regions` are what the model is fitted to; with no data, only pixels are mapped.

    None while too few faces have been analysed.
    """
    sample = list(_sample(scope.tracks, progress))
    if sum(len(frames) for _, frames, _ in sample) < LEAST_FACES:
        return None
    tracks, frames, faces = map(np.concatenate, zip(*sample, strict=True))
    features = {PIXELS: faces.astype(np.float32)}
    uuids = [scope.tracks[number].track.uuid for number in tracks.tolist()]
    if regions and set(uuids) <= set(data):
        from faceau_gui.learning.classifiers.model import AUModel

        model = AUModel(regions, prior="off").fit(data, progress)
        features[LEARNED] = model.space_.at(np.array([model.numbers_[u] for u in uuids]), frames)
    layouts = {name: embed(rows, progress) for name, rows in features.items()}
    return FaceMap(scope, tracks, frames, faces, layouts)


def _sample(
    items: Sequence[TrackSnapshot], progress: Progress
) -> Iterator[tuple[Frames, Frames, NDArray[np.uint8]]]:
    """An equal share of each track, evenly in time, moved to the nearest embedded frames."""
    blocks = [{b.first: b for b in item.cached_blocks() if b.has_faces} for item in items]
    frames = [np.arange(item.media.frame_count) for item in items]
    frames = [
        own[np.isin(own - own % BLOCK_FRAMES, list(cached))]
        for own, cached in zip(frames, blocks, strict=True)
    ]
    if not any(blocks):
        return
    tracks, wanted = sample_frames(frames, MOST_FACES, 1)
    starts = wanted - wanted % BLOCK_FRAMES
    places = np.unique(np.c_[tracks, starts], axis=0).tolist()
    for done, (number, start) in enumerate(places):
        progress("Reading faces", done, len(places))
        keyframes, faces = read_block(blocks[number][start], "keyframes", "thumbnails")
        own = wanted[(tracks == number) & (starts == start)]
        if len(keyframes):
            rows = np.unique(abs(own[:, None] - keyframes).argmin(1))
            yield np.full(len(rows), number), keyframes[rows], faces[rows]
