"""Nostrils, cheeks, mouth and jaw: AUs 6, 9, 12, 15, 25 and 26."""

import cv2
import numpy as np

from faceau_gui.practice.canvas import (
    ALONG,
    ARCH,
    LIGHT,
    SHADOW,
    Canvas,
    between,
    both,
    bump,
    curve,
    oval,
    stroke,
)
from faceau_gui.practice.person import Person
from faceau_gui.practice.script import Expression

_JAW_DROP = 13
_ACROSS = 2 * ALONG - 1
_TOOTH_EDGES = (0, 7.6, 13.4, 18.2, 22, 25, 27.5)


def paint_lower_face(canvas: Canvas, person: Person, au: Expression) -> None:
    _move_skin(canvas, person, au)
    _paint_nostrils(canvas, person, au)
    half_width = person.mouth_width + 7.5 * au[12] + au[15] - 2 * au[26] - 1.5 * au[9]
    corner_lift = 8.5 * au[12] - 8 * au[15] - 0.3 * _JAW_DROP * au[26]
    corner = complex(half_width, person.mouth_y - corner_lift)
    _paint_folds(canvas, person, au, corner)
    _paint_mouth(canvas, person, au, corner)


def _move_skin(canvas: Canvas, person: Person, au: Expression) -> None:
    """Drags the painted skin, outline included, with the jaw, the cheeks and the nose."""
    if not (au[6] or au[9] or au[12] or au[26]):
        return
    _, height, width = canvas.pixels.shape
    step = 6
    coarse_rows = np.linspace(0, height - 1, height // step + 2)[:, None]
    points = (
        np.linspace(0, width - 1, width // step + 2) + 1j * coarse_rows - canvas.origin
    ) / canvas.scale
    jaw_levels = [person.nose_y + 6, person.mouth_y + 20, person.chin_y + 12, person.chin_y + 40]
    jaw = np.interp(points.imag, jaw_levels, [0, 1, 1, 0]) * np.interp(
        abs(points.real), [25, 72], [1, 0]
    )
    rise = (
        (4 * au[6] + 3 * au[12]) * bump(points, 42 + 30j, 20, 20)
        + 4 * au[9] * bump(points, 10 + 1j * person.nose_y, 18, 16)
        - _JAW_DROP * au[26] * jaw
    )
    rows, columns = np.indices((height, width), np.float32)
    rows += cv2.resize((rise * canvas.scale).astype(np.float32), (width, height))
    for plane in canvas.pixels:
        plane[:] = cv2.remap(
            plane, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _paint_nostrils(canvas: Canvas, person: Person, au: Expression) -> None:
    width, base = person.nose_width + 1.2 * au[12] + au[9], 1j * (person.nose_y - 3.8 * au[9])
    wing = width + curve([-4, -0.6, 0, -4], [-12, -7.5, -2.5, 0.8]) + base - 1j * au[9]
    canvas.tint(both(stroke(wing, 1.3)), SHADOW, 0.65, 0.6)
    nostril = curve(
        [0.24 * width, 0.48 * width, 0.76 * width], [0.2, -1.9 - au[9], -0.9 - 1.5 * au[9]]
    )
    canvas.tint(both(stroke(nostril + base, 2.8)), SHADOW**2.6, 0.9, 0.55)


def _paint_folds(canvas: Canvas, person: Person, au: Expression, corner: complex) -> None:
    wing = complex(person.nose_width, person.nose_y - 9 - 5 * au[9])
    end = complex(corner.real + 5, person.mouth_y + 3 - 5 * au[9])
    bulge = 3 + 3 * au[12] + 2 * au[9]
    fold = wing + (end - wing) * ALONG + ARCH * bulge * (1 - 0.5j)
    depth = min(0.05 + 0.25 * person.age + 0.6 * au[12] + 0.2 * au[6] + 0.55 * au[9], 0.9)
    canvas.tint(both(stroke(fold + 1.5 - 1j, 6)), SHADOW, 0.4 * depth, 2.5)
    canvas.crease(both(fold), 0.85 * depth, 1.6)
    canvas.crease(both(corner + curve([0, 3.5, 5], [-1, 4, 14])), 0.65 * au[15], 1.8)
    canvas.tint(both(oval(corner + 0.6, 1.8, 1.8)), SHADOW, 0.45 + 0.4 * max(au[12], au[15]), 1.1)


def _paint_mouth(canvas: Canvas, person: Person, au: Expression, corner: complex) -> None:
    jaw = _JAW_DROP * au[26]
    centre_y = person.mouth_y - 3.5 * au[9] + 0.3 * jaw
    bend = np.abs(_ACROSS) ** (2.1 + 0.5 * au[15])
    seam = corner.real * _ACROSS + 1j * (centre_y + (corner.imag - centre_y) * bend)
    seam += 0.5j * np.cos(3 * np.pi * _ACROSS) * ARCH**2 * (1 - au[12])
    # A jaw can drop behind closed lips, so only AU 25 opens them.
    parted = min(au[25] / 0.25, 1)
    gap = (1 - _ACROSS**2) ** 0.75
    top = seam - 1j * gap * (au[25] * (1.8 + 3 * au[12] + 1.5 * au[9]) + parted * (0.4 + 0.3 * jaw))
    bottom = seam + 1j * gap * (
        au[25] * (3.6 + 3 * au[12] + 2 * au[9]) + parted * (0.6 + 0.7 * jaw)
    )
    height = person.lip_height * (1 - 0.25 * au[12])
    bow = np.interp(np.abs(_ACROSS), [0, 0.08, 0.22, 0.4, 0.75, 1], [0.68, 0.7, 0.8, 0.7, 0.33, 0])
    upper_edge, lower_edge = top - 1j * height * bow, bottom + 1j * height * (1 - _ACROSS**2) ** 0.9

    canvas.tint(
        stroke(
            0.62 * lower_edge.real + 1j * lower_edge.imag.max() + 2.5j * ARCH[::-1] ** 0.3 - 1j, 5
        ),
        SHADOW,
        0.55,
        2,
    )
    canvas.tint(stroke(upper_edge - 0.8j, 1.4), LIGHT, 0.3, 0.6)
    canvas.fill(between(upper_edge, top), 0.84 * person.lips, 0.95, 0.45)
    canvas.fill(between(bottom, lower_edge), person.lips, 0.95, 0.55)
    gloss = (
        0.5 * bottom.real
        + 2 * person.light_side
        + 1j * (bottom.imag[20] + height * (0.25 + 0.2 * ARCH))
    )
    canvas.fill(stroke(gloss, 2.6), 0.7 * person.lips + 90, 0.5, 1)
    canvas.tint(stroke(np.stack([top, bottom]), 2.6), SHADOW, 0.5, 0.9)
    if parted:
        with canvas.inside(between(top, bottom), 0.3) as mouth:
            _paint_teeth(mouth, person, person.mouth_y + 0.8 - 2 * au[9], jaw)
            mouth.tint(both(oval(corner, 8, 14)), 0.25, 1, 3)
            mouth.tint(stroke(top, 2), 0.55, 1, 0.7)
    canvas.tint(stroke(top, 0.9 - 0.4 * parted), SHADOW**2.2, 0.9, 0.3)


def _paint_teeth(mouth: Canvas, person: Person, bite_y: float, jaw: float) -> None:
    mouth.fill(oval(1j * bite_y, 60, 50), (46, 18, 22))
    mouth.fill(oval(1j * (bite_y + jaw + 3), 16, 0.6 * jaw + 1), (150, 68, 74), 1, 1.5)
    edges = np.array(_TOOTH_EDGES)[:, None]
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges, axis=0)
    circle = oval(0j, 1, 1)
    square = (
        np.sign(circle.real) * abs(circle.real) ** 0.35
        + 1j * np.sign(circle.imag) * abs(circle.imag) ** 0.35
    )
    row = centres + 0.485 * widths * square.real + 1j * (5.5 * square.imag - 0.005 * centres**2)
    enamel = 0.12 * person.skin + (208, 206, 198)
    mouth.fill(both(0.8 * row + 1j * (bite_y + jaw + 6.2)), 0.74 * enamel)
    mouth.fill(both(row + 1j * (bite_y - 5)), enamel)
