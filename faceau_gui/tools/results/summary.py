"""The results table: how often, how long, how strong and how soon, for each row and code."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from faceau_gui.facs.dependencies import ratio
from faceau_gui.facs.formulas import Formula
from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Track
from faceau_gui.study.design.trials import keeps_to_trials
from faceau_gui.study.names import counted, listing
from faceau_gui.study.project import Study
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.results.counted_frames import CountedFrames
from faceau_gui.tools.results.result_codes import Code, ResultCodes, TrackCodes, is_score
from faceau_gui.tools.results.rows import (
    KEYS,
    By,
    Row,
    default_by,
    frame_edges,
    free_title,
    has_trials,
    key_names,
    left_out_warning,
    rows_of,
    shared_factors,
)
from faceau_gui.tools.results.tally import Numbers, Piece, Pieces, Tally
from faceau_gui.tools.results.tidy import Column, Columns

Model = Callable[[Study, Progress], tuple[Suggestions, list[str]]]
"""Gives the suggestions, and what could not be analysed. It is slow, and so is called last."""

_LITTLE_LEFT_OUT = 0.02
ESTIMATES = ("share_estimate", "share_low", "share_high")
MEASURES = {
    "seconds_scorable": "Time that is coded present or absent",
    "seconds_present": "Time that is coded present",
    "share": "The part of the scorable time that is coded present",
    "events": "Events that reach into the stretch",
    "per_minute": "Events for each scorable minute",
    "mean_duration": "Seconds of an event, cut to the stretch",
    "mean_intensity": "From 1 (A) to 5 (E), or a score's value, over graded present frames",
    "max_intensity": "The highest intensity, or a score's highest value",
    "latency": "Seconds from the trial's start to the first onset; of several trials, the mean",
    "mean_score": "A score's mean over the frames on which its value is known, 0 included",
    "pictures_scorable": "Stills that are coded present or absent",
    "share_estimate": "The share of all the time: suggestions, corrected by the audit",
    "share_low": "The low end of the estimate's 95% interval",
    "share_high": "The high end of the estimate's 95% interval",
}


@dataclass(frozen=True)
class Summary:
    """`columns` has a line for each of `codes` under each of `rows`."""

    by: By
    rows: Sequence[Row]
    codes: Mapping[str, Code]
    columns: Columns
    source: str
    warnings: Sequence[str]


def summarise(
    study: Study,
    by: By | None = None,
    coder: str | None = None,
    progress: Progress = silent,
    model: Model | None = None,
) -> Summary:
    """From the final data, or else the named coder's codes. A `model` adds the estimates."""
    # One subject's trials seldom hold enough of the audit for an estimate.
    by = by or ("group" if model else default_by(study))
    names, every_row = key_names(study, by), rows_of(study, by)
    rows = [_of_one_kind(study, row) for row in every_row]
    used, pooled = _tracks_of(rows), _tracks_of(every_row)
    read = ResultCodes.read(study, [t for t in study.tracks if t in used], coder, progress)
    tallies = _tallies(study, rows, read, progress)
    stills = np.array([study.media_of(row.parts[0].track).stills for row in rows], bool)
    labels = {name: [row.keys[name] for row in rows] for name in names}
    for name, values in shared_factors(rows).items():
        labels[free_title(name, (*KEYS["trial"], *labels, *MEASURES, "code"))] = values
    columns: dict[str, Column] = {
        name: [value for value in values for _ in read.codes] for name, values in labels.items()
    }
    columns["code"] = list(read.codes) * len(rows)
    figures = [_figures(tallies[name], code, stills) for name, code in read.codes.items()]
    unused = set(ESTIMATES)
    unused |= set() if any(map(is_score, read.codes.values())) else {"mean_score"}
    unused |= set() if stills.any() else {"pictures_scorable"}
    for name in (name for name in MEASURES if name not in unused):
        columns[name] = np.array([each[name] for each in figures]).T.ravel()
    warnings = [
        *read.warnings,
        *left_out_warning(study, set(study.tracks) - pooled, "there are no trials there"),
        *left_out_warning(study, pooled - used, "stills cannot share a row with video"),
        *_cautions(read, tallies),
    ]
    if model:
        estimates, notes = _estimates(study, rows, read, model, coder is None, progress)
        columns, warnings = columns | estimates, warnings + notes
    trials_only = "condition" not in names and keeps_to_trials(study) and has_trials(study)
    source = read.source + " The study keeps to its trials, so only they count." * trials_only
    return Summary(by, rows, read.codes, columns, source, warnings)


