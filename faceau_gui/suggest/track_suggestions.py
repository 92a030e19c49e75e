"""One track's suggestions, and how they follow the codes between fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import Labels, Mask, label_matrix
from faceau_gui.facs.spans import Span
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.learning.events.decoding import Prediction, decode, stretches, summarise
from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.priors.inference import Array, Mixture, logit, sigmoid
from faceau_gui.study.snapshot import uncoded

_SLIVER = 2  # frames
_ONE_SIDED = 0.5


@dataclass(frozen=True)
class TrackSuggestions:
    """For each AU that has a model. Probabilities are per frame, and NaN where there is no face."""

    probability: Mapping[int, Array] = field(default_factory=dict)
    suggested: Mapping[int, Mask] = field(default_factory=dict)
    events: Mapping[int, Sequence[Suggestion]] = field(default_factory=dict)
    machine: Mapping[int, Sequence[Array]] = field(default_factory=dict)  # other tools' curves


@dataclass(frozen=True)
class EventDecoder:
    """What turns log-odds into events. The arrays have an entry for each of `aus`.

    The `mixture` may know only the first of them.
    """

    aus: Sequence[int]
    thresholds: Array
    switch_costs: Array
    mixture: Mixture | None

    @classmethod
    def plain(cls, aus: Sequence[int]) -> "EventDecoder":
        """Suggests whatever is more likely than not."""
        halves = np.full(len(aus), 0.5, np.float32)
        return cls(aus, halves, np.zeros_like(halves), None)

    def conditioned(self, logits: Array, labels: Labels) -> Array:
        """Frames × AUs, moved by each frame's other codes."""
        moved = logits.copy()
        if self.mixture:
            aus = slice(self.mixture.present.shape[1])
            known = labels[:, aus].any(1) & np.isfinite(logits[:, aus]).all(1)
            moved[known, aus] += self.mixture.shift(logits[known, aus], labels[known, aus])
        return moved

    def suggested(self, column: int, logits: Array, fps: float | None) -> Mask:
        cost = float(self.switch_costs[column]) * (fps or 0)
        return decode(logits - logit(self.thresholds)[column], cost)


class TrackView:
    """A prediction under one set of codes. Given an `earlier` view, it redoes only what differs.

    An AU's own codes never move its probability, which stays the model's opinion.
    Arrays are AUs × frames.
    """

    def __init__(
        self,
        decoder: EventDecoder,
        prediction: Prediction,
        audited: Mask,
        spans: Sequence[Span] = (),
        earlier: "TrackView | None" = None,
    ) -> None:
        self.decoder, self.prediction, self.audited = decoder, prediction, audited
        self.spans = list(spans)
        aus, fps = decoder.aus, prediction.fps
        self._labels = label_matrix(spans, aus, len(audited)).T * ~audited
        self._free = uncoded(spans, aus, audited).T
        if earlier is None:
            self._logits = np.array(prediction.logits.T, order="C")
            self._probability = sigmoid(self._logits)
            changed = self._labels.any(0) & ~self._labels.all(0)
        else:
            self._logits, self._probability = earlier._logits.copy(), earlier._probability.copy()
            changed = (self._labels != earlier._labels).any(0)
        self._condition(frames := np.flatnonzero(changed))
        self._ends: list[tuple[Frames, Frames]] = []
        suggested, events = {}, {}
        for column, au in enumerate(aus):
            suggested[au] = decoder.suggested(column, self._logits[column], fps)
            free, present = self._free[column], self._labels[column] > 0
            self._ends.append(_offered(suggested[au], free, present, fps is None))
            events[au] = self._events(column, earlier, frames)
        probability = dict(zip(aus, self._probability, strict=True))
        self.result: TrackSuggestions = TrackSuggestions(probability, suggested, events)

    def under(self, spans: Sequence[Span]) -> "TrackView":
        if list(spans) == self.spans:
            return self
        return TrackView(self.decoder, self.prediction, self.audited, spans, self)

    def _condition(self, frames: Frames) -> None:
        if self.decoder.mixture is None:
            return
        logits, labels = self.prediction.logits[frames], self._labels[:, frames].T
        # A frame with every AU coded has nothing left to suggest.
        logits = self.decoder.conditioned(logits, labels * ~labels.all(1, keepdims=True))
        self._logits[:, frames], self._probability[:, frames] = logits.T, sigmoid(logits.T)

    def _events(
        self, column: int, earlier: "TrackView | None", changed: Frames
    ) -> list[Suggestion]:
        au, (firsts, lasts) = self.decoder.aus[column], self._ends[column]
        events, fresh = np.empty(len(firsts), object), np.ones(len(firsts), bool)
        if earlier is not None and (known := earlier.result.events[au]):
            old_firsts, old_lasts = earlier._ends[column]
            twin = np.searchsorted(old_firsts, firsts).clip(max=len(known) - 1)
            fresh = (old_firsts[twin] != firsts) | (old_lasts[twin] != lasts)
            fresh |= np.searchsorted(changed, firsts) < np.searchsorted(changed, lasts, "right")
            events = np.fromiter(known, object, len(known))[twin]
        events[fresh] = self._describe(column, firsts[fresh], lasts[fresh])
        return events.tolist()

    def _describe(self, column: int, firsts: Frames, lasts: Frames) -> list[Suggestion]:
        prediction = self.prediction
        confidence = summarise(self._probability[column], firsts, lasts)[0]
        apex = summarise(prediction.logits[:, column], firsts, lasts)[1]
        letters = sides = np.full(len(firsts), "")
        if prediction.grades is not None:
            grades = np.nan_to_num(prediction.grades[apex, column].round().clip(1, 5))
            letters = np.array(["", *INTENSITIES])[grades.astype(np.int64)]
        if prediction.sides is not None:
            lean = prediction.sides[apex, column]
            sides = np.select([lean > _ONE_SIDED, lean < -_ONE_SIDED], ["L", "R"], "")
        fields = (part.tolist() for part in (firsts, lasts, confidence, apex, letters, sides))
        return [Suggestion(self.decoder.aus[column], *row) for row in zip(*fields, strict=True)]


def _offered(suggested: Mask, free: Mask, present: Mask, stills: bool) -> tuple[Frames, Frames]:
    """What is left over beside a code is a quibble about its edge, and not an event.

    That is a frame or two beside any code, or a tail that is no longer than the event it touches.
    """
    firsts, lasts = stretches(suggested & free, stills)
    if stills:
        return firsts, lasts
    before, after = (firsts - 1).clip(0), (lasts + 1).clip(max=len(free) - 1)
    longest = _SLIVER * (~free[before] | ~free[after])
    starts, ends = stretches(present, False)
    lengths = np.r_[ends - starts + 1, 0]
    for frames in (before, after):
        longest = np.maximum(longest, present[frames] * lengths[ends.searchsorted(frames)])
    keep = lasts - firsts + 1 > longest
    return firsts[keep], lasts[keep]
