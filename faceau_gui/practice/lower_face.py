"""Nostrils, cheeks, mouth and jaw."""

import cv2
import numpy as np

from faceau_gui.practice.canvas import LIGHT, SHADOW, Canvas
from faceau_gui.practice.person import Person
from faceau_gui.practice.script import Expression
from faceau_gui.practice.shapes import ALONG, ARCH, between, both, bump, curve, oval, stroke

LOWER_AUS = (6, 9, 12, 15, 25, 26)
_JAW_DROP = 13
_ACROSS = 2 * ALONG - 1
_TOOTH_EDGES = (0, 7.6, 13.4, 18.2, 22, 25, 27.5)


def paint_lower_face(canvas: Canvas, person: Person, au: Expression) -> None:
    _move_skin(canvas, person, au)
    _paint_nostrils(canvas, person, au)
    half_width = person.mouth_width + 7.5 * au[12] + au[15] - 2 * au[26] - 1.5 * au[9]
    corner_lift = 0.6 + 8.5 * au[12] - 7.6 * au[15] - 0.3 * _JAW_DROP * au[26]
    corner = complex(half_width, person.mouth_y - corner_lift)
    _paint_folds(canvas, person, au, corner)
    _paint_mouth(canvas, person, au, corner)


def _move_skin(canvas: Canvas, person: Person, au: Expression) -> None:
    """Drags the painted skin, outline included, with the jaw, the cheeks and the nose."""
    if not (au[6] or au[9] or au[12] or au[26]):
        return
    points = canvas.points(step=6)
    jaw_levels = [person.nose_y + 6, person.mouth_y + 20, person.chin_y + 12, person.chin_y + 40]
    jaw = np.interp(points.imag, jaw_levels, [0, 1, 1, 0])
    rise = (
        (4 * au[6] + 3 * au[12]) * bump(points, 42 + 30j, 20, 20)
        + 4 * au[9] * bump(points, 10 + 1j * person.nose_y, 18, 16)
        - _JAW_DROP * au[26] * jaw * np.interp(abs(points.real), [30, 76], [1, 0])
    )
    width, height = canvas.size
    columns, rows = np.meshgrid(np.arange(width, dtype="f4"), np.arange(height, dtype="f4"))
    rows += cv2.resize((rise * canvas.scale).astype(np.float32), canvas.size)
    for plane in canvas.pixels:
        plane[:] = cv2.remap(plane, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _paint_nostrils(canvas: Canvas, person: Person, au: Expression) -> None:
    width, base = person.nose_width + 1.2 * au[12] + au[9], 1j * (person.nose_y - 3.8 * au[9])
    wing = width + curve([-4, -0.6, 0, -4], [-12, -7.5, -2.5, 0.8]) + base - 1j * au[9]
    canvas.tint(both(stroke(wing, 1.3)), SHADOW, 0.55, 0.6)
    nostril = width * (0.24 + 0.52 * ALONG) - 1j * (1.5 * ARCH + (0.8 + 1.5 * au[9]) * ALONG)
    canvas.tint(both(stroke(nostril + base, 2.6)), SHADOW**2.4, 0.85, 0.55)


def _paint_folds(canvas: Canvas, person: Person, au: Expression, corner: complex) -> None:
    wing = complex(person.nose_width, person.nose_y - 9 - 5 * au[9])
    end = complex(corner.real + 6, person.mouth_y + 3 - 5 * au[9])
    bulge = 3 + 3 * au[12] + 2 * au[9]
    fold = wing + (end - wing) * ALONG + ARCH * bulge * (1 - 0.5j)
    depth = min(0.05 + 0.25 * person.age + 0.5 * au[12] + 0.15 * au[6] + 0.55 * au[9], 0.9)
    canvas.tint(both(stroke(fold + 1.5 - 1j, 6)), SHADOW, 0.4 * depth, 2.5)
    canvas.crease(both(fold), 0.85 * depth, 1.6)
    canvas.crease(both(corner + curve([0, 3.5, 5], [-1, 4, 14])), 0.45 * au[15], 2.2)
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
    rise = au[25] * (1.8 + 3.5 * au[12] + 1.5 * au[9]) + parted * (0.4 + 0.3 * jaw)
    fall = au[25] * (3.6 + 2.5 * au[12] + 2 * au[9]) + parted * (0.6 + 0.7 * jaw)
    top, bottom = seam - 1j * gap * rise, seam + 1j * gap * fall
    _paint_lips(canvas, person, top, bottom, person.lip_height * (1 - 0.25 * au[12]))
    if parted:
        with canvas.inside(between(top, bottom), 0.3) as mouth:
            _paint_teeth(mouth, person, person.mouth_y + 1.2 + 0.4 * au[12] - 2 * au[9], jaw)
            mouth.tint(both(oval(corner, 8, 14)), 0.25, 1, 3)
            mouth.tint(stroke(top, 2), 0.55, 1, 0.7)
    canvas.tint(stroke(top, 0.9 - 0.4 * parted), SHADOW**2.2, 0.9, 0.3)


def _paint_lips(
    canvas: Canvas, person: Person, top: np.ndarray, bottom: np.ndarray, height: float
) -> None:
    bow = np.interp(abs(_ACROSS), [0, 0.08, 0.22, 0.4, 0.75, 1], [0.68, 0.7, 0.8, 0.7, 0.33, 0])
    upper_edge, lower_edge = top - 1j * height * bow, bottom + 1j * height * ARCH**0.8
    middle = 0.55 * bottom.real + 1j * bottom[len(bottom) // 2].imag
    canvas.tint(stroke(middle + 1j * (height + 1.5), 5), SHADOW, 0.5, 2)
    canvas.tint(stroke(upper_edge - 0.8j, 1.4), LIGHT, 0.3, 0.6)
    canvas.fill(between(upper_edge, top), 0.84 * person.lips, 0.95, 0.45)
    canvas.fill(between(bottom, lower_edge), person.lips, 0.95, 0.55)
    gloss = middle + 2 * person.light_side + 1j * height * (0.2 + 0.25 * ARCH)
    canvas.fill(stroke(gloss, 2.6), 0.7 * person.lips + 90, 0.45, 1)
    canvas.tint(stroke(np.stack([top, bottom]), 2.6), SHADOW, 0.5, 0.9)


def _paint_teeth(mouth: Canvas, person: Person, bite_y: float, jaw: float) -> None:
    mouth.flood((46, 18, 22))
    mouth.fill(oval(1j * (bite_y + jaw + 3), 16, 0.6 * jaw + 1), (150, 68, 74), 1, 1.5)
    edges = np.array(_TOOTH_EDGES)[:, None]
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges, axis=0)
    circle = oval(0j, 1, 1)
    square = circle / (circle.real**6 + circle.imag**6) ** (1 / 6)
    row = centres + 0.46 * widths * square.real + 1j * (5.5 * square.imag - 0.004 * centres**2)
    enamel = 0.12 * person.skin + (208, 206, 198)
    for teeth, shade in ((0.82 * row + 1j * (jaw + 5.2), 0.76), (row - 5j, 1)):
        # The wider, darker row behind shows in the gaps, which would otherwise be black.
        mouth.fill(both(teeth + square.real + 1j * bite_y), 0.66 * shade * enamel)
        mouth.fill(both(teeth + 1j * bite_y), shade * enamel)
