"""Reading and writing one project file."""

import io
import logging
import shutil
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, Span, State, new_uuid
from faceau_gui.store import checks, rows, schema
from faceau_gui.store.backups import back_up_if_due, is_backup
from faceau_gui.store.connection import Damaged, connect, no_project, transaction
from faceau_gui.store.held_file import HeldFile
from faceau_gui.store.lock import WriterLock
from faceau_gui.store.place import place_of
from faceau_gui.store.records import Change, FaceBlock, Media, Record

_HEAD = "SELECT uuid FROM edit ORDER BY number DESC LIMIT 1"
_EDITS = "SELECT uuid, time, owner, place FROM edit ORDER BY number"
_CHANGES = "SELECT edit, kind, before, after FROM change"
# Codes are nearly all of a project's rows, so they are read without SQLAlchemy's conversions.
_SPANS = f"SELECT {', '.join(rows.field_names(Span))} FROM span ORDER BY rowid"
_FRAMES = (
    sa.select(schema.frames, schema.media.c.frame_count)
    .join(schema.media)
    .where(schema.frames.c.media == sa.bindparam("uuid"))
)
_STATES, _ORIGINS = {str(state): state for state in State}, {str(each): each for each in Origin}


@dataclass(frozen=True)
class StoredFrames:
    """Every frame's timestamp and seek data, and its file name in an image folder."""

    arrays: Mapping[str, NDArray[Any]]
    files: Sequence[str]


