"""Soft-edged painting in millimetres.

A point is the complex number x + yj, measured from between the pupils, with y pointing down.
A path is an array of points. Stacking paths in rows paints them all in one pass.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

ALONG = np.linspace(0, 1, 41)
"""Where a curve's points lie between its ends."""
ARCH = np.sin(np.pi * ALONG).clip(0)
SHADOW = np.array([0.56, 0.42, 0.39])
"""A tint for skin, whose shadows are redder than its lights."""
LIGHT = 1.3

_SUBPIXEL_BITS = 4
_Window = tuple[slice, slice, slice]


def curve(xs: Sequence[float], ys: Sequence[float]) -> np.ndarray:
    """A smooth path through the points."""
    return _spline_weights(len(xs)) @ (np.array(xs) + 1j * np.array(ys))


@cache
def _spline_weights(knots: int) -> np.ndarray:
    return CubicSpline(np.linspace(0, 1, knots), np.eye(knots))(ALONG)


def oval(centre: complex, half_width: float, half_height: float) -> np.ndarray:
    return (
        centre
        + half_width * np.cos(2 * np.pi * ALONG)
        + 1j * half_height * np.sin(2 * np.pi * ALONG)
    )


def between(path: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The outline of the area between two paths that run the same way."""
    return np.concatenate([path, other[..., ::-1]], axis=-1)


def mirror(path: np.ndarray) -> np.ndarray:
    return -path.conj()


def both(path: np.ndarray) -> np.ndarray:
    """The path on each side of the face."""
    return np.vstack([path, mirror(path)])


def whole(half: np.ndarray) -> np.ndarray:
    """The symmetric outline with this half."""
    return between(half, mirror(half))


def stroke(path: np.ndarray, width: float | np.ndarray) -> np.ndarray:
    """The outline of a brush stroke that tapers to both ends."""
    heading = np.exp(1j * np.angle(np.gradient(path, axis=-1)))
    edge = 0.5j * heading * width * ARCH**0.7
    return between(path + edge, path - edge)


def bump(points: np.ndarray, centre: complex, width: float, height: float) -> np.ndarray:
    """A Gaussian hill of height 1, repeated on each side of the face."""
    across, down = np.abs(points.real) - centre.real, points.imag - centre.imag
    return np.exp(-((across / width) ** 2) - (down / height) ** 2)


@dataclass
class Canvas:
    pixels: np.ndarray
    """Planes of premultiplied RGBA from 0 to 255: float32, shape (4, height, width)."""
    scale: float
    """Pixels per millimetre."""
    origin: complex
    """The pixel that lies between the pupils."""

    def points(self) -> np.ndarray:
        """Where each pixel is."""
        rows, columns = np.indices(self.pixels.shape[1:], np.float32)
        return (columns + 1j * rows - self.origin) / self.scale

    def cut(self, window: _Window) -> "Canvas":
        """A copy of the window that keeps the same coordinates."""
        corner = complex(window[2].start, window[1].start)
        return Canvas(self.pixels[window].copy(), self.scale, self.origin - corner)

    def window(self, outline: np.ndarray, margin: float = 0) -> _Window:
        """The index into `pixels` of a box around the outline. It is never empty."""
        at = outline * self.scale + self.origin
        reach = margin * self.scale + 2

        def extent(values: np.ndarray, size: int) -> slice:
            start = min(max(int(values.min() - reach), 0), size - 1)
            return slice(start, max(min(int(values.max() + reach), size), start + 1))

        _, height, width = self.pixels.shape
        return slice(None), extent(at.imag, height), extent(at.real, width)

    def fill(
        self, outline: np.ndarray, colour: ArrayLike, opacity: float = 1, blur: float = 0
    ) -> None:
        window, cover = self._cover(outline, blur)
        paint = np.append(colour, 255).astype(np.float32)[:, None, None]
        self.pixels[window] += opacity * cover * (paint - self.pixels[window])

    def tint(
        self, outline: np.ndarray, gain: ArrayLike, strength: float = 1, blur: float = 0
    ) -> None:
        """Multiply the colour, which keeps the shading underneath and suits every skin tone."""
        if strength > 0:
            window, cover = self._cover(outline, blur)
            change = strength * (np.asarray(gain, np.float32).reshape(-1, 1, 1) - 1)
            self.pixels[window][:3] *= 1 + cover * change

    def crease(self, path: np.ndarray, depth: float, width: float = 1.4) -> None:
        """A furrow in the skin, whose lower edge catches the light."""
        if depth > 0:
            self.tint(stroke(path + 1.2j * width, 1.6 * width), LIGHT, 0.4 * depth, 0.7 * width)
            self.tint(stroke(path, width), SHADOW, depth, 0.45 * width)

    @contextmanager
    def inside(self, outline: np.ndarray, blur: float = 0) -> Iterator["Canvas"]:
        """Yields a canvas whose paint lands only inside the outline."""
        window, cover = self._cover(outline, blur)
        part = self.cut(window)
        yield part
        self.pixels[window] += cover * (part.pixels - self.pixels[window])

    def _cover(self, outline: np.ndarray, blur: float) -> tuple[_Window, np.ndarray]:
        """How much of each pixel the outline covers."""
        window = self.window(outline, 2.2 * blur)
        _, height, width = self.pixels[window].shape
        # OpenCV's own antialiasing fattens thin shapes, so sharp ones are supersampled.
        zoom = 4 if blur < 1 else 2 if blur < 2.5 else 1
        corner = complex(window[2].start, window[1].start) - (0.5 + 0.5j)
        at = (outline * self.scale + self.origin - corner) * zoom - (0.5 + 0.5j)
        vertices = (np.stack([at.real, at.imag], axis=-1) * 2**_SUBPIXEL_BITS).astype(np.int32)
        mask: np.ndarray = np.zeros((height * zoom, width * zoom), np.uint8)
        for polygon in vertices.reshape(-1, outline.shape[-1], 2):
            cv2.fillPoly(mask, [polygon], (255,), shift=_SUBPIXEL_BITS)
        while mask.shape[0] > height:
            mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        cover: np.ndarray = mask * np.float32(1 / 255)
        if blur:
            size = 2 * int(2.2 * blur * self.scale + 1) + 1
            cover = cv2.GaussianBlur(cover, (size, size), blur * self.scale)
        return window, cover
