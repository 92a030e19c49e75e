"""Each code's course from the trial's onset, by condition, with intervals over subjects."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from natsort import natsorted, ns

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import is_au
from faceau_gui.facs.dependencies import ratio
from faceau_gui.facs.formulas import Formula
from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Track, Trial
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.trials import trials_by_media
from faceau_gui.study.project import Study
from faceau_gui.tools.results.counted_frames import Counted, CountedFrames
from faceau_gui.tools.results.result_codes import Code, ResultCodes, TrackCodes, is_score
from faceau_gui.tools.results.rows import (
    frame_edges,
    left_out_warning,
    require_trials,
)
from faceau_gui.tools.results.tally import Numbers
from faceau_gui.tools.results.tidy import Columns

MOST_STEPS, _USUAL_STEPS = 2000, 50
_ROUNDING = 1e-7  # seconds; less of a step than this is an error of rounding, and no data


@dataclass(frozen=True)
class CourseOptions:
    """In seconds. By default it lasts as long as the trials do, in about 50 steps."""

    before: float = 0
    until: float | None = None
    step: float | None = None
    by_group: bool = False


@dataclass(frozen=True)
class Curve:
    """Each array has a number for every step. With one subject there is no interval."""

    group: str | None
    condition: str
    mean: Numbers
    low: Numbers
    high: Numbers
    subjects: Numbers

    @property
    def name(self) -> str:
        group = [] if self.group is None else [self.group or "no group"]
        return ", ".join([*group, self.condition or "no condition"])


@dataclass(frozen=True)
class Course:
    """One code's curves. Every code has the same conditions, in the same order."""

    title: str
    is_score: bool
    curves: Sequence[Curve]

    @property
    def occurs(self) -> bool:
        return any((curve.mean > 0).any() for curve in self.curves)


@dataclass(frozen=True)
class TimeCourse:
    times: Numbers  # the middle of each step
    step: float
    courses: Mapping[str, Course]
    source: str
    warnings: Sequence[str]
    synthetic: bool

    def columns(self) -> Columns:
        lines = [(name, curve) for name, course in self.courses.items() for curve in course.curves]
        keys = {
            "code": [name for name, _ in lines],
            "group": [curve.group or "" for _, curve in lines],
            "condition": [curve.condition for _, curve in lines],
        }
        if all(curve.group is None for _, curve in lines):
            del keys["group"]
        return {
            **{name: [key for key in own for _ in self.times] for name, own in keys.items()},
            "time": np.tile(self.times, len(lines)),
            **{
                name: np.ravel([getattr(curve, name) for _, curve in lines])
                for name in ("mean", "low", "high", "subjects")
            },
        }


def time_course(
    study: Study,
    codes: Sequence[str] = (),
    coder: str | None = None,
    options: CourseOptions | None = None,
    progress: Progress = silent,
) -> TimeCourse:
    """A subject's trials are pooled first, so that every subject counts once."""
    refuse_if_blind(study, "the conditions")
    require_trials(study)
    options, by_media = options or CourseOptions(), trials_by_media(study)
    tracks = [t for t in study.tracks if by_media[t.media] and not study.media_of(t).stills]
    if not tracks:
        raise FaceauError("The trials are all of stills, which have no time course")
    read = ResultCodes.read(study, tracks, coder, progress)
    chosen = read.named(codes) if codes else read.codes
    trials = {track: by_media[track.media] for track in tracks}
    edges = {track: frame_edges(study, study.media_of(track)) for track in tracks}
    steps = _steps(options, trials, edges)
    # By group and condition, and then by subject: codes × (amount, known time) × steps.
    sums: dict[tuple[str | None, str], dict[str, Numbers]] = defaultdict(dict)
    counting = CountedFrames(study, replace(read, codes=chosen))
    for done, track in enumerate(tracks):
        progress("Following the trials", done, len(tracks))
        group = study.subject_of(track).group if options.by_group else None
        own = TrackCodes(read.spans[track], study.media_of(track).frame_count)
        amounts = [_amounts(counting.of(track, own, code), code) for code in chosen.values()]
        for condition, found in _sums(amounts, trials[track], edges[track], steps).items():
            subjects = sums[group, condition]
            subjects[track.subject] = subjects.get(track.subject, 0) + found
    order = natsorted(sums, key=lambda line: (line[0] or "", line[1]), alg=ns.IGNORECASE)
    stacks = {line: np.array(list(sums[line].values())) for line in order}
    courses = {
        name: Course(
            _title(study, name, code),
            is_score(code),
            [Curve(*line, *_over_subjects(own[:, n], code)) for line, own in stacks.items()],
        )
        for n, (name, code) in enumerate(chosen.items())
    }
    return TimeCourse(
        (steps[1:] + steps[:-1]) / 2,
        float(steps[1] - steps[0]),
        courses,
        read.source,
        [
            *read.warnings,
            *left_out_warning(
                study, set(study.tracks) - {*tracks}, "there are no timed trials there"
            ),
        ],
        any(study.media_of(track).synthetic for track in tracks),
    )


