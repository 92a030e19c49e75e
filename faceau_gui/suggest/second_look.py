"""The second look: codes that the rest of the study speaks against, and likely omissions."""

from collections.abc import Iterable, Iterator

import numpy as np

from faceau_gui.facs.labels import Labels, Mask, label_matrix
from faceau_gui.learning.events.decoding import stretches, summarise
from faceau_gui.learning.priors.inference import Array, logit, sigmoid
from faceau_gui.progress import Progress
from faceau_gui.store.records import Skip
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, uncoded
from faceau_gui.suggest.fit import Fit
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.track_suggestions import EventDecoder

_LEAST_RUNS = 4  # of each kind, before an AU's model may doubt a person
_MOST_CONTRADICTED = 0.25
_DOUBT = 0.05  # the most probability that a doubted code has
_LIKELY = 0.8
_USUALLY = 0.6
_EDGE = 0.2  # seconds; nearer than this to an event, a doubt is only about its edge
_BRIEFEST = 0.1  # seconds

Doubt = tuple[float, Query]


def find(fit: Fit, snapshot: Snapshot, coder: str, progress: Progress) -> list[Query]:
    """A model agrees with what it was taught, so the scores come from fits that left the code out,
    and from the start, which has seen none.
    """
    model, learned = fit.fitted, range(len(fit.learned))
    trusted = np.flatnonzero(model.counts_[model.columns_].min(1) >= _LEAST_RUNS).tolist()
    found: list[Doubt] = []
    by_start: list[list[Doubt]] = [[] for _ in learned]
    for _, item in fit.tracks(snapshot, progress) if fit.learned else ():
        track = item.track.uuid
        if any(span.coder == coder for span in item.spans):
            look = _SecondLook(
                fit.decoder, item, coder, fit.over_start(track, model.held_out(track))
            )
            found += [doubt for column in trusted for doubt in look.doubted(column)]
            found += [doubt for column in learned for doubt in look.omitted(column)]
            if (logits := fit.started(track)) is not None:
                look = _SecondLook(EventDecoder.plain(fit.decoder.aus), item, coder, logits)
                for column in learned:
                    by_start[column] += look.doubted(column)
    for doubts, runs in zip(by_start, model.counts_[model.columns_].sum(1), strict=True):
        # A start that is contradicted this often draws the line elsewhere than the coder does.
        if len(doubts) <= max(_LEAST_RUNS, _MOST_CONTRADICTED * runs):
            found += doubts
    queries: dict[tuple[str, int], list[Query]] = {}
    ranked, skips = [], {item.track.uuid: item.skips for item in snapshot.tracks}
    for _, query in sorted(found, key=lambda doubt: -doubt[0]):
        lane = queries.setdefault((query.track, query.aus[0]), [])
        if all(other.last < query.first or query.last < other.first for other in lane):
            lane.append(query)
            ranked.append(query)
    return [query for query in ranked if not is_skipped(query, skips[query.track])]


def is_skipped(doubt: Query, skips: Iterable[Skip]) -> bool:
    """Any overlap counts, as a doubt's edges move with each fit.

    A skip with no AU is of a query, or from a project older than that column.
    """
    return any(
        skip.track == doubt.track
        and (
            (skip.first, skip.last) == (doubt.first, doubt.last)
            if skip.au is None
            else skip.au in doubt.aus and skip.first <= doubt.last and doubt.first <= skip.last
        )
        for skip in skips
    )


class _SecondLook:
    """One coder's codes on one track. Arrays are frames × AUs."""

    def __init__(
        self, decoder: EventDecoder, item: TrackSnapshot, coder: str, logits: Array
    ) -> None:
        self.decoder, self.item, self.alone = decoder, item, logits
        self.fps = item.fps
        spans = [span for span in item.spans if span.coder == coder]
        seen = np.isfinite(logits) & ~item.closed()[:, None]
        self.labels: Labels = label_matrix(spans, decoder.aus, len(logits)) * seen
        self.free = uncoded(spans, decoder.aus, item.closed()) & seen
        self.logits = decoder.conditioned(logits, self.labels)

    def doubted(self, column: int) -> Iterator[Doubt]:
        """An event that is unlikely even at its peak, or an absence that hides a clear event."""
        au, logits, labels = (
            self.decoder.aus[column],
            self.logits[:, column],
            self.labels[:, column],
        )
        limit = float(logit(np.array(_DOUBT)))
        for first, peak, last, _ in self._runs(labels > 0, column):
            if logits[peak] < limit:
                reason = f"AU{au} is coded, but the face does not seem to show it"
                if self.alone[peak, column] >= limit:
                    reason = f"AU{au} is faint, and unusual with the other codes here"
                yield -float(logits[peak]), self._query(au, first, peak, last, reason)
        suggested = self.decoder.suggested(column, logits, self.fps)
        edge, briefest = (round(seconds * (self.fps or 0)) for seconds in (_EDGE, _BRIEFEST))
        for first, peak, last, _ in self._runs(suggested & (labels < 0), column):
            near = (labels[max(0, first - edge) : last + edge + 1] > 0).any()
            cut = first > 0 and suggested[first - 1] and not labels[first - 1]
            if logits[peak] > -limit and not near and (cut or last - first + 1 >= briefest):
                reason = f"AU{au} is coded absent, but the face seems to show it"
                yield float(logits[peak]), self._query(au, first, peak, last, reason)

    def omitted(self, column: int) -> Iterator[Doubt]:
        """Uncoded, likely by the face, and beside an event that it usually goes with."""
        if self.decoder.mixture is None:
            return
        aus, chances = self.decoder.aus, self.decoder.mixture.conditionals()[:, column]
        chances[column] = 0
        company = (self.labels[:, : len(chances)] > 0) * np.where(chances >= _USUALLY, chances, 0)
        suggested = self.decoder.suggested(column, self.logits[:, column], self.fps)
        mask = suggested & self.free[:, column] & company.any(1)
        edge = round(_EDGE * (self.fps or 0))
        for first, peak, last, confidence in self._runs(mask, column):
            near = self.labels[max(0, first - edge) : last + edge + 1, column]
            if confidence >= _LIKELY and not (near > 0).any():
                other = aus[int(company[peak].argmax())]
                reason = f"AU{other} is coded, and AU{aus[column]} usually comes with it"
                # Below every doubted code, whose log-odds exceed 1.
                yield confidence, self._query(aus[column], first, peak, last, reason)

    def _runs(self, mask: Mask, column: int) -> Iterator[tuple[int, int, int, float]]:
        firsts, lasts = stretches(mask, self.fps is None)
        peaks = summarise(self.logits[:, column], firsts, lasts)[1]
        means = summarise(sigmoid(self.logits[:, column]), firsts, lasts)[0]
        return zip(firsts.tolist(), peaks.tolist(), lasts.tolist(), means.tolist(), strict=True)

    def _query(self, au: int, first: int, peak: int, last: int, reason: str) -> Query:
        return Query(self.item.track.uuid, peak, first, last, [au], reason)
