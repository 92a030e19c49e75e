"""Hair, painted in locks of many strands. It never covers the brows or the forehead lines."""

import numpy as np

from faceau_gui.practice.canvas import (
    ALONG,
    SHADOW,
    Canvas,
    between,
    curve,
    mirror,
    oval,
    stroke,
    whole,
)
from faceau_gui.practice.person import Person

_HANGS_TO = {"long": 175, "bob": 98}
# For each style: where the parting lies, how high the hair stands, and how far it stands out.
_CUTS = {"long": (-12, 113, 15), "bob": (16, 113, 17), "bun": (0, 108, 6), "parted": (-30, 114, 6)}
_CURL_DEPTHS = {"curly": 15, "cropped": 4}


def paint_back_hair(canvas: Canvas, person: Person, rng: np.random.Generator) -> None:
    """The hair that lies behind the neck and head."""
    if person.hair_style in _HANGS_TO:
        end, width = _HANGS_TO[person.hair_style], person.face_width
        canvas.fill(
            whole(curve([width, width + 10, width + 4, 30], [0, end / 2, end - 8, end - 2])),
            0.45 * person.hair,
        )
    elif person.hair_style == "bun":
        _paint_lock(canvas, person, rng, oval(-108j, 3, 2), oval(-108j, 32, 19))


def paint_front_hair(canvas: Canvas, person: Person, rng: np.random.Generator) -> None:
    if person.hair_style in _CURL_DEPTHS:
        _paint_curls(canvas, person, rng)
        return
    parting, top, volume = _CUTS[person.hair_style]
    width, hairline = person.face_width, -69 - 6 * person.age
    for side in (-1, 1):
        start = side * parting
        middle = (start + width) / 2
        inner_x = [start - 1, middle - 4, width - 10, width - 3]
        inner_y = [hairline, hairline + 4 + start / 8, -42, -14]
        outer_x = [0.8 * start - 1, middle + 5, width + volume - 5, width + volume]
        outer_y = [2 - top + abs(start) / 6, 6 - top + start / 4, -66, -24]
        if end := _HANGS_TO.get(person.hair_style):
            inner = curve([*inner_x, width, width - 3, width - 11], [*inner_y, 22, 0.55 * end, end])
            outer = curve(
                [*outer_x, width + 20, width + 23, width + 16], [*outer_y, 20, 0.55 * end, end - 12]
            )
        else:
            inner, outer = (
                curve([*inner_x, width - 2], [*inner_y, 12]),
                curve([*outer_x, width], [*outer_y, 2]),
            )
        if side < 0:
            inner, outer = mirror(inner), mirror(outer)
        canvas.tint(stroke(inner + 2j, 7), SHADOW, 0.6, 2.5)
        _paint_lock(canvas, person, rng, inner, outer)


def _paint_lock(
    canvas: Canvas, person: Person, rng: np.random.Generator, inner: np.ndarray, outer: np.ndarray
) -> None:
    """Strands that run between two guides."""

    def strands(count: int, width: float, reach: float = 1) -> np.ndarray:
        across = rng.uniform(1 - reach, reach, (count, 1)) + rng.normal(0, 0.05, (count, 1)) * ALONG
        return stroke(inner + across * (outer - inner), width)

    sheen = person.hair * 1.25 + 38
    with canvas.inside(between(inner, outer), 0.5) as lock:
        lock.fill(oval(0j, 300, 300), person.hair)
        lock.tint(strands(9, 3), 0.72, 1, 1.2)
        lock.fill(strands(10, 1.8), sheen, 0.2, 1)
        with lock.inside(
            stroke(curve([-75, -42, 0, 42, 75], [-45, -78, -90, -78, -45]), 18), 6
        ) as shine:
            shine.fill(strands(45, 0.7), sheen, 0.7)
        lock.tint(strands(30, 0.4), 0.74)
        lock.tint(stroke(np.stack([inner, outer]), 8), 0.66, 1, 3)
    canvas.fill(strands(16, 0.25, 1.08), person.hair, 0.5)


def _paint_curls(canvas: Canvas, person: Person, rng: np.random.Generator) -> None:
    width, depth = person.face_width, _CURL_DEPTHS[person.hair_style]
    inner = curve([0, 28, width - 17, width - 8, width - 2], [-69, -68, -58, -28, 8])
    outer = curve(
        [0, 0.6 * width + depth / 3, width + depth - 6, width + 0.7 * depth, width],
        [-100 - depth, -88 - depth, -62, -24, 2],
    )
    inner, outer = (np.concatenate([mirror(half)[::-1], half]) for half in (inner, outer))
    canvas.tint(stroke(inner[::2][:41], 6), SHADOW, 0.6, 2.5)
    canvas.fill(between(inner, outer), 0.8 * person.hair, 1, 1.2)
    for lightness in (0.0, 0.3, 0.6, 1.0):
        at = rng.uniform(0, len(inner) - 1, (420, 1))
        low, high = (np.interp(at, np.arange(len(edge)), edge) for edge in (inner, outer))
        centres = low + rng.beta(1 + 2 * lightness, 1 + 2 * lightness, at.shape) * (high - low)
        curls = centres + (0.7 + depth / 11) * np.exp(
            1j * (rng.uniform(0, 7, at.shape) + 4 * ALONG)
        )
        canvas.fill(stroke(curls, 0.7 - 0.4 * lightness), person.hair * 0.9 + 34 * lightness, 0.7)
