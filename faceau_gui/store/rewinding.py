"""The log of a restored project, which tells other copies that later edits were taken back.

With only the backup's own log it would pass for an old copy, and its next merge would bring back
the very mistake that it was restored to undo.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from faceau_gui.facs.spans import new_uuid
from faceau_gui.store import rows, schema
from faceau_gui.store.checks import format_of
from faceau_gui.store.connection import connect, transaction


@dataclass(frozen=True)
class _Entry:
    uuid: str
    reverts: str | None
    coder: str | None
    time: str
    description: str
    changes: list[tuple[str, str, str | None, str | None]]  # record, kind, before, after

    def undoing(self) -> "_Entry":
        changes = [(record, kind, after, before) for record, kind, before, after in self.changes]
        return _Entry(new_uuid(), self.uuid, None, rows.now(), "Restore a backup", changes)


def rewind_log(restored: Path, replaced: Path) -> None:
    """After the edits that both have: the rest of `replaced`, their undoing, and its own rest."""
    with transaction(connect(replaced, writable=False), replaced) as connection:
        version, old = format_of(connection), _entries(connection)
        coders = [row._asdict() for row in connection.execute(sa.select(schema.coder))]
    with transaction(connect(restored, writable=True), restored) as connection:
        if format_of(connection) != version:
            return
        own = _entries(connection)
        pairs = zip(old, own, strict=False)
        shared = len(list(takewhile(lambda pair: pair[0].uuid == pair[1].uuid, pairs)))
        if shared in (0, len(old)):  # another project, or nothing to take back
            return
        if coders:  # as in an undo, people stay
            connection.execute(schema.coder.insert().prefix_with("OR IGNORE"), coders)
        taken = {entry.uuid for entry in old}
        again = [replace(e, uuid=new_uuid()) if e.uuid in taken else e for e in own[shared:]]
        undoings = [entry.undoing() for entry in reversed(_standing(old[shared:]))]
        _replace_after(connection, own[shared - 1].uuid, [*old[shared:], *undoings, *again])


def _entries(connection: sa.Connection) -> list[_Entry]:
    changes: dict[str, list[Any]] = defaultdict(list)
    for edit, *change in connection.exec_driver_sql(
        "SELECT edit, record, kind, before, after FROM change"
    ):
        changes[edit].append(change)
    edits = connection.exec_driver_sql(
        "SELECT uuid, reverts, coder, time, description FROM edit ORDER BY number"
    )
    return [_Entry(**row._asdict(), changes=changes[row.uuid]) for row in edits]


def _standing(entries: list[_Entry]) -> list[_Entry]:
    """Without the edits that are already undone, or each restore would double the log."""
    standing: list[_Entry] = []
    for entry in entries:
        if standing and standing[-1].uuid == entry.reverts:
            standing.pop()
        else:
            standing.append(entry)
    return standing


def _replace_after(connection: sa.Connection, last: str, entries: list[_Entry]) -> None:
    run = connection.exec_driver_sql
    number = run("SELECT number FROM edit WHERE uuid = ?", (last,)).scalar_one()
    run("DELETE FROM change WHERE edit IN (SELECT uuid FROM edit WHERE number > ?)", (number,))
    run("DELETE FROM edit WHERE number > ?", (number,))
    parents = [last, *(entry.uuid for entry in entries)]
    run(
        "INSERT INTO edit (uuid, number, parent, reverts, coder, time, description)"
        " VALUES (?, ?, ?, ?, (SELECT uuid FROM coder WHERE uuid = ?), ?, ?)",
        [
            (e.uuid, number + 1 + n, parents[n], e.reverts, e.coder, e.time, e.description)
            for n, e in enumerate(entries)
        ],
    )
    run(
        "INSERT INTO change (edit, record, kind, before, after) VALUES (?, ?, ?, ?, ?)",
        [(entry.uuid, *change) for entry in entries for change in entry.changes],
    )
