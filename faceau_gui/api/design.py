"""Edits to a study's design: its trials, subjects, scheme, definitions and companion videos."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import index
from os import PathLike
from pathlib import Path
from typing import get_args

from faceau_gui.api.tables import warn
from faceau_gui.errors import FaceauError
from faceau_gui.formats.entries import Layout, Unit
from faceau_gui.formats.trials import ROLES
from faceau_gui.store.records import Media, Trial
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design import definitions, scheme, scheme_file, trials
from faceau_gui.study.media import companions, media_table
from faceau_gui.study.names import TrackFinder, listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
from faceau_gui.tools.exchange.import_plan import ImportOptions
from faceau_gui.tools.exchange.importing import import_trials

File = str | PathLike[str]


@contextmanager
def edit_design(path: File) -> Iterator["Design"]:
    """Holds the project for writing, so no window may have it open."""
    with Study(Path(path)) as study:
        yield Design(study)


class Design:
    """Each call is saved at once, whole or not at all. None of them changes a code."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def import_trials(
        self,
        sheet: File,
        *,
        add: bool = False,
        media: str | None = None,
        columns: Mapping[str, str] | None = None,
        unit: Unit | None = None,
        frame_base: int | None = None,
        shift: float | None = None,
    ) -> None:
        """As `faceau trials`: in place of the earlier trials of the sheet's media, unless `add`."""
        if set(columns or ()) - set(ROLES):
            raise FaceauError(f"A column's role is {listing(ROLES, 'or')}")
        if unit not in (None, *get_args(Unit)) or frame_base not in (None, 0, 1):
            raise FaceauError(f"The unit is {listing(get_args(Unit), 'or')}; frame_base, 0 or 1")
        layout = Layout(None, columns or {}, unit, frame_base)
        options = ImportOptions(layout, media=media, shift=shift, add_trials=add)
        warn(import_trials(self._study, [Path(sheet)], options).warnings)

    def add_trial(
        self, media: str, name: str, condition: str, first: int, last: int, **factors: object
    ) -> None:
        """Frames count from 0, and both are included."""
        refuse_if_blind(self._study, "the trials")
        levels = {factor: str(level) for factor, level in factors.items()}
        place = self._media(media).uuid
        trial = Trial(place, str(name), str(condition), index(first), index(last), levels)
        trials.save_trial(self._study, trial)

    def remove_trial(self, media: str, name: str) -> None:
        refuse_if_blind(self._study, "the trials")
        found = [
            t for t in trials.trials_of(self._study, self._media(media).uuid) if t.name == name
        ]
        if len(found) != 1:
            raise FaceauError(f"{media} has {len(found)} trials named {name!r}")
        trials.delete_trial(self._study, found[0])

    def keep_to_trials(self, keep: bool = True) -> None:
        trials.keep_to_trials(self._study, bool(keep))

    def describe_media(
        self,
        media: str,
        *,
        name: str | None = None,
        subject: str | None = None,
        group: str | None = None,
        neutral: int | str | None = None,
        person: str = "",
    ) -> None:
        """None changes nothing. `person` is the present subject, where the media shows two."""
        track = TrackFinder(self._study).find(media, person)
        cells = media_table.row_cells(track, name, subject, group, neutral)
        media_table.set_cells(self._study, cells)

    def import_media_table(self, sheet: File) -> None:
        """A sheet with `media`, and any of `subject`, `group` and `neutral`."""
        media_table.set_cells(self._study, media_table.read_media_sheet(self._study, Path(sheet)))

    def define(self, name: str, expression: str | None = None) -> None:
        """With no expression, `name` is a preset."""
        name = definitions.define(self._study, name, expression).name
        formula = definitions.formulas(self._study)[name]
        warn(definitions.scheme_warnings(self._study, {name: formula}))

    def remove_definition(self, name: str) -> None:
        definitions.remove_definition(self._study, name)

    def set_aus(self, aus: Iterable[int | str]) -> None:
        """The codes of an AU that is left out are kept."""
        words = [aus] if isinstance(aus, str) else map(str, aus)
        scheme.choose_aus(self._study, scheme.named_aus(words))

    def add_lane(self, name: str) -> None:
        """A lane that is no AU, such as a task."""
        scheme.choose_lanes(self._study, scheme.scheme_aus(self._study), [name])

    def remove_lane(self, name: str) -> None:
        scheme.choose_lanes(self._study, scheme.scheme_aus(self._study), dropped=[name])

    def load_scheme(self, path: File) -> None:
        warn(scheme_file.load_scheme(self._study, Path(path)))

    def save_scheme(self, path: File) -> None:
        refuse_to_overwrite(self._study, Path(path))
        scheme_file.save_scheme(self._study, Path(path))

    def add_companion(
        self, media: str, video: File, start: float | None = None, *, stimulus: bool = False
    ) -> float:
        """Returns when it starts on the media's clock. With no `start`, the sound says."""
        coded = self._media(media)
        added = companions.show_beside(self._study, coded, Path(video), start, stimulus=stimulus)
        return companions.start_of(added)

    def remove_companion(self, media: str, video: File) -> None:
        found = companions.named_companion(self._study, self._media(media), str(video))
        companions.remove_companion(self._study, found)

    def undo(self) -> None:
        """Take back the last edit that was made in this block."""
        if not self._study.undo():
            raise FaceauError("There is nothing to undo")

    def _media(self, name: str) -> Media:
        return TrackFinder(self._study).find_media(name)
