"""What the window held when an edit was made, so that undoing the edit can bring it back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from faceau_gui.study.edits import Edit
from faceau_gui.study.project import Study

Note = TypeVar("Note")


class UndoNotes(Generic[Note]):
    def __init__(self, study: Study) -> None:
        self._study = study
        self._by_edit: dict[str, Note] = {}

    @contextmanager
    def attaching(self, note: Note) -> Iterator[None]:
        """Keep `note` with the edit that is saved in this block, if one is."""
        revision = self._study.revision
        yield
        if self._study.revision != revision:
            self._by_edit[self._study.undo_stack[-1].uuid] = note

    def take(self, undone: Edit) -> Note | None:
        return self._by_edit.pop(undone.uuid, None)