def _steps(
    options: CourseOptions, trials: Mapping[Track, Sequence[Trial]], edges: Mapping[Track, Numbers]
) -> Numbers:
    """The edges of the steps, of which one is the onset. One long trial does not stretch them."""
    lengths = defaultdict(list)
    for track, own in trials.items():
        for trial in own:
            lengths[trial.condition].append(
                edges[track][trial.last + 1] - edges[track][trial.first]
            )
    before, until, step = options.before, options.until, options.step
    until = max(float(np.median(own)) for own in lengths.values()) if until is None else until
    if not (0 <= before < math.inf and 0 < until < math.inf):
        raise FaceauError("A time course starts at or before the onset, and ends after it")
    if step is None:
        wanted = max((before + until) / _USUAL_STEPS, 0.1)
        power = 10.0 ** math.floor(math.log10(wanted))
        step = min((size * power for size in (1, 2, 5, 10)), key=lambda s: abs(s - wanted))
    if not (0.001 <= step < math.inf and (before + until) / step <= MOST_STEPS):
        raise FaceauError(f"A time course has at most {MOST_STEPS:,} steps, of 0.001 s or more")
    # A trial is cut to whole frames, so a sliver of a last step is left out.
    return step * np.arange(-math.ceil(round(before / step, 6)), max(1, round(until / step)) + 1.0)


def _sums(
    amounts: Sequence[tuple[np.ndarray, np.ndarray]],
    trials: Sequence[Trial],
    edges: Numbers,
    steps: Numbers,
) -> dict[str, Numbers]:
    """By condition. A trial counts up to its own end."""
    starts, ends = edges[np.array([(trial.first, trial.last + 1) for trial in trials])].T
    moments = np.minimum(starts[:, None] + steps, ends[:, None])
    conditions = np.array([trial.condition for trial in trials], object)
    members = {name: conditions == name for name in dict.fromkeys(conditions)}
    found = {name: np.zeros((len(amounts), 2, len(steps) - 1)) for name in members}
    for number, own in enumerate(amounts):
        for kind, values in enumerate(own):
            running = np.r_[0, np.cumsum(values * np.diff(edges))]
            within = np.diff(np.interp(moments, edges, running))
            within[within < _ROUNDING] = 0
            for name, member in members.items():
                found[name][number, kind] = within[member].sum(0)
    return found


def _amounts(counted: Counted, code: Code) -> tuple[np.ndarray, np.ndarray]:
    """What is averaged on each frame, and whether it is known."""
    outcome, valued = counted
    if is_score(code):
        return outcome.level * valued, valued
    return outcome.present, outcome.scorable


def _over_subjects(sums: Numbers, code: Code) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """The mean, its 95% interval by Student's t, and the number of subjects, for each step."""
    with ONE_IMPORT_AT_A_TIME:
        from scipy.special import stdtrit

    values = ratio(sums[:, 0], sums[:, 1])
    subjects = np.isfinite(values).sum(0).astype(float)
    mean, freedom = ratio(np.nansum(values, 0), subjects), (subjects - 1).clip(0)
    variance = ratio(np.nansum((values - mean) ** 2, 0), freedom * subjects)
    margin = stdtrit(freedom.clip(1), 0.975) * np.sqrt(variance)
    top = code.highest if isinstance(code, Formula) and code.is_score else 1
    return mean, (mean - margin).clip(0, top), (mean + margin).clip(0, top), subjects


def _title(study: Study, name: str, code: Code) -> str:
    named = (e.name for e in study.scheme if e.au == code and is_au(e.au))
    return " ".join([name, *named])
