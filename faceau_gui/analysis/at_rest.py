"""The frames on which a face is at rest, which skimming may play fast."""

from collections.abc import Collection, Iterable

import numpy as np

from faceau_gui.analysis.evidence import changes_of, evidence_of
from faceau_gui.analysis.movement import movement
from faceau_gui.facs.codes import action_unit, is_au
from faceau_gui.facs.labels import Mask, runs
from faceau_gui.facs.spans import Stretch
from faceau_gui.learning.knowledge import built_in
from faceau_gui.learning.knowledge.built_in import Evidence
from faceau_gui.learning.landmarks.geometry import MEASURES
from faceau_gui.progress import Progress, silent
from faceau_gui.study.snapshot import TrackSnapshot

FAST = 4.0
"""The speed at which rest is played."""

_LEVEL = 0.75  # of the level at which an AU is suggested
_AWAY, _MOVING = 1.25, 1.5  # clear actions: from rest, and within _STEP_SECONDS
_STEP_SECONDS = 0.24
_PICTURE = 0.15  # of the range of `movement`
_MARGIN_SECONDS, _LEAST_SECONDS = 0.25, 0.5
_REGIONS = {"brows", "eyes", "cheeks", "mouth", "chin"}


def at_rest(
    item: TrackSnapshot,
    aus: Collection[int],
    busy: Iterable[Stretch] = (),
    progress: Progress = silent,
) -> Mask:
    """Where nothing moves in the regions of these AUs. A frame with no analysed face is not.

    Rest ends a moment before each movement and each `busy` stretch, and is never brief.
    """
    item, fps = item.cached(), item.media.fps
    evidence = evidence_of(item, progress, gaps=True)
    if evidence.has_landmarks:
        rest = _landmarks_at_rest(item, evidence, aus)
    else:
        rest = movement(item, progress, aided=False) < _PICTURE
    for first, last in busy:
        rest[first : last + 1] = False
    margin, lasting = round(_MARGIN_SECONDS * fps), np.zeros_like(rest)
    for first, last in runs(rest):
        if last - first + 1 - 2 * margin >= _LEAST_SECONDS * fps:
            lasting[first + margin : last + 1 - margin] = True
    return lasting


def _landmarks_at_rest(item: TrackSnapshot, evidence: Evidence, aus: Collection[int]) -> Mask:
    """The measures also catch movements that are no AU the model knows."""
    regions = {action_unit(au).region for au in aus if is_au(au)}
    regions = regions if regions and regions <= _REGIONS else _REGIONS
    changes, rest = changes_of(item, evidence), np.isfinite(evidence.geometry[:, 0])
    for au, level in built_in.levels(evidence, changes).items():
        if au in aus or (au <= built_in.CLOSED and action_unit(au).region in regions):
            rest &= ~(level >= _LEVEL)
    reach = max(1, round(_STEP_SECONDS * item.media.fps / 2))
    for name, measure in MEASURES.items():
        if measure.region in regions and not name.startswith("gaze"):
            padded = np.pad(changes.raw[name], reach, "edge")
            step = padded[2 * reach :] - padded[: -2 * reach]
            rest &= ~(np.abs(changes.sure[name]) > _AWAY * measure.clear)
            rest &= ~(np.abs(step) > _MOVING * measure.clear)
    return rest
