"""A project file may come from anyone, so it is checked before anything is built on it."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from faceau_gui import limits
from faceau_gui.arrays import open_arrays
from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import HIGHEST_AU, INTENSITIES, LANE_NUMBERS, SIDES
from faceau_gui.facs.spans import UNGRADED
from faceau_gui.store import schema
from faceau_gui.store.connection import Damaged, connect, transaction
from faceau_gui.store.records import (
    Conflict,
    MachineTrack,
    Media,
    Merge,
    Record,
    Setting,
    Transfer,
    Trial,
)

_BYTES_A_FRAME, _BLOCK_BYTES = 128, 2**16  # well above what is stored
_STORED_AS = {sa.Integer: "integer", sa.Boolean: "integer", sa.Float: "real"}
_FRAMES = "(SELECT frame_count FROM track t JOIN media m ON m.uuid = t.media WHERE t.uuid = track)"
_STRETCH = f"0 <= first AND first <= last AND last < {_FRAMES}"
_AU = f"au BETWEEN 0 AND {LANE_NUMBERS[-1]}"
_RULES = {
    "media": (
        "kind IN ('video', 'sequence', 'stills')",
        f"frame_count BETWEEN 1 AND {limits.STORED_FRAMES}",
        # A frame's time takes 8 bytes, and deflate packs at most 1032 to 1.
        "frame_count <= 129 * (SELECT length(arrays) FROM frames WHERE frames.media = uuid)",
        f"width > 0 AND height > 0 AND width * height <= {limits.PIXELS}",
        "fps BETWEEN 1e-9 AND 1e9",
        "turn IN (0, 90, 180, 270)",
        "NOT instr(CAST(relative_path || absolute_path AS BLOB), x'00')",
    ),
    "track": (
        "length(uuid) = 32 AND uuid NOT GLOB '*[^0-9a-f]*'",
        "ifnull(neutral_frame, 0) + 1 BETWEEN 1 AND"
        " (SELECT frame_count FROM media m WHERE m.uuid = track.media)",
    ),
    "project": ("handout IN ('', 'whole', 'blind')",),
    "scheme_entry": (_AU,),
    "trial": (
        "0 <= first AND first <= last",
        "last < (SELECT frame_count FROM media m WHERE m.uuid = trial.media)",
    ),
    "companion": ("media != shown", 'abs("offset") < 1e7'),
    "anchor": (
        f"0 <= frame AND frame < {_FRAMES}",
        "side > 0 AND max(abs(x), abs(y), side) < 1e6",
    ),
    "audit": (_STRETCH,),
    "skip": (_STRETCH, f"au IS NULL OR {_AU}"),
    "assignment": (_STRETCH,),
    "conflict": (_STRETCH, _AU),
    "span": (
        _STRETCH,
        _AU,
        "apex IS NULL OR apex BETWEEN first AND last",
        f"length(side) < 2 AND instr('{SIDES}', side)",
        "length(intensity) IN (0, 1, last - first + 1)",
        f"intensity NOT GLOB '*[^{INTENSITIES}{UNGRADED}]*'",
    ),
}


def check_structure(connection: sa.Connection, path: Path) -> None:
    """Refuse SQL of the file's own that reading or writing our tables would run."""
    ours = {*schema.metadata.tables, "alembic_version"}
    listed = "SELECT lower(type), lower(name), lower(sql) FROM sqlite_master"
    computed = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden"
    for kind, name, text in connection.exec_driver_sql(listed).all():
        if kind == "trigger" or (
            name in ours
            and (
                not str(text).startswith("create table")
                or connection.exec_driver_sql(computed, (name,)).first()
            )
        ):
            raise Damaged(path, f"it holds SQL code that faceau did not write ({kind} {name})")


def format_of(connection: sa.Connection) -> str | None:
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def is_set_to_blind_coder(path: Path) -> bool:
    """Quick, as it loads nothing else. Format 1 has no `handout`."""
    query = "SELECT * FROM project LEFT JOIN coder ON coder.uuid = project.coder"
    with transaction(connect(path, writable=False), path) as connection:
        check_structure(connection, path)
        row = connection.exec_driver_sql(query).mappings().first()
    return row is not None and bool(row.get("blind") or row.get("handout") == "blind")


def check_rows(connection: sa.Connection, path: Path) -> None:
    for table in (*schema.RECORD_TABLES.values(), schema.face_block):
        if (row := connection.exec_driver_sql(_bad_rows(table)).scalar()) is not None:
            problem = f"row {row} of its {table.name} table holds an impossible value"
            raise Damaged(path, f"the file is damaged: {problem}")


