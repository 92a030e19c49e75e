"""The commonest combinations, the order of onsets, and the RBM's hidden units."""

import numpy as np

from faceau_gui.facs.dependencies import FEW_EVENTS, ratio, wilson
from faceau_gui.facs.patterns import LONGEST_LAG, combinations, fully_coded, paired_onsets
from faceau_gui.formats.heatmap import EMPTY, Heatmap, Scale
from faceau_gui.formats.numbers import number_cells
from faceau_gui.learning.priors.summary import summarise_prior
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import counted
from faceau_gui.suggest.queries import Query
from faceau_gui.tools.explore.charts import Cell, Chart, au_names
from faceau_gui.tools.explore.scope import Scope

_MOST_COMBINATIONS = 15


def combination_chart(scope: Scope, progress: Progress = silent) -> Chart:
    """A row for each combination, with its share of the fully coded frames in its AUs' columns."""
    segments = scope.segments(progress=progress)
    found = combinations(segments, _MOST_COMBINATIONS)
    total = int(segments.lengths[fully_coded(segments)].sum())
    aus = sorted({au for combination in found for au in combination.aus})
    names = ["+".join(map(str, combination.aus)) for combination in found]
    frames = np.array([combination.frames for combination in found])
    stretches = np.array([len(combination.runs.heads) for combination in found])
    shares = frames / max(total, 1)
    member = np.array([np.isin(aus, c.aus) for c in found], bool).reshape(len(found), len(aus))
    top = np.ceil(shares.max(initial=0.01) * 25) / 25
    heatmap = Heatmap(
        _titled("Commonest combinations", scope),
        f"Of {counted(total, 'frame')} on which every AU that occurs is coded."
        f"  Thin: seen fewer than {FEW_EVENTS} times.",
        names,
        [f"({count:,}×)" for count in stretches],
        list(map(str, aus)),
        "Combination",
        "AU",
        np.where(member, shares[:, None], np.nan),
        member & (stretches < FEW_EVENTS)[:, None],
        Scale("Share of frames", np.linspace(0, top, 5).round(2).tolist()),
        blank="·",
    )

    def describe(cell: Cell) -> str:
        row = cell[0]
        return (
            f"{names[row]} without the other AUs that occur\n"
            f"{frames[row]:,} of {counted(total, 'frame')}"
            f" ({shares[row]:.1%}), seen {counted(stretches[row], 'time')}"
        )

    def clips(cell: Cell) -> list[Query]:
        chosen = found[cell[0]]
        notes = [counted(size, "frame") for size in chosen.runs.total(segments.lengths).tolist()]
        return scope.clips(segments, chosen.runs, chosen.aus, notes)

    # With its "AU", a spreadsheet never takes a combination for a sum.
    columns = (
        [f"AU{name}" for name in names],
        frames.tolist(),
        number_cells(shares),
        stretches.tolist(),
    )
    header = ["combination", "frames", "share", "times_seen"]
    return Chart(
        heatmap, (header, list(zip(*columns, strict=True))), describe, clips, scope.warnings
    )


def onset_chart(scope: Scope, progress: Progress = silent) -> Chart:
    segments = scope.segments(progress=progress)
    pairs = paired_onsets(segments, np.array([item.media.fps for item in scope.tracks]))
    shown = sorted({one for one, _ in pairs})
    aus = [segments.aus[column] for column in shown]
    onsets = {(shown.index(one), shown.index(other)): pairs[one, other] for one, other in pairs}
    before, together, lags = np.zeros((3, len(aus), len(aus)))
    for cell, found in onsets.items():
        before[cell], together[cell] = (found.lags > 0).sum(), (found.lags == 0).sum()
        lags[cell] = np.median(found.lags) + 0
    totals = before + before.T + together
    shares = ratio(before + together / 2, totals)
    heatmap = Heatmap(
        _titled("Which AU starts first", scope),
        f"Overlapping events that start within {LONGEST_LAG:g} s; a tie counts half."
        f"  Thin: under {FEW_EVENTS} pairs.  {EMPTY} No pair.",
        au_names(aus),
        [scope.names[au] for au in aus],
        list(map(str, aus)),
        "This AU starts",
        "before this AU",
        shares,
        totals < FEW_EVENTS,
        Scale("Share of pairs", (0, 0.25, 0.5, 0.75, 1), diverging=True),
    )

    def describe(cell: Cell) -> str:
        one, other = au_names(aus[index] for index in cell)
        if cell not in onsets:
            return f"No pair of {one} and {other} onsets"
        low, high = wilson(shares, totals)[:, cell[0], cell[1]]
        return (
            f"{one} before {other}: {shares[cell]:.2f} (95% interval {low:.2f}–{high:.2f})\n"
            f"{before[cell]:.0f} before, {together[cell]:.0f} together, {before.T[cell]:.0f} after;"
            f" median lead {lags[cell]:+.2f} s"
        )

    def clips(cell: Cell) -> list[Query]:
        if cell not in onsets:
            return []
        found, pair = onsets[cell], [aus[index] for index in cell]
        notes = [f"AU{pair[0]} leads by {lag + 0:+.2f} s" for lag in found.lags.tolist()]
        return scope.clips(segments, found.runs, pair, notes)

    header = ["au", "other", "before", "together", "after", "share", "median_lead_s"]
    rows = [
        [
            *au_names(aus[index] for index in cell),
            *(int(counts[cell]) for counts in (before, together, before.T)),
            *number_cells(np.array([shares[cell], lags[cell]])),
        ]
        for cell in sorted(onsets)
    ]
    return Chart(heatmap, (header, rows), describe, clips, scope.warnings)


def hidden_unit_chart(scope: Scope, progress: Progress = silent) -> Chart:
    prior = summarise_prior(scope.segments(progress=progress), progress)
    effects = prior.effects if prior else np.zeros((0, len(scope.aus)))
    activity = prior.activity if prior else np.zeros(0)
    learned = np.isfinite(effects).any(0)
    aus, effects = np.array(scope.aus, int)[learned].tolist(), effects[:, learned]
    units = [f"Unit {number + 1}" for number in range(len(effects))]
    heatmap = Heatmap(
        _titled("The RBM's hidden units", scope),
        "How much likelier each AU is with the unit on than with it off.",
        units,
        [f"(on {share:.0%})" for share in activity],
        list(map(str, aus)),
        "Hidden unit",
        "AU",
        effects,
        np.zeros(effects.shape, bool),
        Scale("Change in P(AU)", (-1, -0.5, 0, 0.5, 1), diverging=True),
    )

    def describe(cell: Cell) -> str:
        au = aus[cell[1]]
        return (
            f"{units[cell[0]]} is on for {activity[cell[0]]:.0%} of frames\n"
            f"It changes P(AU{au} {scope.names[au]}) by {effects[cell]:+.2f}"
        )

    rows = [[n + 1, *number_cells(row)] for n, row in enumerate(np.c_[activity, effects])]
    return Chart(heatmap, (["unit", "on", *au_names(aus)], rows), describe, None, scope.warnings)


def _titled(title: str, scope: Scope) -> str:
    return f"{title} ({scope.description})" if scope.description else title
