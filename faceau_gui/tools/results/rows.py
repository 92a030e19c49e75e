"""The rows of a results table: their keys, and the stretches that each one pools."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from natsort import natsort_keygen, natsorted, ns
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Stretch, united
from faceau_gui.store.records import Media, Track, Trial
from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.trials import trials_by_media, work_stretches
from faceau_gui.study.names import listing
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.frame_clock import FrameClock

By = Literal["study", "group", "subject", "media", "condition", "trial"]
KEYS: dict[By, tuple[str, ...]] = {
    "study": (),
    "group": ("group", "condition"),
    "subject": ("subject", "group"),
    "media": ("subject", "group", "media"),
    "condition": ("subject", "group", "condition"),
    "trial": ("subject", "group", "media", "condition", "trial"),
}


@dataclass(frozen=True)
class Part:
    track: Track
    first: int
    last: int
    trial: Trial | None = None


@dataclass(frozen=True)
class Row:
    """Its `parts` overlap where its trials do."""

    keys: dict[str, str]
    parts: Sequence[Part]

    def stretches(self) -> dict[Track, list[Stretch]]:
        """Each frame once, in order."""
        found = defaultdict(list)
        for part in self.parts:
            found[part.track].append((part.first, part.last))
        return {track: united(each) if each[1:] else each for track, each in found.items()}


def has_trials(study: Study) -> bool:
    trials = trials_by_media(study)
    return any(trials[track.media] for track in study.tracks)


def default_by(study: Study) -> By:
    return "condition" if has_trials(study) else "subject"


def key_names(study: Study, by: By) -> tuple[str, ...]:
    if by not in KEYS:
        raise FaceauError(f"A table is by one of {', '.join(KEYS)}; not by {by!r}")
    return ("group",) if by == "group" and not has_trials(study) else KEYS[by]


def rows_of(study: Study, by: By) -> list[Row]:
    """Rows with a condition pool trials, and the others what the study's work keeps to."""
    names = key_names(study, by)
    if by != "study":
        refuse_if_blind(study, "conditions and groups", blind_copy_too="condition" in names)
    if "condition" in names:
        require_trials(study)
    trials, worked = trials_by_media(study), work_stretches(study)
    rows: dict[object, tuple[dict[str, str], list[Part]]] = {}
    for track in study.tracks:
        subject = study.subject_of(track)
        own = {"subject": subject.name, "group": subject.group, "media": study.media_of(track).name}
        if "condition" in names:
            parts = [Part(track, trial.first, trial.last, trial) for trial in trials[track.media]]
        else:
            parts = [Part(track, *stretch) for stretch in worked[track.media]]
        for part in parts:
            if trial := part.trial:
                own |= {"condition": trial.condition, "trial": trial.name}
            keys = {name: own[name] for name in names}
            # Two trials of a media may share a name.
            identity = (track.uuid, trial and trial.uuid) if by == "trial" else tuple(keys.values())
            rows.setdefault(identity, (keys, []))[1].append(part)
    # The sort is stable, so a subject's media and trials stay in their order.
    order = names[:1] if by == "trial" else names
    found = (Row(keys, parts) for keys, parts in rows.values())
    natural = cache(natsort_keygen(alg=ns.IGNORECASE))
    return sorted(found, key=lambda row: [natural(row.keys[name]) for name in order])


def shared_factors(rows: Iterable[Row]) -> dict[str, list[str]]:
    """A value for each row, of the factors that no row's trials differ in."""
    trials = [[part.trial for part in row.parts if part.trial] for row in rows]
    found = {}
    for name in dict.fromkeys(name for own in trials for trial in own for name in trial.factors):
        values = [{trial.factors.get(name, "") for trial in own} for own in trials]
        if all(len(own) == 1 for own in values):
            found[name] = [own.pop() for own in values]
    return found


def free_title(factor: str, taken: Container[str]) -> str:
    """A factor may be called what another column is."""
    return free_title(f"trial_{factor}", taken) if factor in taken else factor


def frame_edges(study: Study, media: Media) -> NDArray[np.float64]:
    """Frame n lasts from edge n to edge n + 1, in seconds. Each still counts as 1."""
    return np.arange(media.frame_count + 1.0) if media.stills else FrameClock(study, media).edges


def left_out_warning(study: Study, tracks: Iterable[Track], why: str) -> list[str]:
    """A warning, if these tracks have any codes."""
    names = natsorted({study.media_of(track).name for track in tracks if study.spans(track.uuid)})
    which = names if len(names) <= 3 else [f"{len(names):,} media"]
    return [f"The codes of {listing(which)} are left out, as {why}."] if names else []


def require_trials(study: Study) -> None:
    if not has_trials(study):
        raise FaceauError(
            f"{study.path.name} has no trials. Read a sheet of them with `faceau trials`, or draw"
            " them on the timeline"
        )
