"""A share of time from the model's suggestions, corrected by a random sample of coded clips.

This is the regression estimator of survey sampling, which "PPI++: Efficient Prediction-Powered
Inference" applies to a model's output. docs/estimates.md explains the interval.
"""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Values = NDArray[np.float64]

FEWEST_CLIPS = 10
_STEEPEST = 3.0  # the most coded seconds that one suggested second may stand for
# If no clip of n shows something, up to this many in n may still hold it: the rule of three.
_UNSEEN = 3.0
_TINY = 1e-9


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def minus(self, other: "Interval") -> "Interval":
        """For independent estimates. Each side keeps its own margin, as in Newcombe's method."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Interval(value, value - below, value + above)


class Seconds(NamedTuple):
    """The footage of one estimate. All of it is `known`, `pool` or `open`, or is not scorable."""

    known_present: float = 0.0
    known: float = 0.0  # coded present or absent, and taken as it is
    pool_suggested: float = 0.0
    pool: float = 0.0  # what the clips were drawn from
    open_suggested: float = 0.0
    open: float = 0.0  # neither coded nor sampled, so it could hold anything
    # The same footage by its codes alone, which set limits that hold for certain.
    coded_present: float = 0.0
    coded: float = 0.0
    uncoded: float = 0.0

    def by_codes(self) -> "Seconds":
        """With no use of the audit."""
        guess = (self.pool_suggested + self.open_suggested) / max(self.pool + self.open, _TINY)
        codes = self.coded_present, self.coded
        return Seconds(*codes, 0, 0, guess * self.uncoded, self.uncoded, *codes, self.uncoded)

    def opened(self, share: float) -> "Seconds":
        """With this share of the pool beyond the audit's reach."""
        return self._replace(
            pool_suggested=self.pool_suggested * (1 - share),
            pool=self.pool * (1 - share),
            open_suggested=self.open_suggested + self.pool_suggested * share,
            open=self.open + self.pool * share,
        )

    def limits(self) -> tuple[float, float]:
        whole = max(self.coded + self.uncoded, _TINY)
        return self.coded_present / whole, (self.coded_present + self.uncoded) / whole


@dataclass(frozen=True)
class Clips:
    """Each clip's seconds, divided by its `chance` of being drawn."""

    seconds: Values
    scorable: Values
    present: Values
    suggested: Values
    chance: Values

    def __len__(self) -> int:
        return len(self.seconds)

    def only(self, chosen: NDArray[np.bool_]) -> "Clips":
        return Clips(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def effective(self) -> float:
        """How many clips of equal length and chance would tell as much."""
        return float(self.seconds.sum() ** 2 / (self.seconds**2).sum()) if len(self) else 0.0


def estimate_share(total: Seconds, clips: Clips, times: float = 1.0) -> Interval:
    """With its 95% interval. `times` foretells the interval of an audit that many times as large.

    It takes a few clips if there is a pool, and some time that is not unscorable.
    """
    present, scorable, below, above = total.known_present, total.known, 0.0, 0.0
    if total.pool:
        presents, scorables = _totals(total, clips)
        present, scorable = presents[0], scorables[0]
        below, above = _margins(presents / scorables, clips, total.pool / scorable, times)
    whole = max(scorable + total.open, _TINY)
    value = np.clip((present + total.open_suggested) / whole, *total.limits())
    # Measured from the value too, so that a limit that moves it does not close the interval.
    shift = value * whole - present - total.open_suggested
    low = (present + min(shift, 0) - below * scorable) / whole
    high = (present + max(shift, 0) + above * scorable + total.open) / whole
    return Interval(float(value), *np.clip([low, high], *total.limits()).tolist())


def _totals(total: Seconds, clips: Clips) -> tuple[Values, Values]:
    """The present and the scorable seconds: from all clips, and then with each left out."""

    def sums(values: Values) -> Values:
        return values.sum() - np.r_[0, values]

    def mean(values: Values) -> Values:
        return sums(values) / sums(clips.seconds)

    y, f, seconds = clips.present, clips.suggested, clips.seconds
    mean_y, mean_f, squares = mean(y), mean(f), sums(seconds**2)
    cross_f = sums(f * seconds)
    spread = sums(f * f) - 2 * mean_f * cross_f + mean_f**2 * squares
    shared = sums(f * y) - mean_y * cross_f - mean_f * sums(y * seconds) + mean_y * mean_f * squares
    # The clips say how far to trust the model, and where they cannot, it gets no weight.
    informed = spread > _TINY * squares
    trust = np.divide(shared, spread, out=np.zeros_like(spread), where=informed).clip(0, _STEEPEST)
    present = total.pool * mean_y + trust * (total.pool_suggested - total.pool * mean_f)
    scorable = total.known + total.pool * mean(clips.scorable)
    return total.known_present + present, scorable.clip(_TINY)


def _margins(shares: Values, clips: Clips, reach: float, times: float) -> tuple[float, float]:
    """Below and above `shares[0]`. `reach` is the pool's size over that of all scorable time."""
    count, effective = len(clips), clips.effective
    # The jackknife: each clip's pull on the estimate, the fitting of the trust included.
    pulls = (shares[1:].mean() - shares[1:]) * (count - 1) / count
    undrawn = (1 - times * clips.chance).clip(0)
    variance = float(undrawn @ pulls**2) * count / (count - 1) / times
    t = float(stdtrit(max(1, effective * times - 1), 0.975))
    # Where a few clips pull one way, a truth on that side would also come with a greater variance.
    lean = t**2 / 2 * undrawn.mean() * (pulls**3).sum() / max((pulls**2).sum(), _TINY**2) / times
    unseen = _UNSEEN / (effective * times) * reach * undrawn.mean()

    def margin(toward: float, size: float) -> float:
        return float(max(toward + math.sqrt(toward**2 + t**2 * variance), unseen * size))

    size = _event_size(clips)
    return margin(max(0, -lean), size), margin(max(0, lean), size)


def _event_size(clips: Clips) -> float:
    """How much of a clip an event fills: all of it, until several have shown otherwise."""
    seen = clips.present > 0
    if not seen.any():
        return 1.0
    size = (clips.present**2 / clips.seconds).sum() / clips.present.sum()
    return float(size + (1 - size) * 0.5 ** seen.sum())
