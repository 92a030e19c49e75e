"""What the model proposes. Suggestions live apart from codes, and never in the project file."""

import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Span
from faceau_gui.files import replacing
from faceau_gui.study.names import counted

THRESHOLD = 0.5

Probabilities = NDArray[np.float32]


@dataclass(frozen=True)
class Readiness:
    """How many coded stretches of one AU there are, and how many the model can learn from."""

    present: int = 0
    absent: int = 0
    usable_present: int = 0
    usable_absent: int = 0

    @property
    def learnable(self) -> bool:
        return bool(self.usable_present and self.usable_absent)

    def __str__(self) -> str:
        if self.learnable:
            return f"learned from {self.usable_present:,} present, {self.usable_absent:,} absent"
        if not self.present and not self.absent:
            return "needs present and absent codes"
        if not self.present or not self.absent:
            return f"needs {'an absent' if self.present else 'a present'} code"
        return "needs codes on an analysed face"


@dataclass(frozen=True)
class Suggestion:
    """One suggested event."""

    au: int
    first: int
    last: int
    confidence: float
    apex: int
    intensity: str = ""
    side: str = ""


@dataclass(frozen=True)
class TrackSuggestions:
    """For each AU that has a model. Probabilities are per frame, and NaN where there is no face."""

    probability: Mapping[int, Probabilities] = field(default_factory=dict)
    suggested: Mapping[int, NDArray[np.bool_]] = field(default_factory=dict)
    events: Mapping[int, Sequence[Suggestion]] = field(default_factory=dict)


class Suggestions:
    """The result of one fit. `predict` gives a track's frames × `aus`, or None with no faces."""

    def __init__(
        self,
        revision: int = -1,
        readiness: Mapping[int, Readiness] | None = None,
        aus: Sequence[int] = (),
        predict: Callable[[str], Probabilities | None] = lambda track: None,
    ) -> None:
        self.revision = revision
        self.readiness = readiness or {}
        self.aus = list(aus)
        # Tracks are predicted on demand, so an edit costs the same in a study of any size.
        self.predict = lru_cache(maxsize=4)(predict)

    def for_track(self, track: str, spans: Sequence[Span] = ()) -> TrackSuggestions:
        """Events are suggested only on frames that `spans`, the codes so far, leave unknown."""
        matrix = self.predict(track)
        if matrix is None:
            return TrackSuggestions()
        probability = dict(zip(self.aus, matrix.T, strict=True))
        suggested = {au: values >= THRESHOLD for au, values in probability.items()}
        uncoded = {au: mask.copy() for au, mask in suggested.items()}
        for span in spans:
            if span.au in uncoded:
                uncoded[span.au][span.first : span.last + 1] = False
        events = {
            au: [
                Suggestion(au, first, last, float(p.mean()), first + int(p.argmax()))
                for first, last in runs(mask)
                for p in [probability[au][first : last + 1]]
            ]
            for au, mask in uncoded.items()
        }
        return TrackSuggestions(probability, suggested, events)

    def summary(self) -> str:
        if not self.aus:
            return "Nothing to learn yet: mark an AU present somewhere and absent somewhere"
        return f"Suggesting {len(self.aus)} of {counted(len(self.readiness), 'AU')}"

    def save(self, path: Path, digest: str, tracks: Sequence[str]) -> None:
        arrays = {track: found for track in tracks if (found := self.predict(track)) is not None}
        with replacing(path) as draft:
            np.savez(
                draft, allow_pickle=False, digest=digest, aus=np.array(self.aus, int), **arrays
            )

    @classmethod
    def load(cls, path: Path, digest: str) -> "Suggestions | None":
        """The saved suggestions, unless the study has changed since."""
        try:
            with path.open("rb") as file:
                saved = dict(np.load(file, allow_pickle=False))
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None
        return (
            cls(aus=saved["aus"].tolist(), predict=saved.get) if saved["digest"] == digest else None
        )
