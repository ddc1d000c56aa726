"""Lays the outside of a round piece flat, as face v shows it.

The standard fixes neither the seam nor the direction. Here the surface is seen from outside, as every
face v is, and the seam is on the underside.
"""

import math
from dataclasses import dataclass

from steelenv.steel.barrel import tidy_turn
from steelenv.steel.contour import tidy

_SEAM = 270


def girth_at(turn: float, radius: float) -> float:
    """Return the distance round the outside from the seam to a turn."""
    return radius * math.radians((_SEAM - turn) % 360)


def turn_at(girth: float, radius: float) -> float:
    """Return the turn that lies this far round the outside from the seam."""
    return _SEAM - math.degrees(girth / radius)


@dataclass(frozen=True)
class Unrolling:
    """An unrolling says how one file's q goes round its piece."""

    girth: float
    """Once round is this far."""
    rounding: float
    """The file's numbers may be this far out."""

    @property
    def radius(self) -> float:
        """Return the radius of the surface that was unrolled."""
        return self.girth / math.tau

    def turn(self, q: float) -> float:
        """Return the turn at q, without the digits that are only the file's rounding."""
        return tidy_turn(roundest(turn_at(q, self.radius), math.degrees(self.rounding / self.radius)))


def roundest(value: float, error: float) -> float:
    """Return the number with the fewest decimals that is within an error of a value."""
    shortened = (round(value, decimals) for decimals in range(4))
    return tidy(next((each for each in shortened if abs(each - value) <= error), value))
