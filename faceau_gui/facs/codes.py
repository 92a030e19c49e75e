"""The table of FACS codes, read from `resources/facs.toml`."""

import tomllib
from dataclasses import dataclass
from typing import Any

from faceau_gui.files import resource

NEUTRAL = 0
HIGHEST_AU = 999
DEFAULT_PRESET = "DISFA"
INTENSITIES = "ABCDE"
SIDES = "LRUATB"


@dataclass(frozen=True)
class ActionUnit:
    au: int
    name: str
    group: str
    region: str


_TABLE = tomllib.loads(resource("facs.toml").read_text(encoding="utf-8"))
FACS_CODES: dict[int, ActionUnit] = {row["au"]: ActionUnit(**row) for row in _TABLE["codes"]}
PRESETS: dict[str, list[int]] = _TABLE["presets"]
RULES: dict[str, Any] = _TABLE["rules"]


def action_unit(au: int) -> ActionUnit:
    """The FACS code with this number, or else a lab's own code."""
    return FACS_CODES.get(au) or ActionUnit(au, "Own code", "Own codes", "face")
