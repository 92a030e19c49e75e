"""What each draw of the audit was made from, so that every frame's chance is known.

Later codes, media and trials change what is free, so it cannot be worked out afterwards.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from faceau_gui.facs.spans import Stretch, new_uuid
from faceau_gui.store.records import AUDIT_DRAW, Audit, Setting
from faceau_gui.study.project import Study

Clip = tuple[str, int, int]
"""A track's UUID, and a first and a last frame."""
ByTrack = Mapping[str, Sequence[Stretch]]


@dataclass(frozen=True)
class Draw:
    """`clips` are the first of `slots` in a random order, so any first few are a sample too."""

    number: int
    clips: Sequence[Clip]
    slots: int
    scope: ByTrack  # the footage of the study at the time
    pool: ByTrack  # the part of it that was free, and was cut into the slots

    def as_setting(self) -> Setting:
        value = {
            "number": self.number,
            "clips": [list(clip) for clip in self.clips],
            "slots": self.slots,
        } | {
            name: {track: [list(part) for part in parts] for track, parts in by_track.items()}
            for name, by_track in (("scope", self.scope), ("pool", self.pool))
        }
        return Setting(AUDIT_DRAW + new_uuid(), value)


def draw_settings(study: Study) -> list[Setting]:
    return [setting for setting in study.all(Setting) if setting.name.startswith(AUDIT_DRAW)]


def draws(study: Study) -> list[Draw]:
    """Those that still have clips in the audit, earliest first."""
    audited = {(audit.track, audit.first, audit.last) for audit in study.all(Audit)}
    found = []
    for setting in draw_settings(study):
        with suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
            found.append(_read(setting.value))
    live = (draw for draw in found if not audited.isdisjoint(draw.clips))
    return sorted(live, key=lambda draw: draw.number)


def _read(value: Any) -> Draw:
    scope, pool = (
        {track: [(int(a), int(b)) for a, b in parts] for track, parts in value[name].items()}
        for name in ("scope", "pool")
    )
    clips = [(str(track), int(first), int(last)) for track, first, last in value["clips"]]
    return Draw(int(value["number"]), clips, max(len(clips), int(value["slots"])), scope, pool)
