"""Strokes and text that move as one, and the choice of the clearest place for each new annotation."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import count, pairwise

import numpy as np

from steelenv.drawings.lettering import Box, Text
from steelenv.steel.assembly import Floats


class Pen(Enum):
    """A width, and a dash pattern."""

    OUTLINE = 0.84, ()
    THIN = 0.45, ()
    HIDDEN = 0.5, (4, 2)
    CENTRE = 0.35, (11, 2, 2, 2)
    BORDER = 1.4, ()


@dataclass
class Stroke:
    points: list[complex]
    pen: Pen = Pen.THIN
    is_filled: bool = False


@dataclass(eq=False)
class Placement:
    """Where a figure's own paper has been moved to."""

    turn: complex = 1
    shift: complex = 0j


@dataclass
class Figure:
    strokes: list[Stroke] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    claims: list[Box] = field(default_factory=list)
    """Room that no other text or claim may take, such as the band along a dimension line."""
    placements: list[Placement] = field(default_factory=list)
    is_shy: bool = False
    """Whether it would also like no line to cross its claims."""

    def line(self, *points: complex, pen: Pen = Pen.THIN, is_filled: bool = False) -> None:
        self.strokes.append(Stroke(list(points), pen, is_filled))

    def rectangle(self, low: complex, high: complex, pen: Pen = Pen.THIN) -> None:
        self.line(low, complex(high.real, low.imag), high, complex(low.real, high.imag), low, pen=pen)

    def circle(self, centre: complex, radius: float, pen: Pen = Pen.THIN, is_filled: bool = False) -> None:
        self.line(*arc(centre, radius, 0, 360), pen=pen, is_filled=is_filled)

    def arrow(self, tip: complex, tail: complex, length: float = 6) -> None:
        back = (tail - tip) / (abs(tail - tip) or 1) * length
        self.line(tip, tip + back * (1 + 0.2j), tip + back * (1 - 0.2j), tip, is_filled=True)

    def write(self, text: Text, centre: complex, way: complex = 1) -> Text:
        self.texts.append(placed := text.at(centre, way))
        return placed

    def add(self, other: "Figure") -> None:
        self.strokes += other.strokes
        self.texts += other.texts
        self.claims += other.claims
        self.placements += other.placements

    def copy(self) -> "Figure":
        """Of its strokes and texts."""
        return Figure(list(map(replace, self.strokes)), list(map(replace, self.texts)))

    def move(self, shift: complex, turn: complex = 1) -> "Figure":
        for stroke in self.strokes:
            stroke.points = [point * turn + shift for point in stroke.points]
        for text in self.texts:
            text.centre, text.way = text.centre * turn + shift, text.way * turn
        for placement in self.placements:
            placement.turn, placement.shift = placement.turn * turn, placement.shift * turn + shift
        self.claims = [
            box_of(complex(a, b) * turn + shift, complex(c, d) * turn + shift) for a, b, c, d in self.claims
        ]
        return self

    @property
    def box(self) -> Box:
        corners = (text.centre + sign * text.half for text in self.texts for sign in (-1, 1))
        return box_of(*(point for stroke in self.strokes for point in stroke.points), *corners)


class Crowd(Figure):
    """A figure that picks, among ways to draw an annotation, the one that runs into least."""

    def __init__(self) -> None:
        super().__init__()
        self._segments, self._counted = np.zeros((0, 5)), 0

    def choose(self, options: Iterable[Figure], reluctance: float = 1) -> Figure:
        """Earlier options are preferred, by so much each. The last few must be well clear of everything."""
        self._segments = np.vstack([self._segments, _segments(self.strokes[self._counted :])])
        self._counted = len(self.strokes)
        texts = np.add(np.reshape([text.box for text in self.texts], (-1, 4)), (-1.5, -1.5, 1.5, 1.5))
        claims = np.array(self.claims).reshape(-1, 4)
        best, least = None, math.inf
        for rank, option in zip(count(0, reluctance), options, strict=False):
            if least <= rank:
                break
            own = np.array([text.box for text in option.texts]).reshape(-1, 4)
            cost = rank + 1e6 * _overlaps(own, texts)
            if cost < least:
                wanted = np.array(option.claims).reshape(-1, 4)
                cost += 300 * (_overlaps(own, claims) + _overlaps(wanted, texts) + _overlaps(wanted, claims))
            if cost < least:
                cost += _crossings(self._segments, own) + 4 * _crossings(_segments(option.strokes), texts)
                cost += _crossings(self._segments, wanted) if option.is_shy else 0
            if cost < least:
                best, least = option, cost
        assert best
        self.add(best)
        return best


def arc(centre: complex, radius: float, start: float, end: float) -> list[complex]:
    """Between two angles in degrees."""
    steps = max(round(abs(end - start) / (30 if radius < 2.5 else 12)), 1)
    return [
        centre + cmath.rect(radius, math.radians(start + (end - start) * n / steps)) for n in range(steps + 1)
    ]


def box_of(*points: complex) -> Box:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return min(xs), min(ys), max(xs), max(ys)


def _segments(strokes: list[Stroke]) -> Floats:
    """Each with the cost of writing over it."""
    rows = [
        (a.real, a.imag, b.real, b.imag, 8 if stroke.pen in (Pen.THIN, Pen.CENTRE) else 60)
        for stroke in strokes
        for a, b in pairwise(stroke.points)
    ]
    return np.array(rows).reshape(-1, 5)


def _overlaps(some: Floats, others: Floats) -> int:
    return int(((some[:, None, :2] < others[:, 2:]) & (some[:, None, 2:] > others[:, :2])).all(axis=2).sum())


def _crossings(segments: Floats, boxes: Floats) -> float:
    starts, ends = segments[:, :2], segments[:, 2:4]
    near = (np.minimum(starts, ends)[:, None] < boxes[:, 2:]) & (
        np.maximum(starts, ends)[:, None] > boxes[:, :2]
    )
    rows, columns = np.nonzero(near.all(axis=2))
    if not len(rows):
        return 0
    normals = (ends - starts)[rows, ::-1] * (1, -1)
    middles, halves = (
        (boxes[columns, 2:] + boxes[columns, :2]) / 2,
        (boxes[columns, 2:] - boxes[columns, :2]) / 2,
    )
    hit = abs(((middles - starts[rows]) * normals).sum(axis=1)) < (abs(normals) * halves).sum(axis=1)
    return float(segments[rows[hit], 4].sum())
