"""A track's face at rest, and how far each frame's measures are from it.

Rest is taken for each video, as the camera's angle changes the measures as much as an AU does.
It comes only from frames that look calm by any standard, so an expression that is held throughout
is measured against people in general.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceau_gui.learning.features.examples import Frames, evenly
from faceau_gui.learning.landmarks.geometry import POSE, Measure

Curve = NDArray[np.floating]
Columns = Mapping[str, Curve]

_SAMPLE = 1000
_LEAST_SECONDS = 0.2
_NEUTRAL_SECONDS = 0.1  # on either side of a neutral frame, against the noise of a single one
# A region's calm frames are within this much activity of its calmest share of frames.
_CALMEST, _NEARLY = 0.2, 0.2
_POSE_UNIT, _POSE_RIDGE = 10.0, 0.2
# How much of a change is put down to error: in spreads between people where rest is unknown, in
# those for each unit that the head has turned beyond `_STEADY` degrees, and in the video's noise.
# The first grows for a measure in which people differ as much as an action moves it.
_UNKNOWN, _TURNED, _NOISY = (0.2, 1.4), 0.25, 0.5
_STEADY = 8.0


@dataclass(frozen=True)
class Changes:
    """Each measure less its rest. `sure` also leaves out what may be error.

    `activity` is that of each frame's most active region.
    """

    raw: Columns
    sure: Columns
    activity: Curve


def changes_from_rest(
    values: Columns,
    table: Mapping[str, Measure],
    activity: Columns,
    neutral: Frames,
    fps: float | None,
    elsewhere: Mapping[str, float] | None = None,
) -> Changes:
    """`activity` has a curve for each region, which is over 1 where it cannot be at rest.

    `neutral` are the frames that a coder vouched for, and `elsewhere` is the same subject's
    neutral face in other media. `fps` is None for stills, which may be of different people.
    """
    frames = len(activity["face"])
    calm = {region: _calm_frames(curve, fps) for region, curve in activity.items()}
    neutral = neutral_window(neutral, frames, fps)
    pose = np.nan_to_num(side_by_side(values[name] for name in POSE[:2]))
    raw, sure = dict[str, Curve](), dict[str, Curve]()
    for region, own_calm in calm.items():
        names = [name for name in values if table[name].region == region]
        if not names:
            continue
        own = side_by_side(values[name] for name in names)
        usual, spread, clear = np.array([table[name][1:] for name in names], np.float32).T
        known = neutral if len(neutral) else own_calm
        rest, moved = median(own[known]), pose - np.nan_to_num(median(pose[known]))
        rest = np.where(np.isnan(rest), [(elsewhere or {}).get(n, np.nan) for n in names], rest)
        doubt = np.interp(spread / clear, (0, 1), _UNKNOWN).astype(np.float32)
        error = spread * doubt * np.isnan(rest)
        change = own - np.where(np.isnan(rest), usual, rest).astype(np.float32)
        if region != "face":
            turned = (np.hypot(*moved.T) - _STEADY).clip(0) / _POSE_UNIT
            error = error + np.outer(spread * _TURNED, turned).T
            if len(own_calm):
                change -= _pose_effect(pose, pose - moved, change, own_calm)
                error += _NOISY * _noise(change[own_calm])
        raw |= dict(zip(names, change.T, strict=True))
        sure |= dict(
            zip(names, (change - np.minimum(np.maximum(change, -error), error)).T, strict=True)
        )
    return Changes(raw, sure, np.max(list(activity.values()), 0))


def neutral_window(neutral: Frames, frames: int, fps: float | None) -> Frames:
    reach = round(_NEUTRAL_SECONDS * fps) if fps and len(neutral) == 1 else 0
    around = evenly(neutral, _SAMPLE)[:, None] + np.arange(-reach, reach + 1)
    return np.unique(around.clip(0, frames - 1))


def side_by_side(curves: Iterable[Curve]) -> Curve:
    """Frames × curves, stored curve by curve: numpy is slow over many short rows."""
    return np.array(list(curves)).T


def median(rows: Curve) -> Curve:
    """Of each column's known values, and NaN if there is none."""
    if not len(rows):
        return np.full(rows.shape[1], np.nan, np.float32)
    # Sorting puts NaN last, and takes a tenth of nanmedian's time.
    ranked, known = np.sort(rows.T), np.isfinite(rows).sum(0)
    each = np.arange(len(ranked))
    return (ranked[each, (known - 1) // 2] + ranked[each, known // 2]) / 2


def _calm_frames(activity: Curve, fps: float | None) -> Frames:
    frames = np.flatnonzero(activity < 1)
    if fps is None or len(frames) < max(1, _LEAST_SECONDS * fps):
        return frames[:0]
    level = np.quantile(activity[frames], _CALMEST) + _NEARLY
    return evenly(frames[activity[frames] <= level], _SAMPLE)


def _pose_effect(pose: Curve, at_rest: Curve, change: Curve, calm: Frames) -> Curve:
    """What the head's turning alone does to the measures, as the calm frames show."""

    def terms(angles: Curve) -> Curve:
        return side_by_side([*angles.T, np.abs(angles[:, 0])]) / _POSE_UNIT

    x = terms(pose[calm])
    x -= x.mean(0)
    y = np.nan_to_num(change[calm] - median(change[calm]))
    limit = 3 * _noise(y)  # an action among them must not pull the line
    gram = x.T @ x / len(x) + _POSE_RIDGE * np.eye(x.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(gram, x.T @ y.clip(-limit, limit) / len(x))
    return (slopes.T @ (terms(pose) - terms(at_rest)).T).T


def _noise(rows: Curve) -> Curve:
    """Each column's standard deviation, from its median deviation."""
    return np.nan_to_num(1.48 * median(np.abs(rows - median(rows))))
