"""From a snapshot of the study to suggestions."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import NEUTRAL
from faceau_gui.facs.labels import Labels
from faceau_gui.learning.examples import TrackData, TrackFeatures, labelled_runs
from faceau_gui.progress import Progress, silent
from faceau_gui.study.queries import Query
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.study.suggestions import Readiness, Suggestions

if TYPE_CHECKING:
    from faceau_gui.study.feature_bank import FeatureBank


class Trainer:
    """Keep one for a study, and use it from one thread: later fits reuse its features."""

    def __init__(self) -> None:
        self._bank: FeatureBank | None = None
        self._latest = Suggestions()

    def train(self, snapshot: Snapshot, progress: Progress = silent) -> Suggestions:
        self._latest = self._fit(snapshot, progress)
        return self._latest

    def queries(self, snapshot: Snapshot, count: int, progress: Progress = silent) -> list[Query]:
        found = []
        features = self._features(snapshot, progress)
        for item in (item for item in snapshot.tracks if item.track.uuid in features):
            unknown = item.labels(snapshot.aus) == 0
            for aside in (*item.audits, *item.skips):
                unknown[aside.first : aside.last + 1] = False
            unknown &= features[item.track.uuid].has_face[:, None]
            size = 1 if item.media.stills else 12
            for first in range(0, len(unknown) - size + 1, 3 * size):
                aus = np.array(snapshot.aus)[unknown[first : first + size].all(0)].tolist()
                clip = first + size // 2, first, first + size - 1
                found += [Query(item.track.uuid, *clip, aus, "Not coded yet")] if aus else []
        return found[:: max(1, len(found) // max(count, 1))][:count]

    def doubts(self, snapshot: Snapshot, coder: str, progress: Progress = silent) -> list[Query]:
        return []

    def similar(
        self,
        snapshot: Snapshot,
        track: str,
        frame: int,
        au: int,
        count: int,
        progress: Progress = silent,
    ) -> list[Query]:
        return self.suggested(snapshot, au, count, progress)

    def suggested(
        self, snapshot: Snapshot, au: int, count: int, progress: Progress = silent
    ) -> list[Query]:
        events = [
            (item.track.uuid, event)
            for item in snapshot.tracks
            for event in self._latest.for_track(item.track.uuid, item.spans).events.get(au, ())
        ]
        events.sort(key=lambda pair: -pair[1].confidence)
        return [
            Query(track, e.apex, e.first, e.last, [au], f"{e.confidence:.0%} sure")
            for track, e in events[:count]
        ]

    def _fit(self, snapshot: Snapshot, progress: Progress) -> Suggestions:
        aus = snapshot.aus
        items = {item.track.uuid: item for item in snapshot.tracks}
        labels = {track: item.labels(aus) for track, item in items.items()}
        coded = _count_runs(items, labels, len(aus))
        features = self._features(snapshot, progress) if coded.all(1).any() else {}
        usable = {
            track: _usable(items[track], labels[track], found) for track, found in features.items()
        }
        counts = np.hstack([coded, _count_runs(items, usable, len(aus))]).tolist()
        readiness = {au: Readiness(*row) for au, row in zip(aus, counts, strict=True)}
        columns = [column for column, au in enumerate(aus) if readiness[au].learnable]
        if not columns:
            return Suggestions(snapshot.revision, readiness)

        from faceau_gui.learning.model import AUModel

        tracks = {
            track: _track_data(items[track], usable[track][:, columns], found)
            for track, found in features.items()
        }
        model = AUModel([snapshot.scheme[column].region for column in columns])
        model.fit(tracks, progress)
        return Suggestions(
            snapshot.revision,
            readiness,
            [aus[column] for column in columns],
            lambda track: model.predict_proba(track) if track in tracks else None,
        )

    def _features(self, snapshot: Snapshot, progress: Progress) -> dict[str, TrackFeatures]:
        # torch takes seconds to import, so it waits until there is something to learn.
        from faceau_gui.study.feature_bank import FeatureBank

        self._bank = self._bank or FeatureBank()
        return self._bank.features(snapshot, progress)


def _usable(item: TrackSnapshot, labels: Labels, features: TrackFeatures) -> Labels:
    usable = labels * features.has_face[:, None]
    for audit in item.audits:
        usable[audit.first : audit.last + 1] = 0
    return usable


def _track_data(item: TrackSnapshot, labels: Labels, features: TrackFeatures) -> TrackData:
    chosen = item.track.neutral_frame
    if chosen is not None and features.has_face[chosen]:
        neutral = np.array([chosen])
    else:
        neutral = np.flatnonzero(_usable(item, item.labels([NEUTRAL]), features)[:, 0] > 0)
    fps = None if item.media.stills else item.media.fps
    return TrackData(item.track.subject, features, labels, neutral, fps)


def _count_runs(
    items: dict[str, TrackSnapshot], labels: dict[str, Labels], aus: int
) -> NDArray[np.int64]:
    """AUs × (present, absent)."""
    counts = np.zeros((aus, 2), np.int64)
    for track, matrix in labels.items():
        for column, lane in enumerate(matrix.T):
            values = lane[labelled_runs(lane, items[track].media.stills)[0]]
            counts[column] += (values > 0).sum(), (values < 0).sum()
    return counts
