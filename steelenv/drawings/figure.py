"""A figure is a group of strokes and texts that move as one."""

import cmath
import math
from dataclasses import dataclass, field, replace
from enum import Enum

from steelenv.drawings.lettering import Text
from steelenv.drawings.paper import HORIZONTAL, Box

_ARROW_SPREAD = 0.2
"""An arrowhead's half width is this share of its length."""

# An arc is drawn as chords of about so many degrees. A tiny one looks round with fewer.
_CHORD_DEGREES = 12
_TINY_CHORD_DEGREES = 30
_TINY_RADIUS = 2.5


class Pen(Enum):
    """A pen is a line's width and its dash pattern, in points."""

    OUTLINE = 0.84, ()
    THIN = 0.45, ()
    HIDDEN = 0.5, (4, 2)
    CENTRE = 0.35, (11, 2, 2, 2)
    BORDER = 1.4, ()
    FINE = 0.24, ()


PenSet = dict[Pen, tuple[float, tuple[float, ...]]]
"""A sheet's set gives the width and the dash pattern with which each of its pens is printed."""

USUAL_PENS: PenSet = {pen: pen.value for pen in Pen if pen is not Pen.FINE}
EVEN_PENS: PenSet = {
    Pen.OUTLINE: Pen.OUTLINE.value,
    Pen.THIN: (0.6, ()),
    Pen.HIDDEN: (0.6, (5.5, 4.5)),
    Pen.CENTRE: (0.6, (19, 6, 2.5, 6)),
    Pen.BORDER: Pen.OUTLINE.value,
    Pen.FINE: Pen.FINE.value,
}


@dataclass
class Stroke:
    points: list[complex]
    pen: Pen = Pen.THIN
    is_filled: bool = False


@dataclass(eq=False)
class PaperPlacement:
    """This records where a figure has been moved: its point `p` is now at `p * turn + shift`."""

    turn: complex = 1
    shift: complex = 0j


@dataclass
class Figure:
    strokes: list[Stroke] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    reserved: list[Box] = field(default_factory=list)
    """The boxes that other texts and reserved boxes should keep out of, such as a dimension line's band."""
    chains: list[Box] = field(default_factory=list)
    """The band of each chain of dimensions. Like `outside_labels`, it serves only to choose among options."""
    outside_labels: list[complex] = field(default_factory=list)
    """For each label that stands past an end of its chain, the point of the line under its middle."""
    placements: list[PaperPlacement] = field(default_factory=list)
    """The placement of each view in the figure. Moving the figure updates them."""
    avoids_lines: bool = False
    """Whether the figure should also be put where no line crosses its reserved boxes."""

    def line(self, *points: complex, pen: Pen = Pen.THIN, is_filled: bool = False) -> None:
        self.strokes.append(Stroke(points=list(points), pen=pen, is_filled=is_filled))

    def rectangle(self, low: complex, high: complex, pen: Pen = Pen.THIN) -> None:
        self.line(low, complex(high.real, low.imag), high, complex(low.real, high.imag), low, pen=pen)

    def circle(self, centre: complex, radius: float, pen: Pen = Pen.THIN, is_filled: bool = False) -> None:
        self.line(*arc_points(centre, radius, 0, 360), pen=pen, is_filled=is_filled)

    def arrowhead(self, tip: complex, tail: complex, length: float) -> None:
        """Draw the head of an arrow that runs from `tail` to `tip`."""
        back = (tail - tip) / (abs(tail - tip) or 1) * length
        barbs = tip + back * complex(1, _ARROW_SPREAD), tip + back * complex(1, -_ARROW_SPREAD)
        self.line(tip, *barbs, tip, is_filled=True)

    def write(self, text: Text, centre: complex, direction: complex = HORIZONTAL) -> Text:
        """Add a copy of the text at that place, and return the copy."""
        placed = text.at(centre, direction)
        self.texts.append(placed)
        return placed

    def add(self, other: "Figure") -> None:
        """Take in the other figure's contents. They are shared, so they move when this figure does."""
        self.strokes += other.strokes
        self.texts += other.texts
        self.reserved += other.reserved
        self.placements += other.placements

    def copy(self) -> "Figure":
        """Return a figure that has copies of the strokes and the texts, and nothing else."""
        return Figure(
            strokes=[replace(stroke) for stroke in self.strokes], texts=[replace(text) for text in self.texts]
        )

    def move(self, shift: complex, turn: complex = 1) -> "Figure":
        """Rotate the figure about the origin, shift it, and return it."""
        for stroke in self.strokes:
            stroke.points = [point * turn + shift for point in stroke.points]
        for text in self.texts:
            text.centre = text.centre * turn + shift
            text.direction = text.direction * turn
        for placement in self.placements:
            placement.turn = placement.turn * turn
            placement.shift = placement.shift * turn + shift
        corners = (box.corners for box in self.reserved)
        self.reserved = [Box.around(low * turn + shift, high * turn + shift) for low, high in corners]
        return self

    @property
    def box(self) -> Box:
        """Return the box around the strokes and the texts."""
        points = [point for stroke in self.strokes for point in stroke.points]
        points += [corner for text in self.texts for corner in text.corners]
        return Box.around(*points)


def arc_points(centre: complex, radius: float, start: float, end: float) -> list[complex]:
    """Return points along an arc between two angles in degrees, with both of its ends."""
    chord_degrees = _TINY_CHORD_DEGREES if radius < _TINY_RADIUS else _CHORD_DEGREES
    chords = max(round(abs(end - start) / chord_degrees), 1)
    angles = (start + (end - start) * n / chords for n in range(chords + 1))
    return [centre + cmath.rect(radius, math.radians(angle)) for angle in angles]
