"""Copies of the project file, in a folder beside it, thinned out as they age."""

import re
import shutil
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.files import drafting, writing
from faceau_gui.progress import Progress, silent
from faceau_gui.store import rows, schema
from faceau_gui.store.checks import check_structure, format_of
from faceau_gui.store.connection import Damaged, backup_folder, connect, transaction

INTERVAL = timedelta(minutes=10)
HEADER = ("Time", "Why", "Codes", "Last edit")
REASONS = {
    "auto": "Automatic",
    "manual": "Made by hand",
    "merge": "Before a merge",
    "upgrade": "Before an upgrade",
    "restore": "Before a restore",
    "damaged": "Damaged, as it was before a restore",
    "rescued": "Rescued when the open file was replaced",
}
_NEWEST_KEPT = {"auto": 6, "merge": 5}  # the others are rare, and are never deleted
_PERIODS_KEPT = {"%Y %j %H": 4, "%Y %j": 7, "%G %V": 4, "%Y %m": 6}
_STAMP = "%Y-%m-%dT%H%M%S.%fZ"
_NAME = re.compile(rf"(.+)-({'|'.join(REASONS)})\.backup")
_PAGES_A_STEP, _MOST_RESTARTS = 256, 5


@dataclass(frozen=True, order=True)
class Backup:
    time: datetime
    reason: str
    path: Path

    @property
    def id(self) -> str:
        """To choose it by. A place in the list would shift as backups are made."""
        return f"{zlib.crc32(self.path.name.encode()) >> 8:06x}"

    def row(self) -> list[str]:
        """The cells under HEADER."""
        held = None if self.reason == "damaged" else contents_of(self.path)
        facts = [f"{held.codes:,}", str(held.last_edit)] if held else ["–", "It cannot be read"]
        return [f"{self.time.astimezone():%Y-%m-%d %H:%M:%S}", REASONS[self.reason], *facts]


@dataclass(frozen=True)
class Contents:
    codes: int
    last_edit: str
    last_edit_uuid: str
    project: str


class _Overtaken(Exception):
    """Edits come faster than a copy in steps can finish."""


def backups_of(project: Path) -> list[Backup]:
    """Newest first, then any from before the clock was put back.

    Other files in their folder are never listed, and so never deleted.
    """
    found = []
    for path in backup_folder(project).glob("*.backup"):
        if name := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                time = datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC)
                found.append(Backup(time, name[2], path))
    now = _now()
    return sorted(found, key=lambda backup: (backup.time <= now, backup), reverse=True)


def is_backup(path: Path) -> bool:
    return path.parent.name.endswith("-backups") and bool(_NAME.fullmatch(path.name))


def contents_of(path: Path) -> Contents | None:
    """None for a file that cannot be read."""
    query = (
        "SELECT (SELECT count(*) FROM span), description, uuid, (SELECT uuid FROM project)"
        " FROM edit ORDER BY number DESC LIMIT 1"
    )
    with suppress(FaceauError), transaction(connect(path, writable=False), path) as connection:
        check_structure(connection, path)
        if row := connection.exec_driver_sql(query).first():
            return Contents(*row)
    return None


def back_up_if_due(project: Path, progress: Progress = silent) -> None:
    """Back up unless the last backup is recent, and thin out the old ones."""
    newest = next(iter(backups_of(project)), None)
    if not newest or abs(_now() - newest.time) >= INTERVAL:
        back_up_if_changed(project, progress)
    _thin_out(project)


def back_up_if_changed(project: Path, progress: Progress = silent) -> None:
    """Unless there is no code to lose. It deletes none, so one that was just listed is there."""
    newest = next(iter(backups_of(project)), None)
    held = contents_of(project)
    if held and held.codes and held != (newest and contents_of(newest.path)):
        with writing(backup_folder(project)):
            # A backup must not take the room that the next edit needs.
            if shutil.disk_usage(project).free < 3 * project.stat().st_size:
                raise FaceauError(f"{project}: the disk is nearly full; free some space")
        with suppress(_Overtaken):  # it stays due, for the coder's next pause
            back_up(project, "auto", progress)


def back_up(project: Path, reason: str, progress: Progress = silent) -> Backup:
    """A checked copy. Any thread may call it, and edits go on meanwhile."""
    for newest in backups_of(project)[:1]:
        held = contents_of(project) if newest.reason == reason else None
        if held and held == contents_of(newest.path):
            return newest
    backup = new_backup(project, reason)
    with drafting(backup.path) as draft:
        if reason == "auto":
            _copy(project, draft, _PAGES_A_STEP, progress)
        else:
            copy_database(project, draft, progress)
    return backup


def new_backup(project: Path, reason: str) -> Backup:
    time = _now()
    return Backup(time, reason, backup_folder(project) / f"{time.strftime(_STAMP)}-{reason}.backup")


def superfluous(backups: Sequence[Backup]) -> list[Backup]:
    """All but the newest few, and the last of each of the latest hours, days, weeks and months.

    Only periods with a backup count, so a long break costs none.
    """
    rotating = [backup for backup in backups if backup.reason in _NEWEST_KEPT]
    kept: set[Backup] = set()
    for reason, most in _NEWEST_KEPT.items():
        kept.update([backup for backup in rotating if backup.reason == reason][:most])
    for period, most in _PERIODS_KEPT.items():
        last = {backup.time.astimezone().strftime(period): backup for backup in reversed(rotating)}
        kept.update(sorted(last.values())[-most:])
    return [backup for backup in rotating if backup not in kept]


def _thin_out(project: Path) -> None:
    now = _now()
    surplus = superfluous([backup for backup in backups_of(project) if backup.time <= now])
    if not surplus or not (ours := contents_of(project)):
        return
    for old in surplus:
        # A deleted project of the same name may have left its only backups here.
        if (theirs := contents_of(old.path)) and theirs.project == ours.project:
            with suppress(OSError):
                old.path.unlink()


def copy_database(source: Path, target: Path, progress: Progress = silent) -> None:
    """In one go if edits keep overtaking it."""
    try:
        _copy(source, target, _PAGES_A_STEP, progress)
    except _Overtaken:
        target.unlink()
        _copy(source, target, -1, progress)


def _copy(source: Path, target: Path, pages: int, progress: Progress) -> None:
    """In short steps, as a reader holds up every edit. An edit makes SQLite start again."""
    steps = count(1)

    def stepped(status: int, remaining: int, total: int) -> None:
        progress("Backing up", total - remaining, total)
        if status == sqlite3.SQLITE_BUSY:
            raise FaceauError(f"{source}: another program is using the file; try again")
        if remaining and next(steps) * pages > _MOST_RESTARTS * total:
            raise _Overtaken

    target.touch(source.stat().st_mode & 0o666 | 0o600)  # as private as the project
    with (
        transaction(connect(source, writable=False), source) as connection,
        closing(sqlite3.connect(target)) as copy,
    ):
        # The caller syncs the finished file; doing it here would keep the source locked.
        copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        original = connection.connection.driver_connection
        assert original is not None
        original.rollback()
        original.backup(copy, pages=pages, progress=stepped)
        # So that a damaged project is noticed, and never takes the place of its good backups.
        copy.execute("PRAGMA ignore_check_constraints = ON")
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged(source)
    with transaction(connect(target, writable=False), source) as connection:
        check_structure(connection, source)
        if format_of(connection) == schema.FORMAT_VERSION:
            rows.read(connection, source)


def _now() -> datetime:
    return datetime.now(UTC)
