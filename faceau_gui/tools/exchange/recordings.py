"""Which of the project's media and people a file's rows belong to. In doubt, they go nowhere."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from faceau_gui.formats.entries import Entry, Recording
from faceau_gui.formats.players.played import NO_SUBJECT, Played
from faceau_gui.store.records import Media, Subject, Track
from faceau_gui.study.names import TrackFinder, listing, path_endings
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.frame_clock import FrameClock
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.playlists import LENGTH_TOLERANCE, Playlist

_FROM_THE_FILE = (
    "Times count from the start of a video's file, where its picture starts after a delay; a file"
    " that version 0.2.0 exported needs that delay as its shift (--shift)."
)


@dataclass(frozen=True)
class Placement:
    media: Media
    clock: FrameClock
    shift: float  # seconds to add to the file's times


class Placer:
    """Its methods return a reason, as text, for what cannot be placed."""

    def __init__(
        self, study: Study, options: ImportOptions, plan: ImportPlan, *, files: int, names: int
    ) -> None:
        """`files` and `names` count the import's files, and the different media that they name."""
        self.one_file, self._several_names = files == 1, names > 1
        self._study, self._options, self._plan = study, options, plan
        self._wanted = (options.subject or "").casefold()
        self._finder = TrackFinder(study)
        self.chosen = self._finder.find_media(options.media) if options.media else None
        self._clocks: dict[Media, FrameClock] = {}
        self._playlists: dict[Played, Playlist] = {}
        self.tracks: dict[Media, list[Track]] = {}
        for track in study.tracks:
            self.tracks.setdefault(study.media_of(track), []).append(track)
        self._by_stem: dict[str, set[Media]] = defaultdict(set)
        for media in self.tracks:
            self._by_stem[media.name.casefold().rpartition(".")[0]].add(media)
        self._tails = [(path_endings(m.absolute_path)[:3][-1], m) for m in self.tracks]
        self._people = {subject.name.casefold() for subject in study.all(Subject)}

    def clock(self, media: Media) -> FrameClock:
        if media not in self._clocks:
            self._clocks[media] = FrameClock(self._study, media)
        return self._clocks[media]

    def pieces(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """An event that runs on into the next media of a playlist becomes one on each."""
        for entry in entries:
            if isinstance(entry.recording, Played) and entry.recording.playlist:
                yield from self._playlist(entry.recording).pieces(entry)
            else:
                yield entry

    def place(
        self, recordings: Collection[Recording], stem: str
    ) -> dict[Recording, Placement | str]:
        """For all the recordings of one file. `stem` is that file's name without its suffix."""
        self._plan.recordings |= dict.fromkeys(filter(None, map(str, recordings)))
        wanted = (self._options.recording or "").casefold()
        taken = [r for r in recordings if not self.not_chosen(r)]
        found = {recording: self._match(recording, stem) for recording in taken}
        # Of several recordings that fit one media, only the one whose path fits best is that media.
        by_fit = sorted(found.items(), key=lambda item: item[1][1])
        fits: dict[Media | None, list[int]] = defaultdict(list)
        best = {_identity(recording, match[0]): match for recording, match in by_fit}
        for media, fit, _ in best.values():
            fits[media] = sorted([fit, *fits[media]])[-2:]
        placed: dict[Recording, Placement | str] = {r: self.not_chosen(r) for r in recordings}
        for recording, (media, _, camera) in found.items():
            alone, chosen = len(taken) == 1, self.chosen
            # Among several files, one that points to another recording is not the chosen media's.
            unknown = media is None and not (recording.media and self._several_names)
            if chosen and alone and (unknown or wanted or (self.one_file and not str(recording))):
                if media != chosen and recording.media:
                    self._plan.note_stand_in(recording.media, chosen.name)
                media = chosen
            elif media is None and alone and not str(recording) and self._options.fallback_media:
                media = self._finder.find_media(self._options.fallback_media)
            if media is None:
                hint = "--media" if alone and not chosen else "--recording and --media"
                known = f"no one media fits {recording}" if str(recording) else "no media is named"
                placed[recording] = f"{known}; choose one ({hint})"
            elif chosen and media != chosen:
                placed[recording] = f"this is for {media.name}, not for {chosen.name}"
            elif sum(other >= best[_identity(recording, media)][1] for other in fits[media]) > 1:
                placed[recording] = (
                    f"{recording} is not alone in fitting {media.name}; choose one (--recording)"
                )
            else:
                placed[recording] = self._timed(camera, media)
        return placed

    def not_chosen(self, recording: Recording) -> str:
        wanted = (self._options.recording or "").casefold()
        if wanted and wanted not in _spellings(recording):
            return f"{str(recording) or 'a row with no media'} is not the chosen recording"
        return ""

    def passed_over(self, subject: str, subjects: Collection[str]) -> str:
        """Why a row is left out, where the file names people and the user has chosen another."""
        self._plan.subjects |= dict.fromkeys(filter(None, subjects))
        people, wanted = {s.casefold() for s in subjects if s}, self._wanted
        if len(people) > 1 and not subject:
            self._plan.subjects[NO_SUBJECT] = None
        if wanted and people and (subject or NO_SUBJECT).casefold() != wanted:
            return f"{subject or 'a row with no subject'} is not the chosen subject"
        return ""

    def people(self, media: Media, subjects: Collection[str]) -> list[Track] | str:
        """Whom rows may go to. The chosen subject is one of the media's, or else of the file's."""
        tracks, wanted = self.tracks[media], self._wanted
        if own := [t for t in tracks if self._study.subject_of(t).name.casefold() == wanted]:
            return own
        if wanted and wanted not in {(s or NO_SUBJECT).casefold() for s in subjects}:
            return f"there is no subject {self._options.subject} in {media.name}"
        return tracks

    def track(
        self, media: Media, subject: str, subjects: Collection[str], named: bool
    ) -> Track | str:
        """`subjects` are all that the recording has. `named` is whether it names its media."""
        tracks = self.passed_over(subject, subjects) or self.people(media, subjects)
        if isinstance(tracks, str):
            return tracks
        by_name = {self._study.subject_of(track).name.casefold(): track for track in tracks}
        name, people = subject.casefold(), {s.casefold() for s in subjects if s}
        who, wanted = subject or "a row with no subject", self._wanted
        if track := by_name.get(name):
            return track
        if len(tracks) == 1 and name == PurePosixPath(media.name).stem.casefold():
            return tracks[0]
        if len(tracks) > 1:
            return f"{media.name} shows {listing(by_name)}; choose one (--subject)"
        elsewhere = not named and name in self._people
        if not wanted and (len(people) > 1 or elsewhere):
            return f"{who} may not be the person in {media.name}; choose one (--subject)"
        return tracks[0]

    def _match(self, recording: Recording, stem: str) -> tuple[Media | None, int, Recording]:
        """The media, how many parts of its path fit, and the camera that it is."""
        cameras = [
            (*self._find(c.media or c.session or stem, c.partial), c)
            for c in (recording, *recording.others)
        ]
        return min(cameras, key=lambda found: (found[0] is None, found[0] != self.chosen))

    def _find(self, name: str, partial: bool = False) -> tuple[Media | None, int]:
        endings = path_endings(name)
        for fit, ending in reversed(list(enumerate(endings, 1))):
            if found := {self._study.media_of(t) for t in self._finder.candidates(ending)}:
                # Where names need folders, /x/p02/task1.mp4 is not p01/task1.mp4.
                whole = fit == len(endings)
                return self._one({m for m in found if whole or fit > m.name.count("/")}), fit
        if partial:
            words = r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", name)))
            pattern = re.compile(rf"{words}(?!\d)", re.IGNORECASE)
            found = {media for tail, media in self._tails if pattern.search(tail)}
        else:
            found = self._by_stem.get(name.casefold(), set())
        return self._one(found), 0

    def _one(self, found: set[Media]) -> Media | None:
        if self.chosen in found:
            return self.chosen
        return next(iter(found)) if len(found) == 1 else None

    def _playlist(self, played: Played) -> Playlist:
        def clock_of(name: str) -> FrameClock | None:
            media = self._find(name)[0]
            return self.clock(media) if media else None

        if played not in self._playlists:
            self._playlists[played] = Playlist(played, clock_of, self._options.shift)
        return self._playlists[played]

    def _timed(self, recording: Recording, media: Media) -> Placement | str:
        shift = recording.shift if self._options.shift is None else self._options.shift
        clock, notes = self.clock(media), self._plan.notes
        if isinstance(recording, Played):
            if (start := self._start(recording, media)) is None:
                return f"{recording.media} was played after other media; move its times (--shift)"
            shift -= start
        if shift:
            notes.append(f"Times on {media.name} are moved by {shift:+.3f} s.")
        if isinstance(recording, Played):
            notes += clock.lead_in_doubt()
            if lead_in := clock.lead_in:
                shift -= lead_in
                notes += [_FROM_THE_FILE, f"The delay of {media.name} is {lead_in:.3f} s."]
        return Placement(media, clock, shift)

    def _start(self, played: Played, media: Media) -> float | None:
        """Where the media starts on its playlist's clock. Notes a length that does not fit it."""
        names, duration = played.playlist, self.clock(media).file_duration
        place = names.index(played.media) if played.media in names else 0
        playlist = self._playlist(played)
        alone = len(names) < 2 or (playlist.has_gap and not place)
        stated = played.lengths[place] if played.lengths else played.length if alone else None
        if stated and abs(stated - duration) > LENGTH_TOLERANCE:
            self._plan.notes.append(
                f"{played} lasts {stated:g} s, but {media.name} lasts"
                f" {duration:.2f} s: check that they are the same."
            )
        if not place:
            return 0
        if place < len(playlist.starts):
            return playlist.starts[place]
        if self._options.shift is not None:
            return 0
        if place == len(names) - 1 and not playlist.has_gap and (played.length or 0) > duration:
            return (played.length or 0) - duration
        return None


def _identity(recording: Recording, media: Media | None) -> Recording:
    """In a typed sheet, `P01` and `p01.mp4` are one recording."""
    suffix = PurePosixPath(media.name).suffix.casefold() if media else ""
    return replace(recording, media=recording.media.casefold().removesuffix(suffix))


def _spellings(recording: Recording) -> set[str]:
    names = str(recording), recording.session, recording.media, *path_endings(recording.media)
    return {name.casefold() for name in (*names, PurePosixPath(recording.media).stem)}
