"""The File menu's work: adding media, importing and exporting."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress
from faceau_gui.study import adding, exporting
from faceau_gui.study.importing import import_frames
from faceau_gui.study.project import SUFFIX, Study
from faceau_gui.study.settings import Settings
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.study.training import Trainer
from faceau_gui.ui.dialogs.forms import ImagesForm
from faceau_gui.ui.session import Session

_VIDEOS = "Videos (*.mp4 *.mov *.m4v *.mkv *.webm *.avi *.mpg *.mpeg *.mts *.m2ts *.ts *.wmv *.gif)"
_MOST_REFUSALS = 8
_TABLES = "Frames files (*.csv *.tsv *.txt)"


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
        folders = [path for path in paths if path.is_dir()]
        self._add([path for path in paths if path not in folders], adding.AddOptions())
        if folders:
            form = ImagesForm(self._window, folders)
            form.accepted.connect(lambda: self._add(folders, form.options))
            form.open()

    def remove_media(self) -> None:
        study = self._session.study
        media = study.media_of(self._session.require_track())
        adding.remove_media(study, media)
        self._session.said.emit(
            f"Removed {media.name}. Undo, or adding it again, brings back its codes"
        )

    def choose_import(self) -> None:
        session = self._session
        if paths := self._ask_files("Import codes", _TABLES):
            session.said.emit(str(import_frames(session.study, paths, coder=session.coder.name)))

    def choose_export(self, *, suggestions: bool) -> None:
        what, study = "suggestions" if suggestions else "codes", self._session.study
        start = study.path.with_name(f"{study.path.stem}-{what}.csv")
        if path := ask_save_name(self._window, f"Export {what}", start, _TABLES):
            self.export(path, suggestions=suggestions)

    def export(self, path: Path, *, suggestions: bool = False) -> None:
        """Written in a worker, from its own read-only view of the project."""
        session, project, coder = self._session, self._session.study.path, self._session.coder
        if suggestions and session.analyser.pending():
            raise FaceauError("Suggestions can be exported once all media has been analysed")

        def write(progress: Progress) -> None:
            with Study(project, writable=False) as study:
                if suggestions:
                    fresh = Trainer().train(Snapshot.of(study), progress)
                    exporting.export_suggestions(study, path, fresh, progress)
                else:
                    exporting.export_codes(study, path, coder, progress)

        session.chores.submit(("export", path), write, lambda _: session.said.emit(f"Wrote {path}"))

    def choose_models(self) -> None:
        settings = Settings.load()
        title = "The folder that holds the pretrained models"
        if name := QFileDialog.getExistingDirectory(self._window, title, settings.models_folder):
            settings.models_folder = name
            settings.save()
            self._session.analyser.reload_models()

    def _ask_files(self, title: str, kinds: str) -> list[Path]:
        names = QFileDialog.getOpenFileNames(
            self._window, title, self._folder, f"{kinds};;All files (*)"
        )[0]
        self._folder = str(Path(names[0]).parent) if names else self._folder
        return list(map(Path, names))

    def _add(self, paths: Sequence[Path], options: adding.AddOptions) -> None:
        if paths:
            inspect = partial(adding.inspect_sources, paths, options)
            self._session.chores.submit(("add", *paths), inspect, self._inspected)

    def _inspected(self, found: tuple[list[adding.Source], list[str]]) -> None:
        session, (sources, refusals) = self._session, found
        if added := adding.add_sources(session.study, sources):
            session.open_track(added[0][0])
            session.said.emit("; ".join(outcome for _, outcome in added))
        if refusals:
            session.failed.emit(
                "\n".join(refusals[:_MOST_REFUSALS]) + "\n…" * (len(refusals) > _MOST_REFUSALS)
            )


def ask_save_name(parent: QWidget | None, title: str, start: Path, kinds: str) -> Path | None:
    """The dialog adds the suffix itself, so that its warning is about the file really written."""
    dialog = QFileDialog(parent, title, str(start), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(start.suffix)
    if start.suffix == SUFFIX:  # an existing project is opened, never replaced
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else None
    dialog.deleteLater()
    return Path(chosen) if chosen else None
