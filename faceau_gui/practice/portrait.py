"""The parts of a person that no AU redraws: shoulders, neck, ears, and the modelled skin."""

import cv2
import numpy as np

from faceau_gui.practice.canvas import (
    ALONG,
    LIGHT,
    SHADOW,
    Canvas,
    between,
    both,
    bump,
    curve,
    oval,
    stroke,
    whole,
)
from faceau_gui.practice.hair import paint_back_hair, paint_front_hair
from faceau_gui.practice.person import Person


def paint_portrait(canvas: Canvas, person: Person) -> None:
    """Everything but the brows, eyes, nostrils and mouth."""
    rng = np.random.default_rng([person.number, 1])
    paint_back_hair(canvas, person, rng)
    _paint_body(canvas, person)
    _paint_ears(canvas, person)
    with canvas.inside(head_outline(person), 0.35) as head:
        _paint_skin(head, person, rng)
    paint_front_hair(canvas, person, rng)


def head_outline(person: Person) -> np.ndarray:
    width, chin, build = person.face_width, person.chin_y, person.build
    skull = curve([0, 0.55 * width, 0.92 * width, width], [-98, -85, -50, 0])
    jaw = curve(
        [width, width - 3 + build, width - 15 + 6 * build, 36 + 7 * build, 17 + 5 * build, 0],
        [0, 35, chin - 40, chin - 16, chin - 2.5, chin],
    )
    return whole(np.concatenate([skull, jaw]))


def relief(points: np.ndarray, person: Person) -> np.ndarray:
    """How far the brow, nose, cheeks and chin stand out from a plain egg."""
    nose_y, nose_width = person.nose_y, person.nose_width
    ridge_height = np.interp(
        points.imag, [-22, -4, nose_y - 9, nose_y - 4, nose_y + 2], [0, 2, 11, 9, 0]
    )
    ridge_width = np.interp(points.imag, [0, nose_y], [7.5, 0.62 * nose_width])
    return (
        ridge_height * np.exp(-((points.real / ridge_width) ** 2))
        + 4 * bump(points, (nose_y - 8) * 1j, 8, 7)
        + 5 * bump(points, nose_width - 5 + (nose_y - 5) * 1j, 5, 5.5)
        + (1.5 + 1.5 * person.build) * bump(points, 30 - 20j, 20, 9)
        - 6 * bump(points, person.eye_x - 6 - 2j, 17, 12)
        + 4 * bump(points, person.eye_x + 0j, 13, 9)
        + 4 * bump(points, 43 + 27j, 18, 18)
        + 4 * bump(points, person.mouth_y * 1j, 24, 16)
        - 0.8 * bump(points, (nose_y + 11) * 1j, 3, 6)
        + 5 * bump(points, (person.chin_y - 15) * 1j, 19, 11)
    )


def _paint_skin(head: Canvas, person: Person, rng: np.random.Generator) -> None:
    """Lights a height map, because painted shadows alone look flat."""
    points = head.points()
    features = cv2.GaussianBlur(relief(points, person).astype(np.float32), (0, 0), head.scale)
    egg = 50 * np.exp(-((points.real / 88) ** 2) * (1 + (points.imag.clip(0) / 120) ** 2))
    egg -= 6 * ((points.imag - 5) / 90) ** 4 + 5 * (points.real / person.face_width) ** 4
    down, across = np.gradient(egg + features, 1 / head.scale)
    lamp = np.array([0.35 * person.light_side, -0.42, 1])
    facing = (lamp[2] - lamp[0] * across - lamp[1] * down) / np.sqrt(1 + across**2 + down**2)
    facing = (facing / np.linalg.norm(lamp)).clip(0)
    hollow = (cv2.GaussianBlur(features, (0, 0), 7 * head.scale) - features).clip(0)
    shade = 0.95 * (1 - facing) + 0.07 * hollow + 0.3 * bump(points, person.eye_x - 4 - 2j, 19, 11)
    flush = 0.8 * bump(points, 42 + 33j, 19, 16) + 0.6 * bump(
        points, (person.nose_y - 7) * 1j, 14, 10
    )
    stubble = max(person.build - 0.5, 0) * bump(points, (person.chin_y - 8) * 1j, 70, 40)
    pores = cv2.GaussianBlur(rng.standard_normal(points.shape, np.float32), (0, 0), 0.7)
    colour = (
        person.skin
        * SHADOW ** shade[..., None]
        * (1 - (1.2 - person.build) * flush[..., None] * [0, 0.1, 0.08])
        * (1 - stubble[..., None] * [0.34, 0.26, 0.18])
        * (1 + pores * (0.018 + 0.12 * stubble))[..., None]
    )
    colour += 0.15 * facing[..., None] ** 26 * (260 - colour)
    head.pixels[:3], head.pixels[3] = colour.transpose(2, 0, 1), 255
    head.tint(stroke(head_outline(person)[::4], 7), SHADOW, 0.2, 3)
    for y in (-39, -48):
        head.crease(
            curve([-38, -17, 0, 17, 38], [y + 2, y - 1, y, y - 1, y + 2]), 0.16 * person.age
        )


def _paint_ears(canvas: Canvas, person: Person) -> None:
    rim = person.face_width + curve([-4, 4, 10, 9, 4, -2, -8], [4, -7, 0, 18, 33, 42, 37])
    canvas.fill(both(rim), person.skin * [0.88, 0.78, 0.76])
    fold = person.face_width + curve([0, 4.5, 7, 5.5, 1], [4, -2, 3, 17, 29])
    canvas.crease(both(fold), 0.7, 1.6)
    canvas.tint(both(oval(person.face_width - 1 + 19j, 4.5, 9)), SHADOW, 0.9, 1.4)


def _paint_body(canvas: Canvas, person: Person) -> None:
    neck, base = 40 + 10 * person.build, person.chin_y + 22
    throat = curve(
        [neck + 3, neck, neck + 3, neck + 22, neck + 30], [50, base - 35, base - 6, base + 12, 230]
    )
    canvas.fill(whole(throat), person.skin * SHADOW**0.2)
    canvas.tint(both(stroke(throat, 16)), SHADOW, 0.45, 5)
    with canvas.inside(whole(throat)) as skin:
        skin.tint(head_outline(person) + 13j - 6 * person.light_side, SHADOW, 0.7, 5)
        skin.tint(
            both(stroke(curve([neck - 6, 22, 9], [base - 25, base + 5, base + 28]), 7)),
            SHADOW,
            0.2,
            3,
        )
    collar = curve(
        [0, 0.7 * neck, neck + 8],
        base + np.array([34, 24, -3]) - [10 * person.build, 7 * person.build, 0],
    )
    shoulder = curve(
        [neck + 8, 105, 158, 184, 196], [base - 3, base + 16, base + 36, base + 75, 330]
    )
    with canvas.inside(whole(np.concatenate([collar, shoulder]))) as shirt:
        shirt.fill(oval(200j, 300, 300), person.shirt)
        shirt.tint(both(stroke(shoulder + 6j, 16)), LIGHT, 0.5, 5)
        shirt.tint(oval(-90 * person.light_side + 215j, 80, 55), 0.72, 1, 12)
        hem = collar + 7j + 6 * ALONG
        shirt.tint(both(between(collar - 2j, hem)), 0.8)
        shirt.tint(
            both(stroke(curve([128, 120, 118], [base + 24, base + 50, base + 90]), 3)), 0.8, 1, 1.2
        )
