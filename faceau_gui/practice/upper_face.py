"""Brows, eyes and the lines around them: AUs 1, 2, 4, 5, 6, 9 and 45."""

import numpy as np

from faceau_gui.practice.canvas import LIGHT, SHADOW, Canvas
from faceau_gui.practice.person import Person
from faceau_gui.practice.script import Expression
from faceau_gui.practice.shapes import ALONG, ARCH, between, both, curve, mirror, oval, stroke

_IRIS_RADIUS = 6.1
_LASH = (30, 21, 20)


def paint_upper_face(canvas: Canvas, person: Person, au: Expression, gaze: complex) -> None:
    _paint_furrows(canvas, person, au)
    _paint_eyes(canvas, person, au, gaze)
    _paint_brows(canvas, person, au)


def _paint_furrows(canvas: Canvas, person: Person, au: Expression) -> None:
    # AU 1 and AU 2 deepen the middle and the ends of the same lines, which join up in 1+2.
    wave = curve([-52, -34, -15, 0, 15, 34, 52], [5, -1, -0.6, 0.2, -0.6, -1, 5])
    lines = wave * [[1], [0.95], [0.82]] + 1j * (person.brow_y - np.array([[20], [26.5], [33]]))
    for pull, patch in ((au[1], oval(-50j, 23, 30)), (au[2], both(oval(43 - 50j, 20, 30)))):
        if pull:
            with canvas.inside(patch, 4) as forehead:
                forehead.crease(lines, 0.62 * pull)
    glabella = curve([6.5, 4.2, 4, 5.5], [-13, -5, 3, 10]) + 1j * person.brow_y
    canvas.crease(both(glabella), 0.95 * au[4] + 0.1 * person.age, 1.7)
    canvas.tint(oval(1j * person.brow_y + 4j, 12, 8), SHADOW, 0.2 * au[4], 3)
    canvas.crease(curve([-7, 0, 7], [0.7, -0.5, 0.7]) + np.array([[-5j], [-0.5j]]), 0.75 * au[9])
    nose_side = curve([2.5, 7.5, 12.5], [3, 5.5, 12]) + np.array([[0], [0.6 + 5j], [1.5 + 10j]])
    canvas.crease(both(nose_side), 0.7 * au[9], 1.3)
    fan = np.exp(1j * np.array([[-0.4], [0.08], [0.55]]))
    crows_feet = person.eye_x + 13.5 + curve([3.5, 9, 15], [0, -0.4, 0.8]) * fan
    canvas.crease(both(crows_feet), 0.65 * au[6] + 0.15 * person.age, 1)
    pouch = person.eye_x + curve([-12, -2, 9, 17], [7, 12, 11.5, 6]) - 2.8j * au[6]
    canvas.crease(both(pouch), 0.06 + 0.22 * person.age + 0.55 * au[6], 1.6)
    canvas.tint(both(oval(person.eye_x + 9 + 21j - 3j * au[6], 13, 6)), LIGHT, 0.25 * au[6], 4)


def _paint_eyes(canvas: Canvas, person: Person, au: Expression, gaze: complex) -> None:
    corners = person.eye_x + curve([-14, 14.5], [1.6, 1.2 - person.eye_tilt])
    upper_arch, lower_arch = np.sin(np.pi * ALONG**0.9).clip(0) ** 0.85, ARCH**0.9
    lift = 5.7 * person.eye_opening + 4.6 * au[5] ** 0.55 - 1.1 * au[4] - 0.3 * au[6] - 0.7 * au[9]
    lower = corners + 1j * lower_arch * (4.6 * person.eye_opening - 3.4 * au[6] - 1.2 * au[9])
    raised = corners - 1j * upper_arch * lift
    upper = raised + au[45] * (lower - raised)
    brow_pull = 2 * au[1] * (1 - ALONG) + 3 * au[2] * ALONG - 1.5 * au[4]
    fold = raised - 1j * (1 + ARCH * (2.4 - 1.4 * au[5] + brow_pull)) + 2 * (ALONG - 0.4)
    canvas.tint(both(stroke(fold - 1j, 4)), SHADOW, 0.4, 1.6)
    canvas.tint(both(stroke(fold, 0.8)), SHADOW, 0.7 - 0.45 * au[45], 0.35)
    canvas.tint(both(stroke(lower + 0.9j, 1.6)), LIGHT, 0.35, 0.5)
    if au[45] < 1:
        for side, top, bottom in ((1, upper, lower), (-1, mirror(upper), mirror(lower))):
            with canvas.inside(between(top, bottom)) as eye:
                _paint_eyeball(eye, person, side, gaze)
                eye.tint(stroke(top, 4), (0.5, 0.45, 0.45), 0.9, 0.9)
    canvas.tint(both(stroke(lower + 0.2j, 0.6)), SHADOW, 0.9, 0.3)
    lashes = np.append(upper[1:], upper[-1] + 2.2 - 1.5 * person.build - 0.3j) - 0.3j
    canvas.fill(both(stroke(lashes, (0.7 + 1.7 * ALONG) * (1 - 0.4 * person.build))), _LASH, 0.92)


def _paint_eyeball(eye: Canvas, person: Person, side: int, gaze: complex) -> None:
    socket = side * person.eye_x + 0j
    pupil = socket + gaze - 0.3j

    def disc(centre: complex, radius: float) -> np.ndarray:
        return oval(centre, radius, radius)

    eye.flood(0.45 * person.skin + (88, 88, 88))
    eye.fill(disc(socket, 10.5), 0.2 * person.skin + (194, 198, 200), 1, 2.5)
    eye.fill(disc(socket - 13.6 * side + 1.4j, 2), person.lips, 0.8, 0.5)
    eye.fill(disc(pupil, _IRIS_RADIUS), 0.4 * person.iris)
    eye.fill(disc(pupil + 0.5j, _IRIS_RADIUS - 1.2), person.iris, 1, 0.5)
    eye.fill(disc(pupil, 2.4), (14, 11, 12))
    eye.fill(disc(pupil + 2 * person.light_side - 1.4j, 0.9), (255, 255, 255), 0.95)


def _paint_brows(canvas: Canvas, person: Person, au: Expression) -> None:
    knit = au[4] + 0.35 * au[9] * (1 - au[4])
    xs = person.eye_x + np.array([-21, -7, 10, 24]) - knit * np.array([4.5, 3, 1.5, 0.5])
    ys = (
        person.brow_y
        + person.brow_arch * np.array([0.2, -0.55, -0.8, 0.7])
        - au[1] * np.array([10, 5.5, 1.5, 0])
        - au[2] * np.array([1, 5, 8.5, 7])
        + knit * np.array([7.5 - 4.5 * au[1], 6, 3.5, 1.5])
    )
    spine = curve(xs, ys)
    taper = np.interp(ALONG, [0, 0.08, 0.6, 1], [0.6, 1, 0.85, 0.1])
    edge = 1j * (2.1 + 1.4 * person.build) * taper
    colour = np.minimum(0.72 * person.hair, 0.42 * person.skin)
    canvas.fill(both(between(spine - edge, spine + edge)), colour, 0.78, 0.7)
    roots = spine + edge * np.random.default_rng([person.number, 2]).uniform(-0.3, 1, len(ALONG))
    growth = np.exp(1j * np.interp(ALONG, [0, 0.25, 1], [-1.3, -0.5, 0.5])) * (2 + edge.imag)
    hairs = np.stack([roots - 0.2, roots + growth, roots + 0.2], axis=1)
    canvas.fill(both(hairs), 0.7 * colour, 0.5)
