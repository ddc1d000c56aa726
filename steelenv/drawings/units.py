"""A sheet's units say how finely a length is rounded, and how it is written."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction

from steelenv.steel.inches import INCH, feet_and_inches, inches, sixteenths

_METRIC_SLOPE_BASE = 250
"""Canadian shops give a slope as its rise in 250 mm."""
_IMPERIAL_SLOPE_BASE = 12 * 16


class Units(ABC):
    """A length on a sheet is a whole number of steps, so that a chain adds up to its total."""

    step: float
    """One step is so many millimetres."""
    mark: str
    """A shop may write this after a length."""
    slope_base: int
    """A slope is given as its rise in so many steps."""

    @abstractmethod
    def steps(self, millimetres: float) -> int:
        """Return the nearest whole number of steps. A half is rounded up."""

    @abstractmethod
    def length(self, steps: int | Fraction) -> str:
        """Write a dimension."""

    @abstractmethod
    def size(self, millimetres: float) -> str:
        """Write a small size, such as a hole's diameter or a weld's leg."""


class Inches(Units):
    """Feet and inches, to a sixteenth."""

    step = INCH / 16
    mark = '"'
    slope_base = _IMPERIAL_SLOPE_BASE

    def steps(self, millimetres: float) -> int:
        return sixteenths(millimetres)

    def length(self, steps: int | Fraction) -> str:
        return feet_and_inches(steps)

    def size(self, millimetres: float) -> str:
        return inches(sixteenths(millimetres))


class Millimetres(Units):
    """Whole millimetres. A size has tenths, since a hole's diameter is graded to 0.2 mm."""

    step = 1.0
    mark = ""
    slope_base = _METRIC_SLOPE_BASE

    def steps(self, millimetres: float) -> int:
        return math.floor(millimetres + 0.5)

    def length(self, steps: int | Fraction) -> str:
        return f"{float(steps):g}"

    def size(self, millimetres: float) -> str:
        return f"{round(millimetres, 1):g}"


INCHES = Inches()
MILLIMETRES = Millimetres()
