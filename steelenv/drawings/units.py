"""A sheet's units say how finely a length is rounded, and how it is written."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction

from steelenv.steel.inches import INCH, feet_and_inches, inches, sixteenths
from steelenv.steel.soft_metric import tenths

_METRIC_SLOPE_BASE = 250
"""Canadian shops give a slope as its rise in 250 mm."""
_IMPERIAL_SLOPE_BASE = 12 * 16

_ISO_PAPERS = ((297, 210), (420, 297), (594, 420), (841, 594), (1189, 841))
"""These are A4 to A0, in millimetres."""
_LARGEST_BOLT_WITH_2_MM_CLEARANCE = 24


class Units(ABC):
    """A length on a sheet is a whole number of steps, so that a chain adds up to its total."""

    step: float
    """One step is so many millimetres."""
    mark: str
    """A shop may write this after a length."""
    slope_base: int
    """A slope is given as its rise in so many steps."""
    stitch: str
    """The length and the pitch of a typical intermittent weld."""

    @abstractmethod
    def steps(self, millimetres: float) -> int:
        """Return the nearest whole number of steps. A half is rounded up."""

    @abstractmethod
    def length(self, steps: int | Fraction) -> str:
        """Write a dimension."""

    @abstractmethod
    def size(self, millimetres: float) -> str:
        """Write a small size, such as a hole's diameter or a weld's leg."""

    @abstractmethod
    def plate_name(self, thickness: float, width: float) -> str:
        """Return the name of a plate's stock, which gives its thickness and then its width."""

    @abstractmethod
    def standard_hole(self, bolt: float) -> float:
        """Return the diameter of a standard hole for a bolt of that diameter."""

    @abstractmethod
    def paper(self, us_size: tuple[float, float]) -> tuple[float, float]:
        """Return the paper that a shop takes for a US paper's work. Both sizes are in inches."""


class Inches(Units):
    """Feet and inches, to a sixteenth."""

    step = INCH / 16
    mark = '"'
    slope_base = _IMPERIAL_SLOPE_BASE
    stitch = "2-12"

    def steps(self, millimetres: float) -> int:
        return sixteenths(millimetres)

    def length(self, steps: int | Fraction) -> str:
        return feet_and_inches(steps)

    def size(self, millimetres: float) -> str:
        return inches(sixteenths(millimetres))

    def plate_name(self, thickness: float, width: float) -> str:
        return f"PL{self.size(thickness)}X{self.size(width)}"

    def standard_hole(self, bolt: float) -> float:
        return bolt + INCH / 16

    def paper(self, us_size: tuple[float, float]) -> tuple[float, float]:
        return us_size


class Millimetres(Units):
    """Whole millimetres. A size has tenths, since a hole's diameter is graded to 0.2 mm."""

    step = 1.0
    mark = ""
    slope_base = _METRIC_SLOPE_BASE
    stitch = "50-300"

    def steps(self, millimetres: float) -> int:
        return math.floor(round(millimetres, 6) + 0.5)

    def length(self, steps: int | Fraction) -> str:
        return f"{float(steps):g}"

    def size(self, millimetres: float) -> str:
        return f"{tenths(millimetres):g}"

    def plate_name(self, thickness: float, width: float) -> str:
        return f"PL{self.size(thickness)}X{self.steps(width)}"

    def standard_hole(self, bolt: float) -> float:
        return bolt + (2 if bolt <= _LARGEST_BOLT_WITH_2_MM_CLEARANCE else 3)

    def paper(self, us_size: tuple[float, float]) -> tuple[float, float]:
        width, height = min(_ISO_PAPERS, key=lambda size: abs(size[0] - us_size[0] * INCH))
        return width / INCH, height / INCH


INCHES = Inches()
MILLIMETRES = Millimetres()
