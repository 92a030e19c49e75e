"""P(AU j | AU i) from one source, and the difference between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from faceau_gui.facs.dependencies import FEW_EVENTS, Dependencies, Shares, ratio
from faceau_gui.facs.segments import Runs, Segments
from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.learning.priors.summary import summarise_prior
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import counted
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.explore.scope import Scope


class Source(StrEnum):
    CODES = "codes"
    SUGGESTIONS = "suggestions"
    RBM = "rbm"

    @property
    def label(self) -> str:
        return {"codes": "Codes", "suggestions": "Codes with suggestions", "rbm": "RBM"}[self]


@dataclass(frozen=True)
class DependencyMatrix:
    """For the RBM, `segments` and `counts` are those of the codes that it was fitted to."""

    scope: Scope
    source: Source
    segments: Segments
    counts: Dependencies
    probabilities: Shares
    base_rates: Shares

    @classmethod
    def of(
        cls,
        scope: Scope,
        source: Source = Source.CODES,
        suggestions: Suggestions | None = None,
        progress: Progress = silent,
    ) -> "DependencyMatrix":
        segments = scope.segments(suggestions if source is Source.SUGGESTIONS else None, progress)
        counts = Dependencies.count(segments)
        shares = counts.probabilities, counts.base_rates
        if source is Source.RBM:
            prior, blank = summarise_prior(segments, progress), np.full_like(shares[0], np.nan)
            rates = np.tile(prior.base_rates, (len(blank), 1)) if prior else blank
            shares = prior.conditionals if prior else blank, rates
        return cls(scope, source, segments, counts, *shares)

    @property
    def name(self) -> str:
        description = self.scope.description
        return self.source.label + (f" ({description})" if description else "")

    @property
    def short_name(self) -> str:
        chosen = self.scope.chosen
        return ", ".join(filter(None, (self.source.label, chosen.group, chosen.condition)))

    @property
    def lifts(self) -> Shares:
        return ratio(self.probabilities, self.base_rates)

    @property
    def thin(self) -> np.ndarray:
        return self.counts.effective_events < FEW_EVENTS

    def describe(self, cell: tuple[int, int], lift: bool) -> list[str]:
        counts, (given, other) = self.counts, (self.counts.aus[index] for index in cell)
        unit = self.base_rates[cell] if lift else 1
        value = (self.lifts if lift else self.probabilities)[cell]
        lines = [f"{self.short_name}: " + ("no value" if np.isnan(value) else f"{value:.2f}")]
        if not counts.given_present[cell]:
            return [*lines, f"No frame has AU{given} present and AU{other} known"]
        if self.source is not Source.RBM and np.isfinite(value) and given != other:
            low, high = counts.intervals[:, cell[0], cell[1]] / unit
            lines[0] += f" (95% interval {low:.2f}–{high:.2f})"
        return [
            *lines,
            f"AU{other} is on {counts.both_present[cell]:,} of"
            f" {counted(counts.given_present[cell], f'AU{given} frame')}, in"
            f" {counts.events_with[cell]:,} of {counted(counts.events[cell], 'event')}",
        ]

    def events(self, cell: tuple[int, int]) -> list[Query]:
        """The events of the given AU that count in a cell, those with most of the other first."""
        segments, aus = self.segments, [self.counts.aus[index] for index in cell]
        runs, lane = segments.events(cell[0]), segments.labels[:, cell[1], None]
        shown, known = runs.total(segments.frames(np.hstack([lane > 0, lane != 0]))).T
        order = np.argsort(-shown, kind="stable")
        order = order[known[order] > 0]
        notes = [
            f"AU{aus[1]} on {part:,} of {counted(whole, 'frame')}"
            for part, whole in zip(shown[order].tolist(), known[order].tolist(), strict=True)
        ]
        return self.scope.clips(segments, Runs(runs.heads[order], runs.tails[order]), aus, notes)


def cluster_order(probabilities: Shares) -> Sequence[int]:
    """Average linkage, with two AUs as close as the mean of P(i | j) and P(j | i)."""
    if len(probabilities) < 3:
        return range(len(probabilities))
    with ONE_IMPORT_AT_A_TIME:
        from scipy.cluster.hierarchy import leaves_list, linkage

    known = np.nan_to_num(probabilities)
    distances = (1 - (known + known.T) / 2).clip(0)[np.triu_indices(len(known), 1)]
    return leaves_list(linkage(distances, "average", optimal_ordering=True)).tolist()
