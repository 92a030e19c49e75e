"""Finding shipped files and writing files safely."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from faceau_gui.errors import FaceauError


def resource(name: str) -> Path:
    """A file of `resources/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    folder = package / "resources"
    return (folder if folder.is_dir() else package.parent / "resources") / name


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Make the folder for `target`, and turn the system's errors into one that names it."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        in_the_way = next((parent for parent in target.parents if parent.is_file()), None)
        cause = f"{in_the_way} is not a folder" if in_the_way else error.strerror or error
        raise FaceauError(f"{target}: cannot be written: {cause}") from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write to. It becomes `target` only once the block has finished."""
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    with writing(target):
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