def check_written(connection: sa.Connection, records: Sequence[Record], path: Path) -> None:
    """What is saved must open again, or one bad edit would lock every code away."""
    for kind in set(map(type, records)):
        table, own = schema.RECORD_TABLES[kind], [r for r in records if type(r) is kind]
        query = f"{_bad_rows(table)} AND uuid IN (SELECT value FROM json_each(?))"
        uuids = json.dumps([record.uuid for record in own])
        if connection.exec_driver_sql(query, (uuids,)).first() or not all(map(_well_formed, own)):
            what = "the media's size, length or frame rate" if kind is Media else "a value in it"
            raise FaceauError(f"{path}: this edit is refused, as {what} is beyond the limits")


def check_values(records: Sequence[Any], path: Path) -> None:
    """What SQL cannot see: the shape of the JSON in these records."""
    with parsing(path):
        for record in records:
            if not _well_formed(record):
                raise ValueError(type(record).__name__)


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Whatever goes wrong in decoding stored values means that they are damaged."""
    try:
        yield
    except (
        *(ValueError, TypeError, LookupError, AttributeError, EOFError, MemoryError, RuntimeError),
        *(zipfile.BadZipFile, zlib.error, sa.exc.NoResultFound, sa.exc.NoSuchTableError),
    ) as error:
        raise Damaged(path, "the file is damaged: a stored value cannot be read") from error


def checked_frames(
    packed: bytes, files: list[str], frame_count: int
) -> tuple[dict[str, NDArray[Any]], list[str]]:
    arrays = _unpacked(packed, _BLOCK_BYTES + _BYTES_A_FRAME * frame_count)
    if arrays["times"].shape != (frame_count,) or not (np.abs(arrays["times"]) < 1e17).all():
        raise ValueError("not a time for each frame")
    if arrays.get("checksum", arrays["times"]).shape != (frame_count,):
        raise ValueError("not a checksum for each image")
    if any(os.path.basename(name) != name for name in files):  # noqa: PTH119 (Path is slow)
        raise ValueError("an image outside its folder")
    return arrays, files


def checked_boxes(packed: bytes) -> NDArray[np.float32]:
    boxes = _unpacked(packed, _BLOCK_BYTES)["boxes"]
    if boxes.ndim != 2 or (np.abs(boxes[:, :3]) > 1e6).any():
        raise ValueError("not a box for each frame")
    return boxes


def _unpacked(packed: bytes, most_bytes: int) -> dict[str, NDArray[Any]]:
    with open_arrays(io.BytesIO(packed), most_bytes) as arrays:
        return dict(arrays)


@cache
def _bad_rows(table: sa.Table) -> str:
    rules = [*_type_rules(table), *_RULES.get(table.name, ())]
    holds = " AND ".join(f"({rule})" for rule in rules)
    return f'SELECT rowid FROM "{table.name}" WHERE ({holds}) IS NOT 1'


def _type_rules(table: sa.Table) -> Iterator[str]:
    for column in table.columns:
        name = f'"{table.name}"."{column.name}"'
        if not isinstance(column.type, sa.JSON | sa.LargeBinary):
            rule = f"typeof({name}) = '{_STORED_AS.get(type(column.type), 'text')}'"
            if isinstance(column.type, sa.Enum):
                rule += f" AND {name} IN {tuple(column.type.enums)}"
            for key in column.foreign_keys:
                rule += f' AND {name} IN (SELECT uuid FROM "{key.column.table.name}")'
            yield f"{name} IS NULL OR {rule}" if column.nullable else rule


def _is_texts(value: Any) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _well_formed(record: Any) -> bool:
    match record:
        case Setting(name="exclusive"):
            return all(list(map(type, pair)) == [int, int] for pair in record.value)
        case MachineTrack():
            curves = record.curves.items()
            return all(0 <= int(au) <= HIGHEST_AU and type(text) is str for au, text in curves)
        case Merge():
            lanes = [*record.edits.items(), *record.settled.items()]
            choices = (c for lane in record.settled.values() for own in lane.values() for c in own)
            return (
                all(key.split()[2].isdigit() and type(edits) is dict for key, edits in lanes)
                and all(map(_is_texts, record.details.values()))
                and all(list(map(type, choice)) == [int] * 3 for choice in choices)
            )
        case Trial():
            return _is_texts(list(record.factors.values()))
        case Transfer():
            return _is_texts(record.edits)
        case Conflict():
            ends = ((span["first"], span["last"]) for span in record.spans)
            return all(0 <= first <= last < limits.STORED_FRAMES for first, last in ends)
    return True
