"""What the model proposes. Suggestions live apart from codes, and never in the project file."""

import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from faceau_gui import limits
from faceau_gui.analysis.machine_tracks import curves_of
from faceau_gui.arrays import open_arrays
from faceau_gui.facs.labels import Mask
from faceau_gui.facs.spans import Span
from faceau_gui.files import replacing
from faceau_gui.learning.events.decoding import Prediction
from faceau_gui.learning.priors.inference import Array, Mixture
from faceau_gui.study.names import counted
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, covered, frames_of
from faceau_gui.suggest.track_suggestions import EventDecoder, TrackSuggestions, TrackView

_FORMAT = "3"  # must change with the built-in knowledge too
_KEPT_TRACKS = 3


@dataclass(frozen=True)
class Readiness:
    """How many coded stretches of one AU there are, and how many the model can learn from."""

    present: int = 0
    absent: int = 0
    usable_present: int = 0
    usable_absent: int = 0
    source: str = ""  # the name of the suggester that knows the AU, if any

    @property
    def learned(self) -> bool:
        """Whether the study's codes shape the suggestions."""
        return bool(self.usable_present or (self.usable_absent and self.source))

    @property
    def learnable(self) -> bool:
        return self.learned or bool(self.source)

    def __str__(self) -> str:
        if self.learned:
            codes = f"{self.usable_present:,} present, {self.usable_absent:,} absent"
            return f"learned from {f'the {self.source} and ' if self.source else ''}{codes}"
        if self.source:
            return f"comes from the {self.source}; codes here will improve it"
        if not self.present:
            return "needs a present code"
        return "needs codes on an analysed face, outside the audit"


class Suggestions:
    """The result of one fit to `tracks`. `predict` gives None for a track with no faces."""

    def __init__(
        self,
        revision: int = -1,
        readiness: Mapping[int, Readiness] | None = None,
        predict: Callable[[str], Prediction | None] = lambda track: None,
        decoder: EventDecoder | None = None,
        tracks: Sequence[TrackSnapshot] = (),
    ) -> None:
        self.revision, self.readiness, self.predict = revision, readiness or {}, predict
        self.decoder = decoder or EventDecoder.plain([])
        self.aus = list(self.decoder.aus)
        self._items = items = {item.track.uuid: item for item in tracks}

        # Tracks are predicted on demand, so an edit costs the same in a study of any size.
        @lru_cache(maxsize=_KEPT_TRACKS)
        def latest(track: str) -> list[TrackView]:
            """A place for the track's view under the codes that were last asked about."""
            return []

        @lru_cache(maxsize=_KEPT_TRACKS)
        def machine(track: str) -> dict[int, list[Array]]:
            levels: dict[int, list[Array]] = {}
            for (_, au), curve in curves_of(items[track]).items() if track in items else ():
                levels.setdefault(au, []).append(curve.level)
            return levels

        self._latest, self._machine = latest, machine

    def for_track(self, track: str, spans: Sequence[Span] = ()) -> TrackSuggestions:
        """`spans`, the codes so far, move the other AUs of their frames, and get no events.

        The first call for a track does the slow work, so `prepare` a long one on a worker. Later
        calls cost in proportion to the frames whose codes have changed.
        """
        kept, item = self._latest(track), self._items.get(track)
        if kept:
            kept[0] = kept[0].under(spans)
        elif found := self._in_trials(track):
            audited = covered(item.audits if item else (), len(found.logits))
            kept.append(TrackView(self.decoder, found, audited, spans))
        result = kept[0].result if kept else TrackSuggestions()
        return replace(result, machine=curves) if (curves := self._machine(track)) else result

    def suggested(self, track: str) -> dict[int, Mask]:
        """The frames that `for_track` suggests under no codes, without the cost of its events."""
        if not (found := self._in_trials(track)):
            return {}
        lanes = enumerate(zip(self.aus, np.ascontiguousarray(found.logits.T), strict=True))
        return {au: self.decoder.suggested(n, lane, found.fps) for n, (au, lane) in lanes}

    def _in_trials(self, track: str) -> Prediction | None:
        found, item = self.predict(track), self._items.get(track)
        if not (found and item and item.trials):
            return found
        inside = frames_of(item.trials, len(found.logits))[:, None]
        return replace(found, logits=np.where(inside, found.logits, np.nan))

    def prepare(self, track: str) -> None:
        """The slow work of `for_track`."""
        self.for_track(track, self._items[track].spans if track in self._items else ())

    def summary(self) -> str:
        if not self.aus and (sources := [r.source for r in self.readiness.values() if r.source]):
            return f"No suggestions yet: the {sources[0]} is waiting for an analysed face"
        if not self.aus and any(each.present for each in self.readiness.values()):
            return "Nothing to learn yet: the codes must be on analysed faces, outside the audit"
        if not self.aus:
            return "Nothing to learn yet: mark an AU present somewhere"
        return f"Suggesting {len(self.aus)} of {counted(len(self.readiness), 'AU')}"

    def save(self, path: Path, snapshot: Snapshot) -> None:
        """Arrays are written one at a time, so memory does not grow with the study."""
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

            def write(prefix: str, **arrays: Any) -> None:
                for name, array in arrays.items():
                    if array is not None:
                        with archive.open(f"{prefix}{name}.npy", "w", force_zip64=True) as file:
                            np.save(file, array, allow_pickle=False)

            write("", digest=_FORMAT + snapshot.digest())
            decoder = self.decoder
            write("", aus=self.aus, thresholds=decoder.thresholds, costs=decoder.switch_costs)
            if decoder.mixture:
                write("", states=decoder.mixture.states, present=decoder.mixture.present)
            for number, item in enumerate(snapshot.tracks):
                if prediction := self.predict(item.track.uuid):
                    write(f"{number}/", **vars(prediction))

    @classmethod
    def load(cls, path: Path, snapshot: Snapshot) -> "Suggestions | None":
        """The saved suggestions, unless the study has changed since."""
        cells = len(snapshot.scheme) * sum(item.media.frame_count for item in snapshot.tracks)
        most_bytes = limits.ARRAY_BYTES + 32 * cells
        try:
            with path.open("rb") as file, open_arrays(file, most_bytes) as archive:
                if archive["digest"] != _FORMAT + snapshot.digest():
                    return None
                saved = dict(archive)
        except (OSError, ValueError, KeyError):
            return None
        mixture = Mixture(saved["states"], saved["present"]) if "states" in saved else None
        decoder = EventDecoder(saved["aus"].tolist(), saved["thresholds"], saved["costs"], mixture)
        predictions = {
            item.track.uuid: Prediction(
                saved[f"{number}/logits"],
                float(saved.get(f"{number}/fps", 0)) or None,
                saved.get(f"{number}/grades"),
                saved.get(f"{number}/sides"),
            )
            for number, item in enumerate(snapshot.tracks)
            if f"{number}/logits" in saved
        }
        return cls(snapshot.revision, None, predictions.get, decoder, snapshot.tracks)
