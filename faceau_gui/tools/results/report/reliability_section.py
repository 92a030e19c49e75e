"""The report's section on reliability, for two coders or for fifty."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from faceau_gui.formats.report import Part, TextTable
from faceau_gui.progress import Progress
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study
from faceau_gui.tools.team import reliability_text as text
from faceau_gui.tools.team.adjudication import Pair, disagreements
from faceau_gui.tools.team.reliability import BREAKDOWNS, Facts, overlapping_pairs, reliability

_PAIRS_IN_FULL, _PAIRS_LISTED = 6, 60


def reliability_section(
    study: Study, tolerance: float, assisted: bool, progress: Progress
) -> list[Part]:
    def measured(pair: Pair, *, full: bool) -> Facts:
        by = BREAKDOWNS if full else ()
        return reliability(
            study, pair, tolerance, assisted=assisted, by=by, intervals=full, progress=progress
        )

    overlapping = overlapping_pairs(study)
    few = len(overlapping) <= _PAIRS_IN_FULL
    everyone = {pair: measured(pair, full=few) for pair in overlapping}
    if not everyone:
        return ["No AU has been coded on the same frame by two coders yet."]
    pairs = {pair: facts for pair, facts in everyone.items() if _has_figures(facts)}
    parts: list[Part] = []
    if len(pairs) > _PAIRS_IN_FULL:
        parts += _overview(list(pairs.values()))
    else:
        for pair, facts in pairs.items():
            waiting = disagreements(study, pair, tolerance=tolerance, progress=progress)
            parts += _in_full(facts if few else measured(pair, full=True), len(waiting))
    empty = [facts for pair, facts in everyone.items() if pair not in pairs]
    dependent = [facts for facts in empty if facts["frames_left_out"]]
    if len(dependent) <= _PAIRS_IN_FULL:
        parts += [" ".join(text.summary(facts)) for facts in dependent]
    else:
        parts.append(f"No figures for {len(dependent):,} pairs who were not independent.")
    if rest := len(empty) - len(dependent):
        parts.append(f"No figures for {counted(rest, 'pair')} with no event where both coded.")
    return [*parts, *text.DEFINITIONS]


def _has_figures(facts: Facts) -> bool:
    return any(au["events_a"] or au["events_b"] for au in facts["aus"].values())


def _in_full(facts: Facts, waiting: int) -> Iterator[Part]:
    yield from text.reliability_sheets(facts)
    state = "These figures are from before adjudication."
    yield " ".join(
        [*text.summary(facts), state, f"Still open: {counted(waiting, 'disagreement')}."]
    )
    subjects, media = (text.breakdown_sheet(facts, by) for by in BREAKDOWNS)
    if len(subjects.rows) > 1:
        yield subjects
    if len(media.rows) > 1 and media.rows != subjects.rows:
        yield media


def _overview(pairs: Sequence[Facts]) -> Iterator[Part]:
    kappas: dict[str, list[float]] = defaultdict(list)
    ratios: dict[str, list[float]] = defaultdict(list)
    for facts in pairs:
        for name, au in facts["aus"].items():
            kappas[name] += [au["kappa"]] * (au["kappa"] is not None)
        for coder in facts["coders"]:
            ratios[coder] += [facts["agreement_ratio"]] * (facts["agreement_ratio"] is not None)
    yield (
        f"{len(pairs):,} pairs of coders are compared. These figures are from before adjudication."
        " `faceau agreement PROJECT A B` gives any pair in full, with intervals."
    )
    yield _spread(f"{text.kappa_title(pairs[0])}, over pairs", "AU", kappas)
    yield _spread("The agreement ratio, over each coder's partners", "Coder", ratios)
    if len(pairs) <= _PAIRS_LISTED:
        rows = [
            [
                *facts["coders"],
                *(text.figure(facts, key, ",") for key in ("frames", "frames_left_out", "events")),
                text.figure(facts, "agreement_ratio"),
            ]
            for facts in pairs
        ]
        header = ["Coder", "With", "Frames", "Left out", "Events", "Ratio"]
        yield TextTable("By pair", header, rows, labels=2)
    if pairs[0]["assisted_included"]:
        yield text.INCLUDED
    elif partly := sum(bool(facts["frames_left_out"]) for facts in pairs):
        yield f"Stretches that were not independent are left out for {counted(partly, 'pair')}."
    if any(facts["frames_imported"] for facts in pairs):
        yield text.IMPORTS


def _spread(title: str, kind: str, figures: dict[str, list[float]]) -> TextTable:
    rows = [
        [name, f"{len(own):,}", *(f"{value:z.2f}" for value in np.quantile(own, [0.5, 0, 1]))]
        for name, own in figures.items()
        if own
    ]
    return TextTable(title, [kind, "Pairs", "Median", "Lowest", "Highest"], rows)
