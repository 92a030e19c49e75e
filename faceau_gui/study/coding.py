"""The edits that a coder makes. Each is one undoable step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import HIGHEST_AU
from faceau_gui.facs.spans import Origin, Span, State, Stretch, erase, gaps, overlay
from faceau_gui.store.records import Change, Coder, SchemeEntry, Track
from faceau_gui.study.names import clean_name
from faceau_gui.study.project import Study, differences, scheme_entry

FIRST_CODER = "Coder 1"


@dataclass(frozen=True)
class Lane:
    """One coder's codes for one AU on one track."""

    study: Study
    track: Track
    coder: str
    au: int

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.study.lane(self.track.uuid, self.coder, self.au)

    def mark(self, stretch: Stretch, state: State, origin: Origin = Origin.BLIND) -> None:
        """Code a stretch. Marking it present extends the events there and keeps their details."""
        self._check(stretch)
        same = [span for span in self.spans if span.state is state]
        parts = gaps(stretch, ((span.first, span.last) for span in same))
        new = [self._continuing(same, self.span(part, state, origin)) for part in parts]
        self.save(f"Mark AU{self.au} {state}", self.with_spans(new))

    def clear(self, stretch: Stretch) -> None:
        self.save(f"Mark AU{self.au} unknown", erase(self.spans, [stretch]))

    def accept(self, stretch: Stretch) -> None:
        self._fill(f"Accept AU{self.au}", stretch, State.PRESENT, Origin.ACCEPTED)

    def reject(self, stretch: Stretch) -> None:
        self._fill(f"Reject AU{self.au}", stretch, State.ABSENT, Origin.ASSISTED)

    def span(self, stretch: Stretch, state: State, origin: Origin) -> Span:
        return Span(self.track.uuid, self.coder, self.au, *stretch, state, origin)

    def with_spans(self, new: Sequence[Span]) -> list[Span]:
        """The lane as it would be with these spans laid over it."""
        return overlay(self.spans, new, join=not self.study.media_of(self.track).stills)

    def save(self, description: str, spans: Iterable[Span]) -> None:
        self.study.commit(description, differences(self.spans, spans))

    def _fill(self, description: str, stretch: Stretch, state: State, origin: Origin) -> None:
        """Answering a suggestion codes unknown frames only, so it can never replace a code."""
        self._check(stretch)
        parts = gaps(stretch, ((span.first, span.last) for span in self.spans))
        new = [self._continuing(self.spans, self.span(part, state, origin)) for part in parts]
        self.save(description, self.with_spans(new))

    def _continuing(self, spans: Iterable[Span], new: Span) -> Span:
        """New frames next to an event belong to it, with its side and its edge's intensity."""
        if new.state is State.PRESENT and not self.study.media_of(self.track).stills:
            for event in spans:
                touches = event.last + 1 == new.first or new.last + 1 == event.first
                if touches and event.state is State.PRESENT:
                    edge = event.resized(new.first, new.last)
                    return replace(new, side=edge.side, intensity=edge.intensity)
        return new

    def _check(self, stretch: Stretch) -> None:
        media = self.study.media_of(self.track)
        if not 0 <= stretch[0] <= stretch[1] < media.frame_count:
            raise FaceauError(
                f"{media.name} has frames 0–{media.frame_count - 1}, not {stretch[0]}–{stretch[1]}"
            )


def find_coder(study: Study, name: str) -> Coder | None:
    wanted = clean_name(name, "coder").casefold()
    return next((coder for coder in study.all(Coder) if coder.name.casefold() == wanted), None)


def coder_for(study: Study, name: str | None) -> Coder:
    """The named coder, or else the current one. A new coder is not saved yet."""
    if name is None and study.project.coder:
        return study.get(Coder, study.project.coder)
    name = FIRST_CODER if name is None else name
    return find_coder(study, name) or Coder(clean_name(name, "coder"))


def coders_with_codes(study: Study) -> list[Coder]:
    active = {span.coder for track in study.tracks for span in study.spans(track.uuid)}
    return [coder for coder in study.all(Coder) if coder.uuid in active]


def choose_coder(study: Study, name: str | None = None) -> Coder:
    """Say who is coding. With no name and no one chosen yet, it is the only one with codes."""
    if name is None and not study.project.coder and len(active := coders_with_codes(study)) == 1:
        name = active[0].name
    coder = coder_for(study, name)
    if coder.uuid != study.project.coder:
        changes = [Change(study.project, replace(study.project, coder=coder.uuid))]
        changes += [] if coder in study.all(Coder) else [Change(None, coder)]
        study.commit(f"Code as {coder.name}", changes, undoable=False)
    return coder


def scheme_changes(study: Study, aus: Iterable[int]) -> list[Change]:
    """The changes that make the scheme exactly these AUs."""
    known = {entry.au: entry for entry in study.all(SchemeEntry)}
    for au in (wanted := set(aus)):
        if not 0 <= au <= HIGHEST_AU:
            raise FaceauError(f"AU{au}: a code's number must be from 0 to {HIGHEST_AU}")
    return differences(known.values(), (known.get(au) or scheme_entry(au) for au in wanted))


def set_scheme(study: Study, aus: Iterable[int]) -> None:
    """Codes of an AU that leaves the scheme are kept, and are still exported."""
    study.commit("Change the AUs", scheme_changes(study, aus))
