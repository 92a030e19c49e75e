"""SQLite connections with the settings that keep a project safe."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from faceau_gui.errors import FaceauError

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "this is not a faceau project",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it from a backup",
    sqlite3.SQLITE_FULL: "the disk is full; free some space and try again",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened; check its permissions and its folder's",
    sqlite3.SQLITE_IOERR: "the disk failed or is full; check it and try again",
    sqlite3.SQLITE_BUSY: "another program is using the file; try again",
}


def connect(path: Path, *, writable: bool, foreign_keys: bool = True) -> sa.Engine:
    def open_file() -> sqlite3.Connection:
        # isolation_level=None stops the driver from beginning and committing on its own.
        connection = sqlite3.connect(path, isolation_level=None, timeout=10)
        # The default rollback journal stays: WAL fails on network drives.
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA foreign_keys = {foreign_keys}")
        connection.execute(f"PRAGMA query_only = {not writable}")
        return connection

    engine = sa.create_engine("sqlite://", creator=open_file, poolclass=sa.NullPool)
    begin = "BEGIN IMMEDIATE" if writable else "BEGIN"
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


@contextmanager
def transaction(engine: sa.Engine, path: Path) -> Iterator[sa.Connection]:
    """All or nothing, on a connection of its own, so any thread may call it."""
    if not path.exists():  # SQLite would leave an empty file in its place
        raise FaceauError(f"{path}: the file was moved or deleted, or its drive is not connected")
    try:
        with engine.begin() as connection:
            yield connection
    except sa.exc.DBAPIError as error:
        primary_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        raise FaceauError(f"{path}: {_CAUSES.get(primary_code, error.orig)}") from error


def is_database(path: Path) -> bool:
    """Whether a file begins as a project does, whatever its name."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(15) == b"SQLite format 3"
    return False
