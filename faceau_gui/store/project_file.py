"""Reading and writing one project file."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from sqlalchemy.dialects.sqlite import insert

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Origin, Span, State, new_uuid
from faceau_gui.files import writing
from faceau_gui.store import schema
from faceau_gui.store.connection import connect, transaction
from faceau_gui.store.records import Change, FaceBlock, Media, Record


@dataclass(frozen=True)
class StoredFrames:
    """Every frame's timestamp and seek data, and its file name in an image folder."""

    arrays: Mapping[str, NDArray[Any]]
    files: Sequence[str]


@dataclass(frozen=True)
class LoggedEdit:
    uuid: str
    time: str
    changes: list[Change]


class ProjectFile:
    """Every write is one transaction that is on disk when the call returns."""

    def __init__(self, path: Path, *, writable: bool, create: bool = False) -> None:
        self.path = path
        self._reading = connect(path, writable=False)
        self._writing = connect(path, writable=writable)
        self._shelved: dict[str, dict[str, Any]] = {}  # frames of undone media, for a redo
        self._lock = FileLock(f"{path}.lock", blocking=False, thread_local=False)
        if path.is_dir():
            raise FaceauError(f"{path}: this is a folder, not a project file")
        if not create and not path.exists():
            raise FaceauError(f"{path}: there is no such project")
        current = self._version(create) == schema.FORMAT_VERSION
        if writable or not current:
            self._become_writer()
        try:
            if not current:
                self._upgrade(create)
        except BaseException:
            self.close()
            raise
        if not writable:
            self.close()

    def close(self) -> None:
        if self._lock.is_locked:
            # Deleted while still held, so that it cannot be the next writer's lock that goes.
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def load(self) -> tuple[list[Record], list[FaceBlock]]:
        with transaction(self._reading, self.path) as connection:

            def rows(kind: Any, table: sa.Table) -> list[Any]:
                query = sa.select(*(table.c[field.name] for field in fields(kind)))
                return [kind(*row) for row in connection.execute(query.order_by(sa.text("rowid")))]

            records = [row for entry in schema.RECORD_TABLES.items() for row in rows(*entry)]
            return records, rows(FaceBlock, schema.face_block)

    def commit(
        self,
        description: str,
        changes: Sequence[Change],
        *,
        coder: str | None,
        reverts: str | None = None,
        frames: Mapping[str, StoredFrames] | None = None,
    ) -> str:
        """Apply and log one edit, with the frames of any media that it adds. Returns its UUID."""
        with transaction(self._writing, self.path) as connection:
            of_media = [change for change in changes if isinstance(change.record, Media)]
            for media in (change.record.uuid for change in of_media if change.after is None):
                gone = schema.frames.delete().where(schema.frames.c.media == media)
                self._shelved[media] = (
                    connection.execute(gone.returning(schema.frames)).one()._asdict()
                )
            _apply(connection, changes)
            for media, stored in (frames or {}).items():
                row = {"media": media, "arrays": _pack(stored.arrays), "files": list(stored.files)}
                connection.execute(schema.frames.insert(), row)
            for media in (c.record.uuid for c in of_media if reverts and c.before is None):
                connection.execute(schema.frames.insert(), self._shelved[media])
            return _log(connection, description, changes, coder, reverts)

    def log(self) -> list[LoggedEdit]:
        """Every edit, oldest first."""
        kinds = {table.name: kind for kind, table in schema.RECORD_TABLES.items()}
        with transaction(self._reading, self.path) as connection:
            rows = connection.execute(schema.edit.select().order_by(schema.edit.c.number))
            edits = {row.uuid: LoggedEdit(row.uuid, row.time, []) for row in rows}
            for row in connection.execute(schema.change.select()):
                states = (s and from_row(kinds[row.kind], s) for s in (row.before, row.after))
                edits[row.edit].changes.append(Change(*states))
        return list(edits.values())

    def frames(self, media: str) -> StoredFrames:
        with transaction(self._reading, self.path) as connection:
            query = schema.frames.select().where(schema.frames.c.media == media)
            row = connection.execute(query).one()
        return StoredFrames(_unpack(row.arrays), row.files)

    def rename_images(self, media: str, files: Sequence[str]) -> None:
        """Record new file names for the same images."""
        with transaction(self._writing, self.path) as connection:
            query = schema.frames.update().where(schema.frames.c.media == media)
            connection.execute(query, {"files": list(files)})

    def save_boxes(
        self, track: str, first: int, finder: str, boxes: NDArray[np.float32], stamp: int = 0
    ) -> FaceBlock:
        block = FaceBlock.of(track, first, finder, boxes, stamp)
        with transaction(self._writing, self.path) as connection:
            row = _as_row(block) | {"arrays": _pack({"boxes": boxes})}
            connection.execute(schema.face_block.insert().prefix_with("OR REPLACE"), row)
        return block

    def boxes(self, track: str) -> list[NDArray[np.float32]]:
        """The saved boxes of a track, block by block."""
        table = schema.face_block
        query = sa.select(table.c.arrays).where(table.c.track == track).order_by(table.c.first)
        with transaction(self._reading, self.path) as connection:
            return [_unpack(packed)["boxes"] for packed in connection.scalars(query)]

    def _version(self, create: bool) -> str | None:
        if create and not self.path.exists():
            return None
        with transaction(self._reading, self.path) as connection:
            # Reading first rolls back a creation that was killed, which leaves an empty file.
            application = connection.exec_driver_sql("PRAGMA application_id").scalar()
            if create and self.path.stat().st_size == 0:
                return None
            if application != schema.APPLICATION_ID:
                raise FaceauError(f"{self.path}: this is not a faceau project")
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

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

    def _become_writer(self) -> None:
        with writing(self.path):
            try:
                self._lock.acquire()
            except Timeout:
                message = "another window or command has it open; close that first"
                raise FaceauError(f"{self.path}: {message}") from None


