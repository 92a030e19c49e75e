"""The built-in knowledge: geometry and the starter model, joined into a level for each AU."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from faceau_gui.facs.codes import action_unit
from faceau_gui.facs.labels import Mask
from faceau_gui.learning.events import shaping
from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.knowledge import rules
from faceau_gui.learning.knowledge.rest import Changes, Columns, Curve, changes_from_rest
from faceau_gui.learning.knowledge.starter import load_starter
from faceau_gui.learning.landmarks.geometry import MEASURES, Measure, Values

BLINK, CLOSED = 45, 43

JOINED = {
    1: (0.45, 0.72), 2: (0.45, 0.72), 4: (0.5, 0.85), 5: (0.4, 0.85), 6: (0.4, 1.1),
    7: (0.45, 0.95), 9: (0.5, 0.9), 10: (0.5, 0.85), 12: (0.35, 0.95), 14: (0.5, 0.9),
    15: (0.55, 0.85), 17: (0.45, 0.85), 20: (0.4, 1.0), 23: (0.5, 0.9), 24: (0.4, 0.8),
    25: (0.1, 1.0), 26: (0.6, 0.8), 27: (0.6, 1.0), 43: (0.3, 1.0),
}  # fmt: skip
"""Where there are landmarks: the starter's share of an AU's level, and the mean that is present.

The two err apart, so their mean can mostly be trusted below the level of either.
"""
_ALONE = {6: 1.25, 7: 1.25, 14: np.nan, 17: 1.15, 20: 1.4, 23: 1.4, 24: 1.3}
"""Where the starter is alone, the level that is present if not 1. It cannot find AU14 alone."""
_HEAD_AND_EYES = [*range(51, 57), *range(61, 65)]
AUS = [*JOINED, BLINK, *_HEAD_AND_EYES]

_GRIMACE = 0.3
_LOWEST = -0.5  # the opposite of an action is no more against it than rest is
_SMOOTHING_SECONDS = 0.05
_SHORTEST_SECONDS = {
    1: 0.1,
    2: 0.1,
    4: 0.3,
    25: 0.06,
    26: 0.1,
    27: 0.1,
    CLOSED: shaping.LONGEST_BLINK,
}
_USUAL_SHORTEST = 0.2
_SUDDEN = (25, CLOSED)
"""Lips and lids touch or they do not, so these are not smoothed."""
_TRACES = {25: 0.8, 26: 0.7, 27: 0.8, CLOSED: 1.0} | dict.fromkeys(_HEAD_AND_EYES, 0.7)
"""Where events begin for the AUs that are defined by how far they go, and have no faint trace."""
_MOVED_BY_A_BLINK = ("brows", "eyes", "cheeks")
_FULL_ACTION, _FRONTAL_DEGREES, _TYPICAL, _IN_AN_EVENT = 3.5, 25.0, 0.5, 100.0


@dataclass(frozen=True)
class Evidence:
    """Frames × MEASURES, and frames × the starter's AUs. NaN is unknown."""

    geometry: Values
    starter: Values

    def columns(self) -> dict[str, Curve]:
        starter = zip(map(_name, load_starter().aus), self.starter.T, strict=True)
        return dict(zip(MEASURES, self.geometry.T, strict=True)) | dict(starter)

    @property
    def seen(self) -> Mask:
        return np.isfinite(self.geometry[:, 0]) | np.isfinite(self.starter[:, 0])

    @property
    def has_landmarks(self) -> bool:
        return bool(np.isfinite(self.geometry[:, 0]).any())


def changes(
    evidence: Evidence,
    neutral: Frames,
    fps: float | None,
    elsewhere: Mapping[str, float] | None = None,
) -> Changes:
    """As `changes_from_rest`."""
    starter, values = load_starter(), evidence.columns()
    table = MEASURES | {
        _name(au): Measure(action_unit(au).region, 0, float(spread), 1)
        for au, spread in zip(starter.aus, starter.spread, strict=True)
    }
    activity = rules.activity(values) if evidence.has_landmarks else _activity(values, table)
    return changes_from_rest(values, table, activity, neutral, fps, elsewhere)


