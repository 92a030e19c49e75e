"""What colour each face of the map has."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from faceau_gui.formats.heatmap import Scale
from faceau_gui.study.face_map import FaceMap

SUBJECT, AU, UNCERTAINTY = "Subject", "AU", "Uncertainty"

_MOST_IN_KEY = 12
UNSURE = Scale("Uncertainty", (0, 0.5, 1))
_STATES = {
    0: ("unknown", None),
    -1: ("absent", QColor("#3b82c4")),
    1: ("present", QColor("#d9480f")),
}


@dataclass(frozen=True)
class Colours:
    """None is a hollow point, which has no value. Higher `layers` are drawn on top."""

    points: list[QColor | None]
    layers: list[float]
    key: dict[str, QColor | None]


def colours_of(found: FaceMap, by: str) -> Colours:
    assert found.labels is not None and found.uncertainty is not None
    if by == AU:
        labels = found.labels.tolist()
        key = {f"AU{found.au} {name}": fill for name, fill in reversed(_STATES.values())}
        layers = [float(list(_STATES).index(label)) for label in labels]
        return Colours([_STATES[label][1] for label in labels], layers, key)
    if by == UNCERTAINTY:
        shades = zip(UNSURE.colours(found.uncertainty).tolist(), found.uncertainty, strict=True)
        points = [None if np.isnan(value) else QColor(*shade) for shade, value in shades]
        key = {"no suggestion": None} if np.isnan(found.uncertainty).any() else {}
        return Colours(points, np.nan_to_num(found.uncertainty, nan=-1).tolist(), key)
    subjects = found.subjects
    fills: dict[str, QColor | None] = {
        name: QColor.fromHsvF((0.58 + 0.382 * number) % 1, 0.75, (0.85, 0.6, 0.95)[number % 3])
        for number, name in enumerate(dict.fromkeys(subjects))
    }
    key = fills if len(fills) <= _MOST_IN_KEY else {}
    return Colours([fills[name] for name in subjects], [0.0] * len(subjects), key)