def _apply(connection: sa.Connection, changes: Sequence[Change]) -> None:
    for kind, table in reversed(schema.RECORD_TABLES.items()):
        gone = [{"gone": c.record.uuid} for c in changes if type(c.before) is kind and not c.after]
        if gone:
            connection.execute(table.delete().where(table.c.uuid == sa.bindparam("gone")), gone)
    for kind, table in schema.RECORD_TABLES.items():
        if rows := [_as_row(change.after) for change in changes if type(change.after) is kind]:
            new = insert(table)
            upsert = new.on_conflict_do_update(["uuid"], set_=dict(new.excluded.items()))
            connection.execute(upsert, rows)


def _log(
    connection: sa.Connection,
    description: str,
    changes: Sequence[Change],
    coder: str | None,
    reverts: str | None,
) -> str:
    head = connection.execute(
        schema.edit.select().order_by(schema.edit.c.number.desc()).limit(1)
    ).first()
    uuid = new_uuid()
    edit = {
        "uuid": uuid,
        "number": head.number + 1 if head else 1,
        "parent": head.uuid if head else None,
        "reverts": reverts,
        "coder": coder,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "description": description,
    }
    connection.execute(schema.edit.insert(), edit)
    rows = [
        {
            "edit": uuid,
            "record": change.record.uuid,
            "kind": schema.RECORD_TABLES[type(change.record)].name,
            "before": change.before and _as_row(change.before),
            "after": change.after and _as_row(change.after),
        }
        for change in changes
    ]
    if rows:
        connection.execute(schema.change.insert(), rows)
    return uuid


def from_row(kind: Any, row: Mapping[str, Any]) -> Any:
    """The record whose fields were kept as JSON."""
    if kind is Span:
        row = {**row, "state": State(row["state"]), "origin": Origin(row["origin"])}
    return kind(**row)


def _as_row(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def _unpack(packed: bytes) -> dict[str, NDArray[Any]]:
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))