class ProjectFile:
    """Every write is one transaction that is on disk when the call returns.

    An older format is upgraded in place only for writing. A reader gets an upgraded scratch copy.
    """

    def __init__(self, path: Path, *, writable: bool, create: bool = False) -> None:
        self.path, self.place = path, place_of(path)
        self.unsaved = ""  # why the last edit failed, if it did
        self.writable = writable
        self.backs_up = writable  # before the first edit; the window does it in a worker instead
        self._reading = connect(path, writable=False)
        self._writing = connect(path, writable=writable)
        self._shelved: dict[str, dict[str, Any]] = {}  # frames of undone media, for a redo
        self._head: str | None = None  # the last edit, as far as this program knows
        self._turn = threading.RLock()  # one thread writes at a time
        self.lock, self._held = WriterLock(path), HeldFile(path)
        if writable and is_backup(path):
            raise FaceauError(f"{path}: this is a backup; restore it, or work on a copy elsewhere")
        if path.is_dir():
            raise FaceauError(f"{path}: this is a folder, not a project file")
        if not create and not path.exists():
            raise Damaged(path, "there is no such project", "check the name")
        version = self._version(create)
        self.format = version if version and not writable else schema.FORMAT_VERSION
        current = version == schema.FORMAT_VERSION
        if not writable:
            if not current:
                self._read_upgraded_copy()
            return
        self.lock.acquire()
        try:
            if not current:
                self._upgrade(create)
            self._held.take()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._held.release()
        self.lock.release()

    def load(self) -> tuple[list[Record], list[Span], list[FaceBlock]]:
        """The codes come apart from the other records."""
        with checks.parsing(self.path), transaction(self._reading, self.path) as connection:
            records, blocks = rows.read(connection, self.path)
            self._head = connection.exec_driver_sql(_HEAD).scalar()
            codes = connection.exec_driver_sql(_SPANS).cursor.fetchall()
        # Outside the transaction, since a reader holds up the writer's edits.
        spans = [
            Span(t, c, au, a, b, _STATES[state], _ORIGINS[origin], *rest)
            for t, c, au, a, b, state, origin, *rest in codes
        ]
        return records, spans, blocks

    def check_saved(self) -> None:
        """Raise unless the file still holds every edit that was made."""
        with self._turn, self._as_left(self._reading):
            pass

    def commit(
        self,
        description: str,
        changes: Sequence[Change],
        *,
        coder: str | None,
        owner: str | None = None,
        reverts: str | None = None,
        frames: Mapping[str, StoredFrames] | None = None,
    ) -> str:
        """Apply and log one edit, with the frames of any media that it adds. Returns its UUID."""
        # Whatever needs no connection comes first, so that other writers wait less.
        uuid, packed = new_uuid(), [_frames_row(*each) for each in (frames or {}).items()]
        logged = rows.log_rows(uuid, changes)
        of_media = [change for change in changes if isinstance(change.record, Media)]
        with self._editing(description, uuid) as connection:
            for media in (change.record.uuid for change in of_media if change.after is None):
                # In two steps, as SQLite before 3.35 has no RETURNING.
                own = schema.frames.c.media == media
                shelved = connection.execute(schema.frames.select().where(own)).one()
                self._shelved[media] = shelved._asdict()
                connection.execute(schema.frames.delete().where(own))
            rows.apply(connection, changes)
            for row in packed:
                connection.execute(schema.frames.insert(), row)
            for media in (c.record.uuid for c in of_media if reverts and c.before is None):
                connection.execute(schema.frames.insert(), self._shelved[media])
            checks.check_written(connection, [c.after for c in changes if c.after], self.path)
            author = {"coder": coder, "owner": owner, "place": self.place}
            rows.log(connection, uuid, description, logged, author, self._head, reverts)
        return uuid

    def log(self) -> list[rows.LoggedEdit]:
        """Every edit, oldest first."""
        with transaction(self._reading, self.path) as connection:
            edits = connection.exec_driver_sql(_EDITS).all()
            changes = connection.exec_driver_sql(_CHANGES).all()
        return rows.read_log(edits, changes, self.path)

    def coding_here(self, coder: str) -> set[str]:
        """The edits that were made to this coder's codes in this very copy."""
        query = (
            "SELECT DISTINCT uuid FROM edit JOIN change ON change.edit = uuid WHERE place = ?"
            " AND kind = 'span' AND json_extract(ifnull(after, before), '$.coder') = ?"
            " AND uuid NOT IN (SELECT edit FROM change WHERE kind = 'merge')"
        )
        with transaction(self._reading, self.path) as connection:
            return set(connection.exec_driver_sql(query, (self.place, coder)).scalars())

    def frames(self, media: str) -> StoredFrames:
        with checks.parsing(self.path):
            with transaction(self._reading, self.path) as connection:
                row = connection.execute(_FRAMES, {"uuid": media}).one()
            return StoredFrames(*checks.checked_frames(row.arrays, row.files, row.frame_count))

    def recognise_images(self, media: str, found: StoredFrames) -> None:
        """Record today's names and checksums of the same images. Their times stay."""
        arrays = {**found.arrays, "times": self.frames(media).arrays["times"]}
        row = _frames_row(media, StoredFrames(arrays, found.files))
        with self._turn, transaction(self._writing, self.path) as connection:
            connection.execute(schema.frames.update().where(schema.frames.c.media == media), row)

    def save_boxes(
        self, track: str, first: int, finder: str, boxes: NDArray[np.float32], stamp: int = 0
    ) -> FaceBlock:
        block = FaceBlock.of(track, first, finder, boxes, stamp)
        self.save_blocks([(block, boxes)])
        return block

    def save_blocks(self, blocks: Iterable[tuple[FaceBlock, NDArray[np.float32]]]) -> None:
        with self._turn, transaction(self._writing, self.path) as connection:
            for block, boxes in blocks:
                row = rows.as_row(block) | {"arrays": _pack({"boxes": boxes})}
                connection.execute(schema.face_block.insert().prefix_with("OR REPLACE"), row)

    def boxes(self, track: str) -> list[NDArray[np.float32]]:
        """The saved boxes of a track, block by block."""
        table = schema.face_block
        query = sa.select(table.c.arrays).where(table.c.track == track).order_by(table.c.first)
        with transaction(self._reading, self.path) as connection:
            blocks = connection.scalars(query).all()
        with checks.parsing(self.path):
            return list(map(checks.checked_boxes, blocks))

    @contextmanager
    def _editing(self, description: str, uuid: str) -> Iterator[sa.Connection]:
        if self.backs_up:
            self.backs_up = False
            try:
                back_up_if_due(self.path)
            except FaceauError as error:
                logging.getLogger(__name__).warning("No backup was made. %s", error)
        try:
            with self._turn:
                with self._as_left(self._writing) as connection:
                    yield connection
                self._head = uuid
        except FaceauError as error:
            self.unsaved = f"{error}. Not saved: {description}"
            raise FaceauError(self.unsaved) from error
        self.unsaved = ""

    @contextmanager
    def _as_left(self, engine: sa.Engine) -> Iterator[sa.Connection]:
        """A folder that is synced, or a copy made over the file, gets past the lock."""
        try:
            with transaction(engine, self.path) as connection:
                if connection.exec_driver_sql(_HEAD).scalar() != self._head:
                    cause = "another program has changed or replaced it; close and open it again"
                    raise FaceauError(f"{self.path}: {cause}")
                yield connection
        except FaceauError as error:
            if rescued := self._held.rescue(self._head):
                kept = f"All your edits are in the backup {rescued.path}; restore or merge it"
                raise FaceauError(f"{error}. {kept}") from error
            raise
        self._held.follow()

    def _version(self, create: bool) -> str | None:
        if create and not self.path.exists():
            return None
        with transaction(self._reading, self.path) as connection:
            # Reading first rolls back a creation that was killed, which leaves an empty file.
            application = connection.exec_driver_sql("PRAGMA application_id").scalar()
            if create and self.path.stat().st_size == 0:
                return None
            if application != schema.APPLICATION_ID:
                raise no_project(self.path)
            checks.check_structure(connection, self.path)
            version = checks.format_of(connection)
        if version is None:
            raise Damaged(self.path)
        return version

    def _read_upgraded_copy(self) -> None:
        from faceau_gui.store.upgrade import copy_upgraded

        folder = mkdtemp(prefix="faceau-")
        # Not on closing: a reader's frames and boxes are read after that.
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        copy_upgraded(self.path, copy := Path(folder, self.path.name))
        self._reading = self._writing = connect(copy, writable=False)

    def _upgrade(self, create: bool) -> None:
        from faceau_gui.store.upgrade import upgrade  # Alembic is slow to import

        # Read again under the lock: another program may have got there first.
        if (version := self._version(create)) == schema.FORMAT_VERSION:
            return
        is_new = not self.path.exists()
        try:
            upgrade(self.path, version)
        except BaseException:
            if is_new:
                self.path.unlink(missing_ok=True)
            raise


def _frames_row(media: str, stored: StoredFrames) -> dict[str, Any]:
    return {"media": media, "arrays": _pack(stored.arrays), "files": list(stored.files)}


def _pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    return packed.getvalue()
