"""Reading a project."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from faceau_gui.api.tables import tidy_frame, trial_frame, warn
from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import INTENSITIES, SIDES, is_au
from faceau_gui.facs.labels import ABSENT, PRESENT, UNSCORABLE, Cells
from faceau_gui.facs.spans import Span, by_au
from faceau_gui.formats import events
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder, Track
from faceau_gui.study.design.definitions import definitions, shown_expression
from faceau_gui.study.design.scheme import code_name, scheme_aus
from faceau_gui.study.names import TrackFinder, listing
from faceau_gui.study.project import Study
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.exchange.code_export import codes_of
from faceau_gui.tools.exchange.design_columns import DesignColumns
from faceau_gui.tools.exchange.exporting import FINAL, Whose, exported_coder, read_codes
from faceau_gui.tools.results.omissions import omissions
from faceau_gui.tools.results.rows import By
from faceau_gui.tools.results.summary import summarise
from faceau_gui.tools.results.time_course import CourseOptions, time_course

if TYPE_CHECKING:
    from faceau_gui.tools.results.estimates.comparison import Across

_INTENSITY = pd.CategoricalDtype(list(INTENSITIES), ordered=True)
_SIDE = pd.CategoricalDtype(list(SIDES))
_SIDE_CODES = np.array([SIDES.find(chr(letter)) for letter in range(128)], np.int8)


def open_project(path: str | PathLike[str]) -> "Project":
    """Read a project as it is now. It takes no lock, so the window may have it open."""
    with Study(Path(path), writable=False) as study:
        return Project(study)


class Project:
    def __init__(self, study: Study) -> None:
        self._study = study

    @property
    def coders(self) -> list[str]:
        return [coder.name for coder in self._study.all(Coder)]

    @property
    def media(self) -> list[str]:
        return list(dict.fromkeys(self._study.media_of(t).name for t in self._study.tracks))

    @property
    def definitions(self) -> dict[str, str]:
        """Each one's expression, by its name."""
        return {each.name: shown_expression(self._study, each) for each in definitions(self._study)}

    def trials(self) -> pd.DataFrame:
        """A row per trial, with its factors."""
        return trial_frame(self._study)

    def summary(
        self, by: By | None = None, coder: str | None = None, *, estimate: bool = False
    ) -> pd.DataFrame:
        """The table of `faceau summary`, from the final data or else this coder's codes."""
        table = summarise(self._study, by, coder, model=_current_suggestions if estimate else None)
        warn(table.warnings)
        return tidy_frame(table.columns)

    def estimates(
        self,
        by: "Across | None" = None,
        codes: str | Sequence[str] = (),
        coder: str | None = None,
        *,
        precision: float | None = None,
    ) -> pd.DataFrame:
        """The shares and differences of `faceau estimate`. Any analysis is finished first."""
        from faceau_gui.tools.results.estimates import comparison
        from faceau_gui.tools.results.estimates.row_estimates import require_audit
        from faceau_gui.tools.results.estimates.tables import estimate_columns

        if by not in (None, *get_args(comparison.Across)):
            raise FaceauError(f"Estimates are by {listing(get_args(comparison.Across), 'or')}")
        study, names = self._study, [codes] if isinstance(codes, str) else codes
        require_audit(study)
        suggestions, failures = _current_suggestions(study, silent)
        precision = comparison.PRECISION if precision is None else precision
        found = comparison.compare(study, suggestions, by, precision, names, coder)
        warn([*failures, *found.warnings])
        return tidy_frame(estimate_columns(found))

    def time_course(
        self,
        codes: str | Sequence[str] = (),
        coder: str | None = None,
        *,
        before: float = 0,
        until: float | None = None,
        step: float | None = None,
        by_group: bool = False,
    ) -> pd.DataFrame:
        """The numbers of `faceau time-course`. By default, of every code."""
        options = CourseOptions(before, until, step, by_group)
        found = time_course(
            self._study, [codes] if isinstance(codes, str) else codes, coder, options
        )
        warn(found.warnings)
        return tidy_frame(found.columns())

    def events(
        self,
        coder: str | None = None,
        media: str | None = None,
        *,
        all_states: bool = False,
        final: bool = False,
    ) -> pd.DataFrame:
        """A row per event, of every coder by default. `all_states` adds the other codes."""
        everyone = None if coder is not None else self._study.all(Coder)
        codes = codes_of(self._study, self._read(coder, media, final, everyone))
        rows = [events.row_of(code) for code in codes if all_states or code.state == "present"]
        table = pd.DataFrame(rows, columns=[*events.HEADER, *DesignColumns(self._study).titles])
        whole = dict.fromkeys(("onset_frame", "offset_frame"), "int64")
        whole["au"] = "Int64" if table["au"].isna().any() else "int64"
        times = dict.fromkeys(("onset_time", "apex_time", "offset_time", "duration"), "float64")
        for name, kind in (("side", _SIDE), ("intensity", _INTENSITY)):
            table[name] = table[name].mask(table[name] == "").astype(kind)
        return table.astype({**whole, **times, "apex_frame": "Int64"})

    def frames(
        self, coder: str | None = None, media: str | None = None, *, final: bool = False
    ) -> pd.DataFrame:
        """A row per frame, with one coder's codes. `AU12` is 1, 0, or NA where it is not known."""
        codes = self._read(coder, media, final)
        coded = {span.au for spans in codes.values() for span in spans}
        aus = sorted(coded | {entry.au for entry in self._study.scheme})
        return self._by_frame(list(codes), lambda track: self._codes_of(track, codes[track], aus))

    def suggestions(self, media: str | None = None) -> pd.DataFrame:
        """A row per frame, with `AU12_p` and `AU12_suggested`. Any analysis is finished first."""
        study, tracks = self._study, self._tracks(media)
        suggestions, failures = _current_suggestions(study, silent)

        def columns(track: Track) -> Iterator[tuple[str, object]]:
            found = suggestions.for_track(track.uuid, study.spans(track.uuid))
            unknown = np.full(study.media_of(track).frame_count, np.nan, np.float32)
            for au in scheme_aus(study):
                chance = found.probability.get(au, unknown)
                suggested = found.suggested.get(au, chance > 0).astype(np.int8)
                yield f"AU{au}_p", chance
                yield f"AU{au}_suggested", pd.arrays.IntegerArray(suggested, np.isnan(chance))

        warn(failures)
        return self._by_frame(tracks, lambda track: dict(columns(track)))

    def measures(self, media: str | None = None) -> pd.DataFrame:
        """A row per frame, with the face's place, pose and geometry. As `suggestions`."""
        from faceau_gui.analysis.batch import analysed, opened_for_analysis
        from faceau_gui.analysis.face_measures import face_measures

        tracks = self._tracks(media)
        with opened_for_analysis(self._study.path) as study:
            columns = partial(face_measures, study)
            table, failures = analysed(
                study, lambda *_: self._by_frame(tracks, columns), silent, None
            )
        warn(failures)
        return table

    def _by_frame(
        self, tracks: list[Track], columns: Callable[[Track], Mapping[str, object]]
    ) -> pd.DataFrame:
        study, tables, design = self._study, [], DesignColumns(self._study)
        for track in tracks:
            media = study.media_of(track)
            keys = {
                "media": media.name,
                "frame": np.arange(media.frame_count),
                "time": np.nan if media.stills else study.frame_index(media).times,
                "subject": study.subject_of(track).name,
            }
            tables.append(pd.DataFrame({**keys, **columns(track), **design.of_frames(track)}))
        if not tables:
            return pd.DataFrame(columns=["media", "frame", "time", "subject"])
        return pd.concat(tables, ignore_index=True)

    def _read(
        self, coder: str | None, media: str | None, final: bool, default: Whose | None = None
    ) -> dict[Track, list[Span]]:
        if final and coder is not None:
            raise FaceauError("Give a coder or final=True, not both")
        study, whose = self._study, FINAL if final else default
        whose = [exported_coder(study, coder)] if whose is None else whose
        codes = read_codes(study, self._tracks(media), whose)
        warn(omissions(study, list(codes), whose, read=codes), depth=4)
        return codes

    def _codes_of(self, track: Track, spans: list[Span], aus: list[int]) -> dict[str, object]:
        media, lanes = self._study.media_of(track), by_au(spans)
        columns: dict[str, object] = {}
        for au in aus:
            cells = Cells.of(lanes[au], media.frame_count)
            present, grades = cells.values >= PRESENT, (cells.values - PRESENT - 1).clip(-1)
            unknown = ~present & (cells.values != ABSENT)
            known = pd.arrays.IntegerArray(present.astype(np.int8), unknown)
            columns[code_name(self._study, au)] = known
            if not is_au(au):
                continue
            columns |= {
                f"AU{au}_intensity": pd.Categorical.from_codes(grades, dtype=_INTENSITY),
                f"AU{au}_side": pd.Categorical.from_codes(
                    _SIDE_CODES[cells.sides.view(np.uint32)], dtype=_SIDE
                ),
                f"AU{au}_unscorable": cells.values == UNSCORABLE,
            }
        return columns

    def _tracks(self, media: str | None) -> list[Track]:
        chosen = None if media is None else TrackFinder(self._study).find_media(media).uuid
        return [track for track in self._study.tracks if chosen in (None, track.media)]


def _current_suggestions(study: Study, progress: Progress) -> tuple[Suggestions, list[str]]:
    from faceau_gui.suggest.batch import current_suggestions  # the learner is slow to import

    return current_suggestions(study, progress)
