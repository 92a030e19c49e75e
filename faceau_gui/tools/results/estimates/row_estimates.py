"""Each row's share of a code, without coding everything: suggestions corrected by the audit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import ABSENT, PRESENT, Mask
from faceau_gui.facs.spans import Span, Stretch
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Audit, Track
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot, covered, frames_of
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.accuracy.audit import audits_on
from faceau_gui.tools.accuracy.audit_draws import Draw, draws
from faceau_gui.tools.results.estimates.audit_sample import Coded, Reading, Sample, blind_readings
from faceau_gui.tools.results.estimates.cross_fitting import cross_fitted
from faceau_gui.tools.results.estimates.statistics import (
    FEWEST_CLIPS,
    Clips,
    Interval,
    Seconds,
    Values,
    estimate_share,
)
from faceau_gui.tools.results.result_codes import Code, ResultCodes
from faceau_gui.tools.results.rows import Row, frame_edges

MOST_OPEN = 0.2
"""The share of a row that may be neither coded nor sampled. It widens the interval by as much."""
_FEWEST_EFFECTIVE = 6

TOO_FEW = f"the audit has fewer than {FEWEST_CLIPS} finished clips there"
UNEVEN = "part of the footage there has had far less audit than the rest"
OUT_OF_REACH = "too much of the footage there is neither coded nor covered by the audit"
UNSCORABLE = "nothing there can be scored"


@dataclass(frozen=True)
class Estimate:
    """One code in one row. Without an `interval`, `why_not` is a clause that gives the reason."""

    interval: Interval | None
    clips: Clips
    total: Seconds
    why_not: str = ""

    def foretold(self, times: float) -> Interval | None:
        """The interval to expect from an audit that many times as large."""
        return self.interval and estimate_share(self.total, self.clips, times)

    @property
    def open_share(self) -> float:
        return self.total.open / (self.total.known + self.total.pool + self.total.open or 1)


@dataclass(frozen=True)
class Estimates:
    rows: Sequence[Mapping[str, Estimate]]  # each by the code's name
    finished: Mapping[str, int]  # the clips of the whole study that count for each code
    waiting: Mapping[str, int]  # those that are not yet coded without help


def require_audit(study: Study) -> list[Draw]:
    """Quick, so call it before any analysis."""
    found = draws(study)
    drawn = sum(len(draw.clips) for draw in found)
    if drawn >= FEWEST_CLIPS:
        return found
    state = f"has an audit of only {counted(drawn, 'clip')}" if drawn else "has no audit"
    if not drawn and study.all(Audit):
        state = "does not record what its audit was drawn from, as version 0.2 kept no such record"
    raise FaceauError(
        f"{study.path.name} {state}. An estimate takes at least {FEWEST_CLIPS} coded clips for each"
        " row: draw them with `faceau audit PROJECT --draw 30`, or in Suggestions ▸ Audit"
    )


def estimate_rows(
    study: Study,
    rows: Sequence[Row],
    codes: ResultCodes,
    suggestions: Suggestions,
    progress: Progress = silent,
    *,
    any_coder: bool = True,
) -> Estimates:
    """With `any_coder`, anyone's blind codes can stand for a clip that `codes` lack."""
    live, data = require_audit(study), {track.uuid: own for track, own in codes.spans.items()}
    readings = {
        (audit.track, audit.first, audit.last): blind_readings(
            audit,
            data.get(audit.track, ()),
            study.spans(audit.track) if any_coder or audit.track not in data else (),
        )
        for audit in study.all(Audit)
    }
    samples = {name: Sample.of(live, readings, code) for name, code in codes.codes.items()}
    tallies = [{name: _Tally() for name in samples} for _ in rows]
    parts: dict[Track, dict[int, list[Stretch]]] = defaultdict(dict)
    for number, row in enumerate(rows):
        for track, stretches in row.stretches().items():
            parts[track][number] = stretches
    suggested_on = cross_fitted(Snapshot.of(study), live, suggestions, progress)
    for done, (track, own) in enumerate(parts.items()):
        progress("Estimating", done, len(parts))
        footage = _Footage(study, track, data.get(track.uuid, ()))
        suggested = suggested_on(track.uuid)
        for name, code in codes.codes.items():
            model = _suggested(suggested, code, len(footage.seconds))
            for number, tally in footage.tallies(own, code, samples[name], model):
                tallies[number][name].add(tally)
    finished = {
        name: sum(bool(coded) for own in sample.clips.values() for coded in own.values())
        for name, sample in samples.items()
    }
    found = [{name: tally.estimate() for name, tally in row.items()} for row in tallies]
    waiting = {name: sample.waiting for name, sample in samples.items()}
    if not any(each.interval for row in found for each in row.values()):
        cause = _no_estimate(Estimates(found, finished, waiting))
        raise FaceauError(f"No row of {study.path.name} has an estimate, as {cause}")
    return Estimates(found, finished, waiting)


