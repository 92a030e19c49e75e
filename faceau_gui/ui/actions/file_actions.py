"""The File menu's work: adding media, importing and exporting. Formats load on first use."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from faceau_gui.errors import FaceauError, NotHere
from faceau_gui.facs.spans import Span
from faceau_gui.progress import Progress
from faceau_gui.store.records import Media, Track
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.final import lacks_primary
from faceau_gui.study.media import adding, media_edits
from faceau_gui.study.names import counted, file_names
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.suggest.training import Trainer
from faceau_gui.ui.dialogs.forms import ImagesForm
from faceau_gui.ui.dialogs.saving import ask_name_and_kind, ask_save_name
from faceau_gui.ui.state.session import Session

_VIDEOS = "Videos (*.mp4 *.mov *.m4v *.mkv *.webm *.avi *.mpg *.mpeg *.mts *.m2ts *.ts *.wmv *.gif)"
_MOST_TOLD = 8
_EXPORTS = {
    "Frames file: a row per frame (*.csv *.tsv *.txt)": "frames",
    "Events table (*.csv *.tsv)": "events",
    "Events table for Excel (*.xlsx)": "events",
    "ELAN: the open video (*.eaf)": "elan",
    "BORIS aggregated events (*.tsv *.csv *.xlsx)": "boris",
}
_EXCERPTS = "Video clip (*.mp4);;Onset, apex and offset strip (*.png *.svg)"
_CODES = ("codes", "final")

Table = Literal["codes", "final", "suggestions", "measures"]


class FileActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        self._folder = str(session.study.path.parent)

    def choose_videos(self) -> None:
        self.add(self._ask_files("Add videos", _VIDEOS))

    def choose_images(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self._window, "Add a folder of images", self._folder
        ):
            self.add([Path(name)])

    def add(self, paths: Sequence[Path]) -> None:
        """Only the coder knows whether a folder's images are a recording, so that is asked."""
        if not paths:
            return
        from faceau_gui.formats.catalogue import SUFFIXES

        folders = [path for path in paths if path.is_dir()]
        codes = [path for path in paths if path.suffix.lower() in SUFFIXES]
        self.add_media(
            [path for path in paths if path not in (*folders, *codes)], adding.AddOptions()
        )
        with self._session.reporting():
            self.preview_import(codes)
        if folders:
            form = ImagesForm(self._window, folders)
            form.accepted.connect(lambda: self.add_media(folders, form.options))
            form.open()

    def remove_media(self) -> None:
        study = self._session.study
        media = self._session.position.require_media()
        media_edits.remove_media(study, media)
        self._session.informed.emit(
            f"Removed {study.labels.of(media)}. Undo, or adding it again, brings back its codes"
        )

    def choose_import(self) -> None:
        from faceau_gui.formats.catalogue import SUFFIXES

        kinds = f"Codes and machine output ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        self.preview_import(self._ask_files("Import", kinds))

    def choose_trials(self) -> None:
        from faceau_gui.formats.catalogue import TRIALS
        from faceau_gui.formats.table import TABLE_SUFFIXES

        refuse_if_blind(self._session.study, "the trials")
        kinds = f"Sheets ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"
        self.preview_import(self._ask_files("Import trials", kinds), TRIALS)

    def preview_import(self, paths: Sequence[Path], kind: str | None = None) -> None:
        from faceau_gui.ui.dialogs.importing import ImportForm

        if paths:
            self._session.position.require_track()
            self._session.playback.pause()
            ImportForm(self._window, self._session, paths, kind).open()

    def remove_machine_tracks(self) -> None:
        from faceau_gui.tools.exchange.machine_import import remove_machine_tracks

        study, track = self._session.study, self._session.position.require_track()
        self._session.informed.emit(remove_machine_tracks(study, study.media_of(track)))

    def choose_export(self, what: Table = "codes") -> None:
        if what == "suggestions" and self._session.visibility.blind:
            raise NotHere("Blind mode hides the suggestions")
        study = self._session.study
        self._refuse_blind_export()
        if what == "final" and any(lacks_primary(study, track) for track in study.tracks):
            self.choose_primary(then=partial(self.choose_export, what))
            return
        start = study.path.with_name(f"{study.path.stem}-{what}.csv")
        kinds = list(_EXPORTS) if what in _CODES else list(_EXPORTS)[:1]
        title = "Export the final data" if what == "final" else f"Export {what}"
        if chosen := ask_name_and_kind(self._window, title, start, ";;".join(kinds)):
            path, kind = chosen[0], _EXPORTS.get(chosen[1])
            # A suffix that the user typed says more than the list of types that they left alone.
            fits = f"*{path.suffix.lower()}" in chosen[1]
            self.export(path, what, kind=kind if fits else None)

    def _refuse_blind_export(self) -> None:
        refuse_if_blind(self._session.study, "the names that an export holds", blind_copy_too=False)

    def choose_primary(self, then: Callable[[], None] | None = None) -> None:
        """`then` needs the final data, so the form stays until every media has a primary coder."""
        from faceau_gui.ui.dialogs.primary import PrimaryForm

        form = PrimaryForm(self._window, self._session, required=then is not None)
        if then:
            # Once the form has gone, since `then` opens a dialog of its own.
            form.accepted.connect(lambda: QTimer.singleShot(0, self._window, then))
        form.open()

    def export(self, path: Path, what: Table = "codes", *, kind: str | None = None) -> None:
        from faceau_gui.tools.exchange import code_export, exporting
        from faceau_gui.tools.results.omissions import omissions

        session, coder = self._session, self._session.position.coder
        self._refuse_blind_export()
        if what not in _CODES and session.jobs.analyser.pending():
            raise FaceauError(f"{what.title()} can be exported once all media has been analysed")
        is_elan = path.suffix.lower() == ".eaf"
        one = is_elan and code_export.MEDIA_FIELD not in path.name
        media = session.position.media if one else None

        @session.jobs.reading
        def write(study: Study, progress: Progress) -> tuple[list[Path], list[str]]:
            if what in _CODES:
                whose: exporting.Whose = exporting.FINAL if what == "final" else [coder]
                paths, notes = code_export.export(study, path, whose, kind, media, progress)
                tracks = study.tracks_of(media.uuid) if media else study.tracks
                return paths, omissions(study, tracks, whose, progress) + notes
            if what == "measures":
                exporting.export_measures(study, path, progress)
            else:
                fresh = Trainer().train(Snapshot.of(study), progress)
                exporting.export_suggestions(study, path, fresh, progress)
            return [path], []

        def wrote(result: tuple[list[Path], list[str]]) -> None:
            paths, notes = result
            where = paths[0] if len(paths) == 1 else counted(len(paths), "file")
            if notes:
                session.warned.emit(" ".join([f"Wrote {Path(where).name}.", *notes]))
            else:
                session.informed.emit(f"Wrote {where}")

        session.jobs.requested.submit(("export", path), write, wrote)

    def choose_excerpt(self, event: Span) -> None:
        study = self._session.study
        name = Path(study.label(self._session.position.require_track())).stem
        name = f"{name}-{code_name(study, event.au)}-{event.first}.mp4"
        start = study.path.with_name(file_names([name])[name])
        if path := ask_save_name(self._window, "Export the event", start, _EXCERPTS):
            self.export_excerpt(event, path)

    def export_excerpt(self, event: Span, path: Path) -> None:
        session = self._session

        @session.jobs.reading
        def write(study: Study, progress: Progress) -> None:
            from faceau_gui.tools.exchange.excerpts import export_event

            export_event(study, event, path, progress=progress)

        session.jobs.requested.submit(
            ("export", path), write, lambda _: session.informed.emit(f"Wrote {path}")
        )

    def _ask_files(self, title: str, kinds: str) -> list[Path]:
        names = QFileDialog.getOpenFileNames(
            self._window, title, self._folder, f"{kinds};;All files (*)"
        )[0]
        self._folder = str(Path(names[0]).parent) if names else self._folder
        return list(map(Path, names))

    def add_media(self, paths: Sequence[Path], options: adding.AddOptions) -> None:
        """Add media, with no questions."""
        jobs = self._session.jobs
        known = {media.fingerprint for media in self._session.study.all(Media)}

        def inspect(progress: Progress) -> tuple[list[adding.Source], list[str]]:
            sources, refusals = adding.inspect_sources(paths, options, progress)
            if any(source.index.fingerprint in known for source in sources):
                compare = jobs.reading(lambda study, _: adding.compared(study, sources, progress))
                sources = compare(progress)
            return sources, refusals

        if paths:
            jobs.requested.submit(("add", *paths), inspect, self._inspected)

    def _inspected(self, found: tuple[list[adding.Source], list[str]]) -> None:
        session, (sources, refusals) = self._session, found

        def add() -> list[tuple[Track, str]]:
            fit, unfit = adding.admissible(session.study, sources)
            refusals.extend(unfit)
            return adding.add_sources(session.study, fit)

        def show(added: list[tuple[Track, str]]) -> None:
            if added:
                session.position.open_track(added[0][0])
                session.informed.emit("; ".join(_first_few([outcome for _, outcome in added])))
            if refusals:
                session.failed.emit("\n".join(_first_few(refusals)))

        session.jobs.saver.save(add, show)


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_TOLD
    return lines[:_MOST_TOLD] + [f"and {more:,} more"] * (more > 0)