def levels(evidence: Evidence, found: Changes) -> dict[int, Curve]:
    """Frame by frame: 0 at rest, over 1 where the AU shows, and NaN where it cannot be told."""
    geometric, joined = rules.levels(found.sure, evidence.columns()), {}
    for au, level in geometric.items():
        drawn = found.sure.get(_name(au), np.nan * level)
        share, present = JOINED.get(au, (0, 1))
        both = ((1 - share) * level.clip(_LOWEST) + share * drawn.clip(_LOWEST)) / present
        joined[au] = np.where(np.isnan(both), np.fmax(level, drawn / _ALONE.get(au, 1)), both)
    # A grimace bares the teeth and deepens the furrows, as a slight smile does.
    joined[12] -= _GRIMACE * np.maximum(joined[4], joined[9]).clip(0, 2)
    return joined


def event_levels(
    evidence: Evidence, found: Changes, fps: float | None, aus: Collection[int] = AUS
) -> dict[int, Values]:
    """`levels`, but in video over 1 on whole events only. A still shows no blink."""
    each = {au: level for au, level in levels(evidence, found).items() if np.isfinite(level).any()}
    if 27 in aus and 27 in each:  # a scheme without it codes the widest mouth as AU26 too
        each[26] = np.minimum(each[26], 1 + 4 * (1 - each[27]))
    if fps is None:
        return {au: level.astype(np.float32) for au, level in each.items() if au in aus}
    events, blinking = {}, np.zeros(len(evidence.geometry), bool)
    if CLOSED in each:
        events[BLINK] = shaping.blinks(_openness(evidence, each[CLOSED]), fps)
        blinking = events[BLINK] > 1
    for au in each.keys() & aus:
        level = each[au]
        if au != CLOSED and action_unit(au).region in _MOVED_BY_A_BLINK:
            level = shaping.bridged(level, blinking)
        if au not in _SUDDEN:
            level = shaping.smoothed(level, _SMOOTHING_SECONDS * fps)
        shortest = _SHORTEST_SECONDS.get(au, _USUAL_SHORTEST)
        events[au] = shaping.whole_events(level, fps, shortest, _TRACES.get(au, shaping.TRACE))
    return {au: events[au] for au in aus if au in events}


def action(evidence: Evidence, found: Changes) -> Values:
    """From 0 to 1: the strongest facial action of each frame."""
    return (np.fmax.reduce(_facial(evidence, found)) / _FULL_ACTION).clip(0, 1).astype(np.float32)


def unrest(evidence: Evidence, found: Changes, fps: float | None) -> tuple[Values, Mask]:
    """A curve that is lowest on the best neutral face, and the frames that could be one."""
    facial, values = np.nan_to_num(_facial(evidence, found)), evidence.columns()
    # Rest is only what is usual in this video, so the face must also be plain by any standard.
    turned = np.hypot(values["yaw"], found.raw["pitch"]) / _FRONTAL_DEGREES
    away = np.hypot(found.raw["gaze_yaw"], found.raw["gaze_pitch"]) / _FRONTAL_DEGREES
    shape = [found.raw[name] / m.clear for name, m in MEASURES.items() if m.region != "face"]
    score = np.square(facial.clip(0)).sum(0) + _TYPICAL * np.square(shape).sum(0)
    score += found.activity + turned + away
    events = event_levels(evidence, found, fps, [*JOINED, BLINK]).values()
    score += _IN_AN_EVENT * np.any([level > 1 for level in events], 0)
    return score.astype(np.float32), (found.activity < 1) & (facial < 1).all(0)


def _facial(evidence: Evidence, found: Changes) -> Curve:
    """AUs × frames, without the head and the gaze."""
    return np.stack([level for au, level in levels(evidence, found).items() if au <= CLOSED])


def _openness(evidence: Evidence, closed: Curve) -> Curve:
    """About 1 for open eyes, and 0 for shut ones."""
    values = evidence.columns()
    if not evidence.has_landmarks:
        return 1 - closed / 2
    gap = values["lid_gap"] / max(float(np.nanquantile(values["lid_gap"], 0.7)), 1)
    return (gap + 1 - values["eye_closing"] / 0.7) / 2


def _activity(values: Columns, table: Mapping[str, Measure]) -> Columns:
    """Without landmarks, the starter says what cannot be rest."""

    def beyond(*aus: int) -> Curve:
        return np.max([values[_name(au)] / (1 + table[_name(au)].spread) for au in aus], 0)

    mouth = beyond(12, 25)
    return {
        "brows": np.maximum(beyond(1, 2, 4) / 2, 0.5),
        "eyes": beyond(CLOSED, 12),
        **dict.fromkeys(("cheeks", "mouth", "chin"), mouth),
        "face": 0 * mouth,
    }


def _name(au: int) -> str:
    return f"starter AU{au}"
