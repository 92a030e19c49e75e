"""What the undo history holds, and what undoing it takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from faceau_gui.facs.spans import Span
from faceau_gui.store.records import Change, Record


@dataclass(frozen=True)
class Edit:
    uuid: str
    description: str
    changes: Sequence[Change]

    def reversal(self, records: Mapping[type, Mapping[str, Record]]) -> list[Change]:
        """What was put on a track outside the undo history goes and comes back with the track.

        Codes never do: the file refuses to lose a track that still has any.
        """
        changes = [change.reversed() for change in self.changes]
        gone = {change.record.uuid for change in changes if change.after is None}
        return changes + [
            Change(record, None)
            for kind, of_kind in records.items()
            if kind is not Span
            for record in of_kind.values()
            if getattr(record, "track", None) in gone and record.uuid not in gone
        ]
