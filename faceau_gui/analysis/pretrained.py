"""The pretrained models: from the user's folder, or else downloaded once from Hugging Face."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from faceau_gui.analysis import hub
from faceau_gui.errors import FaceauError
from faceau_gui.files import replacing
from faceau_gui.learning.encoders.table import DEFAULT_ENCODER, ENCODERS
from faceau_gui.learning.signals import Encoder
from faceau_gui.progress import Progress
from faceau_gui.study.log import log
from faceau_gui.study.settings import Settings

if TYPE_CHECKING:
    from faceau_gui.analysis.faces.finders import FaceFinder
    from faceau_gui.analysis.faces.landmarker import Landmarker

_RETRY = "To try again, run `faceau models`, or choose Help ▸ Download the models."


class ModelUnavailable(FaceauError):
    """No media can be analysed until the user acts."""


@dataclass(frozen=True)
class ModelFile:
    repository: str
    name: str
    revision: str | None = None
    sha256: str = ""

    def here(self, given: Path | None = None) -> Path | None:
        """In the models folder, or else downloaded earlier."""
        if folder := models_folder(given):
            for place in (self.repository, self.repository.partition("/")[2], ""):
                if (folder / place / self.name).is_file():
                    return folder / place / self.name
        return hub.downloaded(self.repository, self.name, self.revision)

    def checked(self, file: Path) -> Path:
        if self.sha256 and hashlib.sha256(file.read_bytes()).hexdigest() != self.sha256:
            raise ModelUnavailable(
                f"{file}: this is not the model of {self.repository}; delete or replace it"
            )
        return file


YUNET = ModelFile(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
LANDMARKER = ModelFile(
    "litert-community/MediaPipe-FaceLandmarker",
    "face_landmarker.task",
    "cfb66f449dc5cb9f8dada3d52174d4cdae1c9ef1",
    "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff",
)


def models_folder(given: Path | None = None) -> Path | None:
    """The folder named on the command line, in FACEAU_MODELS, or in the window."""
    named = given or os.environ.get("FACEAU_MODELS") or Settings.load().models_folder
    if named and not Path(named).is_dir():
        raise ModelUnavailable(f"{named}: there is no such models folder")
    return Path(named) if named else None


def landmarker_is_here(folder: Path | None = None) -> bool:
    """Whether the landmark model can be had without a download."""
    try:
        return LANDMARKER.here(folder) is not None
    except ModelUnavailable:
        return False


def fetch_models(progress: Progress, to: Path | None = None) -> tuple[list[Path], list[str]]:
    """Get every model, whatever failed before. Returns their files, and what could not be had."""
    hub.forget_failures()
    signals = ENCODERS.values()
    encoders = [ModelFile(signal.repository, name) for signal in signals for name in signal.files]
    files, failures = [], []
    for model in (*encoders, YUNET, LANDMARKER):
        try:
            file = model.checked(model.here() or _download(model, progress))
        except ModelUnavailable as error:
            failures.append(str(error))
            continue
        if to:
            with replacing(target := to / model.repository / model.name) as draft:
                shutil.copyfile(file, draft)
        files.append(target if to else file)
    return files, list(dict.fromkeys(failures))


class Pretrained:
    """Loads each model when it is first needed, reporting downloads to `progress`.

    With an `encoder` that needs no download, other models are used only if they are here already.
    """

    def __init__(
        self, progress: Progress, folder: Path | None = None, encoder: str = "", device: str = ""
    ) -> None:
        self._device = device or os.environ.get("FACEAU_DEVICE") or "auto"
        self._signal = ENCODERS[encoder or DEFAULT_ENCODER]
        self._encoder_files = [ModelFile(self._signal.repository, n) for n in self._signal.files]
        self._folder = folder
        self._progress = progress

    @cached_property
    def finder(self) -> "FaceFinder":
        """YuNet if it can be had, else OpenCV's own cascade."""
        from faceau_gui.analysis.faces.finders import face_finder

        return face_finder(self._optional(YUNET))

    @cached_property
    def landmarker(self) -> "Landmarker | None":
        """MediaPipe's face mesh, if it can be had."""
        from faceau_gui.analysis.faces.landmarker import Landmarker

        file = self._optional(LANDMARKER)
        return Landmarker(file.read_bytes()) if file else None

    @cached_property
    def encoder(self) -> Encoder:
        folder = self.fetch_encoder()
        self._progress("Loading the feature model", 0, 0)
        try:
            return self._signal.load(folder, self._device)
        except FaceauError as error:
            raise ModelUnavailable(str(error)) from error

    def fetch_encoder(self) -> Path:
        """The folder of its files, which are downloaded if need be."""
        if not self._encoder_files:
            return Path()
        if weights := self._encoder_files[-1].here(self._folder):
            return weights.parent
        try:
            return [_download(file, self._progress) for file in self._encoder_files][-1].parent
        except ModelUnavailable as error:
            raise ModelUnavailable(
                f"{error} {_RETRY} With no connection, name a folder that `faceau models --to`"
                " has filled, with --models or Help ▸ Models folder; or use --encoder paper, which"
                " needs no download. Coding works without any model."
            ) from error

    def _optional(self, model: ModelFile) -> Path | None:
        """The checked file of a model that analysis can do without."""
        file = model.here(self._folder)
        if not file and self._encoder_files:
            # With no encoder yet, a new run must try the hub anyway, and it may be back.
            settled = self._encoder_files[-1].here(self._folder) is not None
            try:
                file = _download(model, self._progress, earlier_runs=settled)
            except ModelUnavailable as error:
                log.warning("%s Analysis goes on without it. %s", error, _RETRY)
        return file and model.checked(file)


def _download(model: ModelFile, progress: Progress, *, earlier_runs: bool = False) -> Path:
    if hub.failed_lately(model.repository, in_earlier_runs=earlier_runs):
        raise ModelUnavailable(f"{model.repository} could not be downloaded a short while ago.")
    try:
        return hub.download(model.repository, model.name, model.revision, progress)
    except FaceauError as error:
        raise ModelUnavailable(str(error)) from error
