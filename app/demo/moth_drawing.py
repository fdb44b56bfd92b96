"""Draws a moth. Only its eyespots and tails are given; all else is left to chance."""

import colorsys
import io
import zlib
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

Points = NDArray[np.float64]
Colour = tuple[int, ...]

WIDTH, HEIGHT = 480, 400
# Pillow's shapes have jagged edges, so they are drawn larger and then reduced.
OVERSAMPLING = 2
# The picture brings its own ground, so that it looks the same on light and dark pages.
PAPER, SHADOW, INK, IVORY = (243, 238, 226), (224, 217, 201), (38, 30, 34), (255, 251, 236)

# The right half of the moth, with its shoulders at the origin and y pointing down.
_FOREWING = [(0, -14), (45, -62), (130, -100), (196, -104), (176, -48), (158, 20), (80, 24), (0, 8)]
_HINDWING = [(0, 0), (70, -8), (138, 12), (142, 66), (104, 112), (50, 116), (16, 60), (0, 20)]
_TURN = np.linspace(0, 2 * np.pi, 32)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def draw_moth(eyespots: float, tails: float, random: Random) -> bytes:
    """A PNG. Each feature runs from 0, absent, to 1, as large as it gets."""
    moth = _Moth(random)
    fore, hind = moth.outline(_FOREWING), moth.outline(_HINDWING)
    tail = _tail(tails)
    for shape in (fore, hind, tail) if tails else (fore, hind):
        moth.fill(shape, SHADOW, drop=5)
    if tails:
        moth.fill(tail, moth.colour(0.24))
    moth.wing(hind, random.uniform(-0.12, 0.12))
    moth.wing(fore, 0)
    if eyespots:
        moth.eyespot(25 * eyespots)
    moth.antennae()
    moth.body()
    png = io.BytesIO()
    moth.image.reduce(OVERSAMPLING).save(png, "PNG", compress_type=zlib.Z_RLE)
    return png.getvalue()


def _rounded(corners: ArrayLike) -> Points:
    """Chaikin's corner cutting turns a polygon into a smooth closed curve."""
    points = np.asarray(corners, dtype=float)
    for _ in range(3):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], axis=1).reshape(-1, 2)
    return points


def _tail(size: float) -> Points:
    x, y = 82 + 22 * size, 116 + 78 * size
    outer = [(122, 76), (92, 116), (x + 1, y - 26), (x + 16, y - 4)]
    return _rounded([*outer, (x + 2, y + 6), (x - 13, y - 14), (70, 122), (44, 88)])


class _Moth:
    """Paints every shape twice, once on each side of the body."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.image = Image.new("RGB", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING), PAPER)
        self.pen = ImageDraw.Draw(self.image)
        self.hue, self.saturation = random.random(), random.uniform(0.18, 0.4)
        self.scale = random.uniform(0.88, 1.06) * OVERSAMPLING
        tilt = random.uniform(-0.2, 0.2)
        self.rotation = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
        self.bands = [random.uniform(0.3, 0.82) for _ in range(random.randint(0, 2))]
        self.dotted_edge = random.random() < 0.5

    def colour(self, lightness: float, hue_shift: float = 0) -> Colour:
        parts = colorsys.hls_to_rgb((self.hue + hue_shift) % 1, lightness, self.saturation)
        return tuple(round(255 * part) for part in parts)

    def outline(self, corners: list[tuple[int, int]]) -> Points:
        return _rounded([(x and x + self.random.uniform(-8, 8), y) for x, y in corners])

    def fill(self, points: Points, colour: Colour, drop: float = 0) -> None:
        for side in self._both_sides(points, drop):
            self.pen.polygon(side, fill=colour)

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        for side in self._both_sides(points):
            self.pen.line(side, fill=colour, width=round(width * self.scale))

    def wing(self, outline: Points, hue_shift: float) -> None:
        self.fill(outline, self.colour(0.24))
        for share in np.linspace(0.93, 0.2, 12):
            self.fill(outline * share, self.colour(0.34 + 0.46 * share, hue_shift))
        for edge in outline[12:45:4]:
            self.line([edge * 0.1, edge * 0.93], self.colour(0.48, hue_shift), 1)
        for share in self.bands:
            ripple = 0.012 * np.cos(np.arange(len(outline)) * np.pi / 2)
            band = outline * (share + ripple[:, None])
            self.line(band, self.colour(0.4, hue_shift), 3)
        if self.dotted_edge:
            for edge in outline[17:36:2]:
                self.fill(edge * 0.965 + _CIRCLE * 1.8, IVORY)

    def eyespot(self, radius: float) -> None:
        centre = np.array([self.random.uniform(108, 124), self.random.uniform(-44, -32)])
        for share, colour in ((1, INK), (0.84, IVORY), (0.5, INK)):
            self.fill(centre + _CIRCLE * radius * share, colour)
        self.fill(centre + (_CIRCLE * 0.12 - 0.16) * radius, IVORY)

    def antennae(self) -> None:
        along = np.linspace(0, 1, 16)
        spread, length = self.random.uniform(24, 46), self.random.uniform(48, 64)
        stem = np.column_stack([4 + spread * along**1.7, -38 - length * along])
        self.line(stem, self.colour(0.2), 1.6)
        if self.random.random() < 0.5:
            for point, barb in zip(stem, 8 * np.sin(np.pi * along), strict=True):
                ends = np.array([(-barb, -barb), (0, 0), (1.2 * barb, 0)])
                self.line(point + ends, self.colour(0.3), 1)

    def body(self) -> None:
        girth = self.random.uniform(10, 15)
        self.fill(_CIRCLE * (girth, 44) + (0, 38), self.colour(0.22))
        if self.random.random() < 0.5:
            for y in range(24, 72, 10):
                reach = girth * np.sqrt(1 - ((y - 38) / 44) ** 2) - 1
                self.line([(0, y + 2), (reach, y)], self.colour(0.68), 2.5)
        self.fill(_CIRCLE * 10 + (0, -32), self.colour(0.2))
        for share in np.linspace(1, 0.3, 6):
            thorax = _CIRCLE * (girth + 3, 23) * share + (0, -5)
            self.fill(thorax, self.colour(0.46 - 0.24 * share))

    def _both_sides(self, points: ArrayLike, drop: float = 0) -> list[list[float]]:
        origin = np.array([WIDTH / 2, HEIGHT * 0.42 + drop]) * OVERSAMPLING
        halves = (np.asarray(points) * (side, 1) for side in (1, -1))
        return [(half @ self.rotation * self.scale + origin).ravel().tolist() for half in halves]
