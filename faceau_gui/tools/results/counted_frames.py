"""The frames on which a definition counts, chosen so that counting does not depend on its value.

With AU6 uncoded, `6+12` is known wherever AU12 is absent and nowhere else, so counting every known
frame would count absences only. A frame therefore needs all the AUs. The exception is an AU that
was coded only where it matters, such as AU6 during smiles: there the frames with all the AUs are
the unfair sample. Which of the two holds is judged for each condition, over all its tracks.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.formulas import Formula, Outcome
from faceau_gui.facs.labels import PRESENT, UNKNOWN, Mask
from faceau_gui.store.records import Track
from faceau_gui.study.design.trials import trials_by_media
from faceau_gui.study.project import Study
from faceau_gui.tools.results.result_codes import Code, ResultCodes, TrackCodes

Frames = NDArray[np.intp]
Stratum = tuple[Formula, str | None, bool]
"""A definition, a condition, and whether the track has any frame there with all the AUs."""


class Counted(NamedTuple):
    """`outcome` is unknown where it does not count. A score's mean is over the `valued` frames."""

    outcome: Outcome
    valued: Mask


class CountedFrames:
    def __init__(self, study: Study, read: ResultCodes) -> None:
        self._study, self._read, self._trials = study, read, trials_by_media(study)

    @cached_property
    def _coded_where_needed(self) -> set[Stratum]:
        """It takes a pass over every track, which a study that is coded in full is spared."""
        study, read = self._study, self._read
        formulas = {code for code in read.codes.values() if isinstance(code, Formula)}
        evidence: dict[Stratum, NDArray[np.intp]] = defaultdict(lambda: np.zeros(5, np.intp))
        for track, spans in read.spans.items():
            codes = TrackCodes(spans, study.media_of(track).frame_count)
            for formula in filter(codes.has_any, formulas):
                outcome, (whole, partial) = codes.outcome(formula), codes.coverage(formula)
                kinds = (
                    *(whole & outcome.scorable, whole & outcome.present),
                    *(partial & outcome.scorable, partial & outcome.present),
                    partial & ~outcome.scorable,
                )
                for stratum, frames in self._strata(track, formula, whole):
                    evidence[stratum] += [np.count_nonzero(kind[frames]) for kind in kinds]
        return {
            stratum for stratum, counts in evidence.items() if _partial_frames_err_less(*counts)
        }

    def of(self, track: Track, codes: TrackCodes, code: Code) -> Counted:
        outcome = codes.outcome(code)
        if not isinstance(code, Formula):
            return Counted(outcome, outcome.valued)
        counts = self._fair(track, codes, code, outcome, lambda each: each.scorable)
        valued = outcome.valued & counts
        if code.is_score:
            valued = self._fair(track, codes, code, outcome, lambda each: each.valued)
        values = np.where(
            counts, outcome.values, np.where(outcome.scorable, UNKNOWN, outcome.values)
        )
        return Counted(Outcome(values, outcome.level * (counts | valued)), valued)

    def _fair(
        self,
        track: Track,
        codes: TrackCodes,
        formula: Formula,
        outcome: Outcome,
        is_known: Callable[[Outcome], Mask],
    ) -> Mask:
        """Of the known frames, those that stand for the unknown ones too."""
        known, (whole, partial) = is_known(outcome), codes.coverage(formula)
        ungraded = whole & ~known
        if not (partial.any() or ungraded.any()):
            return known
        graded = whole & known
        if ungraded.any():
            graded &= ~is_known(formula.read(lambda *unit: codes.cells(*unit).clip(max=PRESENT)))
        counts = known.copy()
        for stratum, frames in self._strata(track, formula, whole):
            if stratum in self._coded_where_needed:
                skipped = _nearer(partial[frames] & ~known[frames], whole[frames])
                counts[frames] &= whole[frames] | ~skipped
            else:
                counts[frames] &= whole[frames]
            # Only an event can lack a grade, so it takes its part of the rest with it.
            counts[frames] &= ~_nearer(ungraded[frames], graded[frames])
        return counts

    def _strata(
        self, track: Track, formula: Formula, whole: Mask
    ) -> Iterator[tuple[Stratum, Frames]]:
        numbers: dict[str | None, int] = {None: 0}
        conditions = np.zeros(len(whole), np.int32)
        for trial in self._trials[track.media]:
            number = numbers.setdefault(trial.condition, len(numbers))
            conditions[trial.first : trial.last + 1] = number
        for condition, number in numbers.items():
            frames = np.flatnonzero(conditions == number)
            # Judged by condition, one with no smile would count though the AU is coded nowhere.
            begun = bool(whole[frames].any())
            yield (formula, condition if begun else None, begun), frames


def _partial_frames_err_less(
    whole: int, whole_present: int, decided: int, decided_present: int, undecided: int
) -> bool:
    """Whether the frames with all the AUs miss the true share by more than the others could.

    The true share lies between those with every undecided frame absent, and with every one present.
    """
    if not (undecided and whole):
        return not undecided
    total = whole + decided + undecided
    least, width = (whole_present + decided_present) / total, undecided / total
    return not least - width <= whole_present / whole <= least + 2 * width


def _nearer(these: Mask, those: Mask) -> Mask:
    """The frames that lie nearer to one of `these` than to one of `those`."""
    if not these.any():
        return these
    marked = np.flatnonzero(these | those)
    middles = (marked[:-1] + marked[1:]) / 2
    return these[marked[middles.searchsorted(np.arange(len(these)))]]
