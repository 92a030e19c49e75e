"""The dependency matrix as it is shown and exported."""

from dataclasses import dataclass, replace

import numpy as np

from faceau_gui.facs.dependencies import FEW_EVENTS, difference_intervals
from faceau_gui.formats.heatmap import EMPTY, Heatmap, Scale
from faceau_gui.formats.numbers import number_cells
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import listing
from faceau_gui.study.project import Study
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.explore.charts import Cell, Chart, au_names
from faceau_gui.tools.explore.dependencies import DependencyMatrix, Source, cluster_order
from faceau_gui.tools.explore.scope import Filter, Scope

# By whether it is lift, and whether it is a difference.
_SCALES = {
    (False, False): Scale("P(column | row)", (0, 0.25, 0.5, 0.75, 1)),
    (False, True): Scale("Difference in P", (-1, -0.5, 0, 0.5, 1), diverging=True),
    (True, False): Scale("Lift", (0.0625, 0.25, 1, 4, 16), diverging=True, logarithmic=True),
    (True, True): Scale("Difference in lift", (-8, -4, 0, 4, 8), diverging=True),
}
_NOTE = f"Thin cell: worth fewer than {FEW_EVENTS} events.  {EMPTY} No value."


@dataclass(frozen=True)
class DependencyRequest:
    """`sides` is one source, or two of which the second is subtracted. A worker may have it."""

    sides: tuple[tuple[Scope, Source], ...]
    lift: bool = False
    clustered: bool = False

    @classmethod
    def of(
        cls,
        study: Study,
        chosen: Filter,
        source: Source = Source.CODES,
        minus_source: Source | None = None,
        minus_group: str | None = None,
        *,
        minus_condition: str | None = None,
        lift: bool = False,
        clustered: bool = False,
    ) -> "DependencyRequest":
        sides = [(Scope.of(study, chosen), source)]
        if minus_source or minus_group or minus_condition:
            group, condition = minus_group or chosen.group, minus_condition or chosen.condition
            other = Scope.of(study, replace(chosen, group=group, condition=condition))
            sides.append((other, minus_source or source))
        return cls(tuple(sides), lift, clustered)

    def uses(self, source: Source) -> bool:
        return any(used is source for _, used in self.sides)

    def chart(self, suggestions: Suggestions | None = None, progress: Progress = silent) -> Chart:
        """The table has every AU. The picture leaves out those that no one has coded."""
        sides = [
            DependencyMatrix.of(scope, source, suggestions, progress)
            for scope, source in self.sides
        ]
        first, aus, names = sides[0], sides[0].scope.aus, sides[0].scope.names
        values, *others = (side.lifts if self.lift else side.probabilities for side in sides)
        values = values - sum(others)
        known = np.any([side.counts.both_known.diagonal() for side in sides], 0)
        shown = np.flatnonzero(known)
        if self.clustered:
            shown = shown[list(cluster_order(first.probabilities[np.ix_(shown, shown)]))]
        grid, order = np.ix_(shown, shown), np.r_[shown, np.flatnonzero(~known)]
        order = order if self.clustered else np.sort(order)
        shown_aus = [aus[index] for index in shown]
        heatmap = Heatmap(
            " minus ".join(side.name for side in sides),
            _NOTE,
            au_names(shown_aus),
            [names[au] for au in shown_aus],
            list(map(str, shown_aus)),
            "Given AU",
            "AU",
            values[grid],
            np.any([side.thin for side in sides], 0)[grid],
            _SCALES[self.lift, bool(others)],
        )

        def place(cell: Cell) -> Cell:
            return int(shown[cell[0]]), int(shown[cell[1]])

        def clips(cell: Cell) -> list[Query]:
            lists = [(side.short_name, side.events(place(cell))) for side in sides]
            return [
                replace(clip, reason=f"{clip.reason} · {name}") if others else clip
                for name, found in lists
                for clip in found
            ]

        header = au_names(aus[index] for index in order)
        rows = [
            [au, *number_cells(values[row, order])] for au, row in zip(header, order, strict=True)
        ]
        return Chart(
            heatmap,
            (["given", *header], rows),
            lambda cell: "\n".join(self._describe(sides, place(cell))),
            clips,
            [*dict.fromkeys(w for side in sides for w in side.scope.warnings), *_warnings(sides)],
        )

    def _describe(self, sides: list[DependencyMatrix], cell: Cell) -> list[str]:
        given, other = (sides[0].scope.aus[index] for index in cell)
        lines = [f"P(AU{other} | AU{given})" + f" / P(AU{other})" * self.lift]
        lines += [line for side in sides for line in side.describe(cell, self.lift)]
        # Two sources count the same frames, so only two groups are independent samples.
        groups = {side.scope.chosen.group for side in sides} - {None}
        if len(groups) == 2 and not self.lift and not self.uses(Source.RBM):
            low, high = difference_intervals(sides[0].counts, sides[1].counts)[:, cell[0], cell[1]]
            if np.isfinite(low):
                lines.append(f"95% interval of the difference: {low:+.2f} to {high:+.2f}")
        return lines


def _warnings(sides: list[DependencyMatrix]) -> list[str]:
    aus = au_names(sorted({au for side in sides for au in side.counts.never_absent}))
    if not aus:
        return []
    subject = (
        "has no absences, so its column" if len(aus) == 1 else "have no absences, so each column"
    )
    return [
        f"{listing(aus)} {subject} counts as all ones. Code absences, or mark stretches reviewed."
    ]
