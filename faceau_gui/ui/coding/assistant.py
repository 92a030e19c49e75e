"""Suggestions on the open track, and going through them an expression at a time."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from faceau_gui.analysis.apex_edges import EdgeHabits, propose_event
from faceau_gui.errors import NotHere
from faceau_gui.facs.codes import is_au
from faceau_gui.facs.expressions import Expression, Member, expressions
from faceau_gui.facs.spans import Origin, Span, Stretch, least_independent, united
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.learning.events.edges import FACS, Convention
from faceau_gui.study import passes
from faceau_gui.study.design.trials import keeps_to_trials, work_stretches
from faceau_gui.study.edits import Edit
from faceau_gui.study.names import counted
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.ui.coding.draft import Draft
from faceau_gui.ui.coding.sighting import Sighting
from faceau_gui.ui.coding.undo_notes import UndoNotes
from faceau_gui.ui.state.session import Session

_MORE_TO_COME = "Suggestions for this media are still being worked out. Try Next (N) in a moment"


class Assistant(QObject):
    changed = Signal()
    held = Signal()  # an expression has come under review
    let_go = Signal(object)  # of corrections that were not saved, with a call that restores them
    exhausted = Signal()  # the last expression has been answered

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._position, self._playback = session.position, session.playback
        self._visibility = session.visibility
        self._habits, self._convention = EdgeHabits(), FACS
        self.draft = Draft(session.position, self)
        self._place: tuple[int, int] | None = None  # of the expression, if it was stepped to
        self._sighting = Sighting(session.playback, self)
        self._answers = UndoNotes[tuple[Expression, tuple[int, int] | None]](session.study)
        self._steady: Suggestion | None = None  # under the playhead, and kept through a retrain
        self.draft.changed.connect(self.changed)
        session.jobs.learner.fitted.connect(self._fitted)
        session.jobs.learner.fitted.connect(self._learn_habits)
        session.jobs.learner.predicted.connect(self._refresh)
        self._position.codes_changed.connect(self._codes_changed)
        self._position.track_opened.connect(self._start_over)
        session.visibility.hiding_changed.connect(self._start_over)
        session.visibility.changed.connect(self.changed)
        self._position.lanes_changed.connect(self._lanes_changed)
        self._position.coder_changed.connect(partial(self.release, knowingly=True))
        self._position.au_changed.connect(self._playhead_moved)
        self._playback.sought.connect(self._playhead_moved)

    @property
    def expression(self) -> Expression | None:
        return self.draft.expression

    @property
    def candidate(self) -> Member | None:
        """The event of the expression that is in the current lane."""
        return self.draft.member

    def under_review(self) -> list[Suggestion]:
        return [member.event for member in self.draft.members if member.kept]

    def events(self, au: int) -> Sequence[Suggestion]:
        """The suggestions to show. Those under review stand in for any that they overlap."""
        events = self._visibility.suggestions.events.get(au, ())
        steady = Expression.of([self._steady]).members if self._steady else ()
        for member in self.draft.members or steady:
            if member.event.au == au:
                first, last = member.reach
                events = [event for event in events if event.last < first or event.first > last]
        held = [m.event for m in self.draft.members or steady if m.kept and m.event.au == au]
        return sorted([*events, *held], key=lambda event: event.first) if held else events

    def here(self) -> Suggestion | None:
        """In the current lane: the event under review, or else the suggestion at the playhead."""
        if self.expression:
            return self.candidate.event if self.candidate else None
        frame, au = self._playback.focus, self._position.au
        events = () if au is None else self.events(au)
        return next((event for event in events if event.first <= frame <= event.last), None)

    def hold(self, event: Suggestion, *, from_model: bool = True) -> None:
        """Take one event under review, by itself."""
        offered = (event.first, event.last) if from_model else None
        self._take(Expression((Member(event, offered),)), None)

    def take_up(self) -> Draft:
        """What is under review, or else the suggestion under the playhead."""
        self._playback.settle()
        if not self.expression:
            if (event := self.here()) is None:
                raise NotHere("There is no suggestion here. Next (N) finds one")
            self.hold(event)
        return self.draft

    def release(self, *, knowingly: bool = False) -> None:
        if self.expression and self.draft.corrected and not knowingly:
            self.let_go.emit(partial(self._restore, self.expression, self._place))
        if self.expression or self._steady:
            self._steady = None
            self.draft.set(None)

    def point_at(self, item: Span | Suggestion | None) -> None:
        """The coder has clicked this in a lane. A click on nothing only moves the playhead."""
        shown = [member.event for member in self.draft.members]
        if isinstance(item, Suggestion) and item in shown:
            self.draft.choose(shown.index(item))
        elif item is not None and item is not self.here():
            self.release()

    def step(self, step: int) -> None:
        """Loop the pass's next expression. After the last one comes the first."""
        if self.expression:
            found = self._beyond(self._place or self.expression.place, step)
        else:
            frame, here = self._playback.focus, self.here()
            near = [] if here is None else self._expressions(here.first, 1, here.first)
            found = next((e for e in near if any(m.event == here for m in e.members)), None)
            found = found or self._beyond((frame, -step * 10**6), step)
        end = -1 if step > 0 else self._playback.last + 1
        if found := found or self._beyond((end, 0), step):
            self._present(found, found.place)
            self._sighting.begin(after_answer=False)
        else:
            self._session.informed.emit(self._why_none())

    def answer(self, *, accept: bool) -> None:
        """Save the expression, and go on to the next if the coder is stepping through them."""
        expression, place = self.take_up().require(), self._place
        self._require_seen(expression)
        study, track = self._session.study, self._position.require_track()
        answer = expression if accept else expression.rejected()
        coder, origin = self._position.coder.uuid, self._visibility.origin
        with self._answers.attaching((expression, place)):
            passes.answer_expression(study, track, coder, answer, origin)
        self.release(knowingly=True)
        if place and (following := self._beyond(place, 1)):
            self._present(following, following.place)
            self._sighting.begin(after_answer=True)
            return
        event, playback = expression.members[expression.main].event, self._playback
        if playback.loop or not (playback.playing or event.first <= playback.wanted <= event.last):
            playback.go(min(max(event.apex, event.first), event.last) if accept else event.first)
        if place:
            self.exhausted.emit()
            self._session.informed.emit(self._at_the_end())

    def bring_back(self, undone: Edit) -> None:
        """An answer that was undone is under review again, as the coder had adjusted it."""
        if (answered := self._answers.take(undone)) and not self._visibility.model_hidden:
            self._present(*answered)

    def confident(self, least: float, aus: Sequence[int], within: Stretch) -> list[Suggestion]:
        return [
            event
            for au in aus
            for event in self.events(au)
            if event.confidence >= least and within[0] <= event.first and event.last <= within[1]
        ]

    def accept_all(self, events: Sequence[Suggestion]) -> None:
        session, track = self._session, self._position.require_track()
        answers = [(track, event) for event in events]
        origin = least_independent(Origin.ACCEPTED, self._visibility.origin)
        coder = self._position.coder.uuid
        session.jobs.saver.save(
            partial(passes.answer_many, session.study, coder, answers, accept=True, origin=origin),
            lambda count: session.informed.emit(f"Accepted {counted(count, 'suggestion')}"),
            len(answers),
        )

    def propose_around(self, apex: int) -> None:
        """Offer the event whose peak the coder has marked."""
        lane = self._position.lane()
        if self._visibility.unaided:
            raise NotHere("No edges are proposed in blind mode. Code the event, then its apex")
        if not is_au(lane.au):
            raise NotHere(f"{lane.name} is no AU, so the face cannot tell its edges")
        # Hiding the suggestions must not make the edges worse: the coder has asked for them.
        offered = self._session.jobs.learner.offered(self._position.require_track(), ())
        probability = offered.probability.get(lane.au)
        region = self._position.entry(lane.au).region
        stretch = propose_event(
            self._position.snapshot(), apex, region, probability, self._convention
        )
        if stretch is None:
            raise NotHere("Edges can be proposed only in video, on a face that is analysed")
        # It stops a frame short of a coded event, which it would otherwise become part of.
        first = max([stretch[0], *(e.last + 2 for e in lane.events if e.last < apex)])
        last = min([stretch[1], *(e.first - 2 for e in lane.events if e.first > apex)])
        event = Suggestion(lane.au, min(first, apex), max(last, apex), 1.0, apex)
        if self._place and self.expression and not self.draft.out_of_sight:
            self.draft.add(lane.au, (event.first, event.last), apex=apex)
        else:
            self.hold(event, from_model=False)

    def pending(self) -> list[Suggestion]:
        """The pass's suggestions, within the trials if the study keeps to them."""
        position, shown = self._position, self._visibility.suggestions.events
        events = [event for au in position.aus for event in shown.get(au, ())]
        if position.media and keeps_to_trials(position.study):
            work = work_stretches(position.study)[position.media.uuid]
            return [event for event in events if united(work, (event.first, event.last))]
        return events

    def _expressions(self, start: int, step: int, until: int) -> list[Expression]:
        """In the order of the step, up to the first that begins beyond the frame `until`."""
        media, found = self._position.media, []
        fps = media.fps if media and not media.stills else None
        for expression in expressions(self.pending(), fps, start, step):
            found.append(expression)
            if (expression.place[0] - until) * step > 0:
                break
        return found

    def _beyond(self, place: tuple[int, int], step: int) -> Expression | None:
        near = self._expressions(place[0], step, place[0])
        return next((e for e in near if (e.place > place if step > 0 else e.place < place)), None)

    def _present(self, expression: Expression, place: tuple[int, int] | None) -> None:
        self.release()
        self._position.loop(expression.stretch)
        self._take(expression, place)

    def _restore(self, expression: Expression, place: tuple[int, int] | None) -> None:
        for member in expression.members:
            self._position.set_au(member.event.au)  # it widens a pass that lacks the AU
        self._present(expression, place)
        self.draft.corrected = True

    def _take(self, expression: Expression, place: tuple[int, int] | None) -> None:
        self._steady, self._place = None, place
        self._sighting.end()
        self.draft.set(expression)
        self.held.emit()

    def _require_seen(self, expression: Expression) -> None:
        if self.draft.out_of_sight:
            self._position.loop(expression.stretch)
            raise NotHere("This is what you were reviewing. Answer it, or let it go with Esc")
        if self._sighting.too_soon:
            raise NotHere("That came before this expression had been shown, so it was not answered")
        if unseen := self._sighting.unseen(expression):
            rest = Expression(tuple(expression.members[index] for index in unseen))
            self.draft.choose(unseen[rest.doubtful])
            self._position.loop((rest.stretch[0], expression.stretch[1]))
            raise NotHere(f"Not saved yet: you had not seen {rest.notation()}. Watch, then answer")

    def _at_the_end(self) -> str:
        if left := len(self.pending()):
            return f"That was the last. {counted(left, 'earlier suggestion')} left: Next (N)"
        if self._more_to_come():
            return _MORE_TO_COME
        return "No suggestions are left here. Skim (Shift+L) shows what they may have missed"

    def _why_none(self) -> str:
        if self._visibility.model_hidden:
            return "Suggestions are hidden"
        if self._more_to_come():
            return _MORE_TO_COME
        suggestions = self._session.jobs.learner.suggestions
        return "No suggestions are left here" if suggestions.aus else suggestions.summary()

    def _more_to_come(self) -> bool:
        jobs, track = self._session.jobs, self._position.track
        first_fit = jobs.learner.training and not self._visibility.suggestions.probability
        return track is not None and (first_fit or track.uuid == jobs.analyser.current)

    def _playhead_moved(self) -> None:
        """In video an expression stays under review, since its true edge may lie far away."""
        if self.expression:
            if not self._position.nearby and self.draft.out_of_sight:
                self.release()
        elif self._steady and self.here() is not self._steady:
            self.release()

    def _lanes_changed(self) -> None:
        if any(member.event.au not in self._position.aus for member in self.draft.members):
            self.release()

    def _learn_habits(self) -> None:
        session = self._session
        fit = partial(self._habits.fit, Snapshot.of(session.study), self._position.coder.uuid)
        session.jobs.previews.submit("habits", fit, self._habits_learned)

    def _habits_learned(self, convention: Convention) -> None:
        self._convention = convention

    def _fitted(self) -> None:
        # The coder may be about to answer the suggestion under the playhead: it must not shift.
        playback = self._playback
        if not self.expression and (playback.loop or not playback.playing):
            self._steady = self.here()
        self._refresh()

    def _codes_changed(self) -> None:
        self._steady = None
        self.draft.follow_codes()
        self._refresh()

    def _start_over(self) -> None:
        self.release()
        self._refresh()

    def _refresh(self) -> None:
        with self._session.reporting():
            self._visibility.reload_suggestions()
        self.changed.emit()
