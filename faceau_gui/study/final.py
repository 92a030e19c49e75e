"""The study's final data: the consensus where there is one, and otherwise the primary coder."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from faceau_gui.errors import FaceauError
from faceau_gui.facs.consensus import beyond, with_consensus
from faceau_gui.facs.spans import Span
from faceau_gui.store.records import Change, Coder, Media, Setting, Track
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.names import listing
from faceau_gui.study.project import Study

PRIMARY = "primary coder"
"""The study's setting. A media's has its UUID after this. Each holds a coder's UUID, or None."""


class NoPrimaryCoder(FaceauError):
    """Several people coded a track, and the study does not say whose work is the data."""


def named_primary(study: Study, media: Media | None = None) -> Coder | None:
    """The one who was named for this media, or without it for the study."""
    uuid = study.setting(_setting(media), None)
    return next((coder for coder in study.all(Coder) if coder.uuid == uuid), None)


def name_primaries(study: Study, named: Mapping[Media | None, Coder | None]) -> None:
    """Name the primary coder of each media, and under None of the study, or take a name back."""
    if any(coder and coder.uuid == CONSENSUS.uuid for coder in named.values()):
        raise FaceauError("The consensus always comes first; name the coder whose codes fill it in")
    changes = [
        study.setting_change(_setting(place), coder.uuid if coder else None)
        for place, coder in named.items()
        if named_primary(study, place) != coder
    ]
    study.commit("Name the primary coder", changes)


def passing_primary(study: Study, leaving: Coder, staying: Coder) -> list[Change]:
    """The changes by which one coder becomes primary wherever another was."""
    return [
        study.setting_change(setting.name, staying.uuid)
        for setting in study.all(Setting)
        if setting.name.startswith(PRIMARY) and setting.value == leaving.uuid
    ]


def coders_of(study: Study, track: Track) -> list[Coder]:
    """The people who have codes on a track."""
    active = {span.coder for span in study.spans(track.uuid)} - {CONSENSUS.uuid}
    return [coder for coder in study.all(Coder) if coder.uuid in active]


def primary_coder(study: Study, track: Track) -> Coder | None:
    """The media's; or the study's, if they coded this track; or its sole coder; or else None."""
    if named := named_primary(study, study.media_of(track)):
        return named
    coders, named = coders_of(study, track), named_primary(study)
    if named in coders:
        return named
    return coders[0] if len(coders) == 1 else None


def describe_primary(study: Study, track: Track) -> str:
    coder = primary_coder(study, track)
    if coder is None:
        return "not named" if lacks_primary(study, track) else "none needed"
    if named_primary(study, study.media_of(track)):
        return f"{coder.name} (named for this media)"
    return coder.name if coder == named_primary(study) else f"{coder.name} (its sole coder)"


def require_primary(study: Study, tracks: Iterable[Track]) -> None:
    """Raise `NoPrimaryCoder` unless all of these tracks have final data, or no codes at all."""
    if waiting := [track for track in tracks if lacks_primary(study, track)]:
        names = list(dict.fromkeys(study.media_of(track).name for track in waiting))
        coders = listing(coder.name for coder in coders_of(study, waiting[0]))
        more = f" The same holds for {len(names) - 1:,} more media." if names[1:] else ""
        option = " --media MEDIA" if named_primary(study) else ""
        raise NoPrimaryCoder(
            f"{names[0]} has codes by {coders}, and none of them is its primary coder.{more} Name"
            f" one with `faceau primary PROJECT CODER{option}`, or in Results ▸ Primary coder"
        )


def lacks_primary(study: Study, track: Track) -> bool:
    return primary_coder(study, track) is None and needs_primary(study.spans(track.uuid))


def needs_primary(spans: Sequence[Span]) -> bool:
    """No primary coder is needed where the consensus covers all that was coded."""
    return bool(beyond(spans, (span for span in spans if span.coder == CONSENSUS.uuid)))


def final_spans(study: Study, track: Track) -> list[Span]:
    """A track's final data, lane by lane and masked. Each span keeps its coder and origin."""
    require_primary(study, [track])
    return final_of(study.spans(track.uuid), primary_coder(study, track), study.media_of(track))


def final_of(spans: Sequence[Span], primary: Coder | None, media: Media) -> list[Span]:
    """`final_spans`, from everyone's spans on a track."""
    own = [span for span in spans if primary and span.coder == primary.uuid]
    decided = [span for span in spans if span.coder == CONSENSUS.uuid]
    return with_consensus(own, decided, stills=media.stills)


def whose_codes(study: Study, tracks: Iterable[Track]) -> str:
    """A sentence for a report or an export, which says what the final data of these tracks is."""
    media: dict[str, dict[str, None]] = defaultdict(dict)
    for track in tracks:
        if coder := primary_coder(study, track):
            media[coder.name][study.media_of(track).name] = None
    parts = [
        f"{name} ({listing(own) if len(own) <= 3 else f'{len(own):,} media'})"
        for name, own in media.items()
    ]
    if not media:
        return "The final data is the consensus."
    people = listing(parts if len(media) > 1 else media)
    return (
        f"The final data is the consensus where there is one, and otherwise the codes of {people}."
    )


def _setting(media: Media | None) -> str:
    return f"{PRIMARY} {media.uuid}" if media else PRIMARY
