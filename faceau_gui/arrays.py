"""Opening .npz files, which may come from anyone along with a project or its cache."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

from numpy.lib.format import magic, read_array
from numpy.typing import NDArray

from faceau_gui import limits

# With any other packing or header, one read may unpack far past the size that is stated.
_PACKINGS, _START = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), magic(1, 0)


@contextmanager
def open_arrays(
    file: BinaryIO, most_bytes: int = limits.ARRAY_BYTES
) -> Iterator[Mapping[str, NDArray[Any]]]:
    """Raises ValueError for a file that is damaged, holds pickles, or unpacks to too much."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > most_bytes:
                raise ValueError("the arrays are too large")
            yield _Arrays(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError) as error:
        raise ValueError("the arrays are damaged") from error


class _Arrays(Mapping[str, NDArray[Any]]):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __getitem__(self, name: str) -> NDArray[Any]:
        part = self._archive.getinfo(f"{name}.npy")
        with self._archive.open(part) as file:
            assert isinstance(file, zipfile.ZipExtFile)
            if part.compress_type not in _PACKINGS or not file.peek().startswith(_START):
                raise ValueError("numpy does not write its arrays this way")
            return read_array(file, allow_pickle=False)

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self._archive.namelist())

    def __len__(self) -> int:
        return len(self._archive.namelist())
