"""From the entries of event files to spans: naming, placing, timing and checking them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import NEUTRAL, is_au
from faceau_gui.facs.rules import is_facial_action
from faceau_gui.facs.spans import (
    Origin,
    Span,
    State,
    Stretch,
    compact_grades,
    joined_comments,
    least_independent,
)
from faceau_gui.formats.entries import Entry, EventFile, Recording, Timing
from faceau_gui.store.records import Audit, Coder, Track
from faceau_gui.study.coders import coder_for
from faceau_gui.study.coding import Lane
from faceau_gui.study.design.scheme import facial_actions
from faceau_gui.study.names import counted, listing, short_listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.code_names import LIKE_NOTATION, Glossary, Meaning, full_name
from faceau_gui.tools.exchange.entry_frames import frames_of, on_pictures
from faceau_gui.tools.exchange.frame_times import check_rate
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.recordings import Placement, Placer

_MOST_VALUES = 20  # a tier with more different values is a transcript, and is mapped as a whole


@dataclass
class Incoming:
    """What the files say about one lane."""

    spans: list[Span] = field(default_factory=list)
    parts: list[tuple[str, Span, str]] = field(default_factory=list)  # kind, stretch and place
    rest: list[Stretch] = field(default_factory=list)  # where no code means absent
    doubts: list[Stretch] = field(default_factory=list)  # of skipped rows, which stay unknown


class _Listed:
    """What one file has listed so far, by track and by coder."""

    def __init__(self) -> None:
        self.aus: set[int] = set()  # of all coders: an AU that only one scored is a disagreement
        self.stretches: dict[tuple[Track, str], list[Stretch]] = defaultdict(list)
        self.neutral: dict[tuple[Track, str], list[Stretch]] = defaultdict(list)
        self.doubts: dict[Track, list[Stretch]] = defaultdict(list)  # of mistyped notation


class EventGatherer:
    def __init__(
        self, study: Study, options: ImportOptions, plan: ImportPlan, placer: Placer
    ) -> None:
        self._study, self._options, self._plan, self._placer = study, options, plan, placer
        self.lanes: dict[Lane, Incoming] = defaultdict(Incoming)
        self.coders: dict[str, Coder] = {}
        self._named_coders: dict[str | None, Coder] = {}
        self.counts: Counter[str] = Counter()

    def add(self, path: Path, file: EventFile) -> None:
        self._plan.notes += file.notes
        self._plan.ignored_columns += file.unused
        file = replace(file, entries=list(self._placer.pieces(file.entries)))
        listed = _Listed()
        marked = []
        for entry, meaning, track, at in self._placed(path, file, self._named(path, file)):
            marked += [(entry, at)] * bool(entry.marks)
            where = f"{path.name}, {entry.where}"
            entry, lack = on_pictures(entry, at, self._plan)
            frames, stretch, fault = frames_of(file.place, entry, at)
            if meaning is None:
                listed.doubts[track].append(stretch)
                continue
            coder = self.coder(self._options.coder or entry.coder or None).uuid
            if file.sheet:
                self._plan.claim(path, file.sheet, entry.coder, (track, coder))
            lanes = [Lane(self._study, track, coder, term.au) for term in meaning.terms]
            if lack or fault:
                self._plan.skipped[lack or fault].append(where)
                for lane in lanes:
                    self.lanes[lane].doubts.append(stretch)
                continue
            listed.stretches[track, coder].append(stretch)
            listed.aus |= {lane.au for lane in lanes} - {NEUTRAL}
            if entry.name.casefold() in ("0", "neutral") and lanes[0].au == NEUTRAL:
                listed.neutral[track, coder].append(stretch)
            self._keep(lanes, entry, meaning, frames, stretch, where)
        check_rate(file.place, marked)
        self._add_eventless(file, listed)
        self._note_rest(file, listed)

    def rest_of(self, track: Track) -> list[Stretch]:
        """The frames that the coder is said to have looked at."""
        chosen = self._options.rest_frames or (0, self._study.media_of(track).frame_count - 1)
        if isinstance(chosen, str):
            if not self._clips:
                raise FaceauError("The study has no audit, so there are no clips to fill")
            return self._clips.get(track.uuid, [])
        return chosen if isinstance(chosen, list) else [chosen]

    @cached_property
    def _clips(self) -> dict[str, list[Stretch]]:
        clips: dict[str, list[Stretch]] = {}
        for clip in self._study.all(Audit):
            clips.setdefault(clip.track, []).append((clip.first, clip.last))
        return clips

    def _add_eventless(self, file: EventFile, listed: _Listed) -> None:
        """One coder's sheet of the whole audit has no row for a video whose clips hold nothing."""
        options, coders = self._options, {coder for _, coder in listed.stretches}
        if options.rest_frames != "audit" or options.media or options.recording or options.subject:
            return
        seen = {track for track, _ in listed.stretches}
        others = [t for t in self._study.tracks if t.uuid in self._clips and t not in seen]
        if not others:
            return
        names = short_listing((self._study.media_of(track).name for track in others), 5)
        # A file of one video, or with a row that was skipped, cannot speak for the others.
        if len(seen) > 1 and len(coders) == 1 and self._placer.one_file and not self._plan.skipped:
            listed.stretches |= {(track, coder): [] for track in others for coder in coders}
            self._plan.notes.append(f"No row is for {names}, so the clips there are absent.")
        elif self._placer.one_file:
            self._plan.notes.append(f"The clips of {names} stay unknown.")

    def _note_rest(self, file: EventFile, listed: _Listed) -> None:
        options = self._options
        scheme = set(facial_actions(self._study))
        if file.rest == "stated" and options.rest == "absent":
            self._plan.notes.append(
                "A database states its own absences, so it has no rest to fill."
            )
        for (track, coder), stretches in listed.stretches.items():
            reach = {"anywhere": self.rest_of(track), "listed": stretches, "stated": []}
            aus = listed.aus | (scheme if file.rest == "listed" else set())
            rest = reach[file.rest] if options.rest == "absent" and aus else []
            for au in aus if any(map(is_au, aus)) else aus | scheme:
                incoming = self.lanes[Lane(self._study, track, coder, au)]
                if au in aus:
                    incoming.rest += rest
                if au in scheme or is_facial_action(au):
                    incoming.rest += listed.neutral[track, coder]
                incoming.doubts += listed.doubts[track]

    def _placed(
        self, path: Path, file: EventFile, meant: Sequence[tuple[Entry, Meaning | None]]
    ) -> Iterator[tuple[Entry, Meaning | None, Track, Placement]]:
        """The entries that belong to a track of the project, and to the chosen coder."""
        recordings = dict.fromkeys(entry.recording for entry in file.entries)
        placed = self._placer.place(recordings, path.stem)
        codes = [entry for entry, meaning in meant if meaning]
        subjects: dict[Recording, dict[str, None]] = defaultdict(dict)
        for entry in codes:
            subjects[entry.recording][entry.subject] = None
        coders = {entry.coder.casefold(): entry.coder for entry in codes if entry.coder}
        only = (self._options.coder or "").casefold() if len(coders) > 1 else ""
        if only and only not in coders:
            raise FaceauError(
                f"{file.place}: it holds the codes of {listing(coders.values())}; choose one of"
                " them, or name no coder to keep them apart (--coder)"
            )

        @cache
        def track_of(recording: Recording, subject: str) -> Track | str:
            if isinstance(at := placed[recording], str):
                return at
            return self._placer.track(at.media, subject, subjects[recording], bool(recording.media))

        for entry, meaning in meant:
            track, at = track_of(entry.recording, entry.subject), placed[entry.recording]
            if only and entry.coder.casefold() != only:
                track = f"{entry.coder or 'a row with no coder'} is not the chosen coder"
            if isinstance(track, Track) and isinstance(at, Placement):
                yield entry, meaning, track, at
            elif meaning:
                self._plan.skipped[str(track)].append(f"{path.name}, {entry.where}")

    def _named(self, path: Path, file: EventFile) -> list[tuple[Entry, Meaning | None]]:
        """The entries with a meaning, and with None those that look like mistyped notation."""
        glossary = Glossary(self._plan.scheme, self._options, file)
        values = Counter(tier for tier, _ in {(e.tier, e.name) for e in file.entries})
        meant: list[tuple[Entry, Meaning | None]] = []
        known: dict[object, tuple[Meaning | None, Meaning | None]] = {}
        for entry in file.entries:
            if (words := (entry.name, entry.tier, entry.details)) not in known:
                known[words] = glossary.meaning(entry), glossary.unmapped(entry)
            (meaning, unmapped), where = known[words], f"{path.name}, {entry.where}"
            if unmapped is None:
                single = entry.name and (not entry.tier or values[entry.tier] <= _MOST_VALUES)
                self._plan.foreign.update(
                    filter(None, (entry.tier, full_name(entry) if single else ""))
                )
            if meaning is None:
                self._plan.skipped[glossary.doubt(entry)].append(where)
                if not entry.tier and LIKE_NOTATION.match(entry.name):
                    meant.append((entry, None))
            elif meaning.terms:
                meant.append((entry, meaning))
        return meant

    def _keep(
        self,
        lanes: Sequence[Lane],
        entry: Entry,
        meaning: Meaning,
        frames: Timing,
        stretch: Stretch,
        where: str,
    ) -> None:
        first, last = stretch
        given = entry.frames or entry.seconds
        apex = None if frames.apex is None or not first <= frames.apex <= last else int(frames.apex)
        was_cut = stretch != (frames.onset, frames.offset)
        lost_apex = apex is None and given and given.apex is not None
        facts = {
            "reached outside the media, and had to be cut": was_cut,
            "lost an apex that lay outside the event": lost_apex,
            "had no times, and took an even share of the parent's": entry.estimated,
            "had words that are no side or intensity, now kept as a comment": meaning.remarks,
            f"had the value {meaning.presumed}": meaning.presumed,
        }
        self.counts.update(fact for fact, holds in facts.items() if holds)
        # A file cannot vouch that a code was blind, but an accepted suggestion stays one.
        origin = least_independent(entry.origin or Origin.IMPORTED, Origin.IMPORTED)
        grades = entry.grades[first - int(frames.onset) :][: last - first + 1]
        for lane, term in zip(lanes, meaning.terms, strict=True):
            comment = joined_comments(*meaning.remarks, entry.comment)
            intensity = compact_grades(grades) if grades else term.intensity
            details = term.side, intensity, apex
            span = lane.span(stretch, meaning.state, origin)
            side, intensity, peak = details if meaning.state is State.PRESENT else ("", "", None)
            if side or intensity or comment or peak is not None:
                span = replace(span, side=side, intensity=intensity, apex=peak, comment=comment)
            if meaning.part:
                self.lanes[lane].parts.append((meaning.part, span, where))
            else:
                self.lanes[lane].spans.append(span)

    def coder(self, name: str | None) -> Coder:
        if name not in self._named_coders:
            coder = coder_for(self._study, name)
            self._named_coders[name] = self.coders.setdefault(coder.name.casefold(), coder)
        return self._named_coders[name]

    def notes(self) -> list[str]:
        return [f"{counted(n, 'row')} {fact}." for fact, n in self.counts.items()]
