"""A track's codes in the form that the learner takes."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import Labels
from faceau_gui.facs.spans import Span, State
from faceau_gui.learning.features.examples import (
    Frames,
    TrackData,
    TrackFeatures,
    count_runs,
    label_runs,
)
from faceau_gui.study.snapshot import TrackSnapshot

_SIDES = {"L": 1, "R": -1, "": 0}


class TrainingCodes:
    """What is worked out from one track's codes, kept until they change."""

    def __init__(self, item: TrackSnapshot, aus: Sequence[int], labels: Labels) -> None:
        self.item = item
        self.aus = aus
        self._labels = labels
        self.counts = count_runs(label_runs(self._labels, item.media.stills), len(aus))
        self._data: TrackData | None = None

    def data(self, features: TrackFeatures) -> TrackData:
        """Audits and frames with no face teach nothing."""
        if self._data is None or self._data.features is not features:
            item = self.item
            usable = features.has_face & ~item.audited()
            neutral = item.neutral_faces(features.has_face)
            labels = self._labels * usable[:, None]
            events = graded_events(item.spans, self.aus)
            column, first, last = events.T[:3]
            ends_count = (labels[first, column] > 0) & (labels[last, column] > 0)
            gaps = np.cumsum(~usable)
            events = events[ends_count & (gaps[first] == gaps[last])]
            self._data = TrackData(item.track.subject, features, labels, neutral, item.fps, events)
        return self._data


def graded_events(spans: Sequence[Span], aus: Sequence[int]) -> Frames:
    """The rows of TrackData.graded_events."""
    columns = {au: column for column, au in enumerate(aus)}
    rows = []
    for span in spans:
        if span.state is State.PRESENT and span.au in columns:
            first, side = span.first, _SIDES.get(span.side, 0)
            for grade, frames in groupby(span.intensity or "-"):
                length = len(list(frames)) if len(span.intensity) > 1 else span.length
                number = INTENSITIES.find(grade) + 1
                rows.append((columns[span.au], first, first + length - 1, number, side))
                first += length
    # Sorted, so that the order in which codes were made changes nothing.
    return np.array(sorted(rows), np.int64).reshape(-1, 5)
