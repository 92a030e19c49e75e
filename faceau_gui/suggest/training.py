"""From a snapshot of the study to suggestions and queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from faceau_gui.analysis.cache import CacheMiss
from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Labels
from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.learning.classifiers.saved import SavedModel
from faceau_gui.learning.features.examples import TrackData, TrackFeatures, count_runs
from faceau_gui.learning.features.last_scan import LastScan
from faceau_gui.progress import Progress, silent
from faceau_gui.study.faces.blocks import FeatureBlock
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.suggest import gallery, queries, second_look
from faceau_gui.suggest.features.measures import StudyMeasures
from faceau_gui.suggest.fit import Fit
from faceau_gui.suggest.per_track import PerTrack, Same
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.suggesters.start import Start, Suggesters
from faceau_gui.suggest.suggestions import Readiness, Suggestions
from faceau_gui.suggest.training_codes import TrainingCodes

if TYPE_CHECKING:
    from faceau_gui.learning.classifiers.model import AUModel
    from faceau_gui.suggest.features.bank import FeatureBank


class Trainer:
    """Keep one for a study, and use it from one thread: later fits reuse its features.

    A fit depends only on its snapshot, never on earlier fits. The questions below are answered
    by the latest fit, and respect the codes of the snapshot that they are given.
    """

    def __init__(self) -> None:
        self._bank: FeatureBank | None = None
        self._suggesters, self._measures = Suggesters(), StudyMeasures()
        self._sharing = Lock()  # those two, with forks
        self._blocks: dict[str, Sequence[FeatureBlock]] = {}
        self._labels: PerTrack[Labels] = PerTrack()
        self._codes: PerTrack[TrainingCodes] = PerTrack()
        self._features: PerTrack[TrackFeatures] = PerTrack()
        self._fit: Fit | None = None
        self._last_scan = LastScan()

    def fork(self) -> Self:
        """A trainer for another thread, which need not read the study again. Call it from any."""
        twin = copy(self)
        twin._bank = twin._bank and twin._bank.fork()
        twin._codes, twin._features, twin._fit = self._codes.copy(), self._features.copy(), None
        twin._labels = self._labels.copy()
        return twin

    def prepare(
        self, track: str | None = None, most: int | None = None, progress: Progress = silent
    ) -> bool:
        """Reduce `most` of the blocks that a fit of a large study left, of one track or of any.

        Predicting a track would do that too, but cannot be cancelled. False once none is left.
        """
        return bool(self._bank and self._bank.prepare(track, most, progress))

    def train(self, snapshot: Snapshot, progress: Progress = silent) -> Suggestions:
        aus = snapshot.aus
        coded, usable = np.zeros((2, len(aus), 2), np.int64)
        with self._cached(snapshot) as cached:
            start, codes = self._start(cached, progress), self._training_codes(cached)
            for own in codes.values():
                coded += own.counts
            wanted = snapshot.starting_model or coded.any()
            tracks = self._tracks(cached, start, progress) if wanted else {}
        for track in tracks.values():
            usable += count_runs(track.runs, len(aus))
        sources = {**start.awaited, **start.sources}
        readiness = {
            au: replace(Readiness(*row), source=sources.get(au, ""))
            for au, row in zip(aus, np.hstack([coded, usable]).tolist(), strict=True)
        }
        learned = tracks and (snapshot.starting_model or any(r.learned for r in readiness.values()))
        model = self.model(snapshot).fit(tracks, progress) if learned else None
        fit = self._fit = Fit(aus, start, model, snapshot.tracks)
        return Suggestions(snapshot.revision, readiness, fit.predict, fit.decoder, snapshot.tracks)

    def tracks(self, snapshot: Snapshot, progress: Progress = silent) -> dict[str, TrackData]:
        """What AUModel is fitted to: the tracks with a face, and a label column for each AU."""
        with self._cached(snapshot) as cached:
            return self._tracks(cached, self._start(cached, progress), progress)

    def model(self, snapshot: Snapshot, **settings: Any) -> "AUModel":
        """The study's model, not yet fitted. `tracks` comes first, as it pre-trains the network."""
        from faceau_gui.learning.classifiers.model import AUModel
        from faceau_gui.learning.classifiers.transfer import LoadedModel

        saved = snapshot.starting_model
        return AUModel(
            [entry.region for entry in snapshot.scheme],
            prior=snapshot.prior,
            network=self._bank.network if self._bank else None,
            habits=LoadedModel(saved).habits(snapshot.aus) if saved else None,
            last_scan=self._last_scan,
            **settings,
        )

    def saved_model(self, snapshot: Snapshot, progress: Progress = silent) -> SavedModel:
        """A fit for other studies, so it sees only the encoder's features, which they all have."""
        with ONE_IMPORT_AT_A_TIME:
            from faceau_gui.learning.classifiers.transfer import saved_from

        tracks = self.tracks(snapshot, progress) if snapshot.aus else {}
        model = self.model(snapshot, portable=True).fit(tracks, progress) if tracks else None
        if model is None or self._bank is None or not len(model.columns_):
            raise FaceauError("There is no model to save yet: no AU is coded present and absent")
        return saved_from(model, snapshot.aus, self._bank.projection, snapshot.encoder)

    def queries(self, snapshot: Snapshot, count: int, progress: Progress = silent) -> list[Query]:
        """The uncoded clips that would teach the model most, best first."""
        fit = self._latest(snapshot, progress)
        return queries.choose(fit, snapshot, count, progress) if fit else []

    def second_look(
        self, snapshot: Snapshot, coder: str, progress: Progress = silent
    ) -> list[Query]:
        """The codes of `coder` (a UUID) that deserve a second look, worst first."""
        fit = self._latest(snapshot, progress)
        return second_look.find(fit, snapshot, coder, progress) if fit else []

    def similar(
        self,
        snapshot: Snapshot,
        track: str,
        frame: int,
        au: int,
        count: int,
        progress: Progress = silent,
    ) -> list[Query]:
        """The uncoded stretches most like one face in the region of `au`."""
        fit = self._latest(snapshot, progress)
        return gallery.similar(fit, snapshot, track, frame, au, count, progress) if fit else []

    def suggested(
        self, snapshot: Snapshot, au: int, count: int, progress: Progress = silent
    ) -> list[Query]:
        """The suggested events of one AU across the study, most confident first."""
        fit = self._latest(snapshot, progress)
        return gallery.suggested(fit, snapshot, au, count, progress) if fit else []

    def _latest(self, snapshot: Snapshot, progress: Progress) -> Fit | None:
        """Questions need the features even when there was nothing to learn.

        While training is paused, analysis may replace the blocks that the last fit reads.
        """
        fit = self._fit
        if not (fit and fit.model and fit.aus == snapshot.aus) or self._missed:
            with self._cached(snapshot) as cached:
                start = self._start(cached, progress)
                tracks = self._tracks(cached, start, progress) if snapshot.aus else {}
            model = self.model(snapshot).fit(tracks, progress) if tracks else None
            self._fit = Fit(snapshot.aus, start, model, snapshot.tracks) if model else None
        return self._fit

    @property
    def _missed(self) -> bool:
        return self._bank is not None and self._bank.missed

    @contextmanager
    def _cached(self, snapshot: Snapshot) -> Iterator[Snapshot]:
        """The snapshot with only the blocks that are in the cache.

        Asking the disk about every block would slow each fit, most of all on a network, so a
        whole track is trusted until a block is missed.
        """
        known = {} if self._missed else self._blocks

        def cached(item: TrackSnapshot) -> TrackSnapshot:
            whole = known.get(item.track.uuid) == item.blocks
            return item if whole else item.cached()

        items = list(map(cached, snapshot.tracks))
        self._blocks = {item.track.uuid: item.blocks for item in items}
        try:
            yield replace(snapshot, tracks=items)
        except CacheMiss:
            self._blocks = {}
            raise

    def _start(self, cached: Snapshot, progress: Progress) -> Start:
        with self._sharing:
            return self._suggesters.start(cached, progress)

    def _tracks(self, cached: Snapshot, start: Start, progress: Progress) -> dict[str, TrackData]:
        # torch takes seconds to import, so it waits until there is something to learn.
        with ONE_IMPORT_AT_A_TIME:
            from faceau_gui.suggest.features.bank import FeatureBank

        if self._bank is None or self._bank.encoder != cached.encoder:
            self._bank = FeatureBank(cached.encoder)
        encoded, codes = self._bank.features(cached, progress), self._training_codes(cached)
        items = [item for item in cached.tracks if item.track.uuid in encoded]
        with self._sharing:
            measures = self._measures.of(items, progress, start.measures)

        def parts(item: TrackSnapshot) -> list[Same]:
            return [Same(found.get(item.track.uuid)) for found in (encoded, measures, start.logits)]

        def joined(item: TrackSnapshot) -> TrackFeatures:
            uuid = item.track.uuid
            return replace(encoded[uuid], measures=measures.get(uuid), start=start.logits.get(uuid))

        features = self._features.update(items, parts, joined)
        return {track: codes[track].data(found) for track, found in features.items()}

    def _training_codes(self, snapshot: Snapshot) -> dict[str, TrainingCodes]:
        aus = snapshot.aus
        # Kept apart, as held-out tests change the audits of every track and none of its codes.
        labels = self._labels.update(
            snapshot.tracks,
            lambda item: (item.spans, item.media, aus),
            lambda item: item.labels(aus),
        )
        return self._codes.update(
            snapshot.tracks,
            lambda item: (item, aus),
            lambda item: TrainingCodes(item, aus, labels[item.track.uuid]),
        )
