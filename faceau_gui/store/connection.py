"""SQLite connections with the settings that keep a project safe."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from faceau_gui.errors import FaceauError
from faceau_gui.files import ALLOW_WRITING, FREE_SPACE

_CAUSES = {
    sqlite3.SQLITE_FULL: f"the disk is full; {FREE_SPACE}",
    sqlite3.SQLITE_READONLY: f"the file or its folder is read-only; {ALLOW_WRITING}",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened; check its permissions and its folder's",
    sqlite3.SQLITE_IOERR: "the disk failed or is full; check it and try again",
    sqlite3.SQLITE_BUSY: "another program is using the file; try again",
}


class Damaged(FaceauError):
    """The file cannot be used as a project. A backup may take its place."""

    def __init__(self, path: Path, cause: str = "the file is damaged", otherwise: str = "") -> None:
        """`otherwise` says what to do if there is no backup."""
        self.cause = cause
        advice = otherwise or "use another copy of it"
        if any(backup_folder(path).glob("*.backup")):
            advice = "restore a backup with `faceau restore`, or by opening it in the window"
        super().__init__(f"{path}: {cause}; {advice}")


def no_project(path: Path) -> Damaged:
    return Damaged(path, "this is not a faceau project", "choose a .faceau file")


def backup_folder(project: Path) -> Path:
    return project.with_name(f"{project.name}-backups")


def connect(path: Path, *, writable: bool, foreign_keys: bool = True) -> sa.Engine:
    def open_file() -> sqlite3.Connection:
        # isolation_level=None stops the driver from beginning and committing on its own.
        connection = sqlite3.connect(path, isolation_level=None, timeout=10)
        # The default rollback journal stays: WAL fails on network drives.
        # Deleting it is the commit, and FULL would leave that to be lost in a power cut.
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA fullfsync = ON")  # macOS's plain sync stops at the drive's cache
        connection.execute(f"PRAGMA foreign_keys = {foreign_keys}")
        connection.execute(f"PRAGMA query_only = {not writable}")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    engine = sa.create_engine("sqlite://", creator=open_file, poolclass=sa.NullPool)
    begin = "BEGIN IMMEDIATE" if writable else "BEGIN"
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


@contextmanager
def transaction(engine: sa.Engine, path: Path) -> Iterator[sa.Connection]:
    """All or nothing, on a connection of its own, so any thread may call it."""
    if not path.exists():  # SQLite would leave an empty file in its place
        gone = "the file was moved or deleted, or its drive is not connected"
        raise FaceauError(f"{path}: {gone}; put it back")
    try:
        with engine.begin() as connection:
            yield connection
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes
        raise Damaged(path) from error
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if primary_code == sqlite3.SQLITE_NOTADB:
            raise no_project(path) from error
        if primary_code == sqlite3.SQLITE_CORRUPT:
            raise Damaged(path) from error
        if not primary_code or primary_code == sqlite3.SQLITE_ERROR:  # bad text, a lost table
            raise Damaged(path, f"the file is damaged ({str(cause)[:80]!r})") from error
        raise FaceauError(f"{path}: {_CAUSES.get(primary_code, cause)}") from error