def _estimates(
    study: Study,
    rows: Sequence[Row],
    read: ResultCodes,
    model: Model,
    any_coder: bool,
    progress: Progress,
) -> tuple[dict[str, Column], list[str]]:
    # These import scipy, which a plain table does without.
    with ONE_IMPORT_AT_A_TIME:
        from faceau_gui.tools.results.estimates.comparison import estimate_warnings
        from faceau_gui.tools.results.estimates.row_estimates import estimate_rows, require_audit

    require_audit(study)
    suggestions, failures = model(study, progress)
    found = estimate_rows(study, rows, read, suggestions, progress, any_coder=any_coder)
    intervals = [row[name].interval or (np.nan,) * 3 for row in found.rows for name in read.codes]
    columns = dict(zip(ESTIMATES, np.array(intervals, float).T, strict=True))
    return columns, [*failures, *estimate_warnings(found)]


def _of_one_kind(study: Study, row: Row) -> Row:
    """Pictures and seconds cannot be added, so a row with video leaves its stills out."""
    moving = [part for part in row.parts if not study.media_of(part.track).stills]
    return replace(row, parts=moving) if 0 < len(moving) < len(row.parts) else row


def _tallies(
    study: Study, rows: Sequence[Row], read: ResultCodes, progress: Progress
) -> dict[str, Tally]:
    stretches: dict[Track, list[Piece]] = defaultdict(list)
    trials: dict[Track, list[Piece]] = defaultdict(list)
    for number, row in enumerate(rows):
        for track, own in row.stretches().items():
            stretches[track] += [(number, *stretch) for stretch in own]
        for part in row.parts:
            trials[part.track] += [(number, part.first, part.last)] * bool(part.trial)
    tallies = {name: Tally.of_nothing(len(rows)) for name in read.codes}
    counting = CountedFrames(study, read)
    for done, (track, spans) in enumerate(read.spans.items()):
        progress("Counting", done, len(read.spans))
        if not spans:
            continue
        media = study.media_of(track)
        edges, codes = frame_edges(study, media), TrackCodes(spans, media.frame_count)
        pieces, own_trials = Pieces(stretches[track]), Pieces(trials[track])
        for name, code in read.codes.items():
            if codes.has_any(code):
                tally, frames = tallies[name], counting.of(track, codes, code)
                tally.add_frames(pieces, frames, edges)
                if isinstance(code, Formula):
                    left_out = np.logical_or(*codes.coverage(code)) & ~frames.outcome.scorable
                    tally.add_left_out(pieces, left_out, edges)
                sides = codes.events(code, frames.outcome)
                for events in sides:
                    tally.add_events(pieces, events, edges)
                if trials[track] and not media.stills:
                    onsets = [first for events in sides for first, _ in events]
                    tally.add_latencies(own_trials, onsets, edges)
    return tallies


def _figures(tally: Tally, code: Code, stills: np.ndarray) -> dict[str, Numbers]:
    """Each still on which a code is present is an event."""

    def given(values: Numbers, where: np.ndarray) -> Numbers:
        return np.where(where, values, np.nan)

    scored = tally.scorable > 0
    return {
        "seconds_scorable": given(tally.scorable, (tally.coded > 0) & ~stills),
        "seconds_present": given(tally.present, scored & ~stills),
        "share": ratio(tally.present, tally.scorable),
        "events": given(np.where(stills, tally.event_time, tally.events), scored),
        "per_minute": given(ratio(60 * tally.events, tally.scorable), ~stills),
        "mean_duration": given(ratio(tally.event_time, tally.events), ~stills),
        "mean_intensity": ratio(tally.level_sum, tally.graded_frames),
        # A score of 0 is a value, where an AU that is absent has no intensity.
        "max_intensity": given(
            tally.strongest,
            (tally.graded_frames > 0) | (is_score(code) & scored & (tally.present == 0)),
        ),
        "latency": ratio(tally.latency_sum, tally.latencies),
        "mean_score": ratio(tally.value_sum, tally.valued_frames * is_score(code)),
        "pictures_scorable": given(tally.scorable, (tally.coded > 0) & stills),
    }


def _tracks_of(rows: Sequence[Row]) -> set[Track]:
    return {part.track for row in rows for part in row.parts}


def _cautions(read: ResultCodes, tallies: Mapping[str, Tally]) -> Iterator[str]:
    lanes = {name: tally for name, tally in tallies.items() if isinstance(read.codes[name], int)}
    if whole := [name for name, tally in lanes.items() if tally.unopposed.any()]:
        yield (
            f"Some media has events of {listing(whole)} but no frame that is coded absent, so the"
            " share there is 1 and the rate means nothing."
            " Mark what was looked at as reviewed, or import with `--rest absent`."
        )
    for name, tally in tallies.items():
        left_out, scorable = tally.left_out.sum(), tally.scorable.sum()
        if left_out > _LITTLE_LEFT_OUT * scorable:
            yield (
                f"{name} leaves out {left_out / (left_out + scorable):.0%} of the time in which any"
                " of its AUs is coded, as another AU or a grade is missing there."
            )
        if is_score(read.codes[name]) and (frames := int(tally.ungraded_frames.sum())):
            yield (
                f"{name} is above 0 but has no value on {counted(frames, 'frame')}, where an AU is"
                " not graded or not coded. Its means and maximum leave those events out."
            )
