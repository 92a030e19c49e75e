"""Suggestions that are no better on the footage at large than on the audit's clips.

The model never learns from a clip. If it learns from codes elsewhere in the clips' pool, it is
right there in a way that no clip shows, and the audit's correction overshoots. So the pool is dealt
into folds, and each gets its suggestions from a fit that saw none of its codes: cross-fitting.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from faceau_gui.facs.labels import Mask, runs
from faceau_gui.progress import Progress
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, covered, frames_of
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.audit_draws import Draw
from faceau_gui.tools.accuracy.held_out import with_held_out

_FOLDS = 3
_TURN_SECONDS = 20  # long beside a clip, so that few clips lie in two folds

Suggested = Callable[[str], Mapping[int, Mask]]
"""A track's suggested frames, for each AU that has a model."""


def cross_fitted(
    snapshot: Snapshot, draws: Sequence[Draw], suggestions: Suggestions, progress: Progress
) -> Suggested:
    """`suggestions` are the study's own, and stand for each fold that has no codes to hide."""
    items = {item.track.uuid: item for item in snapshot.tracks}
    trainer, fits = Trainer(), dict[int, Suggestions]()
    for fold in range(_FOLDS):
        tracks = [_untaught(item, draws, fold) for item in snapshot.tracks]
        if any(new is not old for new, old in zip(tracks, snapshot.tracks, strict=True)):
            fits[fold] = trainer.train(replace(snapshot, tracks=tracks), progress)

    def suggested(track: str) -> dict[int, Mask]:
        found = suggestions.suggested(track)
        for fold, fit in fits.items():
            if (own := _pool_in_fold(items[track], draws, fold)).any():
                fresh = fit.suggested(track)
                for au, lane in found.items():
                    found[au] = np.where(own, fresh.get(au, False), lane)
        return found

    return suggested


def _untaught(item: TrackSnapshot, draws: Sequence[Draw], fold: int) -> TrackSnapshot:
    """The very same track, if it teaches nothing in this fold."""
    if not item.spans:
        return item
    own = _pool_in_fold(item, draws, fold)
    taught = own & covered(item.spans, len(own)) & ~item.audited()
    return with_held_out(item, runs(own)) if taught.any() and item.cached_blocks() else item


def _pool_in_fold(item: TrackSnapshot, draws: Sequence[Draw], fold: int) -> Mask:
    frames = item.media.frame_count
    pool = frames_of(
        (part for draw in draws for part in draw.pool.get(item.track.uuid, ())), frames
    )
    turns = np.arange(frames) // max(1, round(_TURN_SECONDS * (item.fps or 0)))
    return pool & ((turns + item.added) % _FOLDS == fold)
