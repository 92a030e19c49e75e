"""The part of a study that a view is about, and its labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from natsort import natsorted

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import OTHER_LANES, is_au
from faceau_gui.facs.labels import ABSENT, PRESENT, UNKNOWN, Cells, Labels
from faceau_gui.facs.segments import Runs, Segments
from faceau_gui.facs.spans import Origin, Span, State, gaps
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder, Media, Subject, Trial
from faceau_gui.study import final
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.design.trials import trial_stretches, trials_by_media
from faceau_gui.study.names import TrackFinder, listing
from faceau_gui.study.passes import ALL_AUS, pass_groups
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.suggest.queries import Query
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.track_suggestions import TrackView


@dataclass(frozen=True)
class Filter:
    """None lets everything through. `subject`, `media` and `coder` are UUIDs."""

    subject: str | None = None
    media: str | None = None
    group: str | None = None
    coder: str | None = None
    aus: str | None = None  # the name of a pass
    condition: str | None = None  # only `Scope.segments` keeps to its trials


def filter_choices(study: Study) -> dict[str, dict[str, str]]:
    """For each field of a Filter, its possible values and their names."""
    subjects = [study.subject_of(track) for track in study.tracks]
    media = {track.media for track in study.tracks}
    conditions = {trial.condition for trial in study.all(Trial) if trial.media in media} - {""}
    return {
        "subject": {subject.uuid: subject.name for subject in subjects},
        "media": {track.media: study.media_of(track).name for track in study.tracks},
        "group": {group: group for group in sorted({s.group for s in subjects} - {""})},
        "coder": {coder.uuid: coder.name for coder in study.all(Coder)},
        "aus": {name: name for name in pass_groups(study) if name not in (ALL_AUS, OTHER_LANES)},
        "condition": {name: name for name in natsorted(conditions)},
    }


def named_filter(
    study: Study,
    subject: str | None = None,
    media: str | None = None,
    group: str | None = None,
    coder: str | None = None,
    condition: str | None = None,
) -> Filter:
    """From names as a person types them."""

    def value_of(kind: str, name: str | None) -> str | None:
        if name is None:
            return None
        choices = filter_choices(study)[kind]
        found = [value for value, known in choices.items() if known == name]
        found += [value for value, known in choices.items() if known.casefold() == name.casefold()]
        if not found:
            known = listing(choices.values() or ["none"])
            raise FaceauError(f"{study.path.name} has no {kind} named {name!r}; it has {known}")
        return found[0]

    return Filter(
        value_of("subject", subject),
        None if media is None else TrackFinder(study).find_media(media).uuid,
        value_of("group", group),
        value_of("coder", coder),
        condition=value_of("condition", condition),
    )


@dataclass(frozen=True)
class Scope:
    """Immutable, so a worker may have it. `subjects` has a name for each of `tracks`.

    With no coder chosen, what counts is the study's final data.
    """

    tracks: Sequence[TrackSnapshot]
    subjects: Sequence[str]
    names: dict[int, str]
    chosen: Filter
    description: str
    primaries: Mapping[str, Coder | None] = field(default_factory=dict)  # by track
    trials: Mapping[str, Sequence[Trial]] | None = None  # of the chosen condition, by media

    @classmethod
    def of(cls, study: Study, chosen: Filter) -> "Scope":
        snapshot, trials = Snapshot.of(study), None
        if chosen.condition is not None:
            trials = {
                media: kept
                for media, own in trials_by_media(study).items()
                if (kept := [trial for trial in own if trial.condition == chosen.condition])
            }
        tracks = [
            item
            for item in snapshot.tracks
            if chosen.subject in (None, item.track.subject)
            and chosen.media in (None, item.track.media)
            and chosen.group in (None, study.subject_of(item.track).group)
            and (trials is None or item.track.media in trials)
        ]
        aus = list(filter(is_au, pass_groups(study)[chosen.aus or ALL_AUS]))
        parts = [
            chosen.group and f"group {chosen.group}",
            chosen.condition and f"condition {chosen.condition}",
            chosen.subject and study.get(Subject, chosen.subject).name,
            chosen.media and study.get(Media, chosen.media).name,
            chosen.coder and f"coded by {study.get(Coder, chosen.coder).name}",
            "synthetic faces" if any(item.media.synthetic for item in tracks) else None,
        ]
        return cls(
            tracks,
            [study.subject_of(item.track).name for item in tracks],
            {entry.au: entry.name for entry in snapshot.scheme if entry.au in aus},
            chosen,
            ", ".join(filter(None, parts)),
            {item.track.uuid: final.primary_coder(study, item.track) for item in tracks},
            trials,
        )

    @property
    def aus(self) -> list[int]:
        return list(self.names)

    @cached_property
    def warnings(self) -> list[str]:
        names = list(dict.fromkeys(item.media.name for item in filter(self._pooled, self.tracks)))
        if not names:
            return []
        where = names[0] if len(names) == 1 else f"{len(names):,} media"
        return [
            f"No primary coder is named for {where}, so frames on which the coders differ are left"
            " out. Name one in Results ▸ Primary coder, or with `faceau primary`."
        ]

    def coded(self, item: TrackSnapshot) -> TrackSnapshot:
        """The track with only the codes that count."""
        if coder := self.chosen.coder:
            return replace(item, spans=[span for span in item.spans if span.coder == coder])
        if self._pooled(item):
            return replace(item, spans=_undisputed(item))
        primary = self.primaries.get(item.track.uuid)
        return replace(item, spans=final.final_of(item.spans, primary, item.media))

    def _pooled(self, item: TrackSnapshot) -> bool:
        settled = self.chosen.coder or self.primaries.get(item.track.uuid)
        return not settled and final.needs_primary(item.spans)

    def segments(
        self, suggestions: Suggestions | None = None, progress: Progress = silent
    ) -> Segments:
        """`suggestions` fill in the frames that are uncoded, and change no code."""

        def tracks() -> Iterator[tuple[Labels, bool]]:
            for done, item in enumerate(self.tracks):
                progress("Counting", done, len(self.tracks))
                # Codes that are left out as disputed must not look uncoded to the suggestions.
                item = item if self._pooled(item) else self.coded(item)
                labels = item.labels(self.aus)
                if suggestions:
                    _fill_in(labels, self.aus, item, suggestions)
                if self.trials is not None:
                    within = trial_stretches(list(self.trials[item.track.media]))
                    for first, last in gaps((0, len(labels) - 1), within):
                        labels[first : last + 1] = 0
                yield labels, item.media.stills

        return Segments.of(self.aus, tracks())

    def clips(
        self, segments: Segments, runs: Runs, aus: Sequence[int], notes: Sequence[str]
    ) -> list[Query]:
        firsts = segments.firsts[runs.heads].tolist()
        lasts = (segments.firsts + segments.lengths - 1)[runs.tails].tolist()
        places = zip(segments.tracks[runs.heads].tolist(), firsts, lasts, notes, strict=True)
        return [
            Query(self.tracks[number].track.uuid, (first + last) // 2, first, last, aus, note)
            for number, first, last, note in places
        ]


def _undisputed(item: TrackSnapshot) -> list[Span]:
    """Ungraded spans for the frames on which the coders do not differ."""
    aus, spans = sorted({span.au for span in item.spans}), []
    for au, labels in zip(aus, item.labels(aus).T, strict=True):
        values = np.array([UNKNOWN, PRESENT, ABSENT], np.int8)[labels]
        like = Span(item.track.uuid, CONSENSUS.uuid, au, 0, 0, State.ABSENT, Origin.CONSENSUS)
        spans += Cells(values, np.zeros(len(values), "U1")).spans(like, stills=item.media.stills)
    return spans


def _fill_in(
    labels: Labels, aus: Sequence[int], item: TrackSnapshot, suggestions: Suggestions
) -> None:
    # Not `for_track`: its few kept tracks belong to the window's thread.
    if prediction := suggestions.predict(item.track.uuid):
        found = TrackView(suggestions.decoder, prediction, item.closed(), item.spans).result
        for lane, free, au in zip(labels.T, item.uncoded(aus).T, aus, strict=True):
            if au in found.suggested:
                offered = free & np.isfinite(found.probability[au])
                lane[offered] = np.where(found.suggested[au][offered], 1, -1)
