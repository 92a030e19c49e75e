"""Clips that the model puts before a coder, and the choice of those to code next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from faceau_gui.facs.labels import Mask
from faceau_gui.facs.spans import Stretch
from faceau_gui.facs.suggestion import Suggestion
from faceau_gui.learning.events.decoding import Prediction
from faceau_gui.learning.events.edges import edges_on_curve
from faceau_gui.learning.priors.inference import Array, logit
from faceau_gui.progress import Progress
from faceau_gui.study.names import listing
from faceau_gui.study.snapshot import Snapshot, covered
from faceau_gui.suggest.fit import Fit

_HALF_CLIP = 0.25  # seconds
_UNSURE = 0.15
_FAINT = -1.5  # log-odds below an AU's threshold
_FEW_EVENTS = 5
_KEPT_TRACKS = 4


@dataclass(frozen=True)
class Query:
    """Frames `first` to `last` of a track, around `frame`, and why they deserve a look."""

    track: str
    frame: int
    first: int
    last: int
    aus: Sequence[int]
    reason: str
    event: Suggestion | None = None  # if these frames are an event that the model suggests


def choose(fit: Fit, snapshot: Snapshot, count: int, progress: Progress) -> list[Query]:
    """Each query lists every AU that is uncoded on its clip, the most wanted first."""
    from faceau_gui.learning.classifiers.selection import QuerySelector

    items, data = dict(fit.tracks(snapshot, progress)), fit.fitted.space_.tracks
    free = [np.zeros((len(track.labels), len(fit.aus)), bool) for track in data]
    for number, item in items.items():
        skipped = covered((skip for skip in item.skips if skip.au is None), item.media.frame_count)
        askable = data[number].features.has_face & ~skipped
        free[number] = item.uncoded(fit.aus) & askable[:, None]
    # Neutral faces come last. AUs that no one has begun to code wait until the others are done,
    # and never fill a list up, as that would ask again about clips that were just answered.
    begun = np.isin(fit.aus, list({span.au for item in items.values() for span in item.spans}))
    wanted = [mask & begun for mask in free]
    wanted = wanted if any(mask.any() for mask in wanted) else free
    urgent = [mask.copy() for mask in wanted]
    for mask, track in zip(urgent, data, strict=True):
        mask[track.neutral_frames] = False
    found: list[Query] = []
    curves = lru_cache(_KEPT_TRACKS)(fit.predict)
    for tier in (urgent, wanted):
        picks = QuerySelector(fit.fitted).picks(list(map(np.logical_and, tier, free)))
        while len(found) < count and (pick := next(picks, None)):
            progress("Choosing clips", len(found), count)
            mask, item = free[pick.track], items[pick.track]
            aus = np.flatnonzero(mask[pick.frame])
            if len(aus):
                aus = aus[np.argsort(-pick.gains[aus], kind="stable")]
                prediction = curves(item.track.uuid)
                first, last = _clip(fit, prediction, mask, aus.tolist(), pick.frame, item.fps)
                columns = aus[mask[first : last + 1, aus].all(0)].tolist()
                mask[first : last + 1] = False
                reason = _reason(fit, columns, pick.probability)
                numbers = [fit.aus[column] for column in columns]
                found.append(Query(item.track.uuid, pick.frame, first, last, numbers, reason))
    return found


def _clip(
    fit: Fit,
    prediction: Prediction | None,
    free: Mask,
    columns: Sequence[int],
    frame: int,
    fps: float | None,
) -> Stretch:
    """The whole event of the most wanted AU that has one here, or else a moment of rest."""
    if fps is None:
        return frame, frame
    lanes = [fit.columns.index(column) for column in columns if column in fit.columns]
    if prediction and lanes:
        margins = prediction.logits[:, lanes] - logit(fit.decoder.thresholds[lanes])
        for n in np.argsort(~(margins[frame] >= 0), kind="stable").tolist():
            if margins[frame, n] > _FAINT and (event := edges_on_curve(margins[:, n], frame, fps)):
                room = around(free[:, [fit.columns[lanes[n]]]], frame, len(free))
                return max(event[0], room[0]), min(event[1], room[1])
    return around(free, frame, round(_HALF_CLIP * fps))


def around(mask: Mask, frame: int, reach: int) -> Stretch:
    """The longest stretch within `reach` of `frame` that is true wherever `frame` is."""
    start = max(0, frame - reach)
    alike = (mask[start : frame + reach + 1] >= mask[frame]).all(1)
    breaks = start + np.flatnonzero(~alike)
    first = breaks[breaks < frame].max(initial=start - 1) + 1
    return int(first), int(breaks[breaks > frame].min(initial=start + len(alike)) - 1)


def _reason(fit: Fit, columns: Sequence[int], probability: Array) -> str:
    counts = fit.fitted.counts_
    top, started = columns[0], fit.fitted.space_.started
    if not (counts[columns].any() or started[columns].any()):
        return "A common kind of face here: a good place to start"
    if not (counts[top].all() or started[top]):
        missing = "absent" if counts[top, 0] else "present"
        return f"A new kind of face; AU{fit.aus[top]} has not been coded {missing} yet"
    if counts[top, 0] < _FEW_EVENTS and probability[top] > _UNSURE:
        return f"May show AU{fit.aus[top]}, which has few examples so far"
    if unsure := [f"AU{fit.aus[c]}" for c in columns if abs(probability[c] - 0.5) < 0.5 - _UNSURE]:
        return f"The model is unsure about {listing(unsure[:3])}"
    return "Unlike the faces coded so far"
