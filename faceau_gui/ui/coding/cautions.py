"""Says what an edit did, and warns of codes that conflict or no longer count as independent."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import QTimer

from faceau_gui.facs import rules
from faceau_gui.facs.spans import Origin, Span, State
from faceau_gui.store.records import Change
from faceau_gui.study.design.scheme import code_name, exclusive_pairs
from faceau_gui.study.saving import LARGE_EDIT
from faceau_gui.ui.state.session import Session

_PAINTED_MS = 150


class Cautions:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._position, self._visibility = session.position, session.visibility
        session.study.listeners += [self._tell, self._warn_of_comparing]

    def _tell(self, changes: Sequence[Change]) -> None:
        session = self._session
        if session.study.undo_stack and session.study.undo_stack[-1].changes == changes:
            session.informed.emit(session.study.undo_stack[-1].description)
        if track := self._position.track:
            spans, exclusive = self._position.own_spans(), exclusive_pairs(session.study)
            find = partial(_conflicts, changes, track.uuid, spans, exclusive)
            if len(changes) < LARGE_EDIT:
                self._warn(find())
            else:  # once the edit has been painted, which a busy worker would slow
                job = partial(session.jobs.previews.submit, self, lambda _: find(), self._warn)
                QTimer.singleShot(_PAINTED_MS, session, job)

    def _warn(self, warnings: Sequence[str]) -> None:
        if warnings:
            self._session.warned.emit("; ".join(warnings))

    def _warn_of_comparing(self, changes: Sequence[Change]) -> None:
        """Once for a lane, while undo can still save it."""
        study = self._session.study
        if self._visibility.origin is not Origin.COMPARED or any(
            isinstance(c.before, Span) and c.before.origin is Origin.COMPARED for c in changes
        ):
            return
        new = [c.after for c in changes if isinstance(c.after, Span)]
        new = [span for span in new if span.origin is Origin.COMPARED]
        lane = study.lane(new[0].track, new[0].coder, new[0].au) if new else ()
        made = {span.uuid for span in new}
        if new and all(span.uuid in made for span in lane if span.origin is Origin.COMPARED):
            name = code_name(study, new[0].au)
            self._session.warned.emit(
                f"Another coder's codes are showing, so this stretch of {name} no longer counts"
                " for reliability. Undo takes that back; to settle a difference, adjudicate."
            )


def _conflicts(
    changes: Sequence[Change], track: str, spans: Sequence[Span], exclusive: Iterable[Sequence[int]]
) -> list[str]:
    """Among the `spans` near an edit's new events, if those are all on this track."""
    new = [c.after for c in changes if isinstance(c.after, Span) and c.after.state is State.PRESENT]
    if {span.track for span in new} != {track}:
        return []
    first, last = min(span.first for span in new), max(span.last for span in new)
    return rules.conflicts([s for s in spans if s.first <= last and first <= s.last], exclusive)
