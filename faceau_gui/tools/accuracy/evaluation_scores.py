"""From counts of right and wrong frames to figures with intervals, and a verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import Labels, Mask
from faceau_gui.learning.features.examples import Frames
from faceau_gui.study.names import counted

NEEDS_MORE, USEFUL, RELIABLE = "needs more examples", "useful", "reliable"
WITHHELD = "not judged"
_BARS = ((RELIABLE, 20, 0.8), (USEFUL, 10, 0.5))  # the least episodes, and lower end of F1
_DRAWS = 1000
_DOUBT = 0.5  # events
_WEIGHTS_AT_ONCE = 2000

Counts = NDArray[np.int64]
"""Episodes × AUs × frames that are (hits, false alarms, misses, rightly left out)."""
Values = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval, or else None and the reason."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def of(cls, value: float, draws: Values) -> "Estimate":
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        return cls(float(value), min(low, float(value)), max(high, float(value)))

    def text(self, form: str = ".2f") -> str:
        if self.value is None:
            return "–"
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


@dataclass(frozen=True)
class AUScore:
    """`hits`, `false_alarms`, `misses` and `absent` count frames."""

    au: int
    events: int
    hits: int
    false_alarms: int
    misses: int
    absent: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    verdict: str
    why: str

    @classmethod
    def withheld(cls, au: int, reason: str) -> "AUScore":
        none = Estimate(reason=reason)
        return cls(au, 0, 0, 0, 0, 0, none, none, none, WITHHELD, reason)


def tally(truth: Labels, suggested: Mask, episode: Frames, size: int) -> Counts:
    """`truth` and `suggested` are frames × AUs, and `episode` numbers each frame below `size`."""
    frames, columns = np.nonzero(truth)
    kind = 2 * ~suggested[frames, columns] + (truth[frames, columns] < 0)
    cells = (episode[frames] * truth.shape[1] + columns) * 4 + kind
    return np.bincount(cells, minlength=size * truth.shape[1] * 4).reshape(size, -1, 4)


def ratios(totals: Counts | Values) -> Values:
    """Precision, recall and F1 on the first axis, from counts on the last. NaN if undefined."""
    hits, alarms, misses = np.moveaxis(totals, -1, 0)[:3]
    whole = np.stack([hits + alarms, hits + misses, hits + (alarms + misses) / 2])
    return hits / np.where(whole, whole, np.nan)


def testable(counts: Counts) -> Mask:
    """The AUs that the test data shows both present and absent."""
    hits, alarms, misses, rest = counts.sum(0).T
    return (hits + misses > 0) & (alarms + rest > 0)


def mean_f1(counts: Counts, baseline: Counts | None = None) -> Estimate:
    """Over the testable AUs. With a `baseline` on the same frames, the gain over it."""
    chosen = testable(counts)
    if not chosen.any():
        return Estimate(reason="no AU is coded both present and absent in the test data")

    def figures(own: Counts) -> Values:
        # The AUs share one allowance of doubt, or their mean would be pulled far down.
        draws = _resampled(own, _DOUBT / chosen.sum())
        totals = np.concatenate([own.sum(0, keepdims=True), draws])
        return ratios(totals[:, chosen])[2].mean(1)

    values = figures(counts) - (0 if baseline is None else figures(baseline))
    return Estimate.of(values[0], values[1:])


def score_aus(
    aus: Sequence[int], counts: Counts, events: Frames, learned: Collection[int]
) -> list[AUScore]:
    totals, draws, scores = counts.sum(0), ratios(_resampled(counts)), []
    separate = (counts[..., 0] + counts[..., 2] > 0).sum(0).tolist()
    for column, au in enumerate(aus):
        hits, alarms, misses, rest = totals[column].tolist()
        present, absent = hits + misses, alarms + rest
        reasons = _undefined(present, absent, hits + alarms, au in learned)
        precision, recall, f1 = (
            Estimate(reason=reason) if reason else Estimate.of(value, own[:, column])
            for reason, value, own in zip(reasons, ratios(totals[column]), draws, strict=True)
        )
        verdict = _verdict(f1, separate[column], 2 * present / max(1, 2 * present + absent))
        frames = hits, alarms, misses, absent
        scores.append(AUScore(au, int(events[column]), *frames, precision, recall, f1, *verdict))
    return scores


def _undefined(present: int, absent: int, suggested: int, learned: bool) -> list[str | None]:
    """Why precision, recall and F1 each have no value."""
    if not present and not absent:
        return ["no code to test on"] * 3
    if not learned:
        return ["no model, for want of training codes"] * 3
    recall = None if present else "never present in the test data"
    f1 = recall or (None if absent else "never absent in the test data")
    return [f1 or (None if suggested else "never suggested in the test data"), recall, f1]


def _verdict(f1: Estimate, episodes: int, always: float) -> tuple[str, str]:
    """`always` is the F1 of suggesting the AU on every frame."""
    if f1.low is None:
        return NEEDS_MORE, f1.reason or ""
    if episodes < _BARS[-1][1]:
        return NEEDS_MORE, f"only {counted(episodes, 'separate event')} to test on"
    if f1.low <= always:
        return NEEDS_MORE, "not clearly better than suggesting it everywhere"
    reached = (name for name, least, bar in _BARS if episodes >= least and f1.low >= bar)
    return next(reached, NEEDS_MORE), f"F1 may be as low as {f1.low:.2f}"


def _resampled(counts: Counts, doubt: float = _DOUBT) -> Values:
    """Draws × AUs × counts, from Rubin's Bayesian bootstrap of episodes. The draws repeat.

    Each AU also gets `doubt` events found, as many false and as many missed, as in
    Jeffreys' interval. Otherwise three events without an error would look like certainty.
    """
    random, present = np.random.default_rng(0), counts[..., 0] + counts[..., 2]
    usual = np.maximum(1, present.sum(0) / np.maximum(1, (present > 0).sum(0)))
    totals = random.gamma(doubt, size=(_DRAWS, *counts.shape[1:])) * usual[:, None] + 1e-9
    for start in range(0, len(counts), _WEIGHTS_AT_ONCE):
        part = counts[start : start + _WEIGHTS_AT_ONCE]
        totals += np.tensordot(random.exponential(size=(_DRAWS, len(part))), part, 1)
    return totals
