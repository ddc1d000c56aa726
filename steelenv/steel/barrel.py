"""Models what is done to a pipe or a rod: its two sawn ends, its holes and its end slots.

The axis is the X axis. A turn is an angle about it, in degrees from +y towards +z.
Every hole and slot is aimed at the axis, and has parallel sides. In a pipe it goes through the one wall
that lies at its turn. In a rod it goes right through, so its turn is under 180.
"""

import cmath
import math
from dataclasses import dataclass
from enum import IntEnum

from steelenv.steel.contour import tidy


class End(IntEnum):
    """An end of a piece is known by the way that it faces along x."""

    START = -1
    FAR = 1


def direction(turn: float) -> complex:
    """Return the unit step from the axis at a turn, as y + zj."""
    return cmath.rect(1, math.radians(turn))


def tidy_turn(turn: float, period: float = 360) -> float:
    """Return a turn on the model's grid, from 0 up to the period."""
    # It is rounded first, so that a hair under 0 does not become the period.
    return tidy(tidy(turn) % period)


@dataclass(frozen=True)
class SawnEnd:
    """One plane makes each end."""

    end: End
    tip: float
    """This is the x of the long point, on the outside, even if a slot has taken that point away."""
    angle: float = 0.0
    """A mitre is this many degrees from square."""
    turn: float = 0.0
    """The long point lies at this turn. It is 0 for a square end."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tip", tidy(self.tip))
        object.__setattr__(self, "angle", tidy(self.angle))
        object.__setattr__(self, "turn", tidy_turn(self.turn) if self.angle else 0.0)

    @property
    def slope(self) -> complex:
        """Return how fast the plane's x grows with y and with z, as y + zj."""
        return self.end * math.tan(math.radians(self.angle)) * direction(self.turn)

    def x_at(self, point: complex, radius: float) -> float:
        """Return the plane's x over a point y + zj of a section with this outside radius."""
        on_axis = self.tip - self.end * abs(self.slope) * radius
        return on_axis + (point * self.slope.conjugate()).real


@dataclass(frozen=True, order=True)
class RadialHole:
    """A hole is round, or a round-ended slot along the piece. It is placed by its middle."""

    x: float
    turn: float
    diameter: float
    travel: float = 0.0
    """The centres of a slot's ends are this far apart."""


@dataclass(frozen=True, order=True)
class EndSlot:
    """An end slot runs along the piece and is open at one end, as for a plate to slide in."""

    end: End
    turn: float
    width: float
    root: float
    """This is the x of its deepest point."""
    is_rounded: bool = False
    """Its closed end is a half circle, and otherwise square."""


@dataclass(frozen=True)
class Barrel:
    """A barrel is to a round piece what its elements are to a flat one. Its section gives the diameters."""

    start: SawnEnd
    far: SawnEnd
    holes: tuple[RadialHole, ...] = ()
    end_slots: tuple[EndSlot, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "holes", tuple(sorted(set(self.holes))))
        object.__setattr__(self, "end_slots", tuple(sorted(set(self.end_slots))))

    @property
    def ends(self) -> tuple[SawnEnd, SawnEnd]:
        return self.start, self.far

    def sawn(self, end: End) -> SawnEnd:
        return self.start if end is End.START else self.far
