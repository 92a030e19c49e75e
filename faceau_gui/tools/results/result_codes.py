"""What results are given for: AUs, other lanes and definitions, each frame by frame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import is_au
from faceau_gui.facs.formulas import Formula, Outcome, cells_on_side
from faceau_gui.facs.labels import runs
from faceau_gui.facs.masking import masked
from faceau_gui.facs.notation import aus_in
from faceau_gui.facs.rules import masking_events
from faceau_gui.facs.spans import Span, State, Stretch, by_au
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Track
from faceau_gui.study.coders import require_coder
from faceau_gui.study.design.definitions import definitions, formulas, scheme_warnings
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.final import whose_codes
from faceau_gui.study.names import listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.exporting import FINAL, Whose, read_codes
from faceau_gui.tools.results.omissions import omissions

Code = int | Formula
"""A lane's number, or a definition."""


def is_score(code: Code) -> bool:
    return isinstance(code, Formula) and code.is_score


def aus_of(code: Code) -> list[int]:
    return code.aus if isinstance(code, Formula) else [code]


class TrackCodes:
    """One track's spans, as they are read."""

    def __init__(self, spans: Iterable[Span], frames: int) -> None:
        self._lanes, self._frames = by_au(spans), frames
        self._cells: dict[tuple[int, str], NDArray[np.int8]] = {}
        self._outcomes: dict[Code, Outcome] = {}

    def has_any(self, code: Code) -> bool:
        return any(self._lanes[au] for au in aus_of(code))

    def outcome(self, code: Code) -> Outcome:
        if code not in self._outcomes:
            self._outcomes[code] = (
                code.read(self.cells)
                if isinstance(code, Formula)
                else Outcome.of_cells(self.cells(code, ""))
            )
        return self._outcomes[code]

    def coverage(self, formula: Formula) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The frames on which all of its AUs can be scored, and those on which only some can."""
        scorable = np.array([self.outcome(au).scorable for au in formula.aus])
        whole = np.asarray(scorable.all(0))
        return whole, np.asarray(scorable.any(0) & ~whole)

    def events(self, code: Code, outcome: Outcome) -> list[list[Stretch]]:
        """In lists within which none overlap: a left and a right event are two."""
        if isinstance(code, Formula):
            return [events] if (events := runs(outcome.present)) else []
        sides = defaultdict(list)
        for span in self._lanes[code]:
            if span.state is State.PRESENT:
                sides[span.side].append((span.first, span.last))
        return list(map(sorted, sides.values()))

    def cells(self, au: int, side: str) -> NDArray[np.int8]:
        if (au, side) not in self._cells:
            self._cells[au, side] = cells_on_side(self._lanes[au], side, self._frames)
        return self._cells[au, side]


@dataclass(frozen=True)
class ResultCodes:
    """`codes` is by the name that a table gives each. `source` says whose they are."""

    spans: Mapping[Track, Sequence[Span]]
    codes: Mapping[str, Code]
    source: str
    warnings: Sequence[str]

    @classmethod
    def read(
        cls,
        study: Study,
        tracks: Sequence[Track],
        coder: str | None = None,
        progress: Progress = silent,
    ) -> "ResultCodes":
        """The final data, or else the named coder's codes."""
        person = None if coder is None else require_coder(study, coder)
        whose: Whose = [person] if person else FINAL
        spans, defined = read_codes(study, tracks, whose), formulas(study)
        left_out = omissions(study, tracks, whose, progress, spans)
        if person:  # as in the final data, even a typed code gives way to a hidden region
            spans = {t: masked(s, masking_events(s), typed_too=True) for t, s in spans.items()}
        coded = {span.au for own in spans.values() for span in own if is_au(span.au)}
        lanes = sorted(coded | {entry.au for entry in study.scheme})
        codes: dict[str, Code] = {code_name(study, au): au for au in lanes}
        for name, formula in defined.items():
            codes[f"{name} (defined)" if name in codes else name] = formula
        unread = [each.name for each in definitions(study) if each.name not in defined]
        warnings = [
            *left_out,
            *scheme_warnings(study, {n: f for n, f in defined.items() if set(f.aus) - coded}),
            *(f"The definition {name} cannot be read, and is left out." for name in unread),
        ]
        source = f"The codes are those of {person.name}." if person else whose_codes(study, tracks)
        return cls(spans, codes, source if any(spans.values()) else "Nothing is coded.", warnings)

    def named(self, names: Iterable[str]) -> dict[str, Code]:
        """From names as a person types them: `12`, `au12` or `duchenne`."""
        known, found = {name.casefold(): name for name in self.codes}, {}
        for typed in map(str, names):
            key = typed.strip().casefold()
            if len(aus := aus_in(key)) == 1 and key.removeprefix("au").strip().isdigit():
                key = f"au{min(aus)}"
            if key not in known:
                raise FaceauError(
                    f"The study has no code {typed!r}; it has {listing(self.codes or ['none'])}."
                    " A combination needs a name, which `faceau define` gives it"
                )
            found[known[key]] = self.codes[known[key]]
        return found