def _no_estimate(found: Estimates) -> str:
    """The cause and what to do, for the code that has come furthest."""
    code = max(found.finished, key=lambda c: (found.finished[c], -found.waiting[c]), default="")
    few = not found.rows or found.finished.get(code, 0) < FEWEST_CLIPS
    reason = TOO_FEW if few else found.rows[0][code].why_not
    if not found.waiting.get(code):
        return f"{reason}: draw and code more clips, or ask for fewer and larger rows"
    return (
        f"{reason}: code the {counted(found.waiting[code], 'clip')} that `faceau audit` lists as"
        " left, in its order. A clip is finished when each frame is coded, present or absent, so"
        " import a list of events with `--rest absent`. A definition needs all its AUs, with"
        " any grades that it asks for"
    )


@dataclass
class _Tally:
    """A row's `Seconds` and then its pool over its chances; and a `Clips` entry for each clip."""

    totals: Values = field(default_factory=lambda: np.zeros(len(Seconds._fields) + 1))
    clips: list[Values] = field(default_factory=list)

    def add(self, other: "_Tally") -> None:
        self.totals += other.totals
        self.clips += other.clips

    def estimate(self) -> Estimate:
        total, drawn = (
            Seconds(*self.totals[:-1].tolist()),
            Clips(*np.reshape(self.clips, (-1, 5)).T),
        )
        clips = drawn.only(np.isfinite(drawn.present))
        if not total.uncoded:
            total, why_not = total.by_codes(), UNSCORABLE
        elif len(clips) < FEWEST_CLIPS:
            total, why_not = total.by_codes(), TOO_FEW if total.pool > total.open else OUT_OF_REACH
        else:
            usual_weight = self.totals[-1] / total.pool
            # An unfinished clip could hold anything, and so could the footage that it stands for.
            total = total.opened(1 - clips.seconds.sum() / drawn.seconds.sum())
            why_not = OUT_OF_REACH if total.known + clips.scorable.sum() else UNSCORABLE
            weight = np.average(1 / clips.chance, weights=clips.seconds)
            if clips.effective * min(1, weight / usual_weight) < _FEWEST_EFFECTIVE:
                return Estimate(None, clips, total, UNEVEN)
        scorable = total.known + total.pool * clips.scorable.any()
        if not scorable or total.open > MOST_OPEN * (scorable + total.open):
            return Estimate(None, clips, total, why_not)
        return Estimate(estimate_share(total, clips), clips, total)


class _Footage:
    """One track."""

    def __init__(self, study: Study, track: Track, data: Sequence[Span]) -> None:
        self.seconds = np.diff(frame_edges(study, study.media_of(track)))
        self._track, self._data = track.uuid, Reading(data, len(self.seconds))
        self._audited = covered(audits_on(study, track), len(self.seconds))

    def tallies(
        self, rows: Mapping[int, Sequence[Stretch]], code: Code, sample: Sample, model: Mask
    ) -> Iterator[tuple[int, _Tally]]:
        seconds, clips = self.seconds, sample.clips.get(self._track, {})
        present, scorable, left = data = Coded(*map(np.copy, self._data.of(code)))
        for (_, first, last), coded in clips.items():
            if coded and left[first : last + 1].any():
                for whole, part in zip(data, coded, strict=True):
                    whole[first : last + 1] = part
        share, chance = sample.reach(self._track, left, self._audited)
        pool, rest = share * seconds, (1 - share) * seconds
        weight = np.divide(1, chance, out=np.zeros_like(chance), where=share > 0)
        curves = (
            *(rest * present, rest * scorable, pool * model, pool),
            *(rest * (left & model), rest * left),
            *(seconds * present, seconds * scorable, seconds * left, pool * weight),
        )
        cuts = [cut for own in rows.values() for first, last in own for cut in (first, last + 1)]
        sums = np.column_stack([np.add.reduceat(np.append(c, 0), cuts)[::2] for c in curves])
        start = 0
        for number, stretches in rows.items():
            tally = _Tally(sums[start : start + len(stretches)].sum(0))
            start += len(stretches)
            for (_, first, last), coded in clips.items():
                near = [(max(0, a - first), b - first) for a, b in stretches if first <= b]
                clip = slice(first, last + 1)
                own = frames_of(near, last - first + 1) * seconds[clip] * weight[clip]
                if own.any():
                    found = (own @ coded.scorable, own @ coded.present) if coded else (np.nan,) * 2
                    odds = own @ chance[clip] / own.sum()
                    tally.clips.append(np.array([own.sum(), *found, own @ model[clip], odds]))
            yield number, tally


def _suggested(suggested: Mapping[int, Mask], code: Code, frames: int) -> Mask:
    """Any guess will do, as the audit corrects it: with no face or no model, it is absence."""
    if isinstance(code, int):
        return suggested.get(code, np.zeros(frames, bool))

    def cells(au: int, side: str) -> NDArray[np.int8]:
        return np.where(_suggested(suggested, au, frames), PRESENT, ABSENT).astype(np.int8)

    outcome = code.read(cells)
    return outcome.present | ~outcome.scorable  # `12C` is open while the grade is not known
