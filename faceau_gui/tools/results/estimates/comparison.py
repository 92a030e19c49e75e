"""Estimates for people to read: by group and condition, their differences, and what is missing."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import counted, short_listing
from faceau_gui.study.project import Study
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.results.estimates.row_estimates import (
    OUT_OF_REACH,
    TOO_FEW,
    Estimate,
    Estimates,
    estimate_rows,
)
from faceau_gui.tools.results.estimates.statistics import FEWEST_CLIPS, Interval
from faceau_gui.tools.results.result_codes import ResultCodes
from faceau_gui.tools.results.rows import Part, Row, has_trials, require_trials, rows_of

Across = Literal["study", "group", "condition", "both", "subject"]

METHOD = (
    "Shares of time were estimated from the model's suggestions over all the footage, corrected by"
    " a random sample of clips that were coded blind and never trained on (a regression estimator,"
    " as in “PPI++: Efficient Prediction-Powered Inference”). Footage that was fully coded was"
    " taken as it is. The 95% intervals come from a jackknife over clips, widened for skew and for"
    " events that no clip happened to show, and do not depend on the model being right. They are"
    " about this footage, and not about the population from which its subjects came."
)
PRECISION = 0.02
HEADER = ("code", "of", "share", "95% interval", "clips", "more clips")
_MOST_COMPARED = 12
_MOST_TIMES = 4096


@dataclass(frozen=True)
class Line:
    """A share, or the difference of two. `more_clips` are to be drawn in the whole study."""

    code: str
    of: str
    share: float | None
    low: float | None
    high: float | None
    clips: int
    more_clips: int | None  # None where no number is known to be enough
    why_not: str = ""

    def cells(self) -> list[str]:
        more = "" if self.more_clips is None else f"{self.more_clips:,}"
        if self.share is None:
            return [self.code, self.of, "", "no estimate", f"{self.clips:,}", more]
        interval = f"{self.low:.1%} to {self.high:.1%}"
        return [self.code, self.of, f"{self.share:.1%}", interval, f"{self.clips:,}", more]


@dataclass(frozen=True)
class Comparison:
    shares: Sequence[Line]
    differences: Sequence[Line]
    precision: float
    warnings: Sequence[str]

    @property
    def legend(self) -> str:
        return (
            "“More clips” is about how many to draw and code in the whole study for a margin of"
            f" ±{100 * self.precision:g} percentage points. The intervals are about this footage,"
            " not about other subjects."
        )


def compare(
    study: Study,
    suggestions: Suggestions,
    across: Across | None = None,
    precision: float = PRECISION,
    names: Sequence[str] = (),
    coder: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """By default across conditions, or with no trials across groups. `names` choose codes."""
    if not 0 < precision < 1:
        raise FaceauError(
            f"The precision is a share between 0 and 1, such as 0.02, not {precision}"
        )
    rows = pooled_rows(study, across)
    codes = ResultCodes.read(study, study.tracks, coder, progress)
    codes = replace(codes, codes=codes.named(names)) if names else codes
    found = estimate_rows(study, rows, codes, suggestions, progress, any_coder=coder is None)
    titles = [", ".join(filter(None, row.keys.values())) or "the rest" for row in rows]
    titles = titles if rows[1:] or any(rows[0].keys.values()) else ["the study"]
    pairs = [
        (one, other)
        for one, other in combinations(range(len(rows) * (len(rows) <= _MOST_COMPARED)), 2)
        if len(rows[one].keys.items() - rows[other].keys.items()) == 1
    ]
    shares, differences = [], []
    for code, finished in found.finished.items():
        own = [row[code] for row in found.rows]
        if names or finished or any(each.interval for each in own):
            for title, each in zip(titles, own, strict=True):
                shares.append(_line(code, title, [each], finished, precision))
            for a, b in (pair for pair in pairs if all(own[n].interval for n in pair)):
                title = f"{titles[b]} − {titles[a]}"
                differences.append(_line(code, title, [own[b], own[a]], finished, precision))
    return Comparison(shares, differences, precision, estimate_warnings(found))


def pooled_rows(study: Study, across: Across | None) -> list[Row]:
    across = across or ("condition" if has_trials(study) else "group")
    if across in ("study", "subject"):
        rows = rows_of(study, "study" if across == "study" else "subject")
        return [replace(row, keys=dict(list(row.keys.items())[:1])) for row in rows]
    if across != "group":
        require_trials(study)
    parts: dict[tuple[tuple[str, str], ...], list[Part]] = defaultdict(list)
    for row in rows_of(study, "group"):
        parts[tuple(key for key in row.keys.items() if across in (key[0], "both"))] += row.parts
    return [Row(dict(keys), own) for keys, own in parts.items()]


def estimate_warnings(found: Estimates) -> list[str]:
    """Why estimates are missing or wide, and what to do about it."""
    warnings = []
    missing: dict[str, Counter[str]] = defaultdict(Counter)
    every = [(code, each) for row in found.rows for code, each in row.items()]
    for code, each in every:
        if each.why_not and found.finished[code]:
            missing[each.why_not][code] += 1
    if unaudited := [c for c, each in every if each.why_not and not found.finished[c]]:
        warnings.append(f"No estimate for {_few(unaudited)}: not yet coded in the audit's clips.")
    for reason, codes in missing.items():
        rows = counted(max(codes.values()), "row")
        warnings.append(f"No estimate for {_few(codes)} in {rows}, as {reason}.")
    if waiting := {code: n for code, n in found.waiting.items() if n and found.finished[code]}:
        warnings.append(
            f"The audit has {counted(max(waiting.values()), 'clip')} still to code without help,"
            f" for {_few(waiting)}. Clips count in the order in which they were drawn."
        )
    widened = {c: e.open_share for c, e in every if e.interval and e.open_share >= 0.005}
    if widened:
        warnings.append(f"The intervals of {_few(widened)} are widened by footage with no audit.")
    if widened or OUT_OF_REACH in missing:
        warnings.append(
            "Draw more clips for media or trials that were added after the last draw, and finish"
            " reviewing where suggestions were accepted, as no clip can be drawn there."
        )
    return warnings


def _few(codes: Iterable[str]) -> str:
    return short_listing(dict.fromkeys(codes), 6)


def _line(code: str, of: str, parts: Sequence[Estimate], finished: int, precision: float) -> Line:
    def foretold(times: float) -> Interval | None:
        one, *others = (each.foretold(times) for each in parts)
        return one.minus(others[0]) if one and others and others[0] else one

    clips, why_not = sum(len(each.clips) for each in parts), parts[0].why_not
    if interval := foretold(1):
        return Line(code, of, *interval, clips, _more_clips(foretold, finished, precision))
    least = (
        math.ceil(finished * (FEWEST_CLIPS / clips - 1)) if clips and why_not == TOO_FEW else None
    )
    return Line(code, of, None, None, None, clips, least, why_not)


def _more_clips(
    foretold: Callable[[float], Interval | None], finished: int, precision: float
) -> int | None:
    def enough(more: int) -> bool:
        interval = foretold(1 + more / max(1, finished))
        return bool(interval and interval.margin <= precision)

    counts = range(finished * _MOST_TIMES + 1)
    return bisect_left(counts, True, key=enough) if enough(counts[-1]) else None
