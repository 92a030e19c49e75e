"""Skimming: playback that is fast while the face rests, and a review of what it showed."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from faceau_gui.analysis.at_rest import FAST, at_rest
from faceau_gui.errors import NotHere
from faceau_gui.facs.codes import is_au
from faceau_gui.facs.labels import Mask
from faceau_gui.facs.spans import Origin, Stretch, gaps, least_independent, united
from faceau_gui.study import passes
from faceau_gui.study.coding import save_lanes
from faceau_gui.study.design.trials import work_stretches
from faceau_gui.study.edits import Edit
from faceau_gui.study.names import counted, listing
from faceau_gui.tools.accuracy.audit import audits_on
from faceau_gui.ui.coding.assistant import Assistant
from faceau_gui.ui.coding.descriptions import frame_range
from faceau_gui.ui.coding.reviewing import left_unknown
from faceau_gui.ui.coding.undo_notes import UndoNotes
from faceau_gui.ui.state.session import Session

_Work = tuple[str, str, tuple[int, ...]]
"""A track, a coder and a pass: what was watched for one says nothing about another."""


class Skimmer(QObject):
    """While it is `on`, playing forward skims, so the coder can pause, code and play on."""

    changed = Signal()

    def __init__(self, session: Session, assistant: Assistant) -> None:
        super().__init__(session)
        self._session, self._assistant = session, assistant
        self._position, self._playback = session.position, session.playback
        self._watched: dict[_Work, list[Stretch]] = {}
        self._marked = UndoNotes[tuple[_Work, list[Stretch]]](session.study)
        self._skimming: _Work | None = None
        self._reached = 0  # the last frame that this run of playback has shown
        self._running = False
        self._rewind_from: tuple[_Work, int] | None = None
        assistant.exhausted.connect(self._note_the_end)
        self._playback.shown.connect(self._frame_shown)
        self._playback.changed.connect(self._run_changed)
        for signal in (
            self._position.track_opened,
            self._position.coder_changed,
            self._position.lanes_changed,
            session.visibility.changed,
            session.visibility.blind_changed,
        ):
            signal.connect(self._check)

    @property
    def on(self) -> bool:
        return self._skimming is not None

    @property
    def watched(self) -> list[Stretch]:
        """On this track and in this pass, since the last review."""
        return self._watched.get(self._work(), [])

    def note(self) -> str:
        if not (watched := self.watched):
            return "Play skims, until you turn Skim off" if self.on else ""
        where = frame_range(*watched[0]) if len(watched) == 1 else f"{len(watched)} stretches"
        state = "Reviewed makes the rest of it absent"
        if self._playback.skimming:
            state = f"at rest, {FAST:g}×" if self._playback.hurrying else "watch"
        return f"Skimmed {where}: {state}"

    def toggle(self) -> None:
        if self.on:
            self._stop()
            return
        position = self._position
        if self._session.visibility.unaided:
            raise NotHere("There is no skimming in an audit: every frame must be watched")
        if not position.lane().joins:
            raise NotHere("Stills cannot be skimmed")
        shown = [(e.first, e.last) for au in position.aus for e in self._assistant.events(au)]
        find = partial(at_rest, position.snapshot(), position.aus, shown + self._audits())
        self._skimming = self._work()
        self._session.jobs.previews.submit("skim", find, self._start, self._failed)
        self.changed.emit()

    def review(self, aus: list[int]) -> None:
        """A suggestion that is unanswered stays so: seeing it go by is not rejecting it."""
        session, position, work = self._session, self._position, self._work()
        self._playback.pause()
        watched, left_out = self.watched, left_unknown(session.study, position.require_track())
        origin = least_independent(Origin.ASSISTED, session.visibility.origin)
        edited, waiting = {}, 0
        for au in filter(is_au, passes.reviewed_lanes(aus)):
            offers = [(e.first, e.last) for e in self._assistant.events(au)]
            offers = [offer for offer in offers if united(watched, offer)]
            spared, lane = united(left_out + offers), position.lane(au)
            edited[lane] = lane.reviewed([p for s in watched for p in gaps(s, spared)], origin)
            waiting += len(offers)
        whole_pass = aus == position.aus  # otherwise what was watched still serves its other AUs
        with self._marked.attaching((work, watched if whole_pass else [])):
            save_lanes("Mark what was skimmed reviewed", edited)
        if whole_pass:
            del self._watched[work]
        self.changed.emit()
        hidden = any(united(watched, stretch) for stretch in left_out)
        parts = [counted(waiting, "unanswered suggestion")] * bool(waiting)
        if parts := parts + ["frames with no analysed face, or in an audit clip"] * hidden:
            session.warned.emit(f"Reviewed, except for {listing(parts)}.")

    def bring_back(self, undone: Edit) -> None:
        if marked := self._marked.take(undone):
            work, watched = marked
            self._watched[work] = united(watched + self._watched.get(work, []))
            self.changed.emit()

    def _work(self) -> _Work:
        position = self._position
        return position.track.uuid if position.track else "", position.coder.uuid, (*position.aus,)

    def _audits(self) -> list[Stretch]:
        return [(a.first, a.last) for a in audits_on(self._session.study, self._position.track)]

    def _start(self, rest: Mask) -> None:
        self._assistant.release()
        self._session.selection.clear()
        if self._rewind_from == (self._work(), self._playback.wanted):
            track = self._position.require_track()
            self._playback.go(work_stretches(self._session.study)[track.media][0][0])
        self._rewind_from = None
        self._session.visibility.note_skimming()
        self._playback.skim(rest, FAST)

    def _note_the_end(self) -> None:
        """Who skims straight after the last suggestion means to begin at the start."""
        self._rewind_from = self._work(), self._playback.wanted

    def _failed(self, error: BaseException) -> None:
        self._stop()
        self._session.report(error)

    def _stop(self) -> None:
        self._skimming = None
        self._session.jobs.previews.cancel("skim")
        self._playback.stop_skimming()
        self.changed.emit()

    def _check(self) -> None:
        visibility = self._session.visibility
        if self.on and (self._skimming != self._work() or visibility.blind or visibility.auditing):
            self._stop()
        self.changed.emit()

    def _run_changed(self) -> None:
        if not self._running:
            self._reached = self._playback.wanted
        self._running = self._playback.skimming
        self.changed.emit()

    def _frame_shown(self) -> None:
        playback, frame = self._playback, self._playback.frame
        if not (self._skimming and playback.skimming):
            return
        if isinstance(playback.picture, Exception):
            self._reached = frame + 1
        elif self._reached <= frame <= playback.wanted:  # not one that was asked for earlier
            self._watched[self._skimming] = united([*self.watched, (self._reached, frame)])
            self._reached = frame
            self.changed.emit()
