"""What the undo history holds, and what undoing it takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from faceau_gui.facs.spans import Span
from faceau_gui.store.records import Change, Record
from faceau_gui.store.rows import as_row


@dataclass(frozen=True)
class Edit:
    uuid: str
    description: str
    changes: Sequence[Change]

    def reversal(self, records: Mapping[type, Mapping[str, Record]]) -> list[Change]:
        """What was put on a track outside the undo history goes and comes back with the track.

        Codes never do: the file refuses to lose a track that still has any.
        """
        changes = [_taken_back(change, records) for change in self.changes]
        gone = {change.record.uuid for change in changes if change.after is None}
        return changes + [
            Change(record, None)
            for kind, of_kind in records.items()
            if kind is not Span
            for record in of_kind.values()
            if getattr(record, "track", None) in gone and record.uuid not in gone
        ]


def _taken_back(change: Change, records: Mapping[type, Mapping[str, Record]]) -> Change:
    """Only the fields that it changed: adding or relinking media may have changed others since."""
    now = records[type(change.record)].get(change.record.uuid)
    if now == change.after or not (change.before and change.after and now):
        return change.reversed()
    was, became = as_row(change.before), as_row(change.after)
    return Change(
        now, replace(now, **{name: was[name] for name in was if was[name] != became[name]})
    )
