"""Finding shipped files and writing files safely."""

import errno
import os
import platform
import re
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from faceau_gui.errors import FaceauError

FREE_SPACE = "free some space and try again"
ALLOW_WRITING = "allow writing there, or use a folder that you can write to"
# Windows gives the same error for a file that is open in a spreadsheet.
_CLOSE = "close any program that has it open, " * (os.name == "nt")
_ADVICE = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), FREE_SPACE),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _CLOSE + ALLOW_WRITING),
}
# Virus scanners and indexers on Windows hold a new file for a moment.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ()
# A draft is named after its computer and process, as folders are shared.
_COMPUTER = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(rf"\.{_COMPUTER}-(\d{{1,9}})-[0-9a-f]{{8}}\.part(\.[^.]*)?")


def shipped(folder: str) -> Path:
    """A folder that comes with the app: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def resource(name: str) -> Path:
    return shipped("resources") / name


def require_suffix(path: Path, allowed: Sequence[str]) -> str:
    """The suffix in lower case, if it is one of these. Call it before long work."""
    if (suffix := path.suffix.lower()) not in allowed:
        choices = " or ".join(filter(None, (", ".join(allowed[:-1]), allowed[-1])))
        raise FaceauError(f"{path}: the name must end in {choices}")
    return suffix


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Make the folder for `target`, and turn the system's errors into one that names it."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        in_the_way = next(filter(os.path.isfile, target.parents), None)
        cause = f"{in_the_way} is not a folder" if in_the_way else error.strerror or error
        advice = f"; {_ADVICE[error.errno]}" if error.errno in _ADVICE else ""
        raise FaceauError(f"{target}: cannot be written: {cause}{advice}") from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write to. It becomes `target` only once the block has finished."""
    if is_database(target):
        raise FaceauError(f"{target}: this is a project or a backup, and is never written over")
    with drafting(target) as draft:
        yield draft


@contextmanager
def drafting(target: Path, folder: Path | None = None) -> Iterator[Path]:
    """`replacing` for the store, which alone may replace a project. The draft is in `folder`."""
    folder = folder or target.parent
    draft = folder / f".{_COMPUTER}-{os.getpid()}-{uuid.uuid4().hex[:8]}.part{target.suffix}"
    with writing(target):
        _tidy_once(folder.absolute())
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            _rename(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    _sync_names(target.parent)


def _rename(draft: Path, target: Path) -> None:
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def delete_abandoned_drafts(folder: Path, *, deep: bool = False) -> None:
    """What a killed program left half written."""
    with suppress(OSError):
        for path in (folder.rglob if deep else folder.glob)(f".{_COMPUTER}-*"):
            import psutil

            if (draft := _DRAFT.fullmatch(path.name)) and not psutil.pid_exists(int(draft[1])):
                with suppress(OSError):  # it may be another user's
                    path.unlink()


_tidy_once = cache(delete_abandoned_drafts)


def _sync_names(folder: Path) -> None:
    """Until then, a power cut would bring back the file that was replaced."""
    with suppress(OSError):  # Windows and some network drives cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_database(path: Path) -> bool:
    """Whether a file begins as a project does, whatever its name."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(15) == b"SQLite format 3"
    return False
